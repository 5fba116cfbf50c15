//! Shares the tracked head rotation out over the spine.

use glam::Quat;

use crate::curve::CurveSet;
use crate::curve::builtin::{self, HEAD_ANGLES};
use crate::skeleton::{HumanBone, HumanPose};

const SHARES: [(HumanBone, f32); 3] = [(HumanBone::Chest, 0.1), (HumanBone::Neck, 0.3), (HumanBone::Head, 0.6)];

pub(crate) struct HeadRig;

impl HeadRig {
    /// Turns the head of `pose`. Each share is about the same axis, so together they make the whole rotation.
    ///
    /// A face tracker's head replaces a body tracker's, which would double it. Without one, the body tracker's head
    /// becomes the head curves, for outputs that carry no bones.
    pub(super) fn turn(&self, pose: &mut HumanPose, tracked_body: &HumanPose, curves: &mut CurveSet) {
        // Live Link Face sends exact zeros while its head rotation is switched off.
        if HEAD_ANGLES.iter().all(|&id| curves.value(id) == 0.0) {
            if tracked_body.has(HumanBone::Head) || tracked_body.has(HumanBone::Neck) {
                let spine = &HumanBone::ALL[HumanBone::Spine as usize..=HumanBone::Head as usize];
                builtin::set_head_rotation(curves, spine.iter().map(|&bone| pose.rotation(bone)).product());
            }
            return;
        }
        let rotation = builtin::head_rotation(curves);
        let turn = if rotation.w < 0.0 { -rotation } else { rotation }.to_scaled_axis();
        for (bone, share) in SHARES {
            let is_replaced = bone != HumanBone::Chest && tracked_body.has(bone);
            let below = if is_replaced { Quat::IDENTITY } else { pose.rotation(bone) };
            pose.set(bone, below * Quat::from_scaled_axis(turn * share));
        }
    }
}
