//! Where a check reports what it evaluated, and what it found.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Invariant, Needs};
use crate::events::{PlayerId, Text};
use crate::lookup::Places;
use crate::time::Time;

/// How many violations are kept in full for each invariant and cause. All are counted.
const KEPT_PER_CAUSE: usize = 3;
const SLOTS: usize = 512;

/// The thing that a violation is about. It picks the events that tell the story.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Player(PlayerId),
    Activity(u64),
    Asset(Text),
    /// A message key.
    Key(Text),
}

/// One way in which an invariant was broken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breach {
    /// A few fixed words. Sweeps group by them, and shrinking keeps them the same.
    pub cause: Cow<'static, str>,
    pub message: String,
    pub subjects: Vec<Subject>,
}

impl Breach {
    pub fn new(cause: impl Into<Cow<'static, str>>, message: impl Into<String>) -> Breach {
        Breach { cause: cause.into(), message: message.into(), subjects: Vec::new() }
    }

    #[must_use]
    pub fn about(mut self, subject: Subject) -> Breach {
        self.subjects.push(subject);
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violation {
    pub invariant: Cow<'static, str>,
    pub at: Time,
    #[serde(flatten)]
    pub breach: Breach,
}

impl Violation {
    /// Whether both break one invariant in the same way.
    pub fn is_like(&self, other: &Violation) -> bool {
        self.invariant == other.invariant && self.breach.cause == other.breach.cause
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    pub invariant: Invariant,
    pub checks: u64,
    pub violations: u64,
}

/// One check's counts.
#[derive(Debug)]
pub struct Verdicts {
    sees: Needs,
    pub(super) at: Time,
    tallies: Vec<Tally>,
    pub(super) markers: Vec<(&'static str, u64)>,
    pub(super) violations: Vec<Violation>,
    /// An invariant's key and its count of evaluations, at the slot that the key picks. If another
    /// has that slot, it counts in its tally.
    slots: Box<[(u64, u64); SLOTS]>,
    /// Where each marker that has been reached stands.
    marker_places: Places<1>,
}

impl Verdicts {
    pub(super) fn new(invariants: &[Invariant], markers: &[&'static str], sees: Needs) -> Verdicts {
        let tally =
            |invariant: &Invariant| Tally { invariant: *invariant, checks: 0, violations: 0 };
        let mut slots = Box::new([(0, 0); SLOTS]);
        invariants.iter().rev().for_each(|it| slots[it.key as usize % SLOTS].0 = it.key);
        Verdicts {
            sees,
            at: Time::EPOCH,
            tallies: invariants.iter().map(tally).collect(),
            markers: markers.iter().map(|name| (*name, 0)).collect(),
            violations: Vec::new(),
            slots,
            marker_places: Places::default(),
        }
    }

    /// Counts one evaluation of an invariant, and a violation unless it `holds`. Returns `holds`.
    #[inline]
    pub fn require(
        &mut self,
        invariant: Invariant,
        holds: bool,
        breach: impl FnOnce() -> Breach,
    ) -> bool {
        if invariant.needs <= self.sees {
            match &mut self.slots[invariant.key as usize % SLOTS] {
                (key, checks) if *key == invariant.key => *checks += 1,
                _ => self.tally(invariant.name).checks += 1,
            }
            if !holds {
                self.violated(invariant.name, breach());
            }
        }
        holds
    }

    /// Counts something that a liveness invariant was waiting for as done.
    #[inline]
    pub fn fulfil(&mut self, invariant: Invariant) {
        self.require(invariant, true, || unreachable!());
    }

    /// Counts a rare situation as reached.
    pub fn mark(&mut self, marker: &'static str) {
        let search = || find(self.markers.iter().map(|(name, _)| *name), marker);
        let index = self.marker_places.of([marker], search);
        self.markers[index].1 += 1;
    }

    pub(super) fn tallies(&self) -> impl Iterator<Item = Tally> {
        self.tallies.iter().map(|tally| match self.slots[tally.invariant.key as usize % SLOTS] {
            (key, checks) if key == tally.invariant.key => Tally { checks, ..*tally },
            _ => *tally,
        })
    }

    #[cold]
    fn tally(&mut self, name: &str) -> &mut Tally {
        let place = find(self.tallies.iter().map(|tally| tally.invariant.name), name);
        &mut self.tallies[place]
    }

    #[cold]
    fn violated(&mut self, name: &'static str, breach: Breach) {
        self.tally(name).violations += 1;
        let alike = |kept: &&Violation| kept.invariant == name && kept.breach.cause == breach.cause;
        if self.violations.iter().filter(alike).count() < KEPT_PER_CAUSE {
            self.violations.push(Violation { invariant: name.into(), at: self.at, breach });
        }
    }
}

#[cold]
fn find(mut declared: impl Iterator<Item = &'static str>, wanted: &str) -> usize {
    let place = declared.position(|name| name == wanted);
    place.unwrap_or_else(|| panic!("the check did not declare {wanted}"))
}
