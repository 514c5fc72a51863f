//! Checksums as values. Computing them is a driver's job.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

/// Those of aria2. Names are read in any case, with or without the hyphen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Algorithm {
    #[strum(to_string = "sha-256", serialize = "sha256")]
    Sha256,
    #[strum(to_string = "sha-1", serialize = "sha1")]
    Sha1,
    #[strum(to_string = "md5")]
    Md5,
    #[strum(to_string = "sha-224", serialize = "sha224")]
    Sha224,
    #[strum(to_string = "sha-384", serialize = "sha384")]
    Sha384,
    #[strum(to_string = "sha-512", serialize = "sha512")]
    Sha512,
    #[strum(to_string = "adler32", serialize = "adler-32")]
    Adler32,
}

/// The digest of a whole file. It prints as `sha-256=HEX`. Stored: add variants only at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Checksum {
    Sha256([u8; 32]),
    Sha1([u8; 20]),
    Md5([u8; 16]),
    Sha224([u8; 28]),
    Sha384(#[serde(with = "BigArray")] [u8; 48]),
    Sha512(#[serde(with = "BigArray")] [u8; 64]),
    Adler32([u8; 4]),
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
            Algorithm::Sha224 => bytes(text).map(Checksum::Sha224),
            Algorithm::Sha384 => bytes(text).map(Checksum::Sha384),
            Algorithm::Sha512 => bytes(text).map(Checksum::Sha512),
            Algorithm::Adler32 => bytes(text).map(Checksum::Adler32),
        }
        .map_err(|digits| ChecksumError { text: text.into(), algorithm, digits })
    }

    pub fn algorithm(&self) -> Algorithm {
        match self {
            Checksum::Sha256(_) => Algorithm::Sha256,
            Checksum::Sha1(_) => Algorithm::Sha1,
            Checksum::Md5(_) => Algorithm::Md5,
            Checksum::Sha224(_) => Algorithm::Sha224,
            Checksum::Sha384(_) => Algorithm::Sha384,
            Checksum::Sha512(_) => Algorithm::Sha512,
            Checksum::Adler32(_) => Algorithm::Adler32,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Checksum::Sha256(bytes) => bytes,
            Checksum::Sha1(bytes) => bytes,
            Checksum::Md5(bytes) => bytes,
            Checksum::Sha224(bytes) => bytes,
            Checksum::Sha384(bytes) => bytes,
            Checksum::Sha512(bytes) => bytes,
            Checksum::Adler32(bytes) => bytes,
        }
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.algorithm(), hex::encode(self.bytes()))
    }
}
