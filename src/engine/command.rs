//! Steering a running engine: requests carry names, and are turned into commands, which carry indices.

use std::collections::BTreeSet;

use super::posing::MAX_HELD_BONES;
use super::{Engine, Performer};
use crate::curve::{CurveId, CurveNames, MAX_VALUE, NameQuota};
use crate::skeleton::{BoneEdit, BoneId, SkeletonPose};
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
    /// Holds an edit on a bone, after the pose nodes. It replaces any earlier one on that bone.
    SetBone {
        /// A humanoid name, or the model's own node name.
        name: String,
        /// What to do to the bone in every pose.
        edit: BoneEdit,
    },
    /// Lets a held bone go.
    ReleaseBone {
        /// The bone.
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
    HoldBone(BoneId, Option<BoneEdit>),
}

/// One engine's names, kept off its thread.
pub(crate) struct Directory {
    names: CurveNames,
    quota: NameQuota,
    performers: Vec<Entry>,
}

struct Entry {
    name: String,
    bones: SkeletonPose,
    held_bones: BTreeSet<BoneId>,
}

impl Directory {
    pub fn new(engine: &Engine) -> Self {
        let entry = |performer: &Performer| {
            let pose = performer.pose();
            Entry { name: pose.performer.clone(), bones: pose.bones.clone(), held_bones: BTreeSet::new() }
        };
        let performers = engine.performers.iter().map(entry).collect();
        Self { names: engine.names.clone(), quota: NameQuota::new(&engine.names), performers }
    }

    pub fn performer(&self, name: &str) -> Result<usize, RequestError> {
        self.performers.iter().position(|performer| performer.name == name).ok_or_else(|| {
            let advice = text::suggest(name, self.performers.iter().map(|performer| &*performer.name));
            RequestError(format!("there is no performer `{name}`; {advice}"))
        })
    }

    pub fn resolve(&mut self, performer: &str, request: &Request) -> Result<Command, RequestError> {
        let performer = self.performer(performer)?;
        let entry = &mut self.performers[performer];
        let action = match request {
            Request::SetBone { name, edit } => {
                let bone = entry.bones.find(name).map_err(RequestError)?;
                edit.check().map_err(|(_, reason)| RequestError(format!("`{name}`: {reason}")))?;
                if entry.held_bones.len() == MAX_HELD_BONES && !entry.held_bones.contains(&bone) {
                    return Err(RequestError(format!("{MAX_HELD_BONES} bones are held already; release one")));
                }
                entry.held_bones.insert(bone);
                Action::HoldBone(bone, Some(*edit))
            }
            Request::ReleaseBone { name } => {
                let bone = entry.bones.find(name).map_err(RequestError)?;
                entry.held_bones.remove(&bone);
                Action::HoldBone(bone, None)
            }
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
