//! Back-off for a whole origin, when it is unreachable or refuses everything.

use std::collections::BTreeSet;

use super::backoff::{self, CONNECTION_CAP, REFUSAL_CAP};
use super::{AssetId, OriginId, TransferId};
use crate::lookup::Lookup;
use crate::random::Seed;
use crate::time::{Mono, Span};

/// This many bad answers in a row, for more than one asset, put the blame on the origin.
const STREAK: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trouble {
    Unreachable,
    /// The connection broke or stayed silent before any response.
    NoAnswer,
    /// A status worth retrying, with its `Retry-After`.
    Refused(Span),
}

#[derive(Clone, Copy, Debug)]
enum Health {
    /// Still open to all, after bad answers of which the first was for this asset.
    Suspect {
        streak: u8,
        first: AssetId,
        several: bool,
    },
    Shut {
        probes: u32,
        until: Mono,
    },
    ProbeDue {
        probes: u32,
    },
    Probing {
        probes: u32,
        by: TransferId,
        not_before: Mono,
    },
}

/// Origins that are not listed are healthy.
#[derive(Debug, Default)]
pub(super) struct Origins {
    troubled: Lookup<OriginId, Health>,
    timers: BTreeSet<(Mono, OriginId)>,
    /// Open origins for which assets may still be parked.
    pub reopened: BTreeSet<OriginId>,
}

impl Origins {
    pub fn is_open(&self, origin: OriginId) -> bool {
        !matches!(self.troubled.get(&origin), Some(Health::Shut { .. } | Health::Probing { .. }))
    }

    /// If the origin waits for a probe, how many have failed.
    pub fn probe_due(&self, origin: OriginId) -> Option<u32> {
        match self.troubled.get(&origin) {
            Some(Health::ProbeDue { probes }) => Some(*probes),
            _ => None,
        }
    }

    pub fn next_wake(&self) -> Option<Mono> {
        self.timers.first().map(|(until, _)| *until)
    }

    pub fn wake(&mut self, now: Mono) {
        while let Some(&(_, origin)) = self.timers.first().filter(|(until, _)| *until <= now) {
            let Health::Shut { probes, .. } = self.troubled[&origin] else {
                unreachable!("only a shut origin has a timer");
            };
            self.set(origin, Some(Health::ProbeDue { probes }));
        }
    }

    pub fn attempt_began(&mut self, origin: OriginId, by: TransferId) {
        if let Some(probes) = self.probe_due(origin) {
            self.set(origin, Some(Health::Probing { probes, by, not_before: Mono::ZERO }));
        }
    }

    pub fn answered(&mut self, origin: OriginId) {
        if self.troubled.contains_key(&origin) {
            self.set(origin, None);
        }
    }

    /// An attempt is over. If it was the probe and showed nothing, another may go.
    pub fn attempt_ended(&mut self, origin: OriginId, attempt: TransferId) {
        if let Some(&Health::Probing { probes, by, not_before }) = self.troubled.get(&origin)
            && by == attempt
        {
            self.set(origin, Some(Health::Shut { probes, until: not_before }));
        }
    }

    /// Returns whether the attempt was a probe.
    pub fn failed(
        &mut self,
        origin: OriginId,
        (asset, attempt): (AssetId, TransferId),
        trouble: Trouble,
        now: Mono,
        seed: Seed,
    ) -> bool {
        let (cap, earliest) = match trouble {
            Trouble::Refused(wait) => (REFUSAL_CAP, now + wait),
            Trouble::Unreachable | Trouble::NoAnswer => (CONNECTION_CAP, now),
        };
        let shut = |probes, not_before: Mono| {
            let until = earliest.max(not_before).max(now + backoff::delay(probes, cap, seed));
            Health::Shut { probes, until }
        };
        let healthy = Health::Suspect { streak: 0, first: asset, several: false };
        let (health, was_probe) = match self.troubled.get(&origin).copied().unwrap_or(healthy) {
            Health::Suspect { streak, first, several } => {
                let (streak, several) = (streak.saturating_add(1), several || first != asset);
                let blamed = trouble == Trouble::Unreachable || (several && streak >= STREAK);
                let suspect = Health::Suspect { streak, first, several };
                (if blamed { shut(0, now) } else { suspect }, false)
            }
            Health::Probing { probes, by, not_before } if by == attempt => {
                (shut(probes + 1, not_before), true)
            }
            // The rest were sent before the origin was shut: only their `Retry-After` is news.
            Health::Probing { probes, by, not_before } => {
                (Health::Probing { probes, by, not_before: not_before.max(earliest) }, false)
            }
            Health::Shut { probes, until } => {
                (Health::Shut { probes, until: until.max(earliest) }, false)
            }
            Health::ProbeDue { probes } => (Health::Shut { probes, until: earliest }, false),
        };
        self.set(origin, Some(health));
        was_probe
    }

    fn set(&mut self, origin: OriginId, health: Option<Health>) {
        let was_open = self.is_open(origin);
        let before = match health {
            Some(health) => self.troubled.insert(origin, health),
            None => self.troubled.remove(&origin),
        };
        if let Some(Health::Shut { until, .. }) = before {
            self.timers.remove(&(until, origin));
        }
        if let Some(Health::Shut { until, .. }) = health {
            self.timers.insert((until, origin));
        }
        if !self.is_open(origin) {
            self.reopened.remove(&origin);
        } else if !was_open {
            self.reopened.insert(origin);
        }
    }
}
