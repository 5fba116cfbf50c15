//! How other threads steer and observe a running bridge.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::Clock;
use super::evaluation::{Inbox, Message, Scope, Survey};
use super::log::Log;
use super::ring::Doorbell;
use super::stats::{InputStats, OutputStats};
use super::status::Status;
use crate::engine::{Directory, Engine, Request, RequestError};
use crate::frame::Pose;
use crate::node::layers::Cause;

/// When this many commands wait, further ones are refused.
const MAX_WAITING_COMMANDS: usize = 1024;
/// After this long without an answer, the evaluation thread counts as stuck.
const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Handle {
    directory: Mutex<Directory>,
    messages: Sender<Message>,
    surveyor: Mutex<Surveyor>,
    inputs: Vec<Arc<InputStats>>,
    outputs: Vec<Arc<OutputStats>>,
    log: Mutex<Log>,
    doorbell: Arc<Doorbell>,
    pub(super) clock: Clock,
}

struct Surveyor {
    /// None while it is with the evaluation thread.
    survey: Option<Box<Survey>>,
    returns: Receiver<Box<Survey>>,
}

impl Handle {
    pub(super) fn new(
        engine: &Engine,
        inputs: Vec<Arc<InputStats>>,
        outputs: Vec<Arc<OutputStats>>,
        log: Log,
        doorbell: Arc<Doorbell>,
        clock: Clock,
    ) -> (Self, Inbox) {
        let (messages, waiting) = crossbeam_channel::bounded(MAX_WAITING_COMMANDS);
        let (surveys, returns) = crossbeam_channel::bounded(1);
        let surveyor = Mutex::new(Surveyor { survey: Some(Survey::of(engine)), returns });
        let handle = Self {
            directory: Directory::new(engine).into(),
            messages,
            surveyor,
            inputs,
            outputs,
            log: log.into(),
            doorbell,
            clock,
        };
        (handle, Inbox { messages: waiting, surveys })
    }

    pub fn inputs(&self) -> &[Arc<InputStats>] {
        &self.inputs
    }

    pub fn outputs(&self) -> &[Arc<OutputStats>] {
        &self.outputs
    }

    /// The log, up to date.
    pub(super) fn log(&self) -> MutexGuard<'_, Log> {
        let mut log = lock(&self.log);
        log.catch_up();
        log
    }

    pub fn request(&self, performer: &str, request: &Request, cause: Cause) -> Result<(), RequestError> {
        self.command(performer, request, cause)
            .inspect_err(|error| self.log().refuse(performer, request, cause, error, self.clock.now()))
    }

    fn command(&self, performer: &str, request: &Request, cause: Cause) -> Result<(), RequestError> {
        let command = lock(&self.directory).resolve(performer, request, cause)?;
        self.send(Message::Command(command, self.clock.now()))
            .map_err(|_| RequestError(format!("more than {MAX_WAITING_COMMANDS} commands are waiting")))
    }

    pub fn pose(&self, performer: &str) -> Result<Pose, RequestError> {
        let index = lock(&self.directory).performer(performer)?;
        self.survey(Scope::Pose(index), |survey| survey.performers[index].pose.clone())
            .ok_or_else(|| RequestError("the engine does not answer".into()))
    }

    /// Each node's debug text costs the evaluation thread a little, so it is made only on request.
    pub fn status(&self, with_nodes: bool) -> Status {
        let scope = if with_nodes { Scope::Nodes } else { Scope::Counts };
        self.survey(scope, |survey| Status::new(self, Some(survey))).unwrap_or_else(|| Status::new(self, None))
    }

    #[allow(clippy::result_large_err, reason = "it hands the message back")]
    fn send(&self, message: Message) -> Result<(), Message> {
        let sent = self.messages.try_send(message).map_err(|error| error.into_inner());
        self.doorbell.wake();
        sent
    }

    fn survey<T>(&self, scope: Scope, read: impl FnOnce(&Survey) -> T) -> Option<T> {
        let mut surveyor = lock(&self.surveyor);
        let mut survey = surveyor.survey.take().or_else(|| surveyor.returns.try_recv().ok())?;
        survey.scope = scope;
        if let Err(Message::Survey(unsent)) = self.send(Message::Survey(survey)) {
            surveyor.survey = Some(unsent);
            return None;
        }
        // Waiting in `recv` would make the evaluation thread take a lock to wake this one.
        let asked_at = Instant::now();
        while surveyor.survey.is_none() && asked_at.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_micros(250));
            surveyor.survey = surveyor.returns.try_recv().ok();
        }
        surveyor.survey.as_deref().map(read)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
