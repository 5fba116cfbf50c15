//! Times packets through a program that stands between two loopback sockets.

use std::net::{SocketAddr, UdpSocket};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::scenarios::Scenario;
use crate::support::net::{eventually, free_address};
use crate::support::process::{Folder, Process};
use crate::support::{PATIENCE, Phone, Running, one_phone};

const INTERVAL: Duration = Duration::from_nanos(16_666_667);
/// Untimed packets at the start of each round, while the relay returns from its silence.
const WARM_UP: u32 = 3;

pub struct Relay {
    _process: Process,
    phone: Phone,
    receiver: UdpSocket,
    is_last: fn(&[u8]) -> bool,
    latencies: Vec<Duration>,
    datagrams: usize,
}

fn receiver() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

impl Relay {
    pub fn socat() -> Self {
        let ((receiver, to), listen) = (receiver(), free_address());
        let ends = [format!("UDP4-RECV:{},bind=127.0.0.1", listen.port()), format!("UDP4-SENDTO:{to}")];
        let process = Process::spawn(Command::new("socat").arg("-u").args(ends));
        let mut relay = Self::new(process, listen, receiver, |_| true);
        relay.wait_until_it_relays();
        relay
    }

    pub fn facewire(scenario: &Scenario) -> Self {
        let ((receiver, to), folder) = (receiver(), Folder::new());
        let output = format!("[[output]]\nprotocol = '{}'\nto = '{to}'\n", scenario.output);
        folder.write("bench.toml", one_phone(scenario.performer, &[]) + &output + scenario.rest);
        let bridge = Running::in_folder(folder, &["run", "-c", "bench.toml"]);
        let listen = bridge.input();
        Self::new(bridge.process, listen, receiver, scenario.is_last)
    }

    fn new(process: Process, listen: SocketAddr, receiver: UdpSocket, is_last: fn(&[u8]) -> bool) -> Self {
        let phone = Phone::new("iPhone", listen);
        Self { _process: process, phone, receiver, is_last, latencies: Vec::new(), datagrams: 0 }
    }

    fn wait_until_it_relays(&mut self) {
        self.receiver.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
        eventually("socat to listen", || {
            self.phone.send(&[]);
            self.receiver.recv(&mut [0; 2048]).ok()
        });
        while self.receiver.recv(&mut [0; 2048]).is_ok() {}
        self.receiver.set_read_timeout(Some(PATIENCE)).unwrap();
    }

    pub fn run_round(&mut self, packets: u32) {
        let mut buffer = vec![0; 65_536];
        let start = Instant::now();
        for number in 0..WARM_UP + packets {
            let packet = self.next_packet(number);
            sleep((start + INTERVAL * (number + 1)).saturating_duration_since(Instant::now()));
            self.assert_nothing_waits(&mut buffer);
            let sent_at = Instant::now();
            self.phone.sender.send(&packet);
            let mut datagrams = 0;
            loop {
                let length = self.receiver.recv(&mut buffer).expect("every packet is answered");
                datagrams += 1;
                if (self.is_last)(&buffer[..length]) {
                    break;
                }
            }
            let latency = sent_at.elapsed();
            if number >= WARM_UP {
                self.latencies.push(latency);
                self.datagrams += datagrams;
            }
        }
    }

    /// A stray datagram would pass for an instant answer.
    fn assert_nothing_waits(&self, buffer: &mut [u8]) {
        self.receiver.set_nonblocking(true).unwrap();
        assert!(self.receiver.recv(buffer).is_err(), "the relay sent a datagram unasked");
        self.receiver.set_nonblocking(false).unwrap();
    }

    /// All 61 values move.
    fn next_packet(&mut self, number: u32) -> Vec<u8> {
        let value = |place: usize| (place, 0.3 + 0.25 * (number as f32 / 10.0 + place as f32).sin());
        self.phone.next_face(&(0..61).map(value).collect::<Vec<_>>()).to_bytes()
    }

    /// By the nearest rank.
    pub fn percentile_micros(&self, percent: usize) -> f64 {
        let mut sorted = self.latencies.clone();
        sorted.sort_unstable();
        sorted[(sorted.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e6
    }

    pub fn mean_datagrams(&self) -> f64 {
        self.datagrams as f64 / self.latencies.len() as f64
    }
}
