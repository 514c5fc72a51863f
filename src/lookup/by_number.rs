//! Hash tables for keys that are one number, and tend to be used in order.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use rustc_hash::FxBuildHasher;

/// A batch of 200,000 assets walks through such a table, and does not jump about in it.
pub(crate) type ByNumber<K, V> = HashMap<K, V, BuildHasherDefault<Neighbours>>;

pub(crate) type Numbers<K> = HashSet<K, BuildHasherDefault<Neighbours>>;

/// Scatters blocks of eight numbers, and keeps those of a block side by side.
#[derive(Default)]
pub(crate) struct Neighbours(u64);

impl Hasher for Neighbours {
    /// The table takes a slot from the low bits and a tag from the top seven, so both must differ.
    #[inline]
    fn finish(&self) -> u64 {
        FxBuildHasher.hash_one(self.0 / 8).wrapping_add(self.0 % 8 * (1 << 57 | 1))
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a key is a u32 or a u64");
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.0 = number.into();
    }

    #[inline]
    fn write_u64(&mut self, number: u64) {
        self.0 = number;
    }
}
