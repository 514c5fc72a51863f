//! Each fault does what its name says.

use liveops_sim::events::Entry;
use liveops_sim::input::Document;
use liveops_sim::time::Span;
use liveops_sim::world::{Harness, RunResult};

use crate::support::till::{Flaw, harness};
use crate::support::{scenario, simulate, span, time, times_of};

fn with_steps(steps: &str) -> (RunResult, Vec<Entry>) {
    let text = format!("players.count = 200\nat = [{steps}]");
    simulate(&harness(Flaw::None), &scenario(&text), 1)
}

fn survives(steps: &str) -> (RunResult, Vec<Entry>) {
    let (result, trace) = with_steps(steps);
    assert_eq!(result.findings.violations, []);
    (result, trace)
}

fn slowest(result: &RunResult, name: &str) -> Span {
    let latency = result.metrics.latencies().iter().find(|latency| latency.name() == name).unwrap();
    Span::from_micros(latency.quantile(1.0) as i64)
}

fn total(result: &RunResult, name: &str) -> u64 {
    result
        .metrics
        .series()
        .iter()
        .find(|series| series.name() == name)
        .map_or(0, |series| series.total())
}

/// The names of the events from the first crash to the restart, and of the one before it.
fn around_crash(trace: &[Entry]) -> Vec<&str> {
    let names = trace.iter().map(|entry| entry.event.name());
    let names: Vec<&str> = names.filter(|name| *name != "outbox.unanswered").collect();
    let crash = names.iter().position(|name| *name == "server.crashed").unwrap();
    names[crash - 2..crash + 2].to_vec()
}

#[test]
fn a_crash_lasts_as_long_as_it_says_and_latency_counts_from_the_first_try() {
    let (result, trace) = survives("{ time = '2027-05-01 20:00', do = 'crash', down = '30m' }");
    assert_eq!(
        times_of(&trace, "server.started"),
        [time("2027-05-01 00:00"), time("2027-05-01 20:30")]
    );
    assert!(slowest(&result, "request.login") > span("4m"));
    assert!(total(&result, "requests.abandoned") > 0);
    assert!(slowest(&result, "server.recovery") > Span::ZERO);
}

#[test]
fn a_crash_can_fall_at_each_phase_of_a_commit() {
    for (phase, before) in [
        ("before_durable", "player.update_acknowledged"),
        ("before_ack", "reward.sent"),
        ("before_delivery", "reward.sent"),
    ] {
        let (result, trace) = survives(&format!(
            "{{ on = 'reward.sent', phase = '{phase}', do = 'crash', down = '1s' }}"
        ));
        assert_eq!(
            around_crash(&trace),
            [before, "fault.injected", "server.crashed", "server.started"]
        );
        assert_eq!(
            slowest(&result, "request.pay") > span("10s"),
            phase != "before_delivery",
            "{phase}"
        );
    }
}

#[test]
fn a_lost_acknowledgement_of_the_outbox_means_a_second_delivery() {
    let (_, trace) =
        survives("{ on = 'outbox.acknowledged', phase = 'before_durable', do = 'crash' }");
    assert_eq!(times_of(&trace, "message.repeated").len(), 1);
}

#[test]
fn a_failed_commit_may_or_may_not_have_happened() {
    for durable in [false, true] {
        let (_, trace) = survives(&format!(
            "{{ on = 'reward.sent', phase = 'before_durable', do = 'fail_commit', durable = {durable} }}"
        ));
        assert_eq!(
            times_of(&trace, "reward.sent")[0] < times_of(&trace, "server.reloaded")[0],
            durable
        );
    }
}

#[test]
fn nothing_commits_during_a_pause() {
    let (_, trace) = survives("{ time = '2027-05-01 20:00', do = 'pause', for = '1h' }");
    let paused = time("2027-05-01 20:00:01")..time("2027-05-01 21:00");
    assert!(!trace.iter().any(|entry| entry.clock.is_some() && paused.contains(&entry.at)));
}

#[test]
fn slow_commits_show_in_latency() {
    assert!(slowest(&survives("").0, "request.pay") < span("100ms"));
    let (result, _) =
        survives("{ time = '2027-05-01 20:00', do = 'slow_commits', by = '2s', for = '1h' }");
    assert!(slowest(&result, "request.pay") > span("2s"));
}

#[test]
fn repeated_requests_and_lost_replies_pay_nothing_twice() {
    let (calm, trace) = survives("");
    for verb in ["repeat_requests", "lose_replies"] {
        let (result, faulty) = survives(&format!(
            "{{ time = '2027-05-01 12:00', do = '{verb}', share = 0.3, for = '8h' }}"
        ));
        assert!(
            total(&result, "requests.arrived") > total(&calm, "requests.arrived") + 50,
            "{verb}"
        );
        assert_eq!(
            times_of(&faulty, "reward.granted").len(),
            times_of(&trace, "reward.granted").len()
        );
    }
}

#[test]
fn late_timers_make_triggers_late() {
    let text = "activity = [{ id = 1, start = '0 0 * * * ?', end = 'start+10m' }]\n\
        at = [{ time = '2027-05-01 03:30', do = 'late_timers', by = '1m', for = '10h' }]";
    let (result, _) = simulate(&Harness::standard(), &scenario(text), 1);
    assert!((span("30s")..span("61s")).contains(&slowest(&result, "trigger.activity")));
}

#[test]
fn an_overloaded_server_queues_and_then_rejects() {
    let text = "players = { count = 50, rate = [['0s', 0], ['1h', 0], ['1h', 300], ['1h10s', 300], ['1h10s', 0]] }\n\
        server = { queue = 100, service = { request = '10ms' } }";
    let (result, _) = simulate(&harness(Flaw::None), &scenario(text), 1);
    assert!(result.ok() && total(&result, "requests.rejected") > 1_000);
    let (result, _) = simulate(
        &harness(Flaw::None),
        &scenario(&text.replace("queue = 100", "queue = 100, workers = 16")),
        1,
    );
    assert_eq!(total(&result, "requests.rejected"), 0);
}

#[test]
fn the_two_opt_in_faults_break_invariants() {
    let (result, _) = with_steps(
        "{ time = '2027-05-01 00:00', do = 'wallet_ignores_keys' },\
         { on = 'outbox.acknowledged', phase = 'before_durable', do = 'crash' }",
    );
    assert_eq!(result.findings.broken(), ["message.applied_as_sent"]);
    let (result, _) =
        with_steps("{ time = '2027-05-01 10:00', do = 'restore_backup', after = '5h' }");
    assert!(result.findings.broken().contains(&"server.players_kept"));
}

#[test]
fn late_timers_are_never_later_than_they_say() {
    let text = "activity = [{ id = 1, start = '2027-05-01 09:00', end = 'start+9h' }]\n\
        at = [{ time = '2027-05-01 05:00', do = 'clock_step', by = '5h' },\
        { time = '2027-05-01 05:01', do = 'late_timers', by = '3m', for = '1h' },\
        { time = '2027-05-01 05:02', do = 'accept_clock' }]";
    let (result, trace) = simulate(&liveops_sim::world::Harness::standard(), &scenario(text), 1);
    assert!(result.ok() && times_of(&trace, "activity.started")[0] <= time("2027-05-01 05:05:01"));
}

#[test]
fn overload_holds_messages_up_without_breaking_an_invariant() {
    let rush = "timezone = 'UTC'\nstart = '2027-03-01 00:00'\nduration = '12h'\n\
        players = { count = 300, rate = [['8h', 0], ['8h1m', 20], ['8h3m', 20], ['8h4m', 0]] }\n\
        server.service.request = '50ms'\n\
        activity = [{ id = 1, type = 'points', start = '0 0 8 * * ?', end = 'start+12h', rewards = '1:5=gold*1' }]";
    let rush = Document::parse(rush).unwrap();
    let (result, trace) = simulate(&Harness::standard(), &rush, 1);
    assert!(result.ok() && !times_of(&trace, "outbox.unanswered").is_empty());
}
