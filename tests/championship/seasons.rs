//! Sign-up, seasons, zones and what queries show.

use liveops_sim::events::championship::{Report, Standings};

use super::support::*;

fn reports(arena: &mut Arena, player: u64) -> Result<Vec<Report>, Refusal> {
    match arena.call(Call::Reports { player: PlayerId(player), season: None })? {
        Answer::Reports { reports, .. } => Ok(reports),
        other => panic!("{other:?}"),
    }
}

fn standings(arena: &mut Arena, board: Board) -> Standings {
    match arena.call(Call::Standings { zone: 0, board, season: None }) {
        Ok(Answer::Standings(standings)) => standings,
        other => panic!("{other:?}"),
    }
}

/// Asserts that a request is refused so, and that the championship's records stay as they were.
#[track_caller]
pub fn assert_refused(
    arena: &mut Arena,
    request: impl FnOnce(&mut Arena) -> Result<Answer, Refusal>,
    refusal: Refusal,
) {
    let records = |arena: &Arena| -> Vec<_> {
        let own = arena.records().iter().filter(|(part, ..)| *part == "championship");
        own.map(|(_, key, value)| (key, value.to_vec())).collect()
    };
    let before = records(arena);
    assert_eq!(request(arena), Err(refusal));
    assert_eq!(records(arena), before);
}

#[test]
fn a_late_repeated_or_under_level_sign_up_is_refused_and_changes_nothing() {
    let mut arena = Arena::of(1);
    assert_refused(&mut arena, |it| it.sign_up(2), Refusal::UnknownPlayer);
    arena.set_player(PlayerId(1), Profile { zone: 5, ..profile(1) });
    assert_refused(
        &mut arena,
        |it| it.sign_up(1),
        Refusal::AlreadySignedUp { season: FIRST_SEASON },
    );
    for (player, level) in [(2, 39), (3, 40)] {
        arena.set_player(PlayerId(player), Profile { level, ..profile(player) });
    }
    assert_refused(
        &mut arena,
        |it| it.sign_up(2),
        Refusal::LevelTooLow { level: 39, min_level: 40 },
    );
    arena.run_until(at("03-03 12:00") - Span::from_micros(1)).set_player(PlayerId(2), profile(2));
    assert_eq!(arena.sign_up(3), Ok(Answer::SignedUp { season: FIRST_SEASON, zone: 0 }));
    arena.stall_for(Span::from_micros(1));
    assert_refused(&mut arena, |it| it.sign_up(2), Refusal::SignupClosed { next_season: None });
    arena.until("03-09 00:00").assert_sound();
}

#[test]
fn nothing_shows_before_its_release() {
    let mut arena = Arena::of(80);
    arena.until("03-03 13:09");
    assert_eq!(arena.named("championship.seated").len(), 2);
    assert_eq!(
        (reports(&mut arena, 1), standings(&mut arena, Board::Heaven).leaders),
        (Ok(vec![]), vec![])
    );

    arena.until("03-03 13:15");
    let rounds: Vec<_> =
        reports(&mut arena, 1).unwrap().iter().map(|it| (it.board, it.round)).collect();
    assert_eq!(rounds, [(Board::Heaven, 1), (Board::Heaven, 2)]);
    let heaven = standings(&mut arena, Board::Heaven);
    assert_eq!((heaven.rounds, heaven.leaders.len(), heaven.leaders[0].wins), (2, 32, 2));
    assert_eq!(standings(&mut arena, Board::Earth).leaders, []);
    assert!(arena.bracket(Board::Heaven).rounds.is_empty());

    assert_eq!(arena.until("03-04 15:30").bracket(Board::Earth).rounds.len(), 1);
    assert_eq!(arena.until("03-04 18:00").bracket(Board::Earth).rounds.len(), 2);
}

#[test]
fn reports_expire_30_days_after_the_finals_and_leave_no_records() {
    let mut arena = Arena::of(40);
    let ended = arena.until("03-09 00:00").times("championship.champion")[0];
    arena.run_until(ended + Span::from_days(30) - Span::from_micros(1));
    assert!(!reports(&mut arena, 1).unwrap().is_empty());
    assert_eq!(reports(&mut arena, 41), Err(Refusal::NotAnEntrant));
    arena.stall_for(Span::from_micros(1));
    assert_eq!(reports(&mut arena, 1), Err(Refusal::NoSuchSeason));
    arena.until("04-09 00:00").assert_sound();
    // All that stays is the time before which no season may begin.
    assert_eq!(arena.records().iter().filter(|(part, ..)| *part == "championship").count(), 1);
}

#[test]
fn a_zone_plays_the_same_whoever_plays_elsewhere() {
    let mut crowded = Arena::of(40);
    for player in 41..=90 {
        crowded.set_player(PlayerId(player), Profile { zone: 1, ..profile(player) });
        crowded.sign_up(player).unwrap();
    }
    crowded.until("03-09 00:00").assert_sound();
    let zone_0: Vec<_> =
        crowded.fights().into_iter().filter(|(_, it)| it.contest.zone == 0).collect();
    assert_eq!(zone_0, Arena::of(40).until("03-09 00:00").fights());
    assert_eq!(crowded.named("championship.champion").len(), 4);
}

#[test]
fn weekly_seasons_overlap_and_each_draws_afresh() {
    let mut arena = Arena::new(config(Rules::default(), "0 0 0 ? * MON"));
    arena.enter(1..=20).until("03-08 09:00").enter(1..=20);
    assert_eq!(arena.bracket(Board::Heaven).season, FIRST_SEASON);
    let first =
        arena.bracket(Board::Heaven).rounds[0].iter().map(|it| it.players).collect::<Vec<_>>();
    let second = arena.until("03-16 00:00").bracket(Board::Heaven);
    assert!(second.rounds[0].iter().map(|it| it.players).ne(first));
    assert_eq!(arena.granted(topic::PRIZE).len(), 40);
    arena.assert_sound();
}

#[test]
fn seasons_whose_sign_up_passed_in_an_outage_are_skipped_and_the_next_one_runs() {
    let mut arena = Arena::new(config(Rules::default(), "0 0 0 ? * MON"));
    arena.until("03-07 00:00").crash_for(Span::from_days(11));
    arena.set_player(PlayerId(1), profile(1));
    assert_eq!(
        arena.sign_up(1),
        Err(Refusal::SignupClosed { next_season: Some(at("03-22 00:00")) })
    );
    arena.until("03-23 00:00").assert_sound();
    assert_eq!(arena.times("championship.season_began"), ["03-01 00:00", "03-22 00:00"].map(at));
    assert_eq!(arena.named("championship.season_skipped").len(), 1);
}
