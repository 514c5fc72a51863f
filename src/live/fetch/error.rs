//! What can go wrong with a download folder.

use std::io;

use super::table::FORMAT;
use crate::download::DiskError;
use crate::events::text;

/// Why a download folder cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("another download is using the folder")]
    Busy,
    #[error("its download table has format {0}, and this release reads up to {FORMAT}")]
    Newer(i64),
    #[error("its download table cannot be used: {0}")]
    Table(Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<rusqlite::Error> for FolderError {
    fn from(error: rusqlite::Error) -> FolderError {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DiskFull) => {
                FolderError::Io(io::ErrorKind::StorageFull.into())
            }
            _ => FolderError::Table(error.into()),
        }
    }
}

/// As the machine knows it.
pub(super) fn disk_error(error: impl Into<FolderError>) -> DiskError {
    use io::ErrorKind::{QuotaExceeded, StorageFull};
    match error.into() {
        FolderError::Io(error) if matches!(error.kind(), StorageFull | QuotaExceeded) => {
            DiskError::Full
        }
        error => DiskError::Other(text!("{error}")),
    }
}
