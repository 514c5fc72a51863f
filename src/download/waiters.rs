//! Requests: joining an asset's waiters, leaving them, and the one answer that each gets.

use super::job::{State, Step, Waiter};
use super::queue::Ticket;
use super::{
    Ask, AssetId, BatchId, BatchProgress, Cause, Downloader, Effect, Failure, Lane, Outcome,
    Progress, RequestId,
};
use crate::lookup::sorted;

impl Downloader {
    pub(super) fn ask(&mut self, ask: Ask, batch: Option<BatchId>, step: &mut Step<'_>) {
        let Ask { request, asset, lane, priority, replaces } = ask;
        if self.finished.contains_key(&asset) {
            self.answer(request, batch, asset, self.success(asset), step);
        } else {
            if self.requests.is_empty() {
                self.progressed = step.now;
            }
            let earlier = self.requests.insert(request, asset);
            assert!(earlier.is_none(), "{request:?} is already waiting");
            self.turns += 1;
            let ticket = Ticket::new(lane, priority, self.turns, step.now);
            let job = self.jobs.entry(asset).or_default();
            job.waiters.push(Waiter { request, ticket, batch });
            for shelf in job.shelves(self.catalogue.mirrors(asset)) {
                self.queue.insert(shelf, ticket, asset);
            }
            if job.state == State::Idle {
                self.advance(asset, step);
            }
            self.recount(asset);
        }
        // Last, so that switching to the same asset does not stop its transfer.
        if let Some(old) = replaces {
            self.cancel(old, step);
        }
    }

    pub(super) fn ask_batch(
        &mut self,
        batch: BatchId,
        members: &[(RequestId, AssetId)],
        step: &mut Step<'_>,
    ) {
        if members.is_empty() {
            return step.effects.push(Effect::Batch(batch, BatchProgress::default()));
        }
        self.batches.entry(batch).or_default().total += members.len() as u32;
        for &(request, asset) in members {
            self.ask(Ask::new(request, asset, Lane::Queued), Some(batch), step);
        }
    }

    pub(super) fn cancel(&mut self, request: RequestId, step: &mut Step<'_>) {
        let Some(asset) = self.requests.remove(&request) else { return };
        let job = self.jobs.get_mut(&asset).expect("a waiting request has a job");
        let index = job.waiters.iter().position(|waiter| waiter.request == request);
        let waiter = job.waiters.remove(index.expect("a waiting request is among the waiters"));
        for shelf in job.shelves(self.catalogue.mirrors(asset)) {
            self.queue.remove(shelf, waiter.ticket);
        }
        if job.waiters.is_empty() {
            self.stop(asset, step);
        }
        self.recount(asset);
        self.answer(request, waiter.batch, asset, Outcome::Cancelled, step);
    }

    /// Stops work on an asset that nobody waits for. Its partial file stays for a later request.
    fn stop(&mut self, asset: AssetId, step: &mut Step<'_>) {
        match self.job(asset).state {
            State::Queued | State::Parked => self.set_state(asset, State::Idle),
            State::Transferring => self.abort_attempt(asset, step),
            State::Idle | State::Resting | State::Hashing(..) | State::Publishing(..) => {}
        }
    }

    pub(super) fn finish(&mut self, asset: AssetId, size: u64, step: &mut Step<'_>) {
        self.progressed = step.now;
        self.count(asset, Progress { bytes: size, total: size });
        self.answer_all(asset, &self.success(asset), step);
        self.jobs.remove(&asset);
        self.note_finished(asset, size, step);
    }

    pub(super) fn note_finished(&mut self, asset: AssetId, size: u64, step: &mut Step<'_>) {
        self.finished.insert(asset, size);
        if self.finished.len() == self.catalogue.len()
            && let Some(version) = &self.catalogue.version
        {
            step.effects.push(Effect::RecordVersion(version.clone()));
        }
    }

    pub(super) fn fail(&mut self, asset: AssetId, failure: Failure, step: &mut Step<'_>) {
        self.stop(asset, step);
        self.job(asset).tries = Default::default();
        self.answer_all(asset, &Outcome::Failed(failure), step);
        self.recount(asset);
    }

    /// Fails whatever still needs the network, given the last thing that went wrong with it.
    pub(super) fn fail_all(
        &mut self,
        step: &mut Step<'_>,
        failure: impl Fn(Option<&Cause>) -> Failure,
    ) {
        let waited_for: Vec<_> = sorted(&self.requests).into_iter().map(|(_, id)| *id).collect();
        for asset in waited_for {
            let job = &self.jobs[&asset];
            if !job.waiters.is_empty() && !matches!(job.state, State::Publishing(..)) {
                self.fail(asset, failure(job.tries.last_cause.as_ref()), step);
            }
        }
    }

    fn success(&self, asset: AssetId) -> Outcome {
        match self.catalogue[asset].checksum {
            Some(_) => Outcome::Verified,
            None => Outcome::Unverified,
        }
    }

    fn answer_all(&mut self, asset: AssetId, outcome: &Outcome, step: &mut Step<'_>) {
        for waiter in std::mem::take(&mut self.job(asset).waiters) {
            self.requests.remove(&waiter.request);
            self.answer(waiter.request, waiter.batch, asset, outcome.clone(), step);
        }
    }

    fn answer(
        &mut self,
        request: RequestId,
        batch: Option<BatchId>,
        asset: AssetId,
        outcome: Outcome,
        step: &mut Step<'_>,
    ) {
        let progress = batch.map(|batch| self.count_in_batch(batch, &outcome));
        step.effects.push(Effect::Answer(request, asset, outcome));
        step.effects.extend(progress);
    }

    fn count_in_batch(&mut self, batch: BatchId, outcome: &Outcome) -> Effect {
        let progress = self.batches.get_mut(&batch).expect("a batch outlives its members");
        progress.count(outcome);
        let progress = *progress;
        if progress.is_complete() {
            self.batches.remove(&batch);
        }
        Effect::Batch(batch, progress)
    }
}
