//! A map of ids that is read by key far more often than in order.

use std::collections::BTreeMap;
use std::hash::{BuildHasherDefault, Hash};
use std::ops::{Index, RangeBounds};

use indexmap::IndexMap;

use super::by_number::Neighbours;

/// Finds a key in one probe, where a tree of 100,000 misses the cache at each level. It only grows.
pub(crate) struct Ordered<K, V> {
    values: IndexMap<K, V, BuildHasherDefault<Neighbours>>,
    places: BTreeMap<K, usize>,
}

impl<K: Copy + Hash + Ord, V> Ordered<K, V> {
    pub fn new() -> Ordered<K, V> {
        Ordered { values: IndexMap::default(), places: BTreeMap::new() }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.values.get(key)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.values.get_mut(key)
    }

    pub fn get_or_add(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        let place = self.values.len();
        self.values.entry(key).or_insert_with(|| {
            self.places.insert(key, place);
            new()
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.places.keys()
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.within(..)
    }

    pub fn within(&self, keys: impl RangeBounds<K>) -> impl Iterator<Item = &V> {
        self.places.range(keys).map(|(_, place)| &self.values[*place])
    }

    pub fn change(&mut self, keys: impl RangeBounds<K>, mut change: impl FnMut(&mut V)) {
        self.places.range(keys).for_each(|(_, place)| change(&mut self.values[*place]));
    }
}

impl<K: Hash + Eq, V> Index<&K> for Ordered<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        &self.values[key]
    }
}

#[cfg(test)]
mod tests {
    use super::Ordered;

    #[test]
    fn values_come_in_key_order_however_they_were_added() {
        let mut map = Ordered::new();
        for key in [30_u64, 10, 20, 10] {
            *map.get_or_add(key, || key) += 1;
        }
        map.change(20.., |value| *value *= 2);
        assert!(map.values().eq(&[12, 42, 62]) && map.within(..30).eq(&[12, 42]));
        assert_eq!((map.len(), map[&30], map.get(&5)), (3, 62, None));
    }
}
