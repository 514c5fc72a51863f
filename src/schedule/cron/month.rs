//! The months of 1970 to 2199, numbered in one run and looked up in a table.

use crate::time::YEARS;

pub(super) const YEAR_COUNT: u32 = (*YEARS.end() - *YEARS.start() + 1) as u32;
const MONTH_COUNT: usize = YEAR_COUNT as usize * 12;

/// The days in each month of a leap year.
pub(super) const LONGEST: [u32; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// Every month, and the one after them all.
static MONTHS: [Month; MONTH_COUNT + 1] = {
    // 1970 began on a Thursday.
    let first = Month { first_day: 0, shape: Shape::new(31, 4), year: 0, of_year: 0 };
    let mut months = [first; MONTH_COUNT + 1];
    let mut index = 0;
    while index < MONTH_COUNT {
        months[index + 1] = months[index].following();
        index += 1;
    }
    months
};

pub(super) const DAY_COUNT: u32 = MONTHS[MONTH_COUNT].first_day;

/// Days and years count from 1970, months from January and weekdays from Sunday, all from zero.
#[derive(Clone, Copy)]
pub(super) struct Month {
    pub first_day: u32,
    pub shape: Shape,
    pub year: u8,
    pub of_year: u8,
}

impl Month {
    #[inline]
    pub fn new(year: u32, of_year: u32) -> &'static Month {
        &MONTHS[(year * 12 + of_year) as usize]
    }

    /// `day` must be under [`DAY_COUNT`].
    #[inline]
    pub fn containing(day: u32) -> &'static Month {
        // A month is 2^16 / 2,153.18 days. A week early, the guess is right or one too low.
        let guess = ((day * 2_153).saturating_sub(1 << 14) >> 16) as usize;
        &MONTHS[guess + usize::from(day >= MONTHS[guess + 1].first_day)]
    }

    const fn following(self) -> Month {
        let (year, of_year) = (self.year + self.of_year / 11, (self.of_year + 1) % 12);
        let number = *YEARS.start() + year as i64;
        let leap = number % 4 == 0 && (number % 100 != 0 || number % 400 == 0);
        let length = LONGEST[of_year as usize] - (of_year == 1 && !leap) as u32;
        let shape = Shape::new(length, (self.shape.first_weekday() + self.shape.length()) % 7);
        Month { first_day: self.first_day + self.shape.length(), shape, year, of_year }
    }
}

/// A month's length and first weekday, which are all that the day fields ask of it.
#[derive(Clone, Copy)]
pub(super) struct Shape(u8);

impl Shape {
    /// With a spare weekday, so that an index needs no check.
    pub const COUNT: usize = 4 * 8;

    const fn new(length: u32, first_weekday: u32) -> Shape {
        Shape((4 * first_weekday + length - 28) as u8)
    }

    pub const fn at(index: usize) -> Shape {
        Shape(index as u8)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize % Shape::COUNT
    }

    pub const fn length(self) -> u32 {
        28 + self.0 as u32 % 4
    }

    pub const fn first_weekday(self) -> u32 {
        self.0 as u32 / 4
    }

    /// The first day that is this weekday.
    pub const fn first(self, weekday: u32) -> u32 {
        (weekday + 7 - self.first_weekday()) % 7
    }
}

#[cfg(test)]
mod tests {
    use chrono::{Datelike, NaiveDate};

    use super::*;

    #[test]
    fn the_table_agrees_with_chrono_on_every_day() {
        let dates = NaiveDate::from_ymd_opt(1970, 1, 1).unwrap().iter_days();
        for (day, date) in (0..DAY_COUNT).zip(dates) {
            let month = Month::containing(day);
            let day0 = day - month.first_day;
            let ours = (i32::from(month.year) + 1970, month.of_year.into(), day0);
            assert_eq!(ours, (date.year(), date.month0(), date.day0()));
            assert_eq!(
                (month.shape.first_weekday() + day0) % 7,
                date.weekday().num_days_from_sunday()
            );
        }
    }
}
