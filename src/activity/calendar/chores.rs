//! Calls to handlers, and their retries.
//!
//! The schedule never waits for a handler. A call that fails joins a queue for its occurrence,
//! and that occurrence's later calls wait behind it, so the handler still sees them in order.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::occurrence::message_key;
use super::track::Track;
use super::{SLICE, Shared, tables};
use crate::activity::handler::contained;
use crate::activity::step::Asked;
use crate::activity::{ActivityId, Firing, Occasion, OccurrenceId, Step, Window};
use crate::events::{ActivityEvent, Message, Text, text};
use crate::machine::Tx;
use crate::time::{Mono, Span};

const RETRY_FIRST: Span = Span::from_secs(1);
const RETRY_MAX: Span = Span::from_mins(5);

/// A hook is given up after this many attempts, so that it cannot hold back the end for good.
/// A start or an end is never given up.
const HOOK_ATTEMPTS_MAX: u32 = 10;

/// A hook that finds this many calls waiting is given up at once, which bounds memory.
const WAITING_MAX: usize = 1_024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Chore {
    Start,
    End,
    Hook(Firing, Window),
}

impl Chore {
    fn name(&self) -> Text {
        match self {
            Chore::Start => "start".into(),
            Chore::End => "end".into(),
            Chore::Hook(firing, _) => text!("hook {}", firing.hook),
        }
    }
}

type Owner = (ActivityId, OccurrenceId);

struct Queue {
    chores: VecDeque<Chore>,
    /// Of the first chore, since the boot.
    attempts: u32,
}

#[derive(Default)]
pub(super) struct Retries {
    queues: BTreeMap<Owner, Queue>,
    timers: BTreeSet<(Mono, Owner)>,
}

impl Retries {
    pub fn waits(&self, owner: Owner) -> bool {
        self.queues.contains_key(&owner)
    }

    pub fn next(&self) -> Option<Mono> {
        self.timers.first().map(|&(at, _)| at)
    }

    pub fn take_due(&mut self, now: Mono) -> Option<Owner> {
        self.next().filter(|&at| at <= now)?;
        self.timers.pop_first().map(|(_, owner)| owner)
    }

    pub fn restore(&mut self, owner: Owner, chores: VecDeque<Chore>, now: Mono) {
        self.queues.insert(owner, Queue { chores, attempts: 0 });
        self.timers.insert((now, owner));
    }

    fn put_off(&mut self, owner: Owner, queue: Queue, tx: &mut Tx<'_>) {
        let doublings = queue.attempts.checked_sub(1).map(|doublings| doublings.min(16));
        let delay = doublings.map_or(Span::ZERO, |n| (RETRY_FIRST * (1 << n)).min(RETRY_MAX));
        self.timers.insert((tx.mono() + delay, owner));
        store(owner, &queue, tx);
        self.queues.insert(owner, queue);
    }
}

fn store((activity, occurrence): Owner, queue: &Queue, tx: &mut Tx<'_>) {
    tx.put(tables::CHORES, activity.0, occurrence.0.cast_unsigned(), &queue.chores);
}

fn failed(owner: Owner, chore: &Chore, attempt: u32, error: Text, gave_up: bool) -> ActivityEvent {
    let (activity, occurrence) = owner;
    ActivityEvent::HandlerFailed {
        activity,
        occurrence,
        step: chore.name(),
        attempt,
        error,
        gave_up,
    }
}

impl Track {
    /// Calls the handler now, unless an earlier call for the occurrence is still waiting.
    pub fn call(&mut self, id: OccurrenceId, chore: Chore, shared: &mut Shared, tx: &mut Tx<'_>) {
        let owner = (self.activity, id);
        if let Some(queue) = shared.retries.queues.get_mut(&owner) {
            if matches!(chore, Chore::Hook(..)) && queue.chores.len() >= WAITING_MAX {
                return tx.emit(failed(
                    owner,
                    &chore,
                    0,
                    "too many calls are waiting".into(),
                    true,
                ));
            }
            queue.chores.push_back(chore);
            store(owner, queue, tx);
        } else if let Err(error) = self.attempt(id, &chore, 1, shared, tx) {
            tx.emit(failed(owner, &chore, 1, error, false));
            shared.retries.put_off(owner, Queue { chores: [chore].into(), attempts: 1 }, tx);
            self.plan_occurrence(id, shared);
        }
    }

    /// Works through an occurrence's queue until a call fails again.
    pub fn retry(&mut self, id: OccurrenceId, shared: &mut Shared, tx: &mut Tx<'_>) {
        let owner = (self.activity, id);
        let mut queue = shared.retries.queues.remove(&owner).expect("a timer has a queue");
        for _ in 0..SLICE {
            let Some(chore) = queue.chores.front() else { break };
            queue.attempts += 1;
            if let Err(error) = self.attempt(id, chore, queue.attempts, shared, tx) {
                let gave_up =
                    matches!(chore, Chore::Hook(..)) && queue.attempts >= HOOK_ATTEMPTS_MAX;
                tx.emit(failed(owner, chore, queue.attempts, error, gave_up));
                if !gave_up {
                    break;
                }
            }
            queue.chores.pop_front();
            queue.attempts = 0;
        }
        if queue.chores.is_empty() {
            tx.delete(tables::CHORES, self.activity.0, id.0.cast_unsigned());
            tx.emit(ActivityEvent::HandlerRecovered { activity: self.activity, occurrence: id });
        } else {
            shared.retries.put_off(owner, queue, tx);
        }
        self.plan_occurrence(id, shared);
    }

    fn plan_occurrence(&mut self, id: OccurrenceId, shared: &mut Shared) {
        if let Some(occurrence) = self.find(id) {
            occurrence.plan(shared);
        }
    }

    fn attempt(
        &mut self,
        id: OccurrenceId,
        chore: &Chore,
        attempt: u32,
        shared: &Shared,
        tx: &mut Tx<'_>,
    ) -> Result<(), Text> {
        let (now, zone) = (tx.now(), &shared.rules.dates.zone);
        let (occasion, players) = match (self.get(id), &self.row, chore) {
            (Some(occurrence), ..) => (occurrence.occasion(now, zone), Some(&occurrence.players)),
            (None, Some(row), &Chore::Hook(Firing { phase, .. }, window)) => {
                (Occasion { row, occurrence: id, window, phase, data: &[], now, zone }, None)
            }
            // The row was removed before the window opened.
            (None, ..) => return Ok(()),
        };
        let mut step = Step { occasion, attempt, players, asked: Asked::default() };
        let handler = occasion.row.handler();
        let called = contained(|| match chore {
            Chore::Start => handler.on_start(&mut step),
            Chore::End => handler.on_end(&mut step),
            Chore::Hook(firing, _) => handler.on_hook(&mut step, firing),
        });
        called?.map_err(|error| text!("{error}"))?;
        let asked = step.asked;
        self.grant(id, asked, tx);
        Ok(())
    }

    /// Does what a handler asked for.
    fn grant(&mut self, occurrence: OccurrenceId, asked: Asked, tx: &mut Tx<'_>) {
        let activity = self.activity;
        asked.events.into_iter().for_each(|event| tx.emit(event));
        for (what, body) in asked.messages {
            let key = message_key(activity, occurrence, format_args!("handler/{what}"), tx);
            tx.send(Message { key, body });
        }
        let Some(found) = self.find(occurrence) else { return };
        for (player, progress) in asked.progress {
            let (score, rank) = (progress.score, progress.rank);
            found.set_progress(player, progress, tx);
            tx.emit(ActivityEvent::Settled { activity, occurrence, player, score, rank });
        }
        if let Some(data) = asked.data {
            found.life.data = data;
            tx.put(tables::LIVES, 0, found.serial, &found.life);
        }
    }
}
