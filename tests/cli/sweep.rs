use std::process::Stdio;

use serde_json::Value;

use crate::support::{Desk, Ran, in_project};

const SCENARIO: &str = "timezone = 'UTC'\nstart = '2027-05-01 00:00'\nduration = '2d'\n\
    activity = [{ id = 1, start = '2027-05-01 06:00', end = '2027-05-02 06:00' }]\n\
    design.scheduler = ['A2']\nplayers.count = 5\nfaults.profile = 'harsh'\n[swarm]";

fn sweep(desk: &Desk, more: &[&str]) -> Ran {
    desk.write("s.toml", SCENARIO)
        .run(&[&["sweep", "s.toml", "--seeds", "0..12", "--json"], more].concat())
}

/// The report, with each incident's text in place of its path.
fn result(desk: &Desk, ran: Ran) -> Value {
    let mut report = ran.exits(1).json();
    for failure in report["failures"].as_array_mut().unwrap() {
        failure["incident"] = desk.read(failure["incident"].as_str().unwrap()).into();
    }
    report
}

#[test]
fn jobs_and_shards_do_not_change_the_result() {
    let desk = Desk::new();
    let whole = result(&desk, sweep(&desk, &["--jobs", "1", "--out", "one"]));
    assert_eq!(whole["seeds"], 12);
    assert_eq!(result(&desk, sweep(&desk, &["--jobs", "5", "--out", "five"])), whole);
    for shard in ["0", "1", "2"] {
        sweep(&desk, &["--shard", &format!("{shard}/3"), "--out", shard]);
    }
    std::fs::rename(desk.path("0"), desk.path("moved")).unwrap();
    assert_eq!(
        result(&desk, desk.run(&["merge", "2", "moved", "1", "--out", "all", "--json"])),
        whole
    );

    desk.run(&["merge", "moved", "2"]).exits(2).says("shard 1/3 is missing");
    desk.run(&["merge", "moved", "1"]).exits(2).says("shard 2/3 is missing");
    desk.run(&["merge", "moved", "1", "1", "2"]).exits(2).says("shard 1/3 is repeated");
    sweep(&desk, &["--shard", "1/3", "--out", "other", "--set", "players.count=6"]);
    desk.run(&["merge", "moved", "other", "2"]).exits(2).says("differ in their scenario");
    desk.run(&["merge", "moved", "one", "2"]).exits(2).says("number of shards");
}

#[test]
fn a_failure_is_reproduced_by_its_seed_and_told_by_its_incident() {
    let desk = Desk::new();
    let report = sweep(&desk, &[]).exits(1).json();
    let failure = &report["failures"][0];
    let (invariant, incident) =
        (failure["invariant"].as_str().unwrap(), failure["incident"].as_str().unwrap());
    desk.run(&["run", "s.toml", "--seed", &failure["seed"].to_string()]).exits(1).says(invariant);

    let told = desk
        .run(&["replay", incident])
        .exits(1)
        .says("activity.started activity=1")
        .says(&format!("{invariant} is broken"));
    assert!(!told.err.contains("digest"));
    desk.run(&["explain", incident]).exits(0).says("Activity 1 is open");
    desk.run(&["replay", incident, "--set", "design.scheduler=standard"]).exits(0);
    desk.run(&["replay", incident, "--until", "2027-05-01 05:00"]).exits(0);
    desk.write("changed.toml", desk.read(incident).replace("digest = \"", "digest = \"0"));
    desk.run(&["replay", "changed.toml"]).exits(1).says("the build or the file has changed");
}

#[test]
fn ctrl_c_keeps_what_was_found() {
    let desk = Desk::new();
    let mut command = desk.write("s.toml", SCENARIO).command(&[
        "sweep",
        "s.toml",
        "--seeds",
        "0..1000000000",
        "--out",
        "out",
        "--json",
    ]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !desk.path("out").exists() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::thread::sleep(std::time::Duration::from_secs(1));
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&child),
        rustix::process::Signal::INT,
    )
    .unwrap();
    let report = result(&desk, child.wait_with_output().unwrap().into());
    assert_eq!(report["interrupted"], true);
    desk.run(&["merge", "out"]).exits(2).says("interrupted");
}

#[test]
fn a_timed_sweep_reports_the_seeds_that_it_ran_and_what_it_never_reached() {
    let desk = Desk::new();
    let ran = desk.run(&[
        "sweep",
        &in_project("sims/hunt.toml"),
        "--for",
        "1ms",
        "--jobs",
        "1",
        "--set",
        "faults.profile=none",
    ]);
    ran.exits(0).says("markers never reached").says("  crash between commit and delivery");
}
