//! The handle through which a program asks for files.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{mpsc, oneshot, watch};
use url::Url;

use super::desk::{Command, Desk, Reply};
use super::engine::Engine;
use super::{Batch, FolderError, Request, Status};
use crate::download::{
    Ask, Asset, AssetError, AssetId, BatchId, BatchProgress, Catalogue, Lane, Priority, Progress,
    RequestId, Settings,
};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub settings: Settings,
    /// Whether to obey `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy`.
    pub use_proxy: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { settings: Settings::default(), use_proxy: true }
    }
}

/// Downloads into one folder, which it keeps to itself until it is closed or dropped.
///
/// ```
/// use liveops_sim::download::{Asset, Catalogue, Lane, Outcome, Priority};
/// use liveops_sim::live::fetch::{Fetcher, Options};
/// # use liveops_sim::live::origin::Origin;
/// # use liveops_sim::world::download::{Content, Hosted, Script, Validators};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let content = Content { file: 0, version: 1 };
/// # let file = Hosted { content, size: 512, validators: Validators::StrongEtag };
/// # let origin = Origin::start([("logo.png".into(), file)], Script::default()).await?;
/// # let (url, scratch) = (origin.url("logo.png"), tempfile::tempdir()?);
/// # let (folder, options) = (scratch.path(), Options { use_proxy: false, ..Options::default() });
/// let fetcher = Fetcher::open(folder, Catalogue::default(), options).await?;
/// let logo = fetcher.add(Asset { name: "logo.png".into(), ..Asset::default() }, [url])?;
///
/// let outcome = fetcher.ask(logo, Lane::Parallel, Priority::Normal).await;
/// assert_eq!(outcome, Outcome::Unverified);
/// assert_eq!(std::fs::read(folder.join("logo.png"))?.len(), 512);
/// fetcher.close().await?;
/// # Ok(())
/// # }
/// ```
///
/// # Panics
/// Every method that takes an [`AssetId`] panics if it is not in the catalogue.
pub struct Fetcher {
    engine: Arc<Engine>,
    desk: mpsc::UnboundedSender<Command>,
    status: watch::Receiver<Status>,
    closed: oneshot::Receiver<Result<Status, FolderError>>,
    ids: AtomicU64,
}

impl Fetcher {
    /// Creates the folder if need be. Nothing is downloaded until it is asked for.
    ///
    /// # Panics
    /// If a count or a span in the settings is not positive.
    pub async fn open(
        folder: impl Into<PathBuf>,
        catalogue: impl Into<Arc<Catalogue>>,
        options: Options,
    ) -> Result<Fetcher, FolderError> {
        let (folder, catalogue) = (folder.into(), catalogue.into());
        let (opener, opened) = oneshot::channel();
        let run = move || {
            let desk = match Desk::open(&folder, catalogue, options) {
                Ok(desk) => desk,
                Err(error) => return drop(opener.send(Err(error))),
            };
            let (sender, commands) = mpsc::unbounded_channel();
            let (closer, closed) = oneshot::channel();
            let (engine, status) = (Arc::clone(&desk.engine), desk.status.subscribe());
            // If the caller has gone, the fetcher is dropped, which closes the desk.
            drop(opener.send(Ok(Fetcher { engine, desk: sender, status, closed, ids: 0.into() })));
            drop(closer.send(desk.run(commands)));
        };
        std::thread::Builder::new().name("fetch-desk".into()).spawn(run)?;
        opened.await.expect("the settings are valid")
    }

    /// Adds to the catalogue. The mirrors are tried in this order.
    pub fn add(
        &self,
        asset: Asset,
        urls: impl IntoIterator<Item = Url>,
    ) -> Result<AssetId, AssetError> {
        let urls = Vec::from_iter(urls);
        self.engine.lock().machine.add(asset, urls)
    }

    pub fn find(&self, name: &str) -> Option<AssetId> {
        self.engine.lock().machine.catalogue().find(name)
    }

    /// Takes its place at once, awaited or not. Only the serial lane heeds the priority.
    pub fn ask(&self, asset: AssetId, lane: Lane, priority: Priority) -> Request {
        self.ask_in_place_of(None, asset, lane, priority)
    }

    /// Cancels `old` and asks in one step, so that an asset wanted by both keeps its transfer.
    pub fn switch(
        &self,
        mut old: Request,
        asset: AssetId,
        lane: Lane,
        priority: Priority,
    ) -> Request {
        let ours = old.desk.take_if(|desk| desk.same_channel(&self.desk));
        self.ask_in_place_of(ours.map(|_| old.id), asset, lane, priority)
    }

    /// Asks for assets on the queued lane, in this order.
    pub fn ask_batch(&self, assets: impl IntoIterator<Item = AssetId>) -> Batch {
        let member = |asset| {
            let (request, reply) = self.request(asset);
            ((request.id, asset, reply), request)
        };
        let (members, requests): (Vec<_>, Vec<_>) = assets.into_iter().map(member).unzip();
        let total = requests.len() as u32;
        let (reporter, progress) =
            watch::channel(BatchProgress { total, ..BatchProgress::default() });
        self.send(Command::AskBatch(BatchId(self.next_id()), members, reporter));
        Batch { requests, progress }
    }

    /// It moves ten times a second.
    pub fn progress(&self, asset: AssetId) -> Progress {
        self.check(asset);
        self.engine.lock().machine.progress(asset)
    }

    /// Changes about ten times a second while there is work, and once more when it is done.
    pub fn watch(&self) -> watch::Receiver<Status> {
        self.status.clone()
    }

    /// Cancels whatever waits, keeps partial files for next time, and frees the folder. Dropping
    /// the fetcher does the same in the background.
    pub async fn close(mut self) -> Result<Status, FolderError> {
        self.send(Command::Close);
        (&mut self.closed).await.expect("the desk does not panic")
    }

    fn ask_in_place_of(
        &self,
        replaces: Option<RequestId>,
        asset: AssetId,
        lane: Lane,
        priority: Priority,
    ) -> Request {
        let (request, reply) = self.request(asset);
        self.send(Command::Ask(
            Ask { request: request.id, asset, lane, priority, replaces },
            reply,
        ));
        request
    }

    fn request(&self, asset: AssetId) -> (Request, Reply) {
        self.check(asset);
        let (reply, answer) = oneshot::channel();
        (Request { id: RequestId(self.next_id()), answer, desk: Some(self.desk.clone()) }, reply)
    }

    /// Panics in the caller, and outside the lock, so that other callers go on.
    fn check(&self, asset: AssetId) {
        let assets = self.engine.lock().machine.catalogue().len();
        assert!((asset.0 as usize) < assets, "{asset:?} is not in the catalogue");
    }

    fn next_id(&self) -> u64 {
        self.ids.fetch_add(1, Ordering::Relaxed)
    }

    fn send(&self, command: Command) {
        // Once the desk has closed, a dropped reply reads as a cancellation.
        let _ = self.desk.send(command);
    }
}

impl Drop for Fetcher {
    fn drop(&mut self) {
        self.send(Command::Close);
    }
}
