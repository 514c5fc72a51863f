//! Deposits, bets and payouts.

use std::sync::Arc;

use super::battles::stronger_wins;
use super::seasons::assert_refused;
use super::support::*;

/// With the pairings out, 100 coins each, and the stronger and the weaker of the first series.
fn open_book() -> (Arena, PlayerId, PlayerId) {
    let mut arena = Arena::new(small().with_battle(Arc::new(stronger_wins())));
    let [a, b] = arena.enter(1..=4).until("03-04 00:00").top_pair();
    (1..=4).for_each(|player| _ = arena.deposit(player, 1, 100).unwrap());
    (arena, a.max(b), a.min(b))
}

/// Each payout's player and coins, and the house's balance.
fn settle(arena: &mut Arena) -> (Vec<(u64, u64)>, u64) {
    arena.until("03-05 00:00").assert_sound();
    let Ok(Answer::Balance { coins, .. }) = arena.call(Call::House {}) else {
        panic!("no balance")
    };
    (arena.granted(topic::BET).iter().map(|it| (it.0, it.1)).collect(), coins)
}

#[test]
fn winners_share_the_pool_by_stake_and_the_house_takes_the_remainder() {
    let (mut arena, strong, weak) = open_book();
    for (player, on, stake) in [(1, strong, 10), (2, strong, 20), (3, weak, 70)] {
        let placed =
            Answer::BetPlaced { season: FIRST_SEASON, zone: 0, round: 1, balance: 100 - stake };
        assert_eq!(arena.bet(player, 1, on, stake), Ok(placed));
    }
    assert_eq!(settle(&mut arena), (vec![(1, 33), (2, 66)], 1));
}

#[test]
fn with_no_winner_all_are_refunded() {
    let (mut arena, _, weak) = open_book();
    arena.bet(1, 1, weak, 10).and(arena.bet(2, 1, weak, 25)).unwrap();
    assert_eq!(settle(&mut arena), (vec![(1, 10), (2, 25)], 0));
}

#[test]
fn a_late_repeated_or_unaffordable_bet_is_refused_and_changes_nothing() {
    let (mut arena, on, _) = open_book();
    arena.bet(1, 1, on, 100).unwrap();
    assert_refused(&mut arena, |it| it.bet(1, 1, on, 1), Refusal::AlreadyBet);
    assert_refused(&mut arena, |it| it.bet(2, 1, on, 101), Refusal::CannotAfford { balance: 100 });
    for stake in [0, 1_001] {
        assert_refused(
            &mut arena,
            |it| it.bet(2, 1, on, stake),
            Refusal::BadStake { stake_max: 1_000 },
        );
    }
    for round in [0, 2, u16::MAX] {
        assert_refused(&mut arena, |it| it.bet(2, round, on, 1), Refusal::BetsClosed);
    }
    arena.run_until(at("03-04 14:00") - Span::from_micros(1));
    arena.bet(2, 1, on, 1).unwrap();
    assert_refused(arena.until("03-04 14:00"), |it| it.bet(3, 1, on, 1), Refusal::BetsClosed);
    arena.assert_sound();
}

#[test]
fn a_postponement_does_not_reopen_bets() {
    let (mut arena, on, _) = open_book();
    arena.crash_for(Span::from_hours(15));
    assert_eq!(arena.bet(1, 1, on, 1), Err(Refusal::BetsClosed));
    assert_eq!(arena.named("championship.postponed").len(), 1);
}

#[test]
fn byes_and_unreleased_pairings_take_no_bets() {
    let mut arena = Arena::new(small());
    arena.enter(1..=7).until("03-03 13:10");
    while arena.bracket(Board::Heaven).rounds.is_empty() {
        assert!((1..=7).all(|on| arena.bet(1, 1, PlayerId(on), 1) == Err(Refusal::BetsClosed)));
        arena.run_for(Span::from_mins(5));
    }
    let bettable = |arena: &mut Arena| {
        (1..=7).filter(|on| arena.bet(1, 1, PlayerId(*on), 1) != Err(Refusal::NoSuchSeries)).count()
    };
    assert_eq!(bettable(&mut arena), 4);
    assert_eq!(bettable(arena.until("03-04 00:00")), 6);
    arena.assert_sound();
}

#[test]
fn a_deposit_counts_once_also_across_a_restart_and_is_forgotten_after_30_days() {
    let mut arena = Arena::of(1);
    arena.deposit(1, 7, 50).unwrap();
    arena.crash_for(Span::from_days(29));
    assert_eq!(arena.deposit(1, 8, 1), Ok(Answer::Deposited { order: 8, balance: 51 }));
    assert_eq!(arena.deposit(1, 7, 50), Ok(Answer::Deposited { order: 7, balance: 51 }));
    assert_eq!(arena.deposit(1, 7, 60), Err(Refusal::OrderReused { coins: 50 }));
    assert!(matches!(arena.deposit(1, 9, u64::MAX), Err(Refusal::BadDeposit { .. })));
    arena.run_for(Span::from_days(1));
    arena.deposit(1, 9, 1).unwrap();
    assert_eq!(arena.deposit(1, 7, 60), Ok(Answer::Deposited { order: 7, balance: 112 }));
    arena.assert_sound();
}
