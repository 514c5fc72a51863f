//! Seeded statistical tests: nothing but strength changes a player's chances.

use super::battles::always;
use super::support::*;

const SEASONS: u64 = 3_000;

/// Pearson's statistic against equal counts, within five standard deviations of its mean.
#[track_caller]
fn assert_even(counts: &[u32]) {
    let expected = f64::from(counts.iter().sum::<u32>()) / counts.len() as f64;
    let error =
        |count: &u32| (f64::from(*count) - expected) * (f64::from(*count) - expected) / expected;
    let (statistic, freedom) = (counts.iter().map(error).sum::<f64>(), counts.len() as f64 - 1.0);
    assert!(statistic < freedom + 5.0 * (2.0 * freedom).sqrt(), "{statistic}: {counts:?}");
}

/// With equal entrants, whose number is odd so that there are byes.
fn assert_ids_do_not_matter(battle: &impl Battle) {
    let (rules, field) = (Rules { seats: 8, ..Rules::default() }, vec![power(1_000); 21]);
    let [mut seats, mut byes, mut first_moves, mut titles] = [[0; 21]; 4];
    for seed in 0..SEASONS {
        let draws = Draws::from_seed(Seed(seed));
        let mut qualifier = Qualifier::heaven(&rules, draws, field.len());
        let seated: Vec<_> =
            qualifier.play_out(battle, &field).iter().map(|it| PlayerId(it.0.into())).collect();
        seated.iter().for_each(|player| seats[player.0 as usize] += 1);
        let (round, fights) = qualifier.ledger().rounds().next().unwrap();
        byes[round.bye.unwrap().index()] += 1;
        fights.for_each(|fight| first_moves[fight.a.index()] += 1);
        let champion =
            Cup::draw(Board::Heaven, 8, 3, draws, &seated).play_out(battle, |_| &field[0]);
        titles[champion.unwrap().0 as usize] += 1;
    }
    [seats, byes, first_moves, titles].iter().for_each(|counts| assert_even(counts));
}

#[test]
fn no_id_is_luckier_than_another() {
    assert_ids_do_not_matter(&Rated);
    assert_ids_do_not_matter(&always(Some(Bout::Draw)));
}

#[test]
fn no_id_gains_even_if_moving_first_always_wins() {
    assert_ids_do_not_matter(&always(Some(Bout::First)));
}

#[test]
fn byes_in_the_cup_fall_evenly_on_slots_and_players() {
    let players = [0, 1, 2, 3, 4].map(PlayerId);
    let (mut filled, mut titles, snapshot) = ([0; 8], [0; 5], power(1));
    for seed in 0..SEASONS {
        let mut cup = Cup::draw(Board::Heaven, 8, 3, Draws::from_seed(Seed(seed)), &players);
        cup.slots().zip(&mut filled).for_each(|(slot, count)| *count += u32::from(slot.is_some()));
        titles[cup.play_out(&Rated, |_| &snapshot).unwrap().0 as usize] += 1;
    }
    assert_even(&filled);
    assert_even(&titles);
}

#[test]
fn moving_first_wins_half_the_fights() {
    let field = vec![Snapshot { power: 900, stats: [500, 300, 100][..].into() }; 5_000];
    for battle in [&Rated as &dyn Battle, &Teams(Rated)] {
        let mut qualifier =
            Qualifier::heaven(&Rules::default(), Draws::from_seed(Seed(1)), field.len());
        qualifier.play_out(battle, &field);
        let mut wins = [0; 2];
        qualifier
            .ledger()
            .latest(usize::MAX)
            .for_each(|it| wins[usize::from(it.verdict.first_won())] += 1);
        assert_even(&wins);
    }
}

#[test]
fn the_order_of_signing_up_changes_no_fight() {
    let fights =
        |order: &[u64]| Arena::of(0).enter(order.iter().copied()).until("03-09 00:00").fights();
    let mut order: Vec<u64> = (1..=75).collect();
    let in_id_order = fights(&order);
    for seed in 0..3 {
        Seed(seed).dice().shuffle(&mut order);
        assert_eq!(fights(&order), in_id_order);
    }
}
