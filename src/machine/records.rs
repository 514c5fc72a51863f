//! Stored state: typed tables, the writes of a commit, and what a boot reads back.
//!
//! Values are postcard, which has no field names: changing a stored type changes the format.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use crate::events::{Event, Text};
use crate::lookup::{ByNumber, Lookup, in_any_order, sorted};
use crate::time::Time;

/// A table of `V`s in a part's key space, addressed by a group and an item in it.
pub struct Table<V> {
    pub(crate) id: u8,
    value: PhantomData<fn() -> V>,
}

impl<V> Table<V> {
    /// The id is stored, so it must stay the same and be unique in its part.
    pub const fn new(id: u8) -> Table<V> {
        Table { id, value: PhantomData }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub table: u8,
    pub group: u64,
    pub item: u64,
}

/// One change to the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Write<V> {
    Put(Key, V),
    Delete(Key),
    DeleteGroup { table: u8, group: u64 },
}

/// Changes that become durable together or not at all, with the events that describe them.
#[derive(Clone, Debug, Default)]
pub struct Commit {
    writes: Vec<(&'static str, Write<Range<usize>>)>,
    values: Vec<u8>,
    /// Each with the game time at which it was decided.
    pub events: Vec<(Time, Event)>,
}

impl Commit {
    /// With room for one ordinary request, which spares most commits any regrowth.
    pub(crate) fn roomy() -> Commit {
        Commit {
            writes: Vec::with_capacity(6),
            values: Vec::with_capacity(240),
            events: Vec::with_capacity(4),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.writes.clear();
        self.values.clear();
        self.events.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.events.is_empty()
    }

    /// How many writes and events it holds.
    pub fn len(&self) -> usize {
        self.writes.len() + self.events.len()
    }

    /// Each write with its part, in order.
    pub fn writes(&self) -> impl ExactSizeIterator<Item = (&'static str, Write<&[u8]>)> {
        self.writes.iter().map(|(part, write)| {
            let write = match *write {
                Write::Put(key, ref range) => Write::Put(key, &self.values[range.clone()]),
                Write::Delete(key) => Write::Delete(key),
                Write::DeleteGroup { table, group } => Write::DeleteGroup { table, group },
            };
            (*part, write)
        })
    }

    pub(super) fn put(&mut self, part: &'static str, key: Key, value: &impl Serialize) {
        let start = self.values.len();
        postcard::to_io(value, &mut self.values)
            .unwrap_or_else(|error| panic!("a record of {part} cannot be encoded: {error}"));
        self.writes.push((part, Write::Put(key, start..self.values.len())));
    }

    pub(super) fn push(&mut self, part: &'static str, write: Write<Range<usize>>) {
        self.writes.push((part, write));
    }
}

type Group = Lookup<u64, SmallVec<[u8; 24]>>;
/// Those of one table. None is empty.
type Groups = ByNumber<u64, Group>;

/// All committed records, encoded.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// In name order, each with its tables by id. There are so few that a scan beats a search.
    parts: Vec<(Text, Vec<Groups>)>,
}

impl PartialEq for Records {
    fn eq(&self, other: &Records) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Records {}

impl Records {
    pub fn apply(&mut self, commit: &Commit) {
        let mut last: Option<(&str, usize)> = None;
        for (part, write) in commit.writes() {
            let known = last.filter(|(name, _)| std::ptr::eq(*name, part));
            let (_, place) = *last.insert(known.unwrap_or_else(|| (part, self.place_of(part))));
            write_into(&mut self.parts[place].1, write);
        }
    }

    pub fn write(&mut self, part: &str, write: Write<&[u8]>) {
        let place = self.place_of(part);
        write_into(&mut self.parts[place].1, write);
    }

    fn place_of(&mut self, part: &str) -> usize {
        self.parts.iter().position(|(name, _)| name == part).unwrap_or_else(|| {
            let place = self.parts.partition_point(|(name, _)| name.as_str() < part);
            self.parts.insert(place, (part.into(), Vec::new()));
            place
        })
    }

    pub fn count(&self) -> usize {
        let tables = self.parts.iter().flat_map(|(_, tables)| tables);
        tables.flat_map(in_any_order).map(|(_, items)| items.len()).sum()
    }

    /// Every record, in key order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Key, &[u8])> {
        self.parts.iter().flat_map(|(part, tables)| {
            let all = (0..=u8::MAX).take(tables.len()).flat_map(|id| in_key_order(tables, id));
            all.map(|(key, value)| (part.as_str(), key, value))
        })
    }

    pub fn of(&self, part: &'static str) -> Stored<'_> {
        let found = self.parts.iter().find(|(name, _)| name == part);
        Stored { part, tables: found.map_or(&[], |(_, tables)| tables) }
    }
}

fn write_into(tables: &mut Vec<Groups>, write: Write<&[u8]>) {
    let (Write::Put(Key { table, group, .. }, _)
    | Write::Delete(Key { table, group, .. })
    | Write::DeleteGroup { table, group }) = write;
    if tables.len() <= table.into() {
        tables.resize_with(usize::from(table) + 1, Groups::default);
    }
    let groups = &mut tables[usize::from(table)];
    match write {
        Write::Put(key, value) => {
            let stored = groups.entry(group).or_default().entry(key.item).or_default();
            if stored.len() == value.len() {
                stored.copy_from_slice(value)
            } else {
                *stored = SmallVec::from_slice(value)
            }
        }
        Write::Delete(key) => {
            if let Some(items) = groups.get_mut(&group) {
                items.remove(&key.item);
                if items.is_empty() {
                    groups.remove(&group);
                }
            }
        }
        Write::DeleteGroup { .. } => drop(groups.remove(&group)),
    }
}

fn groups_of(tables: &[Groups], table: u8) -> impl Iterator<Item = (u64, &Group)> {
    tables.get(usize::from(table)).into_iter().flat_map(sorted)
}

fn in_key_order(tables: &[Groups], table: u8) -> impl Iterator<Item = (Key, &[u8])> {
    groups_of(tables, table).flat_map(move |(group, items)| {
        sorted(items).into_iter().map(move |(item, value)| (Key { table, group, item }, &value[..]))
    })
}

/// One part's committed records.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    part: &'static str,
    tables: &'a [Groups],
}

impl<'a> Stored<'a> {
    pub fn is_empty(&self) -> bool {
        self.tables.iter().all(Groups::is_empty)
    }

    pub fn get<V: DeserializeOwned>(
        &self,
        table: Table<V>,
        group: u64,
        item: u64,
    ) -> Result<Option<V>, RecordError> {
        let value = self.group(table.id, group).and_then(|items| items.get(&item));
        value.map(|value| self.decode(Key { table: table.id, group, item }, value)).transpose()
    }

    /// How many items a group has.
    pub fn count<V>(&self, table: Table<V>, group: u64) -> usize {
        self.group(table.id, group).map_or(0, Group::len)
    }

    /// The table's records as `(group, item, value)`, in key order.
    pub fn scan<V: DeserializeOwned>(
        self,
        table: Table<V>,
    ) -> impl Iterator<Item = Result<(u64, u64, V), RecordError>> + use<'a, V> {
        in_key_order(self.tables, table.id)
            .map(move |(key, value)| Ok((key.group, key.item, self.decode(key, value)?)))
    }

    /// Each group of the table, in order, with its items under the keys that `key` makes. For large
    /// groups this is several times faster than [`Stored::scan`], as nothing is sorted.
    pub fn groups<K: Eq + Hash, V: DeserializeOwned>(
        self,
        table: Table<V>,
        key: impl Fn(u64) -> K,
    ) -> impl Iterator<Item = Result<(u64, Lookup<K, V>), RecordError>> {
        let table = table.id;
        groups_of(self.tables, table).map(move |(group, items)| {
            let mut decoded = Lookup::with_capacity_and_hasher(items.len(), Default::default());
            for (&item, value) in in_any_order(items) {
                decoded.insert(key(item), self.decode(Key { table, group, item }, value)?);
            }
            Ok((group, decoded))
        })
    }

    /// An error for records that decode but make no sense.
    pub fn error(&self, cause: impl ToString) -> RecordError {
        RecordError { part: self.part, cause: cause.to_string() }
    }

    fn group(&self, table: u8, group: u64) -> Option<&'a Group> {
        self.tables.get(usize::from(table))?.get(&group)
    }

    fn decode<V: DeserializeOwned>(&self, key: Key, value: &[u8]) -> Result<V, RecordError> {
        postcard::from_bytes(value).map_err(|error| {
            self.error(format_args!("record {}/{}/{}: {error}", key.table, key.group, key.item))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the stored state of {part} cannot be read: {cause}")]
pub struct RecordError {
    part: &'static str,
    cause: String,
}
