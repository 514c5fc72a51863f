//! The business logic of one type of activity.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{
    BadCell, Missed, OccurrenceId, Phase, Progress, Reward, Row, RowSpec, Scoring, Step, Window,
};
use crate::events::{PlayerId, Profile, Text, text};
use crate::time::{Time, Zone};

/// Why a call to a handler did not finish. The calendar reports it, and calls again later.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What a type of activity does. One handler serves every row of its type, so it keeps no state:
/// the calendar stores a [`Progress`] for each player and some bytes for each occurrence.
///
/// Like all game logic, a handler does no I/O and reads no clock.
///
/// ```
/// use liveops_sim::activity::{Action, Handler, Handlers, Objection, Occasion, Progress};
/// use liveops_sim::events::PlayerId;
///
/// /// The score is the player's best single run.
/// struct HighScore;
///
/// impl Handler for HighScore {
///     fn on_action(
///         &self,
///         _: &Occasion<'_>,
///         _: PlayerId,
///         action: Action<'_>,
///         progress: &mut Progress,
///     ) -> Result<(), Objection> {
///         progress.score = progress.score.max(action.amount());
///         Ok(())
///     }
/// }
///
/// assert!(Handlers::builtin().with("high_score", HighScore).knows("High Score"));
/// ```
#[expect(unused_variables, reason = "the names document the defaults")]
pub trait Handler: Send + Sync + 'static {
    /// Checks the other columns of a row, before it is accepted.
    fn check(&self, row: &RowSpec) -> Vec<BadCell> {
        Vec::new()
    }

    /// The other columns that an edit may give to a row that has no cell in them yet.
    fn columns(&self) -> &[&str] {
        &[]
    }

    /// Only [`Scoring::Recharges`] changes what the calendar does: see `counts_recharges`.
    fn scoring(&self) -> Scoring {
        Scoring::Custom
    }

    /// Whether recharges come to `on_action`, late ones included.
    fn counts_recharges(&self) -> bool {
        self.scoring() == Scoring::Recharges
    }

    fn missed(&self, hook: &str) -> Missed {
        Missed::RunAll
    }

    fn on_start(&self, step: &mut Step<'_>) -> Result<(), Failure> {
        Ok(())
    }

    /// Players' progress is still there, and stays until this has succeeded.
    fn on_end(&self, step: &mut Step<'_>) -> Result<(), Failure> {
        Ok(())
    }

    fn on_hook(&self, step: &mut Step<'_>, firing: &Firing) -> Result<(), Failure> {
        Ok(())
    }

    /// Whether a player who has the row's `min_level` may take part.
    fn admits(&self, occasion: &Occasion<'_>, player: PlayerId, profile: &Profile) -> bool {
        true
    }

    /// Changes a player's progress. After an objection the change is dropped.
    fn on_action(
        &self,
        occasion: &Occasion<'_>,
        player: PlayerId,
        action: Action<'_>,
        progress: &mut Progress,
    ) -> Result<(), Objection> {
        Err(Objection::Rejected("this activity takes no actions".into()))
    }

    /// A reward that was earned stays earned, whatever this says later.
    fn has_earned(&self, row: &Row, progress: &Progress, reward: &Reward) -> bool {
        progress.score >= reward.threshold
    }

    /// May put off the claim of an earned reward. One that is never claimed is still mailed.
    fn on_claim(
        &self,
        occasion: &Occasion<'_>,
        progress: &Progress,
        reward: &Reward,
    ) -> Result<(), Objection> {
        Ok(())
    }

    /// The `detail` of a player's view.
    fn view(&self, occasion: &Occasion<'_>, progress: &Progress) -> Text {
        Text::default()
    }

    /// Whether an ended occurrence can carry on. `on_end` then runs again at its new end.
    fn may_reopen(&self) -> bool {
        true
    }
}

/// The occurrence that a handler is asked about, and the time.
#[derive(Clone, Copy, Debug)]
pub struct Occasion<'a> {
    pub row: &'a Row,
    pub occurrence: OccurrenceId,
    pub window: Window,
    pub phase: Phase,
    /// What the handler last gave to [`Step::set_data`].
    pub data: &'a [u8],
    /// Game time.
    pub now: Time,
    pub zone: &'a Zone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action<'a> {
    Play { name: &'a str, amount: u64 },
    Recharge { amount: u64, paid: Time },
}

impl Action<'_> {
    pub fn amount(self) -> u64 {
        let (Action::Play { amount, .. } | Action::Recharge { amount, .. }) = self;
        amount
    }
}

/// One run of a hook. It is late if `due` is before now.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Firing {
    pub hook: Text,
    pub due: Time,
    pub phase: Phase,
}

/// Why a handler did not carry out a player's request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    /// The rules of the activity do not allow it.
    Rejected(Text),
    /// The handler could not do it this time.
    Failed(Text),
}

/// Makes a handler's panic a failure of that handler alone. It only ever changes copies.
pub(super) fn contained<T>(call: impl FnOnce() -> T) -> Result<T, Text> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        text!("panic: {}", message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("?"))
    })
}
