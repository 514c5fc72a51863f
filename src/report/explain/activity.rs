//! Why an activity is open or closed.

use std::sync::Arc;

use crate::activity::{ActivityId, Effect, OccurrenceId, Row, RowChange, RowSpec, Rules, Window};
use crate::events::activity::{Definition, Edit, Stage, Why};
use crate::events::{ActivityEvent, Entry, Event, Text};
use crate::input::Scenario;
use crate::schedule::{Dates, Fire};
use crate::time::{Time, Zone};

pub(super) struct Account {
    id: ActivityId,
    seen: bool,
    row: Option<Arc<Definition>>,
    merged: Option<Time>,
    last: Last,
    spent: Option<Time>,
    refused: Option<(Time, Text)>,
}

/// What became of the latest window.
enum Last {
    Nothing,
    Open { since: Time, end: Time, why: Option<Why> },
    Ended { occurrence: OccurrenceId, at: Time, why: Option<Why>, cleared: Option<Time> },
    Skipped(Window),
}

impl Account {
    pub fn new(id: u64) -> Account {
        Account {
            id: ActivityId(id),
            seen: false,
            row: None,
            merged: None,
            last: Last::Nothing,
            spent: None,
            refused: None,
        }
    }

    /// Says whether the event may belong in the story.
    pub fn observe(&mut self, entry: &Entry) -> bool {
        use ActivityEvent as A;
        let (Event::Activity(event), at, id) = (&entry.event, entry.at, self.id) else {
            return false;
        };
        match event {
            A::Calendar { origin } => self.merged = origin.merged,
            A::EditAccepted { edit, .. } => {
                if let Edit::SetMerge { merged } = **edit {
                    self.merged = Some(merged);
                }
            }
            A::Loaded { activity, row } if *activity == id => {
                (self.seen, self.row) = (true, Some(Arc::clone(row)))
            }
            A::StoredRow { activity, row, .. } if *activity == id => {
                (self.seen, self.row) = (true, row.clone())
            }
            A::StoredOccurrence { life, .. } if life.activity == id => {
                let Window { start, end } = life.window;
                self.last = match life.stage {
                    Stage::Open => Last::Open { since: start, end, why: None },
                    _ => Last::Ended {
                        occurrence: life.occurrence,
                        at: end,
                        why: None,
                        cleared: None,
                    },
                };
            }
            A::Started { activity, end, why, .. } if *activity == id => {
                (self.last, self.spent) =
                    (Last::Open { since: at, end: *end, why: Some(*why) }, None);
            }
            A::Reopened { activity, end, .. } if *activity == id => {
                (self.last, self.spent) =
                    (Last::Open { since: at, end: *end, why: Some(Why::OpenedByOperator) }, None);
            }
            A::Ended { activity, occurrence, why, .. } if *activity == id => {
                self.last =
                    Last::Ended { occurrence: *occurrence, at, why: Some(*why), cleared: None }
            }
            A::Skipped { activity, start, end, .. } if *activity == id => {
                self.last = Last::Skipped(Window { start: *start, end: *end })
            }
            A::Cleared { activity, occurrence, .. } if *activity == id => {
                if let Last::Ended { occurrence: last, cleared, .. } = &mut self.last
                    && last == occurrence
                {
                    *cleared = Some(at);
                }
            }
            A::Edited { change, definition } if change.activity == id => {
                let removed = change.row == RowChange::Removed;
                self.row = definition.clone().or(self.row.take()).filter(|_| !removed);
                (self.seen, self.refused) = (true, None);
                self.spent = matches!(change.effect, Effect::Spent { .. }).then_some(at);
                if let (Effect::CarriesOn { end: moved }, Last::Open { end, .. }) =
                    (change.effect, &mut self.last)
                {
                    *end = moved;
                }
            }
            A::EditRefused { activity, why, .. } if *activity == Some(id) => {
                self.refused = Some((at, why.clone()))
            }
            A::Acted { .. }
            | A::Recharged { .. }
            | A::Settled { .. }
            | A::Paid { .. }
            | A::StoredPlayer { .. } => return false,
            _ => {}
        }
        true
    }

    pub fn state(&self, now: Time, scenario: &Scenario) -> Option<Vec<String>> {
        let zone = &scenario.zone;
        let name = self.row.as_ref().map(|row| &row.spec.name).filter(|name| !name.is_empty());
        let subject = format!(
            "Activity {}{}",
            self.id,
            name.map_or(String::new(), |name| format!(" ({name})"))
        );
        let mut sentences = vec![format!("{subject} {}.", self.last.words(now, zone))];
        match &self.row {
            None => sentences.push("Its row has been removed.".into()),
            Some(row) => {
                sentences.push(format!(
                    "Its row starts at `{}` and ends at `{}`.",
                    row.spec.start, row.spec.end
                ));
                if !matches!(self.last, Last::Open { .. }) {
                    sentences.extend(self.outlook(row, now, scenario));
                }
            }
        }
        sentences.extend(self.spent.map(|at| {
            format!("The edit at {} gave it a window that is spent: it began before the last occurrence ended.", zone.show(at))
        }));
        sentences.extend(
            self.refused
                .iter()
                .map(|(at, why)| format!("An edit was refused at {}: {why}.", zone.show(*at))),
        );
        self.seen.then_some(sentences)
    }

    fn outlook(&self, row: &Definition, now: Time, scenario: &Scenario) -> Option<String> {
        let dates =
            Dates { merged: self.merged.or(scenario.dates.merged), ..scenario.dates.clone() };
        let rules = Rules { chain: scenario.chain.clone(), dates, handlers: Default::default() };
        let timing = RowSpec::new(self.id.0, &row.spec.start, &row.spec.end);
        let row = Row::compile(&timing, &rules).ok()?;
        Some(match row.windows(now, &rules.dates).find(|window| window.start > now) {
            Some(window) => format!("It next opens at {}.", scenario.zone.show(window.start)),
            None if matches!(row.start().next(now, &rules.dates), Fire::Waiting(_)) => {
                "It waits for a merge date, and none is set.".into()
            }
            None => "It has no window ahead.".into(),
        })
    }
}

impl Last {
    fn words(&self, now: Time, zone: &Zone) -> String {
        let because = |why: Option<Why>| match why {
            None => "",
            Some(Why::Scheduled) => ", as scheduled",
            Some(Why::RowEdited) => ", because its row was edited",
            Some(Why::RowRemoved) => ", because its row was removed",
            Some(Why::MergeDateSet) => ", because the merge date was set",
            Some(Why::OpenedByOperator | Why::ClosedByOperator) => ", on an operator's order",
            Some(Why::EndMoved) => ", because an operator moved its end into the past",
        };
        match *self {
            Last::Nothing => "is closed: it has never opened".into(),
            Last::Open { since, end, why } => {
                let until = if end > now { "until" } else { "though it was due to end at" };
                format!(
                    "is open {until} {}: it opened at {}{}",
                    zone.show(end),
                    zone.show(since),
                    because(why)
                )
            }
            Last::Ended { at, why, cleared, .. } => {
                let cleared = cleared
                    .map_or(String::new(), |at| format!(", and was cleared at {}", zone.show(at)));
                format!("is closed: it ended at {}{}{cleared}", zone.show(at), because(why))
            }
            Last::Skipped(Window { start, end }) => format!(
                "is closed: its window from {} to {} passed while the server could not act, and was skipped",
                zone.show(start),
                zone.show(end),
            ),
        }
    }
}
