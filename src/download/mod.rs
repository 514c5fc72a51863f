//! The asset downloader: three lanes over one table, with retry, resume and verification.
//!
//! [`Downloader`] makes every decision and does no I/O. Its calling contract is on the type.

mod attempt;
mod backoff;
mod catalogue;
mod checksum;
mod downloader;
mod files;
mod http;
mod job;
mod lanes;
mod origins;
mod protocol;
mod queue;
mod record;
mod response;
mod settings;
mod waiters;

pub use self::catalogue::{
    Asset, AssetError, AssetId, Catalogue, MIRRORS_MAX, Mirror, NAME_BYTES_MAX, OriginId,
};
pub use self::checksum::{Algorithm, Checksum, ChecksumError};
pub use self::downloader::{Downloader, Progress};
pub use self::http::{Get, Head};
pub use self::protocol::{Ask, DiskError, Effect, Ending, Found, Input, Place, Receive};
pub use self::record::{Partial, Record, Validator};
pub use self::settings::Settings;
pub use crate::events::download::{
    BatchId, BatchProgress, Cause, Failure, Lane, Outcome, Priority, RequestId, TransferId,
};
