//! Plain OSC: one address a curve, or pairs of a name and a value.

pub(crate) mod wire;

use arrayvec::ArrayString;
use rosc::{OscMessage, OscType};
use serde::Deserialize;

use super::assembler::Assembler;
use super::{Decoder, Encoder, Identity, InputProtocol, OutputProtocol, Problem, Refusal, Sink, stranger, usable};
use crate::curve::{CurveId, CurveMask, NameError, NameQuota};
use crate::frame::{Frame, Pose};
use crate::settings::SettingError;
use crate::time::Timestamp;
use wire::{Argument, Writer};

const MAX_PREFIX_BYTES: usize = 128;

pub(super) const INPUT: InputProtocol = InputProtocol {
    name: "osc",
    has_subjects: false,
    identify: |datagram| {
        let is_plain_osc = wire::is_osc(datagram) && !super::vmc::is_vmc(datagram);
        if is_plain_osc { Ok(Identity::default()) } else { Err(stranger(datagram)) }
    },
    build: |table, context| {
        table.finish()?;
        let quota = NameQuota::new(context.names);
        Ok(Box::new(CurveDecoder { quota, assembler: Assembler::default(), frame: Frame::default() }))
    },
};

pub(super) const OUTPUT: OutputProtocol =
    OutputProtocol { name: "osc", build: |table, _| Ok(Box::new(CurveEncoder::configure(table.rest()?)?)) };

/// Gives a received name an id and checks its value, or counts why not.
pub(super) fn named_value(
    quota: &mut NameQuota,
    name: &str,
    value: f64,
    sink: &mut dyn Sink,
) -> Option<(CurveId, f32)> {
    let value = usable(value, name, sink)?;
    let report = |error: &NameError| {
        let problem = if *error == NameError::Full { Problem::TooManyNames } else { Problem::BadName };
        sink.problem(problem, format_args!("{error}: `{name}`"));
    };
    Some((quota.declare(name).inspect_err(report).ok()?, value))
}

struct CurveDecoder {
    quota: NameQuota,
    assembler: Assembler,
    /// Values stay until replaced, because many senders send only what changed.
    frame: Frame,
}

impl CurveDecoder {
    fn message(&mut self, message: &OscMessage, now: Timestamp, sink: &mut dyn Sink) -> bool {
        fn pair(pair: &[OscType]) -> Option<(&str, f64)> {
            if let [OscType::String(name), value] = pair { Some((name, wire::number(value)?)) } else { None }
        }
        if let [argument] = &message.args[..]
            && let Some(value) = wire::number(argument)
        {
            return self.curve(message.addr.rsplit('/').next().unwrap_or_default(), value, now, sink);
        }
        if message.args.is_empty() || message.args.chunks(2).any(|chunk| pair(chunk).is_none()) {
            let detail = format_args!("one number, or names and numbers in pairs, are expected at `{}`", message.addr);
            sink.problem(Problem::Unsupported, detail);
            return false;
        }
        let pairs = message.args.chunks(2).filter_map(pair);
        pairs.fold(false, |any, (name, value)| self.curve(name, value, now, sink) | any)
    }

    fn curve(&mut self, name: &str, value: f64, now: Timestamp, sink: &mut dyn Sink) -> bool {
        let Some((id, value)) = named_value(&mut self.quota, name, value, sink) else { return false };
        if self.assembler.has(id.index()) {
            self.flush(now, sink);
        }
        self.assembler.add(id.index(), now);
        self.frame.curves.set(id, value);
        true
    }
}

impl Decoder for CurveDecoder {
    fn receive(&mut self, datagram: &[u8], now: Timestamp, sink: &mut dyn Sink) -> bool {
        let mut useful = false;
        wire::read(datagram, |message| match message {
            Ok(message) => useful |= self.message(&message, now, sink),
            Err(Refusal(problem, detail)) => sink.problem(problem, format_args!("{detail}")),
        });
        if self.assembler.is_complete() {
            self.flush(now, sink);
        }
        useful
    }

    fn deadline(&self) -> Timestamp {
        self.assembler.deadline()
    }

    fn flush(&mut self, now: Timestamp, sink: &mut dyn Sink) {
        if self.assembler.finish() {
            (self.frame.time, self.frame.tracking) = (now, true);
            sink.frame(&mut self.frame);
        }
    }

    fn reset(&mut self) {
        self.assembler = Assembler::default();
        self.frame.curves.clear();
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OutputSettings {
    #[serde(default)]
    prefix: String,
    bundle: Option<bool>,
}

struct CurveEncoder {
    prefix: String,
    writer: Writer,
    /// Receivers keep a value until it is replaced, so a curve that vanishes goes on as 0.
    seen: CurveMask,
}

/// Whether a character may stand in one part of an address.
pub(crate) fn fits_an_address(c: char) -> bool {
    !c.is_whitespace() && !crate::text::is_unprintable(c) && !"#*,/?[]{}".contains(c)
}

impl CurveEncoder {
    fn configure(settings: OutputSettings) -> Result<Self, SettingError> {
        let parts = settings.prefix.trim_matches('/');
        if parts.len() > MAX_PREFIX_BYTES || !parts.chars().all(|c| c == '/' || fits_an_address(c)) {
            return Err(SettingError::new("prefix", "a prefix is an OSC address of at most 128 bytes")
                .with_help("write it like \"/avatar/parameters\", without spaces or any of # * , ? [ ] { }"));
        }
        let prefix = if parts.is_empty() { "/".into() } else { format!("/{parts}/") };
        Ok(Self { prefix, writer: Writer::new(settings.bundle.unwrap_or(true)), seen: CurveMask::default() })
    }
}

impl Encoder for CurveEncoder {
    fn encode(&mut self, pose: &Pose, send: &mut dyn FnMut(&[u8])) {
        let mut address = ArrayString::<{ MAX_PREFIX_BYTES + 128 }>::new();
        address.push_str(&self.prefix);
        self.seen = self.seen | pose.curves.present();
        for (name, value) in self.seen.iter().map(|id| (pose.names.name(id), pose.curves.value(id))) {
            address.truncate(self.prefix.len());
            name.chars().for_each(|c| address.push(if fits_an_address(c) { c } else { '_' }));
            self.writer.message(&address, &[Argument::Float(value)], send);
        }
        for notify in pose.notifies.iter() {
            let arguments = [&*notify.name, &notify.reaction, &pose.performer].map(Argument::Text);
            self.writer.message("/facewire/notify", &arguments, send);
        }
        self.writer.finish(send);
    }
}
