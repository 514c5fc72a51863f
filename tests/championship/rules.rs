//! The qualifier and the cup, for every number of entrants.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::support::*;

fn field(entrants: usize) -> Vec<Snapshot> {
    (0..entrants as u32).map(|entrant| power(1_000 + 10 * entrant)).collect()
}

fn heaven(rules: &Rules, seed: u64, field: &[Snapshot]) -> Qualifier {
    let mut qualifier = Qualifier::heaven(rules, Draws::from_seed(Seed(seed)), field.len());
    qualifier.play_out(&Rated, field);
    qualifier
}

fn fights(qualifier: &Qualifier) -> Vec<Fight> {
    qualifier.ledger().latest(usize::MAX).collect()
}

#[test]
fn every_entrant_count_to_300_gives_a_sound_season() {
    for entrants in 0..=300 {
        let mut arena = Arena::of(entrants);
        arena.until("03-09 00:00").assert_sound();
        let seated =
            arena.named("championship.seated").into_iter().map(|entry| match &entry.event {
                Event::Championship(Told::Seated { slots, .. }) => {
                    slots.iter().flatten().count() as u64
                }
                _ => 0,
            });
        let sizes = [entrants.min(32), entrants.saturating_sub(32).min(32)];
        assert!(entrants == 0 || seated.eq(sizes), "{entrants} entrants");
        assert_eq!(
            arena.named("championship.champion").len(),
            sizes.iter().filter(|it| **it > 0).count()
        );
        assert_eq!(arena.granted(topic::PRIZE).len() as u64, entrants);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn slices_and_restarts_change_no_fight(
        seed: u64, entrants in 0..120usize, rounds in 1..6u32, losses in 1..=LOSSES_MAX, slice in 1..40usize,
    ) {
        let (rules, field) = (Rules { seats: 1 << rounds, losses, ..Rules::default() }, field(entrants));
        let fresh = || Qualifier::heaven(&rules, Draws::from_seed(Seed(seed)), entrants);
        let (mut sliced, mut restored) = (fresh(), fresh());
        while let count @ 1.. = sliced.play(&Rated, &field, slice) {
            let (round, _) = sliced.ledger().latest_round().unwrap();
            if sliced.ledger().len() <= entrants {
                prop_assert!(restored.restore(round.bye, &sliced.ledger().latest(count).collect::<Vec<_>>(), 1));
            }
        }
        restored.play_out(&Rated, &field);
        let whole = heaven(&rules, seed, &field);
        prop_assert_eq!(whole.seated().len(), entrants.min(1 << rounds));
        for other in [sliced, restored] {
            prop_assert_eq!((fights(&other), other.seated()), (fights(&whole), whole.seated()));
        }
    }

    #[test]
    fn a_cup_of_any_size_is_spread_and_puts_out_all_but_one(seed: u64, rounds in 1..9u32, share in 0.0..=1.0f64) {
        let (seats, snapshot) = (1usize << rounds, power(1));
        let players: Vec<_> = (0..(seats as f64 * share).round() as u64).map(PlayerId).collect();
        let mut cup = Cup::draw(Board::Earth, seats, 1, Draws::from_seed(Seed(seed)), &players);
        let slots: Vec<_> = cup.slots().collect();
        for size in (0..rounds).map(|depth| 1 << depth) {
            let counts: BTreeSet<_> = slots.chunks(size).map(|it| it.iter().flatten().count()).collect();
            prop_assert!(counts.last().unwrap() - counts.first().unwrap() <= 1);
        }
        prop_assert_eq!(cup.play_out(&Rated, |_| &snapshot).is_some(), !players.is_empty());
        prop_assert_eq!(cup.games().len(), players.len().saturating_sub(1));
    }
}

#[test]
fn a_large_field_takes_about_ten_fights_an_entrant() {
    let field = field(20_000);
    let heaven = heaven(&Rules::default(), 1, &field);
    let mut earth = heaven.earth();
    assert!(earth.play_out(&Rated, &field).iter().all(|it| !heaven.seated().contains(it)));
    assert!((199_000..201_000).contains(&(heaven.ledger().len() + earth.ledger().len())));
}

#[test]
fn nobody_gets_a_second_bye_while_another_contender_has_had_none() {
    let (rules, mut second_byes) = (Rules { seats: 2, losses: 7, ..Rules::default() }, 0);
    for seed in 0..200 {
        let mut byes = [0; 5];
        for (round, fights) in heaven(&rules, seed, &field(5)).ledger().rounds() {
            let Some(bye) = round.bye else { continue };
            assert!(
                fights.flat_map(|it| [it.a, it.b]).all(|it| byes[it.index()] >= byes[bye.index()])
            );
            second_byes += usize::from(byes[bye.index()] > 0);
            byes[bye.index()] += 1;
        }
    }
    assert!(second_byes > 0);
}

#[test]
fn four_players_meet_everyone_before_anyone_meets_again() {
    for seed in 0..200 {
        let qualifier = heaven(&Rules { seats: 2, ..Rules::default() }, seed, &field(4));
        let pairs: BTreeSet<_> =
            fights(&qualifier)[..6].iter().map(|it| (it.a.min(it.b), it.a.max(it.b))).collect();
        assert_eq!(pairs.len(), 6);
    }
}

#[test]
fn a_bye_does_not_block_a_best_of_series() {
    let mut arena = Arena::of(3);
    arena.until("03-09 00:00").assert_sound();
    let rounds: BTreeSet<_> = arena.fights().iter().map(|(_, fight)| fight.round).collect();
    assert_eq!((rounds, arena.named("championship.champion").len()), ([4, 5].into(), 1));
}

#[test]
fn a_round_cannot_be_created_twice() {
    let (players, snapshot) = ([1, 2, 3, 4].map(PlayerId), power(1));
    let mut cup = Cup::draw(Board::Heaven, 4, 1, Draws::from_seed(Seed(1)), &players);
    assert!(!cup.end_round());
    assert_eq!(cup.play(&Rated, |_| &snapshot).len(), 2);
    assert_eq!(cup.play(&Rated, |_| &snapshot), []);
    assert!(cup.end_round() && !cup.end_round());
    assert_eq!((cup.round(), cup.pairings(2).len(), cup.pairings(3).len()), (2, 1, 0));
}

#[test]
fn prizes_go_by_board_and_stage_reached() {
    let mut arena = Arena::of(70);
    let mut gems: Vec<u64> =
        arena.until("03-09 00:00").granted(topic::PRIZE).iter().map(|it| it.1).collect();
    gems.sort_unstable();
    let counts: Vec<_> = gems.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
    let earth = [(200, 16), (300, 8), (400, 4), (500, 2), (700, 1), (900, 1)];
    let heaven = [(1_000, 16), (1_200, 8), (1_500, 4), (2_000, 2), (3_000, 1), (5_000, 1)];
    assert_eq!(counts, [&[(50, 6)][..], &earth, &heaven].concat());
}
