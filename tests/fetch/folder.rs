//! What the download folder may be found to hold: damage, links, no room, another table.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime};

use liveops_sim::download::{Lane, Priority, Settings};
use liveops_sim::world::download::{Fault, Script};

use super::rig::{Rig, SIZE, bare, file, refusal};

#[test]
fn a_recorded_file_that_is_empty_or_altered_is_fetched_again() {
    let rig = Rig::new([file("altered"), bare("empty"), file("touched")], Script::default());
    rig.fetch();
    rig.requests();
    let open = |name| File::options().write(true).open(rig.path("to").join(name)).unwrap();
    let modified = open("altered").metadata().unwrap().modified().unwrap();
    open("altered").write_all(b"x").unwrap();
    open("altered").set_modified(modified).unwrap();
    open("empty").set_len(0).unwrap();
    open("touched").set_modified(SystemTime::UNIX_EPOCH).unwrap();

    assert_eq!(rig.fetch()["fetched"], 2);
    assert_eq!(rig.requests(), ["altered", "empty"]);
    assert!(rig.has("altered") && rig.has("empty"));
}

#[test]
fn without_its_table_a_folder_is_checked_and_not_fetched() {
    let rig = Rig::new([file("a/b"), file("c")], Script::default());
    rig.fetch();
    fs::write(rig.path("to/.liveops/table.db"), [7; 4096]).unwrap();
    assert!(refusal(&mut rig.command()).contains("delete .liveops"));
    fs::remove_dir_all(rig.path("to/.liveops")).unwrap();
    assert_eq!(rig.fetch()["unchanged"], 2);
}

/// Leaves a partial file of 400 bytes with a checkpoint, and opens it for appending.
fn interrupted(rig: &Rig) -> File {
    rig.origin.set_script(Script::default().on("a", 0, Fault::Stall(400)));
    rig.runtime.block_on(async {
        let fetcher = rig.open(Settings::default()).await;
        let _request = fetcher.ask(rig.id("a"), Lane::Parallel, Priority::Normal);
        fetcher.watch().wait_for(|status| status.progress.bytes == 400).await.unwrap();
        fetcher.close().await.unwrap();
    });
    let partial = fs::read_dir(rig.path("to/.liveops/partial")).unwrap().next().unwrap();
    File::options().append(true).open(partial.unwrap().path()).unwrap()
}

#[test]
fn zeros_that_a_power_cut_left_in_a_partial_file_are_not_kept() {
    for (asset, requests) in [(bare("a"), &["a", "a@400"][..]), (file("a"), &["a", "a@1000", "a"])]
    {
        let rig = Rig::new([asset], Script::default());
        interrupted(&rig).write_all(&[0; 600]).unwrap();
        rig.fetch();
        assert_eq!(rig.requests(), requests);
        assert!(rig.has("a"));
    }
}

#[test]
fn a_partial_file_is_dropped_when_outdated_or_a_month_old() {
    let mut rig = Rig::new([file("a")], Script::default());
    interrupted(&rig);
    rig.update("a");
    assert_eq!(rig.fetch()["bytes"], SIZE);

    let rig = Rig::new([file("a")], Script::default());
    interrupted(&rig).set_modified(SystemTime::now() - Duration::from_hours(31 * 24)).unwrap();
    assert_eq!(rig.fetch()["bytes"], SIZE);
}

#[test]
fn links_in_the_folder_lead_no_write_out_of_it() {
    let rig = Rig::new([file("linked/a"), file("b")], Script::default());
    fs::create_dir_all(rig.path("to")).and(fs::create_dir(rig.path("outside"))).unwrap();
    fs::write(rig.path("outside/b"), "mine").unwrap();
    symlink(rig.path("outside"), rig.path("to/linked")).unwrap();
    symlink(rig.path("outside/b"), rig.path("to/b")).unwrap();
    let cause = rig.fetch()["failed"][0]["cause"].to_string();
    assert!(cause.contains("symbolic link") && rig.has("b"), "{cause}");

    for own in [".liveops/table.db", ".liveops/partial", ".liveops"] {
        let own = rig.path("to").join(own);
        fs::rename(&own, rig.path("aside")).unwrap();
        symlink(rig.path(if own.extension().is_some() { "outside/new" } else { "outside" }), &own)
            .unwrap();
        refusal(&mut rig.command());
        fs::remove_file(&own).and_then(|()| fs::rename(rig.path("aside"), &own)).unwrap();
    }
    assert_eq!(fs::read_dir(rig.path("outside")).unwrap().count(), 1);
    assert_eq!(fs::read(rig.path("outside/b")).unwrap(), b"mine");
}

#[test]
fn the_folder_itself_may_be_a_link() {
    let rig = Rig::new([file("a")], Script::default());
    fs::create_dir(rig.path("elsewhere")).and(symlink("elsewhere", rig.path("to"))).unwrap();
    assert!(rig.fetch()["ok"] == true && rig.has("a"));
}

#[test]
fn a_newer_table_is_refused_untouched() {
    let rig = Rig::new([file("a")], Script::default());
    let mut table = include_bytes!("../data/download-table-1.db").to_vec();
    // SQLite's header keeps `user_version` at offset 60.
    table[60..64].copy_from_slice(&2u32.to_be_bytes());
    fs::create_dir_all(rig.path("to/.liveops")).unwrap();
    fs::write(rig.path("to/.liveops/table.db"), &table).unwrap();
    assert!(refusal(&mut rig.command()).contains("has format 2"));
    assert_eq!(fs::read(rig.path("to/.liveops/table.db")).unwrap(), table);
    assert!(rig.requests().is_empty());
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs user namespaces, to mount a small file system"]
fn a_full_disk_stops_the_run_with_its_own_error() {
    use liveops_sim::world::download::Stocked;
    let rig = Rig::new([Stocked::new("a", 2 << 20)], Script::default());
    fs::create_dir(rig.path("to")).unwrap();
    let fetch = rig.command();
    let output = std::process::Command::new("unshare")
        .args(["--map-root-user", "--mount", "sh", "-c"])
        .arg(r#"mount -t tmpfs -o size=1m small "$0" && exec env -i "$@""#)
        .args([rig.path("to").as_os_str(), fetch.get_program()])
        .args(fetch.get_args())
        .output();
    assert_eq!(super::rig::summary(&output.unwrap())["failed"][0]["cause"], "the disk is full");
    assert_eq!(rig.requests(), ["a"]);
}
