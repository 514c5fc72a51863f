//! Cuts a failing run down to the least that still fails in the same way.

use std::sync::atomic::{AtomicBool, Ordering};

use toml::Value;

use super::Sim;
use crate::check::{Strands, Subject, Violation};
use crate::events::{Event, FaultEvent};
use crate::input::{Document, INCIDENT_FORMAT, IncidentNote, InputError};
use crate::time::{Span, Time};
use crate::world::{Harness, Step};

/// The most simulations that one shrink runs.
pub const SHRINK_RUNS_MAX: u32 = 300;

/// Above this, players are cut only by lowering their count, and not one by one.
const PLAYERS_LISTED_MAX: i64 = 24;

/// A failure, small and standing alone.
#[derive(Clone, Debug)]
pub struct Incident {
    pub note: IncidentNote,
    pub scenario: Document,
    pub steps_before: usize,
    pub steps_after: usize,
    pub runs: u32,
}

impl Incident {
    /// What to save as the incident file.
    pub fn text(&self) -> String {
        self.note.file_text(&self.scenario)
    }
}

/// A run that failed in the wanted way.
struct Failing {
    document: Document,
    violation: Violation,
    digest: String,
    start: Time,
    end: Time,
    /// The steps that were carried out, as `[[at]]` tables.
    injected: Vec<Value>,
    /// The same, each at the time that it struck and no longer waiting for a moment.
    pinned: Vec<Value>,
}

/// Tries cuts. It holds the kind of failure to keep, and the budget.
struct Trials<'a> {
    harness: &'a Harness,
    seed: u64,
    invariant: &'a str,
    cause: &'a str,
    runs: u32,
    stop: &'a AtomicBool,
}

struct Shrinker<'a> {
    trials: Trials<'a>,
    best: Failing,
}

/// Shrinks the run of `seed`, which breaks `invariant` with `cause`. Once `stop` is set it returns
/// the best so far. A failure that does not show again is returned whole.
pub fn shrink(
    harness: &Harness,
    document: &Document,
    seed: u64,
    (invariant, cause): (&str, &str),
    stop: &AtomicBool,
) -> Result<Incident, InputError> {
    let explicit = harness.explicit(document, seed)?;
    let steps =
        |document: &Document| document.get("at").and_then(Value::as_array).map_or(0, Vec::len);
    let steps_before = steps(&explicit);
    let mut trials = Trials { harness, seed, invariant, cause, runs: 0, stop };
    let (scenario, message, digest) = match trials.run(explicit.clone()) {
        Some(best) => {
            let mut shrinker = Shrinker { trials, best };
            shrinker.shrink();
            trials = shrinker.trials;
            let Failing { document, violation, digest, .. } = shrinker.best;
            (document, violation.breach.message, digest)
        }
        None => (explicit, "the failure did not show again".to_owned(), String::new()),
    };
    let note = IncidentNote {
        format: INCIDENT_FORMAT,
        invariant: invariant.into(),
        cause: cause.into(),
        message,
        digest,
    };
    Ok(Incident { note, steps_before, steps_after: steps(&scenario), scenario, runs: trials.runs })
}

impl Trials<'_> {
    fn run(&mut self, document: Document) -> Option<Failing> {
        self.runs += 1;
        let prepared = self.harness.prepare(&document, self.seed).ok()?;
        let (scenario, plan) = (prepared.scenario.clone(), prepared.plan.clone());
        let mut injected = Vec::new();
        let watched = Sim::new(prepared).on_one_thread().observe_only(Strands::Game, |entry| {
            if let Event::Fault(FaultEvent::Injected { step, .. }) = entry.event {
                injected.push((step as usize, entry.at));
            }
        });
        let result = watched.run();
        let wanted = |found: &Violation| {
            found.invariant == self.invariant && found.breach.cause == self.cause
        };
        injected.sort_unstable();
        let table = |step: &Step| Value::from(step.to_table(&scenario.zone));
        let pin = |&(index, time): &(usize, Time)| {
            table(&Step { time, moment: None, ..plan.steps[index].0.clone() })
        };
        Some(Failing {
            violation: result.findings.violations.into_iter().find(wanted)?,
            digest: result.digest.to_string(),
            start: scenario.start,
            end: scenario.end,
            injected: injected.iter().map(|(index, _)| table(&plan.steps[*index].0)).collect(),
            pinned: injected.iter().map(pin).collect(),
            document,
        })
    }

    fn exhausted(&self) -> bool {
        self.runs >= SHRINK_RUNS_MAX || self.stop.load(Ordering::Relaxed)
    }
}

impl Shrinker<'_> {
    /// The cuts that save most time come first, and then the plan, which matters most to a reader.
    fn shrink(&mut self) {
        let keys: Vec<&str> = self.trials.harness.shrinkable().collect();
        self.end_after_violation();
        self.attempt_list("at", self.best.injected.clone());
        self.drop_sections(&keys);
        loop {
            let before = self.best.document.keys().clone();
            self.cut_list("at");
            self.simplify_steps();
            self.cut_players();
            keys.iter().for_each(|key| self.cut(key));
            self.drop_sections(&keys);
            self.end_after_violation();
            if *self.best.document.keys() == before {
                break;
            }
        }
        self.cut_duration();
        self.drop_settings(&keys);
    }

    /// Keeps a change if the run still fails in the same way.
    fn attempt(&mut self, change: impl FnOnce(&mut Document)) -> bool {
        let mut document = self.best.document.clone();
        change(&mut document);
        if self.trials.exhausted() || document.keys() == self.best.document.keys() {
            return false;
        }
        self.trials.run(document).map(|failing| self.best = failing).is_some()
    }

    fn attempt_value(&mut self, key: &str, value: impl Into<Value>) -> bool {
        // A key that is gone by now leaves the document as it was, which is no attempt.
        self.attempt(|document| drop(document.set(key, value)))
    }

    fn attempt_list(&mut self, key: &str, items: Vec<Value>) -> bool {
        if items.is_empty() && !key.contains('.') {
            self.attempt(|document| drop(document.remove(key)))
        } else {
            self.attempt_value(key, items)
        }
    }

    /// A step at a plain time needs no event to wait for, and a crash is plainer than a failed commit.
    fn simplify_steps(&mut self) {
        self.attempt_list("at", self.best.injected.clone());
        for index in 0..self.best.pinned.len() {
            let key = format!("at.{index}");
            let Some(mut step) = self.best.pinned.get(index).and_then(Value::as_table).cloned()
            else {
                break;
            };
            self.attempt_value(&key, step.clone());
            if step.get("do").and_then(Value::as_str) == Some("fail_commit") {
                step.remove("durable");
                step.insert("do".into(), "crash".into());
                self.attempt_value(&key, step);
            }
        }
    }

    /// Leaves only the settings that matter; the rest go back to their defaults.
    fn drop_settings(&mut self, keys: &[&str]) {
        for section in keys.iter().chain(&["players", "server"]) {
            let settings = self.best.document.get(section).and_then(Value::as_table).cloned();
            for key in settings.into_iter().flatten().map(|(name, _)| format!("{section}.{name}")) {
                // The defaults of these are larger than what they were cut to.
                if !keys.contains(&key.as_str())
                    && !["players.count", "players.only"].contains(&key.as_str())
                {
                    self.attempt(|document| drop(document.remove(&key)));
                }
            }
        }
    }

    fn drop_sections(&mut self, keys: &[&str]) {
        for key in keys.iter().chain(&["players", "server"]) {
            if self.best.document.get(key).is_some_and(Value::is_table) {
                self.attempt(|document| drop(document.remove(key)));
            }
        }
    }

    fn cut(&mut self, key: &str) {
        match self.best.document.get(key) {
            Some(Value::Array(_)) => self.cut_list(key),
            Some(&Value::Integer(number)) => {
                self.lower(number, |shrinker, lower| shrinker.attempt_value(key, lower))
            }
            _ => {}
        }
    }

    /// Takes out the whole list, then halves of it, then quarters, down to single items.
    fn cut_list(&mut self, key: &str) {
        let mut items =
            self.best.document.get(key).and_then(Value::as_array).cloned().unwrap_or_default();
        let mut size = items.len();
        while size > 0 && !self.trials.exhausted() {
            let mut end = items.len();
            while end > 0 && !self.trials.exhausted() {
                let start = end.saturating_sub(size);
                let rest = [&items[..start], &items[end..]].concat();
                if self.attempt_list(key, rest.clone()) {
                    items = rest;
                }
                end = start;
            }
            size = if size == 1 { 0 } else { size.min(items.len()).div_ceil(2) };
        }
    }

    /// Looks for a low number that still fails, by bisection on its order of magnitude first.
    fn lower(&mut self, mut fails: i64, attempt: impl Fn(&mut Self, i64) -> bool) {
        let mut passes = 0;
        while fails - passes > 1 {
            let middle =
                if passes == 0 { 1 } else { (passes * fails).isqrt().clamp(passes + 1, fails - 1) };
            *(if attempt(self, middle) { &mut fails } else { &mut passes }) = middle;
        }
    }

    fn cut_players(&mut self) {
        let count = |shrinker: &Self| {
            shrinker.best.document.get("players.count").and_then(Value::as_integer)
        };
        if count(self).is_some() && self.best.document.get("players.only").is_none() {
            let named =
                self.best.violation.breach.subjects.iter().find_map(|subject| match subject {
                    Subject::Player(player) if player.0 > 1 => Some(player.0 as i64),
                    _ => None,
                });
            if !named.is_some_and(|player| self.attempt_value("players.only", vec![player])) {
                self.cut("players.count");
                // The count could go no lower, so its last player is needed, and may be enough.
                if let Some(count @ 2..) = count(self)
                    && !self.attempt_value("players.only", vec![count])
                    && count <= PLAYERS_LISTED_MAX
                {
                    self.attempt_value("players.only", Vec::from_iter(1..=count));
                }
            }
        }
        self.cut_list("players.only");
    }

    fn attempt_minutes(&mut self, minutes: i64) -> bool {
        self.attempt_value("duration", Span::from_mins(minutes).to_string())
    }

    fn end_after_violation(&mut self) {
        let minutes = (self.best.violation.at - self.best.start).secs() / 60 + 1;
        if self.best.start + Span::from_mins(minutes) < self.best.end {
            self.attempt_minutes(minutes);
        }
    }

    /// Liveness is judged at the end, wherever that is, so the earliest end has to be searched for.
    fn cut_duration(&mut self) {
        if self.best.violation.at == self.best.end {
            let hours = (self.best.end - self.best.start).secs() / 3_600;
            self.lower(hours, |shrinker, hours| shrinker.attempt_minutes(hours * 60));
        }
    }
}
