//! Each invariant fires. A test takes a history that passes, and makes one thing in it wrong.

use DownloadEvent::*;
use liveops_sim::check::Judge;
use liveops_sim::check::download::DownloadCheck;
use liveops_sim::download::Priority;
use liveops_sim::events::Entry;
use liveops_sim::events::download::Address;
use liveops_sim::world::download::Fault;

use super::*;

struct History(Vec<Entry>);

impl History {
    fn of(trial: &mut Trial) -> History {
        History(finish(trial).trace().to_vec())
    }

    /// One asset, whose first attempt meets these faults.
    fn after(faults: &[Fault]) -> History {
        let script =
            faults.iter().fold(Script::default(), |it, fault| it.on("a", 0, fault.clone()));
        History::of(&mut fetch(hashed("a"), script, Outcome::Verified))
    }

    /// Three assets in the serial lane, the second asked for a minute before the third.
    fn serial() -> History {
        let files = Stock(vec![Stocked::new("a", 160_000_000), hashed("b"), hashed("c")]);
        let mut trial = Trial::new(files, Script::default());
        trial.ask_serial("a", Priority::Normal);
        trial.ask_serial("b", Priority::Normal);
        trial.run_for(SECOND * 60).ask_serial("c", Priority::High);
        History::of(&mut trial)
    }

    fn index(&self, name: &str, nth: usize) -> usize {
        let named = |index: &usize| self.0[*index].event.name() == format!("download.{name}");
        (0..self.0.len()).filter(named).nth(nth).expect("the history has such an event")
    }

    fn change(
        mut self,
        name: &str,
        nth: usize,
        change: impl FnOnce(&mut DownloadEvent),
    ) -> History {
        let index = self.index(name, nth);
        let Event::Download(event) = &mut self.0[index].event else { unreachable!() };
        change(event);
        self
    }

    fn without(mut self, name: &str, nth: usize) -> History {
        self.0.remove(self.index(name, nth));
        self
    }

    fn repeating(mut self, name: &str, nth: usize) -> History {
        let index = self.index(name, nth);
        self.0.insert(index, self.0[index].clone());
        self
    }

    /// Moves an event, and all after it, in time.
    fn shift(mut self, name: &str, nth: usize, by: Span) -> History {
        let index = self.index(name, nth);
        self.0[index..].iter_mut().for_each(|entry| entry.at += by);
        self
    }

    fn ending_before(mut self, name: &str, nth: usize) -> History {
        self.0.truncate(self.index(name, nth));
        self
    }

    #[track_caller]
    fn breaks(self, invariant: &str, cause: &str) {
        let end = self.0.last().unwrap().at + Span::from_hours(1);
        let violations = Judge::history(DownloadCheck::default(), &self.0, end).violations;
        let found: Vec<_> =
            violations.iter().map(|it| (&*it.invariant, &*it.breach.cause)).collect();
        assert!(found.contains(&(&format!("download.{invariant}"), cause)), "{found:?}");
    }
}

/// A change that sets fields of an event.
macro_rules! set {
    ($pattern:pat => $assignment:expr) => {
        |event: &mut DownloadEvent| match event {
            $pattern => $assignment,
            _ => unreachable!(),
        }
    };
}

#[test]
fn right_file() {
    let stale = || {
        History::after(&[]).change("stored", 0, set!(Stored { file, .. } => file.version = Some(0)))
    };
    stale().breaks("right_file", "a wrong file was stored as finished");
    stale().breaks("right_file", "a wrong file was reported done");
    History::after(&[])
        .without("stored", 0)
        .breaks("right_file", "reported done before it was stored");
    (History::after(&[]).change(
        "version_recorded",
        0,
        set!(VersionRecorded { missing, .. } => *missing = 1),
    ))
    .breaks("right_file", "the version was recorded too soon");
}

#[test]
fn one_answer() {
    History::after(&[]).repeating("answered", 0).breaks("one_answer", "answered twice or unasked");
    History::after(&[]).shift("answered", 0, SECOND).breaks("one_answer", "answered late");
    History::after(&[])
        .without("answered", 0)
        .breaks("one_answer", "went idle with a request unanswered");
}

#[test]
fn one_transfer() {
    History::after(&[]).repeating("requested", 0).breaks("one_transfer", "two transfers at once");
    (History::after(&[]).change("found", 0, set!(Found { file, .. } => file.version = Some(1))))
        .breaks("one_transfer", "fetched again once finished");
}

#[test]
fn lane_limits() {
    History::serial().without("ended", 0).breaks("lane_limits", "started on a full lane");
    (History::serial().change(
        "requested",
        1,
        set!(Requested { request, .. } => request.lane = Lane::Parallel),
    ))
    .breaks("lane_limits", "started on a lane that did not ask for it");
}

#[test]
fn lane_order() {
    (History::serial().change(
        "asked",
        1,
        set!(Asked { priority, .. } => *priority = Priority::Lowest),
    ))
    .breaks("order", "started before a higher priority");
    (History::serial().change("asked", 2, set!(Asked { lane, .. } => *lane = Lane::Parallel)))
        .breaks("order", "started before the parallel lane");
}

#[test]
fn no_starvation() {
    (History::serial().change(
        "requested",
        1,
        set!(Requested { asset, .. } => *asset = "c".into()),
    ))
    .breaks("no_starvation", "overtook a request that had aged");
}

#[test]
fn no_idling() {
    History::serial()
        .shift("requested", 1, SECOND)
        .breaks("no_idling", "waited beside a free connection");
    (History::after(&[Fault::Reset(9)]).shift("requested", 1, SECOND * 4))
        .breaks("no_idling", "waited beside a free connection");
}

#[test]
fn retry_rate() {
    (History::after(&[Fault::Status(503), Fault::RetryAfter(30)]).shift("requested", 1, -SECOND))
        .breaks("retry_rate", "retried before Retry-After");
    let mut trial = Trial::new(stock(&["a"]), Script::default());
    trial.suffer(outage(SECOND * 60, None)).ask("a", Lane::Parallel);
    let gap = gaps(trial.settle())[8];
    (History::of(&mut trial).shift("requested", 9, SECOND - gap))
        .breaks("retry_rate", "probed a failing origin too soon");
    History::of(&mut trial).repeating("requested", 9).breaks("retry_rate", "two probes at a time");
}

#[test]
fn resume() {
    let resuming = |from| {
        let change = set!(Requested { request, .. } => request.range_from = from);
        History::after(&[Fault::Reset(9)]).change("requested", 1, change)
    };
    resuming(None).breaks("resume", "did not resume");
    resuming(Some(10)).breaks("resume", "resumed from the wrong offset");
}

#[test]
fn mirrors() {
    (History::after(&[Fault::Redirect("/b".into())]))
        .change(
            "requested",
            1,
            set!(Requested { request, .. } => request.address = Address::Downgraded),
        )
        .breaks("mirrors", "a redirect lost https or leaked credentials");
    (History::after(&[Fault::Corrupt(9)]))
        .change("found", 0, set!(Found { listing, .. } => listing.origins = 0b11))
        .breaks("mirrors", "did not move on to the next mirror");
}

#[test]
fn stalls() {
    let stalled = || History::after(&[Fault::Stall(9)]);
    stalled().shift("dropped", 0, SECOND * 11).breaks("stalls", "a stalled transfer hung");
    stalled().without("stalled", 0).breaks("stalls", "a sound transfer was dropped");
}

#[test]
fn failures() {
    let failing = |failure| {
        let change = set!(Answered { outcome, .. } => *outcome = Outcome::Failed(failure));
        History::after(&[]).change("answered", 0, change)
    };
    failing(Failure::Unobtainable(Cause::Reset))
        .breaks("failures", "failed while it could still be had");
    failing(Failure::GaveUp(None)).breaks("failures", "gave up too soon");
    (History::after(&[Fault::Status(503)]).change(
        "responded",
        0,
        set!(Responded { status, .. } => *status = 404),
    ))
    .breaks("failures", "retried after a status that is final");
}

#[test]
fn progress() {
    (History::after(&[Fault::Reset(9)]).change(
        "gauged",
        0,
        set!(Gauged { bytes, .. } => *bytes = 8),
    ))
    .breaks("progress", "its progress is wrong");
    (History::after(&[Fault::Reset(9)]).change(
        "closed",
        0,
        set!(Closed { gauge: Some(it), .. } => it.errors = 0),
    ))
    .breaks("progress", "the error count is wrong");
}

#[test]
fn arrives() {
    History::after(&[Fault::Reset(9)])
        .ending_before("requested", 1)
        .breaks("arrives", "never arrived");
}
