//! Which contest is due next.

use std::collections::BTreeSet;

use crate::events::championship::ContestId;
use crate::lookup::Lookup;
use crate::time::Time;

/// At most one due time for each contest.
#[derive(Debug, Default)]
pub(super) struct Agenda {
    by_time: BTreeSet<(Time, ContestId)>,
    by_contest: Lookup<ContestId, Time>,
}

impl Agenda {
    pub fn set(&mut self, contest: ContestId, due: Option<Time>) {
        let before = match due {
            Some(due) => self.by_contest.insert(contest, due),
            None => self.by_contest.remove(&contest),
        };
        if before != due {
            if let Some(before) = before {
                self.by_time.remove(&(before, contest));
            }
            self.by_time.extend(due.map(|due| (due, contest)));
        }
    }

    pub fn next(&self) -> Option<Time> {
        self.by_time.first().map(|(due, _)| *due)
    }

    /// The contest that has waited longest.
    pub fn due(&self, now: Time) -> Option<ContestId> {
        self.by_time.first().filter(|(due, _)| *due <= now).map(|(_, contest)| *contest)
    }
}
