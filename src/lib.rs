//! A real-time facial capture bridge: any face tracker to any engine.

mod asset;
mod curve;
mod frame;
mod node;
mod protocol;
mod settings;
mod skeleton;
mod text;
mod time;

pub use asset::{AssetError, Avatar};
pub use curve::{CurveId, CurveNames, CurveSelection, CurveSet};
pub use frame::{Frame, Pose};
pub use glam;
pub use node::{Build, CurveNode, InputId, Node, NodeType, Registry, Step};
pub use protocol::{CodecError, FrameDecoder};
pub use settings::SettingError;
pub use skeleton::{BoneId, Skeleton, SkeletonPose, Space, Transform};
pub use time::Timecode;
