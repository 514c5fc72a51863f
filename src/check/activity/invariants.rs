//! What must hold of activities, and the rare situations that a run should reach.

use crate::check::{Invariant, Needs};
use crate::time::Span;

/// Without faults, whatever is due is done within this time.
pub(super) const BOUND: Span = Span::from_mins(15);

pub(super) const WINDOWS: Invariant = Invariant::new(
    "activity.follows_windows",
    Needs::Journal,
    "occurrences open, end and are skipped as their row's windows say, and never early",
);
pub(super) const LIFE: Invariant = Invariant::new(
    "activity.steps_once",
    Needs::Journal,
    "an occurrence starts, ends and is cleared once each, in that order",
);
pub(super) const HOOKS: Invariant = Invariant::new(
    "activity.hooks_once",
    Needs::Journal,
    "each hook fires once for each of its times, in order, unless its handler lets it be dropped",
);
pub(super) const EDITS: Invariant = Invariant::new(
    "activity.edits_by_the_rules",
    Needs::Journal,
    "an edit is accepted or refused for the right reason, once, and has the effect that it should",
);
pub(super) const PROGRESS: Invariant = Invariant::new(
    "activity.progress_exact",
    Needs::Journal,
    "each action and order counts once, for the occurrence that contains its time, and is kept",
);
pub(super) const REWARDS: Invariant = Invariant::new(
    "activity.rewards_once",
    Needs::Journal,
    "what was earned is paid once, as it was earned, and mailed if it is not claimed",
);
pub(super) const ANSWERS: Invariant = Invariant::new(
    "activity.answers_true",
    Needs::Clients,
    "views, replies, refusals and previews agree with what was committed",
);
pub(super) const ON_TIME: Invariant = Invariant::new(
    "activity.on_time",
    Needs::Truth,
    "only a fault makes a step over 15 minutes late, or gets a hook dropped",
);
pub(super) const COMPLETES: Invariant = Invariant::new(
    "activity.completes",
    Needs::Journal,
    "every start, end, hook, clearing and retry that is due runs within 15 minutes without faults",
);

pub(super) const ALL: &[Invariant] =
    &[WINDOWS, LIFE, HOOKS, EDITS, PROGRESS, REWARDS, ANSWERS, ON_TIME, COMPLETES];

macro_rules! markers {
    ($($name:ident = $text:literal,)*) => {
        $(pub(super) const $name: &str = $text;)*
        pub(super) const MARKERS: &[&str] = &[$($name),*];
    };
}

markers! {
    RESUMED = "restart inside an activity's window",
    LATE_END = "activity ended late",
    SKIPPED = "activity window skipped",
    LATE_HOOK = "hook ran late",
    DROPPED_HOOK = "late hook dropped",
    EDIT_AT_EDGE = "edit at a window's edge",
    EDIT_ENDS = "edit ended an occurrence",
    EDIT_OPENS = "edit opened an occurrence",
    EDIT_SPENT = "edit met a spent window",
    EDIT_REFUSED = "activity edit refused",
    EDIT_REPEATED = "activity edit repeated",
    REOPENED = "occurrence reopened",
    REUSED = "ended row given new dates",
    MERGED = "merge date set",
    EARNED_KEPT = "reward paid after an edit took it from the row",
    LATE_RECHARGE = "recharge counted after the end",
    REPEATED = "action or claim repeated",
    MAILED = "unclaimed reward mailed",
    RECOVERED = "handler recovered from a failure",
}
