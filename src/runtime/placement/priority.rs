//! Lets a thread run as soon as it is woken.

use libc::{SCHED_FIFO, SCHED_OTHER, SYS_sched_getattr, SYS_sched_setattr, sched_attr};
use rustix::process::{Resource, getrlimit};
use rustix::thread::Pid;

/// The shortest that Linux grants. From 6.12 on, any thread may ask for it, and then goes before those with longer ones.
const SLICE_NANOS: u64 = 100_000;

/// How the process was started.
pub(super) struct Priority(sched_attr);

impl Priority {
    /// None for any but the ordinary policy.
    pub fn of_this_thread() -> Option<Self> {
        // SAFETY: the structure is integers alone, and the call is told its size.
        let (outcome, usual) = unsafe {
            let mut usual: sched_attr = std::mem::zeroed();
            (libc::syscall(SYS_sched_getattr, 0, &raw mut usual, size_of::<sched_attr>(), 0), usual)
        };
        (outcome == 0 && usual.sched_policy == SCHED_OTHER as u32).then_some(Self(usual))
    }

    /// An urgent thread gets the lowest real-time priority, or where that is not allowed a short slice.
    pub fn set(&self, thread: Pid, is_urgent: bool) {
        let ask = |wanted: sched_attr| {
            // SAFETY: the call only reads the structure, which holds its own size.
            unsafe { libc::syscall(SYS_sched_setattr, thread.as_raw_nonzero().get(), &raw const wanted, 0) == 0 }
        };
        // Under this limit, which some desktops hand down, a busy real-time thread ends the process.
        let is_safe = getrlimit(Resource::Rttime).current.is_none();
        let real_time = sched_attr { sched_policy: SCHED_FIFO as u32, sched_priority: 1, sched_runtime: 0, ..self.0 };
        if !(is_urgent && is_safe && ask(real_time)) {
            ask(sched_attr { sched_runtime: if is_urgent { SLICE_NANOS } else { 0 }, ..self.0 });
        }
    }
}
