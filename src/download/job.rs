//! One row of the table that all lanes share: an asset that is not finished yet.

use smallvec::SmallVec;

use super::queue::{Shelf, Ticket};
use super::{BatchId, Cause, Mirror, Partial, Place, Progress, RequestId, Validator};
use crate::time::Mono;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    /// Nobody waits for it.
    #[default]
    Idle,
    Queued,
    /// Queued, but all its origins were shut when its turn came.
    Parked,
    /// Backing off. This outlives its waiters, so that asking again cannot cut it short.
    Resting,
    Transferring,
    Hashing(Place, u64),
    Publishing(Place, u64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Waiter {
    pub request: RequestId,
    pub ticket: Ticket,
    pub batch: Option<BatchId>,
}

/// What the attempts so far have shown. A failure wipes it, so a later request starts afresh.
#[derive(Clone, Debug, Default)]
pub(super) struct Tries {
    /// The mirror to try first.
    pub mirror: u8,
    /// One bit for each mirror that does not have the asset.
    pub ruled_out: u64,
    /// Setbacks since the last progress.
    pub setbacks: u32,
    pub restarts: u32,
    /// The most bytes ever held. Only going past it is progress.
    pub furthest: u64,
    pub last_cause: Option<Cause>,
}

#[derive(Debug, Default)]
pub(super) struct Job {
    pub state: State,
    pub waiters: SmallVec<[Waiter; 1]>,
    pub partial: Option<Partial>,
    /// The size of a file in place that may be the right one, until it is hashed.
    pub unchecked: Option<u64>,
    /// The size and validator of a file in place that the server may confirm.
    pub cached: Option<(u64, Validator)>,
    pub tries: Tries,
    /// This job's share of the overall progress.
    pub counted: Progress,
}

impl Job {
    pub fn have(&self) -> u64 {
        self.partial.as_ref().map_or(0, |partial| partial.len)
    }

    /// The mirrors still worth trying, in the order in which to try them.
    pub fn candidates<'a>(
        &self,
        mirrors: &'a [Mirror],
    ) -> impl Iterator<Item = (u8, &'a Mirror)> + use<'a> {
        let Tries { mirror: first, ruled_out, .. } = self.tries;
        (0..mirrors.len())
            .map(move |step| (usize::from(first) + step) % mirrors.len())
            .filter(move |index| ruled_out & (1 << index) == 0)
            .map(|index| (index as u8, &mirrors[index]))
    }

    /// Where its waiters' tickets are kept in its present state.
    pub fn shelves(&self, mirrors: &[Mirror]) -> SmallVec<[Shelf; 2]> {
        match self.state {
            State::Queued => SmallVec::from_slice(&[None]),
            State::Parked => self.candidates(mirrors).map(|(_, at)| Some(at.origin)).collect(),
            _ => SmallVec::new(),
        }
    }
}

/// The time and the effects of the input being handled.
pub(super) struct Step<'a> {
    pub now: Mono,
    pub effects: &'a mut Vec<super::Effect>,
}
