//! What a folder holds of each asset: its files, and those of the table's records that still
//! describe them.

use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use super::FolderError;
use super::folder::{Claim, Cursor, Folder, PartialId, Stamp};
use super::table::Table;
use crate::download::{Asset, Found, Partial, Record};
use crate::events::Text;
use crate::input::manifest::STATE_FOLDER;
use crate::lookup::{Lookup, LookupSet};
use crate::time::{Span, Time};

/// A partial file that nobody has resumed for this long is deleted.
const PARTIAL_AGE_MAX: Span = Span::from_days(30);

pub(super) struct Store {
    pub folder: Folder,
    known: Mutex<Known>,
}

/// The table, in memory.
pub(super) struct Known {
    pub finished: Lookup<Text, (Record, Stamp)>,
    pub version: Option<Text>,
    /// The assets for which the table may hold a partial file's record.
    pub checkpointed: LookupSet<Text>,
    /// What earlier runs left: each partial file's length, and its last checkpoint.
    left: Lookup<PartialId, (u64, Option<Partial>)>,
}

impl Store {
    pub fn open(path: &Path, now: Time) -> Result<(Store, Table), FolderError> {
        std::fs::create_dir_all(path)?;
        let path = path.canonicalize()?;
        let claim = Claim::take(&path)?;
        let mut table = Table::open(&path.join(STATE_FOLDER).join("table.db"))?;
        let folder = Folder::new(claim)?;
        let (finished, version) = (table.finished()?, table.version()?);
        let mut known = Known {
            finished,
            version,
            checkpointed: LookupSet::default(),
            left: Lookup::default(),
        };
        for (id, stamp) in folder.partials()? {
            if now - Time::from_micros(stamp.modified_ns / 1000) > PARTIAL_AGE_MAX {
                folder.remove_partial(id);
            } else {
                known.left.insert(id, (stamp.size, None));
            }
        }
        let checkpoints = table.partials()?;
        table.change(|changes| {
            for (name, checkpoint) in checkpoints {
                match known.left.get_mut(&PartialId::of(&name)) {
                    Some((_, last)) => {
                        *last = Some(checkpoint);
                        known.checkpointed.insert(name);
                    }
                    None => changes.remove_partial(&name)?,
                }
            }
            Ok(())
        })?;
        Ok((Store { folder, known: Mutex::new(known) }, table))
    }

    pub fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().expect("no holder panics")
    }

    pub fn look_for(&self, asset: &Asset, cursor: &mut Cursor<'_>) -> Found {
        let stamp = cursor.stamp(&asset.name);
        let record = self.known().record(&asset.name, stamp).cloned();
        Found { size: stamp.map(|stamp| stamp.size), record, partial: self.take_partial(asset) }
    }

    /// Whether the file was recorded as finished, and is no longer what it was then.
    pub fn forget_if_touched(&self, name: &str, cursor: &mut Cursor<'_>) -> bool {
        // Held throughout, so that a record stored meanwhile is not judged by an older stamp.
        let mut known = self.known();
        known.finished.contains_key(name) && known.record(name, cursor.stamp(name)).is_none()
    }

    /// Bytes past the last checkpoint may be a power cut's rubbish. They count only if a checksum
    /// will judge them.
    fn take_partial(&self, asset: &Asset) -> Option<Partial> {
        let id = Some(&asset.name)
            .filter(|_| !self.known().left.is_empty())
            .map(|name| PartialId::of(name))?;
        let (len, checkpoint) = self.known().left.remove(&id)?;
        match checkpoint {
            Some(Partial { record, .. }) if record.checksum.is_some() => {
                Some(Partial { len, record })
            }
            Some(Partial { record, len: synced }) => {
                let len = len.min(synced);
                self.folder.cut_partial(id, len).ok().map(|_| Partial { len, record })
            }
            None if asset.checksum.is_some() => {
                let record =
                    Record { size: asset.size, checksum: asset.checksum, ..Record::default() };
                Some(Partial { len, record })
            }
            None => {
                self.folder.remove_partial(id);
                None
            }
        }
    }
}

impl Known {
    /// A record that does not fit the file's present stamp is forgotten.
    fn record(&mut self, name: &str, stamp: Option<Stamp>) -> Option<&Record> {
        if Some(self.finished.get(name)?.1) != stamp {
            self.finished.remove(name);
        }
        self.finished.get(name).map(|(record, _)| record)
    }
}
