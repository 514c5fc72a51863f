//! A wrong scenario gets its file, line, cause and a suggestion, and exit status 2.

use crate::support::{Desk, HEAD};

#[test]
fn mistakes_are_located_and_explained() {
    let cases = [
        ("[playres]\ncount = 1", "s.toml:4: playres: unknown key", "did you mean `players`?"),
        ("[players]\n\ncuont = 1", "s.toml:6: players.cuont: unknown key", "did you mean `count`?"),
        ("[players]\ncount = -1", "s.toml:5: players.count:", "a whole number from 0"),
        (
            "[players]\ncount = 4000000000",
            "s.toml:5: players.count:",
            "the limits are 0 and 5000000",
        ),
        (
            "[players]\ncount = 5000000\nvisits_per_day = 999",
            "s.toml:5: players.count:",
            "over the limit",
        ),
        ("[players]\nlevels = [80, 30]", "s.toml:5: players.levels:", "[lowest, highest]"),
        ("[players]\nrush_share = nan", "s.toml:5: players.rush_share:", "out of range"),
        ("[faults]\nprofile = 'hrash'", "s.toml:5: faults.profile:", "did you mean `harsh`?"),
        ("[faults]\ncrahs = 1", "s.toml:5: faults.crahs: unknown key", "did you mean `crash`?"),
        ("[faults]\ncrash = 1e12", "s.toml:5: faults.crash:", "at most 1000000 steps"),
        ("[design]\nscheduler = 'naiev'", "s.toml:5: design.scheduler:", "did you mean `naive`?"),
        ("[server]\nopened = '5/1/2027'", "s.toml:5: server.opened:", "2027-05-01"),
        (
            "[[at]]\ntime = '2027-05-01 01:00'\ndo = 'crsh'",
            "s.toml:6: at[0].do:",
            "did you mean `crash`?",
        ),
        (
            "[[at]]\ntime = '2027-05-01 01:00'\ndo = 'crash'\ndwon = '1m'",
            "s.toml:7: at[0].dwon:",
            "did you mean `down`?",
        ),
        (
            "[[at]]\ntime = '2027-05-01 01:00'\ndo = 'crash'\ndown = '-1m'",
            "s.toml:7: at[0].down:",
            "out of range",
        ),
        (
            "[[at]]\ntime = '2027-05-01 01:00'\ndo = 'pause'",
            "s.toml:4: at[0]: `for` is missing",
            "add `for = ...`",
        ),
        (
            "[[at]]\ntime = '2026-05-01 01:00'\ndo = 'crash'",
            "s.toml:5: at[0].time: is before the start",
            "2027-05-01 00:00",
        ),
        (
            "[[at]]\non = 'reward.snet'\ndo = 'crash'",
            "s.toml:5: at[0].on:",
            "did you mean `reward.sent`?",
        ),
        ("[swarm]\n'players.count' = []", "s.toml:5: swarm.", "a list of values"),
        ("[incident]\nformat = 2", "s.toml:5: incident.format:", "upgrade"),
        ("seed = \n", "s.toml:4:", "help:"),
        ("activities = 'gone.csv'", "gone.csv", "cannot be read"),
    ];
    let desk = Desk::new();
    for (rest, place, help) in cases {
        let ran = desk.write("s.toml", format!("{HEAD}{rest}")).run(&["run", "s.toml", "--json"]);
        assert_eq!(ran.exits(2).says(place).says(help).out, "", "{rest}");
    }
}

#[test]
fn mistakes_in_overrides_are_blamed_on_them() {
    let desk = Desk::new();
    let run = |assignment| {
        desk.write("s.toml", HEAD).run(&["run", "s.toml", "--set", assignment]).exits(2)
    };
    run("players.cuont=1").says("--set: players.cuont: unknown key").says("`count`");
    run("duration=200y").says("--set: duration:").says("100 years");
    run("duration=9").says("--set: duration:").says("9d");
    run("timezone=Mars/Olympus").says("--set: timezone:");
    run("server.service.singup=1s").says("did you mean `signup`?");
    run("at.5.down=1h").says("has no item 5");
    run("duration").says("KEY=VALUE");
}

#[test]
fn files_that_are_not_scenarios() {
    let desk = Desk::new();
    desk.run(&["run", "gone.toml"]).exits(2).says("gone.toml: cannot be read");
    desk.write("s.toml", "").run(&["run", "s.toml"]).exits(2).says("timezone: is missing");
    desk.write("s.toml", [0xff, 0x00, 0x81]).run(&["run", "s.toml"]).exits(2).says("not UTF-8");
    desk.write("s.toml", format!("a = {}", "[".repeat(100_000)))
        .run(&["run", "s.toml"])
        .exits(2)
        .says("s.toml:1");
    desk.write("s.toml", format!("include = {:?}", ["t.toml"; 65]));
    desk.run(&["run", "s.toml"]).exits(2).says("s.toml:1: include: 65 is out of range");
    desk.write("s.toml", format!("{HEAD}'{}' = 1", "é".repeat(100_000)));
    assert!(desk.run(&["run", "s.toml"]).exits(2).says("é: unknown key").err.len() < 5_000);
    std::fs::File::create(desk.path("s.toml")).unwrap().set_len(1 << 40).unwrap();
    desk.run(&["run", "s.toml"]).exits(2).says("over the limit of 64 MiB");
    desk.write("s.toml", format!("a = {}", "[".repeat(2_000_000)));
    desk.run(&["run", "s.toml"]).exits(2).says("nested over the limit of 80 deep");
    desk.write("s.toml", "[]".repeat(12_600_000));
    desk.run(&["run", "s.toml"]).exits(2).says("over the limit of 25000000 tokens");
}

#[test]
fn text_from_a_file_cannot_drive_the_terminal() {
    let desk = Desk::new();
    let ran =
        desk.write("s.toml", format!("{HEAD}\"\\u001b[2J\" = 1")).run(&["run", "s.toml"]).exits(2);
    assert!(!ran.err.contains('\u{1b}'));
}

#[test]
fn an_output_never_replaces_an_input() {
    let desk = Desk::new();
    desk.write("s.toml", HEAD).write("t.csv", "id,start,end\n1,@daily,start+1h");
    desk.run(&["run", "s.toml", "--trace", "s.toml"]).exits(2).says("is not a trace");
    desk.run(&["check", "t.csv", "--tz", "UTC", "--html", "t.csv"]).exits(2).says("is not a page");
    assert!(desk.read("s.toml") == HEAD && desk.read("t.csv").starts_with("id,"));
    for _ in 0..2 {
        desk.run(&["run", "s.toml", "--vary", "server.workers=1,2", "--trace", "t.jsonl"]).exits(0);
        desk.run(&["check", "t.csv", "--tz", "UTC", "--html", "t.html"]).exits(0);
    }
    assert!(desk.read("t.2.jsonl").contains("server.started"));
}

#[test]
fn a_step_that_tests_nothing_is_pointed_out() {
    let desk = Desk::new();
    let steps = "at = [{ time = '2027-05-01 09:00', do = 'crash', down = '9d' }, { time = '2027-06-01 09:00', do = 'crash' }]";
    let ran = desk.write("s.toml", format!("{HEAD}{steps}")).run(&["run", "s.toml"]).exits(0);
    ran.says("at[0] lasts to the end").says("at[1] is after the end");
}
