//! Requests and their answers, and what is still open when a run ends.

use super::run::{Case, Run, Waiter};
use super::{ARRIVES, FAILURES, ONE_ANSWER, PROGRESS};
use crate::events::download::{
    BatchId, BatchProgress, Failure, Gauge, Lane, Outcome, Priority, RequestId,
};
use crate::time::{Span, Time};

/// Without faults, a client that waits gets bytes at least this often. It allows for the longest
/// back-off that a fault can leave behind.
const ARRIVAL_BOUND: Span = Span::from_mins(10);

impl Run {
    pub fn asked(
        &mut self,
        index: usize,
        request: RequestId,
        (lane, priority): (Lane, Priority),
        batch: Option<BatchId>,
        case: &mut Case<'_>,
    ) {
        if self.unanswered == 0 {
            self.progress(case.at);
        }
        (self.asked, self.unanswered) = (self.asked + 1, self.unanswered + 1);
        let (number, asked) = (self.asked, case.at);
        let waiter = Waiter { request, lane, priority, batch, number, asked, cancelled: None };
        if let Some(batch) = batch {
            self.batches.entry(batch).or_default().total += 1;
        }
        let item = &mut self.items[index];
        item.waiters.push(waiter);
        if item.fresh {
            self.lanes.join(&waiter, index);
        } else {
            case.mark_if(self.is_in_flight(index), "download.joined_a_transfer");
        }
    }

    pub fn cancelled(&mut self, index: usize, request: RequestId, case: &mut Case<'_>) {
        let found = self.items[index].waiters.iter().position(|it| it.request == request);
        let Some(position) = found else { return };
        let waiter = self.items[index].waiters[position];
        self.judge_idling(index, &waiter, case);
        self.lanes.leave(&waiter);
        self.items[index].waiters[position].cancelled = Some(case.at);
        case.mark_if(self.is_in_flight(index), "download.cancelled_in_flight");
        self.note_if_unwanted(index, case.at);
    }

    pub fn answered(
        &mut self,
        index: usize,
        request: RequestId,
        outcome: &Outcome,
        case: &mut Case,
    ) {
        let item = &mut self.items[index];
        let position = item.waiters.iter().position(|waiter| waiter.request == request);
        case.require(ONE_ANSWER, position.is_some(), item, "answered twice or unasked");
        let Some(position) = position else { return };
        let waiter = item.waiters.remove(position);
        let matches = waiter.cancelled.is_some() == (*outcome == Outcome::Cancelled);
        case.require(ONE_ANSWER, matches, item, "the answer disagrees on cancellation");
        let known = match outcome {
            Outcome::Failed(Failure::DiskFull | Failure::GaveUp(_)) => case.at,
            _ => waiter.cancelled.unwrap_or(waiter.asked.max(item.settled)),
        };
        case.require(ONE_ANSWER, case.at == known, item, "answered late");
        match outcome {
            Outcome::Verified | Outcome::Unverified => self.judge_done(index, outcome, case),
            Outcome::Failed(failure) => self.judge_failure(index, failure, case),
            Outcome::Cancelled => {}
        }
        self.unanswered -= 1;
        self.lanes.leave(&waiter);
        self.note_if_unwanted(index, case.at);
        if let Some(progress) = waiter.batch.and_then(|batch| self.batches.get_mut(&batch)) {
            match outcome {
                Outcome::Verified | Outcome::Unverified => progress.done += 1,
                Outcome::Failed(_) => progress.failed += 1,
                Outcome::Cancelled => progress.cancelled += 1,
            }
        }
    }

    fn judge_failure(&mut self, index: usize, failure: &Failure, case: &mut Case<'_>) {
        let item = &self.items[index];
        let (justified, cause) = match failure {
            Failure::Unobtainable(_) => {
                case.verdicts.mark("download.unobtainable");
                (item.is_hopeless(case), "failed while it could still be had")
            }
            Failure::DiskFull => {
                (self.disk_full.is_some_and(|(at, _)| at == case.at), "failed on a disk with room")
            }
            Failure::Disk(_) => (false, "failed on a sound disk"),
            Failure::GaveUp(_) => {
                let limit = case.limits.give_up_after;
                let waited = limit.is_some_and(|limit| self.progressed + limit <= case.at);
                let flowing = self.transfers.iter().any(|transfer| transfer.is_flowing(case.at));
                (waited && !flowing, "gave up too soon")
            }
        };
        case.require(FAILURES, justified, item, cause);
        let item = &mut self.items[index];
        if item.waiters.is_empty() {
            item.retries.start_afresh(item.suspect);
        }
    }

    pub fn batch(&mut self, batch: BatchId, reported: BatchProgress, case: &mut Case<'_>) {
        let expected = self.batches.get(&batch).copied().unwrap_or_default();
        case.require_of_run(PROGRESS, reported == expected, "a batch's progress is wrong");
        if expected.done + expected.failed + expected.cancelled == expected.total {
            self.batches.remove(&batch);
        }
    }

    pub fn gauged(&self, index: usize, (bytes, total): (u64, u64), gauge: &Gauge, case: &mut Case) {
        let item = &self.items[index];
        if item.is_wanted() && !item.suspect {
            let right = bytes == item.partial && (total == bytes || total == item.listing.size);
            case.require(PROGRESS, right, item, "its progress is wrong");
            let counted = gauge.overall_bytes >= self.finished_bytes + bytes
                && gauge.overall_total >= self.finished_bytes + total;
            case.require(PROGRESS, counted, item, "it is missing from the overall progress");
        }
    }

    pub fn closed(&self, gauge: Option<&Gauge>, case: &mut Case<'_>) {
        self.judge_leftovers(case);
        case.require_of_run(
            ONE_ANSWER,
            self.unanswered == 0,
            "went idle with a request unanswered",
        );
        case.require_of_run(PROGRESS, self.batches.is_empty(), "a batch never completed");
        if self.done == case.limits.assets {
            case.require_of_run(PROGRESS, self.version_recorded, "the version was not recorded");
        }
        if let Some(&Gauge { overall_bytes, overall_total, errors }) = gauge {
            let right = overall_bytes == self.finished_bytes && overall_total == overall_bytes;
            case.require_of_run(PROGRESS, right, "the overall progress is wrong");
            let plausible = (self.errors.0..=self.errors.1).contains(&errors);
            case.require_of_run(PROGRESS, plausible, "the error count is wrong");
        }
    }

    pub fn crashed(&self, case: &mut Case<'_>) {
        case.mark_if(!self.transfers.is_empty(), "download.crashed_in_flight");
        self.judge_leftovers(case);
    }

    /// What is overdue does not become right by the run ending.
    pub fn judge_leftovers(&self, case: &mut Case<'_>) {
        self.transfers.iter().for_each(|transfer| self.judge_silence(transfer, case));
        for (index, item) in self.items.iter().enumerate() {
            for waiter in &item.waiters {
                let owed = waiter.cancelled.is_some() || item.finished;
                case.require(ONE_ANSWER, !owed, item, "answered late");
                self.judge_idling(index, waiter, case);
            }
        }
    }

    pub fn judge_arrival(&self, calm_since: Time, case: &mut Case<'_>) {
        if let Some(item) = self.items.iter().find(|item| item.is_wanted())
            && calm_since + ARRIVAL_BOUND <= case.at
        {
            let moving = self.progressed + ARRIVAL_BOUND > case.at
                || self.transfers.iter().any(|transfer| transfer.is_flowing(case.at));
            case.require(ARRIVES, moving, item, "never arrived");
        }
    }
}
