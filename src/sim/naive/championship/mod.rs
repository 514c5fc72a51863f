//! The championship as it is commonly written: sign-up, qualifier, cup and prizes, and no more.
//!
//! | Defect | Habit | What goes wrong |
//! |---|---|---|
//! | C1 | results and the stage are saved by two transactions | a crash between replays the stage |
//! | C2 | a tick means "play the next game" | a repeated tick plays one early |
//! | C3 | prizes are sent from inside the transaction, with no key | a crash pays twice |
//! | C4 | the qualifier stops at "32 or fewer" | a board is short |

mod tournament;

use std::collections::BTreeMap;

use self::tournament::{Progress, Saved, Tournament};
use crate::championship::{Answer, ChampionshipCall, Config, Refusal, SeasonId, messages};
use crate::events::championship::{Attempt, ContestId, Dates};
use crate::events::{ChampionshipEvent, PlayerId, Profile};
use crate::machine::{Outcome, Part, RecordError, Stored, Table, Tx};
use crate::time::{Mono, Span, Time};

/// The latest season, and the time before which no other begins.
const SEASON: Table<(Option<Dates>, Time)> = Table::new(0);
// The rest are by season and zone.
const RESULTS: Table<Saved> = Table::new(1);
const PROGRESS: Table<Progress> = Table::new(2);

/// Between the two transactions of C1.
const SECOND_SAVE: Span = Span::from_secs(1);

#[derive(Clone, Copy)]
struct Defects {
    two_transactions: bool,
    blind_ticks: bool,
    unkeyed_prizes: bool,
    no_playoff: bool,
}

pub struct NaiveChampionship {
    config: Config,
    defects: Defects,
    latest: Option<Dates>,
    next_from: Time,
    next: Option<Time>,
    tournaments: BTreeMap<ContestId, Tournament>,
    /// Those that the last timer was for.
    ticked: Vec<ContestId>,
    second_save: Option<Mono>,
}

impl NaiveChampionship {
    /// With the named defects, of `C1` to `C4`.
    pub fn new(config: Config, defects: &[&str]) -> NaiveChampionship {
        let has = |defect| defects.contains(&defect);
        NaiveChampionship {
            config,
            defects: Defects {
                two_transactions: has("C1"),
                blind_ticks: has("C2"),
                unkeyed_prizes: has("C3"),
                no_playoff: has("C4"),
            },
            latest: None,
            next_from: Time::EPOCH,
            next: None,
            tournaments: BTreeMap::new(),
            ticked: Vec::new(),
            second_save: None,
        }
    }

    fn due(&self, now: Time) -> Vec<ContestId> {
        let due = self.tournaments.iter().filter(|(_, it)| it.due(self.config.rules()) <= now);
        due.map(|(id, _)| *id).collect()
    }

    fn catch_up(&mut self, tx: &mut Tx<'_>) {
        let timetable = self.config.timetable();
        if self.next.is_some_and(|next| next <= tx.now())
            && let Some(begins) = timetable.next_season(self.next_from, tx.now())
        {
            self.begin_season(begins, tx);
        }
        while let Some(&id) = self.due(tx.now()).first() {
            self.tick(id, tx);
        }
    }

    fn begin_season(&mut self, begins: Time, tx: &mut Tx<'_>) {
        let (timetable, season) = (self.config.timetable(), SeasonId(begins.secs() as u64));
        if let Some(dates) = timetable.dates(begins).ok().filter(|it| tx.now() < it.signup_closes) {
            let rules = self.config.rules().clone().into();
            tx.emit(ChampionshipEvent::SeasonBegan { season, dates: dates.clone().into(), rules });
            tx.send(messages::signup_open(tx.server(), season, dates.signup_closes));
            (self.next_from, self.latest) = (dates.signup_closes, Some(dates));
        } else {
            tx.emit(ChampionshipEvent::SeasonSkipped {
                season,
                why: "it cannot be entered".into(),
            });
            self.next_from = begins + Span::from_secs(1);
        }
        self.next = timetable.next_season(self.next_from, tx.now());
        tx.put(SEASON, 0, 0, &(self.latest.clone(), self.next_from));
    }

    fn tick(&mut self, id: ContestId, tx: &mut Tx<'_>) {
        let Some(tournament) = self.tournaments.get_mut(&id) else { return };
        let (season, zone, results_before) =
            (id.season.0, id.zone.into(), tournament.progress.results);
        if !tournament.tick(&self.config, self.defects, tx) {
            self.tournaments.remove(&id);
            tx.delete(RESULTS, season, zone);
            return tx.delete(PROGRESS, season, zone);
        }
        let has_results = tournament.progress.results != results_before;
        if has_results {
            tx.put(RESULTS, season, zone, &tournament.saved);
        }
        if has_results && self.defects.two_transactions {
            self.second_save = Some(tx.mono() + SECOND_SAVE);
        } else {
            tx.put(PROGRESS, season, zone, &tournament.progress);
        }
    }

    fn sign_up(&mut self, player: PlayerId, tx: &mut Tx<'_>) -> Outcome<ChampionshipCall> {
        let &Profile { level, zone, .. } = tx.player(player).ok_or(Refusal::UnknownPlayer)?;
        let open = self.latest.as_ref().filter(|dates| tx.now() < dates.signup_closes);
        let dates = open.ok_or(Refusal::SignupClosed { next_season: self.next })?;
        let (season, min_level) =
            (SeasonId(dates.begins.secs() as u64), self.config.rules().min_level);
        let contest = ContestId { season, zone };
        if level < min_level {
            return Err(Refusal::LevelTooLow { level, min_level });
        }
        let tournament =
            self.tournaments.entry(contest).or_insert_with(|| Tournament::new(contest, dates));
        let place = tournament.saved.entrants.binary_search(&player).err();
        tournament.saved.entrants.insert(place.ok_or(Refusal::AlreadySignedUp { season })?, player);
        tx.put(RESULTS, season.0, zone.into(), &tournament.saved);
        tx.emit(ChampionshipEvent::SignedUp { contest, player, level });
        Ok(Answer::SignedUp { season, zone })
    }
}

impl Part for NaiveChampionship {
    type Call = ChampionshipCall;

    fn boot(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError> {
        (self.latest, self.next_from) = stored.get(SEASON, 0, 0)?.unwrap_or_default();
        self.next = self.config.timetable().next_season(self.next_from, tx.now());
        for record in stored.scan(RESULTS) {
            let (season, zone, saved) = record?;
            let id = ContestId { season: SeasonId(season), zone: zone as u16 };
            let progress = stored.get(PROGRESS, season, zone)?.unwrap_or_default();
            self.tournaments
                .insert(id, Tournament::load(id, saved, progress, &self.config, tx.now()));
        }
        tx.emit(ChampionshipEvent::Timetable { steps: self.config.timetable().expressions() });
        Ok(())
    }

    fn handle(&mut self, call: &ChampionshipCall, tx: &mut Tx<'_>) -> Outcome<ChampionshipCall> {
        let ChampionshipCall::SignUp { player } = *call else { return Err(Refusal::Unsupported) };
        self.catch_up(tx);
        self.sign_up(player, tx).inspect_err(|refusal| {
            let (attempt, refusal) = (Attempt::SignUp.into(), refusal.clone().into());
            tx.emit(ChampionshipEvent::Refused { player: Some(player), attempt, refusal });
        })
    }

    fn wake(&mut self, tx: &mut Tx<'_>) {
        if self.second_save.take_if(|at| *at <= tx.mono()).is_some() {
            for (id, tournament) in &self.tournaments {
                tx.put(PROGRESS, id.season.0, id.zone.into(), &tournament.progress);
            }
            self.ticked.clear();
        } else if self.next_due().is_some_and(|due| due <= tx.now()) {
            self.ticked = self.due(tx.now());
            self.catch_up(tx);
        } else if self.defects.blind_ticks {
            for id in std::mem::take(&mut self.ticked) {
                if self.tournaments.get(&id).is_some_and(Tournament::is_in_series) {
                    self.tick(id, tx);
                }
            }
        }
    }

    fn next_due(&self) -> Option<Time> {
        self.tournaments.values().map(|it| it.due(self.config.rules())).chain(self.next).min()
    }

    fn next_timeout(&self) -> Option<Mono> {
        self.second_save
    }

    fn player_changing(&mut self, _: PlayerId, _: &Profile, tx: &mut Tx<'_>) {
        self.catch_up(tx);
    }
}
