//! The least and the most that a client may wait after a failure, and where it must go next.

use super::run::{Case, Item, Run};
use super::{FAILURES, MIRRORS, RETRY_RATE};
use crate::events::download::Requested;
use crate::time::{Span, Time};

/// The rules' caps on back-off.
pub(super) const CONNECTION_CAP: Span = Span::from_secs(5);
pub(super) const REFUSAL_CAP: Span = Span::from_secs(60);
/// By this many bad answers in a row, for several assets, an origin is refusing everything.
const EVERYTHING: u32 = 4;

/// Back-off must at least double from a quarter of a second, up to half its cap.
fn least_wait(failures: u32, cap: Span) -> Span {
    (cap / 2).min(Span::from_millis(125) * (1 << failures.min(20)))
}

/// It may at most double from two seconds, up to its cap.
fn longest_wait(failures: u32, cap: Span) -> Span {
    cap.min(Span::from_secs(1) * (1 << failures.min(20)))
}

/// One asset's failures.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Retries {
    pub retry_after: Time,
    pub backed_off: Time,
    /// It can be neither resting nor on its way to the disk after this.
    pub ready_by: Time,
    /// Certain failures since any bytes arrived.
    pub failures: u32,
    /// Possible failures since the partial file was longer than ever before.
    pub maybe_failures: u32,
    pub longest: u64,
    /// Origins that said they do not have it.
    pub ruled_out: u8,
    /// When the last of them did.
    pub exhausted: Option<Time>,
    /// The origin that has just failed it.
    pub avoid: Option<u8>,
    /// Unsound responses, each of which can explain one restart.
    pub excuses: u32,
    pub wrong_bodies: u32,
    /// The number of redirects that its next request must have behind it.
    pub redirects: u8,
}

impl Retries {
    pub fn must_rest(&mut self, at: Time, cap: Span) {
        self.failures += 1;
        self.backed_off = at + least_wait(self.failures, cap);
    }

    pub fn may_rest(&mut self, at: Time) {
        self.maybe_failures += 1;
        self.ready_by = self.ready_by.max(at + longest_wait(self.maybe_failures, REFUSAL_CAP));
    }

    /// A request made after a failure may try everything again.
    pub fn start_afresh(&mut self, suspect: bool) {
        self.forget_counts();
        (self.ruled_out, self.excuses, self.backed_off) = (0, u32::from(suspect), Time::EPOCH);
    }

    pub fn forget_counts(&mut self) {
        (self.failures, self.wrong_bodies, self.avoid) = (0, 0, None);
    }
}

/// One origin's bad answers since its last good one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Origin {
    failures: u32,
    first_item: usize,
    several_items: bool,
    unreachable: bool,
    failed_probes: u32,
    /// The item whose attempt began while the origin had to be shut.
    probe: Option<usize>,
    not_before: Time,
    open_by: Time,
}

impl Origin {
    pub fn may_be_shut(&self) -> bool {
        self.unreachable || self.several_items
    }

    fn must_be_shut(&self) -> bool {
        self.unreachable || (self.several_items && self.failures >= EVERYTHING)
    }

    pub fn answered(&mut self, at: Time) {
        let open_by = if self.may_be_shut() { at } else { self.open_by };
        *self = Origin { open_by, ..Origin::default() };
    }

    pub fn failed(&mut self, item: usize, bad: BadAnswer, at: Time) {
        if self.failures == 0 && !self.may_be_shut() {
            self.first_item = item;
        }
        self.several_items |= item != self.first_item;
        self.unreachable |= bad.unreachable;
        self.failures += u32::from(bad.certain);
        if bad.certain && self.must_be_shut() {
            self.not_before = self.not_before.max(bad.retry_after);
            if self.probe == Some(item) {
                self.failed_probes += 1;
                self.not_before = self.not_before.max(at + least_wait(self.failed_probes, bad.cap));
            }
        }
        if self.may_be_shut() {
            let wait = longest_wait(self.failures, bad.cap).max(bad.asked_to_wait);
            self.open_by = self.open_by.max(at + wait);
        }
    }

    pub fn attempt_ended(&mut self, item: usize, at: Time) {
        self.probe = self.probe.filter(|probe| *probe != item);
        if self.may_be_shut() {
            self.open_by = self.open_by.max(at);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct BadAnswer {
    pub unreachable: bool,
    /// False if the client may have taken the attempt for cancelled instead.
    pub certain: bool,
    pub cap: Span,
    pub asked_to_wait: Span,
    pub retry_after: Time,
}

impl Item {
    pub fn usable_origins(&self) -> impl Iterator<Item = usize> + use<> {
        let usable = self.listing.origins & !self.retries.ruled_out;
        (0..8).filter(move |origin| usable & (1 << origin) != 0)
    }

    fn restarts_max(&self, case: &Case<'_>) -> u32 {
        u32::from(case.limits.restarts_max).max(self.listing.origins.count_ones() - 1)
    }

    pub fn is_hopeless(&self, case: &Case<'_>) -> bool {
        self.retries.exhausted == Some(case.at) || self.retries.excuses > self.restarts_max(case)
    }

    pub fn rule_out(&mut self, origin: u8, at: Time) {
        self.retries.ruled_out |= 1 << origin;
        if self.usable_origins().next().is_none() {
            self.retries.exhausted = Some(at);
        }
    }
}

impl Run {
    /// The time after which the origin cannot have been shut.
    pub fn open_by(&self, index: usize) -> Time {
        let origin = &self.origins[index];
        let probing = origin.may_be_shut()
            && self.transfers.iter().any(|transfer| usize::from(transfer.request.origin) == index);
        if probing { Time::MAX } else { origin.open_by }
    }

    pub fn judge_retry(&mut self, index: usize, request: &Requested, case: &mut Case<'_>) {
        let item = &self.items[index];
        let origin = usize::from(request.origin);
        if !item.fresh {
            let Retries { retry_after, backed_off, wrong_bodies, .. } = item.retries;
            case.require(RETRY_RATE, retry_after <= case.at, item, "retried before Retry-After");
            case.require(RETRY_RATE, backed_off <= case.at, item, "retried without backing off");
            case.mark_if(retry_after > backed_off, "download.waited_for_retry_after");
            let usable = item.usable_origins().any(|usable| usable == origin);
            case.require(FAILURES, usable, item, "retried after a status that is final");
            let bounded = wrong_bodies <= item.restarts_max(case);
            case.require(FAILURES, bounded, item, "wrong content was retried without bound");
        }
        self.judge_mirror(index, origin, case);
        let health = &mut self.origins[origin];
        if health.must_be_shut() {
            case.verdicts.mark("download.origin_probed");
            let item = &self.items[index];
            case.require(RETRY_RATE, health.probe.is_none(), item, "two probes at a time");
            let waited = health.not_before <= case.at;
            case.require(RETRY_RATE, waited, item, "probed a failing origin too soon");
            health.probe = Some(index);
        }
    }

    fn judge_mirror(&self, index: usize, origin: usize, case: &mut Case<'_>) {
        let item = &self.items[index];
        if item.listing.origins.count_ones() == 1 {
            return;
        }
        let mut healthy = item.usable_origins().filter(|it| !self.origins[*it].may_be_shut());
        if item.fresh {
            let in_order = healthy.next().is_none_or(|first| origin <= first);
            case.require(MIRRORS, in_order, item, "skipped a healthy mirror");
        } else if item.retries.avoid.map(usize::from) == Some(origin) {
            let stuck = healthy.any(|other| other != origin);
            case.require(MIRRORS, !stuck, item, "did not move on to the next mirror");
        }
        case.mark_if(
            origin != item.listing.origins.trailing_zeros() as usize,
            "download.other_mirror",
        );
    }
}
