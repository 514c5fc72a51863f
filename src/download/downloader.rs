//! The machine itself: its state, and which input goes where.

use std::collections::BTreeSet;
use std::sync::Arc;

use url::Url;

use super::attempt::Attempt;
use super::job::{Job, State, Step};
use super::origins::Origins;
use super::queue::Queue;
use super::{
    Asset, AssetError, AssetId, BatchId, BatchProgress, Catalogue, Effect, Failure, Input,
    RequestId, Settings,
};
use crate::lookup::{ByNumber, Lookup, roomy};
use crate::machine::Machine;
use crate::random::Seed;
use crate::time::{Mono, Now, Span};

/// Bytes held, out of those known to be needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub bytes: u64,
    /// A file of unknown size counts for what has arrived of it.
    pub total: u64,
}

/// One run of the downloader over one folder. Bytes never pass through it.
///
/// # What a driver must do
///
/// 1. Before an asset is first asked for, send [`Input::Found`] if the disk holds any of it.
/// 2. Carry out the effects on one asset in order. Those on different assets are independent, so
///    hashes, syncs and records may be batched.
/// 3. For each [`Effect::Get`], send at most one [`Input::Head`] and then exactly one
///    [`Input::Ended`], aborted or not. The transfer holds its connection until then. A head is
///    answered in the same step by [`Effect::Receive`] or [`Effect::Abort`], unless the transfer
///    has been aborted already. A `Receive` cuts the partial file even if no byte follows.
/// 4. Before each [`Input::Wake`], send [`Input::Progress`] for every transfer that has written
///    more; otherwise it is taken for stalled. Send it more often only to move a progress bar.
/// 5. Answer each [`Effect::Hash`] and [`Effect::Publish`] once.
///
/// In return every request gets exactly one [`Effect::Answer`], and an asset never has two
/// transfers or disk operations at once. After a crash, make a new downloader.
///
/// ```
/// use liveops_sim::download::*;
/// use liveops_sim::machine::Machine;
/// use liveops_sim::random::Seed;
/// use liveops_sim::time::{Mono, Now, Time};
///
/// let mut catalogue = Catalogue::default();
/// let logo = Asset { name: "logo.png".into(), ..Asset::default() };
/// let logo = catalogue.add(logo, ["https://cdn.example/logo.png".parse()?])?;
/// let mut downloader = Downloader::new(catalogue.into(), Settings::default(), Seed(1));
/// let mut tell = |input| {
///     let mut effects = Vec::new();
///     downloader.handle(Now { wall: Time::EPOCH, mono: Mono::ZERO }, input, &mut effects);
///     effects.remove(0)
/// };
///
/// let ask = Ask::new(RequestId(1), logo, Lane::Parallel);
/// let Effect::Get(get) = tell(Input::Ask(ask)) else { panic!() };
/// let head = Head { status: 200, content_length: Some(512), ..Head::default() };
/// assert!(matches!(tell(Input::Head(get.transfer, head)), Effect::Receive(_)));
/// let ended = Input::Ended(get.transfer, 512, Ending::Complete(None));
/// assert!(matches!(tell(ended), Effect::Publish(..)));
/// let answer = tell(Input::Published(logo, Ok(())));
/// assert_eq!(answer, Effect::Answer(RequestId(1), logo, Outcome::Unverified));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Downloader {
    pub(super) catalogue: Arc<Catalogue>,
    pub(super) settings: Settings,
    pub(super) seed: Seed,
    pub(super) jobs: ByNumber<AssetId, Box<Job>>,
    /// With their sizes.
    pub(super) finished: ByNumber<AssetId, u64>,
    pub(super) requests: ByNumber<RequestId, AssetId>,
    pub(super) batches: Lookup<BatchId, BatchProgress>,
    pub(super) queue: Queue,
    pub(super) resting: BTreeSet<(Mono, AssetId)>,
    pub(super) attempts: Vec<Attempt>,
    pub(super) origins: Origins,
    pub(super) turns: u64,
    pub(super) transfers: u64,
    pub(super) disk_operations: u32,
    pub(super) progressed: Mono,
    pub(super) overall: Progress,
    pub(super) errors: u64,
}

impl Downloader {
    /// The seed jitters back-off, so give each client its own.
    ///
    /// # Panics
    /// If a count or a span in the settings is not positive.
    pub fn new(catalogue: Arc<Catalogue>, settings: Settings, seed: Seed) -> Downloader {
        assert!(settings.connections > 0 && settings.queued_at_once > 0, "no lane could run");
        assert!(settings.aging > Span::ZERO && settings.stall > Span::ZERO, "a span is empty");
        Downloader {
            catalogue,
            settings,
            seed,
            jobs: roomy(),
            finished: roomy(),
            requests: roomy(),
            batches: Lookup::default(),
            queue: Queue::default(),
            resting: BTreeSet::new(),
            attempts: Vec::new(),
            origins: Origins::default(),
            turns: 0,
            transfers: 0,
            disk_operations: 0,
            progressed: Mono::ZERO,
            overall: Progress::default(),
            errors: 0,
        }
    }

    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Adds to the catalogue, which is copied first if it is shared.
    pub fn add(
        &mut self,
        asset: Asset,
        urls: impl IntoIterator<Item = Url>,
    ) -> Result<AssetId, AssetError> {
        Arc::make_mut(&mut self.catalogue).add(asset, urls)
    }

    pub fn progress(&self, asset: AssetId) -> Progress {
        if let Some(&size) = self.finished.get(&asset) {
            return Progress { bytes: size, total: size };
        }
        progress_of(self.jobs.get(&asset).map(Box::as_ref), &self.catalogue[asset])
    }

    /// Over the assets that are waited for, and those that this run has fetched or checked.
    pub fn overall(&self) -> Progress {
        self.overall
    }

    /// How many attempts and disk operations have gone wrong, retried or not.
    pub fn errors(&self) -> u64 {
        self.errors
    }

    /// Whether no request waits and the driver owes nothing.
    pub fn is_idle(&self) -> bool {
        self.requests.is_empty() && self.attempts.is_empty() && self.disk_operations == 0
    }

    pub(super) fn job(&mut self, asset: AssetId) -> &mut Job {
        self.jobs.get_mut(&asset).expect("an asset that is being worked on has a job")
    }

    /// Brings the job's share of the overall progress up to date.
    pub(super) fn recount(&mut self, asset: AssetId) {
        let job = &self.jobs[&asset];
        let share = match job.waiters.is_empty() {
            true => Progress::default(),
            false => progress_of(Some(job), &self.catalogue[asset]),
        };
        self.count(asset, share);
    }

    pub(super) fn count(&mut self, asset: AssetId, share: Progress) {
        let before = std::mem::replace(&mut self.job(asset).counted, share);
        // Sizes come from outside and may be absurd; wrapping keeps the sums reversible.
        let shift = |sum: u64, old, new| sum.wrapping_sub(old).wrapping_add(new);
        self.overall.bytes = shift(self.overall.bytes, before.bytes, share.bytes);
        self.overall.total = shift(self.overall.total, before.total, share.total);
    }

    /// Bytes that still flow put this off even when they only regain lost ground.
    fn give_up_at(&self) -> Option<Mono> {
        let limit = self.settings.give_up_after?;
        let flowing = self.attempts.iter().filter_map(Attempt::last_bytes);
        let waiting = !self.requests.is_empty() && self.disk_operations == 0;
        waiting.then(|| flowing.fold(self.progressed, Mono::max) + limit)
    }

    fn wake(&mut self, step: &mut Step<'_>) {
        self.drop_stalled(step);
        while let Some(&(_, asset)) = self.resting.first().filter(|(at, _)| *at <= step.now) {
            self.resting.pop_first();
            self.job(asset).state = State::Idle;
            self.advance(asset, step);
        }
        if self.give_up_at().is_some_and(|at| at <= step.now) {
            self.fail_all(step, |cause| Failure::GaveUp(cause.cloned()));
        }
    }
}

fn progress_of(job: Option<&Job>, asset: &Asset) -> Progress {
    let bytes = job.map_or(0, Job::have);
    let announced = job.and_then(|job| job.partial.as_ref()?.record.size);
    Progress { bytes, total: asset.size.or(announced).unwrap_or(bytes) }
}

impl Machine for Downloader {
    type Input = Input;
    type Effect = Effect;

    fn handle(&mut self, now: Now, input: Input, effects: &mut Vec<Effect>) {
        let step = &mut Step { now: now.mono, effects };
        match input {
            Input::Found(asset, found) => self.found(asset, found, step),
            Input::Ask(ask) => self.ask(ask, None, step),
            Input::AskBatch(batch, members) => self.ask_batch(batch, &members, step),
            Input::Cancel(request) => self.cancel(request, step),
            Input::Head(transfer, head) => self.head(transfer, &head, now.wall, step),
            Input::Progress(transfer, written) => self.wrote(transfer, written, step.now),
            Input::Ended(transfer, written, ending) => self.ended(transfer, written, ending, step),
            Input::Hashed(asset, digest) => self.hashed(asset, digest, step),
            Input::Published(asset, result) => self.published(asset, result, step),
            Input::Wake => self.wake(step),
        }
        self.origins.wake(step.now);
        self.fill_connections(step);
    }

    fn next_wake(&self) -> Option<Mono> {
        let silent_since = self.attempts.iter().filter_map(Attempt::silent_since).min();
        let stall = silent_since.map(|since| since + self.settings.stall);
        let rested = self.resting.first().map(|(at, _)| *at);
        Mono::earliest([stall, rested, self.origins.next_wake(), self.give_up_at()])
    }
}
