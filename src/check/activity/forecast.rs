//! What the rules say an edit must do.

use std::collections::{BTreeMap, BTreeSet};

use super::model::Activity;
use super::terms::{TICK, Terms, Times};
use super::{Calendar, cells};
use crate::events::activity::{
    ActivityId, ActivityRefusal as Refusal, Change, Edit, Effect, Phase, RowChange, RowSpec,
    Scoring,
};
use crate::schedule::Dates;
use crate::time::Time;

/// A change, with the row that it must put in place.
pub(super) type Expected = (Change, Option<RowSpec>);
pub(super) type Forecast = Result<Vec<Expected>, Refusal>;

fn bad_row(activity: ActivityId) -> Refusal {
    Refusal::BadRow { activity, cells: Vec::new() }
}

fn alone(activity: ActivityId, effect: Option<Effect>) -> Vec<Expected> {
    let change = |effect| (Change { activity, row: RowChange::Kept, effect }, None);
    effect.map(change).into_iter().collect()
}

impl Activity {
    fn under(&self, times: &Times, now: Time, dates: &Dates) -> Effect {
        let next = times.first(now, self.marks.spent_before, dates);
        match times.containing(now, dates) {
            Some(window) if self.open().is_some() => Effect::CarriesOn { end: window.end },
            None if self.open().is_some() => Effect::EndsNow {},
            Some(window) if Some(window) == next => Effect::OpensNow { end: window.end },
            Some(_) => Effect::Spent { next },
            None => Effect::StaysClosed { next },
        }
    }
}

impl Calendar {
    pub(super) fn forecast(&self, edit: &Edit, now: Time) -> Forecast {
        match *edit {
            Edit::Add { ref row } if self.row(row.id).is_ok_and(|(_, old)| old.spec != **row) => {
                Err(Refusal::RepeatedId { activity: row.id })
            }
            Edit::Add { ref row } => Ok(self.put(row.id, Some(row), now)?.into_iter().collect()),
            Edit::Change { activity, .. } | Edit::Remove { activity } => {
                self.row(activity)?;
                let new = self.edited_row(edit, activity);
                Ok(self.put(activity, new.as_ref(), now)?.into_iter().collect())
            }
            Edit::Reload { ref rows } => self.reload(rows, now),
            Edit::SetMerge { merged } => Ok(self.merge(merged, now)),
            Edit::CloseNow { activity } => {
                Ok(alone(activity, self.row(activity)?.0.open().map(|_| Effect::EndsNow {})))
            }
            Edit::MoveEnd { activity, end } => {
                let old = self.row(activity)?.0.open().ok_or(Refusal::NotOpen)?.life.window.end;
                let effect = if end > now { Effect::CarriesOn { end } } else { Effect::EndsNow {} };
                Ok(alone(activity, Some(effect).filter(|_| end != old)))
            }
            Edit::OpenNow { activity, end } => self.open_now(activity, end, now),
            Edit::Reopen { activity, end } => self.reopen(activity, end, now),
        }
    }

    /// Whether a refusal that was not forecast has a reason that the checks cannot see.
    pub(super) fn may_refuse(&self, edit: &Edit, refusal: &Refusal) -> bool {
        match refusal {
            Refusal::BadRow { activity, cells } => {
                let Some(row) = self.edited_row(edit, *activity) else { return false };
                !cells.is_empty()
                    && cells.iter().all(|cell| self.may_refuse_cell(&row, &cell.column))
            }
            Refusal::Settled => {
                let last = edit.activity().and_then(|id| self.activities.get(&id)?.runs.back());
                last.is_some_and(|last| last.terms.scoring == Scoring::Custom)
            }
            Refusal::TooManyRows { rows_max } => {
                let rows = if let Edit::Reload { rows } = edit { rows.len() } else { 0 };
                rows.max(self.activities.len()) >= *rows_max
            }
            _ => false,
        }
    }

    fn may_refuse_cell(&self, row: &RowSpec, column: &str) -> bool {
        match column {
            _ if cells::is_bad(row, column, &self.chain) => true,
            "start" | "end" => {
                !Times::read(row, &self.chain).is_some_and(|it| it.is_flawless(&self.dates))
            }
            // A live server refuses a type that it does not know.
            _ if self.has_own_handlers || column == "type" => true,
            "cron" => cells::leads_by(cells::LEAD_MAX, row, &self.chain, &self.dates),
            _ => !RowSpec::COLUMNS.contains(&column),
        }
    }

    fn row(&self, activity: ActivityId) -> Result<(&Activity, &Terms), Refusal> {
        let found = self.activities.get(&activity).and_then(|it| Some((it, it.terms.as_deref()?)));
        found.ok_or(Refusal::UnknownActivity { activity })
    }

    /// The row that an edit would give an activity.
    fn edited_row(&self, edit: &Edit, activity: ActivityId) -> Option<RowSpec> {
        match edit {
            Edit::Add { row } => Some(RowSpec::clone(row)),
            Edit::Reload { rows } => rows.iter().find(|row| row.id == activity).cloned(),
            Edit::Change { set, .. } => {
                let old = &self.row(activity).ok()?.1.spec;
                Some(set.iter().fold(old.clone(), |row, (column, cell)| {
                    let given = column.trim();
                    let other = old.other.keys().find(|known| known.eq_ignore_ascii_case(given));
                    row.with(&other.map_or(given.to_ascii_lowercase(), ToString::to_string), cell)
                }))
            }
            _ => None,
        }
    }

    fn put(
        &self,
        id: ActivityId,
        new: Option<&RowSpec>,
        now: Time,
    ) -> Result<Option<Expected>, Refusal> {
        let unheard_of = Activity::default();
        let activity = self.activities.get(&id).unwrap_or(&unheard_of);
        let old = activity.terms.as_deref();
        if old.map(|old| &old.spec) == new {
            return Ok(None);
        }
        let Some(new) = new else {
            let effect =
                activity.open().map_or(Effect::StaysClosed { next: None }, |_| Effect::EndsNow {});
            return Ok(Some((Change { activity: id, row: RowChange::Removed, effect }, None)));
        };
        let is_sound = !new.cells().any(|(column, _)| cells::is_bad(new, column, &self.chain))
            && !cells::leads_by(cells::LEAD_MAX, new, &self.chain, &self.dates);
        let times = Times::read(new, &self.chain).filter(|_| is_sound);
        let times =
            times.filter(|times| times.soundness(&self.dates) != Some(false)).ok_or(bad_row(id))?;
        let effect = match activity.open().filter(|_| old.is_some_and(|old| old.times == times)) {
            Some(open) => Effect::CarriesOn { end: open.life.window.end },
            None => activity.under(&times, now, &self.dates),
        };
        let row = if old.is_some() { RowChange::Changed } else { RowChange::Added };
        Ok(Some((Change { activity: id, row, effect }, Some(new.clone()))))
    }

    fn reload(&self, rows: &[RowSpec], now: Time) -> Forecast {
        let mut new = BTreeMap::new();
        if let Some(repeated) = rows.iter().find(|row| new.insert(row.id, *row).is_some()) {
            return Err(Refusal::RepeatedId { activity: repeated.id });
        }
        let ids: BTreeSet<_> = new.keys().chain(self.activities.keys()).copied().collect();
        ids.into_iter()
            .filter_map(|id| self.put(id, new.get(&id).copied(), now).transpose())
            .collect()
    }

    fn merge(&self, merged: Time, now: Time) -> Vec<Expected> {
        let new = Dates { merged: Some(merged), ..self.dates.clone() };
        let changes = self.activities.values().flat_map(|activity| {
            let moved = (activity.terms.as_ref()).filter(|terms| {
                terms.times.after(now, &new).next() != terms.times.after(now, &self.dates).next()
            });
            alone(activity.id, moved.map(|terms| activity.under(&terms.times, now, &new)))
        });
        changes.collect()
    }

    fn open_now(&self, id: ActivityId, end: Option<Time>, now: Time) -> Forecast {
        let (activity, _) = self.row(id)?;
        match end.or(activity.next.map(|next| next.end)) {
            _ if activity.open().is_some() => Ok(Vec::new()),
            _ if activity.marks.spent_before > now => Err(Refusal::JustStarted),
            Some(end) if end > now => Ok(alone(id, Some(Effect::OpensNow { end }))),
            _ => Err(Refusal::NeedsEnd),
        }
    }

    fn reopen(&self, id: ActivityId, end: Option<Time>, now: Time) -> Forecast {
        let (activity, terms) = self.row(id)?;
        let last = activity.runs.back().ok_or(Refusal::NoOccurrence)?;
        let later_one_cleared = last.life.window.end + TICK < activity.marks.spent_before;
        match end.or(terms.times.containing(now, &self.dates).map(|window| window.end)) {
            _ if last.phase() == Some(Phase::Open) => Err(Refusal::AlreadyOpen),
            _ if last.phase().is_none() || later_one_cleared => Err(Refusal::NoOccurrence),
            _ if last.terms.scoring == Scoring::Rank => Err(Refusal::Settled),
            _ if last.held_until == Time::MAX => Err(Refusal::HandlerFailed { error: "".into() }),
            Some(end) if end > now => Ok(alone(id, Some(Effect::Reopens { end }))),
            _ => Err(Refusal::NeedsEnd),
        }
    }
}

/// Refuses a forecast that ends an occurrence unasked.
pub(super) fn unless_unconfirmed(forecast: Forecast, edit: &Edit, confirm_end: bool) -> Forecast {
    let meant = confirm_end || matches!(edit, Edit::CloseNow { .. });
    let ending = forecast.iter().flatten().find(|(change, _)| change.effect == Effect::EndsNow {});
    match ending {
        Some((change, _)) if !meant => Err(Refusal::WouldEnd { activity: change.activity }),
        _ => forecast,
    }
}

/// Whether a refusal is the one that was forecast. Only its wording may differ.
pub(super) fn foresaw(forecast: &Forecast, refusal: &Refusal) -> bool {
    match (forecast, refusal) {
        (Err(Refusal::HandlerFailed { .. }), Refusal::HandlerFailed { .. }) => true,
        (Err(Refusal::BadRow { .. }), Refusal::BadRow { cells, .. }) => !cells.is_empty(),
        _ => forecast.as_ref().err() == Some(refusal),
    }
}

pub(super) fn in_words(forecast: &Forecast) -> String {
    match forecast {
        Ok(changes) if changes.is_empty() => "nothing changes".into(),
        Ok(changes) => changes.iter().map(|(c, _)| c.to_string()).collect::<Vec<_>>().join("; "),
        Err(refusal) => format!("it is refused ({refusal})"),
    }
}
