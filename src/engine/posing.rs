//! Everything that moves bones after the base pose: pose nodes, held bones and attachments.

use arrayvec::ArrayVec;
use glam::Quat;

use super::Slot;
use crate::curve::{CurveSet, builtin};
use crate::frame::{AttachmentPose, Pose};
use crate::node::{ControlPose, Node, PoseNode, Step};
use crate::skeleton::{BoneEdit, BoneId, HumanBone, SkeletonPose, Space};

pub(super) const MAX_HELD_BONES: usize = 128;

pub(crate) struct Attachment {
    pub rest: AttachmentPose,
    pub nodes: Vec<Slot<PoseNode>>,
}

pub(crate) struct Posing {
    nodes: Vec<Slot<PoseNode>>,
    attachments: Vec<Attachment>,
    /// Parents first.
    held: Box<ArrayVec<(BoneId, BoneEdit), MAX_HELD_BONES>>,
}

impl Posing {
    pub fn new(nodes: Vec<Slot<PoseNode>>, attachments: Vec<Attachment>) -> Self {
        Self { nodes, attachments, held: Box::default() }
    }

    pub(super) fn attachments_at_rest(&self) -> Vec<AttachmentPose> {
        self.attachments.iter().map(|attachment| attachment.rest.clone()).collect()
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = (&'static str, &dyn Node)> {
        let carried = self.attachments.iter().flat_map(|attachment| &attachment.nodes);
        self.nodes.iter().chain(carried).map(|slot| (slot.kind, &*slot.node as &dyn Node))
    }

    pub(super) fn moves_bones(&self) -> bool {
        !(self.nodes.is_empty() && self.held.is_empty())
    }

    /// The directory keeps the number of held bones within the limit.
    pub(super) fn hold(&mut self, bone: BoneId, edit: Option<BoneEdit>) {
        self.held.retain(|(held, _)| *held != bone);
        if let Some(edit) = edit {
            let place = self.held.partition_point(|(held, _)| *held < bone);
            let _ = self.held.try_insert(place, (bone, edit));
        }
    }

    /// Carries a change of the head into the head curves, for outputs without bones. Returns the eyes that
    /// were turned, which gaze must leave so.
    pub(super) fn move_bones(&mut self, pose: &mut Pose, step: &Step<'_>) -> [Option<(BoneId, Quat)>; 2] {
        let rotation = |pose: &Pose, human, space| {
            pose.bones.skeleton().human(human).map(|bone| (bone, pose.bones.transform(bone, space).rotation))
        };
        let eyes = |pose: &Pose| {
            [HumanBone::LeftEye, HumanBone::RightEye].map(|eye| {
                pose.bones.skeleton().human(eye).map(|bone| (bone, pose.bones.locals[bone.index()].rotation))
            })
        };
        let (old_head, old_eyes) = (rotation(pose, HumanBone::Head, Space::Component), eyes(pose));
        self.run_nodes(pose, step);
        if let Some(((_, old), (_, new))) = old_head.zip(rotation(pose, HumanBone::Head, Space::Component))
            && old != new
        {
            let turned = new * old.conjugate() * builtin::head_rotation(&pose.curves);
            builtin::set_head_rotation(&mut pose.curves, turned.normalize());
        }
        eyes(pose).map(|eye| eye.filter(|_| !old_eyes.contains(&eye)))
    }

    fn run_nodes(&mut self, pose: &mut Pose, step: &Step<'_>) {
        let Pose { bones, curves, attachments, .. } = pose;
        for Slot { node, .. } in &mut self.nodes {
            // A target on an attachment is where this pose puts it, not the last. Its time passes later, once.
            for &index in &node.attachments_read {
                self.attachments[index].follow(
                    &mut attachments[index].bones,
                    bones,
                    curves,
                    &Step { delta: 0.0, ..*step },
                );
            }
            node.process(&mut ControlPose { bones, curves, parent: None, attachments }, step);
        }
        self.held.iter().for_each(|(bone, edit)| bones.edit(*bone, edit));
    }

    pub(super) fn carry_attachments(&mut self, pose: &mut Pose, step: &Step<'_>) {
        for (attachment, posed) in self.attachments.iter_mut().zip(&mut pose.attachments) {
            attachment.follow(&mut posed.bones, &pose.bones, &pose.curves, step);
        }
    }
}

impl Attachment {
    fn follow(&mut self, bones: &mut SkeletonPose, parent: &SkeletonPose, curves: &CurveSet, step: &Step<'_>) {
        bones.reset();
        let mut pose = ControlPose { bones, curves, parent: Some(parent), attachments: &[] };
        self.nodes.iter_mut().for_each(|slot| slot.node.process(&mut pose, step));
    }
}
