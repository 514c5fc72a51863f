//! What must hold of any championship, and the rare situations that a run should reach.

use crate::check::{Invariant, Needs};

macro_rules! invariants {
    ($($constant:ident = $name:literal, $needs:ident, $says:literal;)*) => {
        $(pub(super) const $constant: Invariant =
            Invariant::new(concat!("championship.", $name), Needs::$needs, $says);)*
        pub(super) const INVARIANTS: &[Invariant] = &[$($constant),*];
    };
}

// Those judged at every fight come first, where they are found soonest.
invariants! {
    FINAL = "fight_final", Journal, "a committed fight is never fought again";
    ROUNDS = "rounds", Journal, "everyone alive plays once a round, or has the one fair bye";
    SNAPSHOT = "snapshot", Journal, "every fight is on the snapshots as of its due time";
    WINNER = "winner", Journal, "the last bout decides, and a draw goes to the higher power";
    CUT = "cut", Journal, "a player is cut at exactly the last loss allowed";
    POST = "messages", Journal, "each mail and announcement is sent once, when it is owed";
    PRIZES = "prizes", Journal, "each entrant gets the prize for the stage reached, once, after both finals";
    ANSWERS = "answers", Clients, "replies and queries show what was committed and released";
    SECRET = "no_leak", Clients, "no query shows what is unreleased or has expired";
    ELIGIBLE = "eligible", Journal, "entrants have the level, and sign up once while sign-up is open";
    REMATCH = "rematch", Journal, "no rematch stands that an exchange of opponents would avoid";
    SEATS = "seats", Journal, "each board seats exactly those who earned it, evenly spread";
    SERIES = "series", Journal, "a series follows the bracket, alternates and ends at the wins needed";
    TIMING = "timing", Journal, "no step runs early or out of order, nor a game late without notice";
    TIMETABLE = "timetable", Journal, "seasons follow their expressions, and edits move only what has not run";
    BETS = "bets", Journal, "a bet is on a public series, in time, and settled once for its share";
    COINS = "coins", Journal, "no coin is made or lost";
    REFUSALS = "refusals", Journal, "a refusal gives a reason that is true";
    PROGRESS = "progress", Journal, "once faults stop, what is due happens, up to a champion and every reward";
}

macro_rules! markers {
    ($($constant:ident = $name:literal;)*) => {
        $(pub(super) const $constant: &str = concat!("championship.", $name);)*
        pub(super) const MARKERS: &[&str] = &[$($constant),*];
    };
}

markers! {
    PLAYOFF = "playoff";
    PLAYOFF_SEATED_WINNERS = "playoff_seated_winners";
    REMATCH_STOOD = "rematch_stood";
    FLAGGED = "fight_flagged";
    EMPTY_BOARD = "empty_board";
    CHANGED_AFTER_DUE = "power_changed_after_snapshot_was_due";
    POSTPONED = "game_postponed";
    PAIRED_LATE = "paired_after_game_was_due";
    RESCHEDULED = "rescheduled";
    SKIPPED = "season_skipped";
    OVERLAP = "seasons_overlap";
    REFUND = "bets_refunded";
    REMAINDER = "house_took_remainder";
    EXPIRED = "reports_expired";
    RESTART_IN_QUALIFIER = "restart_in_qualifier";
    RESTART_IN_SERIES = "restart_in_series";
    RESTART_WHILE_PAYING = "restart_while_paying";
}
