//! A real-time facial capture bridge: any face tracker to any engine.
//!
//! Load a [`Config`] and run it as a [`Bridge`]. To add a node, implement [`NodeType`], put it in a [`Registry`]
//! and hand that to [`cli::main`].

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

pub use asset::{AssetError, Avatar};
pub use bridge::Bridge;
pub use config::{Config, ConfigError};
pub use curve::{CurveId, CurveNames, CurveSelection, CurveSet};
pub use engine::{PushOptions, Request, RequestError};
pub use frame::{Frame, Pose};
pub use glam;
pub use node::{Build, ControlPose, CurveNode, InputId, Node, NodeType, Registry, SkeletalControl, Step};
pub use offline::{CompareError, Comparison, Difference, RenderError, Renderer, compare};
pub use protocol::{CodecError, FrameDecoder};
pub use runtime::BridgeError;
pub use settings::SettingError;
pub use skeleton::{BoneEdit, BoneId, EditMode, Rotation, Skeleton, SkeletonPose, Space, Transform};
pub use take::{Take, TakeError};
pub use time::Timecode;
