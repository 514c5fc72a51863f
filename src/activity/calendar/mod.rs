//! The calendar: a part of the server that takes every row through its occurrences.
//!
//! Each row and each occurrence has its next step on one agenda. Steps run in the order in which
//! they were due, and every request first runs those that are overdue.

mod agenda;
mod boot;
mod chores;
mod edit;
mod hooks;
mod occurrence;
mod plan;
mod play;
mod receipts;
mod tables;
mod track;

use std::collections::BTreeSet;

use self::agenda::Agenda;
use self::chores::Retries;
pub(crate) use self::play::KEY_BYTES_MAX;
use self::receipts::Receipts;
use self::track::Track;
use super::{ActivityCall, ActivityId, ActivityRefusal, OccurrenceId, Rows, Rules};
use crate::events::activity::{Origin, Why};
use crate::lookup::Ordered;
use crate::machine::{Outcome, Part, RecordError, Stored, Tx};
use crate::time::{Mono, Time};

/// The steps, retries or mailed players in one wake-up. Requests get their turn in between.
const SLICE: usize = 256;

/// The overdue steps that a request runs before it is told to come again.
const STEPS_PER_REQUEST_MAX: usize = 4_096;

/// Runs a table of activities.
///
/// ```
/// use liveops_sim::activity::{ActivityCall, ActivityReply, Calendar, RowSpec, Rules};
/// use liveops_sim::server::Rig;
/// use liveops_sim::time::{Span, Zone};
///
/// let rules = Rules::standard(Zone::utc());
/// let rows = rules.compile(&[RowSpec::new(1001, "2027-05-01 10:00", "start+5d")])?;
/// let boot = rules.dates.zone.parse("2027-05-01 09:00")?;
/// let mut rig = Rig::new(boot, move || vec![Box::new(Calendar::new(rules.clone(), rows.clone()))]);
///
/// rig.run_for(Span::from_mins(59)).crash_for(Span::from_mins(2));
/// let reply = rig.call(ActivityCall::List { after: None })?;
/// assert!(matches!(reply, ActivityReply::List { open, .. } if open.len() == 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Calendar {
    /// The table of the first boot. Later boots follow what is stored.
    table: Rows,
    tracks: Ordered<ActivityId, Track>,
    receipts: Receipts,
    shared: Shared,
}

/// What every track works with.
struct Shared {
    rules: Rules,
    origin: Origin,
    agenda: Agenda,
    retries: Retries,
    open: BTreeSet<ActivityId>,
    /// The activities with an occurrence that counts recharges.
    recharging: BTreeSet<ActivityId>,
    clearing: BTreeSet<(ActivityId, OccurrenceId)>,
    /// Names the records of the next occurrence.
    next_serial: u64,
}

impl Calendar {
    /// `table` is read on the first boot only. After that, only a reload changes the rows.
    pub fn new(rules: Rules, table: Rows) -> Calendar {
        let shared = Shared {
            rules,
            origin: Origin::default(),
            agenda: Agenda::default(),
            retries: Retries::default(),
            open: BTreeSet::new(),
            recharging: BTreeSet::new(),
            clearing: BTreeSet::new(),
            next_serial: 0,
        };
        Calendar { table, tracks: Ordered::new(), receipts: Receipts::default(), shared }
    }

    /// Runs up to `limit` overdue steps, and says whether that was all of them.
    fn catch_up(&mut self, limit: usize, why: Why, tx: &mut Tx<'_>) -> bool {
        for _ in 0..limit {
            let Some(due) = self.shared.agenda.overdue(tx.now()) else { return true };
            let (track, shared) = self.track_mut(due.activity);
            track.step(due, why, shared, tx);
        }
        self.shared.agenda.overdue(tx.now()).is_none()
    }

    fn track_mut(&mut self, activity: ActivityId) -> (&mut Track, &mut Shared) {
        (self.tracks.get_or_add(activity, || Track::new(activity)), &mut self.shared)
    }
}

impl Part for Calendar {
    type Call = ActivityCall;

    fn boot(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError> {
        match stored.get(tables::ORIGIN, 0, 0)? {
            Some(origin) => self.load(origin, stored, tx.mono())?,
            None => self.first_boot(tx),
        }
        Ok(())
    }

    fn handle(&mut self, call: &ActivityCall, tx: &mut Tx<'_>) -> Outcome<ActivityCall> {
        if !self.catch_up(STEPS_PER_REQUEST_MAX, Why::Scheduled, tx) {
            return Err(ActivityRefusal::CatchingUp);
        }
        match *call {
            ActivityCall::List { after } => Ok(self.list(after, tx.now())),
            ActivityCall::View { player, activity } => self.view(player, activity, tx),
            ActivityCall::Act { player, activity, ref key, ref action, amount } => {
                self.act(player, activity, key, super::Action::Play { name: action, amount }, tx)
            }
            ActivityCall::Recharge { player, ref order, amount, paid } => {
                self.recharge(player, order, amount, paid, tx)
            }
            ActivityCall::Claim { player, activity, occurrence, ref reward } => {
                self.claim(player, activity, occurrence, reward, tx)
            }
            ActivityCall::Edit { ref key, ref edit, confirm_end } => {
                self.edit(key, edit, confirm_end, tx)
            }
            ActivityCall::Preview { ref edit } => self.preview(edit, tx.now()),
        }
    }

    fn wake(&mut self, tx: &mut Tx<'_>) {
        if !self.catch_up(SLICE, Why::Scheduled, tx) {
            return;
        }
        for _ in 0..SLICE {
            let Some((activity, occurrence)) = self.shared.retries.take_due(tx.mono()) else {
                break;
            };
            let (track, shared) = self.track_mut(activity);
            track.retry(occurrence, shared, tx);
        }
        if let Some(&(activity, occurrence)) = self.shared.clearing.first() {
            let (track, shared) = self.track_mut(activity);
            track.clear_some(occurrence, shared, tx);
        }
    }

    fn next_due(&self) -> Option<Time> {
        if self.shared.clearing.is_empty() { self.shared.agenda.next() } else { Some(Time::EPOCH) }
    }

    fn next_timeout(&self) -> Option<Mono> {
        self.shared.retries.next()
    }

    fn baseline(&self, tx: &mut Tx<'_>) {
        self.describe(tx);
    }
}
