//! Applies hot edits: whole, in one commit, with the steps that they make due.

use super::plan::Planned;
use super::play::fingerprint;
use super::track::Track;
use super::{Calendar, Shared, tables};
use crate::activity::{
    ActivityCall, ActivityRefusal as Refusal, ActivityReply as Reply, Change, Edit, Effect, Row,
    RowChange, Window,
};
use crate::events::activity::{Life, Stage, Why};
use crate::events::{ActivityEvent, Digest, Text, text};
use crate::machine::{Outcome, Tx};
use crate::random::Seed;
use crate::time::Time;

impl Calendar {
    pub(super) fn preview(&self, edit: &Edit, now: Time) -> Outcome<ActivityCall> {
        Ok(Reply::Previewed { now, changes: changes(&self.plan(edit, now)?) })
    }

    pub(super) fn edit(
        &mut self,
        key: &Text,
        edit: &Edit,
        confirm_end: bool,
        tx: &mut Tx<'_>,
    ) -> Outcome<ActivityCall> {
        let fingerprint = (!key.is_empty()).then(|| fingerprint(Seed(3), key)).transpose()?;
        let terms = || Digest::of(&postcard::to_stdvec(edit).expect("an edit is plain data"));
        match fingerprint.and_then(|fingerprint| self.receipts.find(fingerprint)) {
            Some(receipt) if receipt.terms != terms() => return Err(Refusal::KeyReused),
            Some(receipt) => {
                return Ok(Reply::Edited { repeated: true, changes: receipt.changes.clone() });
            }
            None => {}
        }
        let planned = self.plan(edit, tx.now()).and_then(|all| confirmed(all, edit, confirm_end));
        let planned =
            planned.inspect_err(|refusal| tx.emit(refused(edit, confirm_end, refusal)))?;
        let changes = changes(&planned);
        let merge = match *edit {
            Edit::SetMerge { merged } if self.shared.origin.merged != Some(merged) => Some(merged),
            _ => None,
        };
        if merge.is_none() && changes.is_empty() {
            return Ok(Reply::Edited { repeated: false, changes });
        }

        let (key, count) = (key.clone(), changes.len() as u32);
        tx.emit(ActivityEvent::EditAccepted {
            key,
            edit: edit.clone().into(),
            confirm_end,
            changes: count,
        });
        if let Some(merged) = merge {
            self.set_merge(merged, tx);
        }
        for (change, row) in planned {
            self.apply(change, row, why(edit, change), tx);
        }
        if merge.is_some() {
            self.replan_all(tx);
        }
        if let Some(fingerprint) = fingerprint {
            self.receipts.keep(fingerprint, terms(), changes.clone(), tx);
        }
        Ok(Reply::Edited { repeated: false, changes })
    }

    fn set_merge(&mut self, merged: Time, tx: &mut Tx<'_>) {
        self.shared.origin.merged = Some(merged);
        self.shared.rules.dates.merged = Some(merged);
        tx.put(tables::ORIGIN, 0, 0, &self.shared.origin);
    }

    /// A hook may count from the merge even if its row's windows do not.
    fn replan_all(&mut self, tx: &mut Tx<'_>) {
        self.tracks.change(.., |track| {
            track.resume_from(tx.now());
            track.find_next(&self.shared);
            track.save(&mut self.shared, tx);
        });
        self.catch_up(usize::MAX, Why::MergeDateSet, tx);
    }

    fn apply(&mut self, change: Change, row: Option<Row>, why: Why, tx: &mut Tx<'_>) {
        tx.emit(ActivityEvent::Edited { change, definition: row.as_ref().map(Row::definition) });
        let (track, shared) = self.track_mut(change.activity);
        let retimed = why == Why::MergeDateSet
            || row
                .as_ref()
                .is_some_and(|new| Some(new.timing()) != track.row.as_ref().map(Row::timing));
        if change.row != RowChange::Kept {
            track.set_row(row, tx);
        }
        track.resume_from(tx.now());
        track.find_next(shared);
        match change.effect {
            Effect::CarriesOn { end } => track.carry_on(end, retimed, shared, tx),
            Effect::EndsNow {} => {
                let open = track.open().expect("only an open occurrence ends");
                track.set_window(Window { end: tx.now(), ..open.life.window }, shared, tx);
            }
            Effect::Reopens { end } => track.reopen(end, shared, tx),
            Effect::OpensNow { end } if why == Why::OpenedByOperator => {
                track.open_early(end, shared, tx);
            }
            Effect::OpensNow { .. } | Effect::Spent { .. } | Effect::StaysClosed { .. } => {
                track.save(shared, tx);
            }
        }
        // Nothing was overdue before, so all that is now is this change's doing.
        self.catch_up(usize::MAX, why, tx);
    }
}

impl Track {
    pub fn set_row(&mut self, row: Option<Row>, tx: &mut Tx<'_>) {
        match &row {
            Some(row) => tx.put(tables::ROWS, 0, self.activity.0, row.spec()),
            None => {
                tx.delete(tables::ROWS, 0, self.activity.0);
                self.marks.fired_ahead.clear();
            }
        }
        self.row = row;
    }

    fn carry_on(&mut self, end: Time, retimed: bool, shared: &mut Shared, tx: &mut Tx<'_>) {
        let row = self.row.clone().expect("an open occurrence has a row");
        let open = self.occurrences.back_mut().expect("it is open");
        let scheduled = row.timing().window_at(tx.now(), &shared.rules.dates).filter(|_| retimed);
        let window = scheduled.unwrap_or(Window { end, ..open.life.window });
        open.adopt(row, tx);
        self.set_window(window, shared, tx);
    }

    fn reopen(&mut self, end: Time, shared: &mut Shared, tx: &mut Tx<'_>) {
        let last = self.occurrences.back_mut().expect("it has ended");
        let Life { activity, occurrence, window, .. } = last.life;
        last.life.gaps.push(Window { start: window.end, end: tx.now() });
        last.life.stage = Stage::Open;
        tx.emit(ActivityEvent::Reopened { activity, occurrence, start: window.start, end });
        self.carry_on(end, false, shared, tx);
        self.index_in(shared);
    }

    /// Makes a window from now the next. If it reaches into the scheduled one, it takes its place.
    fn open_early(&mut self, end: Time, shared: &mut Shared, tx: &mut Tx<'_>) {
        if self.next.is_some_and(|scheduled| end <= scheduled.start) {
            self.marks.fired_ahead.insert(0, Vec::new());
        }
        self.next = Some(Window { start: tx.now(), end });
        self.save(shared, tx);
    }
}

fn changes(planned: &[Planned]) -> Vec<Change> {
    planned.iter().map(|(change, _)| *change).collect()
}

/// Only closing says by itself that an end is meant.
fn confirmed(
    planned: Vec<Planned>,
    edit: &Edit,
    confirm_end: bool,
) -> Result<Vec<Planned>, Refusal> {
    match planned.iter().find(|(change, _)| change.effect == Effect::EndsNow {}) {
        Some((change, _)) if !confirm_end && !matches!(edit, Edit::CloseNow { .. }) => {
            Err(Refusal::WouldEnd { activity: change.activity })
        }
        _ => Ok(planned),
    }
}

fn refused(edit: &Edit, confirm_end: bool, refusal: &Refusal) -> ActivityEvent {
    let activity = match *refusal {
        Refusal::BadRow { activity, .. }
        | Refusal::RepeatedId { activity }
        | Refusal::WouldEnd { activity } => Some(activity),
        _ => edit.activity(),
    };
    let (edit, why) = (edit.clone().into(), text!("{refusal}"));
    ActivityEvent::EditRefused { activity, edit, confirm_end, refusal: refusal.clone().into(), why }
}

fn why(edit: &Edit, change: Change) -> Why {
    match edit {
        _ if change.row == RowChange::Removed => Why::RowRemoved,
        Edit::OpenNow { .. } | Edit::Reopen { .. } => Why::OpenedByOperator,
        Edit::CloseNow { .. } => Why::ClosedByOperator,
        Edit::MoveEnd { .. } => Why::EndMoved,
        Edit::SetMerge { .. } => Why::MergeDateSet,
        Edit::Change { .. } | Edit::Add { .. } | Edit::Remove { .. } | Edit::Reload { .. } => {
            Why::RowEdited
        }
    }
}
