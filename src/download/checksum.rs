//! Checksums as values. Computing them is a driver's job.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Algorithm {
    #[strum(to_string = "sha-256")]
    Sha256,
    #[strum(to_string = "sha-1")]
    Sha1,
    #[strum(to_string = "md5")]
    Md5,
}

/// The digest of a whole file. It prints as `sha-256=HEX`. Stored: add variants only at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Checksum {
    Sha256([u8; 32]),
    Sha1([u8; 20]),
    Md5([u8; 16]),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a checksum: {algorithm} has {digits} hexadecimal digits")]
pub struct ChecksumError {
    text: String,
    algorithm: Algorithm,
    digits: usize,
}

impl Checksum {
    pub fn from_hex(algorithm: Algorithm, text: &str) -> Result<Checksum, ChecksumError> {
        fn bytes<const N: usize>(text: &str) -> Result<[u8; N], usize> {
            let mut bytes = [0; N];
            hex::decode_to_slice(text, &mut bytes).map(|()| bytes).map_err(|_| 2 * N)
        }
        match algorithm {
            Algorithm::Sha256 => bytes(text).map(Checksum::Sha256),
            Algorithm::Sha1 => bytes(text).map(Checksum::Sha1),
            Algorithm::Md5 => bytes(text).map(Checksum::Md5),
        }
        .map_err(|digits| ChecksumError { text: text.into(), algorithm, digits })
    }

    pub fn algorithm(&self) -> Algorithm {
        match self {
            Checksum::Sha256(_) => Algorithm::Sha256,
            Checksum::Sha1(_) => Algorithm::Sha1,
            Checksum::Md5(_) => Algorithm::Md5,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Checksum::Sha256(bytes) => bytes,
            Checksum::Sha1(bytes) => bytes,
            Checksum::Md5(bytes) => bytes,
        }
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.algorithm(), hex::encode(self.bytes()))
    }
}
