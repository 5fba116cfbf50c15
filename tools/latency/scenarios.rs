//! What is measured. Each scenario takes Live Link Face in; to add one, add an entry.

pub struct Scenario {
    pub name: &'static str,
    /// Continues the performer's table.
    pub performer: &'static str,
    pub output: &'static str,
    /// Further tables.
    pub rest: &'static str,
    /// Whether a datagram is the last of its pose.
    pub is_last: fn(&[u8]) -> bool,
    /// The target for the median, as a multiple of socat's.
    pub max_ratio: f64,
}

const SMOOTHING: &str = "[[performer.curve_node]]
type = 'modify-curve'
mode = 'weighted-moving-average'
alpha = 0.5
reference_rate = 60
curves = ['*']";

pub const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "live-link-face, smoothed",
        performer: SMOOTHING,
        output: "live-link-face",
        rest: "",
        is_last: |_| true,
        max_ratio: 1.3,
    },
    Scenario {
        name: "live-link-face, dashboard on",
        performer: SMOOTHING,
        output: "live-link-face",
        rest: "[control]\nhttp = '127.0.0.1:0'",
        is_last: |_| true,
        max_ratio: 1.3,
    },
    Scenario {
        name: "vmc skeleton, smoothed",
        performer: SMOOTHING,
        output: "vmc",
        rest: "",
        is_last: ends_vmc,
        max_ratio: 1.5,
    },
];

/// A pose ends with the clock: this address, its type tag and one float.
fn ends_vmc(datagram: &[u8]) -> bool {
    datagram[..datagram.len().saturating_sub(4)].ends_with(b"/VMC/Ext/T\0\0,f\0\0")
}
