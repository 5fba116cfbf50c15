//! The pose that a performer has where nothing is tracked.

use glam::Quat;

use crate::skeleton::{HumanBone, HumanPose, Skeleton, Transform};

pub(crate) struct Base {
    body: HumanPose,
    curves: crate::curve::CurveSet,
}

impl Base {
    pub fn relaxed(skeleton: &Skeleton) -> Self {
        Self::still(relaxed(), skeleton)
    }

    pub fn t_pose(skeleton: &Skeleton) -> Self {
        Self::still(HumanPose::default(), skeleton)
    }

    fn still(mut body: HumanPose, skeleton: &Skeleton) -> Self {
        body.hips_position = skeleton.human(HumanBone::Hips).map(|hips| skeleton.rest_position(hips));
        Self { body, curves: Default::default() }
    }

    /// The body, with a hips position that fits the avatar, and the curves that tracked ones replace.
    pub(super) fn at(&mut self, _seconds: f64) -> (&HumanPose, &crate::curve::CurveSet) {
        (&self.body, &self.curves)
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
