//! One simulation: the world, the server and the plan on one virtual clock.

use super::host::{Host, Surroundings};

use super::timeline::{Happening, SERVER, Timeline};
use super::{Kernel, panics};
use crate::check::{Breach, End, Invariant, Judge, Needs};
use crate::events::{Entry, Metrics};
use crate::input::Scenario;
use crate::random::Seed;
use crate::time::{Mono, Time};
use crate::world::{Action, Clock, Plan, Port, Prepared, RunResult, Script, Spell, World};

const NO_PANIC: Invariant = Invariant::new("run.no_panic", Needs::Journal, "nothing panics");
const NO_LIVELOCK: Invariant = Invariant::new(
    "run.no_livelock",
    Needs::Journal,
    "nothing keeps waking without letting time pass",
);

/// Far above the slices of the largest qualifier or catch-up.
const RESTLESS_WAKES_MAX: u32 = 200_000;
/// With a hundred more for each player, who may all act at once.
const EVENTS_AT_ONE_INSTANT_MAX: u64 = 1_000_000;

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
    timeline: Timeline<'a>,
    world: World,
    host: Host,
    script: Script,
    calm_since: Mono,
}

impl<'a> Sim<'a> {
    pub fn new(prepared: Prepared) -> Sim<'a> {
        let Prepared { scenario, seed, plan, parts, world, checks, .. } = prepared;
        let mut timeline = Timeline {
            kernel: Kernel::new(Seed(seed).named("ties")),
            start: scenario.start,
            judge: Judge::new(checks, Needs::Truth),
            metrics: Metrics::new(scenario.duration()),
            observers: Vec::new(),
            repeated_requests: Spell::default(),
            lost_replies: Spell::default(),
        };
        let host = Host::new(&scenario.server, parts, Seed(seed), &mut timeline);
        for (index, (step, _)) in (0..).zip(&plan.steps) {
            // A step has its own connection, so the seed decides whether it beats a timer.
            timeline.kernel.schedule(
                timeline.mono_at(step.time),
                SERVER - 1,
                Happening::Step(index),
            );
        }
        let script = Script::new(plan);
        Sim { scenario, seed, timeline, world, host, script, calm_since: Mono::ZERO }
    }

    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    pub fn plan(&self) -> &Plan {
        &self.script.plan
    }

    /// Shows `observer` each line of the trace from now on.
    #[must_use]
    pub fn observe(mut self, observer: impl FnMut(&Entry) + 'a) -> Sim<'a> {
        self.timeline.observers.push(Box::new(observer));
        self
    }

    /// Runs to the scenario's end.
    pub fn run(self) -> RunResult {
        let end = self.scenario.end;
        self.run_until(end)
    }

    /// Runs everything before `until`, or before the scenario's end if that is sooner.
    pub fn run_until(mut self, until: Time) -> RunResult {
        let until = until.clamp(self.scenario.start, self.scenario.end);
        self.timeline.kernel.schedule_first(self.timeline.mono_at(until), Happening::Stop);
        let halted = match panics::catch(|| self.dispatch().map(|()| self.finish())) {
            Ok(Ok(())) => None,
            Ok(Err(breach)) => Some((NO_LIVELOCK, breach)),
            Err(breach) => Some((NO_PANIC, breach)),
        };
        let mut findings = self.timeline.judge.findings();
        for invariant in [NO_PANIC, NO_LIVELOCK] {
            let breach = halted.as_ref().filter(|(broken, _)| *broken == invariant);
            findings.add(invariant, self.timeline.time(), breach.map(|(_, breach)| breach.clone()));
        }
        let end = self.timeline.time();
        let Timeline { kernel, metrics, .. } = self.timeline;
        RunResult {
            seed: self.seed,
            digest: kernel.digest(),
            end,
            events: kernel.dispatched(),
            findings,
            metrics,
            clock: Clock::Virtual,
        }
    }

    fn dispatch(&mut self) -> Result<(), Breach> {
        self.world.start(&mut self.timeline);
        let crowd_max = EVENTS_AT_ONE_INSTANT_MAX + 100 * u64::from(self.scenario.players.count);
        let (mut instant, mut crowd) = (Mono::ZERO, 0);
        while let Some(happening) = self.timeline.kernel.step() {
            let now = self.timeline.now();
            let around = &mut Surroundings {
                timeline: &mut self.timeline,
                world: &mut self.world,
                script: &mut self.script,
            };
            match happening {
                Happening::World(cue) => around.world.cue(cue, around.timeline),
                Happening::Arrive(flight, request) => self.host.arrive(flight, request, around),
                Happening::Reply(flight, reply) => {
                    around.world.answered(flight, reply, around.timeline)
                }
                Happening::Refuse(flight) => around.world.unanswered(flight, around.timeline),
                Happening::Host { epoch, event } => self.host.handle(epoch, event, around),
                Happening::Step(step) => around.script.begin(step as usize, now),
                Happening::UndoClockStep(by) => self.host.step_clock(-by, around.timeline),
                Happening::Restore(backup) => self.host.restore(*backup, around.timeline),
                Happening::Stop => break,
            }
            while let Some(step) = self.script.due.pop() {
                self.carry_out(step);
            }
            (instant, crowd) = (now, if now == instant { crowd + 1 } else { 0 });
            if crowd > crowd_max {
                return Err(Breach::new(
                    "one instant",
                    format!("{crowd} events ran at one instant"),
                ));
            }
            if self.host.restless_wakes > RESTLESS_WAKES_MAX {
                let message = format!(
                    "the server woke {RESTLESS_WAKES_MAX} times in a row and was still due"
                );
                return Err(Breach::new("always due", message));
            }
        }
        Ok(())
    }

    fn carry_out(&mut self, index: usize) {
        let (step, action) = &self.script.plan.steps[index];
        self.calm_since = self.calm_since.max(self.timeline.now() + action.lasts());
        self.timeline.record(None, step.injected(index, action.lasts()).into());
        match action {
            Action::Server(fault) => self.host.suffer(*fault, &mut self.timeline),
            Action::Call(request) => self.world.operate(request.clone(), &mut self.timeline),
            Action::World { instruction, .. } => {
                self.world.instruct(&**instruction, &mut self.timeline)
            }
        }
    }

    fn finish(&mut self) {
        self.world.finish(&mut self.timeline);
        let at = self.timeline.time();
        let calm_since =
            self.scenario.start + (self.calm_since.max(self.host.last_harm) - Mono::ZERO);
        self.timeline.judge.finish(&End { at, clock: at - self.host.clock_lag(), calm_since });
    }
}
