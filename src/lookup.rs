//! Hash tables that are safe in a deterministic program.

/// A hash map with a fixed hasher. Clippy forbids iterating it; [`sorted`] is the way round.
pub type Lookup<K, V> = rustc_hash::FxHashMap<K, V>;

/// A hash set with a fixed hasher.
pub type LookupSet<K> = rustc_hash::FxHashSet<K>;

/// The entries of a map in key order.
pub fn sorted<K: Ord + Copy, V>(map: &Lookup<K, V>) -> Vec<(K, &V)> {
    #[expect(clippy::disallowed_methods, reason = "sorted before anyone sees it")]
    let mut entries: Vec<(K, &V)> = map.iter().map(|(key, value)| (*key, value)).collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    entries
}
