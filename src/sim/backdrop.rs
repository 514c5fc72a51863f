//! The second stage of a run: the models, on a clock of their own that follows the game's.

use super::Kernel;
use super::game::{PAGE_ENTRIES, Stretch};
use super::halt::{Crowding, Halt};
use crate::check::Breach;
use crate::events::{Entry, Metrics};
use crate::input::Scenario;
use crate::random::Seed;
use crate::time::{Mono, Time};
use crate::world::{ModelInput, Models};

/// A piece of the trace in two strands, each in time order.
pub(super) struct Page<'a> {
    pub game: &'a [Entry],
    pub models: &'a [Entry],
}

impl Page<'_> {
    /// Within an instant the game's come first, so nothing falls between the events of a commit.
    pub fn woven(&self) -> Vec<&Entry> {
        let mut all = Vec::with_capacity(self.game.len() + self.models.len());
        let mut game = self.game.iter().peekable();
        for entry in self.models {
            all.extend(std::iter::from_fn(|| game.next_if(|it| it.at <= entry.at)));
            all.push(entry);
        }
        all.extend(game);
        all
    }
}

pub(super) struct Backdrop {
    pub metrics: Metrics,
    /// How many of the models' own timers have run.
    pub events: u64,
    pub halt: Option<Halt>,
    models: Models,
    /// `None` marks the end of a stretch.
    kernel: Kernel<Option<ModelInput>>,
    start: Time,
    crowding: Crowding,
}

impl Backdrop {
    pub fn new(scenario: &Scenario, seed: Seed, models: Models) -> Backdrop {
        let mut kernel = Kernel::new(seed.named("ties of models"));
        kernel.schedule_first(Mono::ZERO, Some(ModelInput::Start));
        Backdrop {
            metrics: Metrics::new(scenario.duration()),
            events: 0,
            halt: None,
            models,
            kernel,
            start: scenario.start,
            crowding: Crowding::new(scenario.players.count),
        }
    }

    /// True time.
    pub fn time(&self) -> Time {
        self.kernel.now().after(self.start)
    }

    /// Catches up with the game. Once it has halted, the trace stops there.
    pub fn follow(&mut self, stretch: &mut Stretch, hand_on: &mut dyn FnMut(Page<'_>)) {
        if self.halt.is_some() {
            return;
        }
        if !self.models.is_empty() {
            for (at, input) in stretch.for_models.drain(..) {
                let player = if let ModelInput::Visit { player, .. } = input { player } else { 0 };
                self.kernel.schedule(at, player.into(), Some(input));
            }
        }
        self.kernel.schedule_first(stretch.until, None);
        let mut game = &stretch.entries[..];
        self.halt = Halt::of(|| self.dispatch(&mut game, hand_on));
        self.turn_page(&mut game, hand_on);
    }

    /// The last page of a run that reached its end.
    pub fn finish(&mut self, hand_on: &mut dyn FnMut(Page<'_>)) {
        let now = self.kernel.now();
        self.halt =
            Halt::of_panic(|| self.models.handle(now, &ModelInput::Finish, &mut self.metrics));
        self.turn_page(&mut &[][..], hand_on);
    }

    fn dispatch(
        &mut self,
        game: &mut &[Entry],
        hand_on: &mut dyn FnMut(Page<'_>),
    ) -> Result<(), Breach> {
        while let Some(Some(input)) = self.kernel.step() {
            let now = self.kernel.now();
            self.events += u64::from(matches!(input, ModelInput::Timer { .. }));
            self.models.handle(now, &input, &mut self.metrics);
            for timer in &self.models.output.timers {
                self.kernel.schedule(timer.at, timer.connection, Some(timer.input()));
            }
            self.models.output.timers.clear();
            if self.models.output.entries.len() >= PAGE_ENTRIES {
                self.turn_page(game, hand_on);
            }
            self.crowding.count(now)?;
        }
        Ok(())
    }

    /// Hands on what has happened so far, and leaves the game's later entries.
    fn turn_page(&mut self, game: &mut &[Entry], hand_on: &mut dyn FnMut(Page<'_>)) {
        let now = self.time();
        let (so_far, later) = game.split_at(game.partition_point(|entry| entry.at <= now));
        *game = later;
        hand_on(Page { game: so_far, models: &self.models.output.entries });
        self.models.output.entries.clear();
    }
}
