//! Each transfer from request to end, and what its end obliges the client to do.

use super::retries::{BadAnswer, CONNECTION_CAP, REFUSAL_CAP};
use super::run::{Case, Run};
use super::{FAILURES, MIRRORS, ONE_TRANSFER, STALLS};
use crate::events::download::{Address, How, Requested, TransferId};
use crate::time::{Span, Time};

#[derive(Debug)]
pub(super) struct Transfer {
    item: usize,
    pub request: Requested,
    /// When the request was sent, or else when its response came.
    heard: Time,
    response: Option<Response>,
    stalled: Option<Time>,
    dropped: Option<Time>,
    /// When its last waiter left.
    unwanted: Option<Time>,
}

#[derive(Clone, Copy, Debug)]
struct Response {
    kind: Kind,
    retry_after: Span,
    sound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Body,
    NotModified,
    NotSatisfiable,
    Redirect,
    Transient,
    Final,
}

impl Transfer {
    /// Whether bytes of a body must have been arriving.
    pub fn is_flowing(&self, at: Time) -> bool {
        self.kind() == Some(Kind::Body)
            && self.stalled.is_none()
            && self.dropped.is_none_or(|dropped| dropped == at)
            && self.heard + Span::from_secs(1) < at
    }

    fn kind(&self) -> Option<Kind> {
        self.response.map(|response| response.kind)
    }

    /// For how long nothing had arrived by `at`.
    fn silence(&self, at: Time) -> Span {
        match self.response {
            None => at - self.heard,
            Some(_) => self.stalled.map_or(Span::ZERO, |since| at - since),
        }
    }

    fn was_released(&self) -> bool {
        self.dropped.is_some() && self.dropped == self.unwanted
    }
}

impl Run {
    pub fn is_in_flight(&self, index: usize) -> bool {
        self.transfers.iter().any(|transfer| transfer.item == index)
    }

    fn transfer(&mut self, id: TransferId) -> Option<&mut Transfer> {
        self.transfers.iter_mut().find(|transfer| transfer.request.transfer == id)
    }

    pub fn requested(&mut self, index: usize, request: &Requested, case: &mut Case<'_>) {
        let item = &self.items[index];
        case.require(ONE_TRANSFER, !self.is_in_flight(index), item, "two transfers at once");
        case.require(ONE_TRANSFER, item.is_wanted(), item, "fetched though nobody waits");
        item.judge_conditions(request, case);
        self.judge_room(index, request.lane, case);
        self.judge_persistence(index, case);
        if request.redirects > 0 || item.retries.redirects > 0 {
            let followed = request.redirects == item.retries.redirects;
            case.require(MIRRORS, followed, item, "a redirect was wrongly followed or dropped");
            let safe = matches!(request.address, Address::SameOrigin | Address::OtherOrigin);
            case.require(MIRRORS, safe, item, "a redirect lost https or leaked credentials");
            case.verdicts.mark("download.redirected");
        } else {
            self.judge_retry(index, request, case);
            self.judge_start(index, request.lane, case);
        }
        let item = &mut self.items[index];
        item.partial = request.partial;
        item.suspect &= request.partial > 0;
        (item.retries.redirects, item.retries.avoid) = (0, None);
        self.lanes.opened(request.lane);
        self.transfers.push(Transfer {
            item: index,
            request: *request,
            heard: case.at,
            response: None,
            stalled: None,
            dropped: None,
            unwanted: None,
        });
    }

    /// A request is wrong if its waiters should have been failed by now.
    fn judge_persistence(&self, index: usize, case: &mut Case<'_>) {
        let item = &self.items[index];
        if let Some((_, asked_by_then)) = self.disk_full {
            let stopped = item.waiting().all(|waiter| waiter.number > asked_by_then);
            case.require(FAILURES, stopped, item, "carried on with a full disk");
        }
        if let Some(limit) = case.limits.give_up_after {
            let busy = self.hashing > 0 || self.transfers.iter().any(|it| it.response.is_some());
            let in_time = busy || case.at <= self.maybe_progressed + limit;
            case.require(FAILURES, in_time, item, "did not give up in time");
        }
    }

    pub fn responded(
        &mut self,
        id: TransferId,
        status: u16,
        wait: Span,
        sound: bool,
        case: &mut Case,
    ) {
        let Some(transfer) = self.transfer(id) else { return };
        let Requested { origin, redirects, range_from, .. } = transfer.request;
        let kind = match status {
            200 | 206 => Kind::Body,
            304 if sound => Kind::NotModified,
            416 if range_from.is_some() => Kind::NotSatisfiable,
            301..=303 | 307 | 308 if sound && redirects < case.limits.redirects_max => {
                Kind::Redirect
            }
            408 | 429 | 500 | 502..=504 | 509 | 512.. => Kind::Transient,
            _ => Kind::Final,
        };
        (transfer.heard, transfer.response) =
            (case.at, Some(Response { kind, retry_after: wait, sound }));
        let index = transfer.item;
        if !sound && matches!(kind, Kind::Body | Kind::NotSatisfiable) {
            self.items[index].suspect = true;
            self.items[index].retries.excuses += 1;
        }
        if !matches!(kind, Kind::Transient | Kind::Redirect) {
            self.origins[usize::from(origin)].answered(case.at);
        }
        case.mark_if(status == 200 && range_from.is_some(), "download.restarted_by_200");
        case.mark_if(kind == Kind::NotSatisfiable, "download.range_not_satisfiable");
        case.mark_if(kind == Kind::NotModified, "download.revalidated");
    }

    pub fn stalled(&mut self, id: TransferId, at: Time) {
        if let Some(transfer) = self.transfer(id) {
            transfer.stalled = Some(at);
        }
    }

    pub fn dropped(&mut self, id: TransferId, at: Time) {
        if let Some(transfer) = self.transfer(id) {
            transfer.dropped = Some(at);
        }
    }

    pub fn note_if_unwanted(&mut self, index: usize, at: Time) {
        if !self.items[index].is_wanted() {
            self.items[index].retries.forget_counts();
            for transfer in self.transfers.iter_mut().filter(|transfer| transfer.item == index) {
                transfer.unwanted.get_or_insert(at);
            }
        }
    }

    /// Progress is reported coarsely, so a stall may take up to twice its time to be noticed.
    pub fn judge_silence(&self, transfer: &Transfer, case: &mut Case<'_>) {
        let in_time =
            transfer.silence(transfer.dropped.unwrap_or(case.at)) <= case.limits.stall * 2;
        case.require(STALLS, in_time, &self.items[transfer.item], "a stalled transfer hung");
    }

    pub fn ended(&mut self, id: TransferId, how: How, bytes: u64, partial: u64, case: &mut Case) {
        let Some(position) = self.transfers.iter().position(|it| it.request.transfer == id) else {
            return;
        };
        let transfer = self.transfers.swap_remove(position);
        self.lanes.closing(transfer.request.lane, case);
        self.judge_ending(&transfer, case);
        let item = &mut self.items[transfer.item];
        // A response that was turned down leaves the partial file as it was.
        if transfer.kind() == Some(Kind::Body) && transfer.dropped != Some(transfer.heard) {
            item.partial_from = Some(transfer.request.origin);
        } else if transfer.kind() == Some(Kind::Body) && transfer.was_released() {
            item.partial_from = None;
        }
        (item.settled, item.partial) = (case.at, partial);
        if bytes > 0 {
            item.retries.failures = 0;
        }
        if partial > item.retries.longest && bytes > 0 {
            (item.retries.longest, item.retries.maybe_failures) = (partial, 0);
        }
        if matches!(transfer.kind(), Some(Kind::Body | Kind::NotSatisfiable)) {
            self.maybe_progressed = case.at;
        }
        self.draw_consequences(&transfer, how, bytes, case);
        let item = &mut self.items[transfer.item];
        if item.retries.redirects == 0 {
            self.origins[usize::from(transfer.request.origin)]
                .attempt_ended(transfer.item, case.at);
        }
        if !item.is_wanted() {
            item.retries.forget_counts();
            if item.retries.exhausted == Some(case.at) {
                item.retries.ruled_out = 0;
            }
        }
    }

    fn judge_ending(&self, transfer: &Transfer, case: &mut Case<'_>) {
        let item = &self.items[transfer.item];
        self.judge_silence(transfer, case);
        if let Some(unwanted) = transfer.unwanted {
            let stopped = transfer.dropped.unwrap_or(case.at) <= unwanted;
            case.require(ONE_TRANSFER, stopped, item, "went on after its last waiter left");
        }
        let Some(dropped) = transfer.dropped.filter(|_| !transfer.was_released()) else { return };
        let stalled = transfer.silence(dropped) >= case.limits.stall;
        case.mark_if(stalled, "download.stall_dropped");
        let refused = transfer.response.is_some_and(|response| {
            dropped == transfer.heard && (response.kind != Kind::Body || item.suspect)
        });
        case.require(STALLS, stalled || refused, item, "a sound transfer was dropped");
    }

    fn draw_consequences(&mut self, transfer: &Transfer, how: How, bytes: u64, case: &mut Case) {
        let (index, origin) = (transfer.item, transfer.request.origin);
        let item = &mut self.items[index];
        let stalled = transfer.dropped.is_some_and(|at| transfer.silence(at) >= case.limits.stall);
        let broke = how == How::Broken || (stalled && !transfer.was_released());
        match (transfer.kind(), how) {
            (_, How::DiskFull) => {
                self.errors.1 += 1;
                self.disk_was_full(case);
            }
            (Some(Kind::NotModified), _) => self.finish(index, case.at),
            (Some(Kind::Redirect), _) if item.is_wanted() => {
                item.retries.redirects = transfer.request.redirects + 1;
            }
            (Some(Kind::Redirect), _) => {}
            (Some(Kind::Final), _) => {
                item.rule_out(origin, case.at);
                self.errors = (self.errors.0 + 1, self.errors.1 + 1);
            }
            (Some(Kind::Transient), _) => self.bad_answer(transfer, how, true, case.at),
            (None, How::Unreachable) => self.bad_answer(transfer, how, true, case.at),
            (None, _) if broke || stalled => self.bad_answer(transfer, how, broke, case.at),
            (None, _) => {}
            (Some(Kind::Body | Kind::NotSatisfiable), _) => {
                item.retries.may_rest(case.at);
                let wrong = matches!(how, How::CompleteButWrong | How::Overlong);
                case.mark_if(wrong, "download.wrong_content");
                item.retries.wrong_bodies += u32::from(wrong);
                if broke || how == How::Overlong {
                    item.retries.must_rest(case.at, REFUSAL_CAP);
                }
                item.retries.avoid = (wrong || (broke && bytes == 0)).then_some(origin);
                let sound = transfer.response.is_some_and(|response| response.sound);
                let clean = how == How::Complete && sound && !item.suspect && item.is_whole();
                self.errors.0 += u64::from(broke);
                self.errors.1 += u64::from(!clean);
            }
        }
    }

    fn bad_answer(&mut self, transfer: &Transfer, how: How, certain: bool, at: Time) {
        let asked_to_wait = transfer.response.map_or(Span::ZERO, |response| response.retry_after);
        let cap = if transfer.response.is_some() { REFUSAL_CAP } else { CONNECTION_CAP };
        let (unreachable, retry_after) = (how == How::Unreachable, transfer.heard + asked_to_wait);
        let bad = BadAnswer { unreachable, certain, cap, asked_to_wait, retry_after };
        self.origins[usize::from(transfer.request.origin)].failed(transfer.item, bad, at);
        self.errors = (self.errors.0 + u64::from(certain), self.errors.1 + 1);
        let retries = &mut self.items[transfer.item].retries;
        retries.ready_by = retries.ready_by.max(at + asked_to_wait);
        if !unreachable {
            retries.may_rest(at);
            retries.retry_after = retry_after;
            if certain {
                retries.must_rest(at, cap);
                retries.avoid = Some(transfer.request.origin);
            }
        }
    }
}
