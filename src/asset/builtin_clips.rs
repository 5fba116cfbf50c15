//! Reactions and idle motion that need no file.

use glam::Quat;

use super::clip::{Clip, ClipBuilder};
use crate::skeleton::HumanBone;

pub(crate) const BUILTIN_CLIPS: &[&str] = &["nod"];

/// How a clip is played unless its reaction says otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Manner {
    pub is_additive: bool,
    pub is_loop: bool,
    pub fade_in: f32,
    pub fade_out: f32,
}

impl Default for Manner {
    fn default() -> Self {
        Self { is_additive: false, is_loop: false, fade_in: 0.2, fade_out: 0.2 }
    }
}

pub(crate) fn builtin_clip(name: &str) -> Option<(Clip, Manner)> {
    let keys = [(0.0, 0.0), (0.25, 0.3), (0.6, 0.0)].map(|(time, angle)| (time, Quat::from_rotation_x(angle)));
    let clip = ClipBuilder::default().bone(HumanBone::Head, keys).build().ok().filter(|_| name == "nod")?;
    Some((clip, Manner { is_additive: true, fade_in: 0.05, ..Manner::default() }))
}
