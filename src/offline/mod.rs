//! Work on takes, with the live decoders and engine on a virtual clock.

mod compare;
mod cues;
mod output;
mod renderer;
mod resample;
mod routing;
pub(crate) mod tune;

pub use compare::{CompareError, Comparison, Difference, compare};
pub(crate) use output::{Destination, WholeFile, write_json_line};
pub use renderer::{RenderError, Renderer};
pub(crate) use routing::{match_streams, plain_config, with_avatar};
