//! Back-off, mirrors and redirects.

use liveops_sim::sim::network::standard;
use liveops_sim::world::download::Fault::*;

use super::*;

#[test]
fn transient_failures_are_retried() {
    let statuses = [408, 429, 500, 502, 503, 504].map(Status);
    for fault in statuses.into_iter().chain([HangUp, Silence, Reset(9), Stall(9), Short(9)]) {
        let trial = fetch(hashed("a"), Script::default().on("a", 0, fault), Outcome::Verified);
        assert_eq!(trial.requests().len(), 2);
    }
}

#[test]
fn back_off_grows_to_a_minute() {
    let trial =
        fetch(hashed("a"), Script::default().during("a", 0..12, Status(503)), Outcome::Verified);
    let gaps = gaps(&trial);
    assert!(gaps[0] < SECOND * 2, "{gaps:?}");
    assert!(gaps[6..].iter().all(|gap| (SECOND * 30..SECOND * 61).contains(gap)), "{gaps:?}");
}

#[test]
fn retry_after_is_kept_even_by_a_caller_that_asks_again() {
    for wait in [RetryAfter(90), RetryAfterDate(90)] {
        let script = Script::default().on("a", 0, Status(429)).on("a", 0, wait);
        let mut trial = Trial::new(stock(&["a"]), script);
        let first = trial.ask("a", Lane::Parallel);
        trial.run_for(SECOND * 5).cancel(first).ask("a", Lane::Parallel);
        assert!((SECOND * 90..SECOND * 91).contains(&gaps(finish(&mut trial))[0]));
    }
}

#[test]
fn a_waiting_retry_frees_its_lane_and_a_404_fails_alone() {
    let script = Script::default().on("a", 0, Status(503)).from("b", 0, Status(404));
    let mut trial = Trial::new(stock(&["a", "b", "c"]), script);
    let requests = ["a", "b", "c"].map(|name| trial.ask(name, Lane::Serial));
    assert_eq!(order(finish(&mut trial))[..3], ["a", "b", "c"]);
    let expected = [Outcome::Verified, unobtainable(Cause::Status(404)), Outcome::Verified];
    assert_eq!(requests.map(|request| trial.outcome(request).cloned()), expected.map(Some));
}

#[test]
fn assets_that_always_fail_do_not_keep_their_origin_shut() {
    let broken = ["x", "y", "z"];
    let script = broken.iter().fold(Script::default(), |it, name| it.from(name, 0, Status(500)));
    let mut trial = Trial::new(stock(&["x", "y", "z", "a", "b"]), script);
    for name in broken {
        trial.ask(name, Lane::Parallel);
    }
    trial.run_for(Span::from_mins(10));
    let requests = [trial.ask("a", Lane::Serial), trial.ask("b", Lane::Parallel)];
    trial.run_for(Span::from_mins(4));
    assert_eq!(requests.map(|request| trial.outcome(request)), [Some(&Outcome::Verified); 2]);
}

#[test]
fn an_origin_that_is_down_holds_up_neither_other_origins_nor_other_mirrors() {
    let on = |name, mirrors| Stocked { mirrors, ..hashed(name) };
    let mut trial =
        Trial::new(Stock(vec![on("a", 0b01), on("b", 0b10), on("c", 0b11)]), Script::default());
    trial.suffer(outage(Span::from_days(2), Some(0)));
    let [a, b, c] = ["a", "b", "c"].map(|name| trial.ask(name, Lane::Serial));
    trial.run_for(SECOND * 2);
    assert_eq!([a, b, c].map(|it| trial.outcome(it).is_some()), [false, true, true]);
    trial.run_for(Span::from_days(2) + SECOND * 4);
    assert_eq!(trial.outcome(a), Some(&Outcome::Verified));
    finish(&mut trial);
}

#[test]
fn a_limit_ends_an_outage_but_not_a_slow_transfer() {
    let files = Stock(vec![Stocked::new("large", 500_000_000), hashed("a")]);
    let limit = Some(SECOND * 30);
    let mut trial =
        Trial::with(files, Script::default(), standard(), |it| it.give_up_after = limit);
    let large = trial.ask("large", Lane::Parallel);
    assert_eq!(trial.settle().outcome(large), Some(&Outcome::Verified));
    let request = trial.suffer(outage(Span::from_days(1), None)).ask("a", Lane::Parallel);
    assert_eq!(trial.run_for(SECOND * 29).outcome(request), None);
    let outcome = trial.run_for(SECOND).outcome(request);
    assert!(matches!(outcome, Some(Outcome::Failed(Failure::GaveUp(Some(Cause::Unreachable(_)))))));
    finish(&mut trial);
}

#[test]
fn wrong_content_restarts_on_the_next_mirror_a_bounded_number_of_times() {
    for (fault, cause) in [
        (Corrupt(7), Cause::WrongHash),
        (Version(0), Cause::WrongHash),
        (Portal, Cause::WrongSize),
        (Overlong(1), Cause::WrongSize),
    ] {
        let mirrored = Stocked { mirrors: 0b11, ..hashed("a") };
        let trial = fetch(mirrored, Script::default().from("a", 0, fault), unobtainable(cause));
        let tries = trial.requests().iter().map(|get| (get.mirror, get.range_from));
        assert!(tries.eq([(0, None), (1, None), (0, None), (1, None)]));
        assert_eq!(trial.file("a").recorded_for, None);
    }
}

#[test]
fn a_5xx_that_is_not_registered_counts_as_500() {
    fetch(hashed("a"), Script::default().on("a", 0, Status(522)), Outcome::Verified);
    fetch(hashed("a"), Script::default().on("a", 0, Status(501)), unobtainable(Cause::Status(501)));
}

#[test]
fn a_final_status_goes_to_the_next_mirror() {
    let script = Script::default().on("a", 0, Status(403)).on("a", 1, Status(404));
    let trial = fetch(Stocked { mirrors: 0b111, ..hashed("a") }, script, Outcome::Verified);
    assert!(trial.requests().iter().map(|get| get.mirror).eq([0, 1, 2]));
}

#[test]
fn redirects_are_bounded_stay_secure_and_leave_credentials_behind() {
    let to = |location: &str| Redirect(location.into());
    let script = Script::default().from("a", 0, to("/again"));
    assert_eq!(fetch(hashed("a"), script, unobtainable(Cause::RedirectLoop)).requests().len(), 11);
    let script = Script::default().on("a", 0, to("http://plain.example/a"));
    fetch(hashed("a"), script, unobtainable(Cause::InsecureRedirect));
    let script = Script::default().on("a", 0, to("ftp://old.example/a"));
    fetch(hashed("a"), script, unobtainable(Cause::BadRedirect));

    let script =
        Script::default().on("a", 0, to("/b")).on("a", 1, to("https://me:pw@other.example/c"));
    let trial = fetch(hashed("a"), script, Outcome::Verified);
    assert!(trial.requests().iter().map(|get| get.credentials).eq([true, true, false]));
    assert_eq!(trial.requests()[2].url.as_str(), "https://other.example/c");
}
