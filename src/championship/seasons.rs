//! Seasons: when they begin, and how an operator moves their steps.
//!
//! They may overlap, but one does not begin until the sign-up of the one before has closed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::tables::{EDITS, NEXT_SEASON_FROM, SEASONS};
use super::{Config, Draws, Timetable, config, messages};
use crate::events::championship::{Answer, Dates, Refusal, Rules, SeasonId, Step};
use crate::events::{ChampionshipEvent, PlayerId, Text, text};
use crate::lookup::Lookup;
use crate::machine::{RecordError, Stored, Tx};
use crate::time::{Span, Time};

/// What a season is played by. It is stored, so no change of settings reaches a running season.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Terms {
    pub dates: Dates,
    pub rules: Rules,
    pub draws: Draws,
}

impl Terms {
    fn are_playable(&self) -> bool {
        let Dates { reminders, rounds, .. } = &self.dates;
        config::check(&self.rules).is_ok()
            && [reminders.len(), rounds.len()] == [self.rules.seats.ilog2() as usize; 2]
    }
}

#[derive(Debug)]
pub(super) struct Season {
    pub terms: Terms,
    /// The zone in which each entrant signed up.
    pub zones: Lookup<PlayerId, u16>,
}

impl Season {
    fn began(&self, season: SeasonId) -> ChampionshipEvent {
        let Terms { dates, rules, .. } = self.terms.clone();
        ChampionshipEvent::SeasonBegan { season, dates: dates.into(), rules: rules.into() }
    }
}

#[derive(Debug)]
pub(super) struct Seasons {
    timetable: Timetable,
    edits: BTreeMap<Step, Text>,
    next_from: Time,
    next: Option<Time>,
    pub all: BTreeMap<SeasonId, Season>,
}

impl Seasons {
    pub fn new(timetable: Timetable) -> Seasons {
        let (edits, all) = Default::default();
        Seasons { timetable, edits, next_from: Time::EPOCH, next: None, all }
    }

    pub fn load(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError> {
        self.edits = stored.get(EDITS, 0, 0)?.unwrap_or_default();
        // The cup may have been given fewer rounds since.
        self.edits.retain(|step, _| self.timetable.has(*step));
        self.timetable =
            self.timetable.with(lines(&self.edits)).map_err(|error| stored.error(error))?;
        self.next_from = stored.get(NEXT_SEASON_FROM, 0, 0)?.unwrap_or_default();
        self.next = self.timetable.next_season(self.next_from, tx.now());
        for record in stored.scan(SEASONS) {
            let (_, season, terms) = record?;
            if !terms.are_playable() {
                return Err(stored.error(format_args!("season {season}: damaged rules or dates")));
            }
            self.all.insert(SeasonId(season), Season { terms, zones: Lookup::default() });
        }
        tx.emit(ChampionshipEvent::Timetable { steps: self.timetable.expressions() });
        Ok(())
    }

    pub fn baseline(&self, tx: &mut Tx<'_>) {
        tx.emit(ChampionshipEvent::Timetable { steps: self.timetable.expressions() });
        self.all.iter().for_each(|(id, season)| tx.emit(season.began(*id)));
    }

    /// When the next season begins.
    pub fn next(&self) -> Option<Time> {
        self.next
    }

    pub fn next_from(&self) -> Time {
        self.next_from
    }

    /// The season with this id, or else the latest.
    pub fn find(&self, id: Option<SeasonId>) -> Result<(SeasonId, &Season), Refusal> {
        let found = id.map_or(self.all.last_key_value(), |id| self.all.get_key_value(&id));
        found.map(|(id, season)| (*id, season)).ok_or(Refusal::NoSuchSeason)
    }

    /// The season with this id, or else the one with results to show.
    pub fn on_show(&self, id: Option<SeasonId>, now: Time) -> Result<(SeasonId, &Season), Refusal> {
        let reporting = || self.all.iter().rfind(|(_, season)| season.terms.dates.reports <= now);
        self.find(id.or_else(|| reporting().map(|(id, _)| *id)))
    }

    pub fn begin_if_due(&mut self, config: &Config, tx: &mut Tx<'_>) {
        let now = tx.now();
        let due = self.next.filter(|next| *next <= now);
        let Some(begins) = due.and_then(|due| self.timetable.next_season(due, now)) else { return };
        let id = SeasonId(begins.secs() as u64);
        let dates = match self.timetable.dates(begins) {
            Ok(dates) if now < dates.signup_closes => dates,
            unusable => {
                let why = unusable.map_or_else(|it| text!("{it}"), |_| "sign-up is over".into());
                tx.emit(ChampionshipEvent::SeasonSkipped { season: id, why });
                return self.begin_none_before(begins + Span::from_secs(1), tx);
            }
        };
        tx.triggered(begins);
        self.begin_none_before(dates.signup_closes, tx);
        let terms =
            Terms { dates, rules: (*config.rules).clone(), draws: config.secret.child(id.0) };
        let season = Season { terms, zones: Lookup::default() };
        tx.put(SEASONS, 0, id.0, &season.terms);
        tx.emit(season.began(id));
        tx.send(messages::signup_open(tx.server(), id, season.terms.dates.signup_closes));
        self.all.insert(id, season);
    }

    /// The oldest season, and when even a contest that ended on time would have expired.
    pub fn oldest(&self) -> Option<(SeasonId, Time)> {
        let (id, Season { terms, .. }) = self.all.first_key_value()?;
        Some((*id, *terms.dates.rounds.last()? + terms.rules.keep))
    }

    pub fn forget(&mut self, id: SeasonId, tx: &mut Tx<'_>) {
        self.all.remove(&id);
        tx.delete(SEASONS, 0, id.0);
    }

    /// Moves steps of one season, whole or not at all.
    pub fn reschedule(
        &mut self,
        id: SeasonId,
        steps: &BTreeMap<Step, Text>,
        tx: &mut Tx<'_>,
    ) -> Result<Answer, Refusal> {
        let terms = &mut self.all.get_mut(&id).ok_or(Refusal::NoSuchSeason)?.terms;
        let dates = self.timetable.moved(&terms.dates, steps)?;
        for ((step, old), (_, new)) in terms.dates.steps().zip(dates.steps()) {
            if old != new && old <= tx.now() {
                return Err(Refusal::StepHasRun { step, due: old });
            } else if old != new && new <= tx.now() {
                return Err(Refusal::InThePast { step, due: new });
            }
        }
        if dates != terms.dates {
            let before = std::mem::replace(&mut terms.dates, dates.clone());
            tx.put(SEASONS, 0, id.0, terms);
            let (steps, moved) = (steps.clone(), dates.clone().into());
            tx.emit(ChampionshipEvent::Rescheduled { season: id, steps, dates: moved });
            if before.signup_closes != dates.signup_closes {
                self.begin_none_before(dates.signup_closes, tx);
            }
        }
        Ok(Answer::Dates { season: id, dates })
    }

    /// Changes the timetable of seasons yet to begin, if the next of them can run by it.
    pub fn edit(
        &mut self,
        steps: &BTreeMap<Step, Text>,
        tx: &mut Tx<'_>,
    ) -> Result<Answer, Refusal> {
        let edited = self.timetable.with(lines(steps))?;
        let expressions = edited.expressions();
        if expressions != self.timetable.expressions() {
            let next = edited.next_season(self.next_from, tx.now());
            next.map(|begins| edited.dates(begins)).transpose()?;
            (self.timetable, self.next) = (edited, next);
            self.edits.extend(steps.clone());
            tx.put(EDITS, 0, 0, &self.edits);
            tx.emit(ChampionshipEvent::TimetableEdited { steps: steps.clone() });
        }
        Ok(Answer::Timetable { steps: expressions, next_season: self.next })
    }

    fn begin_none_before(&mut self, from: Time, tx: &mut Tx<'_>) {
        self.next_from = from;
        self.next = self.timetable.next_season(from, tx.now());
        tx.put(NEXT_SEASON_FROM, 0, 0, &from);
    }
}

fn lines(steps: &BTreeMap<Step, Text>) -> impl Iterator<Item = (Step, &str)> {
    steps.iter().map(|(step, text)| (*step, text.as_str()))
}
