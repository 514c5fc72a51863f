//! Any mix of restarts, edits and clock steps, and a crash at every commit.

use liveops_sim::activity::strategies::{self, Happening, MONDAY};
use liveops_sim::activity::{ActivityRefusal, Edit, RowSpec, Rules};
use liveops_sim::server::{CrashPoint, ServerCall, ServerReply};
use liveops_sim::time::{Span, Time, Zone};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::story::{ID, Story, may};

const HOUR: Span = Span::from_hours(1);

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn play(story: &mut Story, happening: Happening) {
    match happening {
        Happening::Wait(span) => _ = story.rig.run_for(span),
        Happening::Crash(down) => _ = story.rig.crash_for(down),
        Happening::StepClock(by) => _ = story.rig.step_clock(by),
        Happening::Call(call) => _ = story.call(call),
    }
}

/// A one-off row, in hours from Monday.
struct Model {
    window: std::ops::Range<i64>,
    open: bool,
    spent_before: Time,
    steps: Vec<&'static str>,
}

fn hour(number: i64) -> Time {
    MONDAY + HOUR * number
}

impl Model {
    fn contains(window: &std::ops::Range<i64>, now: Time) -> bool {
        (hour(window.start)..hour(window.end)).contains(&now)
    }

    /// Follows the row at `now`. An occurrence that it ends counts as having ended at `end`.
    fn look(&mut self, now: Time, end: Time) {
        let inside = Model::contains(&self.window, now);
        if self.open && !inside {
            (self.open, self.spent_before) = (false, end);
            self.steps.push("ended");
        } else if !self.open && inside && hour(self.window.start) >= self.spent_before {
            self.open = true;
            self.steps.push("started");
        }
    }
}

fn one_off(window: &std::ops::Range<i64>) -> RowSpec {
    RowSpec::new(1, &hour(window.start).to_string(), &hour(window.end).to_string())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_invariants_hold_from_the_first_boot_and_from_any_baseline(
        (row, happenings) in proptest::sample::select(&["points", "sign_in", "recharge", "ranking"][..])
            .prop_flat_map(|kind| (strategies::row(kind), strategies::happenings(kind))),
        cut in any::<proptest::sample::Index>(),
    ) {
        let mut story = Story::with(MONDAY, Rules::standard(Zone::utc()), &[row]);
        let (cut, mut checkpoint) = (cut.index(happenings.len()), (Vec::new(), 0));
        for (number, happening) in happenings.into_iter().enumerate() {
            play(&mut story, happening);
            if number == cut {
                checkpoint = (story.rig.baseline(), story.trace().len());
            }
            if let Some(reward) = story.views(1).last().and_then(|view| view.tally.claimable.first()) {
                story.claim(1, reward).unwrap();
            }
        }
        // Game time is to be true time again, which the end of the history is judged by.
        let Ok(ServerReply::Status { now, .. }) = story.wait("1d").rig.call(ServerCall::Status {}) else {
            panic!("no status");
        };
        let behind = (story.rig.now() - now).max(Span::ZERO);
        story.rig.crash_for(Span::ZERO).step_clock(behind).call(ServerCall::AcceptClock {}).ok();
        let history = story.wait("9d").trace();
        prop_assert_eq!(story.judge(&history).violations, []);
        let (mut baseline, seen) = checkpoint;
        baseline.extend_from_slice(&history[seen..]);
        prop_assert_eq!(story.judge(&baseline).violations, []);
    }

    #[test]
    fn a_one_off_row_follows_a_simple_model(
        moves in proptest::collection::vec((0..4u8, 0..60i64, 1..30i64, any::<bool>()), 1..25),
    ) {
        let mut model = Model { window: 5..20, open: false, spent_before: Time::EPOCH, steps: Vec::new() };
        let mut story = Story::with(MONDAY, Rules::standard(Zone::utc()), &[one_off(&model.window)]);
        for (kind, start, length, confirm_end) in moves {
            match kind {
                0 => _ = story.rig.crash_for(HOUR * (length % 7)),
                1 => _ = story.rig.step_clock(Span::from_mins(start - 40)),
                _ => _ = story.rig.stall_for(Span::from_mins(start * 2 + 1)),
            }
            let Ok(ServerReply::Status { now, .. }) = story.wait("0s").rig.call(ServerCall::Status {}) else {
                panic!("no status");
            };
            model.look(now, hour(model.window.end));
            if kind == 3 {
                let window = start..start + length;
                let outcome = story.edit(Edit::Reload { rows: vec![one_off(&window)] }, confirm_end);
                if model.open && !Model::contains(&window, now) && !confirm_end {
                    prop_assert_eq!(outcome, Err(ActivityRefusal::WouldEnd { activity: ID }));
                } else {
                    model.window = window;
                    model.look(now, now);
                }
            }
            prop_assert_eq!(story.views(1).len(), usize::from(model.open));
        }
        let names = story.rig.entries().iter().filter_map(|it| it.event.name().strip_prefix("activity."));
        let steps: Vec<_> = names.filter(|name| ["started", "ended"].contains(name)).collect();
        prop_assert_eq!(steps, model.steps);
    }
}

#[test]
fn a_crash_at_any_commit_changes_nothing_that_anyone_sees() {
    let run = |crash: Option<(u64, CrashPoint)>| {
        let row = may("points").with("cron", "start-1h=prepare;0 0 12 * * ?=tick;end+1h=report");
        let mut story =
            Story::at("2027-05-01 00:00", row.with("rewards", "a:5=gem*3").with("keep", "1d"));
        if let Some((commit, point)) = crash {
            story.rig.crash_at_commit(commit, point, Span::from_secs(30));
        }
        story.until("2027-05-02 00:00").act(1, 5).unwrap();
        story.act(2, 5).unwrap();
        story.claim(1, "a").unwrap();
        story.set("end", "2027-05-04 00:00").unwrap();
        story.until("2027-05-09 00:00");
        (story.rig.commits(), story.steps(), story.granted())
    };
    let (commits, steps, granted) = run(None);
    assert_eq!(granted, ["1:gem*3", "2:gem*3"]);
    for commit in 0..commits {
        for point in [CrashPoint::BeforeDurable, CrashPoint::BeforeAcknowledged] {
            let (_, crashed_steps, crashed_granted) = run(Some((commit, point)));
            assert_eq!(
                (&crashed_steps, &crashed_granted),
                (&steps, &granted),
                "{commit} {point:?}"
            );
        }
    }
}
