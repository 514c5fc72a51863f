use serde_json::{Value, json};

use super::{Served, desk};
use crate::support::in_project;

fn invariant<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["invariants"]
        .as_array()
        .unwrap()
        .iter()
        .find(|invariant| invariant["name"] == name)
        .unwrap()
}

#[test]
fn a_running_servers_database_is_replayed_explained_and_left_alone() {
    let desk = desk();
    Served::start(&desk).claim(1).is(200, "");
    let server = Served::start(&desk);
    server
        .operate(
            "activity/edit",
            json!({"edit": {"close_now": {"activity": 1}}, "confirm_end": true}),
        )
        .is(200, "");
    // Only a live server refuses an unknown type, and its replay must too.
    let typo = json!({"edit": {"change": {"activity": 1, "set": {"type": "pionts"}}}});
    server.operate("activity/edit", typo).is(409, "pionts");
    let files =
        || ["server.db", "server.db-wal"].map(|file| std::fs::read(desk.path(file)).unwrap());
    let before = files();

    let report = desk.run(&["replay", "server.db", "--json", "--trace", "t.jsonl"]).exits(0).json();
    assert_eq!(invariant(&report, "message.sent_once")["checks"], 2);
    assert_eq!(invariant(&report, "message.delivered")["checks"], 0);
    assert_eq!(desk.read("t.jsonl").matches("server.started").count(), 2);
    desk.run(&["explain", "server.db", "--activity", "1"]).exits(0).says("on an operator's order");
    assert!(files() == before);
}

#[test]
fn a_database_that_was_tampered_with_does_not_replay() {
    for (change, cause) in [
        ("DELETE FROM records WHERE part = 'server' AND tab = 1", "records"),
        ("UPDATE journal SET digest = 1 WHERE number = 3", "digest"),
    ] {
        let desk = desk();
        Served::start(&desk).claim(1).is(200, "");
        rusqlite::Connection::open(desk.path("server.db")).unwrap().execute(change, []).unwrap();
        desk.run(&["explain", "server.db", "--activity", "1"]).exits(2).says("is not known");
        let report = desk.run(&["replay", "server.db", "--json"]).exits(1).json();
        assert_eq!(
            (&report["violations"][0]["invariant"], &report["violations"][0]["cause"]),
            (&json!("replay.same_history"), &json!(cause))
        );
    }
}

#[test]
fn a_ledger_shows_what_was_doubled_missing_or_unknown_and_whose_doing_it_was() {
    let desk = desk();
    let server = Served::start(&desk);
    server.claim(1);
    server.outbox();
    (2..=4).for_each(|player| drop(server.claim(player)));
    let page = server.outbox();
    server.call("server/acknowledge_outbox", json!({"through": page["cursor"]})).is(200, "");
    server.claim(5).is(200, "");
    let keys: Vec<&str> = page["messages"].as_array().unwrap()[1..]
        .iter()
        .map(|message| message["key"].as_str().unwrap())
        .collect();
    let [redelivered, doubled, missing, fine] = keys[..] else { panic!("{keys:?}") };

    let ledger = |lines: &[&str]| {
        let text: String =
            lines.iter().map(|key| format!("gold;{key}\r\ngems;{key}\r\n")).collect();
        desk.write("ledger.csv", format!("\u{feff}Wallet export\r\n\r\nItem;KEY\r\n{text}"));
        desk.run(&["replay", "server.db", "--ledger", "ledger.csv", "--json"])
    };
    assert_eq!(ledger(&keys).exits(0).json()["live"]["ledger"], json!([]));
    let report =
        ledger(&[redelivered, redelivered, doubled, doubled, fine, "other"]).exits(1).json();
    let summary = |found: &Value| {
        json!([found["key"], found["kind"], found["committed"], found["handed_out"]])
    };
    assert_eq!(
        report["live"]["ledger"].as_array().unwrap().iter().map(summary).collect::<Value>(),
        json!([
            [redelivered, "doubled", 1, 2],
            [doubled, "doubled", 1, 1],
            [missing, "missing", 1, 1],
            ["other", "unknown", 0, 0]
        ])
    );
    ledger(&[""]).exits(2).says("ledger.csv:4: this line has no key");
}

#[test]
fn a_database_of_format_1_opens_and_replays() {
    let desk = desk();
    for file in ["server.db", "server.toml"] {
        std::fs::copy(in_project(&format!("tests/data/format-1/{file}")), desk.path(file)).unwrap();
    }
    let report = desk.run(&["replay", "server.db", "--json"]).exits(0).json();
    assert_eq!(invariant(&report, "replay.same_history")["checks"], 1);
    let server = Served::spawn(
        &desk,
        desk.command(&super::SERVE.map(|word| if word == "s.toml" { "server.toml" } else { word })),
    );
    server.call("server/status", json!({})).is(200, "\"players\":12");
}

#[test]
fn the_page_of_a_huge_ledger_stays_small_and_shows_restarts() {
    let desk = desk();
    (0..2).for_each(|_| drop(Served::start(&desk)));
    desk.write(
        "ledger.csv",
        (0..30_000).fold("key\n".to_owned(), |text, number| text + &format!("k{number}\n")),
    );
    desk.run(&["replay", "server.db", "--ledger", "ledger.csv", "--out", "out"])
        .exits(1)
        .says("30000 grants");
    let page = desk.read("out/report.html");
    assert!(
        page.len() < 300_000
            && page.contains("\"alike\":30000")
            && page.contains("the server restarted")
    );
}
