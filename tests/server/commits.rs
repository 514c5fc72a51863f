use liveops_sim::events::PlayerId;
use liveops_sim::machine::{AnyPart, Machine, Records, Request};
use liveops_sim::server::{
    Boot, CrashPoint, Effect, Input, Rig, Server, ServerCall, ServerRefusal, Ticket,
};
use liveops_sim::time::{Mono, Now, Span, Time};

use crate::support::till::{Till, TillCall};
use crate::support::times_of;

const NOW: Now = Now { wall: Time::from_secs(1_800_000_000), mono: Mono::ZERO };

fn parts() -> Vec<Box<dyn AnyPart>> {
    vec![Box::new(Till::default())]
}

fn pay(order: u64) -> TillCall {
    TillCall::Pay { player: PlayerId(1), order }
}

fn booted() -> Server {
    Server::boot("s1".into(), parts(), &Records::default(), Boot::Start, NOW, &mut Vec::new())
        .unwrap()
}

fn ask(ticket: u64, call: TillCall) -> Input {
    Input::Request(Ticket(ticket), Request::new(call))
}

fn effects_of(server: &mut Server, input: Input) -> Vec<String> {
    let mut effects = Vec::new();
    server.handle(NOW, input, &mut effects);
    let words = |effect: Effect| match effect {
        Effect::Commit(commit) => format!("commit of {}", commit.events.len()),
        Effect::Answer(Ticket(ticket), Ok(_)) => format!("reply to {ticket}"),
        Effect::Answer(Ticket(ticket), Err(_)) => format!("fail {ticket}"),
        Effect::Event(_, event) => event.name().to_owned(),
        other => format!("{other:?}"),
    };
    effects.into_iter().map(words).collect()
}

#[test]
fn replies_and_reads_wait_for_what_is_uncommitted_and_commits_are_batched() {
    let server = &mut booted();
    assert_eq!(effects_of(server, ask(0, TillCall::Count {})), ["reply to 0"]);
    assert_eq!(effects_of(server, ask(1, pay(1))), ["commit of 1"]);
    for input in
        [ask(2, TillCall::Count {}), ask(3, pay(2)), ask(4, pay(3)), ask(5, TillCall::Count {})]
    {
        assert!(effects_of(server, input).is_empty());
    }
    assert_eq!(
        effects_of(server, Input::Committed),
        ["reply to 1", "reply to 2", "OutboxReady", "commit of 2"]
    );
    assert_eq!(
        effects_of(server, Input::Committed),
        ["reply to 3", "reply to 4", "reply to 5", "OutboxReady"]
    );
}

#[test]
fn a_failed_commit_fails_every_pending_request_and_asks_for_a_reload() {
    let server = &mut booted();
    effects_of(server, ask(1, pay(1)));
    effects_of(server, ask(2, pay(2)));
    assert_eq!(
        effects_of(server, Input::CommitFailed),
        ["fail 1", "fail 2", "server.commit_failed", "Reload"]
    );
    assert_eq!(effects_of(server, ask(3, TillCall::Count {})), ["fail 3"]);
}

#[test]
fn each_order_is_granted_once_whichever_commit_the_server_dies_at() {
    let mut redelivered = 0;
    for point in [CrashPoint::BeforeDurable, CrashPoint::BeforeAcknowledged] {
        for commit in 0..9 {
            let mut rig = Rig::new(NOW.wall, parts);
            rig.crash_at_commit(commit, point, Span::from_secs(1));
            assert_eq!([1, 2, 3].map(|order| rig.call(pay(order)).unwrap()), [1, 2, 3]);
            let count = |event| times_of(rig.entries(), event).len();
            assert_eq!(
                [count("server.crashed"), count("reward.sent"), count("reward.granted")],
                [1, 3, 3]
            );
            redelivered += count("message.repeated");
        }
    }
    assert_eq!(redelivered, 3);
}

#[test]
fn the_outbox_refuses_a_cursor_that_it_never_gave() {
    let refusal = Rig::new(NOW.wall, parts).call(ServerCall::AcknowledgeOutbox { through: 1 });
    assert_eq!(refusal, Err(ServerRefusal::PastOutboxEnd { end: 0 }));
}
