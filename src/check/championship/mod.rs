//! Invariants of the championship: a second account of the rules, kept from events alone.

mod answers;
mod battle;
mod coins;
mod contest;
mod court;
mod cup;
mod invariants;
mod post;
mod qualifier;
mod refusals;
mod roster;
mod seasons;

use std::collections::BTreeMap;

pub use self::battle::BattleCheck;
use self::coins::Accounts;
use self::contest::Contest;
use self::court::Court;
use self::invariants::*;
use self::post::{Owed, Post};
use self::roster::Roster;
use self::seasons::Seasons;
use super::{Breach, Check, End, Invariant, Strands, Verdicts};
use crate::events::championship::{ContestId, topic};
use crate::events::{
    ChampionshipEvent, Entry, Event, FaultEvent, PlayerEvent, PlayerId, Profile, ServerEvent,
};
use crate::lookup::Lookup;
use crate::schedule::{Chain, Dates};
use crate::time::{Span, Time};

/// Once faults stop, what is due happens within this, and a little more for each entrant.
const PROMPTLY: Span = Span::from_mins(30);
const PER_ENTRANT: Span = Span::from_millis(10);

/// Judges every season and zone.
pub struct ChampionshipCheck {
    roster: Roster,
    seasons: Seasons,
    contests: BTreeMap<ContestId, Contest>,
    accounts: Accounts,
    post: Post,
    in_baseline: bool,
    /// How many of each player's refusals are on record and have not reached the player.
    refusals: Lookup<PlayerId, u32>,
    /// The furthest that the wall clock has been ahead of true time.
    skew_max: Span,
}

impl ChampionshipCheck {
    /// The chain and the server's dates are for reading the timetable.
    pub fn new(chain: Chain, server: Dates) -> ChampionshipCheck {
        ChampionshipCheck {
            roster: Roster::default(),
            seasons: Seasons::new(chain, server),
            contests: BTreeMap::new(),
            accounts: Accounts::default(),
            post: Post::default(),
            in_baseline: false,
            refusals: Lookup::default(),
            skew_max: Span::ZERO,
        }
    }

    fn player_updated(&mut self, player: PlayerId, profile: &Profile, court: &mut Court<'_>) {
        let Some(old_power) = self.roster.update(player, profile, court.now) else { return };
        for (&id, season) in &self.seasons.all {
            if season.terms.dates.qualifier <= court.now
                && let Some(&zone) = season.zones.get(&player)
                && let Some(contest) = self.contests.get_mut(&ContestId { season: id, zone })
                && contest.qualifiers.is_empty()
            {
                contest.frozen.entry(player).or_insert(old_power);
                court.mark_if(true, CHANGED_AFTER_DUE);
            }
        }
    }

    fn sign_up(
        &mut self,
        id: ContestId,
        player: PlayerId,
        level: u16,
        court: &mut Court<'_>,
    ) -> Option<()> {
        let season = court.find(
            ELIGIBLE,
            self.seasons.all.get_mut(&id.season),
            "a sign-up for no season",
        )?;
        let known = self.roster.get(player).map(|it| (it.level, it.zone));
        court.require(ELIGIBLE, season.takes_entrants(court.now), "a sign-up while it is closed");
        court.require(
            ELIGIBLE,
            level >= season.terms.rules.min_level,
            "an entrant under the level",
        );
        court.expect(ELIGIBLE, Some((level, id.zone)), known, "the wrong level or zone");
        let contest = self.contests.entry(id).or_default();
        let is_new = !season.zones.contains_key(&player) && contest.qualifiers.is_empty();
        court.require(ELIGIBLE, is_new, "a second sign-up").then_some(())?;
        season.zones.insert(player, id.zone);
        contest.enter(player);
        Some(())
    }

    /// Events of the timetable, of players and of baselines.
    fn event(&mut self, event: &ChampionshipEvent, court: &mut Court<'_>) -> Option<()> {
        use ChampionshipEvent::*;
        match *event {
            Fight(ref fight) => self.contest_event(fight.contest, event, court)?,
            Timetable { ref steps } => self.seasons.boot(steps, court),
            TimetableEdited { ref steps } => self.seasons.edit(steps, court),
            SeasonBegan { season, ref dates, ref rules } => {
                self.forget_old_seasons(court);
                self.seasons.begin(season, dates, rules, court);
                self.post.owe(Owed::Announcement(topic::SIGNUP, season.0), court);
            }
            SeasonSkipped { season, .. } => self.seasons.skip(season, court),
            Rescheduled { season, ref steps, ref dates } => {
                self.contests.values_mut().for_each(|contest| contest.changed = court.now);
                self.seasons.reschedule(season, steps, dates, court)?;
            }
            SignedUp { contest, player, level } => self.sign_up(contest, player, level, court)?,
            Deposited { player, order, coins, balance } => {
                self.accounts.deposit((player, order), coins, balance, court);
            }
            Refused { player, ref attempt, ref refusal } => {
                let is_true = self.is_true(player, attempt, refusal, court.now);
                court.require(REFUSALS, is_true, "a refusal for a reason that is not so");
                *self.refusals.entry(player?).or_default() += 1;
            }
            RefusalReceived { player } => {
                let recorded = self.refusals.get_mut(&player).filter(|count| **count > 0);
                *court.find(invariants::ANSWERS, recorded, "a refusal that is not on record")? -= 1;
            }
            Answered { player, ref answer } => self.answer(player, answer, court)?,
            QueryRefused { player, season, .. } => self.query_refused(player, season, court),
            DepositConfirmed { player, order, coins } => {
                let kept = *self.accounts.orders.get(&(player, order))?;
                court.expect(
                    invariants::ANSWERS,
                    coins,
                    kept,
                    "an order was confirmed for other coins",
                );
            }
            BaselineBegan => self.in_baseline = true,
            Balance { player, coins } => self.accounts.set(player, coins, court.now),
            BaselineEnded { house, next_season_from } => {
                (self.accounts.house, self.seasons.from) = (house, next_season_from);
                self.in_baseline = false;
            }
            BetPlaced { contest, player, stake, balance, .. } => {
                let zone = self.zone_of(player, contest.season);
                court.expect(BETS, Some(contest.zone), zone, "a bet in another zone");
                self.accounts.stake(player, stake, balance, court);
                self.contest_event(contest, event, court)?;
            }
            Expired { contest } => {
                self.contest_event(contest, event, court);
                self.contests.remove(&contest);
            }
            SignupClosed { contest, .. }
            | Bye { contest, .. }
            | Cut { contest, .. }
            | Seated { contest, .. }
            | Released { contest, .. }
            | Reminded { contest, .. }
            | Postponed { contest, .. }
            | RoundEnded { contest, .. }
            | Champion { contest, .. }
            | BetSettled { contest, .. }
            | BookClosed { contest, .. }
            | Progress { contest, .. }
            | Frozen { contest, .. } => self.contest_event(contest, event, court)?,
        }
        Some(())
    }

    fn contest_event(
        &mut self,
        id: ContestId,
        event: &ChampionshipEvent,
        court: &mut Court<'_>,
    ) -> Option<()> {
        use ChampionshipEvent::*;
        let found = self.contests.get_mut(&id).zip(self.seasons.all.get(&id.season));
        let (contest, season) =
            court.find(ELIGIBLE, found, "an event of a contest that nobody is in")?;
        let (terms, roster) = (&season.terms, &self.roster);
        match *event {
            Fight(ref fight) => return contest.fight(fight, terms, roster, court),
            Cut { player, .. } => return contest.cut(player, court),
            Bye { board, stage, round, player, .. } => {
                contest.bye((board, stage, round), player, terms, roster, court)?;
            }
            SignupClosed { entrants, .. } => contest.close(entrants, terms, court),
            Seated { board, ref slots, .. } => contest.seat(board, slots, terms, roster, court)?,
            Released { board, stage, round, due, .. } => {
                contest.release((board, stage, round, due), terms, court)?;
            }
            Reminded { round, .. } => contest.cups.remind(round, terms, court),
            Postponed { round, game, until, .. } => {
                contest.cups.postpone((round, game), until, terms, court);
                contest.changed = court.now;
            }
            RoundEnded { round, .. } => {
                contest.changed = court.now;
                contest.cups.end_round(round, terms, court).then_some(())?;
            }
            Champion { board, player, .. } => contest.cups.crown(board, player, court),
            BetPlaced { round, player, on, stake, .. } => {
                contest.books.place((player, round), (on, stake), &contest.cups, terms, court);
            }
            BetSettled { round, player, payout, .. } => {
                contest.books.settle((player, round), payout, &contest.cups, terms, court)?;
            }
            BookClosed { round, house, .. } => {
                contest.books.close(round, house, &mut self.accounts, court)
            }
            Expired { .. } => contest.expire(terms, court),
            Frozen { player, power, .. } => drop(contest.frozen.insert(player, power)),
            Progress { mailed, paid, not_before, since, .. } => {
                (0..mailed).for_each(|entrant| contest.mailed.tick(entrant));
                (0..paid).for_each(|entrant| contest.paid.tick(entrant));
                (contest.cups.not_before, contest.cups.since) = (not_before, since);
            }
            _ => {}
        }
        self.owe_messages(id, event, court)
    }

    fn forget_old_seasons(&mut self, court: &Court<'_>) {
        let oldest_contest = self.contests.keys().next().map(|id| id.season);
        self.seasons.all.retain(|id, season| {
            court.retold
                || !season.is_stale(court.now)
                || oldest_contest.is_some_and(|it| it <= *id)
        });
    }
}

impl Check for ChampionshipCheck {
    fn invariants(&self) -> &'static [Invariant] {
        INVARIANTS
    }

    fn markers(&self) -> &'static [&'static str] {
        MARKERS
    }

    fn reads(&self) -> Strands {
        Strands::Game
    }

    fn heeds(&self, event: &Event) -> bool {
        !matches!(event, Event::Activity(_))
    }

    fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
        let (event, now) = (&entry.event, entry.clock.unwrap_or(entry.at));
        let court = &mut Court { verdicts, event, now, retold: self.in_baseline };
        match event {
            Event::Championship(event) => drop(self.event(event, court)),
            Event::Message(event) => self.message(event, court),
            Event::Player(PlayerEvent::Updated { player, profile }) => {
                self.player_updated(*player, profile, court);
            }
            Event::Fault(FaultEvent::ClockSkewed { skew }) => {
                self.skew_max = self.skew_max.max(*skew)
            }
            Event::Server(ServerEvent::Started | ServerEvent::Reloaded) => {
                for (id, contest) in &self.contests {
                    contest.restart(&self.seasons.all[&id.season].terms, court);
                }
            }
            _ => {}
        }
    }

    fn finish(&mut self, end: &End, verdicts: &mut Verdicts) {
        let entrants: usize = self.contests.values().map(|contest| contest.entrants.len()).sum();
        let bound = PROMPTLY + PER_ENTRANT * entrants as i64;
        if !end.had_time(Time::EPOCH, bound) {
            return;
        }
        let mut require = |invariant, cause: &'static str, due: Option<Time>, detail: String| {
            let overdue = due.filter(|due| end.had_time(*due, bound));
            verdicts.require(invariant, overdue.is_none(), || {
                Breach::new(cause, format!("{cause}: {detail}, due at {}", due.unwrap_or_default()))
            });
        };
        for (ContestId { season, zone }, contest) in &self.contests {
            let (cause, due) = contest.awaited(&self.seasons.all[season].terms);
            require(PROGRESS, cause, Some(due), format!("season {season}, zone {zone}"));
        }
        let (post, unbegun) = (&self.post, self.seasons.overdue(end.clock - bound));
        require(PROGRESS, "a season never began", unbegun, "its sign-up".into());
        let owed = post.owed.front();
        let detail = owed.map(|(it, _)| format!("{it:?}")).unwrap_or_default();
        require(POST, "a message was never sent", owed.map(|(_, at)| *at), detail);
    }
}
