//! Which days of a month match: the two day fields, with `L`, `W` and `#`.

use super::field::{DAY_OF_MONTH, Names, WEEKDAY};
use super::month::Shape;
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

    pub fn by_shape(self) -> DaysByShape {
        let allowed = if let Days::OfMonth(set) = self { set as u32 } else { u32::MAX };
        DaysByShape { allowed, row: &TABLE[self.row()] }
    }

    /// Sets of days of the month are too many to list, so they share the row of every day.
    const fn row(self) -> usize {
        (match self {
            Days::OfMonth(_) => 0,
            Days::OfWeek(set) => set as u32,
            Days::BeforeLast(days) => 128 + days,
            Days::WorkdayNear(day) => 160 + day,
            Days::WorkdayNearBeforeLast(days) => 192 + days,
            Days::Nth { weekday, week } => 224 + 8 * week + weekday,
            Days::Last { weekday } => 264 + weekday,
        }) as usize
    }

    const fn of_row(row: u32) -> Days {
        match row {
            0 => Days::EVERY,
            1..128 => Days::OfWeek(row as u64),
            128..160 => Days::BeforeLast(row % 32),
            160..192 => Days::WorkdayNear(row % 32),
            192..224 => Days::WorkdayNearBeforeLast(row % 32),
            224..264 => Days::Nth { weekday: row % 8, week: (row - 224) / 8 },
            264.. => Days::Last { weekday: row % 8 },
        }
    }

    /// The days that match in a month of this shape, as a set.
    const fn within(self, shape: Shape) -> u32 {
        let length = shape.length();
        let set = match self {
            Days::OfMonth(set) => set,
            Days::OfWeek(set) => (set * SIX_WEEKS) >> shape.first_weekday(),
            Days::BeforeLast(days) => 1 << (length - 1) >> days,
            Days::WorkdayNear(day) if day < length => 1 << workday_near(day, shape),
            Days::WorkdayNearBeforeLast(days) if days < length => {
                1 << workday_near(length - 1 - days, shape)
            }
            Days::WorkdayNear(_) | Days::WorkdayNearBeforeLast(_) => 0,
            Days::Nth { weekday, week } => 1 << (shape.first(weekday) + 7 * week),
            Days::Last { weekday } => {
                let fifth = shape.first(weekday) + 28;
                1 << if fifth < length { fifth } else { fifth - 7 }
            }
        };
        set as u32 & ((1 << length) - 1)
    }
}

/// The nearest Monday to Friday that is in the same month.
const fn workday_near(day: u32, shape: Shape) -> u32 {
    match (shape.first_weekday() + day) % 7 {
        SATURDAY if day == 0 => day + 2,
        SATURDAY => day - 1,
        SUNDAY if day + 1 == shape.length() => day - 2,
        SUNDAY => day + 1,
        _ => day,
    }
}

/// [`Days`], worked out for every shape of month when the program is compiled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct DaysByShape {
    allowed: u32,
    row: &'static [u32; Shape::COUNT],
}

impl DaysByShape {
    #[inline]
    pub fn within(self, shape: Shape) -> u64 {
        (self.allowed & self.row[shape.index()]).into()
    }
}

const ROWS: usize = Days::Last { weekday: SATURDAY }.row() + 1;

static TABLE: [[u32; Shape::COUNT]; ROWS] = {
    let mut table = [[0; Shape::COUNT]; ROWS];
    let mut cell = 0;
    while cell < ROWS * Shape::COUNT {
        let (row, column) = (cell / Shape::COUNT, cell % Shape::COUNT);
        let days = Days::of_row(row as u32);
        assert!(days.row() == row);
        table[row][column] = days.within(Shape::at(column));
        cell += 1;
    }
    table
};
