//! Where a check reports what it evaluated, and what it found.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Invariant, Needs};
use crate::events::{PlayerId, Text};
use crate::time::Time;

/// How many violations are kept in full for each invariant and cause. All are counted.
const KEPT_PER_CAUSE: usize = 3;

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

#[derive(Debug)]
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
    pub(super) tallies: Vec<Tally>,
    pub(super) markers: Vec<(&'static str, u64)>,
    pub(super) violations: Vec<Violation>,
}

impl Verdicts {
    pub(super) fn new(invariants: &[Invariant], markers: &[&'static str], sees: Needs) -> Verdicts {
        let tally =
            |invariant: &Invariant| Tally { invariant: *invariant, checks: 0, violations: 0 };
        Verdicts {
            sees,
            at: Time::EPOCH,
            tallies: invariants.iter().map(tally).collect(),
            markers: markers.iter().map(|name| (*name, 0)).collect(),
            violations: Vec::new(),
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
            let index = find(&self.tallies, invariant.name, |tally| tally.invariant.name);
            self.tallies[index].checks += 1;
            if !holds {
                self.violated(index, breach());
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
        let index = find(&self.markers, marker, |(name, _)| name);
        self.markers[index].1 += 1;
    }

    #[cold]
    fn violated(&mut self, index: usize, breach: Breach) {
        let tally = &mut self.tallies[index];
        tally.violations += 1;
        let name = tally.invariant.name;
        let alike = |kept: &&Violation| kept.invariant == name && kept.breach.cause == breach.cause;
        if self.violations.iter().filter(alike).count() < KEPT_PER_CAUSE {
            self.violations.push(Violation { invariant: name.into(), at: self.at, breach });
        }
    }
}

/// Names are literals, so comparing addresses nearly always finds them.
#[inline]
fn find<T>(items: &[T], wanted: &'static str, name: impl Fn(&T) -> &'static str) -> usize {
    (items.iter().position(|item| std::ptr::eq(name(item), wanted)))
        .or_else(|| items.iter().position(|item| name(item) == wanted))
        .unwrap_or_else(|| panic!("the check did not declare {wanted}"))
}
