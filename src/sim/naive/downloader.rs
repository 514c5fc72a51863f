//! A downloader as it is commonly written.
//!
//! Whichever defects are picked, it retries from byte zero after exactly five seconds, has its
//! waiters poll, and puts no limit on the parallel lane.

use std::sync::Arc;

use url::Url;

use crate::download::{
    Ask, AssetId, BatchId, BatchProgress, Catalogue, Cause, Checksum, Effect, Ending, Failure, Get,
    Head, Input, Lane, Outcome, Place, Receive, Record, RequestId, Settings, TransferId,
};
use crate::lookup::Lookup;
use crate::machine::Machine;
use crate::sim::network::{Client, Launcher};
use crate::time::{Mono, Now, Span};

pub const DEFECTS: &[&str] = &["D1", "D2", "D3", "D4", "D5"];

const RETRY_AFTER: Span = Span::from_secs(5);
const POLL_EVERY: Span = Span::from_secs(2);

#[derive(Clone, Copy, Debug)]
struct Defects {
    /// D1: priority p inserts at p/4 of the queue's length, and is then forgotten.
    forgets_priority: bool,
    /// D2: every error is retried, holding the lane.
    retries_everything: bool,
    /// D3: each lane has its own in-flight list.
    lanes_apart: bool,
    /// D4.
    no_timeout: bool,
    /// D5.
    no_hash: bool,
}

/// Starts naive downloaders that have these of the [`DEFECTS`].
pub fn launcher(defects: &[&str]) -> Launcher {
    let [forgets_priority, retries_everything, lanes_apart, no_timeout, no_hash] =
        std::array::from_fn(|index| defects.contains(&DEFECTS[index]));
    let defects =
        Defects { forgets_priority, retries_everything, lanes_apart, no_timeout, no_hash };
    Box::new(move |catalogue, settings, _| {
        Box::new(Naive {
            catalogue,
            settings,
            defects,
            lanes: Default::default(),
            jobs: Vec::new(),
            results: Lookup::default(),
            mirrors: Lookup::default(),
            batches: Lookup::default(),
            transfers: 0,
            now: Mono::ZERO,
        })
    })
}

#[derive(Clone, Copy, Debug)]
struct Waiter {
    ask: Ask,
    batch: Option<BatchId>,
    since: Mono,
    polls: Mono,
}

#[derive(Clone, Debug, PartialEq)]
enum State {
    Fetching {
        heard: Mono,
        written: u64,
    },
    /// With the response that was not worth reading, if there was one.
    Aborting(Option<Box<Head>>),
    Sleeping {
        until: Mono,
    },
    Storing,
}

#[derive(Debug)]
struct Job {
    get: Get,
    state: State,
}

struct Naive {
    catalogue: Arc<Catalogue>,
    settings: Settings,
    defects: Defects,
    lanes: [Vec<Waiter>; 3],
    jobs: Vec<Job>,
    /// What waiters find when they poll.
    results: Lookup<AssetId, Outcome>,
    /// How many of an asset's mirrors do not have it.
    mirrors: Lookup<AssetId, u8>,
    batches: Lookup<BatchId, BatchProgress>,
    transfers: u64,
    now: Mono,
}

impl Client for Naive {}

impl Machine for Naive {
    type Input = Input;
    type Effect = Effect;

    fn handle(&mut self, now: Now, input: Input, effects: &mut Vec<Effect>) {
        self.now = now.mono;
        match input {
            Input::Found(asset, found) => {
                let recorded = found.record.filter(|record| record.size == found.size);
                if recorded.is_some_and(|record| record == self.record(asset, record.size)) {
                    self.succeed(asset);
                }
            }
            Input::Ask(ask) => self.ask(ask, None, effects),
            Input::AskBatch(batch, members) => {
                self.batches.entry(batch).or_default().total += members.len() as u32;
                for (request, asset) in members {
                    self.ask(Ask::new(request, asset, Lane::Queued), Some(batch), effects);
                }
            }
            Input::Cancel(request) => self.cancel(request, effects),
            Input::Head(transfer, head) => self.head(transfer, head, effects),
            Input::Progress(transfer, bytes) => {
                let index = self.position(transfer);
                if matches!(self.jobs[index].state, State::Fetching { written, .. } if bytes > written)
                {
                    self.jobs[index].state = State::Fetching { heard: now.mono, written: bytes };
                }
            }
            Input::Ended(transfer, bytes, ending) => self.ended(transfer, bytes, ending, effects),
            Input::Hashed(..) => unreachable!("it hashes while streaming, or not at all"),
            Input::Published(asset, result) => {
                self.jobs.retain(|job| job.get.asset != asset || job.state != State::Storing);
                match result {
                    Ok(()) => self.succeed(asset),
                    Err(_) => drop(self.results.insert(asset, Outcome::Failed(Failure::DiskFull))),
                }
            }
            Input::Wake => self.wake(effects),
        }
        for lane in Lane::ALL {
            while let Some(asset) = self.next_in(lane) {
                let mirror = self.mirrors.get(&asset).copied().unwrap_or(0);
                let url = Arc::clone(&self.catalogue.mirrors(asset)[usize::from(mirror)].url);
                self.fetch((asset, lane, mirror), url, 0, effects);
            }
        }
    }

    fn next_wake(&self) -> Option<Mono> {
        let polls = self.lanes.iter().flatten().map(|waiter| waiter.polls);
        polls.chain(self.jobs.iter().filter_map(|job| self.deadline(job))).min()
    }
}

impl Naive {
    fn ask(&mut self, ask: Ask, batch: Option<BatchId>, effects: &mut Vec<Effect>) {
        let waiter = Waiter { ask, batch, since: self.now, polls: self.now + POLL_EVERY };
        let queue = &mut self.lanes[ask.lane as usize];
        let by_priority = ask.lane == Lane::Serial && self.defects.forgets_priority;
        let quarters = if by_priority { ask.priority as usize } else { 4 };
        queue.insert(queue.len() * quarters / 4, waiter);
        if let Some(outcome) = self.results.get(&ask.asset).cloned() {
            self.answer(ask.request, outcome, effects);
        }
        ask.replaces.into_iter().for_each(|old| self.cancel(old, effects));
    }

    fn cancel(&mut self, request: RequestId, effects: &mut Vec<Effect>) {
        let Some(asset) = self.answer(request, Outcome::Cancelled, effects) else { return };
        for index in 0..self.jobs.len() {
            if self.jobs[index].get.asset == asset && !self.is_wanted(asset) {
                self.abort(index, None, effects);
            }
        }
    }

    /// Returns the request's asset, if it was waiting.
    fn answer(
        &mut self,
        request: RequestId,
        outcome: Outcome,
        effects: &mut Vec<Effect>,
    ) -> Option<AssetId> {
        let Waiter { ask, batch, .. } = self.lanes.iter_mut().find_map(|queue| {
            Some(queue.remove(queue.iter().position(|waiter| waiter.ask.request == request)?))
        })?;
        effects.push(Effect::Answer(request, ask.asset, outcome.clone()));
        if let Some(batch) = batch {
            let progress = self.batches.entry(batch).or_default();
            progress.count(&outcome);
            effects.push(Effect::Batch(batch, *progress));
        }
        Some(ask.asset)
    }

    fn is_wanted(&self, asset: AssetId) -> bool {
        self.lanes.iter().flatten().any(|waiter| waiter.ask.asset == asset)
    }

    fn next_in(&self, lane: Lane) -> Option<AssetId> {
        let holds_lane = |job: &&Job| match job.state {
            State::Fetching { .. } | State::Aborting(_) => job.get.lane == lane,
            State::Sleeping { .. } => job.get.lane == lane && self.defects.retries_everything,
            State::Storing => false,
        };
        let limit = [usize::MAX, 1, self.settings.queued_at_once][lane as usize];
        if self.jobs.iter().filter(holds_lane).count() >= limit {
            return None;
        }
        let in_flight = |asset| {
            let mut seen =
                self.jobs.iter().filter(|job| job.get.lane == lane || !self.defects.lanes_apart);
            seen.any(|job| job.get.asset == asset)
        };
        let mut open = (self.lanes[lane as usize].iter())
            .filter(|it| !self.results.contains_key(&it.ask.asset) && !in_flight(it.ask.asset));
        let aged = |waiter: &&Waiter| {
            let steps = (self.now - waiter.since).micros() / self.settings.aging.micros();
            (waiter.ask.priority as i64 - steps).max(0)
        };
        let by_priority = lane == Lane::Serial && !self.defects.forgets_priority;
        if by_priority { open.min_by_key(aged) } else { open.next() }.map(|waiter| waiter.ask.asset)
    }

    fn fetch(
        &mut self,
        (asset, lane, mirror): (AssetId, Lane, u8),
        url: Arc<Url>,
        redirects: u8,
        effects: &mut Vec<Effect>,
    ) {
        self.transfers += 1;
        let plain = Get::plain(TransferId(self.transfers), asset, lane, mirror, url);
        let get = Get { redirects, credentials: redirects == 0, ..plain };
        effects.push(Effect::Get(get.clone()));
        self.jobs.push(Job { get, state: State::Fetching { heard: self.now, written: 0 } });
    }

    fn position(&self, transfer: TransferId) -> usize {
        self.jobs.iter().position(|job| job.get.transfer == transfer).expect("it sent the request")
    }

    fn head(&mut self, transfer: TransferId, head: Head, effects: &mut Vec<Effect>) {
        let index = self.position(transfer);
        if head.status != 200 {
            return self.abort(index, Some(Box::new(head)), effects);
        }
        self.jobs[index].state = State::Fetching { heard: self.now, written: 0 };
        let (asset, record) = (self.jobs[index].get.asset, Record::default());
        effects.push(Effect::Receive(Receive { transfer, asset, offset: 0, limit: None, record }));
    }

    fn abort(&mut self, index: usize, head: Option<Box<Head>>, effects: &mut Vec<Effect>) {
        let job = &mut self.jobs[index];
        if matches!(job.state, State::Fetching { .. }) {
            job.state = State::Aborting(head);
            effects.push(Effect::Abort(job.get.transfer));
        }
    }

    fn ended(
        &mut self,
        transfer: TransferId,
        bytes: u64,
        ending: Ending,
        effects: &mut Vec<Effect>,
    ) {
        let Job { get, state } = self.jobs.remove(self.position(transfer));
        let state = match (ending, state) {
            (Ending::Complete(digest), _) if self.accepts(get.asset, bytes, digest) => {
                let record = self.record(get.asset, Some(bytes));
                effects.push(Effect::Publish(get.asset, Place::Partial, record));
                State::Storing
            }
            (_, State::Aborting(Some(head))) if !self.is_worth_retrying(&head) => {
                return self.go_elsewhere(&get, &head, effects);
            }
            _ if self.is_wanted(get.asset) => State::Sleeping { until: self.now + RETRY_AFTER },
            _ => return,
        };
        self.jobs.push(Job { get, state });
    }

    fn accepts(&self, asset: AssetId, bytes: u64, digest: Option<Checksum>) -> bool {
        let listed = &self.catalogue[asset];
        self.defects.no_hash
            || (listed.checksum == digest && listed.size.is_none_or(|size| size == bytes))
    }

    fn is_worth_retrying(&self, head: &Head) -> bool {
        let transient = matches!(head.status, 408 | 429 | 500 | 502..=504);
        head.location.is_none() && (transient || self.defects.retries_everything)
    }

    fn go_elsewhere(&mut self, get: &Get, head: &Head, effects: &mut Vec<Effect>) {
        let target = head.location.as_ref().and_then(|location| get.url.join(location).ok());
        let allowed =
            |url: &Url| url.scheme() == "https" && get.redirects < self.settings.redirects_max;
        if let Some(url) = target.filter(allowed) {
            self.fetch((get.asset, get.lane, get.mirror), url.into(), get.redirects + 1, effects);
        } else if usize::from(get.mirror) + 1 < self.catalogue.mirrors(get.asset).len() {
            self.mirrors.insert(get.asset, get.mirror + 1);
        } else {
            let failure = Failure::Unobtainable(Cause::Status(head.status));
            self.results.insert(get.asset, Outcome::Failed(failure));
        }
    }

    fn deadline(&self, job: &Job) -> Option<Mono> {
        match job.state {
            State::Fetching { heard, .. } if !self.defects.no_timeout => {
                Some(heard + self.settings.stall)
            }
            State::Sleeping { until } => Some(until),
            _ => None,
        }
    }

    fn wake(&mut self, effects: &mut Vec<Effect>) {
        for index in (0..self.jobs.len()).rev() {
            if self.deadline(&self.jobs[index]).is_none_or(|at| at > self.now) {
                continue;
            }
            self.abort(index, None, effects);
            if matches!(self.jobs[index].state, State::Sleeping { .. }) {
                let Job { get, .. } = self.jobs.remove(index);
                if self.defects.retries_everything && self.is_wanted(get.asset) {
                    let url =
                        Arc::clone(&self.catalogue.mirrors(get.asset)[usize::from(get.mirror)].url);
                    self.fetch((get.asset, get.lane, get.mirror), url, 0, effects);
                }
            }
        }
        let mut found = Vec::new();
        for waiter in self.lanes.iter_mut().flatten().filter(|waiter| waiter.polls <= self.now) {
            waiter.polls = self.now + POLL_EVERY;
            found.extend(
                self.results.get(&waiter.ask.asset).map(|it| (waiter.ask.request, it.clone())),
            );
        }
        for (request, outcome) in found {
            self.answer(request, outcome, effects);
        }
    }

    fn record(&self, asset: AssetId, size: Option<u64>) -> Record {
        let listed = &self.catalogue[asset];
        Record { size, checksum: listed.checksum, tag: listed.tag.clone(), validator: None }
    }

    fn succeed(&mut self, asset: AssetId) {
        let hashed = self.catalogue[asset].checksum.is_some();
        self.results.insert(asset, if hashed { Outcome::Verified } else { Outcome::Unverified });
    }
}
