//! What a new row does to an activity. The running calendar and `check --against` both ask here.

use std::collections::BTreeSet;

use super::{ActivityId, Change, Effect, Row, RowChange, Rows, Window};
use crate::schedule::Dates;
use crate::time::Time;

/// Where an activity stands, with no step overdue.
#[derive(Clone, Copy, Default)]
pub(super) struct Position<'a> {
    pub row: Option<&'a Row>,
    /// The window of the open occurrence.
    pub open: Option<Window>,
    pub spent_before: Time,
}

impl Position<'_> {
    /// What putting `new` in the row's place would do. `None` if they are the same.
    pub fn replace(
        self,
        activity: ActivityId,
        new: Option<&Row>,
        now: Time,
        dates: &Dates,
    ) -> Option<Change> {
        let (row, effect) = match (self.row, new, self.open) {
            (old, new, _) if old.map(Row::spec) == new.map(Row::spec) => return None,
            (_, None, Some(_)) => (RowChange::Removed, Effect::EndsNow {}),
            (_, None, None) => (RowChange::Removed, Effect::StaysClosed { next: None }),
            (None, Some(new), _) => (RowChange::Added, self.retime(new, now, dates)),
            // A new name or reward must not undo an end that an operator has moved.
            (Some(old), Some(new), Some(open)) if old.timing() == new.timing() => {
                (RowChange::Changed, Effect::CarriesOn { end: open.end })
            }
            (Some(_), Some(new), _) => (RowChange::Changed, self.retime(new, now, dates)),
        };
        Some(Change { activity, row, effect })
    }

    /// What it does to follow these windows from now on.
    pub fn retime(self, row: &Row, now: Time, dates: &Dates) -> Effect {
        let next = || row.timing().unspent(now, self.spent_before, dates);
        match (self.open, row.timing().window_at(now, dates)) {
            (Some(_), Some(window)) => Effect::CarriesOn { end: window.end },
            (Some(_), None) => Effect::EndsNow {},
            (None, Some(window)) if window.start < self.spent_before => {
                Effect::Spent { next: next() }
            }
            (None, Some(window)) => Effect::OpensNow { end: window.end },
            (None, None) => Effect::StaysClosed { next: next() },
        }
    }
}

/// What reloading `new` would do at a time, on a server that has always run `old`.
///
/// ```
/// use liveops_sim::activity::{RowSpec, Rules, preview_reload};
/// use liveops_sim::time::Zone;
///
/// let rules = Rules::standard(Zone::utc());
/// let table = |end| rules.compile(&[RowSpec::new(1001, "2027-05-01 00:00", end)]).unwrap();
/// let (old, new) = (table("2027-05-06 00:00"), table("2027-05-02 00:00"));
/// let at = rules.dates.zone.parse("2027-05-03 09:00").unwrap();
/// let changes = preview_reload(&old, &new, at, &rules.dates);
/// assert_eq!(changes[0].to_string(), "ends activity 1001 now");
/// ```
pub fn preview_reload(old: &Rows, new: &Rows, at: Time, dates: &Dates) -> Vec<Change> {
    let ids: BTreeSet<ActivityId> = old.iter().chain(new.iter()).map(Row::id).collect();
    let change = |id| {
        let row = old.get(id);
        let latest = row.and_then(|row| {
            row.timing().window_at(row.start().at_or_before(at, dates).time()?, dates)
        });
        let open = latest.filter(|window| window.contains(at));
        let spent_before = latest.map_or(Time::EPOCH, |window| window.end);
        Position { row, open, spent_before }.replace(id, new.get(id), at, dates)
    };
    ids.into_iter().filter_map(change).collect()
}
