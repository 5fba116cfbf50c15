//! Wire formats. Nothing here touches a socket or a clock: bytes and times go in, frames and datagrams come out.
//!
//! To add a protocol, write one module and list it in `INPUTS` or `OUTPUTS`.

mod assembler;
pub(crate) mod auto;
mod codec;
mod face;
pub(crate) mod face_cap;
pub(crate) mod ifacialmocap;
pub(crate) mod intake;
pub(crate) mod json;
pub(crate) mod live_link_face;
pub(crate) mod mocopi;
pub(crate) mod openseeface;
pub(crate) mod osc;
mod problem;
pub(crate) mod shaping;
#[cfg(test)]
mod tests;
mod unreal_json;
pub(crate) mod vmc;
mod vrchat;
pub(crate) mod vtube_studio;

use std::fmt;
use std::sync::Arc;

pub use codec::{CodecError, FrameDecoder, PoseEncoder};
pub(crate) use problem::Problem;
use shaping::Shaping;

use crate::curve::{CurveNames, MAX_VALUE};
use crate::frame::{Frame, Pose};
use crate::settings::{SettingError, Table};
use crate::skeleton::Skeleton;
use crate::text;
use crate::time::Timestamp;

/// The most that one UDP datagram carries.
pub(crate) const MAX_DATAGRAM: usize = 65_507;

pub(crate) const INPUTS: &[InputProtocol] = &[
    live_link_face::INPUT,
    osc::INPUT,
    vmc::INPUT,
    face_cap::INPUT,
    vtube_studio::INPUT,
    mocopi::INPUT,
    openseeface::INPUT,
    ifacialmocap::INPUT,
    auto::INPUT,
];
pub(crate) const OUTPUTS: &[OutputProtocol] = &[
    live_link_face::OUTPUT,
    vmc::OUTPUT,
    osc::OUTPUT,
    json::OUTPUT,
    unreal_json::OUTPUT,
    vrchat::OUTPUT,
    ifacialmocap::OUTPUT,
    vtube_studio::OUTPUT,
];

pub(crate) struct InputProtocol {
    pub name: &'static str,
    /// Whether datagrams carry a subject name, which an input can ask for.
    pub has_subjects: bool,
    /// Says whose datagram this is, or why it is not of this protocol.
    pub identify: fn(&[u8]) -> Result<Identity<'_>, Refusal>,
    /// Reads the protocol's own settings from the rest of the table.
    pub build: fn(&Table<'_>, &InputContext<'_>) -> Built<dyn Decoder>,
}

pub(crate) struct OutputProtocol {
    pub name: &'static str,
    /// Reads the protocol's own settings from the rest of the table, for the performer with this rest pose.
    pub build: fn(&Table<'_>, &Pose) -> Built<dyn Encoder>,
}

impl OutputProtocol {
    /// Builds the encoder, behind the output's shaping if it has any.
    pub fn encoder(&self, table: &Table<'_>, shaping: Option<Shaping>, pose: &Pose) -> Built<dyn Encoder> {
        match shaping {
            Some(shaping) => (self.build)(table, shaping.pose()).map(|encoder| shaping.before(encoder)),
            None => (self.build)(table, pose),
        }
    }
}

type Built<T> = Result<Box<T>, SettingError>;

pub(crate) struct InputContext<'a> {
    pub names: &'a CurveNames,
}

/// What a datagram says about its sender. Empty for protocols that say nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Identity<'a> {
    pub device: &'a [u8],
    pub subject: &'a [u8],
}

impl Identity<'_> {
    fn is_named(self) -> bool {
        !(self.device.is_empty() && self.subject.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Refusal(pub Problem, pub &'static str);

/// Turns one sender's datagrams into frames.
pub(crate) trait Decoder: Send {
    /// Returns whether the datagram held anything of use.
    fn receive(&mut self, datagram: &[u8], now: Timestamp, sink: &mut dyn Sink) -> bool;

    /// When an unfinished frame should be ended by `flush`.
    fn deadline(&self) -> Timestamp {
        Timestamp::NEVER
    }

    fn flush(&mut self, _now: Timestamp, _sink: &mut dyn Sink) {}

    /// Where to put the sender's model, for a decoder whose bones mean nothing without it.
    fn sender_skeleton(&mut self) -> Option<&mut Option<Arc<Skeleton>>> {
        None
    }

    /// What to send to a phone that must be asked, for its frames to come to `own_port`.
    fn handshakes(&self, _own_port: u16) -> Vec<Handshake> {
        Vec::new()
    }

    /// Forgets the sender.
    fn reset(&mut self);
}

pub(crate) struct Handshake {
    /// Where the phone usually listens.
    pub port: u16,
    pub request: Vec<u8>,
    /// Whether it must go on while frames come.
    pub is_keep_alive: bool,
}

/// Takes what a decoder finds.
pub(crate) trait Sink {
    fn frame(&mut self, frame: &mut Frame);
    fn problem(&mut self, problem: Problem, detail: fmt::Arguments<'_>);
}

/// Turns one performer's poses into datagrams, without allocating.
pub(crate) trait Encoder: Send {
    fn encode(&mut self, pose: &Pose, send: &mut dyn FnMut(&[u8]));

    /// For an output that talks to VTube Studio instead of sending datagrams.
    fn plugin(&self) -> Option<vtube_studio::Plugin> {
        None
    }

    /// The name by which a receiver tells this stream from others on its port.
    fn subject(&self) -> Option<&str> {
        None
    }
}

pub(crate) fn input(name: &str) -> Result<&'static InputProtocol, SettingError> {
    // A recording can hold what a file input played.
    INPUTS
        .iter()
        .chain([&crate::replay::frames::INPUT])
        .find(|p| p.name == name)
        .ok_or_else(|| unknown("input", name, INPUTS.iter().map(|p| p.name)))
}

pub(crate) fn output(name: &str) -> Result<&'static OutputProtocol, SettingError> {
    OUTPUTS.iter().find(|p| p.name == name).ok_or_else(|| unknown("output", name, OUTPUTS.iter().map(|p| p.name)))
}

fn unknown(role: &str, name: &str, known: impl Iterator<Item = &'static str>) -> SettingError {
    SettingError::new("protocol", format!("unknown {role} protocol `{name}`")).with_help(text::suggest(name, known))
}

/// Lets a number through, or counts why not.
pub(crate) fn usable(value: f64, field: &str, sink: &mut dyn Sink) -> Option<f32> {
    if value.abs() <= f64::from(MAX_VALUE) {
        return Some(value as f32);
    }
    let problem = if value.is_finite() { Problem::OutOfRange } else { Problem::NotFinite };
    sink.problem(problem, format_args!("{field} is {value:e}"));
    None
}

/// Names what a datagram of another protocol seems to be.
fn stranger(datagram: &[u8]) -> Refusal {
    let contains = |word: &[u8]| datagram.windows(word.len()).take(2048).any(|window| window == word);
    let seems = match datagram {
        [] => return Refusal(Problem::Truncated, "an empty datagram"),
        _ if live_link_face::is_metahuman_animator(datagram) => return Refusal(Problem::MetaHumanAnimator, ""),
        _ if openseeface::is_openseeface(datagram) => "it looks like openseeface",
        [6, 0, 0, ..] => "it looks like live-link-face",
        _ if osc::wire::is_osc(datagram) && contains(b"/VMC/") => "it looks like vmc",
        _ if face_cap::is_face_cap(datagram) => "it looks like face-cap",
        _ if osc::wire::is_osc(datagram) => "it looks like osc",
        _ if mocopi::is_mocopi(datagram) => "it looks like mocopi",
        _ if vtube_studio::is_vtube_studio(datagram) => "it looks like vtube-studio",
        _ if contains(b"=head#") => "it looks like ifacialmocap",
        [b'F', b'M', b'V', b'3', ..] => "it is Face Motion v3; switch the app to its text protocol",
        [b'{', ..] => "it looks like JSON",
        _ => "it is of no known protocol",
    };
    Refusal(Problem::WrongProtocol, seems)
}
