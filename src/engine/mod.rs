//! Frames, commands and time go in; poses come out. The same events always give the same poses.

mod base;
mod command;
mod face;
mod head;
mod loss;
mod pacing;
mod performer;
mod posing;
#[cfg(test)]
pub(crate) mod tests;

use std::time::Duration;

pub(crate) use base::Base;
pub(crate) use command::{Action, Command, Directory};
pub use command::{Request, RequestError};
pub(crate) use face::{FaceRig, GazeMode, GazeSettings, Rule};
pub(crate) use head::HeadRig;
pub(crate) use loss::OnLoss;
pub(crate) use performer::{Performer, PerformerPlan, Slot};
pub(crate) use posing::{Attachment, Posing};

use crate::curve::CurveNames;
use crate::frame::{Frame, Latest, Pose};
use crate::node::InputId;
use crate::time::Timestamp;

/// Takes what the engine makes.
pub(crate) trait Outlet {
    fn pose(&mut self, performer: usize, pose: &Pose);
}

/// What the engine needs to know of an input.
pub(crate) struct InputPlan {
    pub mirror: bool,
}

struct Input {
    plan: InputPlan,
    performers: Vec<usize>,
}

pub(crate) struct Engine {
    names: CurveNames,
    inputs: Vec<Input>,
    latest: Vec<Latest>,
    performers: Vec<Performer>,
    /// Each performer's next tick, side by side so that the earliest of many is cheap to find.
    deadlines: Vec<Timestamp>,
    /// Ticks that are overdue by more than this are skipped.
    pub catch_up: Duration,
}

impl Engine {
    pub fn new(names: CurveNames, inputs: Vec<InputPlan>, performers: Vec<Performer>) -> Self {
        let input = |(index, plan)| {
            let reads_it = |&performer: &usize| performers[performer].inputs().contains(&InputId(index));
            Input { plan, performers: (0..performers.len()).filter(reads_it).collect() }
        };
        Self {
            names,
            latest: inputs.iter().map(|_| Latest::default()).collect(),
            inputs: inputs.into_iter().enumerate().map(input).collect(),
            deadlines: performers.iter().map(Performer::deadline).collect(),
            performers,
            catch_up: Duration::MAX,
        }
    }

    pub fn performers(&self) -> &[Performer] {
        &self.performers
    }

    pub fn frame(&mut self, input: usize, frame: &Frame, out: &mut dyn Outlet) {
        for place in 0..self.inputs[input].performers.len() {
            self.tick_until(self.inputs[input].performers[place], frame.time, out);
        }
        if frame.tracking {
            self.take_in(input, frame);
        }
        for &index in &self.inputs[input].performers {
            let performer = &mut self.performers[index];
            if performer.frame(InputId(input), frame, &self.latest) {
                out.pose(index, performer.pose());
            }
            self.deadlines[index] = performer.deadline();
        }
    }

    /// It shows in the performer's next pose.
    pub fn command(&mut self, command: Command, now: Timestamp, out: &mut dyn Outlet) {
        self.tick_until(command.performer, now, out);
        self.performers[command.performer].act(command.action, now);
    }

    /// When `advance` next has work.
    pub fn deadline(&self) -> Timestamp {
        self.deadlines.iter().copied().min().unwrap_or(Timestamp::NEVER)
    }

    /// Runs the ticks that fall before `now`.
    pub fn advance(&mut self, now: Timestamp, out: &mut dyn Outlet) {
        (0..self.performers.len()).for_each(|index| self.tick_until(index, now, out));
    }

    fn tick_until(&mut self, index: usize, now: Timestamp, out: &mut dyn Outlet) {
        while self.deadlines[index] < now {
            let performer = &mut self.performers[index];
            if now.since(self.deadlines[index]) > self.catch_up {
                performer.skip_ticks_before(now);
            } else if performer.tick(&self.latest) {
                out.pose(index, performer.pose());
            }
            self.deadlines[index] = performer.deadline();
        }
    }

    fn take_in(&mut self, input: usize, frame: &Frame) {
        let latest = &mut self.latest[input];
        latest.tracked_at = Some(frame.time);
        if self.inputs[input].plan.mirror {
            self.names.mirror(&frame.curves, &mut latest.curves);
            latest.body = frame.body.mirrored();
        } else {
            latest.curves.copy_from(&frame.curves);
            latest.body.copy_from(&frame.body);
        }
    }
}
