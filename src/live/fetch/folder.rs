//! The download folder. Every file is reached from an open folder, one step at a time, and no step
//! follows a symbolic link, so nothing put in the folder can lead a write out of it.

use std::ffi::CStr;
use std::fs::{File, TryLockError};
use std::io::{self, Seek, SeekFrom};
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;
use sha2::{Digest, Sha256};

use super::FolderError;
use crate::input::manifest::{STATE_FOLDER, is_reserved};

const PARTIALS: &str = "partial";
/// A pipe under a file's name must not block its opening.
const SAFELY: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC).union(OFlags::NONBLOCK);

/// Changes whenever a file is written or replaced, even if its modification time is put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub size: u64,
    pub modified_ns: i64,
    pub changed_ns: i64,
}

/// Names an asset's partial file. It has a fixed length, however long the asset's name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PartialId([u8; 16]);

/// A folder that this process alone is downloading to.
pub(super) struct Claim {
    root: File,
    state: File,
}

pub(super) struct Folder {
    claim: Claim,
    partials: File,
}

/// Finds files by name, keeping the last folder open for the next.
pub(super) struct Cursor<'a> {
    folder: &'a Folder,
    last: Option<(String, File)>,
}

impl Claim {
    pub fn take(path: &Path) -> Result<Claim, FolderError> {
        let root = File::open(path)?;
        let state = enter(&root, STATE_FOLDER, true)?;
        match state.try_lock() {
            Ok(()) => Ok(Claim { root, state }),
            Err(TryLockError::WouldBlock) => Err(FolderError::Busy),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Closing is not enough while a child process, between fork and exec, shares the lock.
    fn release(&self) {
        let _ = self.state.unlock();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.release();
    }
}

impl Folder {
    pub fn new(claim: Claim) -> io::Result<Folder> {
        Ok(Folder { partials: enter(&claim.state, PARTIALS, true)?, claim })
    }

    pub fn release(&self) {
        self.claim.release();
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { folder: self, last: None }
    }

    pub fn partials(&self) -> io::Result<Vec<(PartialId, Stamp)>> {
        let mut found = Vec::new();
        for entry in fs::Dir::read_from(&self.partials)? {
            if let Some(id) = PartialId::read(entry?.file_name()) {
                found.extend(stamp(&self.partials, &id.file_name()).map(|stamp| (id, stamp)));
            }
        }
        Ok(found)
    }

    /// Cuts a partial file to `len` bytes, and opens it for writing from there.
    pub fn cut_partial(&self, id: PartialId, len: u64) -> io::Result<File> {
        if len == 0 {
            return open(
                &self.partials,
                &id.file_name(),
                OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC,
            );
        }
        let mut file = open(&self.partials, &id.file_name(), OFlags::WRONLY)?;
        if file.metadata()?.len() < len {
            return Err(io::Error::other("something else cut the partial file"));
        }
        file.set_len(len)?;
        file.seek(SeekFrom::Start(len))?;
        Ok(file)
    }

    pub fn read_partial(&self, id: PartialId) -> io::Result<File> {
        open(&self.partials, &id.file_name(), OFlags::RDONLY)
    }

    /// One that stays is harmless: it is cut before it is written again.
    pub fn remove_partial(&self, id: PartialId) {
        let _ = fs::unlinkat(&self.partials, id.file_name(), AtFlags::empty());
    }

    /// Makes everything on the folder's file system durable, with one flush of the disk.
    pub fn sync_everything(&self) -> io::Result<()> {
        #[cfg(any(target_os = "linux", target_os = "android"))]
        return Ok(fs::syncfs(&self.claim.root)?);
        #[cfg(not(any(target_os = "linux", target_os = "android")))]
        return Err(io::ErrorKind::Unsupported.into());
    }
}

impl Cursor<'_> {
    /// `None` unless a plain file is there.
    pub fn stamp(&mut self, name: &str) -> Option<Stamp> {
        let (folder, file) = self.reach(name, false).ok()?;
        stamp(folder, file)
    }

    pub fn read(&mut self, name: &str) -> io::Result<File> {
        let (folder, file) = self.reach(name, false)?;
        open(folder, file, OFlags::RDONLY)
    }

    /// Gives an asset's partial file its name, in place of any old file or link.
    pub fn promote(&mut self, name: &str) -> io::Result<()> {
        let partials = &self.folder.partials;
        let (folder, file) = self.reach(name, true)?;
        Ok(fs::renameat(partials, PartialId::of(name).file_name(), folder, file)?)
    }

    /// Makes the entries of one folder durable. The empty path is the download folder.
    pub fn sync_folder(&mut self, path: &str) -> io::Result<()> {
        self.go_to(path, false)?.sync_all()
    }

    fn reach<'n>(&mut self, name: &'n str, create: bool) -> io::Result<(&File, &'n str)> {
        if is_reserved(name) {
            return Err(io::Error::other(format!("{STATE_FOLDER} is the downloader's own")));
        }
        let (path, file) = name.rsplit_once('/').unwrap_or(("", name));
        Ok((self.go_to(path, create)?, file))
    }

    fn go_to(&mut self, path: &str, create: bool) -> io::Result<&File> {
        let root = &self.folder.claim.root;
        if self.last.as_ref().is_none_or(|(last, _)| last != path) {
            let mut reached = None;
            for step in path.split_terminator('/') {
                reached = Some(enter(reached.as_ref().unwrap_or(root), step, create)?);
            }
            self.last = reached.map(|folder| (path.to_owned(), folder));
        }
        Ok(self.last.as_ref().map_or(root, |(_, folder)| folder))
    }
}

impl PartialId {
    pub fn of(name: &str) -> PartialId {
        PartialId(*Sha256::digest(name).first_chunk().expect("a digest has 32 bytes"))
    }

    fn read(file_name: &CStr) -> Option<PartialId> {
        hex::FromHex::from_hex(file_name.to_bytes()).map(PartialId).ok()
    }

    fn file_name(self) -> String {
        hex::encode(self.0)
    }
}

fn open(folder: &File, name: &str, flags: OFlags) -> io::Result<File> {
    Ok(fs::openat(folder, name, flags | SAFELY, Mode::from_raw_mode(0o666))?.into())
}

fn enter(parent: &File, name: &str, create: bool) -> io::Result<File> {
    match fs::openat(parent, name, OFlags::DIRECTORY | SAFELY, Mode::empty()) {
        Ok(folder) => Ok(folder.into()),
        Err(Errno::NOENT) if create => {
            match fs::mkdirat(parent, name, Mode::from_raw_mode(0o777)) {
                Ok(()) | Err(Errno::EXIST) => enter(parent, name, false),
                Err(error) => Err(error.into()),
            }
        }
        Err(Errno::NOTDIR | Errno::LOOP) => {
            Err(io::Error::other(format!("{name:?} is a file or a symbolic link, not a folder")))
        }
        Err(error) => Err(error.into()),
    }
}

#[allow(clippy::unnecessary_cast, reason = "the fields' types differ between platforms")]
fn stamp(folder: &File, name: &str) -> Option<Stamp> {
    let stat: Stat = fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
    let nanos = |secs: i64, nanos: i64| secs.wrapping_mul(1_000_000_000).wrapping_add(nanos);
    (FileType::from_raw_mode(stat.st_mode) == FileType::RegularFile).then(|| Stamp {
        size: stat.st_size as u64,
        modified_ns: nanos(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
        changed_ns: nanos(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
    })
}
