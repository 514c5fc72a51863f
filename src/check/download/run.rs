//! What the checks remember about one run of one player's downloader.

use smallvec::SmallVec;

use super::lanes::Lanes;
use super::retries::{Origin, Retries};
use super::transfers::Transfer;
use crate::check::{Breach, Invariant, Subject, Verdicts};
use crate::events::download::{
    BatchId, BatchProgress, FileState, Lane, Limits, Listing, Priority, RequestId,
};
use crate::events::{PlayerId, Text};
use crate::lookup::{FEW, Lookup, roomy};
use crate::time::Time;

/// The event being judged, and where verdicts go.
pub(super) struct Case<'a> {
    pub at: Time,
    pub player: PlayerId,
    pub limits: &'a Limits,
    pub verdicts: &'a mut Verdicts,
}

impl Case<'_> {
    /// `cause` completes a sentence about the item's asset.
    #[inline]
    pub fn require(&mut self, rule: Invariant, holds: bool, item: &Item, cause: &'static str) {
        let player = self.player;
        self.verdicts.require(rule, holds, || {
            Breach::new(cause, format!("player {player}, asset {:?}: {cause}", item.name))
                .about(Subject::Player(player))
                .about(Subject::Asset(item.name.clone()))
        });
    }

    pub fn require_of_run(&mut self, rule: Invariant, holds: bool, cause: &'static str) {
        let player = self.player;
        self.verdicts.require(rule, holds, || {
            Breach::new(cause, format!("player {player}: {cause}")).about(Subject::Player(player))
        });
    }

    #[inline]
    pub fn mark_if(&mut self, reached: bool, marker: &'static str) {
        if reached {
            self.verdicts.mark(marker);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Waiter {
    pub request: RequestId,
    pub lane: Lane,
    pub priority: Priority,
    pub batch: Option<BatchId>,
    /// Counts the run's requests.
    pub number: u64,
    pub asked: Time,
    pub cancelled: Option<Time>,
}

/// One asset in one run.
#[derive(Debug)]
pub(super) struct Item {
    pub name: Text,
    pub listing: Listing,
    pub file: FileState,
    /// Requests without an answer, the cancelled included.
    pub waiters: SmallVec<[Waiter; 1]>,
    /// Whether it has had neither a transfer nor a hash.
    pub fresh: bool,
    pub finished: bool,
    /// When its last transfer or disk operation ended.
    pub settled: Time,
    /// The length of its partial file when last seen.
    pub partial: u64,
    /// The origin that last wrote to the partial file in this run.
    pub partial_from: Option<u8>,
    /// Whether there is a reason to throw the partial file away.
    pub suspect: bool,
    /// Whether a failed sync may have replaced the file in place.
    pub file_in_doubt: bool,
    pub retries: Retries,
}

impl Item {
    pub fn waiting(&self) -> impl Iterator<Item = &Waiter> {
        self.waiters.iter().filter(|waiter| waiter.cancelled.is_none())
    }

    pub fn is_whole(&self) -> bool {
        self.partial == self.listing.size
    }

    pub fn is_wanted(&self) -> bool {
        self.waiting().next().is_some()
    }
}

#[derive(Debug, Default)]
pub(super) struct Run {
    names: Lookup<Text, usize>,
    pub items: Vec<Item>,
    pub transfers: Vec<Transfer>,
    pub lanes: Lanes,
    pub origins: [Origin; 8],
    /// What each batch's next report must say.
    pub batches: Lookup<BatchId, BatchProgress>,
    pub asked: u64,
    pub unanswered: u64,
    pub hashing: u32,
    /// When the disk was last full, and how many requests had been made by then.
    pub disk_full: Option<(Time, u64)>,
    /// The last moment at which things certainly moved on, and the last at which they may have.
    pub progressed: Time,
    pub maybe_progressed: Time,
    /// The size of what was stored or revalidated.
    pub finished_bytes: u64,
    pub done: u32,
    pub version_recorded: bool,
    /// The least and the most that an honest count of errors could say.
    pub errors: (u64, u64),
}

impl Run {
    pub fn roomy() -> Box<Run> {
        Box::new(Run { names: roomy(), items: Vec::with_capacity(FEW), ..Run::default() })
    }

    pub fn find(&self, name: &Text) -> Option<usize> {
        self.names.get(name).copied()
    }

    pub fn found(
        &mut self,
        name: &Text,
        listing: Listing,
        file: FileState,
        partial: u64,
        sound: bool,
    ) {
        self.names.insert(name.clone(), self.items.len());
        self.items.push(Item {
            name: name.clone(),
            listing,
            file,
            waiters: SmallVec::new(),
            fresh: true,
            finished: false,
            settled: Time::EPOCH,
            partial,
            partial_from: None,
            suspect: !sound,
            file_in_doubt: false,
            retries: Retries { excuses: u32::from(!sound), longest: partial, ..Retries::default() },
        });
    }

    pub fn progress(&mut self, at: Time) {
        (self.progressed, self.maybe_progressed) = (at, at);
    }
}
