//! What stops a stage of a run before its end: a panic, or time that stands still.

use super::panics;
use crate::check::{Breach, Findings, Invariant, Needs};
use crate::time::{Mono, Time};

const NO_PANIC: Invariant = Invariant::new("run.no_panic", Needs::Journal, "nothing panics");
const NO_LIVELOCK: Invariant = Invariant::new(
    "run.no_livelock",
    Needs::Journal,
    "nothing keeps waking without letting time pass",
);

/// With a hundred more for each player, who may all act at once.
const EVENTS_AT_ONE_INSTANT_MAX: u64 = 1_000_000;

pub(super) struct Halt {
    broken: Invariant,
    breach: Breach,
}

impl Halt {
    /// Runs `work`, whose error is a livelock.
    pub fn of(work: impl FnOnce() -> Result<(), Breach>) -> Option<Halt> {
        match panics::catch(work) {
            Ok(Ok(())) => None,
            Ok(Err(breach)) => Some(Halt { broken: NO_LIVELOCK, breach }),
            Err(breach) => Some(Halt { broken: NO_PANIC, breach }),
        }
    }

    pub fn of_panic(work: impl FnOnce()) -> Option<Halt> {
        Halt::of(|| {
            work();
            Ok(())
        })
    }

    /// Adds both invariants to the findings of a run that got as far as `end`.
    pub fn judge(halt: Option<&Halt>, end: Time, findings: &mut Findings) {
        for invariant in [NO_PANIC, NO_LIVELOCK] {
            let broken = halt.filter(|halt| halt.broken == invariant);
            findings.add(invariant, end, broken.map(|halt| halt.breach.clone()));
        }
    }
}

/// Counts the events of the present instant.
#[derive(Clone, Copy)]
pub(super) struct Crowding {
    instant: Mono,
    events: u64,
    events_max: u64,
}

impl Crowding {
    pub fn new(players: u32) -> Crowding {
        let events_max = EVENTS_AT_ONE_INSTANT_MAX + 100 * u64::from(players);
        Crowding { instant: Mono::ZERO, events: 0, events_max }
    }

    #[inline]
    pub fn count(&mut self, now: Mono) -> Result<(), Breach> {
        self.events = if now == self.instant { self.events + 1 } else { 0 };
        self.instant = now;
        if self.events > self.events_max {
            return Err(Breach::new(
                "one instant",
                format!("{} events ran at one instant", self.events),
            ));
        }
        Ok(())
    }
}
