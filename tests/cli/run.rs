use serde_json::Value;

use crate::support::{Desk, HEAD, Ran, in_project};

fn small_week(desk: &Desk, more: &[&str]) -> std::process::Command {
    let week = in_project("sims/launch-week.toml");
    desk.command(&[&["run", &week, "--set", "players.count=120", "--json"], more].concat())
}

fn report(command: &mut std::process::Command) -> Value {
    Ran::from(command.output().unwrap()).exits(0).json()
}

#[test]
fn a_seed_gives_one_digest_in_any_process_zone_and_locale() {
    let desk = Desk::new();
    let digest = |more: &[&str], zone, locale| {
        report(small_week(&desk, more).env("TZ", zone).env("LANG", locale).env("LC_ALL", locale))["digest"].clone()
    };
    let first = digest(&["--seed", "7"], "UTC", "C");
    assert_eq!(
        digest(&["--seed", "7", "--trace", "t.jsonl"], "America/St_Johns", "tr_TR.UTF-8"),
        first
    );
    assert_ne!(digest(&["--seed", "8"], "UTC", "C"), first);
}

#[test]
fn the_report_and_the_trace_keep_the_contract() {
    let desk = Desk::new();
    let printed =
        report(&mut small_week(&desk, &["--seed", "7", "--out", "out", "--trace", "out/t.jsonl"]));
    assert_eq!(printed, serde_json::from_str::<Value>(&desk.read("out/report.json")).unwrap());
    assert_eq!(
        (&printed["format"], &printed["ok"], &printed["seed"]),
        (&1.into(), &true.into(), &7.into())
    );
    for name in ["request.signup", "request.claim", "trigger.activity", "server.recovery"] {
        let histogram = printed["histograms"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == name)
            .expect(name);
        let value = |key: &str| histogram[key].as_u64().unwrap();
        assert!(
            histogram["clock"] == "virtual"
                && value("count") > 0
                && value("p50_us") <= value("p99_us")
                && value("p99_us") <= value("max_us")
        );
    }

    let trace: Vec<Value> =
        desk.read("out/t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let contract: [(&str, &[&str]); 10] = [
        ("server.started", &["clock"]),
        ("server.crashed", &[]),
        ("activity.started", &["clock", "activity", "occurrence", "start", "end"]),
        ("activity.hook", &["activity", "hook", "due"]),
        ("activity.edited", &["activity"]),
        ("championship.signed_up", &["player", "level"]),
        ("championship.fight", &["board", "stage", "round", "game", "a", "b", "winner"]),
        ("championship.seated", &["board", "slots"]),
        ("championship.champion", &["board", "player"]),
        ("reward.granted", &["player", "key", "items", "source"]),
    ];
    for (event, fields) in contract {
        let line = trace.iter().find(|line| line["event"] == event).expect(event);
        assert!(
            line["at"].as_str().unwrap().ends_with('Z')
                && fields.iter().all(|field| !line[field].is_null()),
            "{line}"
        );
    }
}

#[test]
fn without_a_seed_it_draws_one_prints_it_and_writes_under_reports() {
    let desk = Desk::new();
    let ran = desk.write("day.toml", HEAD).run(&["run", "day.toml"]).exits(0);
    let seed = ran.out.lines().find_map(|line| line.strip_prefix("seed")).unwrap().trim();
    assert!(desk.read(&format!("reports/day-{seed}/report.json")).contains(seed));
    desk.write("day.toml", format!("seed = 41\n{HEAD}"));
    assert_eq!(desk.run(&["run", "day.toml", "--json"]).json()["seed"], 41);
}

#[test]
fn a_scenario_saved_on_windows_or_with_native_dates_runs_the_same() {
    let desk = Desk::new();
    let digest = |bytes: Vec<u8>| {
        desk.write("s.toml", bytes).run(&["run", "s.toml", "--seed", "1", "--json"]).exits(0).json()
            ["digest"]
            .clone()
    };
    let clean = format!("{HEAD}players.count = 5\n");
    let expected = digest(clean.clone().into());
    assert_eq!(digest(format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()), expected);
    assert_eq!(
        digest(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        expected
    );
    assert_eq!(digest(clean.replace("'2027-05-01 00:00'", "2027-05-01 00:00:00").into()), expected);
    assert_eq!(
        digest(clean.replace("2027-05-01 00:00", "2027/5/1").replace("'1d'", "'24 Hours'").into()),
        expected
    );
}

#[test]
fn a_scenarios_own_keys_win_over_those_it_includes() {
    let desk = Desk::new();
    desk.write("base.toml", format!("{HEAD}seed = 3\nplayers.count = 5"))
        .write("s.toml", "include = ['base.toml']\nplayers.count = 9");
    let report = desk.run(&["run", "s.toml", "--json"]).exits(0).json();
    assert_eq!((&report["seed"], &report["players"]), (&3.into(), &9.into()));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Ran::from(
        desk.write("day.toml", HEAD).command(&["run", "day.toml"]).stdout(writer).output().unwrap(),
    )
    .exits(0);
}
