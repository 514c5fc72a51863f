//! A simulated server that keeps the live journal, and the replay that proves it afterwards.

use crate::check::{Breach, Findings, Invariant, Needs};
use crate::events::Digest;
use crate::machine::{Commit, Machine, Records};
use crate::random::{Dice, Random, Seed};
use crate::server::{Batch, Effect, Input, Journalled, Server};
use crate::time::{Now, Time};
use crate::world::{Checkpoint, Harness, Prepared, Rerun, SAME_HISTORY, Stretch};

const FROM_BASELINE: Invariant = Invariant::new(
    "replay.from_baseline",
    Needs::Truth,
    "checks that start from a baseline find nothing that those of the whole run did not",
);

pub(super) enum Running {
    Plain(Server),
    Journalled(Journalled),
}

impl Running {
    pub fn server(&self) -> &Server {
        match self {
            Running::Plain(server) => server,
            Running::Journalled(journalled) => journalled.server(),
        }
    }

    #[inline]
    pub fn handle(&mut self, now: Now, input: Input, effects: &mut Vec<Effect>) {
        match (self, input) {
            (Running::Plain(server), input) => server.handle(now, input, effects),
            // A live driver cannot tell a repeated timer from a new one.
            (Running::Journalled(it), Input::WakeAgain) => it.handle(now, Input::Wake, effects),
            (Running::Journalled(it), input) => it.handle(now, input, effects),
        }
    }

    pub fn reuse(&mut self, commit: Commit) {
        if let Running::Plain(server) = self {
            server.reuse(commit);
        }
    }

    /// What goes into the journal with the commit that was just asked for.
    pub fn take_batch(&mut self) -> Option<Batch> {
        match self {
            Running::Plain(_) => None,
            Running::Journalled(journalled) => Some(journalled.take_batch()),
        }
    }
}

/// The journal since one boot, which is drawn evenly from all of the run's.
pub(super) struct Journal {
    pub digest: Digest,
    kept: Option<(Checkpoint, Vec<Batch>)>,
    boots: u64,
    dice: Dice,
}

impl Journal {
    pub fn new(seed: Seed) -> Journal {
        Journal {
            digest: Digest::default(),
            kept: None,
            boots: 0,
            dice: seed.named("journal").dice(),
        }
    }

    pub fn boot(&mut self, records: &Records, wall: Time) {
        self.boots += 1;
        if self.dice.below(self.boots) == 0 || self.kept.is_none() {
            let (records, digest) = (records.clone(), self.digest);
            let checkpoint =
                Checkpoint { records, digest, secret: [0; 32], first: wall, last: wall };
            self.kept = Some((checkpoint, Vec::new()));
        }
    }

    pub fn append(&mut self, batch: Batch) {
        self.digest = batch.digest;
        if let Some((_, batches)) = &mut self.kept {
            batches.push(batch);
        }
    }

    /// The store was put back to a backup.
    pub fn forget(&mut self) {
        self.kept = None;
    }

    /// Runs it again on the parts and under the checks of `twin`, which has not been used.
    pub fn audit(self, twin: Prepared, stored: &Records, end: Time, findings: &mut Findings) {
        let Some((checkpoint, batches)) = self.kept else { return };
        // The scenario never changes, so no system is built from text.
        let no_systems = Harness::default();
        let mut rerun = Rerun::new(&no_systems, checkpoint, |_| {});
        rerun.adopt(twin);
        for batch in batches {
            if let Err(error) = rerun.commit(Stretch { scenario: None, batch }) {
                return findings.add(
                    SAME_HISTORY,
                    end,
                    Some(Breach::new("unreadable", error.to_string())),
                );
            }
        }
        let natural_end = rerun.natural_end();
        let violations = rerun.finish(Some(stored), natural_end).findings.violations;
        let (diverged, others): (Vec<_>, Vec<_>) =
            violations.into_iter().partition(|it| it.invariant == SAME_HISTORY.name);
        findings.add(SAME_HISTORY, end, diverged.into_iter().next().map(|it| it.breach));
        let first = others.into_iter().next().map(|it| Breach { cause: it.invariant, ..it.breach });
        findings.add(FROM_BASELINE, end, first);
    }
}
