//! The Virtual Motion Capture protocol: bones and blends over OSC, in Unity's axes.

mod decode;
mod encode;
mod profile;
pub(crate) mod thru;

use serde::Deserialize;

use super::osc::wire;
use super::{Identity, InputProtocol, OutputProtocol, stranger};

pub(super) const INPUT: InputProtocol = InputProtocol {
    name: "vmc",
    has_subjects: false,
    identify: |datagram| if is_vmc(datagram) { Ok(Identity::default()) } else { Err(stranger(datagram)) },
    build: |table, context| Ok(Box::new(decode::VmcDecoder::new(table.rest()?, context))),
};

pub(super) const OUTPUT: OutputProtocol =
    OutputProtocol { name: "vmc", build: |table, pose| Ok(Box::new(encode::VmcEncoder::new(table.rest()?, pose)?)) };

const ROOT: &str = "/VMC/Ext/Root/Pos";
const BONE: &str = "/VMC/Ext/Bone/Pos";
const BLEND: &str = "/VMC/Ext/Blend/Val";
const APPLY: &str = "/VMC/Ext/Blend/Apply";
const STATUS: &str = "/VMC/Ext/OK";
const THRU: &str = "/VMC/Thru/";
/// Names a file on the sender's disk, which some receivers load.
const MODEL: &str = "/VMC/Ext/VRM";
const CLOCK: &str = "/VMC/Ext/T";

/// What the bones on the wire are measured from.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum BoneSpace {
    /// The T-pose.
    #[default]
    #[serde(alias = "normalised", alias = "local")]
    Normalized,
    /// The parent node, as in the model that both ends hold.
    Raw,
}

pub(super) fn is_vmc(datagram: &[u8]) -> bool {
    wire::is_osc(datagram) && datagram.windows(5).any(|window| window == b"/VMC/")
}
