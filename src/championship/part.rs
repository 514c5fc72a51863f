//! The championship as a part of the server.
//!
//! What falls due is a quick *step* (a release, a reminder, a game of the cup) or long *work* (mail
//! to all, the qualifier, payouts). Overdue steps run before any request or change of profile, so
//! a late timer alters nothing. Work runs a slice a wake, and requests get their turn in between.

use std::collections::BTreeMap;

use super::agenda::Agenda;
use super::bank::Bank;
use super::contest::{self, Contest, Context, Worked};
use super::seasons::Seasons;
use super::{ChampionshipCall, Config};
use crate::events::championship::{ContestId, SeasonId};
use crate::events::{ChampionshipEvent, PlayerId, Profile};
use crate::machine::{Outcome, Part, RecordError, Stored, Tx};
use crate::time::Time;

/// Every season and zone of the championship.
///
/// ```
/// use liveops_sim::championship::{Championship, ChampionshipCall, Config, Draws, Rules};
/// use liveops_sim::events::{PlayerId, Profile};
/// use liveops_sim::random::Seed;
/// use liveops_sim::schedule::{Chain, Dates};
/// use liveops_sim::server::Rig;
/// use liveops_sim::time::{Span, Zone};
///
/// let (dates, secret) = (Dates::new(Zone::utc()), Draws::from_seed(Seed(1)));
/// let start = dates.zone.parse("2027-03-01 00:00")?;
/// let config = Config::new(Rules::default(), "@monthly", Chain::standard(), dates, secret)?;
/// let mut rig = Rig::new(start, move || vec![Box::new(Championship::new(config.clone()))]);
///
/// for player in (1..=100).map(PlayerId) {
///     rig.set_player(player, Profile { level: 40, ..Profile::default() });
///     rig.call(ChampionshipCall::SignUp { player })?;
/// }
/// rig.run_for(Span::from_days(8));
/// let paid = rig.entries().iter().filter(|entry| entry.event.name() == "reward.granted");
/// assert_eq!(paid.count(), 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Championship {
    config: Config,
    pub(super) seasons: Seasons,
    pub(super) contests: BTreeMap<ContestId, Contest>,
    pub(super) bank: Bank,
    steps: Agenda,
    work: Agenda,
    /// The earliest of all that is due. The server asks after every input.
    next_due: Option<Time>,
}

impl Championship {
    pub fn new(config: Config) -> Championship {
        Championship {
            seasons: Seasons::new(config.timetable.clone()),
            config,
            contests: BTreeMap::new(),
            bank: Bank::default(),
            steps: Agenda::default(),
            work: Agenda::default(),
            next_due: None,
        }
    }

    /// Notes when these contests are next due.
    pub(super) fn plan(&mut self, contests: impl IntoIterator<Item = ContestId>) {
        for id in contests {
            let found = self.contests.get(&id).zip(self.seasons.all.get(&id.season));
            self.steps.set(id, found.and_then(|(it, season)| it.next_step(&season.terms)));
            self.work.set(id, found.and_then(|(it, season)| it.next_work(&season.terms)));
        }
        let forget = self.forgettable().map(|(_, at)| at);
        let due = [self.seasons.next(), self.steps.next(), self.work.next(), forget];
        self.next_due = due.into_iter().flatten().min();
    }

    pub(super) fn contests_of(&self, season: SeasonId) -> impl Iterator<Item = ContestId> {
        let zones = ContestId { season, zone: 0 }..=ContestId { season, zone: u16::MAX };
        self.contests.range(zones).map(|(id, _)| *id)
    }

    /// The oldest season, once it has no contest left.
    fn forgettable(&self) -> Option<(SeasonId, Time)> {
        self.seasons.oldest().filter(|(season, _)| self.contests_of(*season).next().is_none())
    }

    pub(super) fn run_overdue_steps(&mut self, tx: &mut Tx<'_>) {
        let now = tx.now();
        if self.next_due.is_none_or(|due| due > now) {
            return;
        }
        self.seasons.begin_if_due(&self.config, tx);
        while let Some(id) = self.steps.due(now) {
            let (contest, context) = self.open(id);
            contest.step(&context, tx);
            self.plan([id]);
        }
        while let Some((season, _)) = self.forgettable().filter(|(_, at)| *at <= now) {
            self.seasons.forget(season, tx);
        }
        self.plan([]);
    }

    fn open(&mut self, id: ContestId) -> (&mut Contest, Context<'_>) {
        let contest = self.contests.get_mut(&id).expect("only contests that exist are due");
        let (terms, config) = (&self.seasons.all[&id.season].terms, &self.config);
        (contest, Context { terms, battle: &*config.battle, slice: config.slice })
    }
}

impl Part for Championship {
    type Call = ChampionshipCall;

    fn boot(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError> {
        self.seasons.load(stored, tx)?;
        self.bank = Bank::load(stored)?;
        self.contests = contest::load(stored, &mut self.seasons.all, tx)?;
        self.plan(self.contests.keys().copied().collect::<Vec<_>>());
        Ok(())
    }

    fn handle(&mut self, call: &ChampionshipCall, tx: &mut Tx<'_>) -> Outcome<ChampionshipCall> {
        self.run_overdue_steps(tx);
        self.answer(call, tx)
    }

    fn wake(&mut self, tx: &mut Tx<'_>) {
        self.run_overdue_steps(tx);
        let Some(id) = self.work.due(tx.now()) else { return };
        let (contest, context) = self.open(id);
        match contest.work(&context, tx) {
            Worked::Slice => {}
            Worked::BookClosed { round, remainder } => {
                self.bank.pay_house(remainder, tx);
                let house = self.bank.house();
                tx.emit(ChampionshipEvent::BookClosed { contest: id, round, house });
            }
            Worked::Expired => drop(self.contests.remove(&id)),
        }
        self.plan([id]);
    }

    fn next_due(&self) -> Option<Time> {
        self.next_due
    }

    fn player_changing(&mut self, player: PlayerId, _: &Profile, tx: &mut Tx<'_>) {
        self.run_overdue_steps(tx);
        // Snapshots that are due and not yet taken are overdue work.
        if self.work.due(tx.now()).is_none() {
            return;
        }
        for (&id, season) in &self.seasons.all {
            if season.terms.dates.qualifier <= tx.now()
                && let Some(&zone) = season.zones.get(&player)
                && let Some(contest) = self.contests.get_mut(&ContestId { season: id, zone })
            {
                contest.hold_snapshot(player, tx);
            }
        }
    }

    fn baseline(&self, tx: &mut Tx<'_>) {
        tx.emit(ChampionshipEvent::BaselineBegan);
        self.seasons.baseline(tx);
        for (id, contest) in &self.contests {
            contest.baseline(&self.seasons.all[&id.season].terms, tx);
        }
        self.bank.baseline(tx);
        let (house, next_season_from) = (self.bank.house(), self.seasons.next_from());
        tx.emit(ChampionshipEvent::BaselineEnded { house, next_season_from });
    }
}
