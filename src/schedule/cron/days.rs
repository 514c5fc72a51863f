//! Which days of a month match: the two day fields, with `L`, `W` and `#`.

use super::field::{DAY_OF_MONTH, Names, WEEKDAY};
use super::month::Month;
use crate::schedule::ScheduleError;

const SUNDAY: u32 = 0;
const SATURDAY: u32 = 6;
/// Times a set of weekdays, this repeats it over six weeks.
const SIX_WEEKS: u64 = 1 | 1 << 7 | 1 << 14 | 1 << 21 | 1 << 28 | 1 << 35;

/// Days count from 0, the first of the month, and weekdays from 0, Sunday.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Days {
    OfMonth(u64),
    OfWeek(u64),
    /// `L-3`
    BeforeLast(u32),
    /// `15W`
    WorkdayNear(u32),
    /// `L-3W`
    WorkdayNearBeforeLast(u32),
    /// `FRI#3`, with `week` from 0.
    Nth {
        weekday: u32,
        week: u32,
    },
    /// `FRIL`
    Last {
        weekday: u32,
    },
}

impl Days {
    pub const EVERY: Days = Days::OfMonth(DAY_OF_MONTH.all());

    #[inline]
    pub fn of_month(text: &[u8]) -> Result<Days, ScheduleError> {
        if !text.starts_with(b"l") && !text.ends_with(b"w") {
            return DAY_OF_MONTH.set(text, Names::Short).map(Days::OfMonth);
        }
        let before_last = |offset| DAY_OF_MONTH.count(offset, "days before the last", 0..=30);
        match text {
            b"l" => Ok(Days::BeforeLast(0)),
            b"lw" => Ok(Days::WorkdayNearBeforeLast(0)),
            [b'l', b'-', offset @ .., b'w'] => before_last(offset).map(Days::WorkdayNearBeforeLast),
            [b'l', b'-', offset @ ..] => before_last(offset).map(Days::BeforeLast),
            [day @ .., b'w'] => DAY_OF_MONTH.single(day, Names::Short).map(Days::WorkdayNear),
            _ => Err(DAY_OF_MONTH.unreadable(text)),
        }
    }

    #[inline]
    pub fn of_week(text: &[u8], names: Names) -> Result<Days, ScheduleError> {
        match text {
            b"l" => Ok(Days::OfWeek(1 << SATURDAY)),
            [weekday @ .., b'l'] => Ok(Days::Last { weekday: WEEKDAY.single(weekday, names)? }),
            [weekday @ .., b'#', week] => Ok(Days::Nth {
                weekday: WEEKDAY.single(weekday, names)?,
                week: WEEKDAY.count(&[*week], "the week after `#`", 1..=5)? - 1,
            }),
            _ => match WEEKDAY.set(text, names)? {
                set if set == WEEKDAY.all() => Ok(Days::EVERY),
                set => Ok(Days::OfWeek(set)),
            },
        }
    }

    /// The fewest days that a month must have for one of them to match.
    pub fn shortest_month(self) -> u32 {
        match self {
            Days::OfMonth(set) => set.trailing_zeros() + 1,
            Days::BeforeLast(n) | Days::WorkdayNear(n) | Days::WorkdayNearBeforeLast(n) => n + 1,
            Days::OfWeek(_) | Days::Nth { .. } | Days::Last { .. } => 1,
        }
    }

    /// The days of a month that match, as a set.
    #[inline]
    pub fn within(self, month: &Month) -> u64 {
        let (length, first_weekday) = (u32::from(month.length), u32::from(month.first_weekday));
        let first_of = |weekday| (weekday + 7 - first_weekday) % 7;
        let set = match self {
            Days::OfMonth(set) => set,
            Days::OfWeek(set) => (set * SIX_WEEKS) >> first_weekday,
            Days::BeforeLast(days) => 1 << (length - 1) >> days,
            Days::WorkdayNear(day) if day < length => 1 << workday_near(day, month),
            Days::WorkdayNearBeforeLast(days) if days < length => {
                1 << workday_near(length - 1 - days, month)
            }
            Days::WorkdayNear(_) | Days::WorkdayNearBeforeLast(_) => 0,
            Days::Nth { weekday, week } => 1 << (first_of(weekday) + 7 * week),
            Days::Last { weekday } => {
                let fifth = first_of(weekday) + 28;
                1 << if fifth < length { fifth } else { fifth - 7 }
            }
        };
        set & ((1 << length) - 1)
    }
}

/// The nearest Monday to Friday that is in the same month.
fn workday_near(day: u32, month: &Month) -> u32 {
    match (u32::from(month.first_weekday) + day) % 7 {
        SATURDAY if day == 0 => day + 2,
        SATURDAY => day - 1,
        SUNDAY if day + 1 == u32::from(month.length) => day - 2,
        SUNDAY => day + 1,
        _ => day,
    }
}
