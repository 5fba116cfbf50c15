//! Carries one input's frames to the evaluation thread without a lock.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::Thread;

use crossbeam_queue::ArrayQueue;
use ringbuf::traits::{Consumer, Observer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};

use super::Clock;
use crate::frame::Frame;
use crate::time::Timestamp;

/// A second of frames. When the ring is full, only the newest further frame is kept.
const CAPACITY: usize = 64;

/// Tells the evaluation thread which inputs have frames, so that it need not look at hundreds of rings.
pub(super) struct Doorbell {
    ready: Box<[AtomicU64]>,
    thread: OnceLock<Thread>,
    /// For each source, the stamp of what it is about to hand over, if anything.
    in_flight: [AtomicU64; 2],
}

/// Each stamps one thing at a time.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Receiver,
    Commands,
}

/// While it lives, no tick passes its time, however long its thread is held up.
pub(super) struct Stamp<'a> {
    pub time: Timestamp,
    slot: &'a AtomicU64,
}

impl Drop for Stamp<'_> {
    fn drop(&mut self) {
        self.slot.store(Timestamp::NEVER.0, Ordering::SeqCst);
    }
}

impl Doorbell {
    pub fn new(bells: usize) -> Self {
        Self {
            ready: (0..bells.div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
            thread: OnceLock::new(),
            in_flight: [Timestamp::NEVER.0; 2].map(AtomicU64::new),
        }
    }

    /// Makes the calling thread the one that is woken.
    pub fn attend(&self) {
        self.thread.get_or_init(std::thread::current);
    }

    pub fn wake(&self) {
        if let Some(thread) = self.thread.get() {
            thread.unpark();
        }
    }

    pub fn stamp(&self, source: Source, clock: Clock) -> Stamp<'_> {
        let slot = &self.in_flight[source as usize];
        slot.store(0, Ordering::SeqCst);
        let time = clock.now();
        slot.store(time.0, Ordering::SeqCst);
        Stamp { time, slot }
    }

    /// Whatever was stamped before both this and the call has been handed over.
    pub fn earliest_in_flight(&self) -> Timestamp {
        self.in_flight.iter().map(|slot| Timestamp(slot.load(Ordering::SeqCst))).fold(Timestamp::NEVER, Timestamp::min)
    }

    pub fn mark(&self, bell: usize) {
        self.ready[bell / 64].fetch_or(1 << (bell % 64), Ordering::Release);
    }

    /// The bells marked since the last call.
    pub fn take_ready(&self) -> impl Iterator<Item = usize> {
        self.ready.iter().enumerate().flat_map(|(word, bits)| {
            // Most words are never used, and a load is cheaper than a swap.
            let mut bits = if bits.load(Ordering::Relaxed) == 0 { 0 } else { bits.swap(0, Ordering::Acquire) };
            std::iter::from_fn(move || {
                let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(word * 64 + bit)
            })
        })
    }
}

struct Numbered(u64, Frame);

pub(super) struct FrameSender {
    ring: HeapProd<Numbered>,
    newest: Arc<ArrayQueue<Numbered>>,
    sent: u64,
    bell: usize,
    doorbell: Arc<Doorbell>,
}

pub(super) struct FrameReceiver {
    ring: HeapCons<Numbered>,
    newest: Arc<ArrayQueue<Numbered>>,
    expected: u64,
}

pub(super) fn channel(bell: usize, doorbell: &Arc<Doorbell>) -> (FrameSender, FrameReceiver) {
    let ((producer, consumer), newest) = (HeapRb::new(CAPACITY).split(), Arc::new(ArrayQueue::new(1)));
    (
        FrameSender { ring: producer, newest: newest.clone(), sent: 0, bell, doorbell: doorbell.clone() },
        FrameReceiver { ring: consumer, newest, expected: 0 },
    )
}

impl FrameSender {
    pub fn send(&mut self, frame: &Frame) {
        if let Err(frame) = self.ring.try_push(Numbered(self.sent, frame.clone())) {
            self.newest.force_push(frame);
        }
        self.sent += 1;
        self.doorbell.mark(self.bell);
        self.doorbell.wake();
    }
}

impl FrameReceiver {
    /// Gives the waiting frames in order, a ring's worth at most. Returns how many were dropped before them.
    pub fn drain(&mut self, mut visit: impl FnMut(&Frame)) -> u64 {
        let mut dropped = 0;
        let mut deliver = |Numbered(number, frame): &Numbered| {
            if let Some(gap) = number.checked_sub(self.expected) {
                (dropped, self.expected) = (dropped + gap, number + 1);
                visit(frame);
            }
        };
        // Taken first, so that every older frame is in the ring by the time it is measured.
        let mut overflowed = self.newest.pop();
        let count = self.ring.occupied_len();
        for next in self.ring.iter().take(count) {
            if let Some(earlier) = overflowed.take_if(|overflowed| overflowed.0 < next.0) {
                deliver(&earlier);
            }
            deliver(next);
        }
        self.ring.skip(count);
        overflowed.iter().for_each(deliver);
        dropped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_frame_survives_an_overflow() {
        let doorbell = Arc::new(Doorbell::new(70));
        let (mut sender, mut receiver) = channel(69, &doorbell);
        (0..200).for_each(|time| sender.send(&Frame { time: Timestamp(time), ..Frame::default() }));
        let mut times = Vec::new();
        assert_eq!(receiver.drain(|frame| times.push(frame.time.0)), 135);
        assert_eq!(times, (0..64).chain([199]).collect::<Vec<u64>>());
        assert_eq!(doorbell.take_ready().collect::<Vec<_>>(), [69]);
        assert_eq!(doorbell.take_ready().count(), 0);
    }
}
