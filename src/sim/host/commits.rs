//! A commit's way to the disk: it becomes durable first, and is acknowledged a little later.

use super::{Host, Surroundings};
use crate::machine::Commit;
use crate::sim::timeline::HostEvent;
use crate::time::Mono;
use crate::world::{Phase, Port};

impl Host {
    pub(super) fn start_commit(
        &mut self,
        commit: Commit,
        from: Mono,
        around: &mut Surroundings<'_>,
    ) {
        let process = self.process.as_mut().expect("only a running server commits");
        // It holds the results of all work begun so far, so it cannot leave before that is done.
        let from = from.max(process.workers.all_free());
        around.script.see_commit(&commit, around.timeline.now());
        (process.commit, process.committing) = (Some((commit, process.server.take_batch())), true);
        let writing = self.costs.commit - self.costs.commit / 8
            + self.slow_commits.at(from).unwrap_or_default();
        self.schedule(from + writing, HostEvent::Durable, around.timeline);
    }

    pub(super) fn make_durable(&mut self, around: &mut Surroundings<'_>) {
        let now = around.timeline.now();
        let process = self.process.as_mut().expect("only a running server commits");
        let (mut commit, batch) = process.commit.take().expect("a commit is in flight");
        let failure = self.failing_commit.take();
        if failure != Some(false) {
            self.records.apply(&commit);
            if let Some((journal, batch)) = self.journal.as_mut().zip(batch) {
                journal.append(batch);
            }
            around.timeline.record_all(&mut commit.events);
        }
        process.server.reuse(commit);
        if failure.is_some() {
            self.last_harm = now;
        }
        around.script.reach(Phase::BeforeAck);
        self.schedule(
            now + self.costs.commit / 8,
            HostEvent::Acknowledge { ok: failure.is_none() },
            around.timeline,
        );
    }
}
