//! One run of one player's downloader: its wishes go in, its effects are carried out, and both are
//! put in the trace.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Client;
use super::disk::Disk;
use super::flows::Link;
use super::link::Profile;
use super::outside::{Alarm, Outside, Timer};
use super::shared::{Edition, Shared};
use super::storing::DiskOperation;
use super::transfer::Transfer;
use crate::download::{Ask, AssetId, BatchId, Effect, Input, Lane, Outcome, RequestId};
use crate::events::{DownloadEvent, Entry, PlayerId, Text};
use crate::lookup::{ByNumber, FEW, Numbers, roomy, sorted};
use crate::random::{Dice, Random, Seed};
use crate::time::{Mono, Now, Span};
use crate::world::download::{FAMILY, Storm, histogram};
use crate::world::download::{Trouble, Wishes};

pub(super) struct Run {
    pub player: PlayerId,
    number: u32,
    pub luck: Seed,
    pub edition: Rc<Edition>,
    pub client: Box<dyn Client>,
    opened: Mono,
    wishes: Rc<Wishes>,
    wished: usize,
    /// When the player's patience ends; `None` once it has.
    leaves: Option<Mono>,
    waiting: ByNumber<RequestId, Waiting>,
    /// The assets whose files the client has been told about.
    pub looked_up: Numbers<AssetId>,
    pub transfers: Vec<Transfer>,
    pub disk_operations: ByNumber<u32, DiskOperation>,
    pub disk_operations_begun: u32,
    pub profile: Profile,
    pub edge: u16,
    pub link: Link,
    /// Open connections that are not in use, for each mirror.
    pub idle_connections: [u16; 8],
    /// The times of its [`Alarm::Run`] timers, the earliest last.
    alarms: SmallVec<[Mono; 4]>,
    crashed: bool,
    /// Keeps it open with nothing to do, for wishes that come from outside.
    pub held_open: bool,
}

#[derive(Clone, Copy)]
struct Waiting {
    asset: AssetId,
    since: Mono,
    histogram: &'static str,
}

/// A run, with everything that it can touch, at one instant.
pub(super) struct Driver<'a> {
    pub run: &'a mut Run,
    pub disk: &'a mut Disk,
    pub shared: &'a mut Shared,
    pub outside: &'a mut dyn Outside,
    pub now: Now,
}

impl Run {
    pub fn new(
        player: PlayerId,
        number: u32,
        wishes: Option<Rc<Wishes>>,
        luck: Seed,
        now: Mono,
        shared: &Shared,
    ) -> Run {
        let mut traits = Seed(!shared.seed.0).with(player.0).dice();
        let edition = Rc::clone(&shared.edition);
        Run {
            player,
            number,
            luck,
            client: (shared.launcher)(edition.catalogue.clone(), shared.section.settings(), luck),
            edition,
            opened: now,
            held_open: wishes.is_none(),
            wishes: wishes.unwrap_or_default(),
            wished: 0,
            leaves: Some(now + shared.section.patience),
            waiting: roomy(),
            looked_up: Numbers::with_capacity_and_hasher(FEW, Default::default()),
            transfers: Vec::new(),
            disk_operations: ByNumber::default(),
            disk_operations_begun: 0,
            profile: Profile::draw(shared.section.links, &mut traits),
            edge: traits.below(shared.section.edges.into()) as u16,
            link: Link::default(),
            idle_connections: [0; 8],
            alarms: SmallVec::new(),
            crashed: false,
        }
    }

    pub fn is_busy(&self) -> bool {
        !(self.waiting.is_empty() && self.transfers.is_empty() && self.disk_operations.is_empty())
    }

    fn next_wish(&self) -> Option<Mono> {
        self.wishes.0.get(self.wished).map(|wish| self.opened + wish.after)
    }
}

impl Driver<'_> {
    pub fn begin(&mut self) {
        let crash = self.shared.weather.strike(self.run.luck, |trouble| match trouble {
            Trouble::ClientCrashes { share, .. } => Some(share),
            _ => None,
        });
        if let Some(dice) = crash {
            self.plan_crash(dice);
        }
        self.wake();
    }

    /// A trouble begins in the middle of the run.
    pub fn meet(&mut self, storm: &Storm) {
        let mut dice = storm.dice(self.run.luck);
        match storm.trouble {
            Trouble::ClientCrashes { share, .. } if dice.chance(share) => self.plan_crash(dice),
            _ => self.cut_transfers(storm),
        }
    }

    fn plan_crash(&mut self, mut dice: Dice) {
        self.set(dice.log_span(Span::from_millis(30), Span::from_secs(10)), Alarm::Crash, 0);
    }

    pub fn wake(&mut self) {
        let now = self.now.mono;
        self.run.alarms.retain(|at| *at > now);
        if self.run.client.next_wake().is_some_and(|at| at <= now) {
            self.report_progress();
            self.tell(Input::Wake);
        }
        while self.run.next_wish().is_some_and(|at| at <= now) {
            self.run.wished += 1;
            self.wish(self.run.wishes.0[self.run.wished - 1].input.clone());
        }
        if self.run.leaves.take_if(|at| *at <= now).is_some() && !self.run.held_open {
            self.leave();
        }
    }

    /// Sets the run's next timer, or ends it. Says whether it goes on.
    pub fn carry_on(&mut self) -> bool {
        let run = &mut *self.run;
        if run.crashed {
            return false;
        }
        if !run.is_busy() && run.next_wish().is_none() && !run.held_open {
            self.outside
                .emit(DownloadEvent::Closed { player: run.player, gauge: run.client.gauge() });
            return false;
        }
        let due = Mono::earliest([run.client.next_wake(), run.next_wish(), run.leaves]);
        if let Some(due) = due.filter(|due| run.alarms.last().is_none_or(|set| due < set)) {
            run.alarms.push(due);
            self.set(due - self.now.mono, Alarm::Run, 0);
        }
        true
    }

    pub fn wish(&mut self, input: Input) {
        match &input {
            Input::Ask(ask) => {
                self.look_up(ask.asset);
                self.note_ask(ask, None);
                ask.replaces.into_iter().for_each(|old| self.note_cancel(old));
            }
            Input::AskBatch(batch, members) => {
                members.iter().for_each(|(_, asset)| self.look_up(*asset));
                for &(request, asset) in members {
                    self.note_ask(&Ask::new(request, asset, Lane::Queued), Some(*batch));
                }
            }
            Input::Cancel(request) => self.note_cancel(*request),
            _ => unreachable!("a player only asks and cancels"),
        }
        self.tell(input);
    }

    fn note_ask(
        &mut self,
        &Ask { request, asset, lane, priority, .. }: &Ask,
        batch: Option<BatchId>,
    ) {
        let (since, histogram) = (self.now.mono, histogram(lane, priority));
        self.run.waiting.insert(request, Waiting { asset, since, histogram });
        self.emit(asset, |player, asset| DownloadEvent::Asked {
            player,
            asset,
            request,
            lane,
            priority,
            batch,
        });
    }

    fn note_cancel(&mut self, request: RequestId) {
        if let Some(waiting) = self.run.waiting.get(&request) {
            self.emit(waiting.asset, |player, asset| DownloadEvent::Cancelled {
                player,
                asset,
                request,
            });
        }
    }

    /// The player runs out of patience.
    fn leave(&mut self) {
        self.run.wished = self.run.wishes.0.len();
        self.count_unfinished();
        let requests: Vec<_> = sorted(&self.run.waiting).into_iter().map(|(id, _)| id).collect();
        requests.into_iter().for_each(|request| self.wish(Input::Cancel(request)));
    }

    /// Requests that will never be answered enter their histograms with the time they have waited.
    pub fn count_unfinished(&mut self) {
        for (_, waiting) in sorted(&self.run.waiting) {
            let (now, metrics) = (self.now.mono, self.outside.metrics());
            metrics.record(FAMILY, waiting.histogram, now, now - waiting.since);
            metrics.add(FAMILY, "unfinished", now, 1);
        }
    }

    /// Ends the run, and returns what the player had come for.
    pub fn lose_power(&mut self) -> Rc<Wishes> {
        self.count_unfinished();
        self.abandon_transfers();
        self.abandon_disk_operations();
        self.disk.lose_power(self.run.luck);
        self.outside.emit(DownloadEvent::Crashed { player: self.run.player });
        self.run.crashed = true;
        Rc::clone(&self.run.wishes)
    }

    pub fn tell(&mut self, input: Input) {
        let mut effects = self.shared.effect_lists.pop().unwrap_or_default();
        self.run.client.handle(self.now, input, &mut effects);
        effects.drain(..).for_each(|effect| self.carry_out(effect));
        self.shared.effect_lists.push(effects);
    }

    fn carry_out(&mut self, effect: Effect) {
        let player = self.run.player;
        match effect {
            Effect::Get(get) => self.request(get),
            Effect::Receive(receive) => self.receive(receive),
            Effect::Abort(transfer) => self.abort(transfer),
            Effect::Hash(asset, place, _) => self.begin_hash(asset, place),
            Effect::Publish(asset, place, record) => self.begin_publish(asset, place, record),
            Effect::Discard(asset) => {
                let len = self.disk.discard(asset);
                self.count("wasted_bytes", len);
            }
            Effect::RecordVersion(_) => self.record_version(),
            Effect::Answer(request, asset, outcome) => self.answer(request, asset, outcome),
            Effect::Batch(batch, progress) => {
                self.outside.emit(DownloadEvent::BatchAdvanced { player, batch, progress });
            }
            Effect::Setback(asset, cause, rest) => {
                self.emit(asset, |player, asset| DownloadEvent::SetBack {
                    player,
                    asset,
                    cause,
                    rest,
                });
            }
            Effect::Held(asset) => {
                self.emit(asset, |player, asset| DownloadEvent::Held { player, asset })
            }
        }
    }

    fn answer(&mut self, request: RequestId, asset: AssetId, outcome: Outcome) {
        let now = self.now.mono;
        let waiting = self.run.waiting.remove(&request);
        let took = waiting.map_or(Span::ZERO, |waiting| now - waiting.since);
        match (&outcome, waiting) {
            (Outcome::Cancelled, _) | (_, None) => {}
            // Failing fast must not look better than arriving late.
            (Outcome::Failed(_), Some(Waiting { histogram, .. })) => {
                self.outside.metrics().record(FAMILY, histogram, now, self.shared.section.patience);
                self.count("unfinished", 1);
            }
            _ if took == Span::ZERO => self.count("cached", 1),
            (_, Some(waiting)) => {
                self.outside.metrics().record(FAMILY, waiting.histogram, now, took)
            }
        }
        self.emit(asset, |player, asset| DownloadEvent::Answered {
            player,
            asset,
            request,
            outcome,
            took,
        });
    }

    /// The entry is built where it will stay. Copying what was just written stalls the processor.
    #[inline(always)]
    pub fn emit(&mut self, asset: AssetId, event: impl FnOnce(PlayerId, Text) -> DownloadEvent) {
        let name = self.run.edition.stock.get(asset).name.clone();
        let entry = || Entry::outside(self.now.wall, event(self.run.player, name));
        self.outside.trace().extend(std::iter::once_with(entry));
    }

    pub fn count(&mut self, series: &'static str, amount: u64) {
        if amount > 0 {
            self.outside.metrics().add(FAMILY, series, self.now.mono, amount);
        }
    }

    pub fn set(&mut self, wait: Span, alarm: Alarm, number: u32) {
        let timer = Timer { alarm, player: self.run.player, run: self.run.number, number };
        self.outside.set(self.now.mono + wait, timer);
    }
}
