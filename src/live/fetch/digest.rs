//! Computing checksums.

use std::io::{self, BufReader, Read, Write};

use sha2::Digest;

use crate::download::{Algorithm, Checksum};

const READ_BYTES: usize = 1 << 17;

pub(super) enum Hasher {
    Sha256(sha2::Sha256),
    Sha1(sha1::Sha1),
    Md5(md5::Md5),
    Sha224(sha2::Sha224),
    Sha384(sha2::Sha384),
    Sha512(sha2::Sha512),
    Adler32(adler2::Adler32),
}

impl Hasher {
    pub fn new(algorithm: Algorithm) -> Hasher {
        match algorithm {
            Algorithm::Sha256 => Hasher::Sha256(Digest::new()),
            Algorithm::Sha1 => Hasher::Sha1(Digest::new()),
            Algorithm::Md5 => Hasher::Md5(Digest::new()),
            Algorithm::Sha224 => Hasher::Sha224(Digest::new()),
            Algorithm::Sha384 => Hasher::Sha384(Digest::new()),
            Algorithm::Sha512 => Hasher::Sha512(Digest::new()),
            Algorithm::Adler32 => Hasher::Adler32(adler2::Adler32::new()),
        }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        match self {
            Hasher::Sha256(hasher) => hasher.update(bytes),
            Hasher::Sha1(hasher) => hasher.update(bytes),
            Hasher::Md5(hasher) => hasher.update(bytes),
            Hasher::Sha224(hasher) => hasher.update(bytes),
            Hasher::Sha384(hasher) => hasher.update(bytes),
            Hasher::Sha512(hasher) => hasher.update(bytes),
            Hasher::Adler32(hasher) => hasher.write_slice(bytes),
        }
    }

    pub fn finish(self) -> Checksum {
        match self {
            Hasher::Sha256(hasher) => Checksum::Sha256(hasher.finalize().into()),
            Hasher::Sha1(hasher) => Checksum::Sha1(hasher.finalize().into()),
            Hasher::Md5(hasher) => Checksum::Md5(hasher.finalize().into()),
            Hasher::Sha224(hasher) => Checksum::Sha224(hasher.finalize().into()),
            Hasher::Sha384(hasher) => Checksum::Sha384(hasher.finalize().into()),
            Hasher::Sha512(hasher) => Checksum::Sha512(hasher.finalize().into()),
            Hasher::Adler32(hasher) => Checksum::Adler32(hasher.checksum().to_be_bytes()),
        }
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The length and checksum of all that `reader` gives.
pub fn measure(reader: impl Read, algorithm: Algorithm) -> io::Result<(u64, Checksum)> {
    let mut hasher = Hasher::new(algorithm);
    let len = io::copy(&mut BufReader::with_capacity(READ_BYTES, reader), &mut hasher)?;
    Ok((len, hasher.finish()))
}
