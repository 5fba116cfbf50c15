//! Counters that the real-time threads write and others read.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::arrivals::Arrivals;
use crate::protocol::Problem;
use crate::text::Line;

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }

    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Default)]
pub(crate) struct InputStats {
    pub name: String,
    pub protocol: &'static str,
    /// None when the port was busy.
    pub listen: Option<SocketAddr>,
    /// Why it could not listen.
    pub off_reason: Option<String>,
    pub frames: Counter,
    pub arrivals: Arrivals,
    /// The reporter keeps it, and no real-time thread touches it.
    pub lately: Mutex<Lately>,
    pub lost: Counter,
    /// The last frame's timestamp, and whether it had a face.
    pub heard_at: Counter,
    pub tracking: AtomicBool,
    /// The bits of its timecode less our own time, in seconds; 0 while it has no timecode.
    pub clock_lead: Counter,
    /// Frames in a thousand seconds, as the reporter last measured them.
    pub rate: Counter,
    pub problems: [Counter; Problem::ALL.len()],
    pub details: Mutex<Details>,
}

/// An input's last few seconds.
#[derive(Clone, Default)]
pub(crate) struct Lately {
    pub frames: u64,
    pub lost: u64,
    pub stalls: u64,
    /// Those that still occur, each in words.
    pub problems: Vec<(Problem, String)>,
}

#[derive(Clone, Default)]
pub(crate) struct Details {
    pub sender: Option<(SocketAddr, Line)>,
    /// The latest case of each problem.
    pub problems: [Line; Problem::ALL.len()],
}

impl InputStats {
    /// The detail is left out rather than waited for.
    pub fn note(&self, problem: Problem, detail: fmt::Arguments<'_>) {
        if let Ok(mut details) = self.details.try_lock() {
            details.problems[problem as usize] = Line::new(detail);
        }
        self.problems[problem as usize].add(1);
    }

    /// The lock is only ever held for a copy.
    pub fn details(&self) -> std::sync::MutexGuard<'_, Details> {
        self.details.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct OutputStats {
    pub protocol: &'static str,
    pub to: SocketAddr,
    /// Whether `to` is where it waits to be asked.
    pub is_listening: bool,
    pub performer: String,
    pub counts: OutputCounts,
}

#[derive(Default)]
pub(crate) struct OutputCounts {
    pub poses: Counter,
    pub datagrams: Counter,
    /// Datagrams for which this machine had no listener.
    pub refused: Counter,
    pub errors: Counter,
    /// The system's code for the latest error.
    pub last_error: AtomicI32,
    /// The IPv4 address that last asked for the stream, or 0.
    pub requester: AtomicU32,
    /// Requests from hosts that are not allowed.
    pub strangers: Counter,
    /// Requests whose answer would come back to the output's own port.
    pub clashes: Counter,
    /// In words, for an output with a connection. The evaluation thread never touches it.
    pub state: Mutex<Option<String>>,
    /// Whether a program takes the datagrams, where the reporter can tell.
    pub is_heard: Mutex<Option<bool>>,
}

impl OutputCounts {
    pub fn requester(&self) -> Option<Ipv4Addr> {
        Some(Ipv4Addr::from_bits(self.requester.load(Relaxed))).filter(|host| !host.is_unspecified())
    }
}
