use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::json;

use super::{SERVE, Served, desk, eventually};
use crate::support::Desk;

fn stopped_database(desk: &Desk) -> Vec<u8> {
    let mut server = Served::start(desk);
    server.claim(1).is(200, "");
    server.signal(rustix::process::Signal::TERM);
    server.child.wait().unwrap();
    std::fs::read(desk.path("server.db")).unwrap()
}

#[test]
fn a_claim_made_just_before_a_kill_cannot_be_made_again() {
    let desk = desk();
    Served::start(&desk).claim(1).is(200, r#""repeated":false"#);
    Served::start(&desk).claim(1).is(200, r#""repeated":true"#);
}

#[test]
fn a_second_server_on_the_database_is_refused_under_any_name() {
    let desk = desk();
    let first = Served::start(&desk);
    std::os::unix::fs::symlink("server.db", desk.path("link.db")).unwrap();
    for name in ["server.db", "link.db"] {
        desk.run(&SERVE.map(|word| if word == "server.db" { name } else { word }))
            .exits(2)
            .says("another server");
    }
    first.claim(1).is(200, "");
}

#[test]
fn a_newer_a_foreign_or_a_read_only_database_is_refused_untouched() {
    let desk = desk();
    let good = stopped_database(&desk);
    // Offsets in SQLite's header: the user version, the application id and the write version.
    for (offset, byte, message) in [
        (63, 2, "format 2, which is newer"),
        (71, 0, "not a liveops database"),
        (18, 3, "readonly"),
    ] {
        let mut bytes = good.clone();
        bytes[offset] = byte;
        desk.write("server.db", &bytes).run(&SERVE).exits(2).says(message);
        assert!(std::fs::read(desk.path("server.db")).unwrap() == bytes, "{message}");
    }
    desk.write("server.db", "id,start,end\n".repeat(99))
        .run(&SERVE)
        .exits(2)
        .says("not a liveops database");
}

#[test]
fn a_full_disk_means_503_and_loses_nothing_that_was_acknowledged() {
    let desk = desk();
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", "trap '' XFSZ; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_liveops")])
        .args(SERVE)
        .current_dir(desk.path(""));
    let server = Served::spawn(&desk, shell);
    let limit_files = |bytes| {
        prlimit(
            Some(Pid::from_child(&server.child)),
            Resource::Fsize,
            Rlimit { current: bytes, maximum: None },
        )
        .unwrap()
    };

    limit_files(Some(400_000));
    let refused = (1..1_000).find(|player| server.log_in(*player).status == 503).unwrap();
    eventually("health shows it", || server.http("GET /health", "", "").status == 503);
    limit_files(None);
    eventually("it recovers", || server.http("GET /health", "", "").status == 200);
    server.call("server/status", json!({})).is(200, &format!("\"players\":{}", refused - 1));
    assert!(refused > 1 && desk.read("log").contains("the database failed"));
    desk.run(&["replay", "server.db"]).exits(0);
}

#[test]
fn settings_that_would_move_windows_or_change_keys_must_be_accepted() {
    let desk = desk();
    drop(Served::start(&desk));
    for (setting, key) in [
        ("timezone=Asia/Tokyo", "timezone"),
        ("start=2026-01-01 00:00", "server.opened"),
        ("server.name=s2", "server.name"),
        ("schedule.day_base=0", "schedule"),
    ] {
        desk.run(&[&SERVE[..], &["--set", setting]].concat()).exits(2).says(&format!("{key}: is "));
    }
    drop(Served::spawn(
        &desk,
        desk.command(&[&SERVE[..], &["--set", "server.name=s2", "--accept-new-settings"]].concat()),
    ));
    Served::spawn(&desk, desk.command(&[&SERVE[..], &["--set", "server.name=s2"]].concat()))
        .claim(1)
        .is(200, "");
}
