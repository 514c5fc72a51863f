//! One simulation, as three stages: the game, the models around it, and the audience of the trace.
//!
//! Each stage feeds the next and hears nothing back, so the result is the same whether they take
//! turns on one thread or run at once on three.

use std::sync::mpsc::sync_channel;
use std::thread;

use super::audience::Audience;
use super::backdrop::Backdrop;
use super::game::Game;
use super::halt::Halt;
use crate::check::{Judge, Needs};
use crate::events::{Digest, Entry};
use crate::input::Scenario;
use crate::random::Seed;
use crate::time::Time;
use crate::world::{Clock, Plan, Prepared, RunResult};

/// How far a stage may get ahead of the next. It evens out their bursts, and bounds memory.
const PAGES_AHEAD_MAX: usize = 16;

/// One simulation.
///
/// ```
/// use liveops_sim::{input::Document, sim::Sim, world::Harness};
///
/// let scenario = Document::parse(
///     "timezone = 'UTC'\nstart = '2027-05-01 00:00'\nduration = '2d'\n\
///      players.count = 50\nfaults.profile = 'harsh'",
/// )?;
/// let result = Sim::new(Harness::standard().prepare(&scenario, 7)?).run();
/// assert!(result.ok());
/// # Ok::<(), liveops_sim::input::InputError>(())
/// ```
pub struct Sim<'a> {
    scenario: Scenario,
    seed: u64,
    game: Game,
    backdrop: Backdrop,
    audience: Audience<'a>,
    twin: Option<Box<Prepared>>,
    on_one_thread: bool,
}

impl<'a> Sim<'a> {
    pub fn new(prepared: Prepared) -> Sim<'a> {
        let Prepared { scenario, seed, plan, parts, world, models, checks, twin, .. } = prepared;
        Sim {
            game: Game::new(&scenario, Seed(seed), plan, parts, world),
            backdrop: Backdrop::new(&scenario, Seed(seed), models),
            audience: Audience::new(Judge::new(checks, Needs::Truth), scenario.start),
            scenario,
            seed,
            twin,
            on_one_thread: false,
        }
    }

    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    pub fn plan(&self) -> &Plan {
        &self.game.script.plan
    }

    /// Shows `observer` each line of the trace, on the calling thread.
    #[must_use]
    pub fn observe(mut self, observer: impl FnMut(&Entry) + 'a) -> Sim<'a> {
        self.audience.observers.push(Box::new(observer));
        self
    }

    /// Starts no thread, for when every core has a run of its own. The result is the same.
    #[must_use]
    pub fn on_one_thread(self) -> Sim<'a> {
        Sim { on_one_thread: true, ..self }
    }

    /// Runs to the scenario's end.
    pub fn run(self) -> RunResult {
        let end = self.scenario.end;
        self.run_until(end)
    }

    /// Runs everything before `until`, or before the scenario's end if that is sooner.
    pub fn run_until(mut self, until: Time) -> RunResult {
        let until = until.clamp(self.scenario.start, self.scenario.end);
        let (game, backdrop, audience) = (&mut self.game, &mut self.backdrop, &mut self.audience);
        if self.on_one_thread {
            game.play(until, &mut |stretch| {
                backdrop.follow(stretch, &mut |page| audience.read(page))
            });
        } else {
            let (from_game, stretches) = sync_channel(PAGES_AHEAD_MAX);
            let (from_backdrop, pages) = sync_channel(PAGES_AHEAD_MAX);
            // A stage reads to the end even once it has halted, so sending does not fail.
            thread::scope(|scope| {
                scope.spawn(move || game.play(until, &mut |stretch| drop(from_game.send(stretch))));
                scope.spawn(move || {
                    for stretch in stretches {
                        backdrop.follow(stretch, &mut |page| drop(from_backdrop.send(page)));
                    }
                });
                pages.into_iter().for_each(|page| audience.read(page));
            });
        }
        self.conclude()
    }

    fn conclude(self) -> RunResult {
        let Sim { seed, game, mut backdrop, mut audience, twin, .. } = self;
        if game.halt.is_none() && backdrop.halt.is_none() {
            audience.read(backdrop.finish());
            if backdrop.halt.is_none() {
                audience.finish(&game.end());
            }
        }
        // A later stage never gets past an earlier one, so its halt came first.
        let (halt, end) = match (&audience.halt, &backdrop.halt) {
            (Some(halt), _) => (Some(halt), audience.reached),
            (None, Some(halt)) => (Some(halt), backdrop.time()),
            (None, None) => (game.halt.as_ref(), game.timeline.time()),
        };
        let mut findings = audience.judge.findings();
        let mut in_replay = None;
        // Whatever went wrong in the run would only go wrong again.
        let is_clean = halt.is_none() && findings.violations.is_empty();
        if let Some((journal, twin)) = game.host.journal.zip(twin).filter(|_| is_clean) {
            in_replay =
                Halt::of_panic(|| journal.audit(*twin, &game.host.records, end, &mut findings));
        }
        Halt::judge(halt.or(in_replay.as_ref()), end, &mut findings);

        let (kernel, mut metrics) = (game.timeline.kernel, game.timeline.metrics);
        metrics.join(backdrop.metrics);
        let mut digest = kernel.digest();
        digest.add(&audience.digests.map(Digest::to_bits));
        let events = kernel.dispatched() + backdrop.events;
        RunResult { seed, digest, end, events, findings, metrics, clock: Clock::Virtual }
    }
}
