//! A running fingerprint of everything that happened.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::random::{GOLDEN_RATIO, Seed, scramble};

const MULTIPLIER: u64 = 0xD6E8_FEB8_6659_FD93;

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
        self.0 = (self.0 ^ word).wrapping_mul(MULTIPLIER).rotate_left(29).wrapping_add(1);
    }

    /// The state, for storing.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    pub fn from_bits(bits: u64) -> Digest {
        Digest(bits)
    }

    /// A fingerprint that can be taken when the program is compiled.
    pub(crate) const fn of_name(name: &str) -> u64 {
        Seed(0).named(name).0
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

/// Hashes one value with a multiplication a word. Folding the product spreads a difference both ways.
struct Quick(u64);

impl Digest {
    /// Several times faster than [`Digest::add`], whose results are stored and so cannot change.
    #[inline]
    pub fn add_quickly(&mut self, value: &impl Hash) {
        let mut quick = Quick(GOLDEN_RATIO);
        value.hash(&mut quick);
        self.absorb(quick.0);
    }
}

impl Hasher for Quick {
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        write_words(self, bytes);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word) * u128::from(MULTIPLIER);
        self.0 = (product >> 64) as u64 ^ product as u64;
    }

    #[inline]
    fn write_u8(&mut self, word: u8) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_u16(&mut self, word: u16) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}

impl Hasher for Digest {
    fn finish(&self) -> u64 {
        scramble(self.0)
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        write_words(self, bytes);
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

#[inline]
fn write_words(hasher: &mut impl Hasher, bytes: &[u8]) {
    let (words, tail) = bytes.as_chunks();
    for word in words {
        hasher.write_u64(u64::from_le_bytes(*word));
    }
    hasher.write_u64(1 << (8 * tail.len()) | big_endian(tail));
}

/// Up to seven bytes as one number, by loads that may overlap: a loop's end would be mispredicted.
#[inline]
fn big_endian(bytes: &[u8]) -> u64 {
    let at = |index: usize| u64::from(bytes[index]) << (8 * (bytes.len() - 1 - index));
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(first), Some(last)) => {
            let [first, last] = [first, last].map(|four| u64::from(u32::from_be_bytes(*four)));
            first << (8 * (bytes.len() - 4)) | last
        }
        _ if bytes.is_empty() => 0,
        _ => at(0) | at(bytes.len() / 2) | at(bytes.len() - 1),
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
    fn a_tail_of_any_length_is_read_in_order() {
        for len in 0..8 {
            assert_eq!(
                super::big_endian(&[1, 2, 3, 4, 5, 6, 7][..len]),
                0x01_0203_0405_0607 >> (8 * (7 - len))
            );
        }
    }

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
