use serde_json::{Value, json};

use super::{Served, desk};
use crate::support::{Desk, HEAD, in_project};

fn count(report: &Value, histogram: &str) -> u64 {
    let found = report["histograms"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == histogram)
        .expect(histogram);
    assert_eq!(found["clock"], "real");
    found["count"].as_u64().unwrap()
}

#[test]
fn a_season_with_kills_holds_and_its_database_replays_to_the_same_digest() {
    let desk = Desk::new();
    let smoke = in_project("sims/load-smoke.toml");
    let report = desk
        .run(&[
            "load",
            &smoke,
            "--seed",
            "1",
            "--set",
            "players.count=40",
            "--set",
            "load.lasts=10s",
            "--out",
            "out",
            "--json",
        ])
        .exits(0)
        .json();
    assert!(report["live"]["kills"].as_u64().unwrap() >= 3 && count(&report, "request.claim") > 0);
    let replayed = desk.run(&["replay", "out/server.db", "--json"]).exits(0).json();
    assert_eq!(replayed["digest"], report["digest"]);
    assert_eq!(replayed["histograms"][0]["clock"], "virtual", "its clock ran faster than ours");
    assert!(!desk.read("reports/server-replay/report.html").contains("not calibrated"));
}

#[test]
fn a_load_test_writes_times_that_a_scenario_can_include() {
    let desk = Desk::new();
    desk.write(
        "s.toml",
        format!(
            "{}players = {{ count = 500, rate = 100, visits_per_day = 0 }}",
            HEAD.replace("'1d'", "'2s'")
        ),
    );
    let report =
        desk.run(&["load", "s.toml", "--seed", "1", "--out", "out", "--json"]).exits(0).json();
    desk.write("sim.toml", format!("include = ['out/calibration.toml']\n{}", desk.read("s.toml")));
    let simulated = desk.run(&["run", "sim.toml", "--seed", "1", "--json"]).exits(0).json();
    let logins = simulated["histograms"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == "request.login")
        .unwrap();
    // The same players come; the simulator stops with the last of them still in flight.
    assert!(
        (0..30).contains(&(count(&report, "request.login") - logins["count"].as_u64().unwrap()))
    );
    assert!(desk.read("out/calibration.toml").contains("calibrated = true"));
    desk.run(&["load", "s.toml", "--set", "duration=100ms", "--out", "out"]).exits(0);
}

#[test]
fn a_load_test_harms_no_server_that_is_in_use() {
    let desk = desk();
    let server = Served::start(&desk);
    desk.write(
        "load.toml",
        format!("{}players = {{ count = 5, rate = 50 }}", HEAD.replace("'1d'", "'1s'")),
    );
    desk.run(&["load", "load.toml", "--out", "."]).exits(2).says("a load test did not make it");

    let url = format!("http://{}", server.address);
    let at_target = [
        "load",
        "load.toml",
        "--target",
        &url,
        "--token-file",
        "server.db.operator-token",
        "--json",
    ];
    assert!(count(&desk.run(&at_target).exits(0).json(), "request.login") > 20);
    server.call("server/status", json!({})).is(200, "\"players\":5");
    desk.run(&at_target).exits(2).says("has 5 players");
}

#[test]
fn an_edit_at_the_very_start_is_judged_after_the_boot() {
    let rest = "activity = [{ id = 1, start = '2027-04-01 00:00', end = '2027-06-01 00:00' }]\n\
        at = [{ time = '2027-05-01 00:00', do = 'edit', activity = 1, set = { name = 'x' } }]\nload.lasts = '1s'";
    let desk = Desk::new();
    let report = desk
        .write("s.toml", format!("{HEAD}{rest}"))
        .run(&["load", "s.toml", "--json"])
        .exits(0)
        .json();
    assert_eq!(count(&report, "request.edit"), 1);
}

#[test]
fn a_server_may_refuse_an_edit_to_a_type_that_it_does_not_know() {
    let desk = Desk::new();
    desk.write(
        "typo.toml",
        "timezone = 'UTC'\nstart = '2027-03-01 00:00'\nduration = '2s'\nseed = 1\n\
         activity = [{ id = 1, type = 'points', start = '0 0 8 * * ?', end = 'start+12h' }]\n\
         at = [{ time = '2027-03-01 00:00:00.5', do = 'edit', activity = 1, set = { type = 'pionts' } }]",
    );
    desk.run(&["load", "typo.toml", "--trace", "t.jsonl"]).exits(0);
    assert!(desk.read("t.jsonl").contains("activity.edit_refused"));
}
