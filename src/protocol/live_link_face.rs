//! Epic's Live Link Face datagram, version 6, as the app sends it in ARKit mode.

use glam::{EulerRot, Quat};
use serde::Deserialize;
use uuid::Uuid;

use super::face::HeadAxis;
use super::{Decoder, Encoder, Identity, InputProtocol, OutputProtocol, Problem, Refusal, Sink, stranger, usable};
use crate::curve::builtin::{self, HEAD_ANGLES, NAMES, SHAPES, curve};
use crate::curve::{CurveId, CurveSet, MAX_VALUE};
use crate::frame::{Frame, Pose};
use crate::settings::{SettingError, Table};
use crate::text::is_unprintable;
use crate::time::{Calendar, Rate, Timecode, Timestamp};

const VERSION: u8 = 6;
pub(crate) const VALUE_COUNT: usize = 61;
const MAX_NAME_BYTES: usize = 255;
/// Leaves room to turn radians into degrees.
const MAX_HEAD_GAIN: f32 = 100.0;

pub(super) const INPUT: InputProtocol = InputProtocol {
    name: "live-link-face",
    has_subjects: true,
    identify: |datagram| Packet::parse(datagram).map(|packet| packet.identity),
    build: |table, _| {
        let (frame, calendar) = Default::default();
        Ok(Box::new(PacketDecoder { dialect: table.rest()?, frame, calendar, wire: [0.0; _] }))
    },
};

pub(super) const OUTPUT: OutputProtocol = OutputProtocol {
    name: "live-link-face",
    build: |table, pose| Ok(Box::new(PacketEncoder::configure(table.clone(), pose)?)),
};

/// The curve and sign of wire values 52 to 60. The wire's "left eye" is the performer's right.
const ANGLES: [(CurveId, f32); 9] = [
    (curve!("headYaw"), 1.0),
    (curve!("headPitch"), -1.0),
    (curve!("headRoll"), 1.0),
    (curve!("eyeRightYaw"), -1.0),
    (curve!("eyeRightPitch"), 1.0),
    (curve!("eyeRightRoll"), 1.0),
    (curve!("eyeLeftYaw"), -1.0),
    (curve!("eyeLeftPitch"), 1.0),
    (curve!("eyeLeftRoll"), 1.0),
];

fn curve_at(position: usize) -> (CurveId, f32) {
    if position < SHAPES.end { (CurveId::at(position), 1.0) } else { ANGLES[position - SHAPES.end] }
}

/// Switches for what the format's public descriptions leave open.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Dialect {
    invert_head: Vec<HeadAxis>,
    swap_jaw: bool,
    rotation_order: RotationOrder,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum RotationOrder {
    #[default]
    Yxz,
    Yzx,
    Xyz,
    Xzy,
    Zxy,
    Zyx,
}

impl RotationOrder {
    /// The order, and for each of its turns the place among yaw, pitch and roll.
    fn turns(self) -> (EulerRot, [usize; 3]) {
        match self {
            Self::Yxz => (EulerRot::YXZ, [0, 1, 2]),
            Self::Yzx => (EulerRot::YZX, [0, 2, 1]),
            Self::Xyz => (EulerRot::XYZ, [1, 0, 2]),
            Self::Xzy => (EulerRot::XZY, [1, 2, 0]),
            Self::Zxy => (EulerRot::ZXY, [2, 1, 0]),
            Self::Zyx => (EulerRot::ZYX, [2, 0, 1]),
        }
    }
}

impl Dialect {
    pub fn read(&self, wire: &[f32; VALUE_COUNT], curves: &mut CurveSet) {
        let mut wire = *wire;
        self.flip(&mut wire);
        // Adding 0 turns −0 into 0.
        curves.set_first::<{ SHAPES.end }>(std::array::from_fn(|position| wire[position] + 0.0));
        ANGLES.iter().zip(&wire[SHAPES.end..]).for_each(|(&(id, sign), value)| curves.set(id, value * sign + 0.0));
        if self.rotation_order != RotationOrder::Yxz {
            let (order, places) = self.rotation_order.turns();
            let [first, second, third] = places.map(|place| curves.value(HEAD_ANGLES[place]));
            builtin::set_head_rotation(curves, Quat::from_euler(order, first, second, third));
        }
    }

    pub fn write(&self, curves: &CurveSet) -> [f32; VALUE_COUNT] {
        let (mut wire, shapes) = ([0.0; VALUE_COUNT], curves.first::<{ SHAPES.end }>().map_or(&[][..], |all| all));
        wire.iter_mut().zip(shapes).for_each(|(sent, value)| *sent = value + 0.0);
        for (position, sent) in wire.iter_mut().enumerate().skip(shapes.len()) {
            let (id, sign) = curve_at(position);
            *sent = curves.get(id).unwrap_or_else(|| stand_in(id, curves)) * sign + 0.0;
        }
        if self.rotation_order != RotationOrder::Yxz {
            let (order, places) = self.rotation_order.turns();
            let turns: [f32; 3] = builtin::head_rotation(curves).to_euler(order).into();
            places.into_iter().zip(turns).for_each(|(place, turn)| wire[SHAPES.end + place] = turn * ANGLES[place].1);
        }
        self.flip(&mut wire);
        wire
    }

    fn flip(&self, wire: &mut [f32; VALUE_COUNT]) {
        for axis in [HeadAxis::Yaw, HeadAxis::Pitch, HeadAxis::Roll] {
            if self.invert_head.contains(&axis) {
                wire[SHAPES.end + axis as usize] *= -1.0;
            }
        }
        if self.swap_jaw {
            wire.swap(curve!("jawLeft").index(), curve!("jawRight").index());
        }
    }
}

/// What to send for a curve that the tracker lacks, so that a VMC app's presets still move a MetaHuman.
#[cold]
fn stand_in(id: CurveId, curves: &CurveSet) -> f32 {
    let largest = |ids: &[CurveId]| ids.iter().map(|&id| curves.value(id)).fold(0.0, f32::max);
    match NAMES[id.index()] {
        "eyeBlinkLeft" => largest(&[curve!("blink"), curve!("blinkLeft")]),
        "eyeBlinkRight" => largest(&[curve!("blink"), curve!("blinkRight")]),
        "jawOpen" => 0.6 * largest(&[curve!("aa"), curve!("oh")]),
        "mouthPucker" => curves.value(curve!("ou")),
        "eyeLeftYaw" => builtin::gaze(curves)[0].x,
        "eyeLeftPitch" => builtin::gaze(curves)[0].y,
        "eyeRightYaw" => builtin::gaze(curves)[1].x,
        "eyeRightPitch" => builtin::gaze(curves)[1].y,
        _ => 0.0,
    }
}

pub(super) fn is_metahuman_animator(datagram: &[u8]) -> bool {
    datagram.get(2..40).is_some_and(|id| id.starts_with(&[36, 0]) && id[2..].iter().all(u8::is_ascii_graphic))
}

struct Packet<'a> {
    identity: Identity<'a>,
    /// Frame, sub-frame, and the rate's numerator and denominator.
    clock: [[u8; 4]; 4],
    /// Empty when there is no face.
    values: &'a [[u8; 4]],
}

impl<'a> Packet<'a> {
    fn parse(datagram: &'a [u8]) -> Result<Self, Refusal> {
        const CUT_OFF: Refusal = Refusal(Problem::Truncated, "it ends before its last field");
        fn name(bytes: &[u8]) -> Result<(&[u8], &[u8]), Refusal> {
            let (length, rest) = bytes.split_first_chunk().ok_or(CUT_OFF)?;
            match u32::from_be_bytes(*length) as usize {
                length @ ..=MAX_NAME_BYTES => rest.split_at_checked(length).ok_or(CUT_OFF),
                _ => Err(Refusal(Problem::Oversized, "a device id or subject may have 255 bytes")),
            }
        }
        let rest = match datagram {
            _ if is_metahuman_animator(datagram) || super::mocopi::is_mocopi(datagram) => {
                return Err(stranger(datagram));
            }
            [VERSION, rest @ ..] => rest,
            [_, 0, 0, 0, 1..=255, ..] if !super::osc::wire::is_osc(datagram) => {
                return Err(Refusal(Problem::WrongVersion, "Live Link Face version 6 is expected"));
            }
            _ => return Err(stranger(datagram)),
        };
        let (device, rest) = name(rest)?;
        let (subject, rest) = name(rest)?;
        let (clock, rest) = rest.split_at_checked(16).ok_or(CUT_OFF)?;
        let values = match rest {
            [] | [0] => &[],
            [count, ..] if usize::from(*count) != VALUE_COUNT => {
                return Err(Refusal(Problem::Malformed, "its value count is not 61"));
            }
            [_, values @ ..] if values.len() < 4 * VALUE_COUNT => return Err(CUT_OFF),
            [_, values @ ..] if values.len() > 4 * VALUE_COUNT => {
                return Err(Refusal(Problem::Oversized, "bytes follow its 61 values"));
            }
            [_, values @ ..] => values.as_chunks().0,
        };
        let clock = std::array::from_fn(|field| clock.as_chunks().0[field]);
        Ok(Self { identity: Identity { device, subject }, clock, values })
    }

    fn timecode(&self) -> Option<Timecode> {
        let [frame, _, numerator, denominator] = self.clock.map(|field| u32::try_from(i32::from_be_bytes(field)).ok());
        let subframe = Some(f32::from_be_bytes(self.clock[1])).filter(|subframe| (0.0..=1.0).contains(subframe));
        Some(Timecode { frame: frame?, subframe: subframe?, rate: Rate::new(numerator?, denominator?)? })
    }
}

struct PacketDecoder {
    dialect: Dialect,
    frame: Frame,
    calendar: Calendar,
    /// Kept between datagrams, so that a bad value costs only itself.
    wire: [f32; VALUE_COUNT],
}

impl PacketDecoder {
    fn take(&mut self, values: [f32; VALUE_COUNT], sink: &mut dyn Sink) {
        // With no way out of the loop, this takes a few vector instructions.
        if values.iter().fold(true, |all, value| all & (value.abs() <= MAX_VALUE)) {
            self.wire = values;
            return;
        }
        for (position, (kept, value)) in self.wire.iter_mut().zip(values).enumerate() {
            *kept = usable(value.into(), NAMES[curve_at(position).0.index()], sink).unwrap_or(*kept);
        }
    }
}

impl Decoder for PacketDecoder {
    fn receive(&mut self, datagram: &[u8], now: Timestamp, sink: &mut dyn Sink) -> bool {
        let Ok(packet) = Packet::parse(datagram) else { return false };
        if let Some(values) = packet.values.first_chunk() {
            self.take(values.map(f32::from_be_bytes), sink);
        }
        let frame = &mut self.frame;
        (frame.time, frame.timecode, frame.tracking) = (now, packet.timecode(), !packet.values.is_empty());
        frame.source_time = frame.timecode.map(|timecode| self.calendar.seconds(timecode));
        if frame.timecode.is_none() {
            let [number, _, numerator, denominator] = packet.clock.map(i32::from_be_bytes);
            sink.problem(Problem::ZeroRate, format_args!("frame {number} at {numerator}/{denominator}"));
        }
        frame.curves.clear();
        if frame.tracking {
            self.dialect.read(&self.wire, &mut frame.curves);
        }
        sink.frame(frame);
        true
    }

    fn reset(&mut self) {
        (self.wire, self.calendar) = ([0.0; _], Calendar::default());
    }
}

/// Writes one subject's datagrams into a reused buffer.
pub(crate) struct PacketWriter {
    bytes: Vec<u8>,
    header_length: usize,
}

impl PacketWriter {
    pub fn new(subject: &str) -> Self {
        // Unreal keys subjects by device id, so the id follows from the name: stable, and different for each.
        let device = Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("facewire:{subject}").as_bytes());
        let mut bytes = vec![VERSION];
        for name in [&format!("{:X}", device.hyphenated()), subject] {
            bytes.extend((name.len() as u32).to_be_bytes());
            bytes.extend(name.as_bytes());
        }
        bytes.reserve(17 + 4 * VALUE_COUNT);
        Self { header_length: bytes.len(), bytes }
    }

    pub fn write(&mut self, timecode: Timecode, values: &[f32; VALUE_COUNT]) -> &[u8] {
        let (numerator, denominator) = timecode.rate.fraction();
        let clock = [timecode.frame, timecode.subframe.to_bits(), numerator, denominator];
        self.bytes.truncate(self.header_length);
        self.bytes.extend_from_slice(clock.map(u32::to_be_bytes).as_flattened());
        self.bytes.push(VALUE_COUNT as u8);
        self.bytes.extend_from_slice(values.map(f32::to_be_bytes).as_flattened());
        &self.bytes
    }
}

/// Refuses a name that Unreal cannot give a Live Link subject.
pub(super) fn check_subject(subject: &str) -> Result<(), SettingError> {
    if !(1..=MAX_NAME_BYTES).contains(&subject.len()) || subject.chars().any(is_unprintable) {
        return Err(SettingError::new("subject", "a subject has 1 to 255 bytes and no control characters"));
    }
    if subject.eq_ignore_ascii_case("none") {
        return Err(SettingError::new("subject", "Unreal refuses a subject named `None`; set another `subject`"));
    }
    Ok(())
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { yaw = 1.2, pitch = 1, roll = 0.5 }")]
struct HeadGain {
    yaw: f32,
    pitch: f32,
    roll: f32,
}

impl Default for HeadGain {
    fn default() -> Self {
        Self { yaw: 1.0, pitch: 1.0, roll: 1.0 }
    }
}

struct PacketEncoder {
    subject: String,
    dialect: Dialect,
    /// For yaw, pitch and roll.
    head_gain: [f32; 3],
    writer: PacketWriter,
    /// The last timecode from the source, and the time of its pose. Poses without one count on from it.
    clock: (Timecode, f64),
}

impl PacketEncoder {
    fn configure(mut table: Table<'_>, pose: &Pose) -> Result<Self, SettingError> {
        let subject: String = table.optional("subject")?.unwrap_or_else(|| pose.performer.clone());
        check_subject(&subject)?;
        let HeadGain { yaw, pitch, roll } = table.optional("head_gain")?.unwrap_or_default();
        let head_gain = [yaw, pitch, roll];
        if !head_gain.iter().all(|gain| (0.0..=MAX_HEAD_GAIN).contains(gain)) {
            return Err(SettingError::new("head_gain", format!("a head gain is from 0 to {MAX_HEAD_GAIN}"))
                .with_help("to reverse an axis, list it in `invert_head`"));
        }
        let clock = (Timecode::from_seconds(0.0, Rate::SIXTY), 0.0);
        Ok(Self { dialect: table.rest()?, head_gain, writer: PacketWriter::new(&subject), subject, clock })
    }
}

impl Encoder for PacketEncoder {
    fn encode(&mut self, pose: &Pose, send: &mut dyn FnMut(&[u8])) {
        if let Some(timecode) = pose.timecode {
            self.clock = (timecode, pose.time);
        }
        let timecode = self.clock.0.later_by(pose.time - self.clock.1);
        let mut values = self.dialect.write(&pose.curves);
        values[SHAPES.end..].iter_mut().zip(self.head_gain).for_each(|(angle, gain)| *angle *= gain);
        send(self.writer.write(timecode, &values));
    }

    fn subject(&self) -> Option<&str> {
        Some(&self.subject)
    }
}
