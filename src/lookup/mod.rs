//! Hash tables that are safe in a deterministic program.

mod by_number;
#[cfg(feature = "harness")]
mod literals;
mod ordered;

use std::collections::HashMap;

pub(crate) use self::by_number::{ByNumber, Numbers};
#[cfg(feature = "harness")]
pub(crate) use self::literals::Places;
pub(crate) use self::ordered::Ordered;

/// A hash map with a fixed hasher. Clippy forbids iterating it; [`sorted`] is the way round.
pub type Lookup<K, V> = rustc_hash::FxHashMap<K, V>;

/// A hash set with a fixed hasher.
pub type LookupSet<K> = rustc_hash::FxHashSet<K>;

/// For a million large values: a [`Lookup`]'s empty slots would be as large as the full ones.
pub(crate) type Packed<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

/// What a table of 16 slots holds.
pub(crate) const FEW: usize = 14;

/// For a short-lived map that usually gets a few entries, and would otherwise grow twice for them.
pub(crate) fn roomy<K, V, S: Default>() -> HashMap<K, V, S> {
    HashMap::with_capacity_and_hasher(FEW, S::default())
}

/// The entries of a map in key order.
pub fn sorted<K: Ord + Copy, V>(map: &HashMap<K, V, impl Sized>) -> Vec<(K, &V)> {
    let mut entries: Vec<(K, &V)> = in_any_order(map).map(|(key, value)| (*key, value)).collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    entries
}

/// For work whose result is the same in any order.
#[expect(clippy::disallowed_methods, reason = "the caller answers for the order")]
pub(crate) fn in_any_order<K, V, S>(map: &HashMap<K, V, S>) -> impl Iterator<Item = (&K, &V)> {
    map.iter()
}

/// Changes each value by itself.
#[expect(clippy::disallowed_methods, reason = "no value sees another")]
pub(crate) fn change_each<K, V>(map: &mut Lookup<K, V>, change: impl Fn(&mut V)) {
    map.values_mut().for_each(change);
}
