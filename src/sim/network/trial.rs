//! One client against a script of faults, with every check watching.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::outside::{Outside, Timer};
use super::run::Driver;
use super::shared::Rehearsal;
use super::{Launcher, Network, standard};
use crate::check::download::DownloadCheck;
use crate::check::{Findings, Judge};
use crate::download::{Ask, AssetId, BatchId, Get, Input, Lane, Outcome, Priority, RequestId};
use crate::events::download::FileState;
use crate::events::{DownloadEvent, Entry, Event, Metrics, PlayerId};
use crate::input::downloads::{DownloadsSection, Links};
use crate::random::Seed;
use crate::time::{Mono, Now, Span, Time};
use crate::world::download::{Script, Stock, Trouble};

const PLAYER: PlayerId = PlayerId(1);
const START: Time = Time::from_secs(1_800_000_000);
/// How long [`Trial::settle`] waits for a client that never finishes.
const SETTLE_MAX: Span = Span::from_hours(1);

/// One simulated client on a 4G link, whose origins obey a [`Script`].
///
/// Methods that take an asset's name panic if the stock has none such.
///
/// ```
/// use liveops_sim::download::{Lane, Outcome};
/// use liveops_sim::sim::network::Trial;
/// use liveops_sim::world::download::{Fault, Script, Stock, Stocked};
///
/// let stock = Stock(vec![Stocked::new("map.bin", 90_000)]);
/// let mut trial = Trial::new(stock, Script::default().on("map.bin", 0, Fault::Reset(40_000)));
/// let request = trial.ask("map.bin", Lane::Parallel);
/// trial.settle();
/// assert_eq!(trial.outcome(request), Some(&Outcome::Verified));
/// assert_eq!(trial.requests()[1].range_from, Some(40_000));
/// assert!(trial.findings().broken().is_empty());
/// ```
pub struct Trial {
    network: Network,
    bench: Bench,
    asked: u64,
}

struct Bench {
    now: Mono,
    timers: BinaryHeap<Reverse<(Mono, Timer)>>,
    trace: Vec<Entry>,
    metrics: Metrics,
}

impl Outside for Bench {
    fn now(&self) -> Now {
        Now { wall: self.now.after(START), mono: self.now }
    }

    fn set(&mut self, at: Mono, timer: Timer) {
        self.timers.push(Reverse((at.max(self.now), timer)));
    }

    fn trace(&mut self) -> &mut Vec<Entry> {
        &mut self.trace
    }

    fn metrics(&mut self) -> &mut Metrics {
        &mut self.metrics
    }
}

impl Trial {
    /// The standard downloader, with default settings.
    pub fn new(stock: Stock, script: Script) -> Trial {
        Trial::with(stock, script, standard(), |_| {})
    }

    /// Any design, with settings changed by `adjust`.
    ///
    /// # Panics
    /// If the stock's names would be refused in a manifest.
    pub fn with(
        stock: Stock,
        script: Script,
        launcher: Launcher,
        adjust: impl FnOnce(&mut DownloadsSection),
    ) -> Trial {
        let links = Links { fibre: 0.0, mobile: 1.0, bad_mobile: 0.0 };
        let mut section = DownloadsSection { links, mirrors: 8, ..DownloadsSection::default() };
        adjust(&mut section);
        let mut network = Network::new(section, stock, vec![PLAYER], launcher, Seed(0))
            .unwrap_or_else(|error| panic!("{error}"));
        network.shared.rehearsal = Some(Rehearsal { script, ..Rehearsal::default() });
        let (timers, metrics) = (BinaryHeap::new(), Metrics::new(SETTLE_MAX));
        let mut bench = Bench { now: Mono::ZERO, timers, trace: Vec::new(), metrics };
        network.configure(&mut bench);
        Trial { network, bench, asked: 0 }
    }

    pub fn ask(&mut self, asset: &str, lane: Lane) -> RequestId {
        self.ask_with(asset, |ask| ask.lane = lane)
    }

    pub fn ask_serial(&mut self, asset: &str, priority: Priority) -> RequestId {
        self.ask_with(asset, |ask| (ask.lane, ask.priority) = (Lane::Serial, priority))
    }

    /// Asks on the parallel lane, in place of another request.
    pub fn switch(&mut self, from: RequestId, asset: &str) -> RequestId {
        self.ask_with(asset, |ask| ask.replaces = Some(from))
    }

    pub fn ask_batch(&mut self, assets: &[&str]) -> Vec<RequestId> {
        let members: Vec<_> = assets.iter().map(|asset| self.request(asset)).collect();
        let requests = members.iter().map(|(request, _)| *request).collect();
        self.wish(Input::AskBatch(BatchId(self.asked), members));
        requests
    }

    pub fn cancel(&mut self, request: RequestId) -> &mut Trial {
        self.wish(Input::Cancel(request));
        self
    }

    pub fn suffer(&mut self, trouble: Trouble) -> &mut Trial {
        self.network.suffer(trouble, &mut self.bench);
        self
    }

    /// Cuts the power. The next request starts a new run.
    pub fn crash(&mut self) -> &mut Trial {
        self.network.crash(PLAYER, &mut self.bench);
        self
    }

    /// Lets the run finish and end. The next request starts a new one.
    pub fn close(&mut self) -> &mut Trial {
        self.settle().drive(|driver| driver.run.held_open = false);
        self
    }

    pub fn run_for(&mut self, span: Span) -> &mut Trial {
        let until = self.bench.now + span;
        while self.step(until) {}
        self.bench.now = until;
        self
    }

    /// Runs until every request is answered, or for an hour.
    pub fn settle(&mut self) -> &mut Trial {
        let until = self.bench.now + SETTLE_MAX;
        while self.network.device(PLAYER).run.as_ref().is_some_and(|run| run.is_busy()) {
            if !self.step(until) {
                self.bench.now = until;
                break;
            }
        }
        self
    }

    pub fn elapsed(&self) -> Span {
        self.bench.now - Mono::ZERO
    }

    /// Every request that reached an origin, in the order of sending.
    pub fn requests(&self) -> &[Get] {
        self.network.shared.rehearsal.as_ref().map_or(&[], |rehearsal| &rehearsal.requests)
    }

    pub fn outcome(&self, of: RequestId) -> Option<&Outcome> {
        self.bench.trace.iter().find_map(|entry| match &entry.event {
            Event::Download(DownloadEvent::Answered { request, outcome, .. }) if *request == of => {
                Some(outcome)
            }
            _ => None,
        })
    }

    /// What really stands under the asset's name.
    pub fn file(&self, asset: &str) -> FileState {
        let asset = self.id(asset);
        let hosted = self.network.shared.edition.stock.hosted(asset);
        let device = self.network.devices.get(&PLAYER);
        device.map(|device| device.disk.state(asset, hosted)).unwrap_or_default()
    }

    pub fn trace(&self) -> &[Entry] {
        &self.bench.trace
    }

    pub fn metrics(&self) -> &Metrics {
        &self.bench.metrics
    }

    /// What the download invariants make of the trial so far, taking it to be free of faults by now.
    pub fn findings(&self) -> Findings {
        Judge::history(DownloadCheck::default(), &self.bench.trace, self.bench.now().wall)
    }

    fn id(&self, name: &str) -> AssetId {
        let found = self.network.shared.edition.catalogue.find(name);
        found.unwrap_or_else(|| panic!("the stock has no asset {name:?}"))
    }

    fn request(&mut self, asset: &str) -> (RequestId, AssetId) {
        self.asked += 1;
        (RequestId(self.asked), self.id(asset))
    }

    fn ask_with(&mut self, asset: &str, adjust: impl FnOnce(&mut Ask)) -> RequestId {
        let (request, asset) = self.request(asset);
        let mut ask = Ask::new(request, asset, Lane::Parallel);
        adjust(&mut ask);
        self.wish(Input::Ask(ask));
        request
    }

    fn wish(&mut self, input: Input) {
        self.network.open(PLAYER, None, Seed(self.asked), &mut self.bench);
        self.drive(|driver| driver.wish(input));
    }

    fn drive(&mut self, act: impl FnOnce(&mut Driver<'_>)) {
        self.network.drive(PLAYER, &mut self.bench, act);
        self.network.shared.watch_flows(&mut self.bench);
    }

    fn step(&mut self, until: Mono) -> bool {
        let due = self.bench.timers.peek().filter(|Reverse((at, _))| *at <= until).copied();
        let Some(Reverse((at, timer))) = due else { return false };
        self.bench.timers.pop();
        self.bench.now = at;
        self.network.ring(timer, &mut self.bench);
        true
    }
}
