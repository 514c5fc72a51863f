//! One request, and its body from the socket through the hash into the partial file.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use reqwest::Response;
use tokio::sync::oneshot;
use url::Url;

use super::digest::Hasher;
use super::engine::Engine;
use super::error::disk_error;
use super::folder::PartialId;
use crate::download::{DiskError, Ending, Get, Input, Partial, Receive};
use crate::events::Text;

/// The disk is set to work after each such stretch, so that the final sync has little left to do.
const WRITE_BEHIND_BYTES: u64 = 4 << 20;

pub(super) struct Transfer {
    pub engine: Arc<Engine>,
    pub get: Get,
    pub mirror: Arc<Url>,
    pub name: Text,
    pub written: Arc<AtomicU64>,
}

impl Transfer {
    pub async fn run(self, aborted: oneshot::Receiver<()>) {
        let ending = tokio::select! {
            biased;
            _ = aborted => Ending::Aborted,
            ended = self.exchange() => ended.unwrap_or_else(|early| early),
        };
        self.engine.lock().end(self.get.transfer, ending);
    }

    async fn exchange(&self) -> Result<Ending, Ending> {
        let (head, response) = self.engine.client.send(&self.get, &self.mirror).await?;
        let receive = self.engine.lock().tell(Input::Head(self.get.transfer, head));
        let receive = receive.ok_or(Ending::Aborted)?;
        let file = self.prepare(&receive).await.map_err(Ending::Disk)?;
        self.pour(response, file, &receive).await
    }

    /// An older checkpoint may speak for bytes that are cut here. It is replaced before any others
    /// take their place.
    async fn prepare(&self, receive: &Receive) -> Result<File, DiskError> {
        let store = &self.engine.store;
        let file = store.folder.cut_partial(PartialId::of(&self.name), receive.offset);
        let file = file.map_err(disk_error)?;
        if store.known().checkpointed.contains(&self.name) {
            let (waiter, stored) = oneshot::channel();
            let partial = Partial { len: receive.offset, record: receive.record.clone() };
            self.engine.checkpoint(self.name.clone(), partial, Some(waiter));
            stored.await.expect("the keeper outlives every transfer")?;
        }
        Ok(file)
    }

    async fn pour(
        &self,
        mut body: Response,
        mut file: File,
        receive: &Receive,
    ) -> Result<Ending, Ending> {
        let checksum = receive.record.checksum.filter(|_| receive.offset == 0);
        let mut hasher = checksum.map(|checksum| Hasher::new(checksum.algorithm()));
        let (mut written, mut behind) = (0, 0);
        while let Some(chunk) = body.chunk().await.map_err(|_| Ending::Broken)? {
            let room = receive.limit.map_or(u64::MAX, |limit| limit - written);
            let wanted = &chunk[..room.min(chunk.len() as u64) as usize];
            file.write_all(wanted).map_err(|error| Ending::Disk(disk_error(error)))?;
            hasher.iter_mut().for_each(|hasher| hasher.update(wanted));
            written += wanted.len() as u64;
            self.written.store(written, Ordering::Release);
            if wanted.len() < chunk.len() {
                return Err(Ending::Overlong);
            }
            if written - behind >= WRITE_BEHIND_BYTES {
                start_writing(&file);
                behind = written;
            }
        }
        Ok(Ending::Complete(hasher.map(Hasher::finish)))
    }
}

/// On Linux this advice starts writing dirty pages without waiting, and frees those written since.
fn start_writing(file: &File) {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let _ = rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    let _ = file;
}
