//! Valid rows that are probably mistakes.

use liveops_sim::activity::Rules;
use liveops_sim::input::table::{Listing, Scope, Table};
use liveops_sim::time::Zone;

use super::{assert_like, lines};

/// The warnings for `start,end,cron,type`, in Berlin from March 2027.
fn warnings(row: &str) -> Vec<String> {
    let rules = Rules::standard(Zone::named("Europe/Berlin").unwrap());
    let table =
        Table::parse(format!("id,start,end,cron,type\n1,{row}").as_bytes(), &rules).unwrap();
    let [from, until] =
        ["2027-03-01", "2028-01-01"].map(|day| rules.dates.zone.parse(day).unwrap());
    lines(&Listing::new(&table, None, Scope { from, until, limit: 3 }, &rules.dates).warnings)
}

#[test]
fn ordinary_rows_earn_none() {
    for row in [
        "2027-05-01,start+5d,start-1h=prepare;end+7d=last;0 0 5 * * ?=refresh,sign_in",
        "2027-02-20,2027-03-10 0:00,2027-02-19 20:00=teaser;merge day 1 0:00=gift",
        "0 0 0 ? * MON,0 0 0 ? * MON",
        "0 0 22 ? * FRI,0 0 4 ? * SAT",
        "0 0 0 1 * ?,59 59 23 L * ?",
        "0 0 * * * ?,0 30 * * * ?",
        "open day 1 10:00,59 59 23 7 *",
        "2030-01-01,start+1d",
    ] {
        assert_like(warnings(row), &[]);
    }
}

#[test]
fn a_row_wholly_in_the_past() {
    assert_like(
        warnings("2026-05-01,start+5d,end-3m=countdown"),
        &["(end): ...wholly in the past"],
    );
}

#[test]
fn start_and_end_with_different_periods() {
    assert_like(warnings("@daily,0 0 12 ? * SUN"), &["different periods: the start at 2027-03-02"]);
    assert_like(
        warnings("0 0 0 ? * SAT,0 0 12 * * ?"),
        &["different periods: the end at 2027-03-07"],
    );
    assert_like(warnings("0 0 0 1 5 ? 2027,0 0 0 6 5 ?"), &["different periods: ...only once"]);
    assert_like(warnings("0 0 0 1 5 ?,0 0 0 6 5 ? 2027"), &["different periods: ...one window"]);
}

#[test]
fn a_hook_that_can_never_fire() {
    let hook = |hook: &str| warnings(&format!("2027-05-01,start+5d,{hook}=x"));
    assert_like(hook("0 0 0 30 2 ?"), &["(cron): hook \"x\": it can never fire: no day"]);
    assert_like(hook("2026-05-03 12:00"), &["never fire again: its last time was 2026-05-03"]);
    for late in ["2027-06-01", "end+8d", "start+13d"] {
        assert_like(hook(late), &["never fire: ...cleared"]);
    }
}

#[test]
fn a_time_moved_by_daylight_saving() {
    let skipped = "skips 2027-03-28 02:30:00, so this time moves to 2027-03-28 03:00:00";
    assert_like(warnings("0 30 2 ? * SUN,start+1h"), &[&format!("(start): ...{skipped}")]);
    assert_like(warnings("0 30 2 ? * SAT,start+1d"), &[&format!("(end): ...{skipped}")]);
    assert_like(
        warnings("2027-10-30,2027-11-01 2:15,end-1d=x"),
        &["(cron): ...repeats 2027-10-31 02:15"],
    );
}

#[test]
fn days_since_opening_that_are_also_unix_cron() {
    assert_like(warnings("0 0 10 1 *,start+1d"), &["(start): ...Unix cron (at 00:00 on the 10th"]);
}

#[test]
fn an_unknown_type() {
    assert_like(
        warnings("@daily,start+1h,,lottery"),
        &["(type): ...\"lottery\"...generic handler"],
    );
}
