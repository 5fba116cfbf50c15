//! Sending VMC: root, bones, blends, `Apply`, `OK`, `T`. Receivers commit on the last three.

use serde::Deserialize;

use super::{APPLY, BLEND, BONE, BoneSpace, CLOCK, ROOT, STATUS};
use crate::asset::LEGACY_PRESETS;
use crate::curve::CurveMask;
use crate::curve::builtin::{NAMES, PRESETS};
use crate::frame::{ExpressionWeight, Pose};
use crate::protocol::Encoder;
use crate::protocol::osc::wire::Argument::{Float, Int, Text};
use crate::protocol::osc::wire::Writer;
use crate::settings::SettingError;
use crate::skeleton::{BoneId, HumanBone, Skeleton, Space, Transform};
use crate::text;

/// A longer name would not leave its message room in a bundle.
const MAX_NAME_BYTES: usize = 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    blends: Option<Blends>,
    bundle: Option<bool>,
    #[serde(default)]
    space: BoneSpace,
    #[serde(default)]
    overrides: Overrides,
    attachment: Option<String>,
}

/// Who applies the model's `isBinary` and its blink, gaze and mouth overrides.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Overrides {
    #[default]
    Receiver,
    Bridge,
}

/// What goes out as `Blend/Val`.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Blends {
    Both,
    Expressions,
    Curves,
    None,
}

pub(super) struct VmcEncoder {
    writer: Writer,
    space: BoneSpace,
    overrides: Overrides,
    /// The attachment that is sent in place of the avatar.
    attachment: Option<usize>,
    bones: Vec<(BoneId, String)>,
    /// In the order of the pose's expressions; empty when none are sent.
    expression_names: Vec<String>,
    builtin_curve_names: Vec<String>,
    sendable_curves: CurveMask,
    /// Receivers keep a value until it is replaced, so a curve that vanishes goes on as 0.
    seen_curves: CurveMask,
}

impl VmcEncoder {
    pub fn new(settings: Settings, pose: &Pose) -> Result<Self, SettingError> {
        let attachment = settings.attachment.map(|name| find_attachment(&name, pose)).transpose()?;
        let bones = match attachment {
            Some(index) => all_nodes(pose.attachments[index].bones.skeleton())?,
            None => humanoid_bones(pose.bones.skeleton()),
        };
        let blends = settings.blends.unwrap_or(if attachment.is_some() { Blends::None } else { Blends::Both });
        let expressions =
            if matches!(blends, Blends::Both | Blends::Expressions) { &pose.expressions[..] } else { &[] };
        let wire_name = |expression: &ExpressionWeight| match expression.is_preset() {
            true => legacy_name(&expression.name),
            false => expression.name.to_string(),
        };
        let is_preset = |index| PRESETS.contains(&index);
        let curve_name =
            |(index, name): (usize, &&str)| if is_preset(index) { legacy_name(name) } else { capitalised(name) };
        let not_blends = crate::curve::builtin::SIGNED.map(crate::curve::CurveId::at);
        let sent_otherwise: CurveMask = not_blends.chain(expressions.iter().filter_map(|e| e.curve)).collect();
        Ok(Self {
            writer: Writer::new(settings.bundle.unwrap_or(true)),
            space: settings.space,
            overrides: settings.overrides,
            attachment,
            bones,
            expression_names: expressions.iter().map(wire_name).collect(),
            builtin_curve_names: NAMES.iter().enumerate().map(curve_name).collect(),
            sendable_curves: if matches!(blends, Blends::Both | Blends::Curves) {
                !sent_otherwise
            } else {
                CurveMask::default()
            },
            seen_curves: CurveMask::default(),
        })
    }
}

impl Encoder for VmcEncoder {
    fn encode(&mut self, pose: &Pose, send: &mut dyn FnMut(&[u8])) {
        let writer = &mut self.writer;
        place(writer, ROOT, "root", Transform::IDENTITY, send);
        let posed = self.attachment.map_or(&pose.bones, |index| &pose.attachments[index].bones);
        for &(bone, ref name) in &self.bones {
            let transform = match self.space {
                BoneSpace::Raw => posed.skeleton().file_axes(posed.transform(bone, Space::Raw)),
                // The nodes between humanoid bones are sent too, so each counts from its parent node.
                BoneSpace::Normalized if self.attachment.is_some() => posed.locals[bone.index()],
                BoneSpace::Normalized => posed.transform(bone, Space::Local),
            };
            place(writer, BONE, name, transform, send);
        }
        for (name, expression) in self.expression_names.iter().zip(&pose.expressions) {
            let name = expression.curve.and_then(|id| pose.names.spelling(id)).unwrap_or(name);
            let weight = if self.overrides == Overrides::Bridge { expression.weight } else { expression.input };
            writer.message(BLEND, &[Text(name), Float(weight)], send);
        }
        self.seen_curves = self.seen_curves | (pose.curves.present() & self.sendable_curves);
        for id in self.seen_curves.iter() {
            let name = self.builtin_curve_names.get(id.index()).map_or_else(|| pose.names.name(id), String::as_str);
            writer.message(BLEND, &[Text(pose.names.spelling(id).unwrap_or(name)), Float(pose.curves.value(id))], send);
        }
        for notify in pose.notifies.iter() {
            writer.message("/VMC/Thru/facewire/notify", &[Text(&notify.name)], send);
        }
        writer.message(APPLY, &[], send);
        writer.message(STATUS, &[Int(1)], send);
        writer.message(CLOCK, &[Float(pose.time as f32)], send);
        writer.finish(send);
    }
}

fn find_attachment(name: &str, pose: &Pose) -> Result<usize, SettingError> {
    let names = || pose.attachments().map(|(name, _)| name);
    names().position(|other| other == name).ok_or_else(|| {
        SettingError::new("attachment", format!("`{}` has no attachment named `{name}`", pose.performer()))
            .with_help(text::suggest(name, names()))
    })
}

fn humanoid_bones(skeleton: &Skeleton) -> Vec<(BoneId, String)> {
    unity_order().filter_map(|human| Some((skeleton.human(human)?, capitalised(human.legacy_name())))).collect()
}

fn all_nodes(skeleton: &Skeleton) -> Result<Vec<(BoneId, String)>, SettingError> {
    let named = |bone| match (skeleton.role(bone), skeleton.node_name(bone)) {
        (Some(human), _) => Ok((bone, capitalised(human.legacy_name()))),
        (None, name) if name.len() <= MAX_NAME_BYTES && !name.contains('\0') => Ok((bone, name.to_owned())),
        _ => Err(SettingError::new("attachment", format!("a node's name has a NUL or over {MAX_NAME_BYTES} bytes"))),
    };
    skeleton.bones().map(named).collect()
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
