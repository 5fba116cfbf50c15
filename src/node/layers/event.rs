//! What happens on a stack, as values that leave the evaluation thread by copy.

use serde::{Deserialize, Serialize};

use crate::frame::Name;
use crate::time::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Event {
    pub time: Timestamp,
    /// Empty for a pop that found nothing.
    pub reaction: Name,
    pub kind: EventKind,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EventKind {
    Push,
    Queue,
    Pop,
    Refusal(&'static str),
}

/// Who or what asked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    Osc,
    Http,
    Library,
    /// The reaction's own `trigger`.
    Face,
    /// Another reaction's `then`.
    Chain,
    Queue,
    /// The reaction's own `play`.
    Auto,
    DepthLimit,
}
