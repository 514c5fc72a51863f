//! A running fingerprint of everything that happened.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::random::scramble;

/// An order-sensitive 64-bit fingerprint. It tells runs apart; it does not resist forgery.
///
/// Each step is a bijection of the state, so once two runs differ in one word, no later shared
/// history can bring their digests back together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(u64);

impl Digest {
    /// For a word whose low bits are the ones that vary.
    #[inline]
    pub(crate) fn absorb(&mut self, word: u64) {
        self.0 =
            (self.0 ^ word).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(29).wrapping_add(1);
    }

    /// The state, for storing.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    pub fn from_bits(bits: u64) -> Digest {
        Digest(bits)
    }

    /// The fingerprint of one value.
    #[inline]
    pub fn of(value: &impl Hash) -> u64 {
        let mut digest = Digest::default();
        digest.add(value);
        digest.finish()
    }

    #[inline]
    pub fn add(&mut self, value: &impl Hash) {
        value.hash(self);
    }
}

impl Hasher for Digest {
    fn finish(&self) -> u64 {
        scramble(self.0)
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, tail) = bytes.as_chunks();
        for word in words {
            self.write_u64(u64::from_le_bytes(*word));
        }
        self.write_u64(tail.iter().fold(1, |word, byte| word << 8 | u64::from(*byte)));
    }

    /// Scrambled first: a product spreads a difference only upwards, so one in a word's top bits
    /// could be cancelled by the next word.
    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.absorb(scramble(word));
    }

    #[inline]
    fn write_u8(&mut self, word: u8) {
        self.absorb(word.into());
    }

    #[inline]
    fn write_u16(&mut self, word: u16) {
        self.absorb(word.into());
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.absorb(word.into());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.absorb(word as u64);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.finish())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Digest;

    #[test]
    fn keys_that_differ_only_in_a_number_get_different_fingerprints() {
        for padding in 0..8 {
            let key =
                |player| format!("s1/championship/1803830400/0/{:padding$}entered/{player}", "");
            let fingerprints: BTreeSet<u64> =
                (90_000..110_000).map(|player| Digest::of(&key(player))).collect();
            assert_eq!(fingerprints.len(), 20_000);
        }
    }
}
