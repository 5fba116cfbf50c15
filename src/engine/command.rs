//! Steering a running engine: requests carry names, and are turned into commands, which carry indices.

use super::Engine;
use crate::curve::{CurveId, CurveNames, MAX_VALUE, NameQuota};
use crate::text::{self, Printable};

/// Something to do to one performer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// Holds a curve at a value, whatever the trackers and the curve nodes say.
    SetCurve {
        /// A known curve, or a new one.
        name: String,
        /// The value to hold.
        value: f32,
    },
    /// Gives a held curve back to the trackers.
    ReleaseCurve {
        /// The curve.
        name: String,
    },
}

/// Why a [`Request`] changed nothing.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", Printable(.0))]
pub struct RequestError(pub(crate) String);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Command {
    pub performer: usize,
    pub action: Action,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    HoldCurve(CurveId, Option<f32>),
}

/// One engine's names, kept off its thread.
pub(crate) struct Directory {
    names: CurveNames,
    quota: NameQuota,
    performers: Vec<String>,
}

impl Directory {
    pub fn new(engine: &Engine) -> Self {
        let performers = engine.performers.iter().map(|performer| performer.pose().performer.clone()).collect();
        Self { names: engine.names.clone(), quota: NameQuota::new(&engine.names), performers }
    }

    pub fn performer(&self, name: &str) -> Result<usize, RequestError> {
        self.performers.iter().position(|performer| performer == name).ok_or_else(|| {
            let advice = text::suggest(name, self.performers.iter().map(String::as_str));
            RequestError(format!("there is no performer `{name}`; {advice}"))
        })
    }

    pub fn resolve(&mut self, performer: &str, request: &Request) -> Result<Command, RequestError> {
        let performer = self.performer(performer)?;
        let action = match request {
            Request::SetCurve { name, value } if value.abs() <= MAX_VALUE => {
                let likely = self.names.find(name).is_none().then(|| self.names.nearest(name)).flatten();
                let id = self.quota.declare(name).map_err(|error| RequestError(format!("`{name}`: {error}")))?;
                if let Some(likely) = likely {
                    tracing::warn!("`{}` is a new curve; did you mean `{likely}`?", Printable(name));
                }
                Action::HoldCurve(id, Some(*value))
            }
            Request::SetCurve { name, value } => {
                return Err(RequestError(format!(
                    "`{name}` cannot be {value}; a value is finite and at most a million"
                )));
            }
            Request::ReleaseCurve { name } => {
                let id = self.names.find(name).ok_or_else(|| RequestError(format!("there is no curve `{name}`")))?;
                Action::HoldCurve(id, None)
            }
        };
        Ok(Command { performer, action })
    }
}
