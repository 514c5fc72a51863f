//! What players do in the championship: sign up, follow results and bet, at the wrong times too.

use std::any::Any;

use crate::championship::{Answer, Board, ChampionshipCall as Call, Config, Refusal, SeasonId};
use crate::events::championship::{BracketView, Dates, SeriesView, topic};
use crate::events::{ChampionshipEvent, PlayerId};
use crate::input::championship::ChampionshipSection;
use crate::machine::Request;
use crate::random::{Random, Seed};
use crate::time::{Span, Time};
use crate::world::{self, Behaviour, Crowd, Player};

const MINUTE: Span = Span::from_mins(1);

/// Why a player's timer was set.
#[derive(Clone, Copy)]
enum Errand {
    SignUp,
    /// The same, with a token of its own so that its timing is drawn apart from the rush.
    SignUpAtLeisure,
    /// Whether or not the player meant to enter.
    SignUpLate,
    Browse,
    SeeBracket,
    Bet {
        round: u16,
        on: u32,
    },
}

impl From<Errand> for u64 {
    fn from(errand: Errand) -> u64 {
        match errand {
            Errand::SignUp => 0,
            Errand::SignUpLate => 1,
            Errand::Browse => 2,
            Errand::SeeBracket => 3,
            Errand::SignUpAtLeisure => 4,
            Errand::Bet { round, on } => u64::from(on) << 32 | u64::from(round) << 8 | 5,
        }
    }
}

impl From<u64> for Errand {
    fn from(token: u64) -> Errand {
        match token as u8 {
            0 => Errand::SignUp,
            1 => Errand::SignUpLate,
            2 => Errand::Browse,
            3 => Errand::SeeBracket,
            4 => Errand::SignUpAtLeisure,
            _ => Errand::Bet { round: (token >> 8) as u16, on: (token >> 32) as u32 },
        }
    }
}

pub(crate) struct Entrants {
    config: Config,
    section: ChampionshipSection,
    seed: Seed,
    /// The latest season that was announced, and its dates unless the operator moves them.
    season: Option<(SeasonId, Dates)>,
    /// The latest season whose bracket anyone saw.
    in_cup: SeasonId,
    last_rush: Time,
}

impl Entrants {
    pub fn new(config: Config, section: ChampionshipSection, seed: Seed) -> Entrants {
        let (seed, in_cup) = (seed.named("entrants"), SeasonId(0));
        Entrants { config, section, seed, season: None, in_cup, last_rush: Time::EPOCH }
    }

    /// Those who rush try again later, as people do who are not sure that it worked.
    fn sign_up_opened(&mut self, season: SeasonId, crowd: &mut Crowd<'_>) {
        let dates = self.config.timetable().dates(Time::from_secs(season.0 as i64));
        let Ok(dates) = dates else { return };
        let until = |time: Time| (time - crowd.now()).max(Span::ZERO);
        let (closes, qualifier) = (until(dates.signup_closes), until(dates.qualifier));
        let (reports, late_share) = (until(dates.reports), self.section.signup_share / 20.0);
        crowd.rush(Errand::SignUp.into());
        crowd.gather(1.0, Span::ZERO, closes * 3 / 4, Errand::SignUpAtLeisure.into());
        crowd.gather(late_share, closes, qualifier, Errand::SignUpLate.into());
        // The impatient look for results that are computed and not yet released.
        crowd.gather(self.section.query_share / 4.0, qualifier, reports, Errand::Browse.into());
        self.season = Some((season, dates));
    }

    fn dates(&self) -> Option<&Dates> {
        self.season.as_ref().map(|(_, dates)| dates)
    }

    fn wants_to_enter(&self, player: PlayerId) -> bool {
        let seed = self.season.as_ref().map(|(season, _)| self.seed.with(season.0).with(player.0));
        seed.is_some_and(|seed| seed.dice().chance(self.section.signup_share))
    }

    fn query(&self, kind: u64, player: &mut Player<'_>) {
        let Some((latest, _)) = self.season else { return };
        let (id, zone) = (player.id(), player.zone());
        let season = player.dice.chance(0.5).then_some(latest);
        let board = if player.dice.chance(0.65) { Board::Heaven } else { Board::Earth };
        player.send(match kind {
            0 | 1 => Call::Bracket { zone, board, season },
            2 => Call::Standings { zone, board, season },
            3 if season.is_some() => Call::Dates { season },
            3 => Call::Balance { player: id },
            _ => Call::Reports { player: id, season },
        });
    }

    fn consider_betting(&mut self, bracket: &BracketView, player: &mut Player<'_>) {
        if !player.dice.chance(self.section.bet_share) {
            return;
        }
        let (round, dice) = (bracket.rounds.len() as u16, &mut player.dice);
        let Some(pairings) = bracket.rounds.last() else {
            // A guess, whose refusal must give nothing away.
            return self.bet(bracket.season, 1, player.id(), player);
        };
        // A crowd on one series makes for pools with two sides.
        let is_real = |series: &&SeriesView| !series.players.contains(&None);
        let popular = pairings.iter().find(is_real).filter(|_| dice.chance(0.6));
        let sides = popular.or_else(|| dice.pick(pairings)).map_or([None; 2], |it| it.players);
        let Some(&Some(on)) = dice.pick(&sides) else { return };
        self.in_cup = bracket.season;
        match bracket.bets_close {
            Some(closes) if dice.chance(0.15) => {
                let wait = closes - bracket.as_of + dice.span(-MINUTE, MINUTE);
                player.later(wait.max(Span::ZERO), Errand::Bet { round, on: on.0 as u32 }.into());
            }
            None if dice.chance(0.8) => {}
            _ => self.bet(bracket.season, round, on, player),
        }
    }

    /// Usually with a deposit that covers it, and now and then with a slip.
    fn bet(&self, season: SeasonId, round: u16, on: PlayerId, player: &mut Player<'_>) {
        let (id, stake_max) = (player.id(), self.config.rules().stake_max);
        let (stake, order) = (player.dice.log_uniform(1, stake_max), player.dice.next_u64());
        let deposit = |coins| Call::Deposit { player: id, order, coins };
        let bet = |round, stake| Call::Bet { player: id, season, round, on, stake };
        let calls = match player.dice.below(24) {
            0 => [deposit(0), bet(round, 0)],
            1 => [deposit(stake_max + 1), bet(round, stake_max + 1)],
            2 => [deposit(stake_max), bet(round, stake_max)],
            3 => [deposit(stake), bet(round + 1, stake)],
            4 => [deposit(stake), deposit(stake)],
            5 => [deposit(stake), deposit(stake + 1)],
            6 => [deposit(u64::MAX), bet(round, stake)],
            7..=9 => [bet(round, stake), bet(round, 1)],
            _ => [deposit(stake + player.dice.below(stake)), bet(round, stake)],
        };
        calls.into_iter().for_each(|call| player.send(call));
    }
}

impl Behaviour for Entrants {
    fn visit(&mut self, player: &mut Player<'_>) {
        if player.dice.chance(self.section.query_share) {
            self.query(player.dice.below(6), player);
        }
    }

    fn news(&mut self, topic: &str, subject: u64, crowd: &mut Crowd<'_>) {
        let errand = match topic {
            topic::SIGNUP => return self.sign_up_opened(SeasonId(subject), crowd),
            topic::REPORTS | topic::CHAMPION => Errand::Browse,
            topic::PAIRINGS => Errand::SeeBracket,
            _ => return,
        };
        // Zones announce together, and one rush brings the players of them all.
        if crowd.now() >= self.last_rush + MINUTE {
            self.last_rush = crowd.now();
            crowd.rush(errand.into());
        }
    }

    fn timer(&mut self, token: u64, player: &mut Player<'_>) {
        match token.into() {
            Errand::SignUp | Errand::SignUpAtLeisure if !self.wants_to_enter(player.id()) => {}
            Errand::SignUp | Errand::SignUpAtLeisure | Errand::SignUpLate => {
                player.send(Call::SignUp { player: player.id() })
            }
            Errand::Browse => self.query(player.dice.below(6), player),
            Errand::SeeBracket => self.query(0, player),
            Errand::Bet { round, on } => self.bet(self.in_cup, round, PlayerId(on.into()), player),
        }
    }

    fn answered(&mut self, answer: world::Answer, player: &mut Player<'_>) {
        if self.dates().is_some_and(|it| (it.qualifier..it.reports).contains(&answer.sent)) {
            player.measure("championship", "during_qualifier", player.now() - answer.sent);
        }
        let id = player.id();
        match answer.open::<Call>() {
            (Call::Deposit { order, coins, .. }, Ok(answer)) => {
                player.emit(ChampionshipEvent::Answered { player: id, answer: answer.into() });
                player.emit(ChampionshipEvent::DepositConfirmed { player: id, order, coins });
            }
            (_, Ok(answer)) => {
                if let Answer::Bracket(bracket) = &answer {
                    self.consider_betting(bracket, player);
                }
                player.emit(ChampionshipEvent::Answered { player: id, answer: answer.into() });
            }
            (
                Call::Reports { season: Some(season), .. }
                | Call::Standings { season: Some(season), .. }
                | Call::Bracket { season: Some(season), .. },
                Err(refusal),
            ) if refusal != Refusal::Unsupported => {
                let refusal = refusal.into();
                player.emit(ChampionshipEvent::QueryRefused { player: id, season, refusal });
            }
            (Call::SignUp { .. } | Call::Deposit { .. } | Call::Bet { .. }, Err(refusal))
                if refusal != Refusal::Unsupported =>
            {
                player.emit(ChampionshipEvent::RefusalReceived { player: id });
            }
            (_, Err(_)) => {}
        }
    }

    fn instructed(&mut self, instruction: &dyn Any, operator: &mut Player<'_>) {
        if let Some(edit) = instruction.downcast_ref::<Call>() {
            operator.insist(edit.clone());
        }
    }

    fn gave_up(&mut self, request: &Request, player: &mut Player<'_>) {
        let left = self.dates().map_or(Span::ZERO, |dates| dates.signup_closes - player.now());
        if matches!(request.get(), Some(Call::SignUp { .. })) && left > Span::ZERO {
            let wait = player.dice.span(left / 8, left / 2);
            player.later(wait, Errand::SignUp.into());
        }
    }
}
