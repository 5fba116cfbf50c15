//! Recognises each sender's protocol, and decodes it with that protocol's defaults.

use super::{Decoder, Handshake, INPUTS, Identity, InputProtocol, Problem, Refusal, Sink, stranger};
use crate::settings::Table;
use crate::time::Timestamp;

pub(crate) const NAME: &str = "auto";

pub(super) const INPUT: InputProtocol = InputProtocol {
    name: NAME,
    has_subjects: true,
    identify: |datagram| recognise(datagram).map(|(_, identity)| identity),
    build: |table, context| {
        let mut decoders = Vec::new();
        for protocol in real_protocols() {
            // Only Live Link Face's switches can be given, since it is the one that the built-in config is for.
            let settings =
                if protocol.name == super::live_link_face::INPUT.name { table.clone() } else { Table::parse("")? };
            decoders.push((protocol.build)(&settings, context)?);
        }
        Ok(Box::new(AnyDecoder { decoders, last: 0 }))
    },
};

fn real_protocols() -> impl Iterator<Item = &'static InputProtocol> {
    INPUTS.iter().filter(|protocol| protocol.name != NAME)
}

/// The protocol that a datagram is of.
pub(crate) fn detect(datagram: &[u8]) -> Option<&'static InputProtocol> {
    real_protocols().nth(recognise(datagram).ok()?.0)
}

/// The protocol's place, or the most telling refusal.
fn recognise(datagram: &[u8]) -> Result<(usize, Identity<'_>), Refusal> {
    let mut reason = None;
    for (place, protocol) in real_protocols().enumerate() {
        match (protocol.identify)(datagram) {
            Ok(identity) => return Ok((place, identity)),
            Err(Refusal(Problem::WrongProtocol, _)) => {}
            Err(refusal) => reason = reason.or(Some(refusal)),
        }
    }
    Err(reason.unwrap_or_else(|| stranger(datagram)))
}

struct AnyDecoder {
    decoders: Vec<Box<dyn Decoder>>,
    last: usize,
}

impl Decoder for AnyDecoder {
    fn receive(&mut self, datagram: &[u8], now: Timestamp, sink: &mut dyn Sink) -> bool {
        let Ok((place, _)) = recognise(datagram) else { return false };
        if place != self.last {
            self.flush(now, sink);
            self.last = place;
        }
        self.decoders[place].receive(datagram, now, sink)
    }

    fn deadline(&self) -> Timestamp {
        self.decoders[self.last].deadline()
    }

    fn flush(&mut self, now: Timestamp, sink: &mut dyn Sink) {
        self.decoders[self.last].flush(now, sink);
    }

    fn handshakes(&self, own_port: u16) -> Vec<Handshake> {
        // iFacialMocap answers only to its own port, so from another it would be called away to nobody.
        let is_answered =
            |handshake: &Handshake| handshake.port != super::ifacialmocap::PORT || own_port == handshake.port;
        self.decoders.iter().flat_map(|decoder| decoder.handshakes(own_port)).filter(is_answered).collect()
    }

    fn reset(&mut self) {
        self.decoders.iter_mut().for_each(|decoder| decoder.reset());
    }
}
