//! `liveops fetch` and `liveops manifest`, run as users run them.

use std::fs;
use std::io::{BufRead, BufReader};

use liveops_sim::input::manifest::{Manifest, Reading};
use liveops_sim::live::fetch::measure;
use liveops_sim::time::Span;
use liveops_sim::world::download::{Fault, Proof, Script, Stocked};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::rig::{Rig, Running, SIZE, bare, file, liveops, refusal, summary, wait_until};

#[test]
fn a_second_run_fetches_only_what_changed_or_is_missing() {
    let tagged = Stocked { proof: Proof::Tag, ..file("tagged") };
    let files = [file("changed"), file("地图/gone 1%.png"), file("same"), tagged, bare("unlisted")];
    let mut rig = Rig::new(files, Script::default());
    let first = rig.fetch();
    assert_eq!(
        (&first["fetched"], &first["unverified"], &first["bytes"]),
        (&json!(5), &json!(2), &json!(5 * SIZE))
    );
    rig.requests();

    rig.update("changed");
    fs::remove_dir_all(rig.path("to/地图")).unwrap();
    let second = rig.fetch();
    assert_eq!((&second["fetched"], &second["unchanged"]), (&json!(2), &json!(3)));
    assert_eq!(rig.requests(), ["changed", "unlisted", "地图/gone 1%.png"]);
    assert!(rig.stock.0.iter().all(|file| rig.has(&file.name)));
}

#[test]
fn a_failed_update_keeps_the_old_file_and_the_old_version() {
    let mut rig =
        Rig::new([file("a"), file("b")], Script::default().on("a", 1, Fault::Status(404)));
    let (old_version, old) = (rig.fetch()["version"].clone(), rig.content("a"));
    rig.update("a");
    rig.update("b");
    let failed = rig.fetch();
    assert_eq!(failed["failed"], json!([{"name": "a", "cause": "HTTP status 404"}]));
    assert_eq!((&failed["version"], rig.downloaded("a")), (&old_version, Some(old)));
    assert!(rig.has("b"));
    assert_eq!((old_version, &rig.fetch()["version"]), (json!("2"), &json!("4")));
}

#[test]
fn after_ctrl_c_the_next_run_resumes() {
    let rig = Rig::new([bare("a")], Script::default().on("a", 0, Fault::Stall(400)));
    let mut run = Running::start(&mut rig.command());
    wait_until(|| rig.partial_lengths() == [400]);
    kill_process(Pid::from_child(run.child()), Signal::INT).unwrap();
    assert_eq!((&run.finish()["cancelled"], rig.downloaded("a")), (&json!(1), None));

    assert_eq!(rig.fetch()["bytes"], SIZE - 400);
    assert!(rig.has("a") && rig.partial_lengths().is_empty());
}

#[test]
fn after_kill_9_the_next_run_resumes() {
    let rig = Rig::new([file("a")], Script::default().on("a", 0, Fault::Stall(400)));
    let run = Running::start(&mut rig.command());
    wait_until(|| rig.partial_lengths() == [400]);
    drop(run);
    assert_eq!(rig.downloaded("a"), None);

    assert_eq!(rig.fetch()["ok"], true);
    assert_eq!(rig.requests(), ["a", "a@400"]);
    assert!(rig.has("a"));
}

#[test]
fn a_second_run_waits_for_the_first_or_gives_up() {
    let rig = Rig::new([file("a")], Script::default().on("a", 0, Fault::Stall(400)));
    let first = Running::start(&mut rig.command());
    wait_until(|| rig.partial_lengths() == [400]);
    let impatient = summary(&rig.command().args(["--give-up-after", "100ms"]).output().unwrap());
    assert!(impatient["failed"][0]["cause"].as_str().unwrap().contains("another download"));

    let mut second = Running::start(&mut rig.command());
    let note = BufReader::new(second.child().stderr.as_mut().unwrap()).lines().next();
    assert!(note.unwrap().unwrap().contains("waiting for another download"));
    drop(first);
    assert_eq!(second.finish()["ok"], true);
    assert_eq!(rig.requests(), ["a", "a@400"]);
}

#[test]
fn runs_started_together_fetch_each_file_once() {
    let rig = Rig::new(
        (0..40).map(|number| file(&format!("{}/{number}", number % 20))),
        Script::default(),
    );
    let runs = [(); 3].map(|()| Running::start(&mut rig.command()));
    assert_eq!(runs.map(|run| run.finish()["ok"] == true), [true; 3]);
    assert_eq!(rig.requests().len(), 40);
    assert!(rig.stock.0.iter().all(|file| rig.has(&file.name)));
}

#[test]
fn time_is_limited_without_progress_and_not_in_total() {
    let slow = Script::default().on("a", 0, Fault::Reset(1000)).from("a", 1, Fault::RangeCut(5000));
    let rig = Rig::new([file("a")], slow.from("a", 1, Fault::Delay(Span::from_millis(125))));
    let done = summary(&rig.command().args(["--give-up-after", "2s"]).output().unwrap());
    assert!(done["ok"] == true && done["seconds"].as_f64().unwrap() > 2.0, "{done}");
}

#[test]
fn a_body_longer_than_declared_is_cut_off() {
    let rig = Rig::new([file("a")], Script::default().on("a", 0, Fault::Overlong(1 << 30)));
    assert_eq!(rig.fetch()["bytes"], 2 * SIZE);
    assert!(rig.has("a"));
}

#[test]
fn a_bad_manifest_is_refused_before_anything_is_written() {
    let rig = Rig::new([file("a")], Script::default());
    let url = rig.origin.url("a");
    let message = refusal(&mut rig.command_for(&format!("{url}\n{url}\n  out=../\u{1b}[2Ja\n")));
    assert!(message.contains(":2: ") && !message.contains('\u{1b}'), "{message}");
    assert!(!rig.path("to").exists() && rig.requests().is_empty());
}

#[test]
fn people_are_told_what_failed_and_why() {
    let rig = Rig::new([file("a")], Script::default());
    fs::write(rig.path("list"), format!("{}\n{}\n", rig.origin.url("a"), rig.origin.url("b")))
        .unwrap();
    let output =
        liveops().current_dir(rig.path("")).args(["fetch", "list", "--to", "to"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.starts_with("failed: HTTP status 404\n  b\n1 fetched, 0 unchanged, 1 failed;"),
        "{text}"
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_written_manifest_fetches_the_same_folder_again() {
    use liveops_sim::download::{Lane, Priority};
    let rig = Rig::new([file("movies/intro #1.mp4"), file("movies.txt")], Script::default());
    rig.fetch();
    let mut write = liveops();
    write.current_dir(rig.path("to")).args(["manifest", ".", "--lane", "movies=serial:low"]);
    write.args(["--url", rig.roots[0].as_str(), "--version", "7", "--out", "assets.json"]);
    // The second time, the manifest is in the folder that it lists.
    assert!(write.output().unwrap().status.success() && write.output().unwrap().status.success());

    let text = fs::read_to_string(rig.path("to/assets.json")).unwrap();
    let manifest = Manifest::parse(&text, &Reading::default()).unwrap();
    let lanes = Vec::from_iter(manifest.catalogue.ids().map(|id| manifest.lane(id)));
    assert_eq!(lanes, [(Lane::Parallel, Priority::Normal), (Lane::Serial, Priority::Low)]);

    fs::remove_dir_all(rig.path("to")).unwrap();
    let fetched = summary(&rig.command_for(&text).output().unwrap());
    assert_eq!((&fetched["version"], &fetched["unverified"]), (&json!("7"), &json!(0)));
    assert!(rig.has("movies/intro #1.mp4") && rig.has("movies.txt"));
}

#[test]
fn each_kind_of_checksum_has_its_published_value() {
    for published in [
        "md5=900150983cd24fb0d6963f7d28e17f72",
        "sha-1=a9993e364706816aba3e25717850c26c9cd0d89d",
        "sha-224=23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7",
        "sha-256=ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        "sha-384=cb00753f45a35e8bb5a03d699ac65007272c32ab0eded1631a8b605a43ff5bed8086072ba1e7cc2358baeca134c825a7",
        "sha-512=ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
        "adler32=024d0127",
    ] {
        let algorithm = published.split('=').next().unwrap().parse().unwrap();
        assert_eq!(measure(&b"abc"[..], algorithm).unwrap().1.to_string(), published);
    }
}

#[test]
fn each_kind_of_checksum_is_verified_to_its_last_digit_and_remembered() {
    for algorithm in ["md5", "sha-1", "sha-224", "sha-256", "sha-384", "sha-512", "adler32"] {
        let rig = Rig::new([bare("a")], Script::default());
        let right =
            measure(&rig.content("a")[..], algorithm.parse().unwrap()).unwrap().1.to_string();
        let fetch = |checksum: &str| {
            let list = format!("{}a\n checksum={checksum}", rig.roots[0]);
            summary(&rig.command_for(&list).output().unwrap())
        };
        assert_eq!(fetch(&right)["fetched"], 1, "{algorithm}");
        assert_eq!(fetch(&right)["unchanged"], 1, "{algorithm}");
        if algorithm == "sha-512" {
            let wrong = format!("{}{}", &right[..right.len() - 1], u8::from(right.ends_with('0')));
            assert_eq!(fetch(&wrong)["failed"][0]["name"], "a");
        }
    }
}
