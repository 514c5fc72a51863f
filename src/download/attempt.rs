//! The life of one attempt: request, response, body, and what to do about how it went.

use std::sync::Arc;

use url::Url;

use super::backoff::{self, CONNECTION_CAP, REFUSAL_CAP};
use super::job::{State, Step};
use super::origins::Trouble;
use super::response::{Exchange, Next, add_conditions};
use super::{
    AssetId, Cause, Checksum, Downloader, Effect, Ending, Failure, Get, Head, Lane, OriginId,
    Partial, Receive, TransferId,
};
use crate::random::Seed;
use crate::time::{Mono, Span, Time};

/// One try at one mirror. It holds a connection, through any redirects.
#[derive(Debug)]
pub(super) struct Attempt {
    /// The transfer that began it.
    id: TransferId,
    pub get: Get,
    /// The mirror's, which also answers for wherever it redirects to.
    origin: OriginId,
    /// When the request was sent, or anything last arrived.
    heard: Mono,
    body: Option<Body>,
    /// Set once the driver has been told to abort.
    next: Option<Next>,
    /// Whether it went past the most that was ever held of the file.
    progressed: bool,
}

#[derive(Clone, Copy, Debug)]
struct Body {
    offset: u64,
    end: Option<u64>,
    written: u64,
}

impl Attempt {
    pub fn silent_since(&self) -> Option<Mono> {
        self.next.is_none().then_some(self.heard)
    }

    pub fn last_bytes(&self) -> Option<Mono> {
        self.body.filter(|body| body.written > 0).map(|_| self.heard)
    }

    fn abort(&mut self, next: Next, step: &mut Step<'_>) {
        self.next = Some(next);
        step.effects.push(Effect::Abort(self.get.transfer));
    }
}

impl Downloader {
    pub(super) fn begin_attempt(&mut self, asset: AssetId, index: u8, lane: Lane, step: &mut Step) {
        self.set_state(asset, State::Transferring);
        // An empty partial file holds nothing but some earlier response's claim about the size.
        if self.jobs[&asset].have() == 0 {
            self.discard(asset, step);
        }
        let transfer = self.next_transfer();
        let mirror = &self.catalogue.mirrors(asset)[usize::from(index)];
        let mut get = Get::plain(transfer, asset, lane, index, Arc::clone(&mirror.url));
        add_conditions(&mut get, &self.jobs[&asset], mirror);
        self.origins.attempt_began(mirror.origin, transfer);
        self.send(transfer, get, mirror.origin, step);
    }

    fn follow(&mut self, attempt: Attempt, url: Arc<Url>, step: &mut Step<'_>) {
        let Attempt { id, get, origin, .. } = attempt;
        let credentials = get.credentials && url.origin() == get.url.origin();
        let (transfer, redirects) = (self.next_transfer(), get.redirects + 1);
        let Get { asset, lane, mirror, .. } = get;
        let mut get =
            Get { redirects, credentials, ..Get::plain(transfer, asset, lane, mirror, url) };
        let mirror = &self.catalogue.mirrors(asset)[usize::from(mirror)];
        add_conditions(&mut get, &self.jobs[&asset], mirror);
        self.send(id, get, origin, step);
    }

    fn send(&mut self, id: TransferId, get: Get, origin: OriginId, step: &mut Step<'_>) {
        step.effects.push(Effect::Get(get.clone()));
        let (heard, body, next) = (step.now, None, None);
        self.attempts.push(Attempt { id, get, origin, heard, body, next, progressed: false });
    }

    fn next_transfer(&mut self) -> TransferId {
        self.transfers += 1;
        TransferId(self.transfers)
    }

    fn position(&self, transfer: TransferId) -> Option<usize> {
        self.attempts.iter().position(|attempt| attempt.get.transfer == transfer)
    }

    pub(super) fn abort_attempt(&mut self, asset: AssetId, step: &mut Step<'_>) {
        let attempt = self.attempts.iter_mut().find(|attempt| attempt.get.asset == asset);
        if let Some(attempt) = attempt.filter(|attempt| attempt.next.is_none()) {
            attempt.abort(Next::Continue, step);
        }
    }

    pub(super) fn drop_stalled(&mut self, step: &mut Step<'_>) {
        for attempt in &mut self.attempts {
            if attempt.silent_since().is_some_and(|since| since + self.settings.stall <= step.now) {
                attempt.abort(Next::Retry(Cause::Stalled, Span::ZERO), step);
            }
        }
    }

    pub(super) fn head(&mut self, transfer: TransferId, head: &Head, wall: Time, step: &mut Step) {
        let Some(index) = self.position(transfer) else { return };
        let attempt = &mut self.attempts[index];
        if attempt.next.is_some() {
            return;
        }
        let (get, asset) = (&attempt.get, attempt.get.asset);
        let job = self.jobs.get_mut(&asset).expect("an attempt has a job");
        let mirror = &self.catalogue.mirrors(asset)[usize::from(get.mirror)];
        let partial = job.partial.as_ref();
        let exchange = Exchange { asset: &self.catalogue[asset], mirror, partial, get, head };
        let verdict = exchange.judge(wall, self.settings.redirects_max);
        if !matches!(verdict, Err(Next::Retry(..) | Next::Redirect(_))) {
            self.origins.answered(attempt.origin);
        }
        attempt.heard = step.now;
        match verdict {
            Err(next) => attempt.abort(next, step),
            Ok(placement) => {
                let (offset, end, record) = (placement.offset, placement.end, placement.record);
                attempt.body = Some(Body { offset, end, written: 0 });
                job.partial = Some(Partial { len: offset, record: record.clone() });
                let limit = end.map(|end| end - offset);
                let receive = Receive { transfer, asset, offset, limit, record };
                step.effects.push(Effect::Receive(receive));
                self.recount(asset);
            }
        }
    }

    pub(super) fn wrote(&mut self, transfer: TransferId, written: u64, now: Mono) {
        let Some(index) = self.position(transfer) else { return };
        let attempt = &mut self.attempts[index];
        let Some(body) = attempt.body.as_mut().filter(|body| written > body.written) else {
            return;
        };
        (body.written, attempt.heard) = (written, now);
        let (asset, len) = (attempt.get.asset, body.offset + written);
        let job = self.jobs.get_mut(&asset).expect("an attempt has a job");
        job.partial.as_mut().expect("a body goes to a partial file").len = len;
        if len > job.tries.furthest {
            (job.tries.furthest, job.tries.setbacks) = (len, 0);
            (attempt.progressed, self.progressed) = (true, now);
        }
        self.recount(asset);
    }

    pub(super) fn ended(&mut self, id: TransferId, written: u64, ending: Ending, step: &mut Step) {
        self.wrote(id, written, step.now);
        let Some(index) = self.position(id) else { return };
        let mut attempt = self.attempts.swap_remove(index);
        let asset = attempt.get.asset;
        let mut digest = None;
        let next = match (ending, attempt.body, attempt.next.take()) {
            (Ending::Disk(error), ..) => {
                self.job(asset).state = State::Idle;
                self.origins.attempt_ended(attempt.origin, attempt.id);
                return self.disk_failed(asset, error, step);
            }
            (Ending::Complete(hashed), Some(body), _) => {
                digest = hashed;
                self.after_body(asset, body)
            }
            (Ending::Overlong, ..) => Next::Restart(Cause::WrongSize),
            (_, _, Some(next)) => next,
            (Ending::Unreachable(why), ..) => Next::Retry(Cause::Unreachable(why), Span::ZERO),
            (Ending::Unusable(why), ..) => Next::RuleOut(Cause::Unusable(why)),
            (Ending::Broken | Ending::Aborted | Ending::Complete(_), ..) => {
                Next::Retry(Cause::Reset, Span::ZERO)
            }
        };
        match next {
            Next::Redirect(url) if !self.jobs[&asset].waiters.is_empty() => {
                self.follow(attempt, url, step);
            }
            next => self.conclude(&attempt, next, digest, step),
        }
    }

    fn after_body(&self, asset: AssetId, body: Body) -> Next {
        let partial = self.jobs[&asset].partial.as_ref().expect("a body goes to a partial file");
        match body.end {
            Some(end) if partial.len < end => Next::Retry(Cause::ShortBody, Span::ZERO),
            Some(_) if partial.record.size != body.end => Next::Continue,
            _ => Next::Verify,
        }
    }

    fn conclude(&mut self, attempt: &Attempt, next: Next, hash: Option<Checksum>, step: &mut Step) {
        let Get { asset, mirror, .. } = attempt.get;
        let job = self.job(asset);
        (job.state, job.tries.mirror) = (State::Idle, mirror);
        match next {
            Next::Verify => self.verify(asset, hash, step),
            Next::Unchanged => self.keep_cached(asset, step),
            Next::Continue | Next::Redirect(_) => self.advance(asset, step),
            Next::Retry(cause, wait) => self.retry(attempt, cause, wait, step),
            Next::Restart(cause) => self.restart(asset, cause, step),
            Next::RuleOut(cause) => self.rule_out(asset, cause, step),
        }
        self.origins.attempt_ended(attempt.origin, attempt.id);
    }

    fn retry(&mut self, attempt: &Attempt, cause: Cause, wait: Span, step: &mut Step<'_>) {
        let asset = attempt.get.asset;
        let trouble = match cause {
            Cause::Unreachable(_) => Some(Trouble::Unreachable),
            Cause::Status(_) => Some(Trouble::Refused(wait)),
            _ => attempt.body.is_none().then_some(Trouble::NoAnswer),
        };
        let (who, seed) = ((asset, attempt.id), self.jitter(asset).with(0));
        let was_probe = trouble.is_some_and(|trouble| {
            self.origins.failed(attempt.origin, who, trouble, step.now, seed)
        });
        if trouble == Some(Trouble::Unreachable) {
            // That says nothing about the asset, which keeps its place and may try another mirror.
            return self.set_back(asset, cause, Span::ZERO, step);
        }
        let job = self.jobs.get_mut(&asset).expect("an attempt has a job");
        if was_probe {
            // The asset itself may be what fails, so the next probe should be another.
            for waiter in &mut job.waiters {
                self.turns += 1;
                (waiter.ticket.turn, waiter.ticket.since) = (self.turns, step.now);
            }
        }
        if !attempt.progressed {
            job.tries.mirror += 1;
        }
        let cap = if trouble == Some(Trouble::NoAnswer) { CONNECTION_CAP } else { REFUSAL_CAP };
        let rest = self.next_rest(asset, cap).max(wait);
        self.set_back(asset, cause, rest, step);
    }

    /// Wrong content: begins again from zero on the next mirror, a bounded number of times.
    pub(super) fn restart(&mut self, asset: AssetId, cause: Cause, step: &mut Step<'_>) {
        self.discard(asset, step);
        let other_mirrors = self.catalogue.mirrors(asset).len() as u32 - 1;
        let restarts_max = other_mirrors.max(self.settings.restarts_max.into());
        let tries = &mut self.job(asset).tries;
        if tries.restarts == restarts_max {
            return self.give_up_on(asset, cause, step);
        }
        (tries.restarts, tries.mirror, tries.furthest) = (tries.restarts + 1, tries.mirror + 1, 0);
        let rest = self.next_rest(asset, REFUSAL_CAP);
        self.set_back(asset, cause, rest, step);
    }

    fn rule_out(&mut self, asset: AssetId, cause: Cause, step: &mut Step<'_>) {
        let job = self.jobs.get_mut(&asset).expect("an attempt has a job");
        job.tries.ruled_out |= 1 << job.tries.mirror;
        let another = job.candidates(self.catalogue.mirrors(asset)).next();
        match another {
            Some(_) => self.set_back(asset, cause, Span::ZERO, step),
            None => self.give_up_on(asset, cause, step),
        }
    }

    fn give_up_on(&mut self, asset: AssetId, cause: Cause, step: &mut Step<'_>) {
        self.errors += 1;
        self.fail(asset, Failure::Unobtainable(cause), step);
    }

    fn next_rest(&mut self, asset: AssetId, cap: Span) -> Span {
        let seed = self.jitter(asset);
        let tries = &mut self.job(asset).tries;
        tries.setbacks += 1;
        backoff::delay(tries.setbacks - 1, cap, seed)
    }

    fn jitter(&self, asset: AssetId) -> Seed {
        self.seed.with(asset.0.into()).with(self.errors)
    }

    fn set_back(&mut self, asset: AssetId, cause: Cause, rest: Span, step: &mut Step<'_>) {
        self.errors += 1;
        step.effects.push(Effect::Setback(asset, cause.clone(), rest));
        let job = self.job(asset);
        job.tries.last_cause = Some(cause);
        if rest == Span::ZERO {
            self.advance(asset, step);
        } else {
            job.state = State::Resting;
            self.resting.insert((step.now + rest, asset));
        }
    }
}
