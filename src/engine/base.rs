//! The pose that a performer has where nothing is tracked.

use glam::Quat;

use crate::skeleton::{HumanBone, HumanPose, Skeleton, Transform};

#[derive(Clone, Debug, Default)]
pub(crate) enum Base {
    #[default]
    Relaxed,
    TPose,
}

impl Base {
    pub(super) fn pose(&self, skeleton: &Skeleton) -> HumanPose {
        let mut pose = match self {
            Self::Relaxed => relaxed(),
            Self::TPose => HumanPose::default(),
        };
        pose.hips_position = skeleton.human(HumanBone::Hips).map(|hips| skeleton.rest_position(hips));
        pose
    }
}

/// Arms down, with the elbows and fingers a little bent.
fn relaxed() -> HumanPose {
    use HumanBone::*;
    let lowered = |degrees: f32| Quat::from_rotation_z(-degrees.to_radians());
    let fingers = &HumanBone::ALL[LeftIndexProximal as usize..=LeftLittleDistal as usize];
    let arm = [(LeftUpperArm, lowered(70.0)), (LeftLowerArm, Quat::from_rotation_y(-10f32.to_radians()))];
    let mut pose = HumanPose::default();
    for (bone, rotation) in arm.into_iter().chain(fingers.iter().map(|&joint| (joint, lowered(12.0)))) {
        pose.set(bone, rotation);
        pose.set(bone.other_side(), Transform::from(rotation).mirrored().rotation);
    }
    pose
}
