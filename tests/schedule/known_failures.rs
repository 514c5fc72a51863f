//! Failures that have been reported against other schedulers.

use liveops_sim::schedule::Fire;
use liveops_sim::time::{Span, Time};

use super::{at, fires, schedule, zoned};

#[test]
fn an_end_at_23_59_59_that_runs_late_does_not_swallow_the_next_day() {
    let dates = zoned("Asia/Shanghai");
    let (start, end) = (schedule("0 0 0 * * ?"), schedule("59 59 23 * * ?"));
    let late = at("2027-05-02 00:00:00.5", &dates);
    let ended = end.previous(late, &dates).time().unwrap();
    assert_eq!(ended, at("2027-05-01 23:59:59", &dates));
    assert_eq!(start.at_or_after(ended, &dates), Fire::At(at("2027-05-02 00:00", &dates)));
}

#[test]
fn a_schedule_goes_on_after_any_number_of_missed_fires() {
    let (dates, every_second) = (zoned("Europe/Berlin"), schedule("* * * * * ?"));
    let (down, up) = (at("2027-01-01 00:00", &dates), at("2027-01-03 00:00", &dates));
    assert_eq!(every_second.fires(down, &dates).take_while(|&fire| fire <= up).count(), 172_800);
    let decades_later = at("2077-01-01 00:00", &dates);
    assert_eq!(
        every_second.previous(decades_later, &dates).time(),
        Some(decades_later - Span::from_secs(1))
    );
}

#[test]
fn a_minutely_job_started_in_a_repeated_hour_moves_on_a_minute_at_a_time() {
    let dates = zoned("America/New_York");
    for start in ["2027-11-07T01:30:00-04:00", "2027-11-07T01:30:00-05:00"] {
        let start = at(start, &dates);
        let fires: Vec<Time> = schedule("0 * * * * ?").fires(start, &dates).take(120).collect();
        assert_eq!(fires, (1..=120).map(|n| start + Span::from_mins(n)).collect::<Vec<_>>());
    }
}

#[test]
fn a_daily_job_does_not_keep_the_offset_it_was_created_with() {
    let dates = zoned("Europe/Berlin");
    for winter in ["2027-03-27 00:00", "2151-03-27 00:00"] {
        let daily = schedule("0 0 9 * * ?");
        let fires = daily.fires(at(winter, &dates), &dates).take(2);
        let in_utc: Vec<String> = fires.map(|fire| fire.to_string()[11..16].to_owned()).collect();
        assert_eq!(in_utc, ["08:00", "07:00"]);
    }
}

#[test]
fn a_nearest_weekday_keeps_its_morning_fire() {
    // 15 May 2027 is a Saturday.
    assert_eq!(
        fires("0 0 9,21 15W * ?", &zoned("UTC"), "2027-05-13 12:00", 4),
        [
            "2027-05-14 09:00:00",
            "2027-05-14 21:00:00",
            "2027-06-15 09:00:00",
            "2027-06-15 21:00:00"
        ]
    );
}

#[test]
fn a_weekday_near_a_day_that_the_month_lacks_does_not_fire() {
    let utc = zoned("UTC");
    assert_eq!(fires("0 0 0 31W * ?", &utc, "2027-04-01", 1), ["2027-05-31 00:00:00"]);
    assert_eq!(fires("0 0 0 L-30W * ?", &utc, "2027-03-10", 1), ["2027-05-03 00:00:00"]);
}

#[test]
fn names_keep_their_step() {
    assert_eq!(schedule("0 0 0 1 JAN/3 ?"), schedule("0 0 0 1 1,4,7,10 ?"));
    assert_eq!(schedule("0 0 0 ? * MON-FRI/2"), schedule("0 0 0 ? * MON,WED,FRI"));
}
