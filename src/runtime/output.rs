//! The output stage. It runs on the evaluation thread, and never waits for a socket.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::log::EventSender;
use super::stats::OutputStats;
use super::{BridgeError, socket};
use crate::config::Output;
use crate::engine::{Engine, Outlet};
use crate::frame::{Name, Pose};
use crate::node::layers::Event;
use crate::protocol::Encoder;

pub(super) struct OutputStage {
    /// For each performer, its outputs.
    senders: Vec<Vec<Sender>>,
    /// The performers with a pose that waits for `flush`.
    waiting: Vec<usize>,
    is_waiting: Vec<bool>,
    stats: Vec<Arc<OutputStats>>,
    events: EventSender,
}

struct Sender {
    encoder: Box<dyn Encoder>,
    every_frame: bool,
    link: Link,
}

struct Link {
    socket: UdpSocket,
    /// Only on loopback: there it is quicker and tells when nobody listens, but elsewhere it would
    /// tie the socket to an address that a new network takes away.
    is_connected: bool,
    stats: Arc<OutputStats>,
}

impl OutputStage {
    pub fn open(
        outputs: Vec<Output>,
        addresses: &[SocketAddr],
        engine: &Engine,
        events: EventSender,
    ) -> Result<Self, BridgeError> {
        let count = engine.performers().len();
        let mut stage = Self {
            senders: (0..count).map(|_| Vec::new()).collect(),
            waiting: Vec::with_capacity(count),
            is_waiting: vec![false; count],
            stats: Vec::new(),
            events,
        };
        for (Output { protocol, performer, every_frame, encoder, .. }, &to) in outputs.into_iter().zip(addresses) {
            let name = engine.performers()[performer].pose().performer.clone();
            let stats = Arc::new(OutputStats { protocol, to, performer: name, counts: Default::default() });
            let link = Link::open(stats.clone())
                .map_err(|error| BridgeError::System(format!("cannot send to {to}: {error}")))?;
            stage.senders[performer].push(Sender { encoder, every_frame, link });
            stage.stats.push(stats);
        }
        Ok(stage)
    }

    pub fn stats(&self) -> Vec<Arc<OutputStats>> {
        self.stats.clone()
    }

    /// Sends each performer's newest pose, and tells `sent` of it.
    pub fn flush(&mut self, engine: &Engine, mut sent: impl FnMut(usize)) {
        for performer in self.waiting.drain(..) {
            self.is_waiting[performer] = false;
            let pose = engine.performers()[performer].pose();
            self.senders[performer]
                .iter_mut()
                .filter(|sender| !sender.takes_at_once(pose))
                .for_each(|sender| sender.send(pose));
            sent(performer);
        }
    }
}

impl Outlet for OutputStage {
    fn pose(&mut self, performer: usize, pose: &Pose) {
        self.senders[performer]
            .iter_mut()
            .filter(|sender| sender.takes_at_once(pose))
            .for_each(|sender| sender.send(pose));
        if !std::mem::replace(&mut self.is_waiting[performer], true) {
            self.waiting.push(performer);
        }
    }

    fn event(&mut self, performer: Name, event: Event) {
        self.events.send(performer, event);
    }
}

impl Sender {
    /// A pose with a notify must not give way to a newer one.
    fn takes_at_once(&self, pose: &Pose) -> bool {
        self.every_frame || !pose.notifies.is_empty()
    }

    fn send(&mut self, pose: &Pose) {
        let (mut is_first, mut is_unheard) = (true, false);
        self.encoder.encode(pose, &mut |datagram| {
            // Once a part of this pose has found no listener, the rest would only be work.
            is_unheard = is_unheard || !self.link.send(datagram, std::mem::take(&mut is_first));
        });
        self.link.stats.counts.poses.add(1);
    }
}

impl Link {
    fn open(stats: Arc<OutputStats>) -> io::Result<Self> {
        let (socket, is_connected) = (socket::sender(stats.to)?, stats.to.ip().is_loopback());
        if is_connected {
            socket.connect(stats.to)?;
        }
        Ok(Self { socket, is_connected, stats })
    }

    /// Returns false when nobody listens.
    fn send(&self, datagram: &[u8], starts_pose: bool) -> bool {
        let counts = &self.stats.counts;
        let sent =
            if self.is_connected { self.socket.send(datagram) } else { self.socket.send_to(datagram, self.stats.to) };
        match sent {
            Ok(_) => counts.datagrams.add(1),
            // A refusal is news of the previous datagram. If that was another pose's, somebody may listen by now.
            Err(error) if socket::is_stale_refusal(&error) => {
                counts.refused.add(1);
                return starts_pose && self.send(datagram, false);
            }
            Err(error) => {
                counts.last_error.store(error.raw_os_error().unwrap_or_default(), Relaxed);
                counts.errors.add(1);
            }
        }
        true
    }
}
