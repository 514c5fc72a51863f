//! A row's windows, from its start and its end.

use std::iter::successors;

use super::{RowSpec, TICK, Window};
use crate::events::Text;
use crate::lookup::Lookup;
use crate::schedule::{Anchor, Dates, Fire, Schedule};
use crate::time::{Span, Time};

/// Before any schedule fires.
const DAWN: Time = Time::from_secs(-2 * 86_400);

/// Rows are tried out from here (2026), so that whether one is valid does not depend on the day.
pub(super) const TRIAL_START: Time = Time::from_secs(1_767_225_600);

/// How many starts a relative end is tried on: a few, or over a year's worth if it comes close.
const TRIALS_LOOSE: usize = 64;
const TRIALS_TIGHT: usize = 1_024;

/// A column, and what is wrong with it.
pub(super) type Flaw = (&'static str, String);

/// The starts and ends that one table has had tried out. A trial can take a thousand fires, and a
/// table's rows share a few rhythms.
#[derive(Default)]
pub(crate) struct Trials(Lookup<[Text; 2], (Timing, Option<Flaw>)>);

impl Trials {
    /// `timing` is what the row's cells compile to. Rows that are written alike end up sharing one.
    pub(super) fn flaw(
        &mut self,
        spec: &RowSpec,
        timing: &mut Timing,
        dates: &Dates,
    ) -> Option<Flaw> {
        let cells = [spec.start.clone(), spec.end.clone()];
        let (first, flaw) =
            self.0.entry(cells).or_insert_with(|| (timing.clone(), timing.flaw(dates)));
        timing.clone_from(first);
        flaw.clone()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Timing {
    pub start: Schedule,
    pub end: Schedule,
}

impl Timing {
    /// The first window that ends after `time`.
    pub fn window_after(&self, time: Time, dates: &Dates) -> Option<Window> {
        if self.end.relative().is_some() {
            let latest = self.start.at_or_before(time, dates).time();
            let latest = latest.and_then(|start| self.window_from(start, dates));
            return latest
                .filter(|window| window.end > time)
                .or_else(|| self.window_from(time + TICK, dates));
        }
        // No window spans a fire of the end, so the chain of windows can be picked up at any one.
        self.window_from(self.end.at_or_before(time, dates).time().unwrap_or(DAWN), dates)
    }

    pub fn window_at(&self, time: Time, dates: &Dates) -> Option<Window> {
        self.window_after(time, dates).filter(|window| window.contains(time))
    }

    /// The first window that ends after `time` and does not start before `spent_before`.
    pub fn unspent(&self, time: Time, spent_before: Time, dates: &Dates) -> Option<Window> {
        let window = self.window_after(time.max(spent_before), dates)?;
        if window.start < spent_before { self.window_from(window.end, dates) } else { Some(window) }
    }

    /// `first` and the windows that follow it.
    pub fn onwards(&self, first: Option<Window>, dates: &Dates) -> impl Iterator<Item = Window> {
        successors(first, |window| self.unspent(window.end, window.end, dates))
    }

    /// The window of the first start at or after `boundary`, which no window may span.
    fn window_from(&self, boundary: Time, dates: &Dates) -> Option<Window> {
        let start = self.start.at_or_after(boundary, dates).time()?;
        let end = match self.end.relative() {
            // An overlap that the trials did not reach is cut short.
            Some(offset) => (offset.from(start, &dates.zone))
                .min(self.start.next(start, dates).time().unwrap_or(Time::MAX)),
            None => self.end.next(start, dates).time()?,
        };
        (start < end).then_some(Window { start, end })
    }

    /// Why no date of the server's could give this a window, or why its windows overlap.
    fn flaw(&self, dates: &Dates) -> Option<Flaw> {
        let anchors = [self.start.anchor(), self.end.anchor()];
        let mut dates = dates.clone();
        match anchors {
            // Any date shows whether the end comes after the start.
            [Some(Anchor::Merge), Some(Anchor::Merge)] => dates.merged = Some(TRIAL_START),
            [Some(Anchor::Opening), Some(Anchor::Opening)] => dates.opened = Some(TRIAL_START),
            _ if anchors.contains(&Some(Anchor::Merge)) => return None,
            _ => {}
        }
        let first = match self.start.next(DAWN, &dates) {
            Fire::At(first) => first,
            Fire::Never => return Some(("start", "it never fires".into())),
            Fire::Waiting(_) => return None,
        };
        let waiting = matches!(self.end.next(first, &dates), Fire::Waiting(_));
        if self.window_from(first, &dates).is_none() && (!waiting || self.end.relative().is_some())
        {
            return Some(("end", "it is never after the start, so the row has no window".into()));
        }
        self.overlap(&dates).map(|cause| ("end", cause))
    }

    fn overlap(&self, dates: &Dates) -> Option<String> {
        let offset = self.end.relative()?;
        let from =
            if self.start.next(TRIAL_START, dates) == Fire::Never { DAWN } else { TRIAL_START };
        let mut starts = self.start.fires(from, dates);
        let (mut start, mut tight) = (starts.next()?, false);
        for (trial, next) in starts.take(TRIALS_TIGHT).enumerate() {
            let end = offset.from(start, &dates.zone);
            let slack = next - end;
            if slack < Span::ZERO {
                let [start, end, next] = [start, end, next].map(|time| dates.zone.show(time));
                return Some(format!(
                    "it passes the next start: the window from {start} would run to {end}, and the \
                     next starts at {next}"
                ));
            }
            tight |= slack < end - start;
            if trial >= TRIALS_LOOSE && !tight {
                break;
            }
            start = next;
        }
        None
    }
}
