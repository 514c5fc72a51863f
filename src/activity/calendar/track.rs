//! One activity through time: its row, how far it has got, and its uncleared occurrences.

use std::collections::VecDeque;

use super::agenda::{Due, Firer, Task};
use super::chores::Chore;
use super::occurrence::Occurrence;
use super::{SLICE, Shared, tables};
use crate::activity::preview::Position;
use crate::activity::{ActivityId, OccurrenceId, Row, STARTED_TOPIC, TICK, Window};
use crate::events::activity::{Life, Marks, Stage, Why};
use crate::events::{ActivityEvent, Body};
use crate::machine::Tx;
use crate::time::Time;

pub(super) struct Track {
    pub activity: ActivityId,
    /// `None` once the row is removed.
    pub row: Option<Row>,
    pub marks: Marks,
    /// Oldest first. Only the last can be open.
    pub occurrences: VecDeque<Occurrence>,
    /// The window that opens next.
    pub next: Option<Window>,
    due: Option<Due>,
}

impl Track {
    pub fn new(activity: ActivityId) -> Track {
        let (marks, occurrences) = Default::default();
        Track { activity, row: None, marks, occurrences, next: None, due: None }
    }

    pub fn open(&self) -> Option<&Occurrence> {
        self.occurrences.back().filter(|last| last.life.stage == Stage::Open)
    }

    pub fn position(&self) -> Position<'_> {
        let open = self.open().map(|open| open.life.window);
        Position { row: self.row.as_ref(), open, spent_before: self.marks.spent_before }
    }

    pub fn get(&self, id: OccurrenceId) -> Option<&Occurrence> {
        self.occurrences.get(self.index(id)?)
    }

    pub fn find(&mut self, id: OccurrenceId) -> Option<&mut Occurrence> {
        let index = self.index(id)?;
        self.occurrences.get_mut(index)
    }

    fn index(&self, id: OccurrenceId) -> Option<usize> {
        self.occurrences.binary_search_by_key(&id, |occurrence| occurrence.life.occurrence).ok()
    }

    /// Takes up the row's schedule from `through` on. Nothing before that is owed.
    pub fn resume_from(&mut self, through: Time) {
        self.marks.seen_through = through;
        let hooks = self.row.as_ref().map_or(0, |row| row.hooks().len());
        self.marks.fired_through = vec![through; hooks];
    }

    /// Works out the next window again, after a change to the row or its marks.
    pub fn find_next(&mut self, shared: &Shared) {
        let Marks { seen_through, spent_before, .. } = self.marks;
        let unspent =
            |row: &Row| row.timing().unspent(seen_through, spent_before, &shared.rules.dates);
        self.next = self.row.as_ref().and_then(unspent);
    }

    /// Puts the row's next step on the agenda.
    pub fn plan(&mut self, shared: &mut Shared) {
        let start = self.next.map(|window| (window.start, Task::Start));
        let steps = [start, self.next_lead_hook(shared), self.next_timed_hook(shared)];
        let due = steps.into_iter().flatten().min();
        let activity = self.activity;
        shared.agenda.set(&mut self.due, due.map(|(at, task)| Due { at, task, activity }));
    }

    /// Stores the marks, and plans by them.
    pub fn save(&mut self, shared: &mut Shared, tx: &mut Tx<'_>) {
        tx.put(tables::MARKS, 0, self.activity.0, &self.marks);
        self.plan(shared);
    }

    /// Brings the calendar's indexes up to date with the occurrences.
    pub fn index_in(&self, shared: &mut Shared) {
        let recharging = self.occurrences.iter().any(|o| o.row().handler().counts_recharges());
        let indexes =
            [(&mut shared.open, self.open().is_some()), (&mut shared.recharging, recharging)];
        for (index, belongs) in indexes {
            if belongs {
                index.insert(self.activity);
            } else {
                index.remove(&self.activity);
            }
        }
    }

    pub fn step(&mut self, due: Due, why: Why, shared: &mut Shared, tx: &mut Tx<'_>) {
        match due.task {
            Task::Start => self.start(why, shared, tx),
            Task::End(id) => self.end(id, why, shared, tx),
            Task::Hook(hook, Firer::Occurrence(id)) => self.own_hook(hook, id, due.at, shared, tx),
            Task::Hook(hook, Firer::Window(nth)) => self.lead_hook(hook, nth, due.at, shared, tx),
            Task::Hook(hook, Firer::Row) => self.timed_hook(hook, due.at, shared, tx),
            Task::Expire(id) => self.expire(id, shared, tx),
        }
    }

    fn start(&mut self, why: Why, shared: &mut Shared, tx: &mut Tx<'_>) {
        let (row, window) = self.row.clone().zip(self.next).expect("a start was planned");
        if window.end <= tx.now() {
            return self.skip(&row, window, shared, tx);
        }
        let (activity, occurrence) = (self.activity, OccurrenceId::starting(window.start));
        let ahead = &mut self.marks.fired_ahead;
        let fired = if ahead.is_empty() { Vec::new() } else { ahead.remove(0) };
        let (stage, gaps, data) = (Stage::Open, Vec::new(), Vec::new());
        let life = Life { activity, occurrence, window, stage, gaps, fired, data };
        let mut opened = Occurrence::new(shared.next_serial, life);
        shared.next_serial += 1;
        let text = row.spec().name.clone();
        opened.adopt(row, tx);

        let Window { start, end } = window;
        tx.emit(ActivityEvent::Started { activity, occurrence, start, end, why });
        let body = Body::Announcement { topic: STARTED_TOPIC.into(), subject: activity.0, text };
        tx.send(opened.message(format_args!("started"), body, tx));
        if why == Why::Scheduled {
            tx.triggered(start.max(shared.origin.first_boot));
        }
        self.occurrences.push_back(opened);
        self.set_window(window, shared, tx);
        self.index_in(shared);
        self.call(occurrence, Chore::Start, shared, tx);
    }

    /// Passes over every window that has ended, in one step however many there are.
    fn skip(&mut self, row: &Row, first: Window, shared: &mut Shared, tx: &mut Tx<'_>) {
        let (Window { start, end }, now) = (first, tx.now());
        let occurrence = OccurrenceId::starting(start);
        tx.emit(ActivityEvent::Skipped { activity: self.activity, occurrence, start, end });
        let windows = row.timing().onwards(Some(first), &shared.rules.dates);
        let led = windows.take(self.marks.fired_ahead.len());
        let passed = led.take_while(|window| window.end <= now).count();
        self.marks.fired_ahead.drain(..passed);
        self.marks.seen_through = now;
        self.marks.skipped = Some(Window { start, end: now });
        self.find_next(shared);
        self.save(shared, tx);
    }

    /// Gives the last occurrence a window, which spends the row's windows that start before its end.
    pub fn set_window(&mut self, window: Window, shared: &mut Shared, tx: &mut Tx<'_>) {
        let last = self.occurrences.back_mut().expect("there is an occurrence");
        last.life.window = window;
        last.save(shared, tx);
        self.marks.spent_before = spent_before(&last.life);
        self.find_next(shared);
        self.save(shared, tx);
    }

    /// The row's last occurrence, if it has ended and is still on show.
    pub fn last_ended(&self) -> Option<&Occurrence> {
        self.occurrences.back().filter(|last| {
            matches!(last.life.stage, Stage::Results { .. })
                && spent_before(&last.life) == self.marks.spent_before
        })
    }

    fn end(&mut self, occurrence: OccurrenceId, why: Why, shared: &mut Shared, tx: &mut Tx<'_>) {
        let activity = self.activity;
        let ended = self.find(occurrence).expect("an end was planned");
        let Window { start, end } = ended.life.window;
        ended.life.stage = Stage::Results { until: tx.now() + ended.row().keep() };
        ended.save(shared, tx);
        tx.emit(ActivityEvent::Ended { activity, occurrence, start, end, why });
        tx.triggered(end);
        shared.open.remove(&activity);
        self.call(occurrence, Chore::End, shared, tx);
    }

    fn expire(&mut self, occurrence: OccurrenceId, shared: &mut Shared, tx: &mut Tx<'_>) {
        let expired = self.find(occurrence).expect("an expiry was planned");
        expired.life.stage = Stage::Clearing;
        expired.save(shared, tx);
        tx.emit(ActivityEvent::Expired { activity: self.activity, occurrence });
        shared.clearing.insert((self.activity, occurrence));
        self.plan(shared);
    }

    /// Mails a slice of the players what they did not claim, and after the last clears the rest.
    pub fn clear_some(&mut self, occurrence: OccurrenceId, shared: &mut Shared, tx: &mut Tx<'_>) {
        let index = self.index(occurrence).expect("it is being cleared");
        if !self.occurrences[index].mail_some(SLICE, tx) {
            return;
        }
        let cleared = self.occurrences.remove(index).expect("it was just found");
        let Window { start, end } = cleared.life.window;
        cleared.erase(tx);
        tx.emit(ActivityEvent::Cleared { activity: self.activity, occurrence, start, end });
        shared.clearing.remove(&(self.activity, occurrence));
        self.index_in(shared);
    }
}

/// The tick keeps an occurrence that was closed as it opened from being opened again.
fn spent_before(life: &Life) -> Time {
    life.window.end.max(life.occurrence.first_start() + TICK)
}
