//! The first stage of a run: the world, the server and the plan on one virtual clock.

use std::mem::take;

use super::Kernel;
use super::halt::{Crowding, Halt};
use super::host::{Host, Surroundings};
use super::timeline::{Happening, SERVER, Timeline};
use crate::check::{Breach, End};
use crate::events::Entry;
use crate::input::Scenario;
use crate::random::Seed;
use crate::time::{Mono, Time};
use crate::world::{Action, ModelInput, Parts, Plan, Port, Script, World};

/// Enough to keep each stage's code and data in the processor's caches while it has its turn.
pub(super) const PAGE_ENTRIES: usize = 4_096;
/// With the entries of the event that fills the page.
const PAGE_ROOM: usize = PAGE_ENTRIES + 64;
/// Far above the slices of the largest qualifier or catch-up.
const RESTLESS_WAKES_MAX: u32 = 200_000;

/// What the game did in a stretch of time.
#[derive(Default)]
pub(super) struct Stretch {
    pub entries: Vec<Entry>,
    pub for_models: Vec<(Mono, ModelInput)>,
    /// Everything before this time is in this stretch or an earlier one.
    pub until: Mono,
}

impl Stretch {
    /// How many entries and inputs it has memory for.
    pub fn room(&self) -> usize {
        self.entries.capacity() + self.for_models.capacity()
    }
}

pub(super) struct Game {
    pub timeline: Timeline,
    pub script: Script,
    pub halt: Option<Halt>,
    world: World,
    pub host: Host,
    crowding: Crowding,
    for_models: Vec<(Mono, ModelInput)>,
    calm_since: Mono,
}

impl Game {
    pub fn new(scenario: &Scenario, seed: Seed, plan: Plan, parts: Parts, world: World) -> Game {
        let mut timeline = Timeline::new(Kernel::new(seed.named("ties")), scenario);
        let host = Host::new(&scenario.server, parts, seed, &mut timeline);
        for (index, (step, _)) in (0..).zip(&plan.steps) {
            // A step has its own connection, so the seed decides whether it beats a timer.
            timeline.kernel.schedule(
                timeline.mono_at(step.time),
                SERVER - 1,
                Happening::Step(index),
            );
        }
        Game {
            timeline,
            script: Script::new(plan),
            halt: None,
            world,
            host,
            crowding: Crowding::new(scenario.players.count),
            for_models: Vec::new(),
            calm_since: Mono::ZERO,
        }
    }

    /// Runs everything before `until`. `hand_on` may swap a stretch for one that has been read.
    pub fn play(&mut self, until: Time, hand_on: &mut dyn FnMut(&mut Stretch)) {
        self.timeline.kernel.schedule_first(self.timeline.mono_at(until), Happening::Stop);
        self.halt = Halt::of(|| self.dispatch(hand_on));
        self.end_stretch(hand_on);
    }

    pub fn end(&self) -> End {
        let at = self.timeline.time();
        let calm_since = self.calm_since.max(self.host.last_harm).after(self.timeline.start);
        End { at, clock: at - self.host.clock_lag(), calm_since }
    }

    fn dispatch(&mut self, hand_on: &mut dyn FnMut(&mut Stretch)) -> Result<(), Breach> {
        self.world.start(&mut self.timeline);
        while let Some(happening) = self.timeline.kernel.step() {
            let now = self.timeline.now();
            let around = &mut Surroundings {
                timeline: &mut self.timeline,
                world: &mut self.world,
                script: &mut self.script,
            };
            match happening {
                Happening::World(cue) => {
                    if let Some(visit) = around.world.cue(cue, around.timeline) {
                        self.for_models.push((now, visit));
                    }
                }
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
            if self.timeline.entries.len().max(self.for_models.len()) >= PAGE_ENTRIES {
                self.end_stretch(hand_on);
            }

            self.crowding.count(now)?;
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
        let ((step, action), now) = (&self.script.plan.steps[index], self.timeline.now());
        self.calm_since = self.calm_since.max(now + action.lasts());
        self.timeline.record(None, step.injected(index, action.lasts()).into());
        match action {
            Action::Server(fault) => self.host.suffer(*fault, &mut self.timeline),
            Action::Call(request) => self.world.operate(request.clone(), &mut self.timeline),
            Action::World { instruction, .. } => {
                self.for_models.push((now, ModelInput::Instruction(instruction.clone())));
                self.world.instruct(&**instruction, &mut self.timeline);
            }
        }
    }

    fn end_stretch(&mut self, hand_on: &mut dyn FnMut(&mut Stretch)) {
        let (entries, for_models) = (take(&mut self.timeline.entries), take(&mut self.for_models));
        let mut stretch = Stretch { entries, for_models, until: self.timeline.now() };
        hand_on(&mut stretch);
        // Memory is cheapest to free on the thread that took it.
        stretch.entries.clear();
        stretch.entries.shrink_to(PAGE_ROOM);
        stretch.entries.reserve_exact(PAGE_ROOM);
        stretch.for_models.clear();
        (self.timeline.entries, self.for_models) = (stretch.entries, stretch.for_models);
    }
}
