//! Occurrences and hooks through restarts, late timers and clock changes.

use liveops_sim::activity::{ActivityCall, ActivityRefusal, ActivityReply, RowSpec, Rules};
use liveops_sim::events::{ActivityEvent, Event};
use liveops_sim::time::{Span, Zone};

use super::story::{Story, may};

fn in_berlin(boot: &str, row: RowSpec) -> Story {
    let rules = Rules::standard(Zone::named("Europe/Berlin").unwrap());
    Story::with(rules.dates.zone.parse(boot).unwrap(), rules, &[row])
}

fn hook_times(story: &Story) -> Vec<String> {
    let due = |event: &Event| match event {
        Event::Activity(ActivityEvent::Hook { due, .. }) => Some(story.rules.dates.zone.show(*due)),
        _ => None,
    };
    story.rig.entries().iter().filter_map(|entry| due(&entry.event)).collect()
}

#[test]
fn a_restart_resumes_and_a_missed_end_runs_once() {
    let mut story = Story::at("2027-05-01 09:00", may("points"));
    story.until("2027-05-02 00:00").act(1, 7).unwrap();
    story.crash_for("1h").until("2027-05-05 23:59").crash_for("2m").crash_for("1s");
    assert_eq!(story.scores(), [7]);
    assert_eq!(story.wait("7d").steps(), ["started", "ended", "cleared"]);
}

#[test]
fn the_first_boot_joins_a_weekly_window_and_replays_nothing() {
    let weekly =
        RowSpec::new(1, "0 0 0 ? * MON", "0 0 0 ? * MON").with("cron", "start+1h=early;end=wrap");
    let mut story = Story::at("2027-05-05 12:00", weekly);
    assert_eq!(story.until("2027-05-10 00:00").steps(), ["started", "ended", "started", "wrap"]);
}

#[test]
fn a_schedule_goes_on_after_many_missed_windows() {
    let minutely = RowSpec::new(1, "0 * * * * ?", "start+30s").with("cron", "start-5s=lead");
    let mut story = Story::at("2027-05-01 00:00:40", minutely);
    assert_eq!(story.crash_for("400d").wait("21s").steps(), ["skipped", "lead", "started"]);
}

#[test]
fn an_end_that_runs_a_second_late_does_not_swallow_the_next_day() {
    let mut story = Story::at("2027-05-01 12:00", RowSpec::new(1, "0 0 0 * * ?", "59 59 23 * * ?"));
    story.until("2027-05-01 23:59:58").rig.stall_for(Span::from_secs(3));
    assert_eq!(story.wait("1h").steps(), ["started", "ended", "started"]);
}

#[test]
fn requests_go_by_game_time_and_not_by_timers() {
    let mut story = Story::at("2027-05-05 23:59", may("points"));
    story.wait("1s").rig.stall_for(Span::from_secs(59));
    assert_eq!(story.act(1, 1), Err(ActivityRefusal::NotOpen));
}

#[test]
fn nothing_reopens_when_the_clock_steps_back() {
    let mut story = Story::at("2027-05-05 23:00", may("points"));
    story.until("2027-05-06 00:01").rig.step_clock(Span::from_mins(-30));
    assert_eq!(story.crash_for("1s").act(1, 1), Err(ActivityRefusal::NotOpen));
    assert_eq!(story.wait("2h").steps(), ["started", "ended"]);
}

#[test]
fn missed_hooks_run_in_order_unless_declared_otherwise() {
    let hooks = "0 0 12 * * ?=tick;0 0 13 * * ?=refresh;end-3m=countdown;end-3m=last";
    let mut story = Story::at("2027-05-03 00:00", may("").with("cron", hooks));
    story.wait("1h").crash_for("3d");
    assert_eq!(story.steps(), ["started", "tick", "tick", "tick", "refresh", "last", "ended"]);
}

#[test]
fn a_timed_hook_stops_when_the_last_occurrence_is_cleared() {
    let mut story =
        Story::at("2027-05-05 00:00", may("").with("cron", "0 0 12 * * ?=tick").with("keep", "1d"));
    assert_eq!(story.wait("9d").steps(), ["started", "tick", "ended", "tick", "cleared"]);
}

#[test]
fn a_skipped_window_runs_no_hooks() {
    let mut story =
        Story::at("2027-05-01 00:00", may("").with("cron", "start-1h=a;0 0 12 * * ?=b;end=c"));
    assert_eq!(story.crash_for("6d").wait("9d").steps(), ["skipped"]);
}

#[test]
fn a_minutely_hook_started_in_a_repeated_hour_does_not_spin() {
    let row = RowSpec::new(1, "2027-10-30 00:00", "start+3d").with("cron", "0 * * * * ?=tick");
    let mut story = in_berlin("2027-10-31T00:30:30Z", row);
    assert_eq!(story.wait("1h").steps().len(), 1 + 60);
}

#[test]
fn a_daily_hook_keeps_its_local_time_when_the_offset_changes() {
    let row = RowSpec::new(1, "2027-03-27 00:00", "start+5d").with("cron", "0 0 9 * * ?=tick");
    let mut story = in_berlin("2027-03-27 00:00", row);
    assert_eq!(hook_times(story.wait("2d")), ["2027-03-27 09:00:00", "2027-03-28 09:00:00"]);
}

#[test]
fn both_fires_of_a_nearest_weekday_open_a_window() {
    let mut story = Story::at("2027-05-01 00:00", RowSpec::new(1, "0 0 9,21 15W * ?", "start+1h"));
    assert_eq!(story.until("2027-05-15 00:00").steps(), ["started", "ended", "started", "ended"]);
}

#[test]
fn a_long_catch_up_is_sliced_and_requests_are_told_so() {
    let mut story = Story::at("2027-05-01 10:00", may("").with("cron", "* * * * * ?=tick"));
    story.wait("0s").rig.crash_for(Span::from_hours(3));
    let list = ActivityCall::List { after: None };
    assert_eq!(story.call(list.clone()), Err(ActivityRefusal::CatchingUp));
    let commits = story.rig.commits();
    assert_eq!(story.wait("0s").steps().len(), 2 + 3 * 3_600);
    assert!(story.rig.commits() - commits > 20);
    assert!(matches!(story.call(list), Ok(ActivityReply::List { open, .. }) if open.len() == 1));
}

#[test]
fn clearing_leaves_no_records_behind() {
    let daily =
        RowSpec::new(1, "0 0 9 * * ?", "start+1h").with("type", "points").with("keep", "1h");
    let mut story = Story::at("2027-05-01 09:30", daily.with("rewards", "1:1=gem*1"));
    let mut records_after_a_day = || {
        story.act(1, 1).unwrap();
        story.wait("1d").rig.records().iter().count()
    };
    assert_eq!(records_after_a_day(), records_after_a_day());
}
