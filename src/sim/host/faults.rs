//! What each fault does to the host.

use super::Host;
use crate::events::{FaultEvent, ServerEvent};
use crate::machine::Records;
use crate::sim::journal::Journal;
use crate::sim::timeline::{Happening, HostEvent, SERVER, Timeline};
use crate::time::Span;
use crate::world::{Port, ServerFault};

/// How long a server takes to notice that its wall clock stepped, if no request tells it sooner.
const CLOCK_NOTICE_DELAY: Span = Span::from_millis(100);

impl Host {
    pub fn suffer(&mut self, fault: ServerFault, timeline: &mut Timeline) {
        let now = timeline.now();
        match fault {
            ServerFault::Crash { down } => {
                if self.process.take().is_some() {
                    timeline.record(None, ServerEvent::Crashed.into());
                }
                self.epoch += 1;
                self.paused_until = now;
                self.down_until = self.down_until.max(now + down);
                self.schedule(self.down_until, HostEvent::Boot, timeline);
            }
            ServerFault::RestoreBackup { after, down } => {
                timeline.kernel.schedule(
                    now + after,
                    SERVER,
                    Happening::Restore(Box::new((self.records.clone(), down))),
                );
            }
            ServerFault::Pause { lasts } => self.paused_until = self.paused_until.max(now + lasts),
            ServerFault::SlowCommits { by, lasts } => self.slow_commits.cast(now + lasts, by),
            ServerFault::FailCommit { durable } => self.failing_commit = Some(durable),
            ServerFault::ClockStep { by, lasts } => {
                self.step_clock(by, timeline);
                if let Some(lasts) = lasts {
                    timeline.kernel.schedule(now + lasts, SERVER, Happening::UndoClockStep(by));
                }
            }
            ServerFault::LateTimers { by, lasts } => self.late_timers.cast(now + lasts, by),
            ServerFault::RepeatTimers { lasts } => self.repeated_timers.cast(now + lasts, ()),
            ServerFault::RepeatRequests { share, lasts } => {
                timeline.repeated_requests.cast(now + lasts, share)
            }
            ServerFault::LoseReplies { share, lasts } => {
                timeline.lost_replies.cast(now + lasts, share)
            }
        }
    }

    pub fn restore(&mut self, (backup, down): (Records, Span), timeline: &mut Timeline) {
        self.suffer(ServerFault::Crash { down }, timeline);
        self.records = backup;
        self.journal.iter_mut().for_each(Journal::forget);
        timeline.record(None, FaultEvent::BackupRestored.into());
    }

    pub fn step_clock(&mut self, by: Span, timeline: &mut Timeline) {
        self.skew += by;
        timeline.record(None, FaultEvent::ClockSkewed { skew: self.skew }.into());
        if self.process.is_some() {
            self.schedule(timeline.now() + CLOCK_NOTICE_DELAY, HostEvent::ClockNoticed, timeline);
        }
    }
}
