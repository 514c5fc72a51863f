//! The steps of a season, and when each is due.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time::Time;

/// A line of the timetable. As text: `begins`, `signup_closes`, `qualifier`, `reports`, and
/// `reminder_N` and `round_N` for each round of the cup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Step {
    /// Sign-up opens.
    Begins,
    SignupCloses,
    Qualifier,
    Reports,
    Reminder(u16),
    /// The first game of a round of the cup.
    Round(u16),
}

impl Step {
    const BEFORE_CUP: [Step; 4] =
        [Step::Begins, Step::SignupCloses, Step::Qualifier, Step::Reports];

    /// The steps of a season whose cup has this many rounds, in the order in which they run.
    pub fn all(rounds: u16) -> impl Iterator<Item = Step> {
        let cup = (1..=rounds).flat_map(|round| [Step::Reminder(round), Step::Round(round)]);
        Step::BEFORE_CUP.into_iter().chain(cup)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Begins => formatter.write_str("begins"),
            Step::SignupCloses => formatter.write_str("signup_closes"),
            Step::Qualifier => formatter.write_str("qualifier"),
            Step::Reports => formatter.write_str("reports"),
            Step::Reminder(round) => write!(formatter, "reminder_{round}"),
            Step::Round(round) => write!(formatter, "round_{round}"),
        }
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Step, String> {
        let name = text.trim().to_lowercase();
        let numbered = |prefix| name.strip_prefix(prefix)?.parse().ok().filter(|round| *round > 0);
        (numbered("reminder_").map(Step::Reminder))
            .or_else(|| numbered("round_").map(Step::Round))
            .or_else(|| Step::BEFORE_CUP.into_iter().find(|step| step.to_string() == name))
            .ok_or_else(|| {
                format!(
                    "{text:?} is not a step; the steps are begins, signup_closes, qualifier, \
                     reports, reminder_1, round_1, reminder_2 and so on"
                )
            })
    }
}

impl From<Step> for String {
    fn from(step: Step) -> String {
        step.to_string()
    }
}

impl TryFrom<String> for Step {
    type Error = String;

    fn try_from(text: String) -> Result<Step, String> {
        text.parse()
    }
}

impl JsonSchema for Step {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Step".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "string",
            "pattern": "^(begins|signup_closes|qualifier|reports|(reminder|round)_[1-9][0-9]*)$"
        })
    }
}

/// A season's timetable, as instants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Dates {
    pub begins: Time,
    pub signup_closes: Time,
    pub qualifier: Time,
    pub reports: Time,
    /// One for each round of the cup.
    pub reminders: Vec<Time>,
    pub rounds: Vec<Time>,
}

impl Dates {
    /// `None` for a round that the cup does not have.
    pub fn get(&self, step: Step) -> Option<Time> {
        let of_round = |times: &[Time], round| times.get(usize::checked_sub(round, 1)?).copied();
        match step {
            Step::Begins => Some(self.begins),
            Step::SignupCloses => Some(self.signup_closes),
            Step::Qualifier => Some(self.qualifier),
            Step::Reports => Some(self.reports),
            Step::Reminder(round) => of_round(&self.reminders, round.into()),
            Step::Round(round) => of_round(&self.rounds, round.into()),
        }
    }

    /// Every step with its time, in the order in which they run.
    pub fn steps(&self) -> impl Iterator<Item = (Step, Time)> {
        Step::all(self.rounds.len() as u16).filter_map(|step| Some((step, self.get(step)?)))
    }
}
