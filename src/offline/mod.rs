//! Work on takes, with the live decoders and engine on a virtual clock.

mod renderer;
mod routing;

pub use renderer::{RenderError, Renderer};
pub(crate) use routing::plain_config;
