//! The fetcher's main thread: it takes callers' wishes, looks at the disk for them, and keeps time.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};

use tokio::runtime::{self, Runtime};
use tokio::sync::{mpsc, oneshot, watch};

use super::client::Client;
use super::engine::{Engine, Status, wall_clock};
use super::folder::Cursor;
use super::keeper::{Keeper, Order};
use super::store::Store;
use super::{FolderError, Options};
use crate::download::{
    Ask, AssetId, BatchId, BatchProgress, Catalogue, Downloader, Input, Outcome, RequestId,
};
use crate::lookup::LookupSet;
use crate::random::Seed;
use crate::time::Span;

/// Enough to hash at the speed of any link.
const WORKERS_MAX: usize = 4;
/// How many commands are taken between two looks at the clock.
const COMMANDS_AT_ONCE: usize = 256;

pub(super) type Reply = oneshot::Sender<Outcome>;

pub(super) enum Command {
    Ask(Ask, Reply),
    AskBatch(BatchId, Vec<(RequestId, AssetId, Reply)>, watch::Sender<BatchProgress>),
    Cancel(RequestId),
    Close,
}

pub(super) struct Desk {
    pub engine: Arc<Engine>,
    pub status: watch::Sender<Status>,
    runtime: Runtime,
    keeper: JoinHandle<Result<(), FolderError>>,
}

impl Desk {
    pub fn open(
        path: &Path,
        catalogue: Arc<Catalogue>,
        options: Options,
    ) -> Result<Desk, FolderError> {
        let (store, table) = Store::open(path, wall_clock())?;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(cores.min(WORKERS_MAX))
            .thread_name("fetch-transfer")
            .enable_all()
            .build()?;
        let seed =
            Seed(getrandom::u64().map_err(|error| std::io::Error::other(error.to_string()))?);
        let machine = Downloader::new(catalogue, options.settings, seed);
        let (orders, queue) = std::sync::mpsc::channel();
        let client = Client::new(options.use_proxy);
        let engine =
            Arc::new(Engine::new(machine, store, client, orders, runtime.handle().clone()));
        let keeper = Keeper::new(Arc::clone(&engine), table);
        let keeper =
            thread::Builder::new().name("fetch-keeper".into()).spawn(move || keeper.run(&queue))?;
        let status = watch::Sender::new(engine.lock().status());
        Ok(Desk { engine, status, runtime, keeper })
    }

    /// Serves until it is closed and all that was begun is on the disk.
    pub fn run(self, commands: mpsc::UnboundedReceiver<Command>) -> Result<Status, FolderError> {
        self.runtime.block_on(self.serve(commands));
        self.engine.order(Order::Stop);
        let kept = self.keeper.join().expect("the keeper does not panic");
        self.engine.store.folder.release();
        // A name look-up cannot be interrupted, and must not hold up the close.
        self.runtime.shutdown_background();
        let status = self.engine.lock().status();
        self.status.send_replace(status.clone());
        kept.map(|()| status)
    }

    async fn serve(&self, mut commands: mpsc::UnboundedReceiver<Command>) {
        let (mut taken, mut looked_for) = (Vec::new(), LookupSet::default());
        loop {
            let is_closing = self.engine.closing.load(Ordering::Relaxed);
            let sleep = self.tick();
            if is_closing && sleep.is_none() {
                return;
            }
            tokio::select! {
                _ = commands.recv_many(&mut taken, COMMANDS_AT_ONCE), if !is_closing => {}
                () = self.engine.alarm.notified() => {}
                () = tokio::time::sleep(sleep.unwrap_or(Span::LIMIT).to_duration()) => {}
            }
            let cursor = self.engine.store.folder.cursor();
            let mut clerk = Clerk { engine: &self.engine, looked_for: &mut looked_for, cursor };
            taken.drain(..).for_each(|command| clerk.obey(command));
        }
    }

    fn tick(&self) -> Option<Span> {
        let mut engine = self.engine.lock();
        let (sleep, status) = (engine.tick(), engine.status());
        drop(engine);
        self.status.send_if_modified(|old| std::mem::replace(old, status) != *old);
        sleep
    }
}

/// Handles one run of commands.
struct Clerk<'a> {
    engine: &'a Arc<Engine>,
    looked_for: &'a mut LookupSet<AssetId>,
    cursor: Cursor<'a>,
}

impl Clerk<'_> {
    fn obey(&mut self, command: Command) {
        match command {
            Command::Ask(ask, reply) => {
                self.admit(ask.request, ask.asset, reply);
                self.engine.lock().tell(Input::Ask(ask));
            }
            Command::AskBatch(batch, members, progress) => {
                let admit = |(request, asset, reply)| {
                    self.admit(request, asset, reply);
                    (request, asset)
                };
                let members = members.into_iter().map(admit).collect();
                let mut engine = self.engine.lock();
                engine.batches.insert(batch, progress);
                engine.tell(Input::AskBatch(batch, members));
            }
            Command::Cancel(request) => drop(self.engine.lock().tell(Input::Cancel(request))),
            Command::Close => {
                self.engine.closing.store(true, Ordering::Relaxed);
                // Under one lock, or each freed connection would start another doomed transfer.
                let mut engine = self.engine.lock();
                for request in Vec::from_iter(engine.replies.keys().copied()) {
                    engine.tell(Input::Cancel(request));
                }
            }
        }
    }

    /// Tells the machine what the disk holds, the first time and whenever a finished file has
    /// since been changed or removed.
    fn admit(&mut self, request: RequestId, id: AssetId, reply: Reply) {
        let asset = self.engine.lock().machine.catalogue()[id].clone();
        let store = &self.engine.store;
        let is_news =
            self.looked_for.insert(id) || store.forget_if_touched(&asset.name, &mut self.cursor);
        let found = is_news.then(|| store.look_for(&asset, &mut self.cursor));
        let mut engine = self.engine.lock();
        engine.replies.insert(request, reply);
        if let Some(found) = found {
            engine.tell(Input::Found(id, found));
        }
    }
}
