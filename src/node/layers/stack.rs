//! One performer's layers: pushing, popping, and their weights from moment to moment.

use std::fmt;

use arrayvec::ArrayVec;

use super::blend::{Part, Sample};
use super::layer::Layer;
use super::reaction::{Play, Retrigger};
use super::trigger::TriggerState;
use super::{Cause, Event, EventKind, Push, Reaction};
use crate::curve::{CurveMask, CurveSet};
use crate::frame::{LayerState, MAX_LAYERS, Name, Notify, Pose};
use crate::node::Node;
use crate::skeleton::{HumanBone, SkeletonPose};
use crate::time::Timestamp;

/// One more fades the oldest out. The rest of `MAX_LAYERS` is room for those that are on their way out.
const MAX_DEPTH: usize = 16;
const MAX_QUEUED: usize = 16;
/// A replaced layer with less than this left is removed.
const NEGLIGIBLE: f32 = 1e-4;
/// After a longer gap between poses, a chain goes on from the present and a loop's old notifies are skipped.
const MAX_CATCH_UP: f64 = 1.0;

/// What a reaction remembers between pushes.
#[derive(Clone, Copy, Default)]
struct Memory {
    pushed_at: Option<f64>,
    trigger: TriggerState,
    /// Whether its `play` condition held at the last step.
    is_wanted: bool,
}

pub(crate) struct Stack {
    reactions: Vec<Reaction>,
    memories: Vec<Memory>,
    /// Bottom to top.
    layers: Box<ArrayVec<Layer, MAX_LAYERS>>,
    queue: Box<ArrayVec<Push, MAX_QUEUED>>,
    /// Emptied by the engine after each step. Any more in one step are not logged.
    pub events: Box<ArrayVec<Event, 64>>,
    now: Timestamp,
    sample: Box<Sample>,
}

impl Stack {
    pub fn new(reactions: Vec<Reaction>) -> Self {
        let (layers, queue, events, now, sample) = Default::default();
        Self { memories: vec![Memory::default(); reactions.len()], reactions, layers, queue, events, now, sample }
    }

    pub fn reactions(&self) -> &[Reaction] {
        &self.reactions
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// The curves that the layers carry.
    pub fn curves(&self) -> CurveMask {
        self.layers.iter().fold(CurveMask::default(), |all, layer| all | self.reaction(layer).motion.curve_mask)
    }

    /// Whether anything but idle motion plays.
    pub fn is_busy(&self) -> bool {
        self.layers.iter().any(|layer| self.reaction(layer).play == Play::Pushed)
    }

    pub fn push(&mut self, push: Push, cause: Cause, now: Timestamp) {
        self.go_to(now);
        let (reaction, now) = (&self.reactions[push.reaction], now.seconds());
        let is_cooling =
            self.memories[push.reaction].pushed_at.is_some_and(|then| now - then < f64::from(reaction.cooldown) - 1e-6);
        let outcome = match reaction.retrigger {
            _ if is_cooling => EventKind::Refusal("its cooldown is not over"),
            Retrigger::Ignore if self.is_playing(push.reaction) => EventKind::Refusal("it is already playing"),
            Retrigger::Queue if self.is_playing(push.reaction) => {
                self.queue.try_push(push).map_or(EventKind::Refusal("the queue is full"), |()| EventKind::Queue)
            }
            _ => self.start(push, now),
        };
        if !matches!(outcome, EventKind::Refusal(_)) {
            self.memories[push.reaction].pushed_at = Some(now);
        }
        self.note(Some(push.reaction), outcome, cause);
    }

    /// Fades out a tag, or else the top layer that is not idle motion.
    pub fn pop(&mut self, tag: Option<Name>, cause: Cause, now: Timestamp) {
        self.go_to(now);
        let is_meant = |layer: &&Layer| match tag {
            Some(tag) => self.reaction(layer).tag == tag,
            None => self.reaction(layer).play == Play::Pushed,
        };
        match self.layers.iter().rev().filter(|layer| !layer.is_leaving).find(is_meant) {
            Some(layer) => self.fade_out(layer.push.reaction, cause),
            None => self.note(None, EventKind::Refusal("there is nothing to pop"), cause),
        }
    }

    pub fn toggle(&mut self, push: Push, cause: Cause, now: Timestamp) {
        self.go_to(now);
        if self.is_playing(push.reaction) { self.fade_out(push.reaction, cause) } else { self.push(push, cause, now) }
    }

    /// Moves on to `now`, and writes the layers, their notifies and their weight curves into the pose.
    pub fn step(&mut self, pose: &mut Pose, is_live: bool, now: Timestamp) {
        pose.notifies.clear();
        pose.layers.clear();
        if self.reactions.is_empty() {
            return;
        }
        self.watch(&pose.curves, is_live, now);
        self.send_notifies(pose, now.seconds());
        self.go_to(now);
        self.send_notifies(pose, now.seconds());
        self.reactions.iter().filter_map(|reaction| reaction.weight_curve).for_each(|id| pose.curves.set(id, 0.0));
        for layer in self.layers.iter() {
            let (reaction, weight) = (self.reaction(layer), layer.push.weight * layer.share);
            let (time, state) = (layer.clip_time(reaction, now.seconds()), layer.state(reaction, now.seconds()));
            pose.layers.push(LayerState {
                name: reaction.name,
                tag: reaction.tag,
                time,
                weight,
                state,
                fade: layer.share,
            });
            reaction.weight_curve.into_iter().for_each(|id| pose.curves.set(id, pose.curves.value(id) + weight));
        }
    }

    /// Blends the layers over the pose, bottom to top.
    pub fn apply(&mut self, bones: &mut SkeletonPose, curves: &mut CurveSet) {
        let own = |layer: &Layer, part| {
            layer.push.weight
                * layer.share
                * match part {
                    Part::Bone(bone) => layer.push.bones.of(bone),
                    Part::HipsPosition => layer.push.bones.of(HumanBone::Hips),
                    Part::Curve(_) => 1.0,
                }
        };
        for (place, layer) in self.layers.iter().enumerate().filter(|(_, layer)| layer.share > 0.0) {
            let reaction = &self.reactions[layer.push.reaction];
            let time = layer.clip_time(reaction, self.now.seconds());
            if !layer.is_leaving {
                reaction.motion.apply(time, |part| own(layer, part), &mut self.sample, bones, curves);
                continue;
            }
            // A newer override of this tag will cover some of this layer again. Making up for that gives a true
            // cross-fade, with no dip toward the pose below.
            let newer = self.layers[place + 1..].iter().map(|newer| (newer, &self.reactions[newer.push.reaction]));
            let covering = newer.filter(|(_, other)| other.tag == reaction.tag && !other.motion.is_additive);
            let weight = |part| {
                let covers = covering.clone().filter(|(_, other)| other.motion.moves(part));
                let uncovered = 1.0 - covers.map(|(newer, _)| own(newer, part)).sum::<f32>();
                (own(layer, part) / uncovered.max(f32::MIN_POSITIVE)).min(1.0)
            };
            reaction.motion.apply(time, weight, &mut self.sample, bones, curves);
        }
    }

    /// Takes over the layers of the stack that this one replaces. Those of a reaction that is gone end.
    pub fn adopt(&mut self, old: &Self) {
        let successor =
            |index: usize| self.reactions.iter().position(|reaction| reaction.name == old.reactions[index].name);
        let carried = |push: Push| {
            let reaction = &self.reactions[successor(push.reaction)?];
            let is_same = reaction.fingerprint == old.reactions[push.reaction].fingerprint;
            Some((if is_same { Push { reaction: reaction.push.reaction, ..push } } else { reaction.push }, is_same))
        };
        self.now = old.now;
        for layer in old.layers.iter() {
            let Some((push, is_same)) = carried(layer.push) else { continue };
            let edited =
                Layer { notified: layer.notified, ..Layer::new(push, &self.reactions[push.reaction], layer.started) };
            self.layers.push(if is_same || layer.is_leaving { Layer { push, ..*layer } } else { edited });
        }
        self.queue.extend(old.queue.iter().filter_map(|&push| Some(carried(push)?.0)));
        for (index, memory) in old.memories.iter().enumerate() {
            successor(index).into_iter().for_each(|place| self.memories[place] = *memory);
        }
    }

    fn reaction(&self, layer: &Layer) -> &Reaction {
        &self.reactions[layer.push.reaction]
    }

    fn is_playing(&self, reaction: usize) -> bool {
        self.layers.iter().any(|layer| layer.push.reaction == reaction && !layer.is_leaving)
    }

    fn note(&mut self, reaction: Option<usize>, kind: EventKind, cause: Cause) {
        let reaction = reaction.map(|index| self.reactions[index].name).unwrap_or_default();
        let _ = self.events.try_push(Event { time: self.now, reaction, kind, cause });
    }

    fn start(&mut self, push: Push, at: f64) -> EventKind {
        let (reactions, reaction) = (&self.reactions, &self.reactions[push.reaction]);
        let has_its_tag = |layer: &Layer| reactions[layer.push.reaction].tag == reaction.tag;
        // Of several pushes before the next pose, only the last has to be kept.
        self.layers.retain(|layer| !(has_its_tag(layer) && layer.started >= at && layer.push.fade_in > 0.0));
        if self.layers.is_full() {
            return EventKind::Refusal("the stack is full");
        }
        for layer in self.layers.iter_mut().filter(|layer| has_its_tag(layer)) {
            (layer.is_leaving, layer.chains_at) = (true, f64::INFINITY);
        }
        // Idle motion goes under the reactions, but like any layer above the older ones of its tag.
        let is_below = |layer: &Layer| {
            reaction.play == Play::Pushed || reactions[layer.push.reaction].play != Play::Pushed || has_its_tag(layer)
        };
        let place = self.layers.iter().rposition(is_below).map_or(0, |below| below + 1);
        self.layers.insert(place, Layer::new(push, reaction, at));
        let mut staying = self.layers.iter().filter(|layer| !layer.is_leaving);
        if staying.clone().count() > MAX_DEPTH
            && let Some(oldest) = staying.find(|layer| self.reaction(layer).play == Play::Pushed)
        {
            self.fade_out(oldest.push.reaction, Cause::DepthLimit);
        }
        EventKind::Push
    }

    /// Pops the reaction's whole tag, with what is queued for it.
    fn fade_out(&mut self, reaction: usize, cause: Cause) {
        let (tag, now) = (self.reactions[reaction].tag, self.now.seconds());
        self.queue.retain(|push| self.reactions[push.reaction].tag != tag);
        self.layers
            .iter_mut()
            .filter(|layer| self.reactions[layer.push.reaction].tag == tag)
            .for_each(|layer| layer.pop(now));
        self.note(Some(reaction), EventKind::Pop, cause);
    }

    /// Pushes and pops the reactions that go by the face, or by whether there is one.
    fn watch(&mut self, curves: &CurveSet, is_live: bool, now: Timestamp) {
        for index in 0..self.reactions.len() {
            let (Reaction { trigger, play, push, is_loop, .. }, old) = (&self.reactions[index], self.memories[index]);
            let trigger = trigger.map_or(old.trigger, |trigger| trigger.next(old.trigger, curves, now.seconds()));
            let is_wanted = *play == Play::Always || (*play == Play::Untracked && !is_live);
            self.memories[index] = Memory { trigger, is_wanted, ..old };
            let (push, is_loop) = (*push, *is_loop);
            let fired = [old.trigger, trigger].map(|state| state == TriggerState::Fired);
            for (cause, change) in [(Cause::Face, fired), (Cause::Auto, [old.is_wanted, is_wanted])] {
                match change {
                    [false, true] => self.push(push, cause, now),
                    [true, false] if is_loop && self.is_playing(index) => self.toggle(push, cause, now),
                    _ => {}
                }
            }
        }
    }

    /// Starts what is due by `now`, works out each layer's share, and removes the layers that are over.
    pub fn go_to(&mut self, now: Timestamp) {
        self.now = self.now.max(now);
        let now = self.now.seconds();
        for _ in 0..MAX_LAYERS {
            let Some(layer) = self.layers.iter_mut().find(|layer| layer.chains_at <= now) else { break };
            let due = std::mem::replace(&mut layer.chains_at, f64::INFINITY).max(now - MAX_CATCH_UP);
            if let Some(next) = self.reactions[layer.push.reaction].then {
                let outcome = self.start(self.reactions[next].push, due);
                self.note(Some(next), outcome, Cause::Chain);
            }
        }
        self.share_out(now);
        while let Some(place) = self.queue.iter().position(|push| !self.is_tag_playing(push.reaction)) {
            let push = self.queue.remove(place);
            let outcome = self.start(push, now);
            self.note(Some(push.reaction), outcome, Cause::Queue);
            self.share_out(now);
        }
    }

    fn is_tag_playing(&self, reaction: usize) -> bool {
        self.layers.iter().any(|layer| !layer.is_leaving && self.reaction(layer).tag == self.reactions[reaction].tag)
    }

    /// Within a tag, each layer has what the newer ones leave, as in Unreal's Blend Stack.
    fn share_out(&mut self, now: f64) {
        for place in (0..self.layers.len()).rev() {
            let (layer, reaction) = (self.layers[place], &self.reactions[self.layers[place].push.reaction]);
            let is_kin = |other: &Layer| self.reactions[other.push.reaction].tag == reaction.tag;
            let newer = self.layers[place + 1..].iter().filter(|newer| layer.is_leaving && is_kin(newer));
            let left = newer.fold(layer.remainder, |left, newer| {
                left * (1.0 - newer.arrival(&self.reactions[newer.push.reaction], now))
            });
            self.layers[place].share = left * layer.fade(reaction, now);
            if left < NEGLIGIBLE || (now >= layer.gone_at() - 1e-6 && layer.chains_at.is_infinite()) {
                // What it had replaced must not come back.
                for older in self.layers[..place].iter_mut().filter(|older| older.is_leaving && is_kin(older)) {
                    older.remainder *= 1.0 - layer.arrival(reaction, now);
                    older.pop(now);
                }
                self.layers.remove(place);
            }
        }
    }

    fn send_notifies(&mut self, pose: &mut Pose, now: f64) {
        for layer in self.layers.iter_mut().filter(|layer| !layer.is_leaving) {
            let reaction = &self.reactions[layer.push.reaction];
            let (until, duration) = (layer.unwrapped_time(reaction, now), f64::from(reaction.motion.duration()));
            let since = std::mem::replace(&mut layer.notified, until)
                .max(until - MAX_CATCH_UP * f64::from(layer.push.play_rate));
            for &(at, name) in &reaction.notifies {
                let lap = if reaction.is_loop && duration > 0.0 {
                    ((until - f64::from(at)) / duration).floor().max(0.0)
                } else {
                    0.0
                };
                let due = f64::from(at) + lap * duration;
                if since < due && due <= until {
                    let _ = pose.notifies.try_push(Notify { name, reaction: reaction.name });
                }
            }
        }
    }
}

impl Node for Stack {
    fn debug(&self, line: &mut dyn fmt::Write) -> fmt::Result {
        write!(line, "layers: {}", self.layers.len())?;
        self.layers.iter().try_for_each(|layer| {
            write!(line, ", {} {:.2}", self.reaction(layer).name, layer.push.weight * layer.share)
        })
    }
}
