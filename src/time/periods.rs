//! A zone's history as a table of periods, so that finding an offset is one look-up.

use jiff::tz::TimeZone;

use super::Time;

/// The table covers 1970 to 2203, in steps of 2^22 seconds (48 days).
const STEP_BITS: u32 = 22;
const STEPS: usize = 1_756;

/// A stretch of time in which a zone keeps one offset. Everything is in seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Period {
    pub start: i64,
    /// Excluded; `i64::MAX` if the clocks never change again.
    pub end: i64,
    pub offset: i64,
    /// The offset until `start`. If it was smaller, readings were skipped; if larger, they repeat.
    pub offset_before: i64,
}

pub(super) struct Periods {
    rules: TimeZone,
    periods: Vec<Period>,
    /// For each step, the period in which it begins.
    index: Vec<u16>,
    /// The last of `periods`. Most zones have stopped changing, and need no look-up at all.
    last: Period,
}

impl Periods {
    pub fn new(rules: TimeZone) -> Periods {
        let mut periods = Vec::new();
        let mut period = Period::containing(0, &rules);
        let mut index = Vec::with_capacity(STEPS);
        for step in 0..=STEPS as i64 {
            while period.end <= step << STEP_BITS {
                periods.push(period);
                period = Period::containing(period.end, &rules);
            }
            index.push(periods.len() as u16);
        }
        // The step past the last was only there to bring in every period of the last.
        index.pop();
        periods.push(period);
        Periods { rules, periods, index, last: period }
    }

    pub fn name(&self) -> &str {
        self.rules.iana_name().unwrap_or("UTC")
    }

    #[inline]
    pub fn offset_for_good(&self, secs: i64) -> Option<i64> {
        (self.last.start <= secs && self.last.end == i64::MAX).then_some(self.last.offset)
    }

    #[inline]
    pub fn containing(&self, secs: i64) -> Period {
        if (self.last.start..self.last.end).contains(&secs) {
            return self.last;
        }
        let Some(&first) = self.index.get((secs >> STEP_BITS) as usize) else {
            return Period::containing(secs, &self.rules);
        };
        let mut position = usize::from(first);
        while self.periods[position].end <= secs {
            position += 1;
        }
        self.periods[position]
    }
}

impl Period {
    #[cold]
    fn containing(secs: i64, rules: &TimeZone) -> Period {
        let instant = |secs: i64| Time::from_secs(secs).to_jiff();
        let offset_at = |secs: i64| i64::from(rules.to_offset(instant(secs)).seconds());
        let began = rules.preceding(instant(secs + 1)).next();
        let ends = rules.following(instant(secs)).next();
        let start = began.map_or(-Time::MAX.secs(), |change| change.timestamp().as_second());
        Period {
            start,
            end: ends
                .map(|change| change.timestamp().as_second())
                .filter(|&end| end > secs)
                .unwrap_or(i64::MAX),
            offset: offset_at(secs),
            offset_before: offset_at(start - 1),
        }
    }
}
