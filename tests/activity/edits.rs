//! Hot edits.

use liveops_sim::activity::{
    ActivityCall, ActivityRefusal as Refusal, ActivityReply, Edit, Effect, RowSpec,
};

use super::story::{ID, Story, may};

fn running() -> Story {
    let row = may("points").with("cron", "end-1h=warn").with("rewards", "1:5=gem*1");
    let mut story = Story::at("2027-05-02 00:00", row);
    story.act(1, 7).unwrap();
    story
}

#[test]
fn extending_carries_on_and_a_fired_hook_does_not_fire_again() {
    let mut story = running();
    let end = story.until("2027-05-05 23:30").time("2027-05-09 00:00");
    assert_eq!(story.set("end", "2027-05-09 00:00"), Ok(vec![Effect::CarriesOn { end }]));
    assert_eq!(story.crash_for("1m").until("2027-05-08 23:59").steps(), ["started", "warn"]);
    assert_eq!(story.scores(), [7]);
}

#[test]
fn ending_needs_confirmation_and_a_mistake_leaves_the_schedule_running() {
    let mut story = running();
    assert_eq!(story.set("end", "2027-05-01 12:00"), Err(Refusal::WouldEnd { activity: ID }));
    assert_eq!(
        story.edit(Edit::Remove { activity: ID }, false),
        Err(Refusal::WouldEnd { activity: ID })
    );
    for (column, cell) in [("end", "2027-05-32 00:00"), ("ends", "start+1d"), ("id", "2")] {
        assert!(matches!(story.set(column, cell), Err(Refusal::BadRow { .. })));
    }
    assert_eq!(story.until("2027-05-06 00:00").steps(), ["started", "warn", "ended"]);
}

#[test]
fn an_edit_to_the_same_value_does_nothing_and_loses_no_pending_run() {
    let mut story = running();
    let commits = story.until("2027-05-05 22:59:59").rig.commits();
    assert_eq!(story.set("end", "2027-05-06 00:00"), Ok(vec![]));
    assert_eq!(story.rig.commits(), commits);
    assert_eq!(story.wait("2h").steps(), ["started", "warn", "ended"]);
}

#[test]
fn an_ended_window_is_spent_until_it_is_reopened_with_its_claims() {
    let mut story = running();
    story.claim(1, "1").unwrap();
    let spent = story.until("2027-05-07 00:00").set("end", "2027-05-09 00:00");
    assert_eq!(spent, Ok(vec![Effect::Spent { next: None }]));
    story.edit(Edit::Reopen { activity: ID, end: None }, false).unwrap();
    assert!(matches!(story.claim(1, "1"), Ok(ActivityReply::Claimed { repeated: true, .. })));
    assert_eq!(story.wait("2d").steps(), ["started", "warn", "ended", "reopened", "ended"]);
}

#[test]
fn a_reused_row_starts_clean() {
    let mut story = running();
    story.claim(1, "1").unwrap();
    let set =
        [("start".into(), "2027-05-08 00:00".into()), ("end".into(), "start+1d".into())].into();
    story.until("2027-05-07 00:00").edit(Edit::Change { activity: ID, set }, false).unwrap();
    story.until("2027-05-08 01:00").act(1, 5).unwrap();
    story.claim(1, "1").unwrap();
    assert_eq!(story.scores(), [7, 5]);
    assert_eq!(story.granted(), ["1:gem*1", "1:gem*1"]);
}

#[test]
fn a_moved_end_leaves_the_row_alone_and_survives_a_new_name() {
    let mut story = Story::at("2027-05-01 09:30", RowSpec::new(1, "0 0 9 * * ?", "start+1h"));
    let end = story.time("2027-05-01 18:00");
    story.edit(Edit::MoveEnd { activity: ID, end }, false).unwrap();
    assert_eq!(story.set("name", "Longer"), Ok(vec![Effect::CarriesOn { end }]));
    assert_eq!(story.until("2027-05-02 10:00").steps(), ["started", "ended", "started", "ended"]);
}

#[test]
fn opening_early_takes_the_place_of_the_next_window() {
    let mut story = Story::at("2027-04-30 00:00", may("").with("cron", "start-1h=prepare"));
    story.wait("2h").edit(Edit::OpenNow { activity: ID, end: None }, false).unwrap();
    assert_eq!(story.until("2027-05-07 00:00").steps(), ["prepare", "started", "ended"]);
}

#[test]
fn a_reload_is_whole_or_not_at_all() {
    let mut story = running();
    story.wait("2h");
    let second = RowSpec::new(2, "2027-05-01 00:00", "start+9d");
    let rows = vec![second.clone(), RowSpec::new(3, "soon", "start+1d")];
    assert!(matches!(story.edit(Edit::Reload { rows }, true), Err(Refusal::BadRow { .. })));
    assert_eq!(story.steps(), ["started"]);
    story.edit(Edit::Reload { rows: vec![second] }, true).unwrap();
    assert_eq!(story.crash_for("1h").steps(), ["started", "warn", "ended", "started"]);
}

#[test]
fn a_merge_date_wakes_the_rows_that_wait_for_it() {
    let mut story = Story::at("2027-05-01 00:00", RowSpec::new(1, "merge day 1 12:00", "start+1d"));
    for day in ["2027-05-02 06:00", "2027-05-09 06:00"] {
        let merged = story.until(day).time(day);
        story.edit(Edit::SetMerge { merged }, false).unwrap();
        story.crash_for("1m");
    }
    assert_eq!(story.wait("7h").steps(), ["started", "ended", "started"]);
}

#[test]
fn a_preview_changes_nothing_and_a_repeated_edit_applies_once() {
    let mut story = Story::at("2027-05-01 09:30", RowSpec::new(1, "0 0 9 * * ?", "start+1h"));
    let edit = Edit::CloseNow { activity: ID };
    let Ok(ActivityReply::Previewed { changes, .. }) =
        story.call(ActivityCall::Preview { edit: edit.clone() })
    else {
        panic!("no preview");
    };
    let close = ActivityCall::Edit { key: "k".into(), edit, confirm_end: false };
    let reply = |repeated| Ok(ActivityReply::Edited { repeated, changes: changes.clone() });
    assert_eq!(story.call(close.clone()), reply(false));
    assert_eq!(story.crash_for("1d").call(close), reply(true));
    let other = ActivityCall::Edit {
        key: "k".into(),
        edit: Edit::cell(1, "name", "x"),
        confirm_end: false,
    };
    assert_eq!(story.call(other), Err(Refusal::KeyReused));
    assert_eq!(story.steps(), ["started", "ended", "started"]);
}

#[test]
fn an_order_id_used_for_another_payment_is_refused_and_not_taken_for_a_repeat() {
    let mut story = Story::at("2027-05-02 00:00", may("recharge"));
    story.recharge("o", 10, "2027-05-01 12:00").unwrap();
    assert_eq!(
        story.crash_for("1s").recharge("o", 500, "2027-05-01 12:00"),
        Err(Refusal::KeyReused)
    );
    let (player, paid) = (liveops_sim::events::PlayerId(2), story.time("2027-05-01 12:00"));
    assert_eq!(
        story.call(ActivityCall::Recharge { player, order: "o".into(), amount: 10, paid }),
        Err(Refusal::KeyReused)
    );
    story.recharge("o", 10, "2027-05-01 12:00").unwrap();
    assert_eq!(story.scores(), [10]);
}

#[test]
fn refusing_a_true_repeat_of_an_order_breaks_an_invariant() {
    use liveops_sim::events::activity::{ActivityEvent, Exchange};
    use liveops_sim::events::{Entry, PlayerId};

    let mut story = Story::at("2027-05-02 00:00", may("recharge"));
    story.recharge("o", 10, "2027-05-01 12:00").unwrap();
    let (mut history, now) = (story.trace(), story.time("2027-05-02 00:00"));
    let call =
        ActivityCall::Recharge { player: PlayerId(1), order: "o".into(), amount: 10, paid: now };
    let exchange = Exchange { sent: now, call, outcome: Err(Refusal::KeyReused) };
    history.push(Entry::outside(now, ActivityEvent::from(exchange)));
    assert_eq!(story.judge(&history).broken(), ["activity.answers_true"]);
}
