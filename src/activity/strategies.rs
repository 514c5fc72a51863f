//! Proptest strategies, for testing your own handlers. All times lie in the week from [`MONDAY`].
//!
//! ```
//! use liveops_sim::activity::strategies::{self, Happening, MONDAY};
//! use liveops_sim::activity::{Calendar, Rules};
//! use liveops_sim::{server::Rig, time::Zone};
//! use proptest::prelude::*;
//!
//! proptest!(|(row in strategies::row("points"), happenings in strategies::happenings("points"))| {
//!     let rules = Rules::standard(Zone::utc());
//!     let rows = rules.compile(&[row])?;
//!     let mut rig = Rig::new(MONDAY, move || vec![Box::new(Calendar::new(rules.clone(), rows.clone()))]);
//!     for happening in happenings {
//!         match happening {
//!             Happening::Wait(span) => _ = rig.run_for(span),
//!             Happening::Crash(down) => _ = rig.crash_for(down),
//!             Happening::StepClock(by) => _ = rig.step_clock(by),
//!             Happening::Call(call) => _ = rig.call(call),
//!         }
//!     }
//! });
//! ```

use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};

use super::{ActivityCall, ActivityId, Edit, RowSpec};
use crate::events::{PlayerId, text};
use crate::time::{Span, Time};

/// 2027-03-01 00:00 UTC.
pub const MONDAY: Time = Time::from_secs(1_803_859_200);

/// The one row that all of these are about. Its players have the ids 1 to 3.
pub const ACTIVITY: ActivityId = ActivityId(1);

#[derive(Clone, Debug)]
pub enum Happening {
    Wait(Span),
    Crash(Span),
    StepClock(Span),
    Call(ActivityCall),
}

/// Times are on a coarse grid, so that edits, crashes and edges often meet.
fn time() -> impl Strategy<Value = Time> {
    (0..40i64).prop_map(|steps| MONDAY + Span::from_hours(3 * steps))
}

fn span() -> impl Strategy<Value = Span> {
    prop_oneof![
        5 => (0..8i64).prop_map(|steps| Span::from_hours(3 * steps)),
        1 => select(&[1, 59, 61, 179][..]).prop_map(Span::from_mins),
    ]
}

/// A start and an end that give at least one window.
pub fn times() -> impl Strategy<Value = (String, String)> {
    const PERIODIC: &[(&str, &str)] = &[
        ("0 0 0 * * ?", "0 0 0 * * ?"),
        ("0 0 0 * * ?", "59 59 23 * * ?"),
        ("0 0 6,18 * * ?", "start+3h"),
        ("0 0 21 * * ?", "0 0 3 * * ?"),
        ("0 0 0 ? * TUE", "0 0 0 ? * THU"),
        ("merge day 1 12:00", "start+1d"),
    ];
    let once = |(start, steps): (Time, i64)| {
        (start.to_string(), (start + Span::from_hours(3 * steps)).to_string())
    };
    prop_oneof![
        (time(), 1..20i64).prop_map(once),
        select(PERIODIC).prop_map(|(start, end)| (start.into(), end.into())),
    ]
}

fn hooks() -> impl Strategy<Value = String> {
    const HOOKS: &[&str] = &[
        "start-3h=prepare",
        "start-2d=tease",
        "start=greet",
        "end-1h=countdown",
        "end-3h=countdown",
        "end+3h=report",
        "0 0 0/6 * * ?=refresh",
        "0 0 0/12 * * ?=tick",
        "0 0 9 * * ?=countdown",
    ];
    proptest::sample::subsequence(HOOKS, 0..5).prop_map(|hooks| hooks.join(";"))
}

fn rewards() -> impl Strategy<Value = String> {
    collection::btree_map(1..4u8, (1..6u8, 1..9u8), 0..3).prop_map(|rewards| {
        let entry = |(id, (threshold, count))| format!("{id}:{threshold}=gem*{count};");
        rewards.into_iter().map(entry).collect()
    })
}

/// A valid row for the handler called `kind`.
pub fn row(kind: &'static str) -> impl Strategy<Value = RowSpec> {
    let cells = (times(), hooks(), rewards(), select(&["0s", "3h", "1d", ""][..]));
    cells.prop_map(move |((start, end), hooks, rewards, keep)| {
        let row = RowSpec::new(ACTIVITY.0, &start, &end).with("type", kind);
        row.with("cron", &hooks).with("rewards", &rewards).with("keep", keep)
    })
}

/// Any hot edit. Many will be refused.
pub fn edit(kind: &'static str) -> impl Strategy<Value = Edit> {
    let (activity, end) = (ACTIVITY, || option::of(time()));
    prop_oneof![
        row(kind).prop_map(|row| Edit::Reload { rows: vec![row] }),
        row(kind).prop_map(|row| Edit::Add { row: row.into() }),
        time().prop_map(|end| Edit::cell(ACTIVITY.0, "end", &end.to_string())),
        time().prop_map(|start| Edit::cell(ACTIVITY.0, "start", &start.to_string())),
        hooks().prop_map(|hooks| Edit::cell(ACTIVITY.0, "cron", &hooks)),
        rewards().prop_map(|rewards| Edit::cell(ACTIVITY.0, "rewards", &rewards)),
        select(vec![
            Edit::Remove { activity },
            Edit::CloseNow { activity },
            Edit::CloseNow { activity }
        ]),
        end().prop_map(move |end| Edit::OpenNow { activity, end }),
        end().prop_map(move |end| Edit::Reopen { activity, end }),
        time().prop_map(move |end| Edit::MoveEnd { activity, end }),
        time().prop_map(|merged| Edit::SetMerge { merged }),
    ]
}

/// A mix of waits, restarts, clock steps, edits, actions and recharges. Keys are often repeated.
pub fn happenings(kind: &'static str) -> impl Strategy<Value = Vec<Happening>> {
    let request =
        || ((1..4u64).prop_map(PlayerId), (0..12u8).prop_map(|key| text!("{key}")), 1..4u64);
    let call = prop_oneof![
        2 => (edit(kind), prop::bool::weighted(0.8))
            .prop_map(|(edit, confirm_end)| ActivityCall::Edit { key: "".into(), edit, confirm_end }),
        2 => request().prop_map(|(player, key, amount)| {
            ActivityCall::Act { player, activity: ACTIVITY, key, action: "".into(), amount }
        }),
        1 => (request(), time()).prop_map(|((player, order, amount), paid)| {
            ActivityCall::Recharge { player, order, amount, paid }
        }),
    ];
    let happening = prop_oneof![
        3 => span().prop_map(Happening::Wait),
        2 => span().prop_map(Happening::Crash),
        1 => (-200..90i64).prop_map(|minutes| Happening::StepClock(Span::from_mins(minutes))),
        7 => call.prop_map(Happening::Call),
    ];
    collection::vec(happening, 1..50)
}
