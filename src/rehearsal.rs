//! A server that a test takes through a story, step by step.

use crate::activity::RowSpec;
use crate::check::{End, Findings, Judge, Needs};
use crate::events::{ActivityEvent, CustomEvent, Entry, Event, FaultEvent};
use crate::input::{Document, Scenario, activities};
use crate::machine::{Call, Outcome};
use crate::server::Rig;
use crate::time::{Span, Time};
use crate::world::{Harness, Prepared};

/// A scenario's parts and invariants, with no players and no plan: only what the test does happens.
///
/// Times are in the scenario's zone. Text that cannot be read is a panic, as it is a slip in the test.
///
/// ```
/// use liveops_sim::Rehearsal;
///
/// let mut sim = Rehearsal::at("2027-05-01 09:00").activity("2027-05-01 10:00", "2027-05-06 00:00");
/// sim.run_until("2027-05-05 23:59").crash_for("2m").run_for("1h");
/// assert_eq!(sim.assert_holds().activity_events(), ["started", "ended"]);
/// ```
pub struct Rehearsal {
    /// Has the other verbs: clock steps, late timers, and crashes at a chosen commit.
    pub rig: Rig,
    harness: Harness,
    scenario: Scenario,
    /// What clients saw, each with the number of the rig's entries that came before it.
    seen: Vec<(usize, Entry)>,
}

impl Rehearsal {
    #[track_caller]
    pub fn new(harness: &Harness, scenario: &Document) -> Rehearsal {
        let Prepared { scenario, parts, .. } = readable(harness.prepare(scenario, 0));
        let rig = Rig::new(scenario.start, move || parts.build());
        Rehearsal { rig, harness: harness.clone(), scenario, seen: Vec::new() }
    }

    /// The standard systems in UTC, on a server that first boots at `boot`.
    #[track_caller]
    pub fn at(boot: &str) -> Rehearsal {
        let mut scenario = readable(Document::parse("timezone = 'UTC'\nduration = '1d'"));
        readable(scenario.set("start", boot));
        Rehearsal::new(&Harness::standard(), &scenario)
    }

    /// Overrides a key of the scenario, as `--set` does.
    #[must_use]
    #[track_caller]
    pub fn set(mut self, assignment: &str) -> Rehearsal {
        readable(self.scenario.document.assign(assignment));
        self.set_up_again()
    }

    /// Adds a generic activity. Ids count from 1.
    #[must_use]
    #[track_caller]
    pub fn activity(self, start: &str, end: &str) -> Rehearsal {
        let id = self.rows().len() as u64 + 1;
        self.row(&RowSpec::new(id, start, end))
    }

    /// Adds an activity with any columns.
    #[must_use]
    #[track_caller]
    pub fn row(mut self, row: &RowSpec) -> Rehearsal {
        let rows = [self.rows(), vec![activities::to_table(row)]].concat();
        readable(self.scenario.document.set("activity", rows));
        self.set_up_again()
    }

    #[track_caller]
    pub fn time(&self, text: &str) -> Time {
        readable(self.scenario.zone.parse(text))
    }

    #[track_caller]
    pub fn run_until(&mut self, time: &str) -> &mut Rehearsal {
        self.rig.run_until(self.time(time));
        self
    }

    #[track_caller]
    pub fn run_for(&mut self, span: &str) -> &mut Rehearsal {
        self.rig.run_for(readable(span.parse()));
        self
    }

    /// Kills the server, and after `down` boots it and lets it catch up.
    #[track_caller]
    pub fn crash_for(&mut self, down: &str) -> &mut Rehearsal {
        self.rig.crash_for(readable(down.parse())).run_for(Span::ZERO);
        self
    }

    pub fn call<C: Call>(&mut self, call: C) -> Outcome<C> {
        self.rig.call(call)
    }

    /// Records what a client saw, for the checks, as [`Player::emit`](crate::world::Player::emit) does.
    pub fn emit(&mut self, event: impl Into<Event>) {
        self.seen.push((self.rig.entries().len(), Entry::outside(self.rig.now(), event)));
    }

    pub fn trace(&self) -> Vec<Entry> {
        let mut trace = self.rig.entries().to_vec();
        self.seen.iter().rev().for_each(|(place, entry)| trace.insert(*place, entry.clone()));
        trace
    }

    /// Your own events of one type, in order.
    pub fn events<E: CustomEvent>(&self) -> Vec<E> {
        self.trace().iter().filter_map(|entry| entry.event.custom()).collect()
    }

    /// In order, each `started`, `ended`, `skipped`, `reopened` and `cleared`, and the name of each
    /// hook that fired.
    pub fn activity_events(&self) -> Vec<&str> {
        const STEPS: [&str; 5] = ["started", "ended", "skipped", "reopened", "cleared"];
        let names = self.rig.entries().iter().filter_map(|entry| match &entry.event {
            Event::Activity(ActivityEvent::Hook { hook, .. }) => Some(hook.as_str()),
            event => event.name().strip_prefix("activity.").filter(|step| STEPS.contains(step)),
        });
        names.collect()
    }

    /// Every invariant, judged on the story so far.
    pub fn findings(&self) -> Findings {
        let checks = readable(self.harness.prepare(&self.scenario.document, 0)).checks;
        let (mut judge, mut behind) = (Judge::new(checks, Needs::Truth), Span::ZERO);
        for entry in self.trace() {
            if let Event::Fault(FaultEvent::ClockSkewed { skew }) = entry.event {
                behind = skew.min(Span::ZERO);
            }
            judge.observe(&entry);
        }
        judge.finish(&End { clock: self.rig.now() + behind, ..End::calm(self.rig.now()) });
        judge.findings()
    }

    /// # Panics
    /// If the story so far breaks an invariant.
    #[track_caller]
    pub fn assert_holds(&self) -> &Rehearsal {
        if let Some(found) = self.findings().violations.first() {
            let at = self.scenario.zone.show(found.at);
            panic!("at {at} the story broke {}: {}", found.invariant, found.breach.message);
        }
        self
    }

    fn rows(&self) -> Vec<toml::Table> {
        readable(self.scenario.section("activity")).unwrap_or_default()
    }

    #[track_caller]
    fn set_up_again(self) -> Rehearsal {
        assert!(self.rig.entries().is_empty(), "set the scenario before the story begins");
        Rehearsal::new(&self.harness, &self.scenario.document)
    }
}

#[track_caller]
fn readable<T>(read: Result<T, impl std::fmt::Display>) -> T {
    match read {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
