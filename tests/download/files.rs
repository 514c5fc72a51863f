//! Resuming, revalidating, and what survives a restart.

use liveops_sim::world::download::Fault::{self, *};
use liveops_sim::world::download::Validators;

use super::*;

fn broken() -> Script {
    Script::default().on("a", 0, Reset(40_000))
}

#[test]
fn only_a_strong_validator_or_a_checksum_allows_a_resume() {
    use Validators::{LastModified, StrongEtag, WeakEtag};
    for (validators, strong) in
        [(StrongEtag, true), (LastModified, true), (WeakEtag, false), (Validators::None, false)]
    {
        let trial = fetch(Stocked { validators, ..bare("a") }, broken(), Outcome::Unverified);
        assert_eq!(ranges(&trial), [None, strong.then_some(40_000)]);
        let trial = fetch(Stocked { validators, ..hashed("a") }, broken(), Outcome::Verified);
        assert_eq!(ranges(&trial), [None, Some(40_000)]);
        assert_eq!(trial.requests()[1].if_range.is_some(), strong);
    }
}

#[test]
fn a_206_is_placed_by_its_content_range() {
    let resumed =
        |fault: Fault| ranges(&fetch(bare("a"), broken().on("a", 1, fault), Outcome::Unverified));
    assert_eq!(resumed(RangeCut(500)), [None, Some(40_000), Some(40_500)]);
    assert_eq!(resumed(RangeShifted(1)), [None, Some(40_000), None]);
}

#[test]
fn a_file_replaced_mid_way_is_never_spliced() {
    let replaced = || broken().from("a", 1, Version(2));
    for script in [replaced(), replaced().from("a", 1, IfRangeIgnored)] {
        assert_eq!(fetch(bare("a"), script, Outcome::Unverified).file("a").version, Some(2));
    }
}

#[test]
fn a_validator_is_not_shown_to_another_file_that_a_redirect_now_leads_to() {
    let resumed = |then: &str| {
        let script = Script::default().on("a", 0, Redirect("/v1/a".into()));
        let script = script.on("a", 1, Reset(40_000)).on("a", 2, Redirect(then.into()));
        let mut trial = Trial::new(Stock(vec![bare("a")]), script);
        trial.ask("a", Lane::Parallel);
        ranges(trial.close())[3]
    };
    assert_eq!(resumed("https://edge2.example/v1/a?signed=2"), Some(40_000));
    assert_eq!(resumed("/v2/a"), None);
}

#[test]
fn a_new_run_fetches_nothing_finished_and_revalidates_the_unhashed_once() {
    let tagged = Stocked { proof: Proof::Tag, ..hashed("tagged") };
    let mut trial =
        Trial::new(Stock(vec![hashed("hashed"), tagged, bare("bare")]), Script::default());
    for _run in 0..2 {
        for _ask in 0..2 {
            trial.ask_batch(&["hashed", "tagged", "bare"]);
            trial.settle();
        }
        finish(&mut trial);
    }
    assert_eq!(order(&trial), ["hashed", "tagged", "bare", "bare"]);
    assert_eq!(trial.requests()[3].if_none_match.as_deref(), Some("\"1\""));
}

#[test]
fn a_failed_update_leaves_the_old_file_and_the_old_version() {
    let versions = |trial: &Trial| {
        trial.trace().iter().filter(|it| it.event.name() == "download.version_recorded").count()
    };
    let mut trial =
        fetch(hashed("a"), Script::default().during("a", 1..5, Corrupt(3)), Outcome::Verified);
    trial.suffer(Trouble::Patch { share: 1.0, rush: None }).ask("a", Lane::Parallel);
    assert_eq!((finish(&mut trial).file("a").version, versions(&trial)), (Some(1), 1));
    trial.ask("a", Lane::Parallel);
    assert_eq!((finish(&mut trial).file("a").version, versions(&trial)), (Some(2), 2));
}

#[test]
fn damaged_files_are_fetched_again() {
    let names: Vec<_> = (0..20).map(|number| format!("{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let mut trial = Trial::new(stock(&names), Script::default());
    trial.ask_batch(&names);
    finish(&mut trial)
        .suffer(Trouble::DamagedFiles { lasts: SECOND, share: 1.0 })
        .ask_batch(&names);
    finish(&mut trial);
    assert!(names.iter().all(|name| trial.file(name).version == Some(1)));
    assert!((21..40).contains(&trial.requests().len()), "one that only lost its record is hashed");
}

#[test]
fn a_cancelled_download_resumes_in_the_next_run() {
    let mut trial = Trial::new(Stock(vec![Stocked::new("a", 9_000_000)]), Script::default());
    let request = trial.ask("a", Lane::Parallel);
    finish(trial.run_for(SECOND * 2).cancel(request)).ask("a", Lane::Parallel);
    assert!(matches!(ranges(finish(&mut trial))[..], [None, Some(3_000_000..5_000_000)]));
}

#[test]
fn a_right_file_whose_record_met_a_full_disk_is_not_fetched_again() {
    let names: Vec<_> = (0..20).map(|number| format!("{number}")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let mut trial = Trial::new(stock(&names), Script::default());
    trial.ask_batch(&names);
    finish(&mut trial).suffer(Trouble::DamagedFiles { lasts: SECOND, share: 1.0 });
    trial.suffer(Trouble::DiskFull { lasts: SECOND, share: 1.0 }).ask_batch(&names);
    let unrecorded =
        |name: &&str| (trial.file(name).version, trial.file(name).recorded_for) == (Some(1), None);
    let intact = names.iter().copied().find(unrecorded).expect("one only lost its record");
    trial.run_for(SECOND * 2).ask_batch(&names);
    assert_eq!(order(finish(&mut trial)).iter().filter(|name| **name == intact).count(), 1);
}

#[test]
fn a_portal_pages_size_does_not_linger_in_the_progress() {
    let script = Script::default().on("a", 0, Portal).on("a", 0, Reset(0)).on("a", 1, HangUp);
    let trial = fetch(Stocked { sized: false, ..hashed("a") }, script, Outcome::Verified);
    let totals = trial.trace().iter().filter_map(|entry| match entry.event {
        Event::Download(DownloadEvent::Gauged { total, .. }) => Some(total),
        _ => None,
    });
    assert!(totals.eq([1_400, 0]));
}
