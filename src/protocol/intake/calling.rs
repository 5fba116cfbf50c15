//! Asks a phone to send, again and again, so that one that sleeps and wakes comes back by itself.

use std::net::SocketAddr;
use std::time::Duration;

use crate::protocol::Handshake;
use crate::time::Timestamp;

const INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Calling {
    /// Port 0 stands for each protocol's usual one.
    phone: SocketAddr,
    handshakes: Vec<Handshake>,
    pub due: Timestamp,
}

impl Calling {
    pub fn new(phone: SocketAddr, handshakes: Vec<Handshake>) -> Self {
        Self { phone, handshakes, due: Timestamp::default() }
    }

    pub fn poll(&mut self, now: Timestamp, is_heard: bool, mut send: impl FnMut(&[u8], SocketAddr)) {
        if self.due <= now {
            self.due = now + INTERVAL;
            for handshake in self.handshakes.iter().filter(|handshake| handshake.is_keep_alive || !is_heard) {
                let port = if self.phone.port() == 0 { handshake.port } else { self.phone.port() };
                send(&handshake.request, SocketAddr::new(self.phone.ip(), port));
            }
        }
    }
}
