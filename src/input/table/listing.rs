//! What a table will do over a range of time, as plain data.

use serde::Serialize;

use super::{Located, Remark, Table, suspicions};
use crate::activity::{ActivityId, Change, Hook, Row, Window, preview_reload};
use crate::events::Text;
use crate::schedule::{Anchor, Dates};
use crate::time::{Time, Zone};

/// Once this many windows and hook times are listed, the lists that follow are kept short.
const TIMES_MAX: usize = 2_000_000;
const SHORT_LIST: usize = 10;

/// How much to list.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub from: Time,
    /// Excluded.
    pub until: Time,
    /// The most windows of one row, and the most times of one hook.
    pub limit: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    pub timezone: String,
    pub from: Time,
    pub until: Time,
    /// In the order of the file.
    pub activities: Vec<ListedActivity>,
    pub warnings: Vec<Remark>,
    /// What replacing an older table with this one would do at `from`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<ListedChange>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ListedActivity {
    pub id: ActivityId,
    pub name: Text,
    #[serde(rename = "type")]
    pub kind: Text,
    pub start_words: String,
    pub end_words: String,
    /// Those that overlap the range.
    pub windows: Vec<Window>,
    /// Whether the limit left some of them out.
    pub truncated: bool,
    /// The first window that is not listed.
    pub next: Option<Window>,
    /// The server's date that the row needs, if it is not set.
    pub waiting: Option<Anchor>,
    pub hooks: Vec<ListedHook>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ListedHook {
    pub name: Text,
    pub words: String,
    pub times: Vec<Time>,
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct ListedChange {
    #[serde(flatten)]
    pub change: Change,
    pub words: String,
}

impl Listing {
    pub fn new(table: &Table, against: Option<&Table>, scope: Scope, dates: &Dates) -> Listing {
        let mut lister = Lister { scope, dates, listed: 0 };
        let mut warnings = table.warnings.clone();
        let list = |located: &Located| {
            let activity = lister.activity(&located.row);
            warnings.extend(suspicions::about(located, &activity, scope, dates));
            activity
        };
        let activities = table.rows.iter().map(list).collect();
        let (timezone, Scope { from, until, .. }) = (dates.zone.name().to_owned(), scope);
        let mut listing = Listing { timezone, from, until, activities, warnings, changes: None };
        if let Some(old) = against {
            listing
                .set_changes(preview_reload(&old.rows(), &table.rows(), from, dates), &dates.zone);
        }
        listing
    }

    pub fn set_changes(&mut self, changes: Vec<Change>, zone: &Zone) {
        let listed = |change: Change| ListedChange { words: change.describe(zone), change };
        self.changes = Some(changes.into_iter().map(listed).collect());
    }

    /// Whether the limit left out a window or a hook's time.
    pub fn is_truncated(&self) -> bool {
        let cut =
            |row: &ListedActivity| row.truncated || row.hooks.iter().any(|hook| hook.truncated);
        self.activities.iter().any(cut)
    }
}

struct Lister<'a> {
    scope: Scope,
    dates: &'a Dates,
    listed: usize,
}

impl Lister<'_> {
    fn activity(&mut self, row: &Row) -> ListedActivity {
        let (Scope { from, until, .. }, dates) = (self.scope, self.dates);
        let (windows, truncated) =
            self.take(row.windows(from, dates).take_while(|window| window.start < until));
        let next = row.windows(windows.last().map_or(from, |last| last.end), dates).next();
        // Looking for a hook's times may take a step for each window, so it stops where they do.
        let horizon = next.filter(|_| truncated).map_or(until, |next| next.start);
        let absolute =
            [row.start(), row.end()].into_iter().filter(|side| side.relative().is_none());
        ListedActivity {
            id: row.id(),
            name: row.spec().name.clone(),
            kind: row.spec().kind.clone(),
            start_words: row.start().describe(),
            end_words: row.end().describe(),
            windows,
            truncated,
            next,
            waiting: absolute.filter_map(|side| side.next(from, dates).waiting()).next(),
            hooks: row.hooks().iter().map(|hook| self.hook(row, hook, horizon)).collect(),
        }
    }

    fn hook(&mut self, row: &Row, hook: &Hook, horizon: Time) -> ListedHook {
        let until = if hook.when.relative().is_some() { horizon } else { self.scope.until };
        let (times, cut) = self.take(row.hook_times(hook, self.scope.from, until, self.dates));
        let truncated = cut || until < self.scope.until;
        ListedHook { name: hook.name.clone(), words: hook.when.describe(), times, truncated }
    }

    /// As many items as may be listed, and whether there were more.
    fn take<T>(&mut self, mut items: impl Iterator<Item = T>) -> (Vec<T>, bool) {
        let limit = self.scope.limit.min(TIMES_MAX.saturating_sub(self.listed).max(SHORT_LIST));
        let taken: Vec<T> = items.by_ref().take(limit).collect();
        self.listed += taken.len();
        let more = taken.len() == limit && items.next().is_some();
        (taken, more)
    }
}
