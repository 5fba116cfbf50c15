//! The threads and sockets around the engine.
//!
//! ```text
//! receiver thread ─ring→ evaluation thread (engine, output stage)
//!                          ↑ messages  ↓ surveys
//!                        Handle: control, the reporter, the command line
//! ```

mod evaluation;
mod handle;
mod log;
mod output;
#[cfg_attr(not(target_os = "linux"), path = "placement_elsewhere.rs")]
mod placement;
mod receiver;
mod report;
mod ring;
pub(crate) mod socket;
mod stats;
pub(crate) mod status;

use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

pub(crate) use handle::Handle;
use placement::{Placement, Task};
pub(crate) use report::Throttle;

use crate::config::{Addresses, ConfigError, Input, Output};
use crate::engine::Engine;
use crate::time::Timestamp;

/// A bridge that could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BridgeError {
    /// The config cannot work on this machine.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// A port is taken, or the system refused a socket or a thread.
    #[error("{0}")]
    System(String),
}

impl From<std::io::Error> for BridgeError {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.to_string())
    }
}

/// What to do when a port cannot be had.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BusyPort {
    Refuse,
    Warn,
}

/// The source of every timestamp in one bridge.
#[derive(Clone, Copy)]
pub(crate) struct Clock(Instant);

impl Clock {
    pub fn now(self) -> Timestamp {
        self.0.elapsed().into()
    }
}

/// Dropping it stops its threads.
pub(crate) struct Runtime {
    pub handle: Arc<Handle>,
    /// In the order in which they stop.
    _workers: Vec<Worker>,
}

impl Runtime {
    pub fn start(
        inputs: Vec<Input>,
        engine: Engine,
        outputs: Vec<Output>,
        addresses: &Addresses,
        busy: BusyPort,
    ) -> Result<Self, BridgeError> {
        let clock = Clock(Instant::now());
        let (log, events) = log::Log::new();
        let stage = output::OutputStage::open(outputs, &addresses.outputs, &engine, events)?;
        let doorbell = Arc::new(ring::Doorbell::new(inputs.len()));
        let receivers = receiver::Receivers::bind(inputs, &addresses.inputs, busy, &doorbell)?;
        let (handle, inbox) = Handle::new(&engine, receivers.stats, stage.stats(), log, doorbell.clone(), clock);
        let evaluation = evaluation::start(engine, receivers.rings, stage, inbox, doorbell, clock)?;
        let receiving = receiver::start(receivers.sockets, clock)?;
        let handle = Arc::new(handle);
        let reporter = report::start(handle.clone(), Placement::new([receiving.task, evaluation.task]))?;
        Ok(Self { _workers: vec![reporter, receiving, evaluation], handle })
    }

    pub fn input_address(&self, name: &str) -> Option<SocketAddr> {
        self.handle.inputs().iter().find(|input| input.name == name)?.listen
    }
}

/// A thread that is told to stop, and waited for, when this is dropped.
pub(crate) struct Worker {
    stop: Option<Box<dyn FnOnce() + Send + Sync>>,
    thread: Option<JoinHandle<()>>,
    task: Task,
}

impl Worker {
    fn spawn(
        name: &str,
        work: impl FnOnce() + Send + 'static,
        stop: impl FnOnce() + Send + Sync + 'static,
    ) -> std::io::Result<Self> {
        let (introduce, introduced) = crossbeam_channel::bounded(0);
        let thread = std::thread::Builder::new().name(format!("facewire-{name}")).spawn(move || {
            let _ = introduce.send(Task::current());
            drop(introduce);
            work();
        })?;
        let task = introduced.recv().map_err(std::io::Error::other)?;
        Ok(Self { stop: Some(Box::new(stop)), thread: Some(thread), task })
    }

    /// A thread that runs the tasks that `spawn_tasks` gives to tokio.
    pub fn for_tasks(name: &str, spawn_tasks: impl FnOnce() -> std::io::Result<()>) -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        {
            let _inside = runtime.enter();
            spawn_tasks()?;
        }
        let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
        Self::spawn(name, move || drop(runtime.block_on(stopped)), move || drop(stop))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.stop.take().zip(self.thread.take()) {
            stop();
            // A panic has been reported by the hook already.
            let _ = thread.join();
        }
    }
}
