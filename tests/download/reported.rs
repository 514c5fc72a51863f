//! Failures that have been reported against other downloaders.

use liveops_sim::world::download::Fault::{self, *};

use super::*;

fn broken_then(fault: Fault) -> Script {
    Script::default().on("a", 0, Reset(40_000)).on("a", 1, fault)
}

#[test]
fn a_200_is_not_appended_to_a_partial_file() {
    let trial = fetch(bare("a"), broken_then(RangeIgnored), Outcome::Unverified);
    assert_eq!(ranges(&trial), [None, Some(40_000)]);
    assert_eq!(trial.file("a").version, Some(1));
}

#[test]
fn an_overlapping_206_doubles_no_bytes() {
    let trial = fetch(bare("a"), broken_then(RangeShifted(-15_000)), Outcome::Unverified);
    assert_eq!(ranges(&trial), [None, Some(40_000)]);
    assert_eq!(trial.file("a").version, Some(1));
}

#[test]
fn a_slice_sent_as_200_is_not_taken_for_the_file() {
    for script in [broken_then(SliceAs200), broken_then(SliceAs200).on("a", 1, Chunked)] {
        let trial = fetch(bare("a"), script, Outcome::Unverified);
        assert_eq!(ranges(&trial), [None, Some(40_000), None]);
        assert_eq!(trial.file("a").version, Some(1));
    }
}

#[test]
fn a_complete_partial_file_is_not_stuck_on_416() {
    let script = || Script::default().on("a", 0, Chunked).on("a", 0, Reset(SIZE));
    let trial = fetch(Stocked { sized: false, ..hashed("a") }, script(), Outcome::Verified);
    assert_eq!(ranges(&trial), [None, Some(SIZE)]);
    assert_eq!(ranges(&fetch(bare("a"), script(), Outcome::Unverified)), [None, Some(SIZE)]);
    assert_eq!(ranges(&fetch(hashed("a"), script(), Outcome::Verified)), [None]);
}

#[test]
fn a_large_file_meets_no_total_time_out() {
    let trial = fetch(Stocked::new("a", 5_000_000_000), Script::default(), Outcome::Verified);
    assert_eq!(trial.requests().len(), 1);
    assert!(trial.elapsed() > Span::from_mins(33), "5 GB at 20 Mbit/s");
}

#[test]
fn a_zero_byte_file_finishes() {
    fetch(Stocked::new("a", 0), Script::default(), Outcome::Verified);
    fetch(
        Stocked { size: 0, ..bare("a") },
        Script::default().on("a", 0, Chunked),
        Outcome::Unverified,
    );
}

#[test]
fn being_offline_costs_one_request_every_few_seconds() {
    let names: Vec<_> = (0..500).map(|number| format!("tile-{number}")).collect();
    let mut trial =
        Trial::new(Stock(names.iter().map(|name| hashed(name)).collect()), Script::default());
    trial.suffer(outage(Span::from_mins(10), None));
    let requests: Vec<_> = names.iter().map(|name| trial.ask(name, Lane::Parallel)).collect();
    let attempts = sent(trial.run_for(Span::from_mins(10))).len();
    assert!((120..=250).contains(&attempts), "{attempts} attempts at 2.5 to 5 s apart");
    finish(&mut trial);
    assert!(requests.iter().all(|request| trial.outcome(*request) == Some(&Outcome::Verified)));
}

#[test]
fn a_full_disk_is_not_retried() {
    let mut trial = Trial::new(stock(&["a", "b"]), Script::default());
    trial.suffer(Trouble::DiskFull { lasts: Span::from_hours(9), share: 1.0 });
    let requests = [trial.ask("a", Lane::Serial), trial.ask("b", Lane::Serial)];
    assert_eq!(order(finish(&mut trial)), ["a"]);
    for request in requests {
        assert_eq!(trial.outcome(request), Some(&Outcome::Failed(Failure::DiskFull)));
    }
}

#[test]
fn a_power_cut_at_any_moment_leaves_no_wrong_file_recorded_as_done() {
    for asset in [hashed("a"), bare("a")] {
        let mut recorded = 0;
        for millis in (0..600).step_by(2) {
            let mut trial = Trial::new(Stock(vec![asset.clone()]), Script::default());
            trial.ask("a", Lane::Parallel);
            let file = trial.run_for(Span::from_millis(millis)).crash().file("a");
            assert!(file.recorded_for.is_none() || file.version == Some(1));
            recorded += u32::from(file.recorded_for.is_some());
            trial.ask("a", Lane::Parallel);
            assert_eq!(finish(&mut trial).file("a").version, Some(1));
        }
        assert!((1..300).contains(&recorded), "the cuts fall on both sides of the record");
    }
}
