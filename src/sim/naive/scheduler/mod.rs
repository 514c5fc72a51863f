//! An activity scheduler as it is commonly written, with each of its seven defects optional.
//!
//! It is a design of its own, and a smaller one: it lists, takes sign-ins and points, pays claims and
//! edits a row's start and end. It calls no handlers, and turns the other requests down.

mod play;
mod slot;

use std::collections::BTreeMap;

use self::play::{Share, Shares};
use self::slot::{Slot, State, Step};
use crate::activity::{
    ActivityCall as Call, ActivityId, ActivityRefusal as Refusal, ActivityReply as Reply, Change,
    Edit, Effect, Missed, Row, RowChange, Rows, Rules,
};
use crate::events::activity::{Definition, Origin, Why};
use crate::events::{ActivityEvent, Text, text};
use crate::machine::{Outcome, Part, RecordError, Stored, Table, Tx};
use crate::time::Time;

const STATES: Table<State> = Table::new(0);
const SHARES: Table<Share> = Table::new(1);

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
enum Defect {
    /// A repeating row's first end is worked out from 1970, so it is never in the future.
    A1,
    /// A boot inside a window runs the start again.
    A2,
    /// A boot sets no timer for an end that has passed.
    A3,
    /// An edit inside a window runs the start again.
    A4,
    /// An edit cancels the timers first, and sets none for an end that is past or unreadable.
    A5,
    /// A boot sets hooks' timers from now.
    A6,
    /// Claims are keyed by the row, and only a periodic end resets them.
    A7,
}

pub struct Scheduler {
    rules: Rules,
    table: Rows,
    defects: Vec<Defect>,
    slots: BTreeMap<ActivityId, Slot>,
    shares: Shares,
    due: Option<(Time, Step, ActivityId)>,
}

impl Scheduler {
    /// `defects` are names from `A1` to `A7`.
    pub fn new(rules: Rules, table: Rows, defects: &[&str]) -> Scheduler {
        let defects = defects.iter().filter_map(|name| name.parse().ok()).collect();
        Scheduler {
            rules,
            table,
            defects,
            slots: BTreeMap::new(),
            shares: Shares::new(),
            due: None,
        }
    }

    fn has(&self, defect: Defect) -> bool {
        self.defects.contains(&defect)
    }

    fn first_boot(&mut self, tx: &mut Tx<'_>) {
        let origin = Origin { first_boot: tx.now(), merged: self.rules.dates.merged };
        tx.emit(ActivityEvent::Calendar { origin });
        for row in self.table.iter() {
            tx.emit(ActivityEvent::Loaded { activity: row.id(), row: definition(row).into() });
            let mut slot = Slot::new(row.clone(), tx.now());
            slot.state.has_timers = !(self.has(Defect::A1) && row.start().repeats());
            self.slots.insert(row.id(), slot);
        }
    }

    fn reboot(&mut self, id: ActivityId, tx: &mut Tx<'_>) {
        let [restarts, loses_end, loses_hooks] =
            [Defect::A2, Defect::A3, Defect::A6].map(|d| self.has(d));
        let slot = self.slots.get_mut(&id).expect("the row was loaded");
        if loses_hooks {
            slot.state.hooks_from = tx.now();
        }
        match slot.open().map(|run| run.window.end > tx.now()) {
            Some(true) if restarts => self.start_again(id, tx),
            Some(false) if loses_end => slot.state.has_timers = false,
            _ => {}
        }
    }

    fn start_again(&mut self, id: ActivityId, tx: &mut Tx<'_>) {
        let slot = &self.slots[&id];
        let run = slot.open().expect("it is open");
        slot.announce(run, Why::Scheduled, tx);
        self.wipe(id, run.id, tx);
    }

    /// Stores a row and sets its timer.
    fn save(&mut self, id: ActivityId, tx: &mut Tx<'_>) {
        let slot = self.slots.get_mut(&id).expect("the row was loaded");
        tx.put(STATES, 0, id.0, &slot.state);
        slot.due = slot.next_step(&self.rules.dates);
        let timers =
            self.slots.iter().filter_map(|(&id, slot)| slot.due.map(|(at, step)| (at, step, id)));
        self.due = timers.min();
    }

    fn run_due(&mut self, why: Why, tx: &mut Tx<'_>) {
        while let Some((due, step, id)) = self.due.filter(|&(due, ..)| due <= tx.now()) {
            if let Step::Clear(occurrence) = step {
                tx.emit(ActivityEvent::Expired { activity: id, occurrence });
                self.mail(id, occurrence, tx);
            }
            let slot = self.slots.get_mut(&id).expect("the row was loaded");
            slot.run(step, due, why, &self.rules.dates, tx);
            self.save(id, tx);
        }
    }

    fn edit(
        &mut self,
        key: &Text,
        edit: &Edit,
        confirm_end: bool,
        tx: &mut Tx<'_>,
    ) -> Outcome<Call> {
        let Edit::Change { activity, ref set } = *edit else { return Err(Refusal::Unsupported) };
        let cancels_first = self.has(Defect::A5);
        let slot = self.slots.get_mut(&activity);
        let slot = slot.filter(|_| set.keys().all(|column| column == "start" || column == "end"));
        let slot = slot.ok_or(Refusal::Unsupported)?;
        if let Some((_, change)) =
            slot.state.edits.iter().find(|(done, _)| done == key && !key.is_empty())
        {
            return Ok(Reply::Edited { repeated: true, changes: vec![*change] });
        }
        let spec = set
            .iter()
            .fold(slot.state.spec.clone(), |spec, (column, cell)| spec.with(column, cell));
        if spec == slot.state.spec {
            return Ok(Reply::Edited { repeated: false, changes: Vec::new() });
        }
        let planned = self.rules.compile_one(&spec).and_then(|row| {
            match slot.effect_of(&row, tx.now(), &self.rules.dates) {
                Effect::EndsNow {} if !confirm_end => Err(Refusal::WouldEnd { activity }),
                effect => Ok((row, effect)),
            }
        });
        let (row, effect) = match planned {
            Ok(planned) => planned,
            Err(refusal) => {
                slot.state.has_timers &= !(cancels_first && slot.open().is_some());
                let (edit, why, given) =
                    (edit.clone().into(), text!("{refusal}"), refusal.clone().into());
                tx.emit(ActivityEvent::EditRefused {
                    activity: Some(activity),
                    edit,
                    confirm_end,
                    refusal: given,
                    why,
                });
                self.save(activity, tx);
                return Err(refusal);
            }
        };
        let change = Change { activity, row: RowChange::Changed, effect };
        tx.emit(ActivityEvent::EditAccepted {
            key: key.clone(),
            edit: edit.clone().into(),
            confirm_end,
            changes: 1,
        });
        tx.emit(ActivityEvent::Edited { change, definition: Some(definition(&row).into()) });
        slot.state.edits.push((key.clone(), change));
        slot.state.has_timers &= !(cancels_first && effect == Effect::EndsNow {});
        slot.replace(row, tx.now(), &self.rules.dates);
        if self.has(Defect::A4) && matches!(effect, Effect::CarriesOn { .. }) {
            self.start_again(activity, tx);
        }
        self.save(activity, tx);
        self.run_due(Why::RowEdited, tx);
        Ok(Reply::Edited { repeated: false, changes: vec![change] })
    }
}

/// This design runs every late hook.
fn definition(row: &Row) -> Definition {
    let missed = vec![Missed::RunAll; row.hooks().len()];
    Definition { spec: row.spec().clone(), scoring: row.handler().scoring(), missed }
}

impl Part for Scheduler {
    type Call = Call;

    fn boot(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError> {
        for record in stored.scan(SHARES) {
            let (.., share) = record?;
            self.shares.insert(share.key, share);
        }
        for record in stored.scan(STATES) {
            let (_, id, state) = record?;
            let row = self.rules.compile_one(&state.spec).map_err(|error| stored.error(error))?;
            self.slots.insert(ActivityId(id), Slot { row, state, due: None });
            self.reboot(ActivityId(id), tx);
        }
        if stored.is_empty() {
            self.first_boot(tx);
        }
        for id in self.slots.keys().copied().collect::<Vec<_>>() {
            self.save(id, tx);
        }
        Ok(())
    }

    fn handle(&mut self, call: &Call, tx: &mut Tx<'_>) -> Outcome<Call> {
        self.run_due(Why::Scheduled, tx);
        match *call {
            Call::List { after: None } => Ok(self.list(tx.now())),
            Call::Act { player, activity, ref key, amount, .. } => {
                self.act(player, activity, key, amount, tx)
            }
            Call::Claim { player, activity, occurrence, ref reward } => {
                self.claim((activity, occurrence, player), reward, tx)
            }
            Call::Edit { ref key, ref edit, confirm_end } => self.edit(key, edit, confirm_end, tx),
            _ => Err(Refusal::Unsupported),
        }
    }

    fn wake(&mut self, tx: &mut Tx<'_>) {
        self.run_due(Why::Scheduled, tx);
    }

    fn next_due(&self) -> Option<Time> {
        self.due.map(|(due, ..)| due)
    }
}
