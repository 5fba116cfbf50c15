//! Shares one socket's datagrams out among its inputs, so that no input ever mixes two senders.

mod order;

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use super::{Decoder, Handshake, Identity, InputProtocol, Problem, Refusal, Sink};
use crate::frame::Frame;
use crate::time::Timestamp;
use order::{Order, Verdict};

/// How long a sender keeps its input without sending. It outlasts a Wi-Fi stall.
const CLAIM: Duration = Duration::from_millis(500);

/// Hears what happens on each port, by its place in the list given to [`Intake::new`].
pub(crate) trait Listener {
    fn frame(&mut self, port: usize, frame: &Frame);
    fn problem(&mut self, port: usize, problem: Problem, detail: fmt::Arguments<'_>);
    /// Comes before a datagram is decoded, for each port that it goes to or is refused by, unless `allow` bars it.
    fn datagram(&mut self, _port: usize, _datagram: &[u8], _sender: SocketAddr, _now: Timestamp) {}
    fn lost(&mut self, _port: usize, _frames: u64) {}
    fn new_sender(&mut self, _port: usize, _address: SocketAddr, _subject: &str) {}
}

/// One input's end of a socket.
pub(crate) struct Port {
    protocol: &'static InputProtocol,
    subject: Option<String>,
    decoder: Box<dyn Decoder>,
    /// The decoder's, kept here so that finding the earliest of many is cheap.
    deadline: Timestamp,
    stream: Stream,
    claim: Option<Claim>,
    /// Empty allows every host.
    allowed: Vec<IpAddr>,
    /// Each with where it goes.
    handshakes: Vec<(SocketAddr, Handshake)>,
}

#[derive(Default)]
struct Stream {
    order: Order,
    has_started: bool,
}

struct Claim {
    address: SocketAddr,
    device: Vec<u8>,
    subject: Vec<u8>,
    heard_at: Timestamp,
    /// Until a source port sends twice, its host may go on from another, as `oscsend` does for every message.
    is_one_shot: bool,
    /// The source ports that the claim has lately passed from, newest first.
    earlier_ports: [Option<u16>; 3],
}

#[derive(Clone, Copy)]
struct Sender<'a> {
    address: SocketAddr,
    identity: Identity<'a>,
}

impl Claim {
    fn is_held_by(&self, Sender { address, identity }: Sender<'_>) -> bool {
        // A device that names itself stays the same when its app reopens the socket.
        self.subject == identity.subject
            && self.device == identity.device
            && self.address.ip() == address.ip()
            && (identity.is_named() || self.address == address)
    }

    fn has_heard(&self, address: SocketAddr) -> bool {
        self.address == address || self.earlier_ports.contains(&Some(address.port()))
    }

    fn renew(&mut self, address: SocketAddr, now: Timestamp) {
        self.is_one_shot = !self.has_heard(address);
        let [newest, next, _] = self.earlier_ports;
        self.earlier_ports = if self.is_one_shot { [Some(self.address.port()), newest, next] } else { [None; _] };
        (self.address, self.heard_at) = (address, now);
    }

    fn passes_to(&self, sender: Sender<'_>) -> bool {
        self.is_one_shot
            && self.is_held_by(Sender { address: SocketAddr::new(sender.address.ip(), self.address.port()), ..sender })
    }
}

impl Port {
    pub fn new(protocol: &'static InputProtocol, subject: Option<String>, decoder: Box<dyn Decoder>) -> Self {
        Self {
            protocol,
            subject,
            decoder,
            deadline: Timestamp::NEVER,
            stream: Stream::default(),
            claim: None,
            allowed: Vec::new(),
            handshakes: Vec::new(),
        }
    }

    pub fn only_from(self, allowed: Vec<IpAddr>) -> Self {
        Self { allowed, ..self }
    }

    /// Will ask the phone to send to `own_port`. A phone's port of 0 stands for the protocol's usual one.
    pub fn calling(self, phone: Option<SocketAddr>, own_port: u16) -> Self {
        let Some(phone) = phone else { return self };
        let addressed = |handshake: Handshake| {
            (SocketAddr::new(phone.ip(), if phone.port() == 0 { handshake.port } else { phone.port() }), handshake)
        };
        Self { handshakes: self.decoder.handshakes(own_port).into_iter().map(addressed).collect(), ..self }
    }

    fn allows(&self, address: SocketAddr) -> bool {
        self.allowed.is_empty() || self.allowed.contains(&address.ip())
    }

    fn is_held_by(&self, sender: Sender<'_>) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.is_held_by(sender))
    }

    fn is_free(&self, now: Timestamp) -> bool {
        self.claim.as_ref().is_none_or(|claim| now.since(claim.heard_at) > CLAIM)
    }

    fn receive(&mut self, index: usize, datagram: &[u8], sender: Sender<'_>, now: Timestamp, out: &mut dyn Listener) {
        let Sender { address, identity } = sender;
        let goes_on = self.claim.as_ref().is_some_and(|claim| claim.is_held_by(sender) || claim.passes_to(sender));
        if !goes_on {
            self.decoder.reset();
            (self.stream, self.claim) = (Stream::default(), None);
        }
        // A port that sends twice is a steady sender, so what came from the other ports was somebody else's.
        let was_shared = |claim: &Claim| claim.earlier_ports[0].is_some() && claim.has_heard(address);
        if !identity.is_named() && self.claim.as_ref().is_some_and(was_shared) {
            self.decoder.reset();
            self.stream = Stream::default();
        }
        let useful = self.decoder.receive(datagram, now, &mut Gate { index, stream: &mut self.stream, out });
        self.deadline = self.decoder.deadline();
        match &mut self.claim {
            // Junk claims nothing, so the next good frame goes through whoever sends it.
            _ if !useful => {}
            Some(claim) => claim.renew(address, now),
            None => {
                let (device, subject) = (identity.device.into(), identity.subject.into());
                self.claim = Some(Claim {
                    address,
                    device,
                    subject,
                    heard_at: now,
                    is_one_shot: true,
                    earlier_ports: [None; _],
                });
                out.new_sender(index, address, &String::from_utf8_lossy(identity.subject));
            }
        }
    }
}

/// Passes on a decoder's fresh frames.
struct Gate<'a> {
    index: usize,
    stream: &'a mut Stream,
    out: &'a mut dyn Listener,
}

impl Sink for Gate<'_> {
    fn frame(&mut self, frame: &mut Frame) {
        let verdict = self.stream.order.judge(frame);
        let detail = format_args!("at {:.3} s on its clock", frame.source_time.unwrap_or_default());
        match verdict {
            Verdict::Duplicate => return self.problem(Problem::Duplicate, detail),
            Verdict::Late => return self.problem(Problem::Reordered, detail),
            Verdict::Restart => self.problem(Problem::Restart, detail),
            Verdict::Fresh { lost: 0 } => {}
            Verdict::Fresh { lost } => self.out.lost(self.index, lost),
        }
        frame.reconnected = verdict == Verdict::Restart || !self.stream.has_started;
        self.stream.has_started = true;
        self.out.frame(self.index, frame);
    }

    fn problem(&mut self, problem: Problem, detail: fmt::Arguments<'_>) {
        self.out.problem(self.index, problem, detail);
    }
}

#[derive(Default)]
pub(crate) struct Intake {
    ports: Vec<Port>,
    /// The first port of each protocol.
    firsts: Vec<usize>,
}

impl Intake {
    pub fn new(ports: Vec<Port>) -> Self {
        let is_first =
            |&index: &usize| ports[..index].iter().all(|port| port.protocol.name != ports[index].protocol.name);
        let mut firsts: Vec<usize> = (0..ports.len()).filter(is_first).collect();
        // An input that names the protocol comes before one that takes any.
        firsts.sort_by_key(|&first| ports[first].protocol.name == super::auto::NAME);
        Self { firsts, ports }
    }

    /// Hands the ports on, each with its decoder and its sender's claim.
    pub fn into_ports(self) -> Vec<Port> {
        self.ports
    }

    pub fn receive(&mut self, datagram: &[u8], address: SocketAddr, now: Timestamp, out: &mut dyn Listener) {
        self.poll(now, out);
        let mut reason: Option<(usize, Refusal)> = None;
        for place in 0..self.firsts.len() {
            let first = self.firsts[place];
            let name = self.ports[first].protocol.name;
            match (self.ports[first].protocol.identify)(datagram) {
                Ok(_) if !self.ports.iter().any(|port| port.protocol.name == name && port.allows(address)) => {
                    reason = Some((first, Refusal(Problem::NotAllowed, "")));
                }
                Ok(identity) => return self.route(first, datagram, Sender { address, identity }, now, out),
                Err(refusal) if reason.is_none_or(|(_, Refusal(so_far, _))| so_far == Problem::WrongProtocol) => {
                    reason = Some((first, refusal));
                }
                Err(_) => {}
            }
        }
        if let Some((index, Refusal(problem, detail))) = reason {
            // A take that held it would play it as a sender like any other.
            if problem != Problem::NotAllowed {
                out.datagram(index, datagram, address, now);
            }
            let (length, colon) = (datagram.len(), if detail.is_empty() { "" } else { ": " });
            out.problem(index, problem, format_args!("{length} bytes from {address}{colon}{detail}"));
        }
    }

    pub fn has_handshakes(&self) -> bool {
        self.ports.iter().any(|port| !port.handshakes.is_empty())
    }

    /// What to send now, each with its port. Asked every second, it brings back a phone that slept.
    pub fn handshakes(&self, now: Timestamp) -> impl Iterator<Item = (usize, &[u8], SocketAddr)> {
        self.ports.iter().enumerate().flat_map(move |(index, port)| {
            let due = port.handshakes.iter().filter(move |(_, handshake)| handshake.is_keep_alive || port.is_free(now));
            due.map(move |(to, handshake)| (index, &*handshake.request, *to))
        })
    }

    /// When `poll` is next due.
    pub fn deadline(&self) -> Timestamp {
        self.ports.iter().map(|port| port.deadline).min().unwrap_or(Timestamp::NEVER)
    }

    /// Ends the frames whose pause is over. They are stamped with their deadline, so a replay makes the same ones.
    pub fn poll(&mut self, now: Timestamp, out: &mut dyn Listener) {
        for (index, port) in self.ports.iter_mut().enumerate() {
            if port.deadline <= now && port.deadline != Timestamp::NEVER {
                port.decoder.flush(port.deadline, &mut Gate { index, stream: &mut port.stream, out });
                port.deadline = port.decoder.deadline();
            }
        }
    }

    /// Gives a datagram to every port that names its subject, else to one port that names none.
    fn route(&mut self, first: usize, datagram: &[u8], sender: Sender<'_>, now: Timestamp, out: &mut dyn Listener) {
        let protocol = self.ports[first].protocol.name;
        let subject = String::from_utf8_lossy(sender.identity.subject);
        let who = format_args!("{subject}{}{}", if subject.is_empty() { "" } else { " at " }, sender.address);
        let mut is_named = false;
        for (index, port) in self.ports.iter_mut().enumerate() {
            // OpenSeeFace puts all its faces in one datagram, and each input picks its own.
            let is_meant = port
                .subject
                .as_ref()
                .map_or(protocol == super::openseeface::NAME, |name| name.eq_ignore_ascii_case(&subject));
            if is_meant && port.protocol.name == protocol && port.allows(sender.address) {
                is_named = true;
                out.datagram(index, datagram, sender.address, now);
                match port.is_held_by(sender) || port.is_free(now) {
                    true => port.receive(index, datagram, sender, now, out),
                    false if port.subject.is_none() => out.problem(index, Problem::OtherSender, who),
                    false => out.problem(index, Problem::OtherSender, format_args!("{who} has the same subject name")),
                }
            }
        }
        if is_named {
            return;
        }
        let open = self.ports.iter().enumerate().filter(|(_, port)| {
            port.subject.is_none() && port.protocol.name == protocol && port.allows(sender.address)
        });
        let preference = |port: &Port| match &port.claim {
            Some(claim) if claim.is_held_by(sender) => Some(0),
            None => Some(1),
            Some(_) if port.is_free(now) => Some(2),
            Some(claim) => claim.passes_to(sender).then_some(3),
        };
        let best = open.clone().filter_map(|(index, port)| Some((preference(port)?, index))).min();
        let first_open = open.map(|(index, _)| index).next();
        out.datagram(best.map(|(_, index)| index).or(first_open).unwrap_or(first), datagram, sender.address, now);
        match (best, first_open) {
            (Some((_, index)), _) => self.ports[index].receive(index, datagram, sender, now, out),
            (None, Some(index)) => out.problem(index, Problem::OtherSender, who),
            (None, None) => out.problem(first, Problem::OtherSubject, who),
        }
    }
}
