//! One zone's season in the naive design: a stage, and a tick that moves it on.

use serde::{Deserialize, Serialize};

use super::Defects;
use crate::championship::messages::Herald;
use crate::championship::trace::{self, Scribe};
use crate::championship::{Awards, Board, Config, Cup, Draws, Game, Qualifier, Rules, Stage};
use crate::events::championship::{ContestId, Dates};
use crate::events::{ChampionshipEvent as Event, Message, PlayerId, Snapshot, text};
use crate::machine::Tx;
use crate::time::{Span, Time};

/// Prizes go out in a transaction of their own, this long after the finals.
const PAYDAY: Span = Span::from_mins(1);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Saved {
    dates: Dates,
    pub entrants: Vec<PlayerId>,
    releases: Vec<(Board, Stage, u16)>,
    slots: Vec<Vec<Option<PlayerId>>>,
    games: Vec<(Board, Game)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    next: Next,
    /// How many results there are: the qualifier's count as one, and then each game's.
    pub results: usize,
    rounds_ended: u16,
    not_before: Time,
    since: Time,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Next {
    #[default]
    Close,
    Qualify,
    Release(usize),
    Remind,
    Play(u8),
    Pay,
    Expire,
}

pub(super) struct Tournament {
    contest: ContestId,
    pub saved: Saved,
    pub progress: Progress,
    cups: Vec<Cup>,
}

/// Seeded from the clock, so nothing that is done again comes out the same.
fn draws(config: &Config, now: Time) -> Draws {
    config.secret.child(now.micros() as u64)
}

fn snapshot<'a>(player: PlayerId, tx: &Tx<'a>) -> &'a Snapshot {
    &tx.player(player).expect("entrants are known").snapshot
}

impl Tournament {
    pub fn new(contest: ContestId, dates: &Dates) -> Tournament {
        let saved = Saved { dates: dates.clone(), ..Saved::default() };
        Tournament { contest, saved, progress: Progress::default(), cups: Vec::new() }
    }

    /// Where the two records disagree, the stage is believed.
    pub fn load(
        id: ContestId,
        mut saved: Saved,
        progress: Progress,
        config: &Config,
        now: Time,
    ) -> Tournament {
        saved.games.truncate(progress.results.saturating_sub(1));
        let seat = |(board, slots): (Board, &Vec<_>)| {
            let mut cup = Cup::seated(board, config.rules().wins, draws(config, now), slots);
            saved.games.iter().filter(|it| it.0 == board).for_each(|it| assert!(cup.restore(it.1)));
            cup.advance_to(progress.rounds_ended + 1);
            cup
        };
        let cups = Board::BOTH.into_iter().zip(&saved.slots).map(seat).collect();
        Tournament { contest: id, saved, progress, cups }
    }

    pub fn is_in_series(&self) -> bool {
        matches!(self.progress.next, Next::Play(2..))
    }

    pub fn due(&self, rules: &Rules) -> Time {
        let (dates, progress) = (&self.saved.dates, self.progress);
        match progress.next {
            Next::Close => dates.signup_closes,
            Next::Qualify => dates.qualifier,
            Next::Release(index) => dates.reports + rules.report_every * index as i64,
            Next::Remind if !self.playing().is_empty() => {
                dates.reminders[usize::from(progress.rounds_ended)]
            }
            Next::Remind | Next::Play(_) => self.game_due(),
            Next::Pay => progress.since + PAYDAY.min(rules.keep),
            Next::Expire => progress.since + rules.keep,
        }
    }

    /// Does whatever is next, without looking at the clock. Returns false once nothing is left.
    pub fn tick(&mut self, config: &Config, defects: Defects, tx: &mut Tx<'_>) -> bool {
        let (contest, herald) =
            (self.contest, Herald { server: tx.server(), contest: self.contest });
        self.progress.next = match self.progress.next {
            Next::Close => {
                tx.emit(Event::SignupClosed {
                    contest,
                    entrants: self.saved.entrants.len() as u32,
                });
                self.saved.entrants.iter().for_each(|player| tx.send(herald.entered(*player)));
                Next::Qualify
            }
            Next::Qualify => self.qualify(config, defects, tx),
            Next::Release(index) => self.release(index, config.rules(), herald, tx),
            Next::Remind | Next::Play(_) if self.playing().is_empty() => self.end_round(herald, tx),
            Next::Remind => self.give_notice(1, config.rules(), herald, tx),
            Next::Play(game) if self.is_late(config.rules(), tx.now()) => {
                self.give_notice(game, config.rules(), herald, tx)
            }
            Next::Play(game) => self.play(game, config, defects, herald, tx),
            Next::Pay => self.pay(config.rules(), defects, herald, tx),
            Next::Expire => {
                tx.emit(Event::Expired { contest });
                return false;
            }
        };
        true
    }

    fn qualify(&mut self, config: &Config, defects: Defects, tx: &mut Tx<'_>) -> Next {
        let (rules, entrants, draws) =
            (config.rules(), &self.saved.entrants, draws(config, tx.now()));
        let field: Vec<Snapshot> = entrants.iter().map(|it| snapshot(*it, tx).clone()).collect();
        let mut qualifier = Qualifier::heaven(rules, draws, field.len());
        (self.saved.releases, self.saved.slots, self.cups) = Default::default();
        for board in Board::BOTH {
            let scribe = Scribe { contest: self.contest, board, entrants, field: &field };
            while qualifier.stage().is_some_and(|it| it == Stage::Qualifier || !defects.no_playoff)
            {
                let count = qualifier.play(&*config.battle, &field, usize::MAX);
                let round = scribe.tell(qualifier.ledger(), count, rules.losses, tx);
                self.saved.releases.push((board, round.stage, round.number));
                tx.work("fight", count as u64);
            }
            let players: Vec<_> =
                qualifier.seated().iter().map(|it| entrants[it.index()]).collect();
            let cup = Cup::draw(board, rules.seats as usize, rules.wins, draws, &players);
            tx.emit(trace::seated(self.contest, &cup));
            self.saved.releases.push((board, Stage::Cup, 1));
            self.saved.slots.push(cup.slots().collect());
            self.cups.push(cup);
            qualifier = qualifier.earth();
        }
        self.progress.results = 1;
        Next::Release(0)
    }

    fn release(
        &mut self,
        index: usize,
        rules: &Rules,
        herald: Herald<'_>,
        tx: &mut Tx<'_>,
    ) -> Next {
        let ((board, stage, round), due) = (self.saved.releases[index], self.due(rules));
        tx.emit(Event::Released { contest: self.contest, board, stage, round, due });
        if (stage, round) == (Stage::Qualifier, 1) {
            tx.send(herald.reports(board));
        } else if stage == Stage::Cup && self.cups[board as usize].slots().any(|it| it.is_some()) {
            tx.send(herald.bracket(board));
        }
        self.progress.since = tx.now();
        if index + 1 < self.saved.releases.len() { Next::Release(index + 1) } else { Next::Remind }
    }

    fn give_notice(
        &mut self,
        game: u8,
        rules: &Rules,
        herald: Herald<'_>,
        tx: &mut Tx<'_>,
    ) -> Next {
        let (contest, round) = (self.contest, self.progress.rounds_ended + 1);
        let missed = self.is_late(rules, tx.now()).then(|| self.game_due());
        if missed.is_some() {
            self.progress.not_before = tx.now() + rules.grace;
            tx.emit(Event::Postponed { contest, round, game, until: self.game_due() });
        } else {
            tx.emit(Event::Reminded { contest, round });
        }
        for player in self.playing() {
            tx.send(herald.reminder(player, round, self.game_due(), missed));
        }
        Next::Play(game)
    }

    fn play(
        &mut self,
        game: u8,
        config: &Config,
        defects: Defects,
        herald: Herald<'_>,
        tx: &mut Tx<'_>,
    ) -> Next {
        for (board, cup) in Board::BOTH.into_iter().zip(&mut self.cups) {
            for game in cup.play(&*config.battle, |player| snapshot(player, tx)) {
                tx.emit(Event::Fight(trace::game(self.contest, board, game)));
                self.saved.games.push((board, *game));
            }
        }
        let from = if defects.blind_ticks { tx.now() } else { self.game_due() };
        self.progress.not_before = from + config.rules().game_every;
        self.progress.results = 1 + self.saved.games.len();
        if self.playing().is_empty() { self.end_round(herald, tx) } else { Next::Play(game + 1) }
    }

    fn end_round(&mut self, herald: Herald<'_>, tx: &mut Tx<'_>) -> Next {
        let (contest, round) = (self.contest, self.progress.rounds_ended + 1);
        self.cups.iter_mut().for_each(|cup| assert!(cup.end_round()));
        (self.progress.rounds_ended, self.progress.since) = (round, tx.now());
        tx.emit(Event::RoundEnded { contest, round });
        self.cups.iter().filter_map(|cup| trace::champion(contest, cup)).for_each(|it| tx.emit(it));
        if let Some(champion) = self.cups[0].champion() {
            tx.send(herald.champion(champion, tx.player(champion).map_or("", |it| &it.name)));
        } else if !self.playing().is_empty() {
            tx.send(herald.pairings(round + 1));
        }
        if round == self.cups[0].rounds() { Next::Pay } else { Next::Remind }
    }

    fn pay(&self, rules: &Rules, defects: Defects, herald: Herald<'_>, tx: &mut Tx<'_>) -> Next {
        let awards = Awards::new(&rules.prizes, &self.cups);
        for &player in &self.saved.entrants {
            let prize = herald.prize(player, awards.of(player).clone());
            if defects.unkeyed_prizes {
                // The receiver wants a key, so each call makes one up.
                tx.send_now(Message {
                    key: text!("call-{}-{player}", tx.mono().micros()),
                    ..prize
                });
            } else {
                tx.send(prize);
            }
        }
        Next::Expire
    }

    fn playing(&self) -> Vec<PlayerId> {
        self.cups.iter().flat_map(Cup::undecided).flatten().collect()
    }

    fn game_due(&self) -> Time {
        self.saved.dates.rounds[usize::from(self.progress.rounds_ended)]
            .max(self.progress.not_before)
    }

    fn is_late(&self, rules: &Rules, now: Time) -> bool {
        now > self.game_due() + rules.grace || self.game_due() <= self.progress.since
    }
}
