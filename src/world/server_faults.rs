//! What can go wrong with the server, its store, its clock and the way to it.

use serde::{Deserialize, Serialize};

use super::{Action, Draft, Rates, Setup};
use crate::input::{FaultProfile, Problem};
use crate::machine::Request;
use crate::random::Random;
use crate::server::{CLOCK_STEP_MAX, ServerCall};
use crate::time::Span;

const SECOND: Span = Span::from_secs(1);
const MINUTE: Span = Span::from_mins(1);
const HOUR: Span = Span::from_hours(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::VariantNames)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub enum ServerFault {
    /// The process dies, and starts again after `down`.
    Crash {
        #[serde(default)]
        down: Span,
    },
    /// The process does not run, as in a long collection or a migration.
    Pause {
        #[serde(rename = "for")]
        lasts: Span,
    },
    /// Each commit takes `by` longer.
    SlowCommits {
        by: Span,
        #[serde(rename = "for")]
        lasts: Span,
    },
    /// The commit in flight, or else the next, reports failure, though it may be `durable`.
    FailCommit {
        #[serde(default)]
        durable: bool,
    },
    /// The wall clock steps, and with `for`, steps back later.
    ClockStep {
        by: Span,
        #[serde(rename = "for")]
        lasts: Option<Span>,
    },
    /// Timers fire up to `by` late.
    LateTimers {
        by: Span,
        #[serde(rename = "for")]
        lasts: Span,
    },
    /// Each timer fires twice.
    RepeatTimers {
        #[serde(rename = "for")]
        lasts: Span,
    },
    /// A share of requests arrives twice.
    RepeatRequests {
        #[serde(default = "all")]
        share: f64,
        #[serde(rename = "for")]
        lasts: Span,
    },
    /// A backup is taken. `after` that, the server is stopped and its store is put back to it.
    RestoreBackup {
        after: Span,
        #[serde(default)]
        down: Span,
    },
    /// A share of replies never arrives.
    LoseReplies {
        #[serde(default = "all")]
        share: f64,
        #[serde(rename = "for")]
        lasts: Span,
    },
}

fn all() -> f64 {
    1.0
}

#[derive(Serialize, Deserialize, strum::VariantNames)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
enum OperatorVerb {
    AcceptClock {},
    /// From now on, the wallet applies a message each time that it gets it.
    WalletIgnoresKeys {},
}

pub(super) struct WalletIgnoresKeys;

impl ServerFault {
    pub fn lasts(self) -> Span {
        match self {
            Self::FailCommit { .. } => Span::ZERO,
            Self::RestoreBackup { after, down } => after + down,
            Self::ClockStep { lasts, .. } => lasts.unwrap_or_default(),
            Self::SlowCommits { by, lasts } | Self::LateTimers { by, lasts } => lasts + by,
            Self::Crash { down: lasts }
            | Self::Pause { lasts }
            | Self::RepeatTimers { lasts }
            | Self::RepeatRequests { lasts, .. }
            | Self::LoseReplies { lasts, .. } => lasts,
        }
    }

    fn validate(self) -> Result<(), Problem> {
        let length = |key, span| Problem::unless_within(key, span, Span::ZERO..=Span::LIMIT);
        match self {
            Self::Crash { down } => length("down", down),
            Self::RestoreBackup { after, down } => length("after", after).and(length("down", down)),
            Self::SlowCommits { by, lasts } | Self::LateTimers { by, lasts } => {
                length("by", by).and(length("for", lasts))
            }
            Self::RepeatRequests { share, lasts } | Self::LoseReplies { share, lasts } => {
                Problem::unless_within("share", share, 0.0..=1.0).and(length("for", lasts))
            }
            _ => length("for", self.lasts()),
        }
    }
}

pub(super) fn install(setup: &mut Setup) {
    setup.verbs(|fault: ServerFault, _| fault.validate().map(|()| Action::Server(fault)));
    setup.verbs(|verb: OperatorVerb, _| {
        Ok(match verb {
            OperatorVerb::AcceptClock {} => Action::Call(Request::new(ServerCall::AcceptClock {})),
            OperatorVerb::WalletIgnoresKeys {} => Action::world(WalletIgnoresKeys, Span::ZERO),
        })
    });
    setup.costs(&[
        "request",
        "wake",
        "record",
        "login",
        "outbox_read",
        "outbox_ack",
        "status",
        "accept_clock",
    ]);
    setup.moments(&[
        "reward.sent",
        "mail.sent",
        "outbox.read",
        "outbox.acknowledged",
        "player.updated",
        "server.clock_held",
    ]);

    setup.fault("crash", Rates { mild: 0.3, harsh: 2.0 }, crash);
    setup.fault("fail_commit", Rates { mild: 0.1, harsh: 1.0 }, |draft| {
        let (time, durable) = (draft.time(), draft.random.chance(0.5));
        let moment = draft.moment(time, Span::ZERO).filter(|_| draft.random.chance(0.5));
        draft.push(time, &ServerFault::FailCommit { durable }).moment = moment;
    });
    // No design survives these two, so no profile draws them.
    let opt_in = Rates { mild: 0.0, harsh: 0.0 };
    setup.fault("wallet_ignores_keys", opt_in, |draft| {
        let time = draft.anywhen();
        draft.push(time, &OperatorVerb::WalletIgnoresKeys {});
    });
    setup.fault("restore_backup", opt_in, |draft| {
        let time = draft.time();
        let after = draft.lasting(time, MINUTE, HOUR * 24);
        draft.push(time, &ServerFault::RestoreBackup { after, down: Span::ZERO });
    });
    setup.fault("clock_step", Rates { mild: 0.1, harsh: 0.5 }, clock_step);
    spell(setup, "pause", MINUTE * 10, |_, lasts| ServerFault::Pause { lasts });
    spell(setup, "slow_commits", MINUTE * 30, |draft, lasts| ServerFault::SlowCommits {
        by: draft.random.log_span(SECOND / 100, SECOND * 15),
        lasts,
    });
    spell(setup, "late_timers", HOUR * 3, |draft, lasts| ServerFault::LateTimers {
        by: draft.random.log_span(SECOND / 10, MINUTE * 5),
        lasts,
    });
    spell(setup, "repeat_timers", HOUR * 6, |_, lasts| ServerFault::RepeatTimers { lasts });
    spell(setup, "repeat_requests", HOUR * 6, |draft, lasts| ServerFault::RepeatRequests {
        share: draft.random.between(1, 10) as f64 / 10.0,
        lasts,
    });
    spell(setup, "lose_replies", HOUR, |draft, lasts| ServerFault::LoseReplies {
        share: draft.random.between(1, 7) as f64 / 10.0,
        lasts,
    });
}

/// A kind of fault that holds for a while, usually across an edge.
fn spell(
    setup: &mut Setup,
    name: &'static str,
    longest: Span,
    fault: fn(&mut Draft<'_>, Span) -> ServerFault,
) {
    setup.fault(name, Rates { mild: 0.2, harsh: 1.0 }, move |draft| {
        let time = draft.time();
        let lasts = draft.lasting(time, longest / 100, longest);
        let fault = fault(draft, lasts);
        draft.push(time, &fault);
    });
}

fn crash(draft: &mut Draft<'_>) {
    let time = draft.time();
    let long = draft.scenario.faults.profile == FaultProfile::Harsh && draft.random.chance(0.1);
    let down = if long {
        draft.lasting(time, HOUR / 2, HOUR * 12)
    } else {
        draft.lasting(time, SECOND, HOUR / 2)
    };
    let moment = draft.moment(time, down).filter(|_| draft.random.chance(0.5));
    draft.push(time, &ServerFault::Crash { down }).moment = moment;
}

fn clock_step(draft: &mut Draft<'_>) {
    let time = draft.time();
    let lasts = draft.lasting(time, SECOND * 10, HOUR * 3);
    let size = if draft.random.chance(0.2) {
        draft.random.log_span(CLOCK_STEP_MAX, HOUR * 6)
    } else {
        draft.random.log_span(SECOND, CLOCK_STEP_MAX)
    };
    let by = Span::from_secs(if draft.random.chance(0.5) { size.secs() } else { -size.secs() });
    draft.push(time, &ServerFault::ClockStep { by, lasts: Some(lasts) });
    if size > CLOCK_STEP_MAX {
        // Sometimes the operator accepts the wrong time, and sometimes only tidies up afterwards.
        let wait = if draft.random.chance(0.3) { lasts / 2 } else { lasts + MINUTE };
        draft.push(time + wait, &OperatorVerb::AcceptClock {});
    }
}
