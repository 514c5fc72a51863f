//! The four workloads, described apart from whoever runs them.

use liveops_sim::random::{Dice, Random, Seed};

#[derive(Clone, Copy)]
pub struct Workload {
    pub name: &'static str,
    pub worlds: u64,
    /// Actors, or pairs of them.
    pub actors: u64,
    /// Sleeps an actor, or messages a pair.
    pub steps: u64,
    pub delay_ms: (u64, u64),
    pub messages: bool,
}

const HOUR_MS: u64 = 3_600_000;

pub const WORKLOADS: [Workload; 4] = [
    Workload {
        name: "10,000 actors sleep 200 times",
        worlds: 1,
        actors: 10_000,
        steps: 200,
        delay_ms: (1, 1_000),
        messages: false,
    },
    Workload {
        name: "100 pairs do 5,000 round trips",
        worlds: 1,
        actors: 100,
        steps: 10_000,
        delay_ms: (1, 50),
        messages: true,
    },
    Workload {
        name: "one actor wakes hourly for a year",
        worlds: 1,
        actors: 1,
        steps: 8_760,
        delay_ms: (HOUR_MS, HOUR_MS),
        messages: false,
    },
    Workload {
        name: "2,000 worlds of 10 actors x 10 sleeps",
        worlds: 2_000,
        actors: 10,
        steps: 10,
        delay_ms: (1, 1_000),
        messages: false,
    },
];

impl Workload {
    pub fn events(&self) -> u64 {
        self.worlds * self.actors * self.steps
    }

    /// Every runner draws the same delays.
    pub fn delays(&self, world: u64, actor: u64) -> Delays {
        Delays { dice: Seed(world).with(actor).dice(), range: self.delay_ms }
    }
}

#[derive(Clone, Copy)]
pub struct Delays {
    dice: Dice,
    range: (u64, u64),
}

impl Delays {
    pub fn next_ms(&mut self) -> u64 {
        self.dice.between(self.range.0, self.range.1)
    }
}

/// What a runner did, summed over its worlds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Done {
    pub events: u64,
    /// By the runner's own virtual clock.
    pub elapsed_ms: u64,
}

impl std::iter::Sum for Done {
    fn sum<I: Iterator<Item = Done>>(worlds: I) -> Done {
        worlds.fold(Done::default(), |sum, world| Done {
            events: sum.events + world.events,
            elapsed_ms: sum.elapsed_ms + world.elapsed_ms,
        })
    }
}
