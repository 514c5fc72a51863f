//! Each invariant fires on a history that was right until one thing in it was changed.

use liveops_sim::activity::{ActivityRefusal, ActivityReply, Edit, Effect};
use liveops_sim::events::{ActivityEvent as E, Entry, Event, MessageEvent};
use liveops_sim::time::Span;

use super::story::{ID, Story, may};

fn story() -> Story {
    let row = may("points").with("cron", "start-1h=prepare;0 0 12 3 * ?=tick;end-9m=countdown");
    let mut story = Story::at("2027-05-01 00:00", row.with("rewards", "a:5=gem*3"));
    story.until("2027-05-02 00:00").act(1, 5).unwrap();
    story.act(2, 6).unwrap();
    story.wait("1m").claim(1, "a").unwrap();
    story.wait("1m").set("end", "2027-05-07 00:00").unwrap();
    story.wait("1m").edit(Edit::Remove { activity: ID }, false).unwrap_err();
    story.wait("20d");
    story
}

/// Spoils the history at the `nth` event of a name, and gives the first invariant and cause to object.
fn objection(name: &str, nth: usize, spoil: impl FnOnce(&mut Vec<Entry>, usize)) -> String {
    let story = story();
    let mut history = story.trace();
    assert_eq!(story.judge(&history).violations, []);
    let place = (0..history.len()).filter(|&at| history[at].event.name() == name).nth(nth).unwrap();
    spoil(&mut history, place);
    let first = story.judge(&history).violations.into_iter().next();
    first.map(|it| format!("{}: {}", it.invariant, it.breach.cause)).unwrap_or_default()
}

fn lose(history: &mut Vec<Entry>, place: usize) {
    history.remove(place);
}

/// Repeats an event together with the one after it, which may be its message.
fn repeat(history: &mut Vec<Entry>, place: usize) {
    history.splice(place..place, history[place..place + 2].to_vec());
}

fn shift(by: Span) -> impl FnOnce(&mut Vec<Entry>, usize) {
    move |history, place| {
        history[place] = Entry::on_time(history[place].at + by, history[place].event.clone())
    }
}

fn alter(change: impl FnOnce(&mut E)) -> impl FnOnce(&mut Vec<Entry>, usize) {
    |history, place| match &mut history[place].event {
        Event::Activity(event) => change(event),
        other => panic!("{other:?}"),
    }
}

#[test]
fn windows() {
    let early = shift(Span::from_micros(-1));
    assert_eq!(objection("activity.ended", 0, early), "activity.follows_windows: early");
    let longer = alter(|event| {
        if let E::Started { end, .. } = event {
            *end += Span::from_secs(1)
        }
    });
    assert_eq!(objection("activity.started", 0, longer), "activity.follows_windows: wrong window");
}

#[test]
fn steps() {
    assert_eq!(objection("activity.started", 0, repeat), "activity.steps_once: started again");
    assert_eq!(objection("activity.ended", 0, lose), "activity.steps_once: results gone too soon");
    assert_eq!(objection("announcement.sent", 0, lose), "activity.steps_once: not announced");
}

#[test]
fn hooks() {
    assert_eq!(objection("activity.hook", 0, lose), "activity.hooks_once: hook lost");
    assert_eq!(objection("activity.hook", 1, lose), "activity.hooks_once: hook lost");
    let twice =
        |history: &mut Vec<Entry>, place: usize| history.insert(place, history[place].clone());
    assert_eq!(objection("activity.hook", 1, twice), "activity.hooks_once: hook not owed");
}

#[test]
fn edits() {
    let ends = alter(|event| {
        if let E::Edited { change, .. } = event {
            change.effect = Effect::EndsNow {}
        }
    });
    assert_eq!(objection("activity.edited", 0, ends), "activity.edits_by_the_rules: wrong effect");
    let meant = alter(|event| {
        if let E::EditRefused { confirm_end, .. } = event {
            *confirm_end = true
        }
    });
    assert_eq!(
        objection("activity.edit_refused", 0, meant),
        "activity.edits_by_the_rules: wrongly refused"
    );
}

#[test]
fn progress() {
    assert_eq!(objection("activity.acted", 0, repeat), "activity.progress_exact: counted twice");
    let more = alter(|event| {
        if let E::Acted { score, .. } = event {
            *score += 1
        }
    });
    assert_eq!(objection("activity.acted", 0, more), "activity.progress_exact: wrong score");
}

#[test]
fn rewards() {
    assert_eq!(objection("activity.paid", 0, repeat), "activity.rewards_once: paid twice");
    assert_eq!(objection("activity.paid", 1, lose), "activity.rewards_once: earned and lost");
    let nothing = |history: &mut Vec<Entry>, place: usize| {
        if let Event::Message(MessageEvent::RewardSent { items, .. }) = &mut history[place].event {
            *items = [].into();
        }
    };
    assert_eq!(objection("reward.sent", 0, nothing), "activity.rewards_once: wrong items sent");
}

#[test]
fn answers() {
    assert_eq!(objection("activity.acted", 1, lose), "activity.answers_true: action not committed");
    let hidden = alter(|event| {
        if let E::Answered { exchange, .. } = event
            && let Ok(ActivityReply::View { occurrences, .. }) = &mut exchange.outcome
        {
            occurrences[0].tally.claimable.clear();
        }
    });
    assert_eq!(
        objection("activity.answered", 2, hidden),
        "activity.answers_true: wrong rewards shown"
    );
    let closed = alter(|event| {
        if let E::Answered { exchange, .. } = event {
            exchange.outcome = Err(ActivityRefusal::NotOpen);
        }
    });
    assert_eq!(objection("activity.answered", 1, closed), "activity.answers_true: wrongly refused");
}

#[test]
fn timeliness() {
    assert_eq!(
        objection("activity.started", 0, shift(Span::from_mins(16))),
        "activity.on_time: late"
    );
    assert_eq!(objection("activity.hook", 2, lose), "activity.on_time: hook dropped");
}

#[test]
fn liveness() {
    assert_eq!(
        objection("activity.started", 0, Vec::truncate),
        "activity.completes: never started"
    );
    assert_eq!(objection("activity.ended", 0, Vec::truncate), "activity.completes: never ended");
    assert_eq!(
        objection("activity.cleared", 0, Vec::truncate),
        "activity.completes: never cleared"
    );
}

#[test]
fn retries() {
    let failing = |attempts: &[(i64, u32, bool)]| {
        objection("activity.hook", 1, |history, place| {
            let Event::Activity(E::Hook { activity, occurrence, .. }) = history[place].event else {
                panic!()
            };
            let after = |secs| history[place].at + Span::from_secs(secs);
            let failures = attempts.iter().map(|&(secs, attempt, gave_up)| {
                let (step, error) = ("hook tick".into(), "".into());
                Entry::on_time(
                    after(secs),
                    E::HandlerFailed { activity, occurrence, step, attempt, error, gave_up },
                )
            });
            let recovery = Entry::on_time(after(900), E::HandlerRecovered { activity, occurrence });
            let entries: Vec<_> = failures.chain([recovery]).collect();
            history.splice(place + 1..place + 1, entries);
        })
    };
    assert_eq!(failing(&[(0, 1, false), (1, 2, false)]), "");
    for miscounted in [(1, 3, false), (1, 2, true), (1, 0, true)] {
        assert_eq!(
            failing(&[(0, 1, false), miscounted]),
            "activity.steps_once: attempts miscounted"
        );
    }
    let hasty: Vec<_> = (1..=7).map(|attempt| (i64::from(attempt), attempt, false)).collect();
    assert_eq!(failing(&hasty), "activity.on_time: retried too soon");
}

#[test]
fn cells() {
    let typo = alter(|event| {
        if let E::EditAccepted { edit, .. } = event
            && let Edit::Change { set, .. } = &mut **edit
        {
            set.insert("rewards".into(), "a:5=gem*0".into());
        }
    });
    assert_eq!(
        objection("activity.edit_accepted", 0, typo),
        "activity.edits_by_the_rules: wrongly accepted"
    );
}
