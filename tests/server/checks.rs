//! Each invariant fires on a wrong history.

use liveops_sim::check::{Check, Judge, MessageCheck, Needs, ServerCheck};
use liveops_sim::events::{
    Body, Entry, Event, FaultEvent, Message, MessageEvent, PlayerEvent, PlayerId, Profile,
    ServerEvent,
};
use liveops_sim::time::{Span, Time};

fn minute(minutes: i64) -> Time {
    Time::from_secs(1_800_000_000) + Span::from_mins(minutes)
}

fn causes(check: impl Check + 'static, history: &[Entry]) -> Vec<String> {
    let found = Judge::history(check, history, minute(600)).violations;
    found
        .iter()
        .map(|violation| format!("{}: {}", violation.invariant, violation.breach.cause))
        .collect()
}

fn mail(text: &str) -> Message {
    Message {
        key: "k".into(),
        body: Body::Mail { player: PlayerId(1), topic: "t".into(), text: text.into() },
    }
}

fn sent(text: &str) -> Entry {
    Entry::on_time(minute(0), MessageEvent::sent(mail(text)))
}

fn applied(text: &str) -> Entry {
    Entry::outside(minute(1), MessageEvent::applied(mail(text)))
}

fn login(at: i64, clock: i64, level: u16) -> Entry {
    let event = PlayerEvent::Updated {
        player: PlayerId(1),
        profile: Profile { level, ..Profile::default() },
    };
    Entry { clock: Some(minute(clock)), ..Entry::on_time(minute(at), event) }
}

fn skewed(at: i64, minutes: i64) -> Entry {
    Entry::outside(minute(at), FaultEvent::ClockSkewed { skew: Span::from_mins(minutes) })
}

#[test]
fn wrong_deliveries() {
    let causes = |history: &[Entry]| causes(MessageCheck::default(), history);
    assert_eq!(causes(&[sent("a"), applied("a")]), [""; 0]);
    assert_eq!(causes(&[sent("a"), applied("a"), sent("b")]), ["message.sent_once: key reused"]);
    assert_eq!(causes(&[sent("a"), applied("b")]), ["message.applied_as_sent: changed"]);
    assert_eq!(
        causes(&[sent("a"), applied("a"), applied("a")]),
        ["message.applied_as_sent: applied twice"]
    );
    assert_eq!(causes(&[applied("a")]), ["message.applied_as_sent: never sent"]);
    assert_eq!(causes(&[sent("a")]), ["message.delivered: never delivered"]);
    let late = Entry { at: minute(16), ..applied("a") };
    assert_eq!(causes(&[sent("a"), late.clone()]), ["message.on_time: late"]);
    for excuse in [Event::from(ServerEvent::Started), MessageEvent::Unanswered {}.into()] {
        assert_eq!(causes(&[sent("a"), Entry::outside(minute(2), excuse), late.clone()]), [""; 0]);
    }
}

#[test]
fn wrong_acknowledgements() {
    let causes = |events: &[MessageEvent]| {
        let history: Vec<_> =
            events.iter().map(|it| Entry::on_time(minute(0), it.clone())).collect();
        causes(MessageCheck::default(), &history).join("")
    };
    let (read, acknowledged) =
        (MessageEvent::Read { after: 0, through: 2 }, MessageEvent::Acknowledged { through: 2 });
    assert_eq!(causes(&[read.clone(), read.clone(), acknowledged.clone()]), "");
    assert_eq!(causes(&[acknowledged.clone(), read]), "message.acknowledged: read out of turn");
    assert_eq!(
        causes(&[acknowledged.clone(), acknowledged]),
        "message.acknowledged: acknowledged twice"
    );
    assert_eq!(
        causes(&[MessageEvent::AcknowledgementRefused {}]),
        "message.acknowledged: acknowledgement refused"
    );
}

#[test]
fn wrong_game_times() {
    let causes = |history: &[Entry]| causes(ServerCheck::default(), history);
    let started = Entry::on_time(minute(0), ServerEvent::Started);
    assert_eq!(causes(&[started.clone(), skewed(1, 60), login(2, 62, 1)]), [""; 0]);
    assert_eq!(causes(&[login(5, 5, 1), login(6, 4, 2)]), ["server.clock_never_back: went back"]);
    assert_eq!(
        causes(&[started.clone(), skewed(1, 61), login(2, 63, 1)]),
        ["server.clock_follows: ahead"]
    );
    assert_eq!(causes(&[Entry { at: minute(9), ..started }]), ["server.clock_follows: behind"]);
    let held = Entry::on_time(minute(2), ServerEvent::ClockHeld { ahead: Span::from_mins(30) });
    assert_eq!(causes(&[skewed(1, 30), held]), ["server.clock_follows: held"]);
    let stuck = |at| login(at, 20, at as u16);
    assert_eq!(causes(&[stuck(20), stuck(40), stuck(60)]), [""; 0]);
    assert_eq!(
        causes(&[stuck(20), stuck(40), stuck(60), stuck(80)]),
        ["server.clock_follows: behind"]
    );
    let released = Entry::on_time(minute(2), ServerEvent::ClockReleased);
    assert_eq!(causes(&[released]), ["server.clock_follows: released"]);
    let started = Entry::on_time(minute(0), ServerEvent::Started);
    let held = Entry::on_time(minute(1), ServerEvent::ClockHeld { ahead: Span::from_mins(90) });
    assert_eq!(
        causes(&[
            started,
            skewed(1, 90),
            held,
            skewed(2, 0),
            login(40, 40, 1),
            login(41, 41, 2),
            login(42, 42, 3)
        ]),
        ["server.clock_follows: still held"]
    );
}

#[test]
fn lost_logins() {
    let causes = |history: &[Entry]| causes(ServerCheck::default(), history);
    let told = |level| {
        Entry::outside(
            minute(2),
            PlayerEvent::UpdateAcknowledged { player: PlayerId(1), level, power: 0 },
        )
    };
    assert_eq!(causes(&[login(1, 1, 7), told(7)]), [""; 0]);
    assert_eq!(causes(&[login(1, 1, 7), told(8)]), ["server.players_kept: not committed"]);
    assert_eq!(causes(&[login(1, 1, 7), login(2, 2, 7)]), ["server.players_kept: forgotten"]);
}

#[test]
fn an_invariant_is_not_evaluated_without_what_it_needs() {
    let mut judge =
        Judge::new([Box::new(MessageCheck::default()) as Box<dyn Check>], Needs::Journal);
    [sent("a"), applied("b")].iter().for_each(|entry| judge.observe(entry));
    let counts: Vec<_> =
        judge.findings().invariants.iter().map(|it| (it.checks, it.violations)).collect();
    assert_eq!(counts, [(1, 0), (0, 0), (0, 0), (0, 0), (0, 0)]);
}
