//! The output stage. It runs on the evaluation thread, and never waits for a socket.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::log::EventSender;
use super::socket;
use super::stats::OutputStats;
use crate::config::Output;
use crate::engine::{Engine, Outlet};
use crate::frame::{Name, Pose};
use crate::node::layers::Event;
use crate::protocol::Encoder;
use crate::settings::SettingError;

pub(super) struct OutputStage {
    /// For each performer, its outputs.
    senders: Vec<Vec<Sender>>,
    /// The performers with a pose that waits for `flush`.
    waiting: Vec<usize>,
    is_waiting: Vec<bool>,
    events: EventSender,
}

struct Sender {
    encoder: Box<dyn Encoder>,
    every_frame: bool,
    link: Arc<Link>,
    /// The same output in the previous config.
    twin: Option<Place>,
}

struct Link {
    socket: UdpSocket,
    /// Only on loopback: there it is quicker and tells when nobody listens, but elsewhere it would
    /// tie the socket to an address that a new network takes away.
    is_connected: bool,
    stats: Arc<OutputStats>,
}

/// What the next config needs to know of a running output.
pub(super) struct Route {
    link: Arc<Link>,
    fingerprint: u64,
    place: Place,
}

/// A performer, and one of its senders.
type Place = (usize, usize);

impl Route {
    pub fn stats(&self) -> Arc<OutputStats> {
        self.link.stats.clone()
    }
}

impl OutputStage {
    pub fn new(performers: usize, events: EventSender) -> Self {
        Self {
            senders: (0..performers).map(|_| Vec::new()).collect(),
            waiting: Vec::with_capacity(performers),
            is_waiting: vec![false; performers],
            events,
        }
    }

    /// An output shares the socket and the counters of a running one with its protocol, performer and address.
    pub fn open(
        &mut self,
        outputs: Vec<Output>,
        addresses: &[SocketAddr],
        engine: &Engine,
        running: &[Route],
    ) -> Result<Vec<Route>, SettingError> {
        let mut unclaimed: Vec<&Route> = running.iter().collect();
        let mut claim = |is_it: &dyn Fn(&Route) -> bool| {
            unclaimed.iter().position(|route| is_it(route)).map(|place| unclaimed.remove(place))
        };
        // The unchanged outputs choose first, so that a new one to the same address takes nothing from them.
        let twins: Vec<_> = (outputs.iter().zip(addresses))
            .map(|(output, &to)| claim(&|old| old.fingerprint == output.fingerprint && old.link.stats.to == to))
            .collect();
        let mut routes = Vec::new();
        for ((output, &to), twin) in outputs.into_iter().zip(addresses).zip(twins) {
            let Output { protocol, performer, every_frame, encoder, fingerprint, .. } = output;
            let name = engine.performers()[performer].pose().performer.clone();
            let is_alike = |old: &OutputStats| (old.protocol, old.to, &old.performer) == (protocol, to, &name);
            let link = match twin.or_else(|| claim(&|old| is_alike(&old.link.stats))) {
                Some(old) => old.link.clone(),
                None => Link::open(OutputStats { protocol, to, performer: name, counts: Default::default() }.into())
                    .map_err(|error| output.to.error(format!("cannot send to {to}: {error}")))?
                    .into(),
            };
            routes.push(Route { link: link.clone(), fingerprint, place: (performer, self.senders[performer].len()) });
            self.senders[performer].push(Sender { encoder, every_frame, link, twin: twin.map(|twin| twin.place) });
        }
        Ok(routes)
    }

    /// Takes over the unchanged encoders, with their history.
    pub fn adopt(&mut self, old: &mut Self) {
        for sender in self.senders.iter_mut().flatten() {
            if let Some((performer, place)) = sender.twin {
                std::mem::swap(&mut sender.encoder, &mut old.senders[performer][place].encoder);
            }
        }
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
