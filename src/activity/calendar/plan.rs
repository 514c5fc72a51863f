//! Validates an edit and works out what it would do, changing nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::Calendar;
use super::track::Track;
use crate::activity::preview::Position;
use crate::activity::{
    ActivityId, ActivityRefusal as Refusal, BadCell, Change, Edit, Effect, ROWS_MAX, Row,
    RowChange, RowSpec,
};
use crate::events::Text;
use crate::schedule::Dates;
use crate::time::Time;

/// A change, with the row that it adds or puts in place.
pub(super) type Planned = (Change, Option<Row>);

impl Calendar {
    pub(super) fn plan(&self, edit: &Edit, now: Time) -> Result<Vec<Planned>, Refusal> {
        let planned = match *edit {
            Edit::Reload { ref rows } => return self.plan_reload(rows, now),
            Edit::SetMerge { merged } => return Ok(self.plan_merge(merged, now)),
            Edit::Add { ref row } => self.plan_add(row, now)?,
            Edit::Change { activity, ref set } => {
                let spec = with_cells(self.with_row(activity)?.1, set)?;
                self.replace(activity, Some(self.shared.rules.compile_one(&spec)?), now)
            }
            Edit::Remove { activity } => {
                self.with_row(activity)?;
                self.replace(activity, None, now)
            }
            Edit::OpenNow { activity, end } => kept(activity, self.plan_open(activity, end, now)?),
            Edit::CloseNow { activity } => {
                kept(activity, self.with_row(activity)?.0.open().map(|_| Effect::EndsNow {}))
            }
            Edit::Reopen { activity, end } => {
                kept(activity, Some(self.plan_reopen(activity, end, now)?))
            }
            Edit::MoveEnd { activity, end } => kept(activity, self.plan_move(activity, end, now)?),
        };
        Ok(planned.into_iter().collect())
    }

    fn with_row(&self, activity: ActivityId) -> Result<(&Track, &Row), Refusal> {
        let track = self.tracks.get(&activity);
        let found = track.and_then(|track| Some((track, track.row.as_ref()?)));
        found.ok_or(Refusal::UnknownActivity { activity })
    }

    fn replace(&self, activity: ActivityId, new: Option<Row>, now: Time) -> Option<Planned> {
        let position = self.tracks.get(&activity).map_or(Position::default(), Track::position);
        Some((position.replace(activity, new.as_ref(), now, &self.shared.rules.dates)?, new))
    }

    fn plan_add(&self, spec: &RowSpec, now: Time) -> Result<Option<Planned>, Refusal> {
        match self.with_row(spec.id) {
            Ok((_, row)) if row.spec() == spec => Ok(None),
            Ok(_) => Err(Refusal::RepeatedId { activity: spec.id }),
            Err(_) if self.tracks.len() >= ROWS_MAX => {
                Err(Refusal::TooManyRows { rows_max: ROWS_MAX })
            }
            Err(_) => Ok(self.replace(spec.id, Some(self.shared.rules.compile_one(spec)?), now)),
        }
    }

    fn plan_reload(&self, specs: &[RowSpec], now: Time) -> Result<Vec<Planned>, Refusal> {
        let rows = self.shared.rules.compile(specs)?;
        let ids: BTreeSet<_> =
            self.tracks.keys().copied().chain(rows.iter().map(Row::id)).collect();
        Ok(ids.into_iter().filter_map(|id| self.replace(id, rows.get(id).cloned(), now)).collect())
    }

    /// Asks every row, since a caller's own schedule may count from the merge too.
    fn plan_merge(&self, merged: Time, now: Time) -> Vec<Planned> {
        let old = &self.shared.rules.dates;
        let new = Dates { merged: Some(merged), ..old.clone() };
        let change = |track: &Track| {
            let row = track.row.as_ref()?;
            let moves = row.timing().window_after(now, old) != row.timing().window_after(now, &new);
            kept(track.activity, moves.then(|| track.position().retime(row, now, &new)))
        };
        self.tracks.values().filter_map(change).collect()
    }

    fn plan_open(
        &self,
        id: ActivityId,
        end: Option<Time>,
        now: Time,
    ) -> Result<Option<Effect>, Refusal> {
        let (track, _) = self.with_row(id)?;
        if track.open().is_some() {
            return Ok(None);
        }
        if now < track.marks.spent_before {
            return Err(Refusal::JustStarted);
        }
        Ok(Some(Effect::OpensNow { end: ahead(end.or(track.next.map(|next| next.end)), now)? }))
    }

    fn plan_reopen(&self, id: ActivityId, end: Option<Time>, now: Time) -> Result<Effect, Refusal> {
        let (track, row) = self.with_row(id)?;
        if track.open().is_some() {
            return Err(Refusal::AlreadyOpen);
        }
        let last = track.last_ended().ok_or(Refusal::NoOccurrence)?;
        if !last.row().handler().may_reopen() {
            return Err(Refusal::Settled);
        }
        if self.shared.retries.waits((id, last.life.occurrence)) {
            return Err(Refusal::HandlerFailed { error: "its end is still being retried".into() });
        }
        let scheduled = || row.timing().window_at(now, &self.shared.rules.dates).map(|w| w.end);
        Ok(Effect::Reopens { end: ahead(end.or_else(scheduled), now)? })
    }

    fn plan_move(&self, id: ActivityId, end: Time, now: Time) -> Result<Option<Effect>, Refusal> {
        let open = self.with_row(id)?.0.open().ok_or(Refusal::NotOpen)?;
        let effect = if end <= now { Effect::EndsNow {} } else { Effect::CarriesOn { end } };
        Ok((end != open.life.window.end).then_some(effect))
    }
}

fn kept(activity: ActivityId, effect: Option<Effect>) -> Option<Planned> {
    Some((Change { activity, row: RowChange::Kept, effect: effect? }, None))
}

fn ahead(end: Option<Time>, now: Time) -> Result<Time, Refusal> {
    end.filter(|&end| end > now).ok_or(Refusal::NeedsEnd)
}

/// A mistyped column is refused: as a new column for the handler it would silently do nothing.
fn with_cells(row: &Row, set: &BTreeMap<Text, Text>) -> Result<RowSpec, Refusal> {
    let (mut spec, mut cells) = (row.spec().clone(), Vec::new());
    for (column, cell) in set {
        let other = row.spec().other.keys().map(Text::as_str);
        let mut known = RowSpec::COLUMNS
            .into_iter()
            .chain(other)
            .chain(row.handler().columns().iter().copied());
        match known.find(|known| known.eq_ignore_ascii_case(column.trim())) {
            Some(column) => spec.set(column, cell),
            None => {
                let columns = RowSpec::COLUMNS.join(", ");
                cells.push(BadCell::new(
                    column,
                    format!("an edit cannot set it; it can set {columns}"),
                ));
            }
        }
    }
    if cells.is_empty() { Ok(spec) } else { Err(Refusal::BadRow { activity: spec.id, cells }) }
}
