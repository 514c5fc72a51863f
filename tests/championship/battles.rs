//! How a fight is decided.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::support::*;

pub struct Scripted<F>(pub F);

impl<F: Fn(&Snapshot, &Snapshot) -> Option<Bout> + Send + Sync> Battle for Scripted<F> {
    fn fight(&self, a: &Snapshot, b: &Snapshot, _: &mut Dice) -> Result<Bouts, BattleError> {
        self.0(a, b).map(Bouts::one).ok_or(BattleError("broken".into()))
    }

    fn version(&self) -> u32 {
        7
    }
}

pub fn always(bout: Option<Bout>) -> impl Battle {
    Scripted(move |_: &Snapshot, _: &Snapshot| bout)
}

pub fn stronger_wins() -> impl Battle {
    Scripted(|a: &Snapshot, b: &Snapshot| match a.power.cmp(&b.power) {
        std::cmp::Ordering::Greater => Some(Bout::First),
        std::cmp::Ordering::Less => Some(Bout::Second),
        std::cmp::Ordering::Equal => Some(Bout::Draw),
    })
}

fn first_wins_of_10_000(battle: &impl Battle, first: u32, second: u32) -> usize {
    let won = |n: &u64| {
        Verdict::reach(battle, &power(first), &power(second), Seed(9).with(*n)).first_won()
    };
    (0..10_000).filter(won).count()
}

#[test]
fn twice_the_power_wins_four_in_five_whoever_moves_first() {
    assert!((7_870..8_190).contains(&first_wins_of_10_000(&Rated, 2_000, 1_000)));
    assert!((1_810..2_130).contains(&first_wins_of_10_000(&Rated, 1_000, 2_000)));
    for same in [0, 1_000, u32::MAX] {
        assert!((4_800..5_200).contains(&first_wins_of_10_000(&Rated, same, same)));
    }
}

#[test]
fn a_draw_or_a_failure_goes_to_the_higher_power_and_then_to_a_coin() {
    for battle in [always(Some(Bout::Draw)), always(None)] {
        assert_eq!(first_wins_of_10_000(&battle, 2, 1), 10_000);
        assert_eq!(first_wins_of_10_000(&battle, 1, 2), 0);
        assert!((4_800..5_200).contains(&first_wins_of_10_000(&battle, 1, 1)));
    }
}

#[test]
fn a_fight_is_tried_three_times_and_a_panic_counts_as_a_failure() {
    for (failures, flagged) in [(2, false), (3, true)] {
        let attempts = AtomicU32::new(0);
        let battle = Scripted(|_: &Snapshot, _: &Snapshot| match attempts.fetch_add(1, Relaxed) {
            0 => panic!("a bug in the battle"),
            attempt => (attempt >= failures).then_some(Bout::Second),
        });
        let verdict = Verdict::reach(&battle, &power(2), &power(1), Seed(1));
        assert_eq!(
            (attempts.load(Relaxed), verdict.flagged(), verdict.first_won()),
            (3, flagged, flagged)
        );
    }
}

#[test]
fn a_battle_that_always_fails_stops_no_round_and_its_reports_say_so() {
    let mut arena = Arena::new(small().with_battle(Arc::new(always(None))));
    arena.enter(1..=9).until("03-06 00:00").assert_sound();
    let Ok(Answer::Reports { reports, .. }) =
        arena.call(Call::Reports { player: PlayerId(9), season: None })
    else {
        panic!("no reports");
    };
    assert!(reports.len() > 6 && reports.iter().all(|it| it.flagged && it.rules_version == 7));
    assert_eq!(arena.bracket(Board::Heaven).champion, Some(PlayerId(9)));
}

#[test]
fn teams_fight_on_until_a_side_is_out_and_the_last_bout_decides() {
    use Bout::*;
    let side = |stats: &[u32]| Snapshot { power: 1, stats: stats.into() };
    let bouts = |battle: &dyn Battle, a: &[u32], b: &[u32]| {
        let verdict = Verdict::reach(battle, &side(a), &side(b), Seed(1));
        (verdict.bouts().collect::<Vec<_>>(), verdict.first_won())
    };
    let teams = Teams(stronger_wins());
    assert_eq!(bouts(&teams, &[5, 1], &[4, 4, 6]), (vec![First, First, Second, Second], false));
    assert_eq!(bouts(&teams, &[5, 1], &[5]), (vec![Draw, First], true));
    assert_eq!(bouts(&teams, &[], &[2]), (vec![Second], false));
    assert_eq!(bouts(&teams, &[9], &[1; 40]), (vec![First; Bouts::MAX], true));
    let first_mover_wins = Teams(always(Some(First)));
    assert_eq!(bouts(&first_mover_wins, &[1, 1], &[1, 1]), (vec![First, Second, First], true));
}
