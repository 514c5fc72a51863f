//! Judges hot edits against their forecast, and follows them.

use std::ops::Bound;

use super::forecast::{Expected, foresaw, in_words, unless_unconfirmed};
use super::invariants::{
    EDIT_AT_EDGE, EDIT_ENDS, EDIT_OPENS, EDIT_REFUSED, EDIT_SPENT, EDITS, MERGED, REOPENED, REUSED,
};
use super::model::{Activity, Court};
use super::terms::Terms;
use super::{Calendar, Sequel};
use crate::events::Text;
use crate::events::activity::{
    ActivityId, ActivityRefusal, Change, Definition, Edit, Effect, RowChange, Stage, Why, Window,
};
use crate::time::{Span, Time};

/// An edit's key is sure to be remembered for this many edits.
const KEYS_KEPT: usize = 1_024;

/// The edit whose changes and steps are coming in.
pub(super) struct Editing {
    /// Last first.
    pub expected: Vec<Expected>,
    pub why: Why,
}

impl Calendar {
    /// An edit comes after any overdue step.
    fn before_edit(&mut self, edit: &Edit, court: &mut Court<'_>) {
        let bound = edit.activity().map_or(Bound::Unbounded, Bound::Included);
        self.activities.change((bound, bound), |activity| {
            activity.done_by(court.now, EDITS, court);
            court.mark_if(activity.is_near_edge(court.now), EDIT_AT_EDGE);
        });
    }

    pub(super) fn edit_accepted(
        &mut self,
        key: &Text,
        edit: &Edit,
        confirm_end: bool,
        changes: u32,
        court: &mut Court<'_>,
    ) {
        self.before_edit(edit, court);
        let id = edit.activity().unwrap_or_default();
        let again = !key.is_empty() && self.receipts.iter().any(|(kept, _)| kept == key);
        court
            .require(EDITS, !again, id, "edit applied twice", |_| format!("took edit {key} twice"));
        let forecast = unless_unconfirmed(self.forecast(edit, court.now), edit, confirm_end);
        let merged = if let Edit::SetMerge { merged } = *edit { Some(merged) } else { None };
        let does_something = changes > 0 || merged.is_some_and(|at| self.dates.merged != Some(at));
        let right =
            does_something && forecast.as_ref().is_ok_and(|all| all.len() == changes as usize);
        court.require(EDITS, right, id, "wrongly accepted", |_| {
            format!("took an edit with {changes} changes; by the rules {}", in_words(&forecast))
        });

        let mut expected = forecast.unwrap_or_default();
        if !key.is_empty() {
            self.receipts
                .push_back((key.clone(), expected.iter().map(|(change, _)| *change).collect()));
            self.receipts.drain(..self.receipts.len().saturating_sub(KEYS_KEPT));
        }
        expected.reverse();
        let why = match edit {
            Edit::OpenNow { .. } => Why::OpenedByOperator,
            Edit::CloseNow { .. } => Why::ClosedByOperator,
            Edit::MoveEnd { .. } => Why::EndMoved,
            Edit::SetMerge { .. } => Why::MergeDateSet,
            _ => Why::RowEdited,
        };
        self.editing = Editing { expected, why };
        if merged.is_some() {
            court.verdicts.mark(MERGED);
            self.dates.merged = merged;
            self.activities.change(.., |activity| {
                activity.start_afresh(court.now, &self.dates);
                activity.changed_at = court.at;
            });
        }
    }

    pub(super) fn edit_refused(
        &mut self,
        named: Option<ActivityId>,
        edit: &Edit,
        confirm_end: bool,
        refusal: &ActivityRefusal,
        court: &mut Court<'_>,
    ) {
        court.verdicts.mark(EDIT_REFUSED);
        if let ActivityRefusal::BadRow { activity, .. } | ActivityRefusal::WouldEnd { activity } =
            *refusal
        {
            court.require(EDITS, named == Some(activity), activity, "refusal misfiled", |_| {
                "stood in the way of an edit, and is not named in its refusal".into()
            });
        }
        self.before_edit(edit, court);
        let forecast = unless_unconfirmed(self.forecast(edit, court.now), edit, confirm_end);
        let right = foresaw(&forecast, refusal) || self.may_refuse(edit, refusal);
        court.require(EDITS, right, edit.activity().unwrap_or_default(), "wrongly refused", |_| {
            format!("refused an edit ({refusal}); by the rules {}", in_words(&forecast))
        });
    }

    pub(super) fn edited(
        &mut self,
        change: Change,
        new: Option<&Definition>,
        court: &mut Court<'_>,
    ) {
        let (id, expected) = (change.activity, self.editing.expected.pop());
        let terms = new.and_then(|new| Terms::read(new, &self.chain));
        let right = expected.as_ref().is_some_and(|(expected, spec)| {
            *expected == change && spec.as_ref() == terms.as_ref().map(|terms| &terms.spec)
        });
        court.require(EDITS, right, id, "wrong effect", |_| {
            let forecast = Ok(expected.into_iter().collect());
            format!("was edited ({change}); by the rules {}", in_words(&forecast))
        });

        let why = if change.row == RowChange::Removed { Why::RowRemoved } else { self.editing.why };
        let activity = self.activity(id, court);
        let retimed = match (&activity.terms, &terms) {
            (Some(old), Some(new)) => old.times != new.times,
            _ => why == Why::MergeDateSet,
        };
        let finished = activity.marks.spent_before > Time::EPOCH
            && activity.open().is_none()
            && activity.next.is_none();
        match change.row {
            RowChange::Kept => {}
            RowChange::Added | RowChange::Changed => activity.terms = terms,
            RowChange::Removed => (activity.terms, activity.marks.fired_ahead) = (None, Vec::new()),
        }
        activity.start_afresh(court.now, court.dates);
        court.mark_if(finished && activity.next.is_some(), REUSED);
        activity.follow(change.effect, retimed, why, court);
        self.note_recharging(id);
        self.cause = matches!(change.effect, Effect::EndsNow {} | Effect::OpensNow { .. })
            .then_some((id, why));
        if let Effect::Reopens { end } = change.effect {
            self.sequel = Some(Sequel::Reopening { activity: id, end });
        }
    }
}

impl Activity {
    fn is_near_edge(&self, now: Time) -> bool {
        let windows = self.runs.back().map(|run| run.life.window).into_iter().chain(self.next);
        windows.flat_map(|w| [w.start, w.end]).any(|edge| (edge - now).abs() <= Span::from_secs(1))
    }

    fn follow(&mut self, effect: Effect, retimed: bool, why: Why, court: &mut Court<'_>) {
        let now = court.now;
        match (effect, self.runs.back_mut(), &self.terms) {
            (Effect::EndsNow {}, Some(run), _) => {
                court.verdicts.mark(EDIT_ENDS);
                run.life.window.end = now;
            }
            (Effect::CarriesOn { end }, Some(run), Some(terms)) => {
                let window = terms.times.containing(now, court.dates).filter(|_| retimed);
                run.life.window = Window { end, ..window.unwrap_or(run.life.window) };
                run.follow(terms);
            }
            (Effect::Reopens { end }, Some(run), Some(terms)) => {
                court.verdicts.mark(REOPENED);
                run.life.gaps.push(Window { start: run.life.window.end, end: now });
                (run.life.stage, run.life.window.end) = (Stage::Open, end);
                run.follow(terms);
            }
            (Effect::OpensNow { end }, ..) if why == Why::OpenedByOperator => {
                if self.next.is_some_and(|next| next.start >= end) {
                    self.marks.fired_ahead.insert(0, Vec::new());
                }
                self.next = Some(Window { start: now, end });
                return court.verdicts.mark(EDIT_OPENS);
            }
            (Effect::OpensNow { .. }, ..) => return court.verdicts.mark(EDIT_OPENS),
            (effect, ..) => {
                return court.mark_if(matches!(effect, Effect::Spent { .. }), EDIT_SPENT);
            }
        }
        self.last_changed(court);
    }
}
