//! Sending VMC: root, bones, blends, `Apply`, `OK`, `T`. Receivers commit on the last three.

use serde::Deserialize;

use super::{APPLY, BLEND, BONE, CLOCK, ROOT, STATUS};
use crate::asset::LEGACY_PRESETS;
use crate::curve::CurveMask;
use crate::curve::builtin::{NAMES, PRESETS};
use crate::frame::{ExpressionWeight, Pose};
use crate::protocol::Encoder;
use crate::protocol::osc::wire::Argument::{Float, Int, Text};
use crate::protocol::osc::wire::Writer;
use crate::skeleton::{BoneId, HumanBone, Space, Transform};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    #[serde(default)]
    blends: Blends,
    bundle: Option<bool>,
}

/// What goes out as `Blend/Val`.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Blends {
    #[default]
    Both,
    Expressions,
    Curves,
}

pub(super) struct VmcEncoder {
    writer: Writer,
    bones: Vec<(BoneId, String)>,
    /// In the order of the pose's expressions; empty when none are sent.
    expression_names: Vec<String>,
    builtin_curve_names: Vec<String>,
    sendable_curves: CurveMask,
    /// Receivers keep a value until it is replaced, so a curve that vanishes goes on as 0.
    seen_curves: CurveMask,
}

impl VmcEncoder {
    pub fn new(settings: Settings, pose: &Pose) -> Self {
        let skeleton = pose.bones.skeleton();
        let named = |human: HumanBone| Some((skeleton.human(human)?, capitalised(human.legacy_name())));
        let expressions = if settings.blends == Blends::Curves { &[][..] } else { &pose.expressions };
        let wire_name = |expression: &ExpressionWeight| match expression.is_preset() {
            true => legacy_name(&expression.name),
            false => expression.name.to_string(),
        };
        let is_preset = |index| PRESETS.contains(&index);
        let curve_name =
            |(index, name): (usize, &&str)| if is_preset(index) { legacy_name(name) } else { capitalised(name) };
        let not_blends = crate::curve::builtin::SIGNED.map(crate::curve::CurveId::at);
        let sent_otherwise: CurveMask = not_blends.chain(expressions.iter().filter_map(|e| e.curve)).collect();
        Self {
            writer: Writer::new(settings.bundle.unwrap_or(true)),
            bones: unity_order().filter_map(named).collect(),
            expression_names: expressions.iter().map(wire_name).collect(),
            builtin_curve_names: NAMES.iter().enumerate().map(curve_name).collect(),
            sendable_curves: if settings.blends == Blends::Expressions {
                CurveMask::default()
            } else {
                !sent_otherwise
            },
            seen_curves: CurveMask::default(),
        }
    }
}

impl Encoder for VmcEncoder {
    fn encode(&mut self, pose: &Pose, send: &mut dyn FnMut(&[u8])) {
        let writer = &mut self.writer;
        place(writer, ROOT, "root", Transform::IDENTITY, send);
        for (bone, name) in &self.bones {
            place(writer, BONE, name, pose.bones.transform(*bone, Space::Local), send);
        }
        for (name, expression) in self.expression_names.iter().zip(&pose.expressions) {
            writer.message(BLEND, &[Text(name), Float(expression.weight)], send);
        }
        self.seen_curves = self.seen_curves | (pose.curves.present() & self.sendable_curves);
        for id in self.seen_curves.iter() {
            let name = self.builtin_curve_names.get(id.index()).map_or_else(|| pose.names.name(id), String::as_str);
            writer.message(BLEND, &[Text(name), Float(pose.curves.value(id))], send);
        }
        writer.message(APPLY, &[], send);
        writer.message(STATUS, &[Int(1)], send);
        writer.message(CLOCK, &[Float(pose.time as f32)], send);
        writer.finish(send);
    }
}

fn place(writer: &mut Writer, address: &str, name: &str, transform: Transform, send: &mut dyn FnMut(&[u8])) {
    let Transform { translation: p, rotation: q, .. } = transform.mirrored();
    // Adding 0 turns −0 into 0.
    let [px, py, pz, x, y, z, w] = [p.x, p.y, p.z, q.x, q.y, q.z, q.w].map(|number| Float(number + 0.0));
    writer.message(address, &[Text(name), px, py, pz, x, y, z, w], send);
}

fn legacy_name(preset: &str) -> String {
    LEGACY_PRESETS.iter().find(|(name, _)| *name == preset).map_or(preset, |(_, legacy)| legacy).into()
}

fn capitalised(ascii_name: &str) -> String {
    ascii_name[..1].to_ascii_uppercase() + &ascii_name[1..]
}

/// The order of Unity's `HumanBodyBones`.
fn unity_order() -> impl Iterator<Item = HumanBone> {
    use HumanBone::*;
    #[rustfmt::skip]
    let body = [
        Hips, LeftUpperLeg, RightUpperLeg, LeftLowerLeg, RightLowerLeg, LeftFoot, RightFoot, Spine, Chest, Neck, Head,
        LeftShoulder, RightShoulder, LeftUpperArm, RightUpperArm, LeftLowerArm, RightLowerArm, LeftHand, RightHand,
        LeftToes, RightToes, LeftEye, RightEye, Jaw,
    ];
    let fingers = HumanBone::ALL.into_iter().filter(move |bone| *bone != UpperChest && !body.contains(bone));
    body.into_iter().chain(fingers).chain([UpperChest])
}
