//! The next step of every row and occurrence, in the order in which they run.

use std::collections::BTreeSet;

use crate::activity::{ActivityId, OccurrenceId};
use crate::time::Time;

/// At one instant, steps run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Task {
    End(OccurrenceId),
    Start,
    /// A hook, by its place in the row.
    Hook(usize, Firer),
    Expire(OccurrenceId),
}

/// What a hook fires for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Firer {
    Occurrence(OccurrenceId),
    /// A window that has not opened, counted from the next.
    Window(usize),
    /// The row, on the hook's own schedule.
    Row,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Due {
    pub at: Time,
    pub task: Task,
    pub activity: ActivityId,
}

#[derive(Default)]
pub(super) struct Agenda {
    steps: BTreeSet<Due>,
    /// The first step's time, since the server asks for it after every input.
    next: Option<Time>,
}

impl Agenda {
    /// Replaces the step in `slot`, which is its owner's one place on the agenda.
    pub fn set(&mut self, slot: &mut Option<Due>, due: Option<Due>) {
        if *slot != due {
            if let Some(old) = std::mem::replace(slot, due) {
                self.steps.remove(&old);
            }
            self.steps.extend(due);
            self.next = self.steps.first().map(|due| due.at);
        }
    }

    pub fn next(&self) -> Option<Time> {
        self.next
    }

    pub fn overdue(&self, now: Time) -> Option<Due> {
        if self.next? <= now { self.steps.first().copied() } else { None }
    }
}
