//! Simulated systems outside the server. They hear of visits and instructions, and can act on
//! nothing else in the run, so a driver may run them apart from the rest.

use std::any::Any;
use std::sync::Arc;

use crate::events::{Entry, Event, Metrics, PlayerId};
use crate::time::{Mono, Time};

/// A simulated system outside the server, such as the download network.
pub trait Model {
    fn start(&mut self, _stage: &mut Stage<'_>) {}

    /// A player opens the game for the visit with this number, whether or not the server is up.
    fn visit(&mut self, _player: PlayerId, _number: u32, _stage: &mut Stage<'_>) {}

    fn timer(&mut self, token: [u64; 2], stage: &mut Stage<'_>);

    /// A step of the plan holds an [`Action::World`](super::Action::World).
    fn instructed(&mut self, _instruction: &dyn Any, _stage: &mut Stage<'_>) {}

    /// The run is over.
    fn finish(&mut self, _stage: &mut Stage<'_>) {}
}

/// A model's view of the run.
pub struct Stage<'a> {
    model: u16,
    now: Mono,
    time: Time,
    output: &'a mut ModelOutput,
    metrics: &'a mut Metrics,
}

impl Stage<'_> {
    /// Time since the scenario's start.
    pub fn now(&self) -> Mono {
        self.now
    }

    /// True time.
    pub fn time(&self) -> Time {
        self.time
    }

    /// Calls [`Model::timer`] at `at`, or now if that is past. Timers due together run in an order
    /// drawn from the seed, except that those of one connection keep theirs.
    pub fn schedule(&mut self, at: Mono, connection: u64, token: [u64; 2]) {
        self.output.timers.push(ModelTimer { at, connection, model: self.model, token });
    }

    #[inline]
    pub fn emit(&mut self, event: impl Into<Event>) {
        self.output.entries.push(Entry::outside(self.time, event));
    }

    #[cfg(feature = "sim")]
    pub(crate) fn trace(&mut self) -> &mut Vec<Entry> {
        &mut self.output.entries
    }

    pub fn metrics(&mut self) -> &mut Metrics {
        self.metrics
    }
}

#[derive(Debug)]
#[repr(u64)]
pub(crate) enum ModelInput {
    Start,
    Visit { player: u32, number: u32 },
    Timer { model: u16, token: [u64; 2] },
    Instruction(Arc<dyn Any + Send + Sync>),
    Finish,
}

pub(crate) struct ModelTimer {
    pub at: Mono,
    pub connection: u64,
    model: u16,
    token: [u64; 2],
}

impl ModelTimer {
    pub fn input(&self) -> ModelInput {
        ModelInput::Timer { model: self.model, token: self.token }
    }
}

/// What the driver has yet to take.
#[derive(Default)]
pub(crate) struct ModelOutput {
    pub timers: Vec<ModelTimer>,
    pub entries: Vec<Entry>,
}

/// All the models of a run.
pub struct Models {
    start: Time,
    all: Vec<Box<dyn Model>>,
    pub(crate) output: ModelOutput,
}

impl Models {
    pub(super) fn new(start: Time, all: Vec<Box<dyn Model>>) -> Models {
        Models { start, all, output: ModelOutput::default() }
    }

    pub fn add(&mut self, model: impl Model + 'static) {
        self.all.push(Box::new(model));
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(crate) fn handle(&mut self, now: Mono, input: &ModelInput, metrics: &mut Metrics) {
        let time = now.after(self.start);
        for (index, it) in (0..).zip(&mut self.all) {
            let stage = &mut Stage { model: index, now, time, output: &mut self.output, metrics };
            match *input {
                ModelInput::Start => it.start(stage),
                ModelInput::Visit { player, number } => {
                    it.visit(PlayerId(player.into()), number, stage)
                }
                ModelInput::Timer { model, token } if model == index => it.timer(token, stage),
                ModelInput::Timer { .. } => {}
                ModelInput::Instruction(ref instruction) => it.instructed(&**instruction, stage),
                ModelInput::Finish => it.finish(stage),
            }
        }
    }
}
