//! What is remembered about a file between runs. Drivers store these as they are.

use serde::{Deserialize, Serialize};

use super::{Asset, Checksum};
use crate::events::Text;

/// Which content a finished or partial file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Of the whole file. Always known once it is finished.
    pub size: Option<u64>,
    pub checksum: Option<Checksum>,
    pub tag: Option<Text>,
    pub validator: Option<Validator>,
}

/// The server's own name for one version of a file (RFC 9110, 8.8).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validator {
    /// A fingerprint of the mirror's URL, since a validator means nothing at any other.
    pub source: u64,
    /// An `ETag`, or else a `Last-Modified` date.
    pub value: Text,
    pub is_etag: bool,
    /// Whether it changes with every byte, so that ranges may be joined under it.
    pub is_strong: bool,
}

/// The start of a file, kept under a temporary name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partial {
    pub len: u64,
    /// As given by the last [`super::Receive`].
    pub record: Record,
}

impl Record {
    /// Whether this was made for the content that the catalogue now names.
    pub(super) fn is_for(&self, asset: &Asset) -> bool {
        self.checksum == asset.checksum
            && (asset.checksum.is_some() || self.tag == asset.tag)
            && agree(self.size, asset.size)
    }
}

/// Two claims agree unless both are made and differ.
pub(super) fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}
