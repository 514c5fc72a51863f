use liveops_sim::events::{PlayerId, Profile};
use liveops_sim::server::{Rig, ServerCall, ServerRefusal, ServerReply};
use liveops_sim::time::{Span, Time};

use crate::support::{span, time, times_of};

fn rig() -> Rig {
    Rig::new(time("2027-05-01 10:00"), Vec::new)
}

fn game_time(rig: &mut Rig) -> (Time, Span) {
    match rig.call(ServerCall::Status {}) {
        Ok(ServerReply::Status { now, clock_held, .. }) => (now, clock_held),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_step_of_an_hour_is_followed() {
    assert_eq!(game_time(rig().step_clock(span("1h"))), (time("2027-05-01 11:00"), Span::ZERO));
}

#[test]
fn a_larger_step_is_held_across_a_restart_until_it_is_accepted() {
    let mut rig = rig();
    rig.step_clock(span("30d")).run_for(span("5m")).crash_for(span("5m"));
    assert_eq!(game_time(&mut rig), (time("2027-05-01 10:10"), span("30d")));
    rig.call(ServerCall::AcceptClock {}).unwrap();
    assert_eq!(game_time(&mut rig), (time("2027-05-31 10:10"), Span::ZERO));
    assert_eq!(rig.call(ServerCall::AcceptClock {}), Err(ServerRefusal::NoClockStep));
}

#[test]
fn a_held_step_is_forgotten_when_the_clock_is_put_right() {
    let mut rig = rig();
    rig.step_clock(span("30d")).run_for(span("5m")).step_clock(span("-30d"));
    assert_eq!(game_time(&mut rig), (time("2027-05-01 10:05"), Span::ZERO));
    assert_eq!(times_of(rig.entries(), "server.clock_released").len(), 1);
}

#[test]
fn game_time_waits_out_a_step_back_even_across_a_restart() {
    let mut rig = rig();
    rig.set_player(PlayerId(1), Profile::default()).step_clock(span("-20m")).crash_for(span("5m"));
    assert_eq!(game_time(&mut rig).0, time("2027-05-01 10:00"));
    assert_eq!(game_time(rig.run_for(span("16m"))).0, time("2027-05-01 10:01"));
}

#[test]
fn undoing_a_large_step_back_needs_no_operator() {
    let mut rig = rig();
    rig.step_clock(span("-2d")).run_for(span("10m")).step_clock(span("2d"));
    assert_eq!(game_time(&mut rig), (time("2027-05-01 10:10"), Span::ZERO));
}
