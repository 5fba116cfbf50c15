//! A real-time facial capture bridge: any face tracker to any engine.
//!
//! | To | Use |
//! |---|---|
//! | Run a [`Config`] live, and steer it | [`Bridge`], [`Request`] |
//! | Run a [`Take`] through it offline, as in a golden-file test | [`Renderer`], [`compare`] |
//! | Read a tracker's datagrams, or write an engine's | [`FrameDecoder`] gives a [`Frame`]; [`PoseEncoder`] takes a [`Pose`] |
//! | Add a node | [`NodeType`] with [`CurveNode`] or [`SkeletalControl`], in a [`Registry`] |
//! | Offer the whole program with those nodes | [`cli::main`] |

// A type is public only if it is listed below.
#![warn(unnameable_types)]

mod asset;
mod bridge;
mod calibration;
pub mod cli;
mod config;
mod control;
mod curve;
mod dashboard;
mod dice;
mod doctor;
mod engine;
mod frame;
mod node;
mod offline;
mod protocol;
mod replay;
mod runtime;
mod settings;
mod skeleton;
mod take;
mod text;
mod time;

pub use bridge::Bridge;
pub use config::{Config, ConfigError};
pub use curve::{CurveId, CurveSelection, CurveSet};
pub use engine::{PushOptions, Request, RequestError};
pub use frame::{Frame, Pose};
pub use glam;
pub use node::{Build, ControlPose, CurveNode, InputId, Node, NodeType, Registry, SkeletalControl, Step};
pub use offline::{CompareError, Comparison, Difference, RenderError, Renderer, compare};
pub use protocol::{CodecError, FrameDecoder, PoseEncoder};
pub use runtime::BridgeError;
pub use settings::SettingError;
pub use skeleton::{BoneEdit, BoneId, EditMode, Rotation, Skeleton, SkeletonPose, Space, Transform};
pub use take::{Take, TakeError};
pub use time::Timecode;
