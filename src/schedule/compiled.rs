//! A compiled expression, whatever its form.

use std::sync::Arc;
use std::{fmt, iter};

use super::cron::Cron;
use super::server_day::ServerDay;
use super::{Anchor, Dates, Fire, Relative};
use crate::time::{Local, Span, Time};

const TICK: Span = Span::from_micros(1);

/// The fire times of a form of your own. See [`Schedule::custom`].
pub trait Fires: Send + Sync + 'static {
    /// The first fire strictly after `after`. The answer must depend on the arguments alone.
    fn next(&self, after: Time, dates: &Dates) -> Fire;

    /// The schedule in words. Two custom schedules with the same words count as equal.
    fn describe(&self) -> String;

    /// Whether it can fire more than once.
    fn repeats(&self) -> bool {
        true
    }
}

/// An expression, compiled once by a [`Chain`](super::Chain). Cloning is cheap.
#[derive(Clone, PartialEq)]
pub struct Schedule(pub(super) Arc<Form>);

#[derive(PartialEq)]
pub(super) enum Form {
    Cron(Cron),
    Reading(Local),
    Instant(Time),
    ServerDay(ServerDay),
    Relative(Relative),
    Custom(Box<dyn Fires>),
}

impl PartialEq for dyn Fires {
    fn eq(&self, other: &dyn Fires) -> bool {
        self.describe() == other.describe()
    }
}

impl From<Form> for Schedule {
    #[inline]
    fn from(form: Form) -> Schedule {
        Schedule(Arc::new(form))
    }
}

impl Schedule {
    /// Wraps fire times of your own, for a [`Parser`](super::Parser) to return.
    ///
    /// ```
    /// use liveops_sim::schedule::{Dates, Fire, Fires, Schedule};
    /// use liveops_sim::time::{Time, Zone};
    ///
    /// struct EveryNinetySeconds;
    ///
    /// impl Fires for EveryNinetySeconds {
    ///     fn next(&self, after: Time, _: &Dates) -> Fire {
    ///         Fire::At(Time::from_secs((after.secs().div_euclid(90) + 1) * 90))
    ///     }
    ///
    ///     fn describe(&self) -> String {
    ///         "every 90 seconds".into()
    ///     }
    /// }
    ///
    /// let schedule = Schedule::custom(EveryNinetySeconds);
    /// let previous = schedule.previous(Time::from_secs(1_000), &Dates::new(Zone::utc()));
    /// assert_eq!(previous, Fire::At(Time::from_secs(990)));
    /// ```
    pub fn custom(fires: impl Fires) -> Schedule {
        Form::Custom(Box::new(fires)).into()
    }

    /// The first fire strictly after an instant.
    #[inline]
    pub fn next(&self, after: impl Into<Time>, dates: &Dates) -> Fire {
        self.0.next(after.into(), dates)
    }

    /// The last fire strictly before an instant, from 1970 on.
    pub fn previous(&self, before: impl Into<Time>, dates: &Dates) -> Fire {
        let before = before.into().min(Time::MAX);
        let first_after = |after: Time| self.next(after, dates).filter(|fire| fire < before);
        // Look back ever further, to just over the periods that schedules tend to have.
        let lookbacks = [1, 60, 3_600, 90_000, 700_000, 2_700_000, 32_000_000].map(Span::from_secs);
        let lookbacks = if self.repeats() { &lookbacks[..] } else { &[] };
        let probes = lookbacks.iter().map(|&span| before - span - TICK);
        let dawn = Time::EPOCH - Span::from_days(1);
        let mut none_after = before;
        for probe in probes.filter(|&probe| probe > dawn).chain([dawn]) {
            match first_after(probe) {
                Fire::At(fire) => return Fire::At(bisect(fire, none_after, first_after)),
                Fire::Never => none_after = probe,
                waiting @ Fire::Waiting(_) => return waiting,
            }
        }
        Fire::Never
    }

    #[inline]
    pub fn at_or_after(&self, time: impl Into<Time>, dates: &Dates) -> Fire {
        self.next(time.into() - TICK, dates)
    }

    pub fn at_or_before(&self, time: impl Into<Time>, dates: &Dates) -> Fire {
        self.previous(time.into() + TICK, dates)
    }

    /// Every fire after an instant, in order.
    pub fn fires(&self, after: impl Into<Time>, dates: &Dates) -> impl Iterator<Item = Time> {
        let mut last = after.into();
        iter::from_fn(move || self.next(last, dates).time().inspect(|&fire| last = fire))
    }

    /// Whether it can fire more than once for the same [`Dates`].
    pub fn repeats(&self) -> bool {
        match &*self.0 {
            Form::Cron(cron) => cron.repeats(),
            Form::Custom(fires) => fires.repeats(),
            Form::Reading(_) | Form::Instant(_) | Form::ServerDay(_) | Form::Relative(_) => false,
        }
    }

    /// The date that a built-in form counts from.
    pub fn anchor(&self) -> Option<Anchor> {
        match &*self.0 {
            Form::ServerDay(day) => Some(day.anchor()),
            Form::Relative(relative) => Some(relative.anchor()),
            _ => None,
        }
    }

    /// The offset, if the schedule counts from a window's start or end. Without a window, such a
    /// schedule answers [`Fire::Waiting`].
    #[inline]
    pub fn relative(&self) -> Option<Relative> {
        match *self.0 {
            Form::Relative(relative) => Some(relative),
            _ => None,
        }
    }

    /// If a server day was written in a way that is also Unix cron, what it would mean there.
    pub fn unix_reading(&self) -> Option<String> {
        match &*self.0 {
            Form::ServerDay(day) => day.unix_reading(),
            _ => None,
        }
    }

    /// The schedule in words.
    pub fn describe(&self) -> String {
        match &*self.0 {
            Form::Cron(cron) => cron.describe(),
            Form::Reading(local) => format!("once, at {local}"),
            Form::Instant(time) => format!("once, at {time}"),
            Form::ServerDay(day) => day.describe(),
            Form::Relative(relative) => relative.describe(),
            Form::Custom(fires) => fires.describe(),
        }
    }
}

impl Form {
    #[inline]
    fn next(&self, after: Time, dates: &Dates) -> Fire {
        let fire = match self {
            Form::Cron(cron) => return cron.next(after, &dates.zone).into(),
            Form::Reading(local) => Fire::At(dates.zone.instant(*local)),
            Form::Instant(time) => Fire::At(*time),
            Form::ServerDay(day) => day.fire(dates),
            Form::Relative(relative) => Fire::Waiting(relative.anchor()),
            Form::Custom(fires) => fires.next(after, dates),
        };
        // This also keeps a caller's faulty schedule from spinning whoever follows it.
        fire.filter(|fire| fire > after)
    }
}

/// The last fire, given one fire and an instant after which there is none.
fn bisect(mut fire: Time, mut none_after: Time, first_after: impl Fn(Time) -> Fire) -> Time {
    while let Fire::At(later) = first_after(fire) {
        let middle = later + (none_after - later).max(Span::ZERO) / 2;
        match first_after(middle) {
            Fire::At(latest) => fire = latest,
            _ => (fire, none_after) = (later, middle),
        }
    }
    fire
}

impl fmt::Debug for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Schedule").field(&self.describe()).finish()
    }
}
