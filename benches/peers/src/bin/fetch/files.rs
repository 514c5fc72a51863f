//! The files that are served, and the check that a download has them all.

use std::fs;
use std::path::Path;

use liveops_sim::download::Checksum;
use liveops_sim::random::Seed;
use sha2::{Digest, Sha256};

use crate::Result;
use crate::nginx::Nginx;

pub struct Set(pub Vec<Served>);

pub struct Served {
    pub name: String,
    pub url: String,
    pub size: usize,
    pub checksum: Checksum,
}

impl Set {
    pub fn write(nginx: &Nginx, folder: &str, sizes: &[usize]) -> Result<Set> {
        fs::create_dir_all(nginx.root.join(folder))?;
        let write = |(index, &size): (usize, &usize)| {
            let name = format!("{index}.bin");
            let seed = Seed(size as u64).named(&name);
            let mut bytes = vec![0; size];
            for (word, slot) in (0..).zip(bytes.chunks_mut(8)) {
                slot.copy_from_slice(&seed.with(word).0.to_le_bytes()[..slot.len()]);
            }
            fs::write(nginx.root.join(folder).join(&name), &bytes)?;
            let url = format!("http://{}/{folder}/{name}", nginx.address);
            Ok(Served { name, url, size, checksum: sha256(&bytes) })
        };
        sizes.iter().enumerate().map(write).collect::<Result<_>>().map(Set)
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|file| file.size).sum()
    }

    pub fn listing(&self, entry: impl Fn(&Served) -> String) -> String {
        self.0.iter().map(entry).collect()
    }

    pub fn check(&self, folder: &Path) -> Result {
        for file in &self.0 {
            if sha256(&fs::read(folder.join(&file.name))?) != file.checksum {
                return Err(format!("{} differs from what was served", file.name).into());
            }
        }
        Ok(())
    }

    /// Emptied and not deleted, since ext4 creates files slowly just after many were deleted.
    pub fn check_and_empty(&self, folder: &Path) -> Result {
        self.check(folder)?;
        Ok(self.0.iter().try_for_each(|file| fs::write(folder.join(&file.name), []))?)
    }
}

fn sha256(bytes: &[u8]) -> Checksum {
    Checksum::Sha256(Sha256::digest(bytes).into())
}
