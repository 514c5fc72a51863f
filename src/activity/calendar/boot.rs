//! Starts the calendar from a table or from the store, and describes what it holds.

use std::collections::BTreeMap;

use super::occurrence::Occurrence;
use super::receipts::Receipts;
use super::{Calendar, tables};
use crate::activity::{ActivityId, ActivityRefusal, OccurrenceId, Row, RowSpec, TICK};
use crate::events::activity::{Life, Origin, Stage};
use crate::events::{ActivityEvent, PlayerId};
use crate::lookup::{in_any_order, sorted};
use crate::machine::{RecordError, Stored, Tx};
use crate::time::Mono;

impl Calendar {
    pub(super) fn first_boot(&mut self, tx: &mut Tx<'_>) {
        let origin = Origin { first_boot: tx.now(), merged: self.shared.rules.dates.merged };
        self.shared.origin = origin;
        tx.put(tables::ORIGIN, 0, 0, &origin);
        tx.emit(ActivityEvent::Calendar { origin });
        for row in self.table.clone().iter() {
            tx.emit(ActivityEvent::Loaded { activity: row.id(), row: row.definition() });
            let (track, shared) = self.track_mut(row.id());
            track.set_row(Some(row.clone()), tx);
            // A hook that is due at this very instant is not in the past, but a window that ends is.
            track.resume_from(tx.now() - TICK);
            track.marks.seen_through = tx.now();
            track.find_next(shared);
            track.save(shared, tx);
        }
    }

    pub(super) fn load(
        &mut self,
        origin: Origin,
        stored: Stored<'_>,
        now: Mono,
    ) -> Result<(), RecordError> {
        self.shared.origin = origin;
        self.shared.rules.dates.merged = origin.merged;
        self.receipts = Receipts::load(stored)?;
        for record in stored.scan(tables::MARKS) {
            let (_, activity, marks) = record?;
            self.track_mut(ActivityId(activity)).0.marks = marks;
        }
        for record in stored.scan(tables::ROWS) {
            let row = self.recall(&record?.2, stored)?;
            let activity = row.id();
            self.track_mut(activity).0.row = Some(row);
        }
        for record in stored.scan(tables::CHORES) {
            let (activity, occurrence, chores) = record?;
            let owner = (ActivityId(activity), OccurrenceId(occurrence.cast_signed()));
            self.shared.retries.restore(owner, chores, now);
        }
        // Serial numbers rise with time, so each track's occurrences arrive oldest first.
        for mut occurrence in self.load_occurrences(stored)?.into_values() {
            let Life { activity, occurrence: id, stage, .. } = occurrence.life;
            let (track, shared) = self.track_mut(activity);
            let in_order = track.occurrences.back().is_none_or(|last| last.life.occurrence < id);
            if !in_order || id.first_start() >= track.marks.spent_before {
                return Err(stored.error(format_args!("activity {activity}: damaged occurrences")));
            }
            shared.next_serial = occurrence.serial.saturating_add(1);
            shared.clearing.extend((stage == Stage::Clearing).then_some((activity, id)));
            occurrence.plan(shared);
            track.occurrences.push_back(occurrence);
        }
        self.tracks.change(.., |track| {
            track.find_next(&self.shared);
            track.plan(&mut self.shared);
            track.index_in(&mut self.shared);
        });
        Ok(())
    }

    fn load_occurrences(
        &self,
        stored: Stored<'_>,
    ) -> Result<BTreeMap<u64, Occurrence>, RecordError> {
        let orphan = |serial| stored.error(format_args!("occurrence {serial} is incomplete"));
        let mut all = BTreeMap::new();
        for record in stored.scan(tables::LIVES) {
            let (_, serial, life) = record?;
            all.insert(serial, Occurrence::new(serial, life));
        }
        for record in stored.scan(tables::VERSIONS) {
            let (serial, _, spec) = record?;
            let occurrence = all.get_mut(&serial).ok_or_else(|| orphan(serial))?;
            occurrence.versions.push(self.recall(&spec, stored)?);
        }
        if let Some(rowless) = all.values().find(|occurrence| occurrence.versions.is_empty()) {
            return Err(orphan(rowless.serial));
        }
        for group in stored.groups(tables::STANDINGS, PlayerId) {
            let (serial, players) = group?;
            let occurrence = all.get_mut(&serial).filter(|occurrence| {
                in_any_order(&players).flat_map(|(_, standing)| &standing.earned).all(|earned| {
                    let row = occurrence.versions.get(earned.version as usize);
                    row.is_some_and(|row| usize::from(earned.index) < row.rewards().len())
                })
            });
            occurrence.ok_or_else(|| orphan(serial))?.players = players;
        }
        for group in stored.groups(tables::COUNTED, |fingerprint| fingerprint) {
            let (serial, counted) = group?;
            all.get_mut(&serial).ok_or_else(|| orphan(serial))?.counted = counted;
        }
        Ok(all)
    }

    /// Compiles a stored row, unless it is one that is compiled already, as nearly all are.
    fn recall(&self, spec: &RowSpec, stored: Stored<'_>) -> Result<Row, RecordError> {
        let current = self.tracks.get(&spec.id).and_then(|track| track.row.as_ref());
        match current.into_iter().chain(self.table.get(spec.id)).find(|row| row.spec() == spec) {
            Some(row) => Ok(row.clone()),
            None => Row::recompile(spec, &self.shared.rules).map_err(|cells| {
                stored.error(ActivityRefusal::BadRow { activity: spec.id, cells })
            }),
        }
    }

    pub(super) fn describe(&self, tx: &mut Tx<'_>) {
        tx.emit(ActivityEvent::Calendar { origin: self.shared.origin });
        for track in self.tracks.values() {
            let activity = track.activity;
            let (row, marks) =
                (track.row.as_ref().map(Row::definition), track.marks.clone().into());
            tx.emit(ActivityEvent::StoredRow { activity, row, marks });
            for Occurrence { life, versions, players, .. } in &track.occurrences {
                let occurrence = life.occurrence;
                tx.emit(ActivityEvent::StoredOccurrence {
                    life: life.clone().into(),
                    versions: versions.iter().map(Row::definition).collect(),
                    failing: self.shared.retries.waits((activity, occurrence)),
                });
                for (player, standing) in sorted(players) {
                    let standing = standing.clone().into();
                    tx.emit(ActivityEvent::StoredPlayer { activity, occurrence, player, standing });
                }
            }
        }
    }
}
