//! Judges hooks: each firing must be owed, and none may be passed over without an excuse.

use std::iter::successors;

use super::invariants::{BOUND, DROPPED_HOOK, HOOKS, LATE_HOOK, ON_TIME};
use super::model::{Activity, Court};
use super::terms::{HookTerms, TICK, Terms};
use crate::events::activity::{ActivityId, Missed, OccurrenceId, Phase, Window};
use crate::schedule::Dates;
use crate::time::{Span, Time};

/// Why a firing does not run.
#[derive(Clone, Copy, PartialEq)]
enum Excuse {
    /// Its window was skipped, or its row has nothing left. That holds through this time.
    NoOccurrence {
        through: Time,
    },
    Superseded,
    /// The window was over at this time.
    Perished {
        end: Time,
    },
}

impl Activity {
    /// The windows that have yet to open.
    pub fn upcoming(&self, dates: &Dates) -> impl Iterator<Item = Window> {
        successors(self.next, |last| self.terms.as_ref()?.times.first(last.end, last.end, dates))
    }

    /// The unfired hooks that lead their windows and are due before `time`, each with the number
    /// of its window.
    fn leads<'a>(
        &self,
        terms: &'a Terms,
        time: Time,
        court: &Court<'_>,
    ) -> Vec<(usize, Window, &'a HookTerms, Time)> {
        let mut leads = Vec::new();
        let mut window = self.next;
        for nth in 0.. {
            let Some(current) = window else { break };
            let mut any = false;
            for hook in &terms.hooks {
                let due = hook.due_in(current, court.dates);
                let Some(due) = due.filter(|&due| due < current.start.min(time)) else { continue };
                any = true;
                let fired =
                    self.marks.fired_ahead.get(nth).is_some_and(|ids| ids.contains(&hook.id));
                if !fired && due >= court.first_boot && current.end > court.now {
                    leads.push((nth, current, hook, due));
                }
            }
            window =
                any.then(|| terms.times.first(current.end, current.end, court.dates)).flatten();
        }
        leads
    }

    /// What a firing on the hook's own schedule runs for, or why it must not run.
    fn timed_target(
        &self,
        terms: &Terms,
        hook: &HookTerms,
        due: Time,
        court: &Court<'_>,
    ) -> Result<(OccurrenceId, Phase), Excuse> {
        let (now, dates) = (court.now, court.dates);
        if let Some(downtime) = self.marks.skipped.filter(|downtime| downtime.contains(due))
            && let Some(window) =
                terms.times.containing(due, dates).filter(|w| w.end <= downtime.end)
        {
            return Err(Excuse::NoOccurrence { through: window.end - TICK });
        }
        let mut shown = self.runs.iter().rev();
        let latest =
            shown.find_map(|run| Some((run.life.occurrence, run.phase()?, run.life.window)));
        let upcoming = || {
            let window = terms.times.first(now, self.marks.spent_before, dates)?;
            Some((OccurrenceId::starting(window.start), Phase::Upcoming, window))
        };
        let (occurrence, phase, window) =
            latest.or_else(upcoming).ok_or(Excuse::NoOccurrence { through: now })?;
        match hook.missed {
            Missed::LatestOnly
                if hook.when.next(due, dates).time().is_some_and(|next| next <= now) =>
            {
                Err(Excuse::Superseded)
            }
            Missed::Perishable if window.end <= now => Err(Excuse::Perished { end: window.end }),
            _ => Ok((occurrence, phase)),
        }
    }

    /// Requires that every hook due before `time` has fired, or has an excuse.
    pub fn hooks_before(&mut self, time: Time, court: &mut Court<'_>) {
        let (id, since) = (self.id, self.marks.seen_through);
        while let Some(place) = self.owed.iter().position(|owed| owed.due < time) {
            let owed = self.owed.swap_remove(place);
            let Some(run) = self.run_mut(owed.occurrence) else { continue };
            let (hook, end) = (&run.terms.hooks[owed.hook], run.life.window.end);
            run.life.fired.push(hook.id.clone());
            let perished = hook.missed == Missed::Perishable && end <= court.now;
            passed_over(
                id,
                hook,
                owed.due,
                perished.then_some(Excuse::Perished { end }),
                since,
                court,
            );
        }
        let Some(terms) = self.terms.clone().filter(|terms| !terms.hooks.is_empty()) else {
            return;
        };
        for (nth, _, hook, due) in self.leads(&terms, time, court) {
            self.fired_ahead(nth, hook);
            passed_over(id, hook, due, None, since, court);
        }
        for (index, hook) in terms.hooks.iter().enumerate() {
            while let Some(due) = self.timed_due(index, hook, court).filter(|&due| due < time) {
                let excuse = self.timed_target(&terms, hook, due, court).err();
                self.marks.fired_through[index] = match excuse {
                    Some(Excuse::NoOccurrence { through }) => through.min(time - TICK).max(due),
                    _ => due,
                };
                passed_over(id, hook, due, excuse, since, court);
            }
        }
    }

    fn timed_due(&self, index: usize, hook: &HookTerms, court: &Court<'_>) -> Option<Time> {
        hook.when.next(*self.marks.fired_through.get(index)?, court.dates).time()
    }

    fn fired_ahead(&mut self, nth: usize, hook: &HookTerms) {
        let ahead = &mut self.marks.fired_ahead;
        ahead.resize_with(ahead.len().max(nth + 1), Vec::new);
        ahead[nth].push(hook.id.clone());
    }

    pub fn hook(
        &mut self,
        name: &str,
        due: Time,
        target: (OccurrenceId, Phase),
        court: &mut Court<'_>,
    ) {
        let edge = self.open().map(|run| run.life.window.end).or(self.next.map(|next| next.start));
        court.require(HOOKS, edge.is_none_or(|edge| due < edge), self.id, "out of order", |show| {
            format!(
                "ran hook {name}, due at {}, ahead of a start or an end that came first",
                show(due)
            )
        });
        self.hooks_before(due, court);
        let owed = self.take_relative(name, due, target, court)
            || self.take_lead(name, due, target, court)
            || self.take_timed(name, due, target, court);
        if court.require(HOOKS, owed, self.id, "hook not owed", |show| {
            format!("ran hook {name} for {} in phase {:?}, which was not owed", show(due), target.1)
        }) {
            self.step_due("hook", due, court);
            court.mark_if(court.now - due > Span::from_secs(10), LATE_HOOK);
        }
    }

    fn take_relative(
        &mut self,
        name: &str,
        due: Time,
        target: (OccurrenceId, Phase),
        court: &Court<'_>,
    ) -> bool {
        let Some(place) = self.place(target.0) else { return false };
        let run = &mut self.runs[place];
        let found = self.owed.iter().position(|owed| {
            (owed.occurrence, owed.due) == (target.0, due) && {
                let hook = &run.terms.hooks[owed.hook];
                hook.id.0 == name
                    && (hook.missed != Missed::Perishable || court.now < run.life.window.end)
            }
        });
        let Some(found) = found.filter(|_| run.phase() == Some(target.1)) else { return false };
        run.life.fired.push(run.terms.hooks[self.owed.remove(found).hook].id.clone());
        true
    }

    fn take_lead(
        &mut self,
        name: &str,
        due: Time,
        target: (OccurrenceId, Phase),
        court: &Court<'_>,
    ) -> bool {
        let Some(terms) = self.terms.clone() else { return false };
        let found =
            self.leads(&terms, due + TICK, court).into_iter().find(|&(_, window, hook, at)| {
                at == due
                    && hook.id.0 == name
                    && target == (OccurrenceId::starting(window.start), Phase::Upcoming)
            });
        found.map(|(nth, _, hook, _)| self.fired_ahead(nth, hook)).is_some()
    }

    fn take_timed(
        &mut self,
        name: &str,
        due: Time,
        target: (OccurrenceId, Phase),
        court: &Court<'_>,
    ) -> bool {
        let Some(terms) = &self.terms else { return false };
        let found = terms.hooks.iter().enumerate().position(|(index, hook)| {
            hook.id.0 == name
                && self.timed_due(index, hook, court) == Some(due)
                && self.timed_target(terms, hook, due, court) == Ok(target)
        });
        found.map(|index| self.marks.fired_through[index] = due).is_some()
    }
}

/// Judges a firing that did not run. One that was due before `since` came from an edit.
fn passed_over(
    id: ActivityId,
    hook: &HookTerms,
    due: Time,
    excuse: Option<Excuse>,
    since: Time,
    court: &mut Court<'_>,
) {
    let name = &hook.id.0;
    court.require(HOOKS, excuse.is_some(), id, "hook lost", |show| {
        format!("never ran hook {name}, which was due at {}", show(due))
    });
    let had_time = match excuse {
        Some(Excuse::Superseded) => court.now - due > BOUND,
        // A server that is just now on time for the end was not held up by its load.
        Some(Excuse::Perished { end }) if due < end => {
            end - due > Span::from_mins(1) && court.now - end < Span::from_secs(1)
        }
        _ => return,
    };
    let needless = had_time && due > since && court.calm_for > court.now - due + BOUND;
    if court.require(ON_TIME, !needless, id, "hook dropped", |show| {
        format!("dropped hook {name}, due at {}, though nothing had made it late", show(due))
    }) {
        court.verdicts.mark(DROPPED_HOOK);
    }
}
