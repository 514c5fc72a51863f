use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;

use super::{SERVE, Served, TABLE, desk, eventually, finish};

#[test]
fn a_claim_is_paid_once_and_stays_in_the_outbox_until_it_is_acknowledged() {
    let desk = desk();
    let server = Served::start(&desk);
    server.claim(42).is(200, r#""repeated":false"#);
    server.claim(42).is(200, r#""repeated":true"#);
    let page = server.outbox();
    let rewards: Vec<_> = page["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|message| message["body"].get("reward"))
        .collect();
    assert_eq!(
        rewards,
        [&json!({"player": 42, "items": [{"item": "gold", "count": 10}], "source": "activity"})]
    );
    assert_eq!(server.outbox(), page);
    server.call("server/acknowledge_outbox", json!({"through": page["cursor"]})).is(200, "");
    assert_eq!(server.outbox()["messages"], json!([]));
    server
        .http("GET /metrics", &server.game, "")
        .is(200, "liveops_events_total{event=\"reward.sent\"} 1");
}

#[test]
fn every_call_but_health_needs_a_token_and_edits_need_the_operators() {
    let desk = desk();
    let server = Served::start(&desk);
    server.http("GET /health", "", "").is(200, "ok");
    let description = server.http("GET /openapi.json", &server.game, "").json();
    for (path, item) in
        description["paths"].as_object().unwrap().iter().filter(|(path, _)| *path != "/health")
    {
        let method = if item.get("post").is_some() { "POST" } else { "GET" };
        server.http(&format!("{method} {path}"), &server.game[1..], "").is(401, "Bearer");
    }
    let close = json!({"edit": {"close_now": {"activity": 1}}});
    for (call, body) in [
        ("activity/edit", close.clone()),
        ("activity/reload_table", json!({})),
        ("server/accept_clock", json!({})),
    ] {
        server.call(call, body).is(403, "operator");
    }
    server.operate("activity/preview", close).is(200, "ends_now");
    for file in ["server.db", "server.db-wal", "server.db.token", "server.db.operator-token"] {
        assert_eq!(
            desk.path(file).metadata().unwrap().permissions().mode() & 0o777,
            0o600,
            "{file}"
        );
    }
}

#[test]
fn bad_requests_get_a_4xx_that_names_the_cause() {
    let desk = desk();
    let server = Served::start(&desk);
    server
        .call("activity/view", json!({"player": "x", "activity": 1}))
        .is(400, "player: invalid type");
    server.call("activity/view", json!({"player": 1})).is(400, "missing field `activity`");
    server.call("activity/list", json!({"aftre": 1})).is(400, "unknown field `aftre`");
    server.call("activity/list", json!([])).is(400, "not a JSON object");
    server
        .http("POST /v1/activity/list", &server.game, &"[".repeat(9_000))
        .is(400, "not a JSON object");
    server.call("activity/lits", json!({})).is(404, "openapi.json");
    assert!(
        server
            .http("GET /v1/activity/list", &server.game, "")
            .is(405, "POST")
            .head
            .contains("allow: POST")
    );
    finish(server.begin("POST /v1/activity/list", &server.game, 1 << 30), "")
        .is(413, "65536 bytes");
    server.call("championship/sign_up", json!({"player": 1})).is(409, "\"refusal\":");
    server.http("POST /v1/activity/list", &server.game, "").is(200, "Always");
}

#[test]
fn headers_past_the_limit_get_a_431() {
    let desk = desk();
    let server = Served::start(&desk);
    for (bytes, status) in [(32_000, "200"), (33_000, "431")] {
        let mut socket = std::net::TcpStream::connect(&server.address).unwrap();
        let request = format!("GET /health HTTP/1.1\r\npadding: {}\r\n\r\n", "x".repeat(bytes));
        std::io::Write::write_all(&mut socket, request.as_bytes()).unwrap();
        let mut start = [0; 12];
        std::io::Read::read_exact(&mut socket, &mut start).unwrap();
        assert_eq!(str::from_utf8(&start).unwrap(), format!("HTTP/1.1 {status}"));
    }
}

#[test]
fn overload_gets_a_503_with_retry_after() {
    let desk = desk();
    let server =
        Served::spawn(&desk, desk.command(&[&SERVE[..], &["--set", "server.queue=2"]].concat()));
    // Another writer holds the database, so the first commit waits and the queue fills behind it.
    let blocker = rusqlite::Connection::open(desk.path("server.db")).unwrap();
    eventually("the lock is taken", || blocker.execute_batch("BEGIN IMMEDIATE").is_ok());
    std::thread::scope(|scope| {
        let (server, (sender, responses)) = (&server, std::sync::mpsc::channel());
        for player in 1..=8 {
            let sender = sender.clone();
            scope.spawn(move || sender.send(server.log_in(player)));
        }
        for response in responses.iter().take(5) {
            assert!(response.is(503, "queue is full").head.contains("retry-after: 1"));
        }
        drop(blocker);
    });
    eventually("it serves again", || server.log_in(9).status == 200);
}

#[test]
fn sigterm_lets_a_request_in_progress_finish() {
    let desk = desk();
    let mut server = Served::start(&desk);
    let body = r#"{"player": 1, "profile": {"level": 5}}"#;
    let socket = server.begin("POST /v1/server/update_player", &server.game, body.len());
    server.log_in(2).is(200, "");
    server.signal(Signal::TERM);
    eventually("it is draining", || desk.read("log").contains("finishing"));
    finish(socket, body).is(200, "done");
    assert!(server.child.wait().unwrap().success());
    Served::start(&desk).call("server/status", json!({})).is(200, "\"players\":2");
}

#[test]
fn a_restart_keeps_hot_edits_and_only_a_reload_applies_the_file() {
    let desk = desk();
    let edit = json!({"edit": {"change": {"activity": 1, "set": {"name": "Edited"}}}});
    Served::start(&desk).operate("activity/edit", edit).is(200, "carries_on");

    desk.write("table.csv", TABLE.replace("2190", "2021"));
    let server = Served::start(&desk);
    server.call("activity/list", json!({})).is(200, "Edited");
    eventually("the difference is logged", || {
        desk.read("log").contains("differs from the running table in 1 rows (1)")
    });
    desk.run(&["check", "table.csv", "--tz", "UTC", "--against", "server.db"])
        .exits(0)
        .says("ends activity 1 now");

    server.operate("activity/reload_table", json!({"preview": true})).is(200, "ends_now");
    server.operate("activity/reload_table", json!({})).is(409, "confirm_end");
    desk.write("table.csv", TABLE.replace("2190", "21900"));
    server.operate("activity/reload_table", json!({"confirm_end": true})).is(400, "row 2");
    desk.write("table.csv", TABLE.replace("2190", "2021"));
    server.operate("activity/reload_table", json!({"confirm_end": true})).is(200, "ends_now");
    server.call("activity/list", json!({})).is(200, "\"open\":[]");
}

#[test]
fn an_unknown_type_is_refused_before_anything_is_made() {
    let desk = desk();
    desk.write("table.csv", TABLE.replace("points", "pionts")).run(&SERVE).exits(2).says("pionts");
    assert!(!desk.path("server.db").exists());
}
