//! A set of years, which is too wide for one word.

use super::first_from;
use super::month::YEAR_COUNT;

/// Bit 0 is 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Years([u64; 4]);

impl Years {
    pub const NONE: Years = Years([0; 4]);
    pub const ALL: Years = Years([!0, !0, !0, (1 << (YEAR_COUNT - 192)) - 1]);

    pub fn insert(&mut self, year: u32) {
        self.0[year as usize / 64] |= 1 << (year % 64);
    }

    #[inline]
    pub fn contains(&self, year: u32) -> bool {
        self.0[year as usize / 64] >> (year % 64) & 1 == 1
    }

    #[inline]
    pub fn first_from(&self, mut year: u32) -> Option<u32> {
        loop {
            let word = year / 64;
            match first_from(*self.0.get(word as usize)?, year % 64) {
                Some(bit) => return Some(word * 64 + bit),
                None => year = (word + 1) * 64,
            }
        }
    }

    pub fn members(&self) -> impl Iterator<Item = u32> {
        std::iter::successors(self.first_from(0), |year| self.first_from(year + 1))
    }
}
