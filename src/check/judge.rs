//! Runs checks over a history, and gathers their findings.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Breach, Check, End, Invariant, Needs, Strands, Verdicts, Violation};
use crate::events::Entry;
use crate::time::Time;

pub struct Judge {
    checks: Vec<(Box<dyn Check>, Verdicts)>,
}

impl Judge {
    /// `sees` says how much of the world the history shows.
    pub fn new(checks: impl IntoIterator<Item = Box<dyn Check>>, sees: Needs) -> Judge {
        let with_verdicts = |check: Box<dyn Check>| {
            let verdicts = Verdicts::new(check.invariants(), check.markers(), sees);
            (check, verdicts)
        };
        Judge { checks: checks.into_iter().map(with_verdicts).collect() }
    }

    /// Judges a whole history with one check, taking it to be fault-free by `end`.
    pub fn history(check: impl Check + 'static, entries: &[Entry], end: Time) -> Findings {
        let mut judge = Judge::new([Box::new(check) as Box<dyn Check>], Needs::Truth);
        entries.iter().for_each(|entry| judge.observe(entry));
        judge.finish(&End::calm(end));
        judge.findings()
    }

    pub fn observe(&mut self, entry: &Entry) {
        self.observe_all(|_| std::slice::from_ref(&entry), &mut entry.at.clone());
    }

    /// One check after another. If one panics, `reached` is the time of the entry that it was on.
    pub(crate) fn observe_all<'a>(
        &mut self,
        entries: impl Fn(Strands) -> &'a [&'a Entry],
        reached: &mut Time,
    ) {
        for (check, verdicts) in &mut self.checks {
            check.observe_all(entries(check.reads()), reached, verdicts);
        }
    }

    pub fn finish(&mut self, end: &End) {
        for (check, verdicts) in &mut self.checks {
            verdicts.at = end.at;
            check.finish(end, verdicts);
        }
    }

    pub fn findings(&self) -> Findings {
        let mut findings = Findings::default();
        for (_, verdicts) in &self.checks {
            findings.invariants.extend(verdicts.tallies().map(|tally| {
                InvariantResult::new(tally.invariant, tally.checks, tally.violations)
            }));
            let marker =
                |&(name, count): &(&'static str, u64)| MarkerResult { name: name.into(), count };
            findings.markers.extend(verdicts.markers.iter().map(marker));
            findings.violations.extend(verdicts.violations.iter().cloned());
        }
        findings.violations.sort_by_key(|violation| violation.at);
        findings
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    pub invariants: Vec<InvariantResult>,
    pub markers: Vec<MarkerResult>,
    /// The first few of each cause, in time order.
    pub violations: Vec<Violation>,
}

impl Findings {
    /// Adds an invariant that a driver judged itself, once.
    pub fn add(&mut self, invariant: Invariant, at: Time, breach: Option<Breach>) {
        self.add_many(invariant, 1, breach.map(|breach| (at, breach)));
    }

    /// Adds an invariant that a driver judged itself, `checks` times. It keeps a breach of each cause.
    pub fn add_many(
        &mut self,
        invariant: Invariant,
        checks: u64,
        breaches: impl IntoIterator<Item = (Time, Breach)>,
    ) {
        let mut result = InvariantResult::new(invariant, checks, 0);
        for (at, breach) in breaches {
            result.violations += 1;
            let violation = Violation { invariant: invariant.name.into(), at, breach };
            if !self.violations.iter().any(|kept| kept.is_like(&violation)) {
                self.violations.push(violation);
            }
        }
        self.invariants.push(result);
    }

    /// Adds the findings of other checks, or of a later stretch of the same run.
    pub fn join(&mut self, other: Findings) {
        self.add_counts(&other);
        self.violations.extend(other.violations);
        self.violations.sort_by_key(|violation| violation.at);
    }

    /// Adds another run's counts of checks, violations and markers.
    pub fn add_counts(&mut self, other: &Findings) {
        for invariant in &other.invariants {
            match self.invariants.iter_mut().find(|known| known.name == invariant.name) {
                Some(known) => {
                    known.checks += invariant.checks;
                    known.violations += invariant.violations;
                }
                None => self.invariants.push(invariant.clone()),
            }
        }
        for marker in &other.markers {
            match self.markers.iter_mut().find(|known| known.name == marker.name) {
                Some(known) => known.count += marker.count,
                None => self.markers.push(marker.clone()),
            }
        }
    }

    pub fn first_of_each_cause(&self) -> impl Iterator<Item = &Violation> {
        let is_first = |(index, violation): &(usize, &Violation)| {
            !self.violations[..*index].iter().any(|earlier| earlier.is_like(violation))
        };
        self.violations.iter().enumerate().filter(is_first).map(|(_, violation)| violation)
    }

    /// The names of the invariants that were violated.
    pub fn broken(&self) -> Vec<&str> {
        let broken = self.invariants.iter().filter(|invariant| invariant.violations > 0);
        broken.map(|invariant| invariant.name.as_ref()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InvariantResult {
    pub name: Cow<'static, str>,
    /// How often it was evaluated. Zero means that the run says nothing about it.
    pub checks: u64,
    pub violations: u64,
    pub needs: Needs,
    pub says: Cow<'static, str>,
}

impl InvariantResult {
    fn new(
        Invariant { name, needs, says, .. }: Invariant,
        checks: u64,
        violations: u64,
    ) -> InvariantResult {
        InvariantResult { name: name.into(), checks, violations, needs, says: says.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkerResult {
    pub name: Cow<'static, str>,
    pub count: u64,
}
