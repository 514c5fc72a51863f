//! Runs a live server's journal again, with no clock and no I/O, and judges what comes out.

use super::{Clock, Handouts, Harness, Parts, Prepared, RunResult};
use crate::check::{Breach, Check, End, Findings, Invariant, Judge, Needs};
use crate::events::{Digest, Entry, Event, Metrics};
use crate::input::{Document, InputError, Problem, Scenario};
use crate::machine::{Machine, Protocol, Records};
use crate::server::{Batch, Boot, Effect, Input, Logged, Server};
use crate::time::{Mono, Now, Span, Time};

pub const SAME_HISTORY: Invariant = Invariant::new(
    "replay.same_history",
    Needs::Journal,
    "running the journal again gives the digests and the records that the server stored",
);

/// The stored state at a boot, from which the journal can be run.
pub struct Checkpoint {
    pub records: Records,
    pub digest: Digest,
    pub secret: [u8; 32],
    /// The wall clock at the first and the last input.
    pub first: Time,
    pub last: Time,
}

/// One commit of the journal. A boot with a new scenario brings its text.
pub struct Stretch {
    pub scenario: Option<String>,
    pub batch: Batch,
}

/// What was built from the scenario in force.
struct Build {
    scenario: Scenario,
    parts: Parts,
    protocols: Vec<Protocol>,
}

pub struct Rerun<'a> {
    harness: &'a Harness,
    stored: Checkpoint,
    build: Option<Build>,
    server: Option<Server>,
    judge: Option<Judge>,
    /// Checks given by the caller, which are kept for the whole history.
    given_checks: bool,
    /// The checks have seen nothing yet, so the next boot gives them a baseline.
    new_checks: bool,
    /// The findings of judges that a new scenario replaced.
    findings: Findings,
    outside: &'a [Entry],
    observer: Box<dyn FnMut(&Entry) + 'a>,
    metrics: Metrics,
    handouts: Option<&'a mut Handouts>,
    inputs: u64,
    at: Time,
    last_boot: Time,
    diverged: Option<(Time, Breach)>,
}

impl<'a> Rerun<'a> {
    pub fn new(
        harness: &'a Harness,
        from: Checkpoint,
        observer: impl FnMut(&Entry) + 'a,
    ) -> Rerun<'a> {
        Rerun {
            harness,
            build: None,
            server: None,
            judge: None,
            given_checks: false,
            new_checks: false,
            findings: Findings::default(),
            outside: &[],
            observer: Box::new(observer),
            metrics: Metrics::new((from.last - from.first).max(Span::ZERO)),
            handouts: None,
            inputs: 0,
            at: from.first,
            last_boot: from.first,
            diverged: None,
            stored: from,
        }
    }

    /// Has `checks` judge the journal together with what clients saw, which is in time order.
    #[must_use]
    pub fn with_clients(self, checks: Vec<Box<dyn Check>>, seen: &'a [Entry]) -> Rerun<'a> {
        Rerun {
            judge: Some(Judge::new(checks, Needs::Clients)),
            given_checks: true,
            outside: seen,
            ..self
        }
    }

    /// Notes in `handouts` what becomes of each reward.
    #[must_use]
    pub fn counting(self, handouts: Option<&'a mut Handouts>) -> Rerun<'a> {
        Rerun { handouts, ..self }
    }

    pub fn commit(&mut self, Stretch { scenario, batch }: Stretch) -> Result<(), InputError> {
        if let Some(text) = scenario {
            let (harness, document) = (self.harness.strict(), Document::parse(&text)?);
            self.adopt(harness.prepare_with_secret(&document, 0, self.stored.secret)?);
        }
        for input in &batch.inputs {
            self.show_outside(input.now.wall);
            (self.inputs, self.at) = (self.inputs + 1, input.now.wall);
            match input.boot() {
                Some(boot) => self.boot(boot, input.now)?,
                None => self.repeat(input)?,
            }
        }
        if self.stored.digest != batch.digest {
            self.diverge(
                "digest",
                format!(
                    "the digest is {}, and the server stored {}",
                    self.stored.digest, batch.digest
                ),
            );
        }
        Ok(())
    }

    /// `stored` is what the database holds, if the whole journal was run.
    pub fn finish(mut self, stored: Option<&Records>, end: End) -> RunResult {
        if stored.is_some_and(|stored| !Server::same_state(stored, &self.stored.records)) {
            self.diverge("records", "the journal does not lead to the stored records".to_owned());
        }
        self.show_outside(if stored.is_some() { Time::MAX } else { self.at });
        if let Some(judge) = &mut self.judge {
            judge.finish(&end);
        }
        self.retire_judge();
        let (at, breach) = self.diverged.map_or((self.at, None), |(at, breach)| (at, Some(breach)));
        self.findings.add(SAME_HISTORY, at, breach);
        self.findings.violations.sort_by_key(|violation| violation.at);
        let (findings, metrics) = (self.findings, self.metrics);
        RunResult {
            seed: 0,
            digest: self.stored.digest,
            end: end.at,
            events: self.inputs,
            findings,
            metrics,
            clock: Clock::Real,
        }
    }

    /// The end of a history that stops at its last input. A journal does not show pauses, so
    /// nothing that was due in its last hour is held against it.
    pub fn natural_end(&self) -> End {
        let clock = self.server.as_ref().map_or(self.at, Server::game_time);
        End { at: self.at, clock: clock - Span::from_hours(1), calm_since: self.last_boot }
    }

    /// Builds the next boot, and judges what follows it, by this scenario.
    pub(crate) fn adopt(&mut self, prepared: Prepared) {
        self.new_checks = true;
        let Prepared { scenario, parts, checks, .. } = prepared;
        self.build = Some(Build { scenario, protocols: parts.protocols(), parts });
        if !self.given_checks {
            self.retire_judge();
            self.judge = Some(Judge::new(checks, Needs::Journal));
        }
    }

    fn retire_judge(&mut self) {
        if let Some(judge) = self.judge.take() {
            self.findings.join(judge.findings());
        }
    }

    fn boot(&mut self, boot: Boot, now: Now) -> Result<(), InputError> {
        let Build { scenario, parts, .. } =
            self.build.as_ref().ok_or_else(|| damaged("it has no scenario"))?;
        let mut effects = Vec::new();
        let server = Server::boot(
            scenario.server.name.clone(),
            parts.build(),
            &self.stored.records,
            boot,
            now,
            &mut effects,
        );
        let server = self.server.insert(server.map_err(damaged)?);
        self.last_boot = now.wall;
        // New checks learn the state from a baseline, which already includes what the boot did.
        let from_baseline = std::mem::take(&mut self.new_checks) && self.stored.records.count() > 0;
        if from_baseline {
            server.baseline().into_iter().for_each(|(clock, event)| self.record(clock, event));
        }
        self.carry_out(effects, now, !from_baseline);
        Ok(())
    }

    fn repeat(&mut self, input: &Logged) -> Result<(), InputError> {
        let mut effects = Vec::new();
        let running = self.server.as_mut().zip(self.build.as_ref());
        running
            .and_then(|(server, build)| input.repeat(server, &build.protocols, &mut effects))
            .ok_or_else(|| damaged("it holds a request that this build cannot read"))?;
        self.carry_out(effects, input.now, true);
        Ok(())
    }

    fn carry_out(&mut self, effects: Vec<Effect>, now: Now, show_commits: bool) {
        for effect in effects {
            match effect {
                Effect::Commit(commit) => {
                    self.stored.records.apply(&commit);
                    commit.events.iter().for_each(|event| self.stored.digest.add(event));
                    if show_commits {
                        commit
                            .events
                            .into_iter()
                            .for_each(|(clock, event)| self.record(clock, event));
                    }
                    let mut more = Vec::new();
                    self.server.as_mut().expect("a commit has a server").handle(
                        now,
                        Input::Committed,
                        &mut more,
                    );
                    self.carry_out(more, now, true);
                }
                Effect::Answer(_, Ok(reply)) => {
                    self.handouts.iter_mut().for_each(|handouts| handouts.see_reply(&reply))
                }
                Effect::Event(clock, event) => self.record(clock, event),
                Effect::Sample { family, member, sample } => {
                    self.metrics.record(
                        family,
                        member,
                        Mono::ZERO + (self.at - self.stored.first).max(Span::ZERO),
                        sample,
                    );
                }
                _ => {}
            }
        }
    }

    fn record(&mut self, clock: Time, event: Event) {
        self.show(&Entry { at: self.at, clock: Some(clock), event });
    }

    fn show_outside(&mut self, through: Time) {
        let (due, later) =
            self.outside.split_at(self.outside.partition_point(|entry| entry.at <= through));
        self.outside = later;
        due.iter().for_each(|entry| self.show(entry));
    }

    fn show(&mut self, entry: &Entry) {
        (self.observer)(entry);
        self.handouts.iter_mut().for_each(|handouts| handouts.see_entry(entry));
        self.judge.iter_mut().for_each(|judge| judge.observe(entry));
    }

    fn diverge(&mut self, cause: &'static str, what: String) {
        let message = format!(
            "{what}: this build behaves differently from the server's, or the database was changed"
        );
        self.diverged.get_or_insert((self.at, Breach::new(cause, message)));
    }
}

fn damaged(cause: impl std::fmt::Display) -> InputError {
    Problem::at("", format!("the journal cannot be run: {cause}")).into()
}
