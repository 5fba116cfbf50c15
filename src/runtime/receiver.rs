//! The receiver thread: one task a socket, which decodes datagrams into the inputs' rings.

use std::fmt;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::ring::{self, Doorbell, FrameReceiver, FrameSender};
use super::stats::InputStats;
use super::{BridgeError, BusyPort, Clock, Worker, socket};
use crate::config::Input;
use crate::frame::Frame;
use crate::protocol::Problem;
use crate::protocol::intake::{Intake, Listener, Port};
use crate::text::Line;
use crate::time::Timestamp;

/// Room for any UDP datagram.
const BUFFER_BYTES: usize = 1 << 16;
/// Keeps a socket that fails without end from taking a core.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(10);

pub(super) struct Receivers {
    pub sockets: Vec<BoundSocket>,
    /// These two are in the order of the config's inputs.
    pub rings: Vec<(FrameReceiver, Arc<InputStats>)>,
    pub stats: Vec<Arc<InputStats>>,
}

pub(super) struct BoundSocket {
    socket: UdpSocket,
    ports: Vec<Port>,
    feeds: Feeds,
}

impl Receivers {
    pub fn bind(
        inputs: Vec<Input>,
        addresses: &[SocketAddr],
        busy: BusyPort,
        doorbell: &Arc<Doorbell>,
    ) -> Result<Self, BridgeError> {
        let mut receivers = Self { sockets: Vec::new(), rings: Vec::new(), stats: Vec::new() };
        // For each socket, the address by which other inputs can share it.
        let mut shared: Vec<Option<SocketAddr>> = Vec::new();
        for (index, (input, &address)) in inputs.into_iter().zip(addresses).enumerate() {
            // "Any free port" is one port only for inputs that tell their senders apart.
            let key = Some(address).filter(|address| address.port() != 0 || input.subject.is_some());
            let mut place = shared.iter().position(|other| other.is_some() && *other == key);
            if place.is_none() {
                match socket::listen(address) {
                    Ok(socket) => {
                        place = Some(shared.len());
                        shared.push(key);
                        receivers.sockets.push(BoundSocket { socket, ports: Vec::new(), feeds: Feeds(Vec::new()) });
                    }
                    Err(reason) if busy == BusyPort::Warn => tracing::warn!("input `{}` is off: {reason}", input.name),
                    Err(reason) => return Err(BridgeError::System(format!("input `{}`: {reason}", input.name))),
                }
            }
            let bound = place.map(|place| &mut receivers.sockets[place]);
            let listen = bound.as_ref().map(|bound| bound.socket.local_addr()).transpose()?;
            let stats =
                Arc::new(InputStats { name: input.name, protocol: input.protocol.name, listen, ..Default::default() });
            let (sender, receiver) = ring::channel(index, doorbell);
            if let Some(bound) = bound {
                bound.ports.push(Port::new(input.protocol, input.subject, input.decoder));
                bound.feeds.0.push((sender, stats.clone()));
            }
            receivers.rings.push((receiver, stats.clone()));
            receivers.stats.push(stats);
        }
        Ok(receivers)
    }
}

pub(super) fn start(sockets: Vec<BoundSocket>, clock: Clock) -> io::Result<Worker> {
    Worker::for_tasks("recv", || {
        for BoundSocket { socket, ports, feeds } in sockets {
            tokio::spawn(receive(tokio::net::UdpSocket::from_std(socket)?, Intake::new(ports), feeds, clock));
        }
        Ok(())
    })
}

/// tokio's budget makes this yield after a bounded run of datagrams, so a flood starves no other socket.
async fn receive(socket: tokio::net::UdpSocket, mut intake: Intake, mut feeds: Feeds, clock: Clock) {
    let mut buffer = vec![0; BUFFER_BYTES];
    loop {
        let received = match intake.deadline() {
            Timestamp::NEVER => Some(socket.recv_from(&mut buffer).await),
            deadline => tokio::time::timeout(deadline.since(clock.now()), socket.recv_from(&mut buffer)).await.ok(),
        };
        match received {
            Some(Ok((length, sender))) => {
                let sender = SocketAddr::new(sender.ip().to_canonical(), sender.port());
                intake.receive(&buffer[..length], sender, clock.now(), &mut feeds);
            }
            Some(Err(error)) => tokio::time::sleep(feeds.survive(&error)).await,
            None => intake.poll(clock.now(), &mut feeds),
        }
    }
}

/// The rings and counters of one socket's inputs.
struct Feeds(Vec<(FrameSender, Arc<InputStats>)>);

impl Feeds {
    /// Counts a socket's error, and says how long to wait before listening again.
    fn survive(&mut self, error: &io::Error) -> Duration {
        self.problem(0, Problem::Socket, format_args!("{error}"));
        if socket::is_stale_refusal(error) { Duration::ZERO } else { PAUSE_AFTER_ERROR }
    }
}

impl Listener for Feeds {
    fn frame(&mut self, port: usize, frame: &Frame) {
        let (ring, stats) = &mut self.0[port];
        stats.frames.add(1);
        stats.heard_at.set(frame.time.0);
        stats.tracking.store(frame.tracking, Relaxed);
        ring.send(frame);
    }

    fn problem(&mut self, port: usize, problem: Problem, detail: fmt::Arguments<'_>) {
        self.0[port].1.note(problem, detail);
    }

    fn lost(&mut self, port: usize, frames: u64) {
        self.0[port].1.lost.add(frames);
    }

    fn new_sender(&mut self, port: usize, address: SocketAddr, subject: &str) {
        self.0[port].1.details().sender = Some((address, Line::new(subject)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Linux reports an unheard datagram on a connected socket just as Windows does on any.
    #[test]
    fn a_receiver_outlives_a_connection_reset() {
        let peer_address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let config = "[[input]]\nprotocol = 'osc'\nlisten = '127.0.0.1:0'";
        let config = crate::Config::parse(config, &crate::Registry::default()).unwrap();
        let addresses = config.addresses().unwrap().inputs;
        let bound = Receivers::bind(config.inputs, &addresses, BusyPort::Refuse, &Arc::new(Doorbell::new(1))).unwrap();
        let (socket, stats) = (bound.sockets[0].socket.try_clone().unwrap(), &bound.stats[0]);
        socket.connect(peer_address).unwrap();
        socket.send(b"to nobody").unwrap();
        let peer = UdpSocket::bind(peer_address).unwrap();

        let _worker = start(bound.sockets, Clock(std::time::Instant::now())).unwrap();
        for _ in 0..1000 {
            peer.send_to(b"/jawOpen\0\0\0\0,f\0\0\x3f\0\0\0", stats.listen.unwrap()).unwrap();
            if stats.frames.get() > 0 {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(stats.frames.get() > 0);
        assert!(!cfg!(target_os = "linux") || stats.problems[Problem::Socket as usize].get() == 1);
    }
}
