//! Judges starts, ends, skips and clearing.

use std::cmp::Reverse;

use super::invariants::{BOUND, COMPLETES, LATE_END, LIFE, ON_TIME, REWARDS, SKIPPED, WINDOWS};
use super::model::{Activity, Court, Run};
use super::terms::TICK;
use crate::check::Invariant;
use crate::events::activity::{Life, OccurrenceId, Scoring, Stage, Window};
use crate::lookup::{in_any_order, sorted};
use crate::time::{Span, Time};

impl Activity {
    /// Judges any step: it is not early, nor late without cause.
    pub fn step_due(&self, what: &str, due: Time, court: &mut Court<'_>) {
        let now = court.now;
        court.require(WINDOWS, due <= now, self.id, "early", |show| {
            format!("ran its {what} at {}, and it is due at {}", show(now), show(due))
        });
        let late = now - due.max(self.marks.seen_through);
        court.require(ON_TIME, late.min(court.calm_for) <= BOUND, self.id, "late", |show| {
            format!("ran its {what}, due at {}, {late} late with no fault to cause it", show(due))
        });
        court.verdicts.fulfil(COMPLETES);
    }

    /// Judges that a window which starts or is skipped is the one that comes next.
    fn is_next(
        &mut self,
        what: &str,
        id: OccurrenceId,
        window: Window,
        court: &mut Court<'_>,
    ) -> bool {
        let again = self.run(id).is_some() || id.first_start() < self.marks.spent_before;
        let fresh = court.require(
            LIFE,
            !again && self.open().is_none(),
            self.id,
            "started again",
            |show| {
                format!(
                    "ran its {what} for {}, though that window had begun already",
                    show(window.start)
                )
            },
        );
        let next = self.next;
        let right = next == Some(window) && id.first_start() == window.start;
        if !fresh
            || !court.require(WINDOWS, right, self.id, "wrong window", |show| {
                let next =
                    next.map_or("none".into(), |w| format!("{} to {}", show(w.start), show(w.end)));
                let (start, end) = (show(window.start), show(window.end));
                format!("ran its {what} for {start} to {end}, and its next window is {next}")
            })
        {
            return false;
        }
        self.hooks_before(window.start, court);
        self.step_due(what, window.start, court);
        true
    }

    pub fn started(&mut self, occurrence: OccurrenceId, window: Window, court: &mut Court<'_>) {
        let terms = self.terms.clone();
        let (true, Some(terms)) = (self.is_next("start", occurrence, window, court), terms) else {
            return;
        };
        court.require(WINDOWS, court.now < window.end, self.id, "opened after its end", |show| {
            format!("opened a window that had ended at {}", show(window.end))
        });
        let ahead = &mut self.marks.fired_ahead;
        let fired = ahead.drain(..ahead.len().min(1)).next().unwrap_or_default();
        let (activity, stage, gaps, data) = (self.id, Stage::Open, Vec::new(), Vec::new());
        self.runs.push_back(Run::new(
            Life { activity, occurrence, window, stage, gaps, fired, data },
            terms,
        ));
        self.last_changed(court);
    }

    pub fn skipped(&mut self, occurrence: OccurrenceId, window: Window, court: &mut Court<'_>) {
        court.verdicts.mark(SKIPPED);
        if !self.is_next("skip", occurrence, window, court) {
            return;
        }
        let now = court.now;
        court.require(WINDOWS, window.end <= now, self.id, "skipped too soon", |show| {
            format!("skipped a window that runs until {}", show(window.end))
        });
        let led = self.upcoming(court.dates).take(self.marks.fired_ahead.len());
        let passed = led.filter(|window| window.end <= now).count();
        self.marks.fired_ahead.drain(..passed);
        (self.marks.seen_through, self.marks.skipped) = (now, Some(Window { end: now, ..window }));
        self.expect_next(court.dates);
    }

    pub fn ended(&mut self, occurrence: OccurrenceId, window: Window, court: &mut Court<'_>) {
        let open = self.open().filter(|run| run.life.occurrence == occurrence);
        let scheduled = open.map(|run| run.life.window);
        court.require(LIFE, scheduled.is_some(), self.id, "ended when not open", |show| {
            format!(
                "ended its occurrence of {}, which was not open",
                show(occurrence.first_start())
            )
        });
        let Some(scheduled) = scheduled else { return };
        court.require(WINDOWS, window == scheduled, self.id, "wrong end", |show| {
            format!(
                "ended as if due at {}, and its end is {}",
                show(window.end),
                show(scheduled.end)
            )
        });
        self.hooks_before(scheduled.end, court);
        self.step_due("end", scheduled.end, court);
        court.mark_if(court.now - scheduled.end > Span::from_secs(10), LATE_END);
        if let Some(run) = self.runs.back_mut() {
            run.life.stage = Stage::Results { until: court.now + run.terms.keep };
            if run.terms.scoring == Scoring::Rank {
                run.give_places();
            }
        }
    }

    pub fn expired(&mut self, occurrence: OccurrenceId, court: &mut Court<'_>) {
        let expires = self.run(occurrence).and_then(Run::expires);
        let ready = expires.is_some_and(|expires| expires < Time::MAX);
        court.require(LIFE, ready, self.id, "results gone too soon", |show| {
            let start = show(occurrence.first_start());
            format!("dropped the results of {start} before its end had run, or dropped them twice")
        });
        if let Some(Stage::Results { until }) = self.run(occurrence).map(|run| run.life.stage) {
            self.hooks_before(until + TICK, court);
        }
        if let Some(expires) = expires.filter(|_| ready) {
            self.step_due("clearing", expires, court);
        }
        self.owed.retain(|owed| owed.occurrence != occurrence);
        if let Some(run) = self.run_mut(occurrence) {
            (run.life.stage, run.held_until) = (Stage::Clearing, court.now);
        }
    }

    pub fn cleared(&mut self, occurrence: OccurrenceId, window: Window, court: &mut Court<'_>) {
        let run = self.place(occurrence).and_then(|place| self.runs.remove(place));
        self.owed.retain(|owed| owed.occurrence != occurrence);
        let ready =
            run.filter(|run| run.life.stage == Stage::Clearing && run.life.window == window);
        court.require(LIFE, ready.is_some(), self.id, "cleared out of turn", |show| {
            format!("cleared {}, whose results had not expired", show(occurrence.first_start()))
        });
        for (player, share) in ready.iter().flat_map(|run| sorted(&run.shares)) {
            let lost = share.unpaid().next();
            court.require(REWARDS, lost.is_none(), (self.id, player), "earned and lost", |_| {
                format!(
                    "was cleared and never paid player {player} reward {}",
                    lost.map_or("", |id| id)
                )
            });
        }
    }

    /// Requires that every step due by `time` has run.
    pub fn done_by(&mut self, time: Time, invariant: Invariant, court: &mut Court<'_>) {
        let clearing =
            |run: &Run| (run.life.stage == Stage::Clearing).then_some(run.held_until + BOUND);
        let steps = [
            ("never ended", "end", self.open().map(|run| run.life.window.end)),
            ("never started", "start", self.next.map(|window| window.start)),
            ("never cleared", "clearing", self.runs.iter().filter_map(Run::expires).min()),
            (
                "never cleared",
                "mailing",
                self.runs.iter().filter_map(clearing).min().filter(|_| invariant == COMPLETES),
            ),
        ];
        let undone = steps
            .into_iter()
            .find_map(|(cause, what, due)| Some((cause, what, due.filter(|&due| due <= time)?)));
        let (cause, what, due) = undone.unwrap_or_default();
        if court.require(invariant, undone.is_none(), self.id, cause, |show| {
            format!("has not run its {what}, which was due at {}", show(due))
        }) {
            self.hooks_before(time + TICK, court);
        }
    }
}

impl Run {
    /// The higher score, then the one reached first, then the lower id.
    fn give_places(&mut self) {
        let scorers = in_any_order(&self.shares).filter(|(_, share)| share.score > 0);
        let mut order: Vec<_> = scorers
            .map(|(player, share)| (Reverse(share.score), share.scored_at, *player))
            .collect();
        order.sort_unstable();
        for ((.., player), place) in order.into_iter().zip(1..) {
            let share = self.shares.entry(player).or_default();
            share.place = Some(place);
            share.earn(&self.terms);
        }
    }
}
