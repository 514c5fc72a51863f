//! The activity calendar: rows that open and close on a schedule, with hooks, rewards and hot edits.
//!
//! [`Rules`] compiles the text of a table into [`Rows`]. The [`Calendar`] runs them as a part of
//! the server, and a [`Handler`] holds the business logic of each `type` of row.

mod builtin;
mod calendar;
mod cells;
mod handler;
mod handlers;
mod preview;
mod row;
mod rules;
mod step;
#[cfg(feature = "proptest")]
pub mod strategies;
mod timing;

pub use self::calendar::Calendar;
pub(crate) use self::calendar::KEY_BYTES_MAX;
pub use self::cells::{Hook, Reward};
pub use self::handler::{Action, Failure, Firing, Handler, Objection, Occasion};
pub use self::handlers::Handlers;
pub use self::preview::preview_reload;
pub use self::row::Row;
pub(crate) use self::rules::ROWS_MAX;
pub use self::rules::{Rows, Rules};
pub use self::step::Step;
pub(crate) use self::timing::Trials;
pub use crate::events::activity::{
    ActivityCall, ActivityId, ActivityRefusal, ActivityReply, BadCell, Change, Edit, Effect,
    Listing, Missed, OccurrenceId, Phase, Progress, RowChange, RowSpec, Scoring, Tally, View,
    Window,
};
use crate::machine::Call;
use crate::time::Span;

/// The smallest step of time. It turns "after" into "at or after".
const TICK: Span = Span::from_micros(1);

/// The topic of the announcement that is sent when an occurrence opens.
pub const STARTED_TOPIC: &str = "activity.started";

impl Call for ActivityCall {
    const PART: &'static str = "activity";
    type Reply = ActivityReply;
    type Refusal = ActivityRefusal;

    fn kind(&self) -> &'static str {
        match self {
            ActivityCall::List { .. } => "list",
            ActivityCall::View { .. } => "view",
            ActivityCall::Act { .. } => "act",
            ActivityCall::Recharge { .. } => "recharge",
            ActivityCall::Claim { .. } => "claim",
            ActivityCall::Edit { .. } => "edit",
            ActivityCall::Preview { .. } => "preview",
        }
    }

    fn is_operator(&self) -> bool {
        matches!(self, ActivityCall::Edit { .. } | ActivityCall::Preview { .. })
    }
}
