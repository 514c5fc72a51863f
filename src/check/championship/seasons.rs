//! Follows the timetable: when seasons must begin, and what their dates must be.

use std::collections::{BTreeMap, VecDeque};

use super::court::Court;
use super::invariants::*;
use crate::events::championship::{Dates, Rules, SeasonId, Step};
use crate::events::{PlayerId, Text};
use crate::lookup::Lookup;
use crate::schedule::{self, Chain, DayBase, Role, Schedule, Settings};
use crate::time::{Span, Time};

const EARLIER_STEPS_MAX: usize = 64;

#[derive(Debug)]
pub(super) struct Terms {
    pub dates: Dates,
    pub rules: Rules,
}

#[derive(Debug)]
pub(super) struct Season {
    pub terms: Terms,
    pub zones: Lookup<PlayerId, u16>,
    /// The dates before each move, which a reply in flight may still show.
    pub earlier_dates: Vec<Dates>,
}

impl Season {
    pub fn takes_entrants(&self, now: Time) -> bool {
        (self.terms.dates.begins..self.terms.dates.signup_closes).contains(&now)
    }

    /// Whether a contest that ended on time would have expired.
    pub fn is_stale(&self, now: Time) -> bool {
        self.terms.dates.rounds.last().is_none_or(|last| *last + self.terms.rules.keep <= now)
    }
}

#[derive(Debug)]
pub(super) struct Seasons {
    chain: Chain,
    server: schedule::Dates,
    pub steps: BTreeMap<Step, Text>,
    /// The last few timetables, which a reply in flight may still show.
    pub earlier_steps: VecDeque<BTreeMap<Step, Text>>,
    edits: BTreeMap<Step, Text>,
    begins: Option<Schedule>,
    /// No season may begin before this.
    pub from: Time,
    pub all: BTreeMap<SeasonId, Season>,
}

impl Seasons {
    pub fn new(chain: Chain, server: schedule::Dates) -> Seasons {
        let (steps, earlier_steps, edits, all) = Default::default();
        Seasons { chain, server, steps, earlier_steps, edits, begins: None, from: Time::EPOCH, all }
    }

    pub fn boot(&mut self, steps: &BTreeMap<Step, Text>, court: &mut Court<'_>) {
        let kept =
            self.edits.iter().all(|(step, text)| steps.get(step).is_none_or(|it| it == text));
        court.require(TIMETABLE, kept, "a restart lost an edit");
        if self.steps != *steps {
            self.steps.clear();
            self.set(steps);
        }
    }

    pub fn edit(&mut self, steps: &BTreeMap<Step, Text>, court: &mut Court<'_>) {
        let sound = self.accepts(steps, court.now);
        court.require(TIMETABLE, sound, "a timetable that cannot run was accepted");
        self.earlier_steps.truncate(EARLIER_STEPS_MAX - 1);
        self.earlier_steps.push_front(self.steps.clone());
        self.edits.extend(steps.clone());
        self.set(steps);
    }

    fn set(&mut self, steps: &BTreeMap<Step, Text>) {
        self.steps.extend(steps.clone());
        self.begins = self.steps.get(&Step::Begins).and_then(|text| self.chain.parse(text).ok());
    }

    /// Whether the next season could run by the timetable, were it edited so.
    pub fn accepts(&self, edits: &BTreeMap<Step, Text>, now: Time) -> bool {
        let mut steps = self.steps.clone();
        steps.extend(edits.clone());
        let begins = steps.get(&Step::Begins).and_then(|text| self.chain.parse(text).ok());
        let Some(begins) = begins.filter(|_| steps.len() == self.steps.len()) else { return false };
        let passed = begins.at_or_before(now, &self.server).time().filter(|it| *it >= self.from);
        match passed.or(begins.at_or_after(now.max(self.from), &self.server).time()) {
            Some(next) => self.times(next, &steps, None).is_some(),
            None => edits
                .iter()
                .all(|(step, text)| *step == Step::Begins || self.compile(text).is_some()),
        }
    }

    /// The latest beginning up to `now` that has been neither used nor skipped.
    pub fn overdue(&self, now: Time) -> Option<Time> {
        self.begins.as_ref()?.at_or_before(now, &self.server).time().filter(|it| *it >= self.from)
    }

    pub fn upcoming(&self, now: Time) -> Option<Time> {
        self.begins.as_ref()?.at_or_after(now.max(self.from), &self.server).time()
    }

    pub fn begin(&mut self, id: SeasonId, dates: &Dates, rules: &Rules, court: &mut Court<'_>) {
        court.expect(
            TIMETABLE,
            Some(dates.begins),
            self.overdue(court.now),
            "a season out of turn",
        );
        court.expect(TIMETABLE, id.0 as i64, dates.begins.secs(), "a season misnamed");
        let expected = self.times(dates.begins, &self.steps, None);
        court.expect(TIMETABLE, Some(dates.steps().collect()), expected, "the wrong dates");
        let terms = Terms { dates: dates.clone(), rules: rules.clone() };
        let season = Season { terms, zones: Lookup::default(), earlier_dates: Vec::new() };
        court.require(
            TIMETABLE,
            season.takes_entrants(court.now),
            "a season began too late to enter",
        );
        let running = |it: &Season| it.terms.dates.rounds.last() > Some(&court.now);
        court.mark_if(self.all.values().any(running), OVERLAP);
        self.from = dates.signup_closes;
        self.all.entry(id).or_insert(season);
    }

    pub fn skip(&mut self, id: SeasonId, court: &mut Court<'_>) {
        let begins = self.overdue(court.now).filter(|it| it.secs() == id.0 as i64);
        let Some(begins) = court.find(TIMETABLE, begins, "a season skipped out of turn") else {
            return;
        };
        let closes = self.times(begins, &self.steps, None).and_then(|it| Some(it.get(1)?.1));
        court.require(
            TIMETABLE,
            closes.is_none_or(|it| it <= court.now),
            "a season skipped needlessly",
        );
        court.mark_if(true, SKIPPED);
        self.from = begins + Span::from_secs(1);
    }

    pub fn reschedule(
        &mut self,
        id: SeasonId,
        steps: &BTreeMap<Step, Text>,
        dates: &Dates,
        court: &mut Court<'_>,
    ) -> Option<()> {
        let old = &court.find(TIMETABLE, self.all.get(&id), "an unknown season")?.terms.dates;
        let expected = self.moved(old, steps);
        court.expect(TIMETABLE, Some(dates.steps().collect()), expected, "the wrong dates");
        let moves = old.steps().zip(dates.steps()).filter(|(old, new)| old != new);
        let ahead = moves.map(|(old, new)| old.1.min(new.1)).all(|time| time > court.now);
        court.require(TIMETABLE, ahead, "a step moved from or into the past");
        court.mark_if(true, RESCHEDULED);
        if old.signup_closes != dates.signup_closes {
            self.from = dates.signup_closes;
        }
        let season = self.all.get_mut(&id)?;
        season.earlier_dates.push(std::mem::replace(&mut season.terms.dates, dates.clone()));
        Some(())
    }

    /// A season's steps after an edit, if they can be read and are in order.
    pub fn moved(&self, old: &Dates, steps: &BTreeMap<Step, Text>) -> Option<Vec<(Step, Time)>> {
        let movable = steps.keys().all(|step| *step != Step::Begins && old.get(*step).is_some());
        self.times(old.begins, steps, Some(old)).filter(|_| movable)
    }

    fn times(
        &self,
        begins: Time,
        steps: &BTreeMap<Step, Text>,
        old: Option<&Dates>,
    ) -> Option<Vec<(Step, Time)>> {
        let in_timetable = steps.keys().filter(|step| matches!(step, Step::Round(_))).count();
        let rounds = old.map_or(in_timetable, |old| old.rounds.len());
        let dates = schedule::Dates { opened: Some(begins), ..self.server.clone() };
        let (mut times, mut earliest) = (vec![(Step::Begins, begins)], begins + Span::from_secs(1));
        for step in Step::all(rounds as u16).skip(1) {
            let time = match steps.get(&step).map(|text| self.compile(text)) {
                None => old?.get(step)?,
                Some(schedule) => match schedule.as_ref()?.relative() {
                    Some(relative) => relative.from(begins, &dates.zone),
                    None => schedule?.at_or_after(earliest, &dates).time()?,
                },
            };
            earliest = (time >= earliest).then_some(time)?;
            times.push((step, time));
        }
        Some(times)
    }

    fn compile(&self, text: &str) -> Option<Schedule> {
        let settings = Settings { day_base: DayBase::One, ..self.chain.settings() };
        self.chain.clone().with_settings(settings).compile(text, Role::End).ok()
    }
}
