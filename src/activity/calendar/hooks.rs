//! When hooks fire, and which late firings are dropped.

use super::Shared;
use super::agenda::{Firer, Task};
use super::chores::Chore;
use super::occurrence::Occurrence;
use super::track::Track;
use crate::activity::{Firing, Hook, Missed, OccurrenceId, Phase, Row, TICK, Window};
use crate::events::ActivityEvent;
use crate::machine::Tx;
use crate::schedule::Dates;
use crate::time::Time;

/// What a hook fires for.
#[derive(Clone, Copy)]
struct Target {
    occurrence: OccurrenceId,
    window: Window,
    phase: Phase,
}

impl Target {
    fn upcoming(window: Window) -> Target {
        Target { occurrence: OccurrenceId::starting(window.start), window, phase: Phase::Upcoming }
    }

    fn of(occurrence: &Occurrence) -> Option<Target> {
        let phase = occurrence.phase()?;
        Some(Target {
            occurrence: occurrence.life.occurrence,
            window: occurrence.life.window,
            phase,
        })
    }
}

impl Track {
    /// The first relative hook that is due before its window opens, and no later than the next start.
    pub fn next_lead_hook(&self, shared: &Shared) -> Option<(Time, Task)> {
        let (row, next, dates) = (self.row.as_ref()?, self.next?, &shared.rules.dates);
        let leads = |window: Window| {
            let hooks = row.relative_hooks(window, dates);
            hooks.filter(move |&(.., due)| due < window.start && due <= next.start)
        };
        leads(next).next()?;
        let windows = row.timing().onwards(Some(next), dates);
        let windows = windows.take_while(|&window| leads(window).next().is_some());
        let unfired = windows.enumerate().flat_map(|(nth, window)| {
            let fired = self.marks.fired_ahead.get(nth).map_or(&[][..], Vec::as_slice);
            leads(window)
                .filter(move |(_, hook, due)| {
                    *due >= shared.origin.first_boot && !hook.is_among(fired)
                })
                .map(move |(index, _, due)| (due, Task::Hook(index, Firer::Window(nth))))
        });
        unfired.min()
    }

    /// The first firing of a hook with a schedule of its own, while the row has anything ahead.
    pub fn next_timed_hook(&self, shared: &Shared) -> Option<(Time, Task)> {
        let row = self.row.as_ref().filter(|_| self.next.is_some() || self.latest().is_some())?;
        let hooks = row.hooks().iter().zip(&self.marks.fired_through).enumerate();
        let firings = hooks.filter_map(|(index, (hook, &through))| {
            Some((
                hook.when.next(through, &shared.rules.dates).time()?,
                Task::Hook(index, Firer::Row),
            ))
        });
        firings.min()
    }

    fn latest(&self) -> Option<Target> {
        self.occurrences.iter().rev().find_map(Target::of)
    }

    pub fn own_hook(
        &mut self,
        index: usize,
        id: OccurrenceId,
        due: Time,
        shared: &mut Shared,
        tx: &mut Tx<'_>,
    ) {
        let occurrence = self.find(id).expect("its hook was planned");
        let row = occurrence.row().clone();
        let hook = &row.hooks()[index];
        occurrence.life.fired.push(hook.id());
        occurrence.save(shared, tx);
        let target = Target::of(occurrence).expect("it has not expired");
        self.fire(hook, target, due, shared, tx);
    }

    pub fn lead_hook(
        &mut self,
        index: usize,
        nth: usize,
        due: Time,
        shared: &mut Shared,
        tx: &mut Tx<'_>,
    ) {
        let row = self.row.clone().expect("its hook was planned");
        let hook = &row.hooks()[index];
        let window = row.timing().onwards(self.next, &shared.rules.dates).nth(nth);
        let ahead = &mut self.marks.fired_ahead;
        ahead.resize(ahead.len().max(nth + 1), Vec::new());
        ahead[nth].push(hook.id());
        self.save(shared, tx);
        // A window that is about to be skipped runs no hooks.
        if let Some(window) = window.filter(|window| window.end > tx.now()) {
            self.fire(hook, Target::upcoming(window), due, shared, tx);
        }
    }

    pub fn timed_hook(&mut self, index: usize, due: Time, shared: &mut Shared, tx: &mut Tx<'_>) {
        let row = self.row.clone().expect("its hook was planned");
        let hook = &row.hooks()[index];
        let fate = self.fate(&row, hook, due, tx.now(), &shared.rules.dates);
        self.marks.fired_through[index] = fate.err().unwrap_or(due);
        self.save(shared, tx);
        if let Ok(target) = fate {
            self.fire(hook, target, due, shared, tx);
        }
    }

    /// What a timed firing runs for, or the time through which the hook's firings are dropped.
    fn fate(
        &self,
        row: &Row,
        hook: &Hook,
        due: Time,
        now: Time,
        dates: &Dates,
    ) -> Result<Target, Time> {
        if let Some(run) = self.marks.skipped.filter(|run| run.contains(due))
            && let Some(skipped) = row.timing().window_at(due, dates).filter(|w| w.end <= run.end)
        {
            return Err(skipped.end - TICK);
        }
        let superseded = || hook.when.next(due, dates).time().is_some_and(|next| next <= now);
        if hook.missed == Missed::LatestOnly && superseded() {
            return Err(hook.when.at_or_before(now, dates).time().map_or(now, |last| last - TICK));
        }
        let upcoming = || row.timing().unspent(now, self.marks.spent_before, dates);
        self.latest().or_else(|| upcoming().map(Target::upcoming)).ok_or(now)
    }

    fn fire(
        &mut self,
        hook: &Hook,
        target: Target,
        due: Time,
        shared: &mut Shared,
        tx: &mut Tx<'_>,
    ) {
        let Target { occurrence, window, phase } = target;
        if hook.missed == Missed::Perishable && window.end <= tx.now() {
            return;
        }
        let (activity, hook) = (self.activity, hook.name.clone());
        tx.emit(ActivityEvent::Hook { activity, occurrence, hook: hook.clone(), due, phase });
        tx.triggered(due.max(self.marks.seen_through));
        self.call(occurrence, Chore::Hook(Firing { hook, due, phase }, window), shared, tx);
    }
}
