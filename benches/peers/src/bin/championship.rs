//! The cup against `ultra_tournament`, and the qualifier against a bare loop that does its least.

use std::sync::{Arc, RwLock};

use liveops_peers::{cpu_seconds, report};
use liveops_sim::championship::{
    Battle, BattleError, Board, Bout, Bouts, Cup, Draws, Qualifier, Rated, Rules,
};
use liveops_sim::events::{PlayerId, Snapshot};
use liveops_sim::random::{Dice, Random, Seed};
use ultra_tournament::{BattleResult, BattleSystem, Tournament, TournamentRoundResult};

fn main() {
    for seats in [32, 1_024, 4_096] {
        race_knockout(seats);
    }
    for entrants in [10_000, 100_000, 1_000_000] {
        race_qualifier(entrants);
    }
}

fn snapshots(powers: &[u32]) -> Vec<Snapshot> {
    powers.iter().map(|&power| Snapshot { power, ..Snapshot::default() }).collect()
}

/// The same battle for both libraries, so that they must agree on the champion.
#[derive(Clone)]
struct StrongerWins;

impl Battle for StrongerWins {
    fn fight(&self, a: &Snapshot, b: &Snapshot, _: &mut Dice) -> Result<Bouts, BattleError> {
        Ok(Bouts::one(if a.power > b.power { Bout::First } else { Bout::Second }))
    }
}

impl BattleSystem<u32, u8> for StrongerWins {
    fn battle(a: Arc<RwLock<u32>>, b: Arc<RwLock<u32>>) -> BattleResult<u8> {
        let a_wins = *a.read().unwrap() > *b.read().unwrap();
        BattleResult::Solved(
            if a_wins { TournamentRoundResult::A } else { TournamentRoundResult::B },
            0,
        )
    }

    fn tiebreaker(_: Arc<RwLock<u32>>, _: Arc<RwLock<u32>>) -> (TournamentRoundResult, u8) {
        unreachable!("all powers differ")
    }
}

/// Ours also draws the seats, which the peer leaves to its caller.
fn race_knockout(seats: u32) {
    let mut powers: Vec<u32> = (1..=seats).collect();
    Seed(1).dice().shuffle(&mut powers);
    let (field, players) =
        (snapshots(&powers), (0..seats.into()).map(PlayerId).collect::<Vec<_>>());
    let (ours, our_champion) = cpu_seconds(|| {
        let draws = Draws::from_seed(Seed(std::hint::black_box(1)));
        let mut cup = Cup::draw(Board::Heaven, seats as usize, 1, draws, &players);
        let champion = cup.play_out(&StrongerWins, |player| &field[player.0 as usize]);
        powers[champion.unwrap().0 as usize]
    });
    let (theirs, their_champion) = cpu_seconds(|| {
        let mut tournament = Tournament::<u32, u8, StrongerWins>::new(powers.clone()).unwrap();
        tournament.solve().unwrap();
        *tournament.winner_entrant(*tournament.grand_finals()).unwrap().unwrap().read().unwrap()
    });
    assert_eq!((our_champion, their_champion), (seats, seats));
    let (case, matches) = (format!("knockout/{seats}"), f64::from(seats - 1));
    report(&case, "ultra_tournament", "matches/s", matches / ours, matches / theirs);
}

fn race_qualifier(entrants: usize) {
    let mut dice = Seed(2).dice();
    let powers: Vec<u32> = (0..entrants).map(|_| dice.between(40_000, 90_000) as u32).collect();
    let (field, rules) = (snapshots(&powers), Rules::default());
    let (ours, our_fights) = cpu_seconds(|| {
        let mut qualifier = Qualifier::heaven(&rules, Draws::from_seed(Seed(3)), entrants);
        assert_eq!(qualifier.play_out(&Rated, &field).len(), 32);
        qualifier.ledger().len()
    });
    let (theirs, their_fights) = cpu_seconds(|| bare_loop(&powers).len());
    // Every fight is a loss, so they differ only by the survivors' losses and our play-off.
    assert!(our_fights.abs_diff(their_fights) < 5 * 32, "{our_fights} and {their_fights} fights");
    let (ours, theirs) = (our_fights as f64 / ours, their_fights as f64 / theirs);
    report(&format!("qualifier/{entrants}"), "bare loop", "fights/s", ours, theirs);
}

/// Shuffles, avoids rematches with the next pair, draws once a fight and appends 16 bytes. It keeps
/// no byes, has no play-off, and cannot find a player's fights again.
fn bare_loop(powers: &[u32]) -> Vec<[u32; 4]> {
    #[derive(Clone, Copy)]
    struct Player {
        beaten_by: [u32; 5],
        losses: u32,
        power: u32,
    }
    let fresh = |&power: &u32| Player { beaten_by: [u32::MAX; 5], losses: 0, power };
    let mut players: Vec<Player> = powers.iter().map(fresh).collect();
    let mut alive: Vec<u32> = (0..powers.len() as u32).collect();
    let (mut random, mut round) = (Seed(3).stream(), 0);
    let mut records = Vec::with_capacity(5 * powers.len());
    while alive.len() > 32 {
        round += 1;
        random.shuffle(&mut alive);
        for at in (0..alive.len() - 1).step_by(2) {
            let beat = |a: u32, b: u32| players[b as usize].beaten_by.contains(&a);
            if (beat(alive[at], alive[at + 1]) || beat(alive[at + 1], alive[at]))
                && at + 2 < alive.len()
            {
                alive.swap(at + 1, at + 2);
            }
            let (a, b) = (alive[at], alive[at + 1]);
            let [ours, theirs] = [a, b].map(|it| u64::from(players[it as usize].power));
            let a_wins = random.below(ours + theirs) < ours;
            let (winner, loser) = std::hint::select_unpredictable(a_wins, (a, b), (b, a));
            let beaten = &mut players[loser as usize];
            beaten.beaten_by[beaten.losses as usize] = winner;
            beaten.losses += 1;
            records.push([round, a, b, winner]);
        }
        alive.retain(|it| players[*it as usize].losses < 5);
    }
    records
}
