//! Judges the retries of a failing handler: their count, their pace and when they may stop.

use super::Calendar;
use super::invariants::{BOUND, COMPLETES, LIFE, ON_TIME, RECOVERED};
use super::model::Court;
use crate::events::activity::{ActivityId, OccurrenceId};
use crate::time::{Span, Time};

const HOOK_ATTEMPTS: u32 = 10;
/// A hook is given up untried only behind this many calls.
const WAITING_MAX: u32 = 1_024;
const LONGEST_WAIT: Span = Span::from_mins(5);
const SLACK: Span = Span::from_secs(20);

type Owner = (ActivityId, OccurrenceId);

/// An occurrence whose calls wait for a retry.
#[derive(Clone, Copy)]
pub(super) struct Failing {
    /// The true time and the game time of the last failure.
    at: Time,
    now: Time,
    /// Of the call that is first in line; 0 if it has not been tried, or nobody knows.
    attempts: u32,
    /// At least as many as the calls in line.
    pub calls: u32,
}

impl Failing {
    /// As a baseline describes it.
    pub fn inherited(at: Time) -> Failing {
        Failing { at, now: at, attempts: 0, calls: WAITING_MAX }
    }
}

impl Calendar {
    pub(super) fn handler_failed(
        &mut self,
        owner: Owner,
        step: &str,
        attempt: u32,
        gave_up: bool,
        court: &mut Court<'_>,
    ) {
        let (id, is_hook, before) =
            (owner.0, step.starts_with("hook"), self.failing.get(&owner).copied());
        court.require(LIFE, is_hook || !gave_up, id, "handler given up", |_| {
            format!("gave up calling its handler for the {step}")
        });
        // A restart, and each call in line, counts from 1.
        let counted = match (attempt, before) {
            (0, Some(before)) => gave_up && before.calls >= WAITING_MAX,
            (0, None) => false,
            _ => {
                (attempt == 1 || before.is_some_and(|it| it.attempts + 1 == attempt))
                    && gave_up == (is_hook && attempt == HOOK_ATTEMPTS)
            }
        };
        court.require(LIFE, counted, id, "attempts miscounted", |_| {
            let fate = if gave_up { "gave it up" } else { "went on" };
            format!("called that attempt {attempt} at its {step}, and {fate}")
        });
        if attempt == 0 {
            return;
        }
        self.retried(owner, Time::MAX, court);
        let (attempts, calls) =
            (if gave_up { 0 } else { attempt }, before.map_or(1, |it| it.calls));
        self.failing.insert(owner, Failing { at: court.at, now: court.now, attempts, calls });
    }

    /// A start, an end or a hook has made a call.
    pub(super) fn called(&mut self, owner: Owner) {
        self.failing.entry(owner).and_modify(|it| it.calls = it.calls.saturating_add(1));
    }

    pub(super) fn handler_recovered(&mut self, owner: Owner, court: &mut Court<'_>) {
        court.verdicts.mark(RECOVERED);
        self.retried(owner, court.now, court);
    }

    fn retried(&mut self, (id, occurrence): Owner, held_until: Time, court: &mut Court<'_>) {
        if let Some(Failing { at, now, attempts, .. }) = self.failing.remove(&(id, occurrence)) {
            let wait = court.at - at;
            court.require(ON_TIME, wait.min(court.calm_for) <= BOUND, id, "late", |_| {
                format!("waited {wait} to call its handler again")
            });
            let owed = (Span::from_millis(500) * (1 << attempts.min(20))).min(LONGEST_WAIT);
            // Load can delay the first commit, and game time can stand still.
            let rested =
                (wait + SLACK).max(court.now - now) >= owed || court.calm_for < wait + BOUND;
            court.require(ON_TIME, rested, id, "retried too soon", |_| {
                format!("called its handler again {wait} after attempt {attempts}")
            });
        }
        if let Some(run) = self.activity(id, court).run_mut(occurrence) {
            run.held_until = held_until;
        }
    }

    pub(super) fn require_retries(&self, court: &mut Court<'_>) {
        for (&(id, _), last) in &self.failing {
            court.require(COMPLETES, court.at - last.at <= BOUND, id, "never retried", |_| {
                "did not call its handler again after a failure".into()
            });
        }
    }
}
