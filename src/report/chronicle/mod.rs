//! What a report shows of a trace: the timeline and the brackets.

pub(super) mod lanes;
mod seasons;

use std::collections::BTreeMap;

use strum::VariantNames;

use self::lanes::{Kind, Lane, Lanes};
use self::seasons::Seasons;
use super::bracket::Brackets;
use crate::events::activity::{ActivityId, Definition};
use crate::events::{ActivityEvent, Entry, Event, FaultEvent, ServerEvent};
use crate::time::{Span, Time, Zone};
use crate::world::ServerFault;

/// Watches a trace, from any driver. Its memory does not grow with players or with time.
///
/// ```
/// use liveops_sim::report::{Chronicle, RunReport, files};
/// use liveops_sim::{input::Document, sim::Sim, world::Harness};
///
/// let scenario = Document::parse("timezone = 'UTC'\nstart = '2027-05-01'\nduration = '2d'")?;
/// let prepared = Harness::standard().prepare(&scenario, 7)?;
/// let (scenario, plan) = (prepared.scenario.clone(), prepared.plan.clone());
///
/// let mut chronicle = Chronicle::new(&scenario.zone);
/// let result = Sim::new(prepared).observe(|entry| chronicle.observe(entry)).run();
/// let report = RunReport::new(&scenario, &plan, &result);
/// let files = files::of_run(&report, &result, &chronicle);
/// assert!(files.iter().any(|file| file.name == "report.html"));
/// # Ok::<(), liveops_sim::input::InputError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chronicle {
    pub brackets: Brackets,
    pub(super) zone: Zone,
    lanes: Lanes,
    seasons: Seasons,
    /// Since when each activity has been open.
    open: BTreeMap<ActivityId, Time>,
    down_since: Option<Time>,
    booted: bool,
    /// The last crash of the plan, in words, until the server is up again.
    crash: String,
}

impl Chronicle {
    pub fn new(zone: &Zone) -> Chronicle {
        let (brackets, lanes, seasons, open, down_since, booted, crash) = Default::default();
        Chronicle { brackets, zone: zone.clone(), lanes, seasons, open, down_since, booted, crash }
    }

    #[inline]
    pub fn observe(&mut self, entry: &Entry) {
        match &entry.event {
            Event::Server(event) => self.server(entry.at, event),
            Event::Fault(FaultEvent::Injected { verb, detail, lasts, .. }) => {
                self.step(entry.at, verb, detail, *lasts);
            }
            Event::Activity(event) => self.activity(entry.at, event),
            Event::Championship(event) => {
                self.brackets.observe(entry);
                self.seasons.observe(entry.at, event, &mut self.lanes);
            }
            _ => {}
        }
    }

    /// The timeline, with whatever is still going on cut off at `end`.
    pub(super) fn lanes(&self, end: Time) -> Lanes {
        let mut all = self.clone();
        if self.down_since.is_some() {
            all.server(end, &ServerEvent::Started);
        }
        self.open.keys().for_each(|activity| all.close(*activity, end, "open at the end"));
        all.seasons.finish(end, &mut all.lanes);
        all.lanes
    }

    fn server(&mut self, at: Time, event: &ServerEvent) {
        let (lane, kind, text) = match event {
            ServerEvent::Crashed => return self.down_since = Some(at),
            ServerEvent::Started => {
                let is_restart = std::mem::replace(&mut self.booted, true);
                let Some(since) = self.down_since.take() else {
                    // A journal shows a restart, but not when the server went down.
                    if is_restart {
                        self.lanes.mark(
                            Lane::Downtime,
                            Kind::Down,
                            (at, at),
                            "the server restarted",
                        );
                    }
                    return;
                };
                let text = std::mem::take(&mut self.crash);
                return self.lanes.mark(Lane::Downtime, Kind::Down, (since, at), &text);
            }
            ServerEvent::CommitFailed => {
                (Lane::Downtime, Kind::Fault, "a commit failed, and the server reloaded".into())
            }
            ServerEvent::ClockHeld { ahead } => {
                (Lane::Clock, Kind::Clock, format!("a leap of {ahead} was not followed"))
            }
            ServerEvent::ClockAccepted { ahead } => {
                (Lane::Clock, Kind::Edit, format!("a leap of {ahead} was accepted"))
            }
            _ => return,
        };
        self.lanes.mark(lane, kind, (at, at), &text);
    }

    fn step(&mut self, at: Time, verb: &str, detail: &str, lasts: Span) {
        let text = if detail.is_empty() { verb.to_owned() } else { format!("{verb}: {detail}") };
        let (lane, kind) = match verb {
            "crash" => return self.crash = text,
            "clock_step" => (Lane::Clock, Kind::Clock),
            "outage" | "origin_down" => (Lane::Outages, Kind::Outage),
            _ if ServerFault::VARIANTS.contains(&verb) => (Lane::ServerFaults, Kind::Fault),
            _ if lasts > Span::ZERO => (Lane::NetworkFaults, Kind::Fault),
            _ => (Lane::Steps, Kind::Edit),
        };
        self.lanes.mark(lane, kind, (at, at + lasts), &text);
    }

    fn activity(&mut self, at: Time, event: &ActivityEvent) {
        match *event {
            ActivityEvent::Loaded { activity, ref row }
            | ActivityEvent::StoredRow { activity, row: Some(ref row), .. } => {
                self.name(activity, row);
            }
            ActivityEvent::Started { activity, .. } | ActivityEvent::Reopened { activity, .. } => {
                self.close(activity, at, "started again while open");
                self.open.insert(activity, at);
            }
            ActivityEvent::Ended { activity, start, .. } => {
                // A journal may begin inside a window.
                self.open.entry(activity).or_insert(start.min(at));
                self.close(activity, at, "");
            }
            ActivityEvent::Skipped { activity, start, end, .. } => {
                self.mark(activity, Kind::Skipped, (start, end), "");
            }
            ActivityEvent::Hook { activity, ref hook, .. } => {
                self.mark(activity, Kind::Hook, (at, at), hook);
            }
            ActivityEvent::Edited { change, ref definition } => {
                definition.iter().for_each(|row| self.name(change.activity, row));
                self.mark(change.activity, Kind::Edit, (at, at), &change.describe(&self.zone));
            }
            ActivityEvent::EditRefused { ref why, .. } => {
                self.lanes.mark(Lane::Steps, Kind::Refused, (at, at), why);
            }
            ActivityEvent::HandlerFailed { activity, ref step, ref error, .. } => {
                self.mark(activity, Kind::Fault, (at, at), &format!("{step} failed: {error}"));
            }
            _ => {}
        }
    }

    fn name(&mut self, activity: ActivityId, row: &Definition) {
        self.lanes.activity(activity.0, &row.spec.name);
    }

    fn close(&mut self, activity: ActivityId, at: Time, text: &str) {
        if let Some(since) = self.open.remove(&activity) {
            self.mark(activity, Kind::Window, (since, at), text);
        }
    }

    fn mark(&mut self, activity: ActivityId, kind: Kind, times: (Time, Time), text: &str) {
        let lane = self.lanes.activity(activity.0, "");
        self.lanes.mark(lane, kind, times, text);
    }
}
