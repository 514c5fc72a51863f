//! Invariants of the activity calendar.
//!
//! The check keeps its own account of every row, occurrence and player, from events alone. It reads
//! rows and works out windows for itself, on the next-fire engine.

mod answers;
mod baseline;
mod cells;
mod edits;
mod forecast;
mod hooks;
mod invariants;
mod life;
mod model;
mod players;
mod refusals;
mod retries;
mod sequel;
mod terms;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use self::edits::Editing;
use self::invariants::{BOUND, COMPLETES, RESUMED};
use self::model::{Activity, Court};
use self::players::{Order, Seat};
use self::retries::Failing;
use self::sequel::Sequel;
use self::terms::Terms;
use super::calm::Calm;
use super::{Check, End, Invariant, Strands, Verdicts};
use crate::events::activity::{ActivityId, Change, OccurrenceId, Scoring, Why, Window};
use crate::events::{ActivityEvent, Entry, Event, PlayerEvent, PlayerId, ServerEvent, Text};
use crate::lookup::{Lookup, Ordered};
use crate::schedule::{Chain, Dates};
use crate::time::Time;

/// Judges a calendar, whichever design it has.
///
/// ```
/// use liveops_sim::check::Judge;
/// use liveops_sim::check::activity::ActivityCheck;
/// use liveops_sim::events::activity::{ActivityEvent, ActivityId, OccurrenceId, Why};
/// use liveops_sim::events::Entry;
/// use liveops_sim::schedule::{Chain, Dates};
/// use liveops_sim::time::{Time, Zone};
///
/// let (activity, occurrence, at) = (ActivityId(1), OccurrenceId(0), Time::EPOCH);
/// let ended = ActivityEvent::Ended { activity, occurrence, start: at, end: at, why: Why::Scheduled };
/// let check = ActivityCheck::new(Chain::standard(), Dates::new(Zone::utc()));
/// let findings = Judge::history(check, &[Entry::on_time(at, ended)], at);
/// assert_eq!(findings.broken(), ["activity.steps_once"]);
/// ```
pub struct ActivityCheck {
    calendar: Calendar,
    /// The calendar's dates again, for a court that sits while the calendar changes.
    dates: Dates,
    first_boot: Time,
    calm: Calm,
}

/// The check's own account of the calendar.
struct Calendar {
    chain: Chain,
    dates: Dates,
    activities: Ordered<ActivityId, Activity>,
    /// Those that have, or had, a row that counts recharges.
    recharging: BTreeSet<ActivityId>,
    /// Each player's level, with the true time since which the server has had it.
    levels: Lookup<PlayerId, (u16, Time)>,
    failing: BTreeMap<(ActivityId, OccurrenceId), Failing>,
    /// Whether a handler may refuse a cell for reasons of its own.
    has_own_handlers: bool,
    /// Recent edits by key, oldest first.
    receipts: VecDeque<(Text, Vec<Change>)>,
    /// The latest game time seen.
    clock: Time,
    /// The true time of the last step or edit of any activity.
    changed_at: Time,
    editing: Editing,
    /// The edit that has just made a start or an end due.
    cause: Option<(ActivityId, Why)>,
    order: Order,
    sequel: Option<Sequel>,
    /// The versions of the row of the occurrence that a baseline is describing.
    versions: Vec<Rc<Terms>>,
}

impl ActivityCheck {
    /// Takes the server's parsers, zone and opening date. The merge date comes from the history.
    pub fn new(chain: Chain, dates: Dates) -> ActivityCheck {
        let calendar = Calendar {
            chain,
            dates: dates.clone(),
            activities: Ordered::new(),
            recharging: BTreeSet::new(),
            levels: Lookup::default(),
            failing: BTreeMap::new(),
            has_own_handlers: true,
            receipts: VecDeque::new(),
            clock: Time::EPOCH,
            changed_at: Time::EPOCH,
            editing: Editing { expected: Vec::new(), why: Why::Scheduled },
            cause: None,
            order: Order::default(),
            sequel: None,
            versions: Vec::new(),
        };
        ActivityCheck { calendar, dates, first_boot: Time::EPOCH, calm: Calm::default() }
    }

    /// Says that no handler has rules of its own for a row's cells, so every refusal can be judged.
    #[must_use]
    pub fn with_built_in_handlers(mut self) -> ActivityCheck {
        self.calendar.has_own_handlers = false;
        self
    }

    fn sit<'a>(
        &'a mut self,
        at: Time,
        now: Time,
        verdicts: &'a mut Verdicts,
    ) -> (&'a mut Calendar, Court<'a>) {
        self.dates.merged = self.calendar.dates.merged;
        let (dates, first_boot, calm_for) = (&self.dates, self.first_boot, self.calm.lasted(at));
        (&mut self.calendar, Court { verdicts, dates, first_boot, at, now, calm_for })
    }
}

impl Check for ActivityCheck {
    fn invariants(&self) -> &'static [Invariant] {
        invariants::ALL
    }

    fn markers(&self) -> &'static [&'static str] {
        invariants::MARKERS
    }

    fn reads(&self) -> Strands {
        Strands::Game
    }

    fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
        let (at, now) = (entry.at, entry.clock.unwrap_or(self.calendar.clock));
        self.calm.observe(entry);
        if let Some(sequel) = self.calendar.sequel.take() {
            sequel.judge(Some(&entry.event), &mut self.sit(at, now, verdicts).1);
        }
        match entry.event {
            Event::Activity(ActivityEvent::Calendar { origin }) => {
                (self.first_boot, self.calendar.dates.merged) = (origin.first_boot, origin.merged);
                self.calm.disturb(at);
            }
            Event::Activity(ref event) => {
                let (calendar, mut court) = self.sit(at, now, verdicts);
                calendar.clock = now;
                calendar.observe(event, &mut court);
            }
            Event::Player(PlayerEvent::Updated { player, ref profile }) => {
                let known = self.calendar.levels.entry(player).or_insert((profile.level, at));
                if known.0 != profile.level {
                    *known = (profile.level, at);
                }
            }
            Event::Server(ServerEvent::Started)
                if self.calendar.activities.values().any(|it| it.open().is_some()) =>
            {
                verdicts.mark(RESUMED);
            }
            _ => {}
        }
    }

    fn finish(&mut self, end: &End, verdicts: &mut Verdicts) {
        let (calendar, mut court) = self.sit(end.at, end.clock, verdicts);
        if let Some(sequel) = calendar.sequel.take() {
            sequel.judge(None, &mut court);
        }
        let horizon = end.clock - BOUND;
        if end.had_time(horizon, BOUND) {
            calendar.activities.change(.., |activity| {
                activity.done_by(horizon, COMPLETES, &mut court);
            });
            calendar.require_retries(&mut court);
        }
    }
}

impl Calendar {
    /// An activity that is about to change.
    fn activity(&mut self, id: ActivityId, court: &Court<'_>) -> &mut Activity {
        let activity = self.activities.get_or_add(id, || Activity { id, ..Activity::default() });
        (self.changed_at, activity.changed_at) = (court.at, court.at);
        activity
    }

    fn note_recharging(&mut self, id: ActivityId) {
        let Activity { terms, runs, .. } = &self.activities[&id];
        let mut rows = terms.iter().chain(runs.back().map(|run| &run.terms));
        if rows.any(|terms| terms.scoring == Scoring::Recharges) {
            self.recharging.insert(id);
        }
    }

    fn observe(&mut self, event: &ActivityEvent, court: &mut Court<'_>) {
        use ActivityEvent::*;
        match *event {
            Started { activity, occurrence, start, end, why } => {
                let failing = self.failing.contains_key(&(activity, occurrence));
                self.called((activity, occurrence));
                let started = self.activity(activity, court);
                started.started(occurrence, Window { start, end }, court);
                if let Some(run) = started.run_mut(occurrence).filter(|_| failing) {
                    run.held_until = Time::MAX;
                }
                self.gave_reason(activity, why, court);
                self.sequel = Some(Sequel::Announcement { activity });
            }
            Ended { activity, occurrence, start, end, why } => {
                self.called((activity, occurrence));
                self.activity(activity, court).ended(occurrence, Window { start, end }, court);
                self.gave_reason(activity, why, court);
            }
            Skipped { activity, occurrence, start, end } => {
                self.activity(activity, court).skipped(occurrence, Window { start, end }, court);
            }
            Expired { activity, occurrence } => {
                self.activity(activity, court).expired(occurrence, court)
            }
            Cleared { activity, occurrence, start, end } => {
                self.activity(activity, court).cleared(occurrence, Window { start, end }, court);
            }
            Hook { activity, occurrence, ref hook, due, phase } => {
                self.called((activity, occurrence));
                self.activity(activity, court).hook(hook, due, (occurrence, phase), court);
            }
            EditAccepted { ref key, ref edit, confirm_end, changes } => {
                self.changed_at = court.at;
                self.edit_accepted(key, edit, confirm_end, changes, court);
            }
            Edited { change, ref definition } => self.edited(change, definition.as_deref(), court),
            EditRefused { activity, ref edit, confirm_end, ref refusal, .. } => {
                self.edit_refused(activity, edit, confirm_end, refusal, court);
            }
            Acted { activity, occurrence, player, ref key, amount, score } => {
                self.acted(Seat { activity, occurrence, player }, key, amount, score, court);
            }
            OrderReceived { player, ref order, amount, paid, counted } => {
                self.order_received(player, order, amount, paid, counted, court);
            }
            Recharged { activity, occurrence, player, score } => {
                self.recharged(Seat { activity, occurrence, player }, score, court);
            }
            Settled { activity, occurrence, player, score, rank } => {
                self.settled(Seat { activity, occurrence, player }, score, rank, court);
            }
            Paid { activity, occurrence, player, ref reward, mailed } => {
                self.paid(Seat { activity, occurrence, player }, reward, mailed, court);
            }
            HandlerFailed { activity, occurrence, ref step, attempt, gave_up, .. } => {
                self.handler_failed((activity, occurrence), step, attempt, gave_up, court);
            }
            HandlerRecovered { activity, occurrence } => {
                self.handler_recovered((activity, occurrence), court)
            }
            Loaded { activity, ref row } => self.loaded(activity, row, court),
            StoredRow { activity, ref row, ref marks } => {
                self.stored_row(activity, row.as_deref(), (**marks).clone(), court);
            }
            StoredOccurrence { ref life, ref versions, failing } => {
                self.stored_occurrence(life, versions, failing, court);
            }
            StoredPlayer { activity, occurrence, player, ref standing } => {
                self.stored_player(Seat { activity, occurrence, player }, standing);
            }
            Answered { activity, player, ref exchange } => {
                self.answered(exchange, (activity.unwrap_or_default(), player), court);
            }
            Calendar { .. } | Reopened { .. } => {}
        }
    }
}
