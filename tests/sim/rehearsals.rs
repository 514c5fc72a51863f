use liveops_sim::Rehearsal;
use liveops_sim::events::PlayerId;
use liveops_sim::time::Span;

use crate::support::scenario;
use crate::support::till::{Flaw, TillCall, harness};

fn may() -> Rehearsal {
    Rehearsal::at("2027-05-01 09:00").activity("2027-05-01 10:00", "2027-05-06 00:00")
}

#[test]
fn times_are_in_the_scenarios_zone_and_rows_add_up() {
    let mut sim = may().set("timezone=Asia/Shanghai").activity("2027-05-01 10:30", "start+1m");
    assert_eq!(sim.run_until("2027-05-01T02:29:59Z").activity_events(), ["started"]);
    assert_eq!(sim.run_for("1h").assert_holds().activity_events(), ["started", "started", "ended"]);
}

#[test]
#[should_panic(expected = "at 2027-05-02 00:02:00 the story broke activity.steps_once")]
fn a_broken_invariant_is_a_panic() {
    let mut sim = may().set("design.scheduler=A2");
    sim.run_until("2027-05-02 00:00").crash_for("2m").assert_holds();
}

#[test]
fn a_part_of_ones_own_is_judged_too() {
    let broken = |flaw| {
        let mut sim = Rehearsal::new(&harness(flaw), &scenario(""));
        let pay = TillCall::Pay { player: PlayerId(1), order: 7 };
        sim.call(pay.clone()).unwrap();
        sim.crash_for("1s").call(pay).unwrap();
        sim.findings().broken().join(", ")
    };
    assert_eq!(broken(Flaw::None), "");
    assert_eq!(broken(Flaw::Forgets), "message.sent_once");
}

#[test]
fn a_clock_that_is_behind_does_not_make_a_step_overdue() {
    let mut sim = may();
    sim.run_until("2027-05-05 23:00").rig.step_clock(Span::from_hours(-5));
    assert_eq!(sim.run_for("3h").assert_holds().activity_events(), ["started"]);
}

#[test]
#[should_panic(expected = "before the story begins")]
fn the_scenario_cannot_change_in_mid_story() {
    let mut sim = may();
    sim.run_for("1h");
    let _ = sim.set("timezone=Asia/Shanghai");
}
