//! One row of the naive scheduler, and its timers.

use serde::{Deserialize, Serialize};

use crate::activity::{Change, Effect, OccurrenceId, Phase, Row, RowSpec, STARTED_TOPIC, Window};
use crate::events::activity::Why;
use crate::events::{ActivityEvent, Body, Message, Text, text};
use crate::machine::Tx;
use crate::schedule::Dates;
use crate::time::{Span, Time};

const TICK: Span = Span::from_micros(1);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    End,
    Start,
    RunHook(usize, OccurrenceId),
    /// With the number of the window that it leads.
    LeadHook(usize, usize),
    TimedHook(usize),
    Clear(OccurrenceId),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    pub id: OccurrenceId,
    pub window: Window,
    pub clear_at: Option<Time>,
    fired: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    pub spec: RowSpec,
    pub has_timers: bool,
    /// No hook that was due before this runs.
    pub hooks_from: Time,
    pub runs: Vec<Run>,
    pub edits: Vec<(Text, Change)>,
    last_end: Time,
    seen: Time,
    skipped: Option<Window>,
    /// The hooks that have led each of the next windows.
    led: Vec<Vec<usize>>,
    last_fired: Vec<Time>,
}

pub(super) struct Slot {
    pub row: Row,
    pub state: State,
    pub due: Option<(Time, Step)>,
}

impl Slot {
    pub fn new(row: Row, now: Time) -> Slot {
        let state = State {
            spec: row.spec().clone(),
            has_timers: true,
            hooks_from: now,
            runs: Vec::new(),
            edits: Vec::new(),
            last_end: Time::EPOCH,
            seen: now,
            skipped: None,
            led: Vec::new(),
            last_fired: vec![now - TICK; row.hooks().len()],
        };
        Slot { row, state, due: None }
    }

    pub fn open(&self) -> Option<&Run> {
        self.state.runs.last().filter(|run| run.clear_at.is_none())
    }

    fn windows<'a>(
        &self,
        row: &'a Row,
        after: Time,
        dates: &'a Dates,
    ) -> impl Iterator<Item = Window> + use<'a> {
        let last_end = self.state.last_end;
        row.windows(after.max(last_end), dates).filter(move |window| window.start >= last_end)
    }

    pub fn effect_of(&self, row: &Row, now: Time, dates: &Dates) -> Effect {
        let next = self.windows(row, now, dates).next();
        match (self.open(), row.windows(now, dates).next().filter(|window| window.contains(now))) {
            (Some(_), Some(window)) => Effect::CarriesOn { end: window.end },
            (Some(_), None) => Effect::EndsNow {},
            (None, Some(window)) if Some(window) == next => Effect::OpensNow { end: window.end },
            (None, Some(_)) => Effect::Spent { next },
            (None, None) => Effect::StaysClosed { next },
        }
    }

    pub fn replace(&mut self, row: Row, now: Time, dates: &Dates) {
        let state = &mut self.state;
        if let Some(run) = state.runs.last_mut().filter(|run| run.clear_at.is_none()) {
            let window = row.windows(now, dates).next().filter(|window| window.contains(now));
            run.window = window.unwrap_or(Window { end: now, ..run.window });
            state.last_end = run.window.end.max(run.id.first_start() + TICK);
        }
        (state.spec, state.seen) = (row.spec().clone(), now);
        state.last_fired.fill(now);
        self.row = row;
    }

    pub fn next_step(&self, dates: &Dates) -> Option<(Time, Step)> {
        let state = Some(&self.state).filter(|state| state.has_timers)?;
        let upcoming = || self.windows(&self.row, state.seen, dates);
        let mut steps: Vec<_> = upcoming().take(1).map(|next| (next.start, Step::Start)).collect();
        steps.extend(state.runs.iter().map(|run| match run.clear_at {
            Some(at) => (at, Step::Clear(run.id)),
            None => (run.window.end, Step::End),
        }));
        let alive = !steps.is_empty();
        for (index, hook) in self.row.hooks().iter().enumerate() {
            let Some(offset) = hook.when.relative() else {
                let due =
                    hook.when.next(state.last_fired[index].max(state.hooks_from - TICK), dates);
                steps.extend(due.time().filter(|_| alive).map(|due| (due, Step::TimedHook(index))));
                continue;
            };
            let due = |window: Window| offset.within(window.start, window.end, &dates.zone);
            let runs = state.runs.iter().filter(|run| !run.fired.contains(&index));
            let runs = runs.map(|run| (due(run.window), Step::RunHook(index, run.id)));
            steps.extend(runs.filter(|&(due, _)| due >= state.hooks_from));
            let lead = upcoming().enumerate().find(|&(nth, window)| {
                due(window) >= state.hooks_from
                    && !state.led.get(nth).is_some_and(|led| led.contains(&index))
            });
            let lead = lead.filter(|&(_, window)| due(window) < window.start);
            steps.extend(lead.map(|(nth, window)| (due(window), Step::LeadHook(index, nth))));
        }
        steps.into_iter().min()
    }

    pub fn run(&mut self, step: Step, due: Time, why: Why, dates: &Dates, tx: &mut Tx<'_>) {
        let (activity, now) = (self.row.id(), tx.now());
        let upcoming = |window: Window| (OccurrenceId::starting(window.start), Phase::Upcoming);
        let running = |run: &Run| (run.id, run.clear_at.map_or(Phase::Open, |_| Phase::Results));
        let (index, target) = match step {
            Step::Start => return self.start(why, dates, tx),
            Step::End => {
                let run = self.state.runs.last_mut().expect("it is open");
                run.clear_at = Some(now + self.row.keep());
                let (occurrence, Window { start, end }) = (run.id, run.window);
                return tx.emit(ActivityEvent::Ended { activity, occurrence, start, end, why });
            }
            Step::Clear(occurrence) => {
                let run = self.state.runs.extract_if(.., |run| run.id == occurrence).next();
                let Window { start, end } = run.expect("its timer was set").window;
                return tx.emit(ActivityEvent::Cleared { activity, occurrence, start, end });
            }
            Step::RunHook(index, id) => {
                let run =
                    self.state.runs.iter_mut().find(|run| run.id == id).expect("its timer was set");
                run.fired.push(index);
                (index, Some(running(run)))
            }
            Step::LeadHook(index, nth) => {
                self.state.led.resize(self.state.led.len().max(nth + 1), Vec::new());
                self.state.led[nth].push(index);
                let window = self.windows(&self.row, self.state.seen, dates).nth(nth);
                (index, window.filter(|window| window.end > now).map(upcoming))
            }
            Step::TimedHook(index) => {
                self.state.last_fired[index] = due;
                let skipped =
                    self.state.skipped.zip(self.row.windows(due, dates).next()).is_some_and(
                        |(down, window)| {
                            down.contains(due) && window.contains(due) && window.end <= down.end
                        },
                    );
                let next = || self.windows(&self.row, now, dates).next().map(upcoming);
                (index, self.state.runs.last().map(running).or_else(next).filter(|_| !skipped))
            }
        };
        if let Some((occurrence, phase)) = target {
            let hook = self.row.hooks()[index].name.clone();
            tx.emit(ActivityEvent::Hook { activity, occurrence, hook, due, phase });
        }
    }

    fn start(&mut self, why: Why, dates: &Dates, tx: &mut Tx<'_>) {
        let upcoming = || self.windows(&self.row, self.state.seen, dates);
        let (window, now) = (upcoming().next().expect("its timer was set"), tx.now());
        let (id, Window { start, end }) = (OccurrenceId::starting(window.start), window);
        if end <= now {
            let passed = upcoming().take(self.state.led.len()).filter(|it| it.end <= now).count();
            self.state.led.drain(..passed);
            (self.state.seen, self.state.skipped) = (now, Some(Window { start, end: now }));
            return tx.emit(ActivityEvent::Skipped {
                activity: self.row.id(),
                occurrence: id,
                start,
                end,
            });
        }
        let fired = if self.state.led.is_empty() { Vec::new() } else { self.state.led.remove(0) };
        let run = Run { id, window, clear_at: None, fired };
        self.announce(&run, why, tx);
        self.state.runs.push(run);
        self.state.last_end = end;
    }

    pub fn announce(&self, run: &Run, why: Why, tx: &mut Tx<'_>) {
        let (activity, Window { start, end }) = (self.row.id(), run.window);
        tx.emit(ActivityEvent::Started { activity, occurrence: run.id, start, end, why });
        let text = self.state.spec.name.clone();
        let body = Body::Announcement { topic: STARTED_TOPIC.into(), subject: activity.0, text };
        tx.send(Message {
            key: text!("start/{activity}/{}/{:?}", tx.now().micros(), tx.mono()),
            body,
        });
    }
}
