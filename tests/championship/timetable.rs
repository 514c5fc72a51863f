//! When things happen, and how an operator changes that.

use std::sync::Arc;

use super::battles::stronger_wins;
use super::support::*;

fn sweeps() -> Arena {
    let mut arena = Arena::new(small().with_battle(Arc::new(stronger_wins())));
    arena.enter(1..=4);
    arena
}

#[test]
fn a_season_runs_to_the_standard_timetable() {
    let mut arena = Arena::of(70);
    arena.until("03-09 00:00").assert_sound();
    assert_eq!(arena.times("championship.signup_closed"), [at("03-03 12:00")]);
    assert_eq!(arena.times("championship.seated"), [at("03-03 13:00"); 2]);
    assert_eq!(arena.times("championship.released")[..2], [at("03-03 13:10"), at("03-03 13:15")]);
    let daily =
        |time: &str| (4..=8).map(|day| at(&format!("03-0{day} {time}"))).collect::<Vec<_>>();
    assert_eq!(arena.times("championship.reminded"), daily("13:00"));
    let games = arena.game_times();
    assert!(
        [daily("14:00"), daily("15:00"), daily("16:00")]
            .concat()
            .iter()
            .all(|it| games.contains(it))
    );
    assert_eq!(arena.times("reward.granted"), [*games.last().unwrap(); 70]);
    assert_eq!(arena.named("mail.delivered").len(), 70 + 64 + 32 + 16 + 8 + 4);

    let champion = arena.bracket(Board::Heaven).champion.unwrap();
    let last = serde_json::to_value(arena.named("announcement.delivered").last()).unwrap();
    assert_eq!(last["text"], format!("name{champion} of s1 is the Heaven champion."));
}

#[test]
fn a_game_up_to_15_minutes_late_is_played_and_the_next_is_on_the_hour() {
    let mut arena = sweeps();
    arena.until("03-04 13:59").crash_for(Span::from_mins(16));
    arena.until("03-05 00:00").assert_sound();
    assert_eq!(arena.game_times(), ["03-04 14:15", "03-04 15:00", "03-04 16:00"].map(at));
}

#[test]
fn a_game_later_than_that_resumes_after_a_reminder_and_a_grace() {
    let mut arena = sweeps();
    arena.until("03-04 14:59").crash_for(Span::from_mins(151));
    arena.until("03-05 00:00").assert_sound();
    assert_eq!(arena.game_times(), ["03-04 14:00", "03-04 17:45", "03-04 18:45"].map(at));
    assert_eq!(arena.times("mail.delivered")[8..], [at("03-04 17:30"); 4]);
}

#[test]
fn the_cup_waits_for_the_last_release() {
    let mut arena = sweeps();
    arena
        .reschedule(&[
            (Step::Reminder(1), "open day 3 13:11"),
            (Step::Round(1), "open day 3 13:12"),
        ])
        .unwrap();
    arena.until("03-06 00:00").assert_sound();
    assert_eq!(arena.times("championship.released"), ["03-03 13:10", "03-03 13:15"].map(at));
    assert_eq!(arena.game_times()[0], at("03-03 13:30"));
}

#[test]
fn snapshots_are_as_of_the_due_time_however_late_the_timer() {
    let grow = |arena: &mut Arena, to| {
        arena.set_player(PlayerId(9), Profile { snapshot: power(to), ..profile(9) });
    };
    let mut arena = Arena::new(small());
    grow(arena.enter(1..=9).until("03-03 12:59"), 900_000);
    arena.stall_for(Span::from_mins(1));
    grow(&mut arena, 1);
    grow(&mut arena, 800_000);
    arena.crash_for(Span::from_mins(1));
    arena.until("03-04 13:59").stall_for(Span::from_mins(5));
    grow(&mut arena, 700_000);
    arena.until("03-04 15:30").assert_sound();

    let mut powers: Vec<_> = (arena.fights().iter())
        .flat_map(|(_, it)| [(it.a, it.stage, it.a_power), (it.b, it.stage, it.b_power)])
        .filter_map(|(player, stage, power)| (player == PlayerId(9)).then_some((stage, power)))
        .collect();
    powers.dedup();
    assert_eq!(powers, [(Stage::Qualifier, 900_000), (Stage::Cup, 800_000), (Stage::Cup, 700_000)]);
}

#[test]
fn a_moved_step_stays_moved_after_a_restart() {
    let mut arena = sweeps();
    let moves = [(Step::SignupCloses, "start+1d"), (Step::Qualifier, "0 0 6 * * ?")];
    arena.reschedule(&moves).unwrap();
    arena.crash_for(Span::from_mins(1));
    arena.until("03-03 00:00").assert_sound();
    assert_eq!(arena.times("championship.seated"), [at("03-02 06:00"); 2]);
}

#[test]
fn a_bad_edit_is_refused_whole() {
    let mut arena = sweeps();
    let before = arena.until("03-03 12:30").call(Call::Dates { season: None });
    let fine = (Step::Round(2), "open day 5 20:00");
    let mut refusal = |step, text| arena.reschedule(&[fine, (step, text)]).unwrap_err();
    let (step, due) = (Step::SignupCloses, at("03-03 12:00"));
    assert_eq!(refusal(step, "open day 3 12:45"), Refusal::StepHasRun { step, due });
    let (step, due) = (Step::Qualifier, at("03-03 12:30"));
    assert_eq!(refusal(step, "open day 3 12:30"), Refusal::InThePast { step, due });
    for (step, text, cause) in [
        (Step::Qualifier, "open day 3 14:00", "which is not after qualifier"),
        (Step::Round(3), "open day 9 14:00", "the cup has 2 rounds"),
        (Step::Begins, "@daily", "this season has begun"),
        (Step::Reports, "merge day 1 12:00", "never fires"),
        (Step::Reports, "2027-03-04", "ambiguous"),
    ] {
        let message = refusal(step, text).to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(arena.call(Call::Dates { season: None }), before);
    arena.assert_sound();
}

#[test]
fn an_edit_to_the_same_time_does_nothing_even_if_the_step_has_run() {
    let mut arena = sweeps();
    let commits = arena.until("03-03 12:30").commits();
    arena.reschedule(&[(Step::SignupCloses, "2027-03-03 12:00")]).unwrap();
    assert_eq!(arena.commits(), commits);
}

#[test]
fn an_edit_of_the_timetable_leaves_the_running_season_alone() {
    let mut arena = sweeps();
    let steps = [(Step::Begins, "2027-03-10".into()), (Step::Qualifier, "open day 3 12:30".into())];
    arena.call(Call::EditTimetable { steps: steps.into() }).unwrap();
    arena.crash_for(Span::from_mins(1));
    arena.until("03-10 08:00").enter(1..=2).until("03-13 00:00").assert_sound();
    assert_eq!(arena.times("championship.seated")[1..3], ["03-03 13:00", "03-12 12:30"].map(at));
}
