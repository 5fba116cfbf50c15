//! Work on takes, with the live decoders and engine on a virtual clock.

mod compare;
mod cues;
mod output;
mod renderer;
mod resample;
mod routing;
pub(crate) mod tune;

pub use compare::{CompareError, Comparison, Difference, compare};
pub(crate) use output::{Destination, write_json_line};
pub use renderer::{RenderError, Renderer};
pub(crate) use routing::{plain_config, with_avatar};
