//! The months of 1970 to 2199, numbered in one run and looked up in a table.

use crate::time::YEARS;

pub(super) const YEAR_COUNT: u32 = (*YEARS.end() - *YEARS.start() + 1) as u32;
const MONTH_COUNT: usize = YEAR_COUNT as usize * 12;

/// The days in each month of a leap year.
pub(super) const LONGEST: [u32; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// The day, since 1970, on which each month begins; and last the day after them all.
static FIRST_DAYS: [u32; MONTH_COUNT + 1] = {
    let mut first_days = [0; MONTH_COUNT + 1];
    let mut month = 0;
    while month < MONTH_COUNT {
        let year = *YEARS.start() as usize + month / 12;
        let leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let missing = (month % 12 == 1 && !leap) as u32;
        first_days[month + 1] = first_days[month] + LONGEST[month % 12] - missing;
        month += 1;
    }
    first_days
};

pub(super) const DAY_COUNT: u32 = FIRST_DAYS[MONTH_COUNT];

/// Months since January 1970.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Month(u32);

impl Month {
    /// Both count from zero.
    #[inline]
    pub fn new(year: u32, month_of_year: u32) -> Month {
        Month(year * 12 + month_of_year)
    }

    /// `day` must be under [`DAY_COUNT`].
    #[inline]
    pub fn containing(day: u32) -> Month {
        // 4,800 months have 146,097 days. Half a month early, the guess is right or one too low.
        let guess = day.saturating_sub(15) * 4_800 / 146_097;
        Month(guess + u32::from(day >= FIRST_DAYS[guess as usize + 1]))
    }

    #[inline]
    pub fn year(self) -> u32 {
        self.0 / 12
    }

    #[inline]
    pub fn of_year(self) -> u32 {
        self.0 % 12
    }

    #[inline]
    pub fn first_day(self) -> u32 {
        FIRST_DAYS[self.0 as usize]
    }

    #[inline]
    pub fn length(self) -> u32 {
        FIRST_DAYS[self.0 as usize + 1] - self.first_day()
    }

    /// The weekday of the first, with Sunday as 0. 1970 began on a Thursday.
    #[inline]
    pub fn first_weekday(self) -> u32 {
        (self.first_day() + 4) % 7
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
            let day0 = day - month.first_day();
            let ours = (month.year() as i32 + 1970, month.of_year(), day0);
            assert_eq!(ours, (date.year(), date.month0(), date.day0()));
            assert_eq!((month.first_weekday() + day0) % 7, date.weekday().num_days_from_sunday());
        }
    }
}
