//! The machine behind a lock, and the carrying out of its effects. Whichever thread has news tells
//! the machine itself, so a small file costs no trip to another thread until it is published.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use tokio::runtime::Handle;
use tokio::sync::{Notify, Semaphore, oneshot, watch};

use super::client::Client;
use super::digest::measure;
use super::error::disk_error;
use super::folder::PartialId;
use super::keeper::{Chore, Goal, Order};
use super::store::Store;
use super::transfer::Transfer;
use crate::download::{
    Algorithm, AssetId, BatchId, BatchProgress, Cause, Checksum, DiskError, Downloader, Effect,
    Ending, Get, Input, Outcome, Partial, Place, Progress, Receive, RequestId, TransferId,
};
use crate::events::Text;
use crate::lookup::Lookup;
use crate::machine::Machine;
use crate::time::{Mono, Now, Span, Time};

/// How often progress is reported. A transfer that is over within one tick needs no checkpoint.
const TICK: Span = Span::from_millis(100);
const CHECKPOINT_EVERY: Span = Span::from_secs(1);

/// How a [`super::Fetcher`] is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Over the assets that are waited for, and those that were fetched or checked.
    pub progress: Progress,
    /// Requests that have their answer.
    pub answered: u64,
    /// Files that were downloaded and put in place.
    pub fetched: u64,
    /// Bytes of ended transfers, wasted ones included.
    pub received: u64,
    /// Attempts and disk operations that went wrong, retried or not.
    pub errors: u64,
    /// The latest attempt that went wrong and is to be tried again.
    pub setback: Option<(Text, Cause)>,
    /// The assets on a connection now.
    pub transfers: Vec<(Text, Progress)>,
    /// The version of the last manifest that the folder held in full.
    pub version: Option<Text>,
}

pub(super) struct Engine {
    pub store: Store,
    pub client: Client,
    /// Rung when the desk should wake before it meant to.
    pub alarm: Notify,
    pub closing: AtomicBool,
    keeper: mpsc::Sender<Order>,
    state: Mutex<State>,
    runtime: Handle,
    hashers: Semaphore,
    started: Instant,
}

pub(super) struct State {
    pub machine: Downloader,
    pub replies: BTreeMap<RequestId, oneshot::Sender<Outcome>>,
    pub batches: Lookup<BatchId, watch::Sender<BatchProgress>>,
    pub fetched: u64,
    answered: u64,
    received: u64,
    setback: Option<(Text, Cause)>,
    flows: BTreeMap<TransferId, Flow>,
    effects: Vec<Effect>,
    /// When the desk will next wake by itself.
    alarm_at: Mono,
}

/// A running [`Transfer`], seen from outside.
struct Flow {
    asset: AssetId,
    written: Arc<AtomicU64>,
    /// Dropping it aborts the transfer.
    leash: Option<oneshot::Sender<()>>,
    /// Where its body began.
    start: Option<Partial>,
    checkpointed: u64,
    checkpoint_due: Mono,
}

pub(super) struct Locked<'a> {
    engine: &'a Arc<Engine>,
    state: MutexGuard<'a, State>,
}

impl Engine {
    pub fn new(
        machine: Downloader,
        store: Store,
        client: Client,
        keeper: mpsc::Sender<Order>,
        runtime: Handle,
    ) -> Engine {
        let state = Mutex::new(State {
            machine,
            replies: BTreeMap::new(),
            batches: Lookup::default(),
            fetched: 0,
            answered: 0,
            received: 0,
            setback: None,
            flows: BTreeMap::new(),
            effects: Vec::new(),
            alarm_at: Mono::MAX,
        });
        let hashers = Semaphore::new(runtime.metrics().num_workers());
        let (alarm, closing, started) = (Notify::new(), AtomicBool::new(false), Instant::now());
        Engine { store, client, alarm, closing, keeper, state, runtime, hashers, started }
    }

    pub fn lock<'a>(self: &'a Arc<Engine>) -> Locked<'a> {
        Locked { engine: self, state: self.state.lock().expect("the machine does not panic") }
    }

    pub fn checkpoint(
        &self,
        name: Text,
        partial: Partial,
        waiter: Option<oneshot::Sender<Result<(), DiskError>>>,
    ) {
        self.store.known().checkpointed.insert(name.clone());
        self.keep(name, Place::Partial, Goal::Checkpoint(partial, waiter));
    }

    fn keep(&self, name: Text, place: Place, goal: Goal) {
        self.order(Order::Keep(Chore { name, place, goal }));
    }

    pub fn order(&self, order: Order) {
        self.keeper.send(order).expect("the keeper is stopped last");
    }

    fn mono(&self) -> Mono {
        Mono::ZERO + self.started.elapsed().into()
    }

    async fn hash(
        self: Arc<Engine>,
        asset: AssetId,
        name: Text,
        place: Place,
        algorithm: Algorithm,
    ) {
        // Unbounded, a folder full of unchecked files would keep name look-ups waiting for a thread.
        let _turn = self.hashers.acquire().await;
        let digest = tokio::task::block_in_place(|| self.checksum(&name, place, algorithm));
        self.lock().tell(Input::Hashed(asset, digest.map_err(disk_error)));
    }

    fn checksum(
        &self,
        name: &str,
        place: Place,
        algorithm: Algorithm,
    ) -> std::io::Result<Checksum> {
        let file = match place {
            Place::Partial => self.store.folder.read_partial(PartialId::of(name))?,
            // A file in place stays as it is when its check fails, so closing need not wait for it.
            Place::Final if self.closing.load(Ordering::Relaxed) => {
                return Err(std::io::ErrorKind::Interrupted.into());
            }
            Place::Final => self.store.folder.cursor().read(name)?,
        };
        Ok(measure(file, algorithm)?.1)
    }
}

pub(super) fn wall_clock() -> Time {
    Time::EPOCH + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().into()
}

impl Locked<'_> {
    /// Returns what to do with the body, if the input was a head and its body is wanted.
    pub fn tell(&mut self, input: Input) -> Option<Receive> {
        let now = Now { wall: wall_clock(), mono: self.engine.mono() };
        let mut effects = std::mem::take(&mut self.effects);
        self.machine.handle(now, input, &mut effects);
        let receive =
            effects.drain(..).filter_map(|effect| self.carry_out(effect, now.mono)).last();
        self.effects = effects;
        let due = if self.machine.is_idle() { Some(Mono::ZERO) } else { self.machine.next_wake() };
        if let Some(due) = due.filter(|due| *due < self.alarm_at) {
            self.alarm_at = due;
            self.engine.alarm.notify_one();
        }
        receive
    }

    pub fn end(&mut self, transfer: TransferId, ending: Ending) {
        let may_resume = match ending {
            Ending::Complete(_) => self.flow(transfer).is_short(),
            _ => matches!(ending, Ending::Broken | Ending::Aborted),
        };
        if may_resume {
            self.checkpoint(transfer);
        }
        let flow = self.flows.remove(&transfer).expect("a transfer ends once");
        self.received += flow.written();
        self.tell(Input::Ended(transfer, flow.written(), ending));
    }

    /// Reports progress, wakes the machine, and says how long the desk may sleep.
    pub fn tick(&mut self) -> Option<Span> {
        let now = self.engine.mono();
        for transfer in Vec::from_iter(self.flows.keys().copied()) {
            let flow = &self.flows[&transfer];
            let written = flow.written();
            if flow.checkpoint_due <= now {
                self.checkpoint(transfer);
            }
            self.tell(Input::Progress(transfer, written));
        }
        if self.machine.next_wake().is_some_and(|due| due <= now) {
            self.tell(Input::Wake);
        }
        let next = (!self.machine.is_idle())
            .then(|| self.machine.next_wake().unwrap_or(Mono::MAX).min(now + TICK));
        self.alarm_at = next.unwrap_or(Mono::ZERO);
        next.map(|at| (at - now).max(Span::ZERO))
    }

    pub fn status(&self) -> Status {
        let transfer = |flow: &Flow| (self.name(flow.asset), self.machine.progress(flow.asset));
        Status {
            progress: self.machine.overall(),
            answered: self.answered,
            fetched: self.fetched,
            received: self.received,
            errors: self.machine.errors(),
            setback: self.setback.clone(),
            transfers: self.flows.values().map(transfer).collect(),
            version: self.engine.store.known().version.clone(),
        }
    }

    fn carry_out(&mut self, effect: Effect, now: Mono) -> Option<Receive> {
        let engine = self.engine;
        match effect {
            Effect::Get(get) => self.start(get, now),
            Effect::Receive(receive) => {
                let start = Partial { len: receive.offset, record: receive.record.clone() };
                self.flow(receive.transfer).start = Some(start);
                return Some(receive);
            }
            Effect::Abort(transfer) => self.flow(transfer).leash = None,
            Effect::Hash(asset, place, algorithm) => {
                engine.runtime.spawn(Arc::clone(engine).hash(
                    asset,
                    self.name(asset),
                    place,
                    algorithm,
                ));
            }
            Effect::Publish(asset, place, record) => {
                engine.keep(self.name(asset), place, Goal::Publish(asset, record));
            }
            Effect::Discard(asset) => {
                engine.store.folder.remove_partial(PartialId::of(&self.name(asset)));
            }
            Effect::RecordVersion(version) => engine.order(Order::RecordVersion(version)),
            Effect::Answer(request, _, outcome) => {
                self.answered += 1;
                let reply = self.replies.remove(&request).expect("a request is answered once");
                // The caller may have lost interest.
                let _ = reply.send(outcome);
            }
            Effect::Batch(batch, progress) => {
                self.batches[&batch].send_replace(progress);
                if progress.is_complete() {
                    self.batches.remove(&batch);
                }
            }
            Effect::Setback(asset, cause, _) => self.setback = Some((self.name(asset), cause)),
            Effect::Held(_) => {}
        }
        None
    }

    fn start(&mut self, get: Get, now: Mono) {
        let (asset, written) = (get.asset, Arc::default());
        let (leash, aborted) = oneshot::channel();
        let flow = Flow {
            asset,
            written: Arc::clone(&written),
            leash: Some(leash),
            start: None,
            checkpointed: 0,
            checkpoint_due: now + TICK,
        };
        self.flows.insert(get.transfer, flow);
        let mirror =
            Arc::clone(&self.machine.catalogue().mirrors(asset)[usize::from(get.mirror)].url);
        let engine = Arc::clone(self.engine);
        let transfer = Transfer { engine, get, mirror, name: self.name(asset), written };
        self.engine.runtime.spawn(transfer.run(aborted));
    }

    fn checkpoint(&mut self, transfer: TransferId) {
        let engine = self.engine;
        let flow = self.flow(transfer);
        let (asset, written) = (flow.asset, flow.written());
        if let Some(start) = flow.start.clone().filter(|_| written > flow.checkpointed) {
            (flow.checkpointed, flow.checkpoint_due) = (written, engine.mono() + CHECKPOINT_EVERY);
            engine.checkpoint(
                self.name(asset),
                Partial { len: start.len + written, ..start },
                None,
            );
        }
    }

    fn flow(&mut self, transfer: TransferId) -> &mut Flow {
        self.flows.get_mut(&transfer).expect("the machine speaks only of running transfers")
    }

    fn name(&self, asset: AssetId) -> Text {
        self.machine.catalogue()[asset].name.clone()
    }
}

impl Flow {
    fn written(&self) -> u64 {
        self.written.load(Ordering::Acquire)
    }

    fn is_short(&self) -> bool {
        let start = self.start.as_ref();
        start.is_some_and(|start| Some(start.len + self.written()) < start.record.size)
    }
}

impl Deref for Locked<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}
