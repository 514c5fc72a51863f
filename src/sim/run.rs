//! One simulation, as three stages: the game, the models around it, and the audience of the trace.
//!
//! Each stage feeds the next and hears nothing back, so the result is the same whether they take
//! turns on one thread, or the game runs ahead on another.

use std::sync::mpsc::channel;
use std::{mem, thread};

use super::audience::Audience;
use super::backdrop::Backdrop;
use super::game::{Game, Stretch};
use super::halt::Halt;
use crate::check::{Judge, Needs, Strands};
use crate::events::{Digest, Entry};
use crate::input::Scenario;
use crate::random::Seed;
use crate::time::Time;
use crate::world::{Clock, Plan, Prepared, RunResult};

/// How many entries the game may get ahead. It evens out bursts, at some 300 bytes an entry, which
/// the largest runs cannot spare.
const fn ahead_max(players: u32) -> usize {
    if players <= 500_000 { 320_000 } else { 80_000 }
}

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
    pub fn observe(self, observer: impl FnMut(&Entry) + 'a) -> Sim<'a> {
        self.observe_only(Strands::Both, observer)
    }

    pub(crate) fn observe_only(
        mut self,
        strands: Strands,
        observer: impl FnMut(&Entry) + 'a,
    ) -> Sim<'a> {
        self.audience.observers.push((strands, Box::new(observer)));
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
        let mut follow =
            |stretch: &mut Stretch| backdrop.follow(stretch, &mut |page| audience.read(page));
        if self.on_one_thread {
            game.play(until, &mut follow);
        } else {
            play_ahead(game, until, ahead_max(self.scenario.players.count), follow);
        }
        self.conclude()
    }

    fn conclude(self) -> RunResult {
        let Sim { seed, game, mut backdrop, mut audience, twin, .. } = self;
        if game.halt.is_none() && backdrop.halt.is_none() {
            backdrop.finish(&mut |page| audience.read(page));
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

/// Plays on a thread of its own, while this one follows.
fn play_ahead(
    game: &mut Game,
    until: Time,
    ahead_max: usize,
    mut follow: impl FnMut(&mut Stretch),
) {
    let ((hand_on, unread), (hand_back, read)) = (channel(), channel::<Stretch>());
    let mut ahead = 0;
    let mut exchange = move |stretch: &mut Stretch| {
        ahead += stretch.room();
        // A send fails only once the other side is over, and then nobody wants it.
        drop(hand_on.send(mem::take(stretch)));
        while let Some(spent) =
            if ahead > ahead_max { read.recv().ok() } else { read.try_recv().ok() }
        {
            ahead -= spent.room();
            *stretch = spent;
            if ahead <= ahead_max {
                break;
            }
        }
    };
    thread::scope(move |scope| {
        scope.spawn(move || game.play(until, &mut exchange));
        for mut stretch in unread {
            follow(&mut stretch);
            drop(hand_back.send(stretch));
        }
    });
}
