//! What the benchmarks of the live path share.

pub mod cast;
#[path = "../../tests/product/support/mod.rs"]
pub mod support;
pub mod usage;
pub mod viewer;

use std::net::{SocketAddr, UdpSocket};
use std::process::Command;
use std::time::Duration;

use support::net::{eventually, free_address};
use support::process::Process;
use support::{Phone, Tap};

/// A loopback socket with room for a burst.
pub fn receiver() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20);
    socket
}

/// Starts the baseline, which copies each datagram to `to`. Returns where it listens.
pub fn socat(to: &UdpSocket) -> (Process, SocketAddr) {
    let listen = free_address();
    let from = format!("UDP4-RECV:{},bind=127.0.0.1,rcvbuf=4194304", listen.port());
    let to_address = format!("UDP4-SENDTO:{}", to.local_addr().unwrap());
    let process = Process::spawn(Command::new("socat").args(["-u", &from, &to_address]));
    wait_until_relayed(listen, to);
    (process, listen)
}

/// Leaves nothing waiting at `to`.
pub fn wait_until_relayed(listen: SocketAddr, to: &UdpSocket) {
    let (mut phone, tap) = (Phone::new("iPhone", listen), Tap::from(to.try_clone().unwrap()));
    eventually("the relay to listen", || {
        phone.send(&[]);
        tap.receive_within(Duration::from_millis(100))
    });
    while tap.receive_within(Duration::from_millis(100)).is_some() {}
}

#[derive(Clone, Copy)]
pub enum Signal {
    Stop,
    Continue,
    Kill,
}

/// Unlike a shell's `kill`, it returns at once, so its moment is known.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn signal(process: &Process, signal: Signal) {
    #[cfg(unix)]
    {
        use rustix::process::{self, Pid};
        let number = [process::Signal::STOP, process::Signal::CONT, process::Signal::KILL][signal as usize];
        process::kill_process(Pid::from_raw(process.id() as i32).unwrap(), number).unwrap();
    }
}

/// A pose ends with the clock: this address, its type tag and one float.
pub fn ends_vmc(datagram: &[u8]) -> bool {
    datagram[..datagram.len().saturating_sub(4)].ends_with(b"/VMC/Ext/T\0\0,f\0\0")
}

/// By the nearest rank.
pub fn percentile(values: impl IntoIterator<Item = f64>, percent: usize) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100) - 1]
}

pub fn micros(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}
