//! A player's download folder. Files hold no bytes, only where their bytes came from, which is
//! enough for a wrong splice or a stale piece to fail the hash.

use std::rc::Rc;

use crate::download::{AssetId, Checksum, Found, Partial, Place, Record};
use crate::events::download::FileState;
use crate::lookup::{ByNumber, sorted};
use crate::random::{Dice, Random, Seed};
use crate::world::download::{Content, Hosted};

#[derive(Clone, Copy, Debug)]
struct Bytes {
    content: Content,
    len: u64,
    /// The first offset at which they are not those of `content`.
    flaw: Option<u64>,
    /// Whether a response that a client may rightly distrust had a part in them.
    doubtful: bool,
}

/// A record, with the manifest's version of the asset when it was made.
#[derive(Clone, Debug)]
pub(super) struct Note {
    pub record: Rc<Record>,
    pub version: u32,
}

#[derive(Debug)]
struct Finished {
    bytes: Option<Bytes>,
    note: Option<Note>,
}

/// Some bytes of a response, on their way into a partial file.
#[derive(Clone, Debug)]
pub(super) struct Write {
    pub offset: u64,
    pub content: Content,
    /// Where in `content` they start.
    pub from: u64,
    pub corrupt: Option<u64>,
    pub sound: bool,
    pub note: Note,
}

#[derive(Debug, Default)]
pub(super) struct Disk {
    finished: ByNumber<AssetId, Finished>,
    partial: ByNumber<AssetId, (Bytes, Note)>,
}

/// Stands in for a real hash of the file.
pub(super) fn checksum(file: Hosted) -> Checksum {
    let word = Seed(file.content.file.into()).with(file.content.version.into()).0.to_le_bytes();
    Checksum::Md5(std::array::from_fn(|index| word[index % 8]))
}

impl Bytes {
    /// The version of `file` of which these are an exact copy.
    fn version(self, file: Hosted) -> Option<u32> {
        let exact = self.flaw.is_none() && self.content.file == file.content.file;
        match self.len {
            len if len != file.size => None,
            0 => Some(file.content.version),
            _ => exact.then_some(self.content.version),
        }
    }

    fn cut(&mut self, len: u64) {
        let gap = (len > self.len).then_some(self.len);
        (self.flaw, self.len) = (self.flaw.filter(|flaw| *flaw < len).or(gap), len);
    }
}

impl Disk {
    pub fn found(&self, asset: AssetId) -> Option<Found> {
        let (finished, partial) = (self.finished.get(&asset), self.partial.get(&asset));
        let record = |note: &Note| Record::clone(&note.record);
        (finished.is_some() || partial.is_some()).then(|| Found {
            size: finished.and_then(|file| file.bytes).map(|bytes| bytes.len),
            record: finished.and_then(|file| file.note.as_ref()).map(record),
            partial: partial.map(|(bytes, note)| Partial { len: bytes.len, record: record(note) }),
        })
    }

    pub fn state(&self, asset: AssetId, file: Hosted) -> FileState {
        self.finished.get(&asset).map_or_else(FileState::default, |finished| FileState {
            version: finished.bytes.and_then(|bytes| bytes.version(file)),
            recorded_for: finished.note.as_ref().map(|note| note.version),
            doubtful: finished.bytes.is_some_and(|bytes| bytes.doubtful),
        })
    }

    pub fn partial_len(&self, asset: AssetId) -> u64 {
        self.partial.get(&asset).map_or(0, |(bytes, _)| bytes.len)
    }

    /// Whether the partial file, if there is one, is the start of `file` and was kept as such.
    pub fn partial_is_sound(&self, asset: AssetId, file: Hosted) -> bool {
        self.partial.get(&asset).is_none_or(|(bytes, note)| {
            (bytes.content, bytes.flaw, note.version) == (file.content, None, file.content.version)
                && !bytes.doubtful
                && bytes.len <= file.size
                && note.record.size.is_none_or(|size| size == file.size)
        })
    }

    pub fn hash(&self, asset: AssetId, place: Place, mut file: Hosted) -> Checksum {
        let bytes = match place {
            Place::Partial => self.partial.get(&asset).map(|(bytes, _)| *bytes),
            Place::Final => self.finished.get(&asset).and_then(|finished| finished.bytes),
        };
        file.content.version = bytes.and_then(|bytes| bytes.version(file)).unwrap_or(u32::MAX);
        checksum(file)
    }

    /// Returns how many bytes that were there have been thrown away.
    pub fn write(&mut self, asset: AssetId, write: Write, len: u64) -> u64 {
        let Write { offset, content, from, corrupt, sound, note } = write;
        let empty = Bytes { content, len: 0, flaw: None, doubtful: false };
        let before = self.partial.get(&asset).map_or(empty, |(bytes, _)| *bytes);
        let mut bytes = if offset == 0 { empty } else { before };
        bytes.cut(offset);
        bytes.doubtful |= !sound;
        let misplaced = (len > 0 && (content, from) != (bytes.content, offset)).then_some(offset);
        let corrupt = corrupt.map(|at| at - from).filter(|at| *at < len).map(|at| offset + at);
        (bytes.flaw, bytes.len) = (bytes.flaw.or(misplaced).or(corrupt), offset + len);
        self.partial.insert(asset, (bytes, note));
        before.len.saturating_sub(offset)
    }

    /// Returns its length.
    pub fn discard(&mut self, asset: AssetId) -> u64 {
        self.partial.remove(&asset).map_or(0, |(bytes, _)| bytes.len)
    }

    /// With no note, this is a publication that a power cut stopped before its record.
    pub fn publish(&mut self, asset: AssetId, place: Place, note: Option<Note>) {
        let finished = self.finished.entry(asset).or_insert(Finished { bytes: None, note: None });
        if place == Place::Partial
            && let Some((bytes, _)) = self.partial.remove(&asset)
        {
            finished.bytes = Some(bytes);
        }
        finished.note = note;
    }

    /// Partial files are never synced, so each loses a tail. It may keep its length, as zeros,
    /// but a driver vouches for that only where a checksum will tell.
    pub fn lose_power(&mut self, seed: Seed) {
        let assets: Vec<_> = sorted(&self.partial).into_iter().map(|(asset, _)| asset).collect();
        for asset in assets {
            let (bytes, note) = self.partial.get_mut(&asset).expect("it was just listed");
            let (mut dice, len) = (seed.with(asset.0.into()).dice(), bytes.len);
            bytes.cut(dice.between(0, len + len / 2).min(len));
            if note.record.checksum.is_some() && dice.chance(0.3) {
                bytes.cut(len);
            }
        }
    }

    /// Deletes, shortens or alters a finished file. A driver notices the last by its change time.
    pub fn damage(&mut self, asset: AssetId, dice: &mut Dice) {
        let Some(finished) = self.finished.get_mut(&asset) else { return };
        match (dice.below(4), &mut finished.bytes) {
            (0, Some(bytes)) => bytes.cut(bytes.len / 2),
            (1, Some(bytes)) => (bytes.flaw, finished.note) = (Some(0), None),
            (2, _) => finished.note = None,
            _ => finished.bytes = None,
        }
    }
}
