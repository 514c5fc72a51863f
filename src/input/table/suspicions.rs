//! Rows that are valid, but probably not what their author meant.

use std::collections::BTreeMap;

use super::{ListedActivity, Located, Remark, Scope};
use crate::activity::{Handlers, Hook, Row, Window};
use crate::schedule::{ClockChange, Dates, Schedule};
use crate::time::{Span, Time};

/// How many coming windows are tried: two years of months, or over three weeks of days.
const WINDOWS_TRIED: usize = 24;
/// A hook that fired this long before the current window may have been preparing for it.
const PREPARATION: Span = Span::from_days(7);

/// One warning for each type that has no handler, at its first row.
pub(super) fn unknown_types(rows: &[Located], handlers: &Handlers) -> impl Iterator<Item = Remark> {
    let mut types = BTreeMap::new();
    for located in rows {
        types.entry(located.row.spec().kind.as_str()).or_insert((located, 0)).1 += 1;
    }
    let known = handlers.names().collect::<Vec<_>>().join(", ");
    types.into_iter().filter(|(kind, _)| !handlers.knows(kind)).map(move |(kind, (first, count))| {
        let rows = if count == 1 { "this row".into() } else { format!("its {count} rows") };
        first.place("type").remark(format!(
            "the type {kind:?} is unknown, so the generic handler runs {rows}; the types are {known}"
        ))
    })
}

pub(super) fn about(
    located: &Located,
    listed: &ListedActivity,
    scope: Scope,
    dates: &Dates,
) -> Vec<Remark> {
    let row = &located.row;
    let coming = row.windows(scope.from, dates).take(WINDOWS_TRIED).collect();
    let suspect = Suspect { row, coming, scope, dates };
    let mut warnings = Vec::new();
    let mut warn = |column, message: Option<String>| {
        warnings.extend(message.map(|message| located.place(column).remark(message)));
    };
    for (column, schedule) in [("start", row.start()), ("end", row.end())] {
        warn(column, also_unix_cron(schedule));
        warn(column, suspect.clock_change(schedule));
    }
    warn("end", listed.waiting.is_none().then(|| suspect.in_the_past()).flatten());
    warn("end", suspect.different_periods());
    for hook in row.hooks() {
        let messages = [
            also_unix_cron(&hook.when),
            suspect.clock_change(&hook.when),
            suspect.never_fires(hook),
        ];
        for message in messages {
            warn("cron", message.map(|message| format!("hook {:?}: {message}", hook.name)));
        }
    }
    warnings
}

fn also_unix_cron(schedule: &Schedule) -> Option<String> {
    let (unix, ours) = (schedule.unix_reading()?, schedule.describe());
    Some(format!(
        "this is read as days since opening ({ours}), but is also valid Unix cron ({unix}); \
         `open day N HH:MM` leaves no doubt"
    ))
}

struct Suspect<'a> {
    row: &'a Row,
    /// The first windows that end after the range begins.
    coming: Vec<Window>,
    scope: Scope,
    dates: &'a Dates,
}

impl Suspect<'_> {
    fn in_the_past(&self) -> Option<String> {
        let (from, zone) = (self.scope.from, &self.dates.zone);
        if !self.coming.is_empty() {
            return None;
        }
        Some(match self.row.windows(Time::EPOCH, self.dates).next() {
            Some(_) => format!("the row is wholly in the past: it is over by {}", zone.show(from)),
            None => "with these server dates the end is never after the start".to_owned(),
        })
    }

    fn different_periods(&self) -> Option<String> {
        let (start, end) = (self.row.start(), self.row.end());
        if end.relative().is_some() {
            return None;
        }
        let show = |time| self.dates.zone.show(time);
        let ignored_start = || {
            self.coming.iter().find_map(|window| {
                let inside =
                    start.next(window.start, self.dates).time().filter(|&at| at < window.end)?;
                let (inside, opened) = (show(inside), show(window.start));
                Some(format!(
                    "the start at {inside} falls inside the window that opens at {opened}"
                ))
            })
        };
        let idle_end = || {
            self.coming.windows(2).find_map(|pair| {
                let idle =
                    end.next(pair[0].end, self.dates).time().filter(|&at| at <= pair[1].start)?;
                Some(format!("the end at {} has nothing to end", show(idle)))
            })
        };
        let evidence = match (start.repeats(), end.repeats()) {
            (false, false) => None,
            (false, true) => Some("the end repeats, but the row opens only once".into()),
            (true, false) => Some(
                "the start repeats, but the row has one window, from the very first start".into(),
            ),
            (true, true) => ignored_start().or_else(idle_end),
        };
        evidence.map(|evidence| format!("start and end have different periods: {evidence}"))
    }

    fn never_fires(&self, hook: &Hook) -> Option<String> {
        let first = self.coming.first()?;
        let cleared = "it can never fire: it is due after the row's results are cleared";
        if let Some(offset) = hook.when.relative() {
            let too_late = |window: &Window| {
                offset.within(window.start, window.end, &self.dates.zone)
                    > window.end + self.row.keep()
            };
            return self.coming.iter().all(too_late).then(|| cleared.to_owned());
        }
        let since = self.scope.from.min(first.start - PREPARATION);
        let next = hook.when.next(since, self.dates);
        if next.waiting().is_some()
            || self.row.hook_times(hook, since, Time::MAX, self.dates).next().is_some()
        {
            return None;
        }
        Some(match (next.time(), hook.when.at_or_before(since, self.dates).time()) {
            (Some(_), _) => cleared.to_owned(),
            (None, Some(last)) => {
                format!("it can never fire again: its last time was {}", self.dates.zone.show(last))
            }
            (None, None) => "it can never fire: no day matches it".to_owned(),
        })
    }

    fn clock_change(&self, schedule: &Schedule) -> Option<String> {
        let (Scope { from, until, .. }, zone) = (self.scope, &self.dates.zone);
        let change = match schedule.relative() {
            None => schedule.clock_change(from, until, self.dates),
            Some(offset) => offset.clock_change(from, until, zone, |after| {
                let edges = self.row.windows(after - Span::from_micros(1), self.dates).take(2);
                edges
                    .map(|window| offset.edge(window.start, window.end))
                    .find(|&edge| edge >= after)
            }),
        };
        Some(match change? {
            ClockChange::Skipped { reading, fires } => {
                format!(
                    "daylight saving skips {reading}, so this time moves to {}",
                    zone.show(fires)
                )
            }
            ClockChange::Repeated { reading, fires } => {
                format!("daylight saving repeats {reading}; the first of the two counts ({fires})")
            }
        })
    }
}
