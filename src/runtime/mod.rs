//! The threads and sockets around the engine.
//!
//! ```text
//! receiver thread ─ring→ evaluation thread (engine, output stage)
//!                          ↑ commands, plans  ↓ surveys, events, old plans
//!                        Handle: control, the reporter, the command line
//! ```

mod arrivals;
mod backlog;
mod doorbell;
mod evaluation;
mod handle;
mod inputs;
mod latency;
mod log;
mod output;
#[cfg_attr(not(target_os = "linux"), path = "placement_elsewhere.rs")]
mod placement;
mod receiver;
mod recorder;
mod report;
mod ring;
pub(crate) mod socket;
mod stats;
pub(crate) mod status;
mod survey;
mod vtube_studio;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use evaluation::Plan;
pub(crate) use handle::{Glimpse, Handle};
use placement::{Placement, Task};
pub(crate) use recorder::{Recorder, RecordingStatus, close_takes};
pub(crate) use report::Throttle;

use crate::config::{Addresses, ConfigError, Input, MAX_INPUTS, Output};
use crate::curve::CurveNames;
use crate::engine::Engine;
use crate::settings::SettingError;
use crate::time::Timestamp;

/// A bridge that could not start, or could not take a new config.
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
    sockets: Mutex<Sockets>,
    /// In the order in which they stop.
    _workers: Vec<Worker>,
}

struct Sockets {
    inputs: inputs::Inputs,
    outputs: Vec<output::Route>,
    events: log::EventSender,
}

impl Runtime {
    /// Starts the threads with nothing to do. The first config comes as every later one does.
    pub fn start() -> std::io::Result<Self> {
        #[cfg(unix)]
        socket::make_room_for_sockets();
        let clock = Clock(Instant::now());
        let (log, events) = log::Log::new();
        // During a change, the old and the new inputs each have their bells.
        let doorbell = Arc::new(doorbell::Doorbell::new(2 * MAX_INPUTS));
        let engine = Engine::new(CurveNames::default(), Vec::new(), Vec::new());
        let stage = output::OutputStage::new(0, events.clone());
        let (handle, inbox) = Handle::new(&engine, log, doorbell.clone(), clock);
        let evaluation = evaluation::start(Plan::new(engine, Vec::new(), stage), inbox, doorbell.clone(), clock)?;
        let (receiving, tasks) = Worker::for_later_tasks("recv")?;
        let handle = Arc::new(handle);
        let reporter = report::start(handle.clone(), Placement::new([receiving.task, evaluation.task]))?;
        let recording = handle.recorder.clone().spawn()?;
        let sockets = Sockets { inputs: inputs::Inputs::new(tasks, doorbell, clock), outputs: Vec::new(), events };
        Ok(Self { _workers: vec![reporter, receiving, evaluation, recording], sockets: sockets.into(), handle })
    }

    /// Opens the sockets that a config needs beyond the running one's. Dropping the result leaves all as it was.
    pub fn prepare(
        &self,
        inputs: Vec<Input>,
        engine: Engine,
        outputs: Vec<Output>,
        addresses: &Addresses,
        busy: BusyPort,
    ) -> Result<Change<'_>, SettingError> {
        let mut sockets = Rollback(lock(&self.sockets));
        let mut stage = output::OutputStage::new(engine.performers().len(), sockets.0.events.clone());
        let routes = stage.open(outputs, &addresses.outputs, &engine, &sockets.0.outputs)?;
        let bound = sockets.0.inputs.bind(&inputs, addresses, busy)?;
        Ok(Change { handle: &self.handle, inputs, engine, stage, routes, bound, sockets })
    }

    pub fn input_address(&self, name: &str) -> Option<SocketAddr> {
        self.handle.inputs().iter().find(|input| input.name == name)?.listen
    }
}

/// A config that has all of its sockets.
pub(crate) struct Change<'a> {
    handle: &'a Handle,
    inputs: Vec<Input>,
    engine: Engine,
    stage: output::OutputStage,
    routes: Vec<output::Route>,
    bound: inputs::Bound,
    /// Last, so that the new sockets have let go of their ports when it is dropped.
    sockets: Rollback<'a>,
}

struct Rollback<'a>(MutexGuard<'a, Sockets>);

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        self.0.inputs.restore();
    }
}

impl Change<'_> {
    /// It fails only if the evaluation thread has died.
    pub fn apply(mut self) -> Result<(), BridgeError> {
        // The receivers go first: a new input's frames wait in its ring until the engine follows.
        let feeds = self.sockets.0.inputs.switch(self.inputs, self.bound, &self.handle.recorder);
        let outputs = self.routes.iter().map(output::Route::stats).collect();
        self.sockets.0.outputs = self.routes;
        self.sockets.0.outputs.iter().for_each(output::Route::start);
        self.handle.install(Plan::new(self.engine, feeds, self.stage), outputs)
    }
}

/// A panic elsewhere leaves none of our guarded values half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Polls, because to be woken would make a real-time thread take a lock.
fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    loop {
        match attempt() {
            Some(outcome) => return outcome,
            None => std::thread::sleep(Duration::from_micros(250)),
        }
    }
}

/// A thread that is told to stop, and waited for, when this is dropped.
pub(crate) struct Worker {
    stop: Option<Box<dyn FnOnce() + Send + Sync>>,
    thread: Option<JoinHandle<()>>,
    task: Task,
}

impl Worker {
    pub fn spawn(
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

    /// Like `for_tasks`, for tasks that come and go.
    pub fn for_later_tasks(name: &str) -> std::io::Result<(Self, tokio::runtime::Handle)> {
        let mut tasks = None;
        let worker = Self::for_tasks(name, || {
            tasks = Some(tokio::runtime::Handle::current());
            Ok(())
        })?;
        Ok((worker, tasks.expect("the closure has run")))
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
