//! Order, limits and waiters.

use liveops_sim::download::BatchProgress;
use liveops_sim::download::Priority::*;
use liveops_sim::sim::network::standard;
use liveops_sim::world::download::Fault;

use super::*;

#[test]
fn the_serial_lane_goes_by_priority_and_then_by_arrival() {
    let asks =
        [("busy", Low), ("low", Low), ("highest", Highest), ("high", High), ("high-2", High)];
    let mut trial = Trial::new(stock(&asks.map(|(name, _)| name)), Script::default());
    for (name, priority) in asks {
        trial.ask_serial(name, priority);
    }
    assert_eq!(order(finish(&mut trial)), ["busy", "highest", "high", "high-2", "low"]);
}

#[test]
fn thirty_seconds_of_waiting_raise_a_priority_one_step() {
    for (busy_secs, expected) in [(25, ["busy", "new", "old"]), (35, ["busy", "old", "new"])] {
        let busy = Stocked::new("busy", busy_secs * 2_500_000);
        let mut trial =
            Trial::new(Stock(vec![busy, hashed("old"), hashed("new")]), Script::default());
        trial.ask_serial("busy", Normal);
        trial.ask_serial("old", Low);
        trial.run_for(SECOND * 20).ask_serial("new", Normal);
        assert_eq!(order(finish(&mut trial)), expected);
    }
}

#[test]
fn asking_again_raises_a_priority_or_a_lane_until_that_request_is_cancelled() {
    let mut trial = Trial::new(stock(&["busy", "a", "b", "c", "d"]), Script::default());
    for name in ["busy", "a", "b", "c", "d"] {
        trial.ask_serial(name, Low);
    }
    let withdrawn = trial.ask_serial("b", Highest);
    trial.cancel(withdrawn).ask_serial("c", High);
    trial.ask("d", Lane::Parallel);
    assert_eq!(order(finish(&mut trial)), ["busy", "d", "c", "a", "b"]);
}

#[test]
fn the_parallel_lane_goes_first_but_leaves_each_other_lane_a_connection() {
    let urgent = ["p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8"];
    let names = [&urgent[..], &["serial", "q1", "q2"]].concat();
    let mut trial =
        Trial::with(stock(&names), Script::default(), standard(), |it| it.connections = 3);
    for name in urgent {
        trial.ask(name, Lane::Parallel);
    }
    trial.ask_batch(&["q1", "q2"]);
    trial.ask("serial", Lane::Serial);
    assert_eq!(order(finish(&mut trial))[..5], ["p1", "p2", "p3", "serial", "q1"]);
}

#[test]
fn a_batch_runs_in_order_and_reports_its_completion_once() {
    let tiles = ["t1", "t2", "t3", "t4", "t5"];
    let mut trial = Trial::new(stock(&tiles), Script::default().from("t2", 0, Fault::Status(404)));
    let requests = trial.ask_batch(&tiles);
    assert_eq!(order(trial.cancel(requests[4])), tiles[..3]);
    assert_eq!(order(finish(&mut trial)), tiles[..4]);
    let complete = trial.trace().iter().filter_map(|entry| match entry.event {
        Event::Download(DownloadEvent::BatchAdvanced { progress, .. }) => Some(progress),
        _ => None,
    });
    let expected = BatchProgress { total: 5, done: 3, failed: 1, cancelled: 1 };
    assert!(complete.filter(BatchProgress::is_complete).eq([expected]));
}

#[test]
fn lanes_share_one_transfer_which_only_the_last_waiter_stops() {
    let mut trial = Trial::new(stock(&["a", "b"]), Script::default());
    let kept = [trial.ask("a", Lane::Serial), trial.ask("a", Lane::Parallel)];
    let dropped = [trial.ask("b", Lane::Parallel), trial.ask("b", Lane::Queued)];
    finish(trial.cancel(kept[0]).cancel(dropped[0]).cancel(dropped[1]));
    assert_eq!(order(&trial), ["a", "b"]);
    assert_eq!(
        kept.map(|it| trial.outcome(it)),
        [Some(&Outcome::Cancelled), Some(&Outcome::Verified)]
    );
    assert_eq!(trial.file("b").version, None);
}

#[test]
fn a_caller_that_switches_never_gets_the_old_asset() {
    let mut trial = Trial::new(stock(&["old", "new"]), Script::default());
    let old = trial.ask("old", Lane::Parallel);
    let new = trial.switch(old, "new");
    let same = trial.switch(new, "new");
    assert_eq!(order(finish(&mut trial)), ["old", "new"]);
    assert_eq!(trial.outcome(old), Some(&Outcome::Cancelled));
    assert_eq!(trial.outcome(same), Some(&Outcome::Verified));
}
