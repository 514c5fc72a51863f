//! The thread that makes things durable. It takes whatever has queued up as one batch, and goes in
//! the order that a power cut cannot break: sync the bytes, rename, sync the folders, store records.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::FolderError;
use super::engine::Engine;
use super::error::disk_error;
use super::folder::{Cursor, PartialId, Stamp};
use super::table::Table;
use crate::download::{AssetId, DiskError, Input, Partial, Place, Record};
use crate::events::Text;

/// Above this, one sync of the file system is cheaper than one a file. Below it, that would wait
/// for other programs' writes for little gain.
const SEPARATE_SYNCS_MAX: usize = 8;
const GATHER_PAUSE: Duration = Duration::from_millis(2);
const GATHER_MAX: Duration = Duration::from_millis(50);

pub(super) enum Order {
    Keep(Chore),
    RecordVersion(Text),
    Stop,
}

/// Work on one asset's file.
pub(super) struct Chore {
    pub name: Text,
    pub place: Place,
    pub goal: Goal,
}

pub(super) enum Goal {
    Publish(AssetId, Record),
    /// Store how much of the partial file a later run can trust.
    Checkpoint(Partial, Option<oneshot::Sender<Result<(), DiskError>>>),
}

/// How a chore has gone so far, with its file's stamp once that is in place.
type Fate = Result<Option<Stamp>, DiskError>;

pub(super) struct Keeper {
    engine: Arc<Engine>,
    table: Table,
    /// A failed sync of everything does not say which file was lost, nor say so twice.
    trusts_sync_of_everything: bool,
}

impl Keeper {
    pub fn new(engine: Arc<Engine>, table: Table) -> Keeper {
        Keeper { engine, table, trusts_sync_of_everything: true }
    }

    /// A version that cannot be stored fails no request, so it is reported here.
    pub fn run(mut self, orders: &Receiver<Order>) -> Result<(), FolderError> {
        let mut result = Ok(());
        while let Ok(first) = orders.recv() {
            let (mut chores, mut version, mut stop) = (Vec::new(), None, false);
            for order in gather(first, orders) {
                match order {
                    Order::Keep(chore) => chores.push(chore),
                    Order::RecordVersion(new) => version = Some(new),
                    Order::Stop => stop = true,
                }
            }
            self.keep(chores);
            if let Some(version) = version {
                result = self.record_version(version);
            }
            if stop {
                break;
            }
        }
        result
    }

    fn keep(&mut self, chores: Vec<Chore>) {
        let engine = Arc::clone(&self.engine);
        let mut cursor = engine.store.folder.cursor();
        let mut fates = self.sync_files(&chores, &mut cursor);
        for (chore, fate) in chores.iter().zip(&mut fates).filter(|(_, fate)| fate.is_ok()) {
            if let Goal::Publish(..) = chore.goal {
                *fate = put_in_place(chore, &mut cursor).map(Some).map_err(disk_error);
            }
        }
        self.sync_folders(&chores, &mut fates, &mut cursor);
        if let Err(error) = self.store_records(&chores, &fates) {
            fates.fill(Err(disk_error(error)));
        }
        chores.into_iter().zip(fates).for_each(|(chore, fate)| self.report(chore, fate));
    }

    fn sync_files(&mut self, chores: &[Chore], cursor: &mut Cursor<'_>) -> Vec<Fate> {
        if self.synced_everything(chores.len()) {
            return vec![Ok(None); chores.len()];
        }
        let folder = &self.engine.store.folder;
        let mut sync = |chore: &Chore| match chore.place {
            Place::Final => cursor.read(&chore.name)?.sync_data(),
            Place::Partial => {
                let id = PartialId::of(&chore.name);
                // A second sync would succeed without writing what the first lost.
                folder.read_partial(id)?.sync_data().inspect_err(|_| folder.remove_partial(id))
            }
        };
        chores.iter().map(|chore| sync(chore).map(|()| None).map_err(disk_error)).collect()
    }

    /// Every folder above a file is synced, since any of them may be new.
    fn sync_folders(&mut self, chores: &[Chore], fates: &mut [Fate], cursor: &mut Cursor<'_>) {
        let placed =
            chores.iter().zip(fates.iter()).filter(|(_, fate)| matches!(fate, Ok(Some(_))));
        let mut folders: BTreeMap<&str, Result<(), DiskError>> = placed
            .flat_map(|(chore, _)| folders_above(&chore.name))
            .map(|path| (path, Ok(())))
            .collect();
        if self.synced_everything(folders.len()) {
            return;
        }
        for (path, result) in &mut folders {
            *result = cursor.sync_folder(path).map_err(disk_error);
        }
        for (chore, fate) in
            chores.iter().zip(fates).filter(|(_, fate)| matches!(fate, Ok(Some(_))))
        {
            if let Some(error) =
                folders_above(&chore.name).find_map(|path| folders[path].clone().err())
            {
                *fate = Err(error);
            }
        }
    }

    fn synced_everything(&mut self, in_place_of: usize) -> bool {
        if in_place_of <= SEPARATE_SYNCS_MAX || !self.trusts_sync_of_everything {
            return false;
        }
        self.trusts_sync_of_everything = self.engine.store.folder.sync_everything().is_ok();
        self.trusts_sync_of_everything
    }

    fn store_records(&mut self, chores: &[Chore], fates: &[Fate]) -> rusqlite::Result<()> {
        let store = &self.engine.store;
        self.table.change(|changes| {
            for (Chore { name, goal, .. }, fate) in chores.iter().zip(fates) {
                match (goal, fate) {
                    (Goal::Checkpoint(partial, _), Ok(_)) => changes.put_partial(name, partial)?,
                    (Goal::Publish(_, record), Ok(Some(stamp))) => {
                        changes.put_finished(name, record, *stamp)?;
                        if store.known().checkpointed.contains(name) {
                            changes.remove_partial(name)?;
                        }
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }

    fn report(&self, Chore { name, place, goal }: Chore, fate: Fate) {
        match goal {
            Goal::Checkpoint(_, None) => {}
            Goal::Checkpoint(_, Some(waiter)) => drop(waiter.send(fate.map(drop))),
            Goal::Publish(asset, record) => {
                if let Ok(Some(stamp)) = fate {
                    let mut known = self.engine.store.known();
                    known.checkpointed.remove(&name);
                    known.finished.insert(name, (record, stamp));
                }
                let mut engine = self.engine.lock();
                engine.fetched += u64::from(fate.is_ok() && place == Place::Partial);
                engine.tell(Input::Published(asset, fate.map(drop)));
            }
        }
    }

    fn record_version(&mut self, version: Text) -> Result<(), FolderError> {
        if self.engine.store.known().version.as_ref() != Some(&version) {
            self.table.change(|changes| changes.put_version(&version))?;
            self.engine.store.known().version = Some(version);
        }
        Ok(())
    }
}

/// A lone order goes at once. While they pour in, a short wait makes each sync serve many more.
fn gather(first: Order, orders: &Receiver<Order>) -> Vec<Order> {
    let (mut batch, start) = (vec![first], Instant::now());
    loop {
        let before = batch.len();
        batch.extend(orders.try_iter());
        if batch.len() == before || start.elapsed() >= GATHER_MAX {
            return batch;
        }
        std::thread::sleep(GATHER_PAUSE);
    }
}

fn put_in_place(chore: &Chore, cursor: &mut Cursor<'_>) -> io::Result<Stamp> {
    if chore.place == Place::Partial {
        cursor.promote(&chore.name)?;
    }
    cursor.stamp(&chore.name).ok_or_else(|| io::ErrorKind::NotFound.into())
}

fn folders_above(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(name.match_indices('/').map(|(end, _)| &name[..end]))
}
