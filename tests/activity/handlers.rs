//! Handlers from outside the crate, and what becomes of those that fail.

use liveops_sim::activity::{Failure, Firing, Handler, Occasion, Progress, RowSpec, Rules, Step};
use liveops_sim::events::{Body, Event, MessageEvent, Text, text};
use liveops_sim::time::Zone;

use super::story::{Story, may};

/// Announces each call, and then fails as often as its row's `failures` column says.
struct Herald;

fn announce(step: &mut Step<'_>, what: Text) -> Result<(), Failure> {
    step.send(what.clone(), Body::Announcement { topic: "herald".into(), subject: 0, text: what });
    let failures: u32 = step.occasion.row.spec().other["failures"].parse()?;
    if step.attempt <= failures { Err("not yet".into()) } else { Ok(()) }
}

impl Handler for Herald {
    fn on_start(&self, step: &mut Step<'_>) -> Result<(), Failure> {
        step.set_data(b"ready".to_vec());
        announce(step, "start".into())
    }

    fn on_end(&self, step: &mut Step<'_>) -> Result<(), Failure> {
        announce(step, text!("end with {} bytes", step.occasion.data.len()))
    }

    fn on_hook(&self, step: &mut Step<'_>, firing: &Firing) -> Result<(), Failure> {
        assert_ne!(firing.hook, "panic", "this handler is meant to panic");
        announce(step, text!("{} {:?}", firing.hook, firing.phase))
    }

    fn view(&self, occasion: &Occasion<'_>, _: &Progress) -> Text {
        String::from_utf8_lossy(occasion.data).into()
    }
}

fn story(row: RowSpec) -> Story {
    let mut rules = Rules::standard(Zone::utc());
    rules.handlers = rules.handlers.with("herald", Herald).strict();
    Story::with("2027-05-01T00:00:00Z".parse().unwrap(), rules, &[row.with("type", "herald")])
}

fn heard(story: &Story) -> Vec<&str> {
    let events = story.rig.entries().iter().filter_map(|entry| match &entry.event {
        Event::Message(MessageEvent::AnnouncementSent { topic, text, .. }) if topic == "herald" => {
            Some(text.as_str())
        }
        _ => None,
    });
    events.collect()
}

#[test]
fn failed_calls_are_retried_in_order_across_a_restart_and_take_effect_once() {
    let row =
        may("").with("cron", "start-1s=a;start=b;end=c").with("failures", "3").with("keep", "0s");
    let mut story = story(row);
    story.until("2027-05-01 10:00:01").crash_for("1s").wait("1h").crash_for("1s");
    assert_eq!(story.views(1)[0].detail, "ready");
    assert_eq!(story.wait("9d").steps(), ["a", "started", "b", "ended", "c", "cleared"]);
    assert_eq!(heard(&story), ["a Upcoming", "start", "b Open", "end with 5 bytes", "c Results"]);
}

#[test]
fn a_handler_that_always_fails_stops_no_recurrence_and_loses_no_results() {
    let daily =
        RowSpec::new(1, "0 0 9 * * ?", "start+1h").with("failures", "9999").with("keep", "0s");
    assert_eq!(story(daily).wait("2d").steps(), ["started", "ended", "started", "ended"]);
}

#[test]
fn a_hook_that_panics_is_given_up_and_the_end_still_runs() {
    let mut story = story(may("").with("cron", "end-1s=panic").with("failures", "0"));
    assert_eq!(heard(story.wait("6d")), ["start", "end with 5 bytes"]);
}
