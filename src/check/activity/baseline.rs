//! Starts the model from a first boot, or from events that describe stored state.

use std::rc::Rc;
use std::sync::Arc;

use super::Calendar;
use super::invariants::WINDOWS;
use super::model::{Court, Run, Share};
use super::players::Seat;
use super::retries::Failing;
use super::terms::{TICK, Terms};
use crate::events::activity::{ActivityId, Definition, Life, Marks, Stage, Standing};
use crate::time::Time;

impl Calendar {
    fn read(&self, row: &Definition, court: &mut Court<'_>) -> Option<Rc<Terms>> {
        let terms = Terms::read(row, &self.chain);
        court.require(WINDOWS, terms.is_some(), row.spec.id, "unreadable row", |_| {
            "was loaded from a row that cannot be read".into()
        });
        terms
    }

    pub(super) fn loaded(&mut self, id: ActivityId, row: &Definition, court: &mut Court<'_>) {
        let now = court.now;
        let fired_through = vec![now - TICK; row.missed.len()];
        self.stored_row(
            id,
            Some(row),
            Marks { seen_through: now, fired_through, ..Marks::default() },
            court,
        );
    }

    pub(super) fn stored_row(
        &mut self,
        id: ActivityId,
        row: Option<&Definition>,
        marks: Marks,
        court: &mut Court<'_>,
    ) {
        let terms = row.and_then(|row| self.read(row, court));
        let activity = self.activity(id, court);
        (activity.terms, activity.marks) = (terms, marks);
        activity.expect_next(court.dates);
        self.note_recharging(id);
    }

    pub(super) fn stored_occurrence(
        &mut self,
        life: &Life,
        versions: &[Arc<Definition>],
        failing: bool,
        court: &mut Court<'_>,
    ) {
        self.versions = versions.iter().filter_map(|row| self.read(row, court)).collect();
        let Some(terms) = self.versions.last().cloned() else { return };
        let held_until = match life.stage {
            _ if failing => Time::MAX,
            Stage::Clearing => court.now,
            Stage::Open | Stage::Results { .. } => Time::EPOCH,
        };
        let activity = self.activity(life.activity, court);
        activity.runs.push_back(Run {
            inherited: true,
            held_until,
            ..Run::new(life.clone(), terms)
        });
        activity.expect_hooks(court);
        if failing {
            self.failing.insert((life.activity, life.occurrence), Failing::inherited(court.at));
        }
        self.note_recharging(life.activity);
    }

    pub(super) fn stored_player(&mut self, seat: Seat, standing: &Standing) {
        let progress = &standing.progress;
        let (score, scored_at, rank) = (progress.score, progress.scored_at, progress.rank);
        let mut share = Share { score, scored_at, rank, place: rank, ..Share::NONE };
        for earned in &standing.earned {
            let terms = self.versions.get(earned.version as usize);
            if let Some(prize) = terms.and_then(|terms| terms.prizes.get(usize::from(earned.index)))
            {
                share.earned.push(prize.clone());
                share.paid.extend(earned.claimed.then(|| prize.id.clone()));
            }
        }
        self.versions.iter().skip(standing.version as usize).for_each(|terms| share.earn(terms));
        if let Some(run) = self.seated(seat) {
            run.shares.insert(seat.player, share);
        }
    }
}
