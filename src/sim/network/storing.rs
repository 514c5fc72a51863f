//! The driver's work on the disk: looking files up, hashing and publishing.

use super::disk::Note;
use super::outside::Alarm;
use super::run::Driver;
use crate::download::{AssetId, DiskError, Input, Place, Record};
use crate::events::DownloadEvent;
use crate::events::download::{Listing, Proof};
use crate::lookup::sorted;
use crate::random::{Random, Seed};
use crate::time::Span;
use crate::world::download::{Stocked, Trouble};

/// A phone's flash: a sync takes some milliseconds, and hashing runs at 500 MB a second.
const SYNC: Span = Span::from_millis(8);
const BYTES_HASHED_A_MICROSECOND: u64 = 500;

#[derive(Debug)]
pub(super) enum DiskOperation {
    Hash(AssetId, Place),
    Publish(AssetId, Place, Note),
}

impl Driver<'_> {
    /// Tells the client what the disk holds of an asset, the first time that it is asked for.
    pub fn look_up(&mut self, asset: AssetId) {
        if !self.run.looked_up.insert(asset) {
            return;
        }
        let damage = self.shared.weather.strike(self.luck_of(asset), |trouble| match trouble {
            Trouble::DamagedFiles { share, .. } => Some(share),
            _ => None,
        });
        if let Some(mut dice) = damage {
            self.disk.damage(asset, &mut dice);
        }
        let stock = &self.run.edition.stock;
        let &Stocked { version, size, proof, validators, mirrors, .. } = stock.get(asset);
        let listing = Listing { version, size, proof, validators, origins: mirrors };
        let file = self.disk.state(asset, stock.hosted(asset));
        let partial = self.disk.partial_len(asset);
        let partial_sound = self.disk.partial_is_sound(asset, stock.hosted(asset));
        self.emit(asset, |player, asset| DownloadEvent::Found {
            player,
            asset,
            listing,
            file,
            partial,
            partial_sound,
        });
        if let Some(found) = self.disk.found(asset) {
            self.tell(Input::Found(asset, found));
        }
    }

    pub fn begin_hash(&mut self, asset: AssetId, place: Place) {
        self.emit(asset, |player, asset| DownloadEvent::Hashing { player, asset });
        let micros = self.run.edition.stock.get(asset).size / BYTES_HASHED_A_MICROSECOND + 1;
        self.begin_on_disk(DiskOperation::Hash(asset, place), Span::from_micros(micros as i64));
    }

    pub fn begin_publish(&mut self, asset: AssetId, place: Place, record: Record) {
        let note = self.shared.note(asset, record, self.run.edition.stock.get(asset).version);
        self.begin_on_disk(DiskOperation::Publish(asset, place, note), SYNC);
    }

    fn begin_on_disk(&mut self, operation: DiskOperation, takes: Span) {
        self.run.disk_operations_begun += 1;
        self.run.disk_operations.insert(self.run.disk_operations_begun, operation);
        self.set(takes, Alarm::Disk, self.run.disk_operations_begun);
    }

    pub fn disk_done(&mut self, number: u32) {
        match self.run.disk_operations.remove(&number).expect("each operation has one timer") {
            DiskOperation::Hash(asset, place) => {
                let digest = self.disk.hash(asset, place, self.run.edition.stock.hosted(asset));
                self.emit(asset, |player, asset| DownloadEvent::Hashed { player, asset });
                self.tell(Input::Hashed(asset, Ok(digest)));
            }
            DiskOperation::Publish(asset, place, note) => self.publish(asset, place, note),
        }
    }

    fn publish(&mut self, asset: AssetId, place: Place, note: Note) {
        if self.shared.weather.fills_disk(self.luck_of(asset).with(0)).is_some() {
            self.emit(asset, |player, asset| DownloadEvent::NotStored { player, asset });
            return self.tell(Input::Published(asset, Err(DiskError::Full)));
        }
        let hosted = self.run.edition.stock.hosted(asset);
        let before = self.disk.state(asset, hosted).version;
        let fetched = if place == Place::Partial { self.disk.partial_len(asset) } else { 0 };
        self.disk.publish(asset, place, Some(note));
        let file = self.disk.state(asset, hosted);
        let useful = file.version.is_some() && file.version != before;
        self.count(if useful { "goodput_bytes" } else { "wasted_bytes" }, fetched);
        self.emit(asset, |player, asset| DownloadEvent::Stored { player, asset, file });
        self.tell(Input::Published(asset, Ok(())));
    }

    /// A power cut may fall between a publication's rename and its record.
    pub fn abandon_disk_operations(&mut self) {
        for (_, operation) in sorted(&self.run.disk_operations) {
            if let DiskOperation::Publish(asset, place, _) = *operation
                && self.luck_of(asset).dice().chance(0.5)
            {
                self.disk.publish(asset, place, None);
            }
        }
    }

    pub fn record_version(&mut self) {
        let edition = &self.run.edition;
        let is_missing = |asset: &AssetId| {
            let (listed, file) =
                (edition.stock.get(*asset), self.disk.state(*asset, edition.stock.hosted(*asset)));
            file.version
                .is_none_or(|version| listed.proof == Proof::Checksum && version != listed.version)
        };
        let missing = edition.catalogue.ids().filter(is_missing).count() as u32;
        self.outside.emit(DownloadEvent::VersionRecorded { player: self.run.player, missing });
    }

    pub fn luck_of(&self, asset: AssetId) -> Seed {
        self.run.luck.with(asset.0.into())
    }
}
