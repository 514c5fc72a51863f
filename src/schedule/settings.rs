//! Conventions in which teams' tables differ.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The number of the day on which the server opens or merges: 1 or 0.
    #[schemars(with = "u8", range(max = 1))]
    pub day_base: DayBase,
    /// Whether an end that names a day but no time includes that day.
    pub date_only_end: DateOnlyEnd,
}

/// The number of the day on which the server opens or merges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub enum DayBase {
    Zero,
    #[default]
    One,
}

impl From<DayBase> for u8 {
    fn from(base: DayBase) -> u8 {
        base as u8
    }
}

impl TryFrom<u8> for DayBase {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<DayBase, Self::Error> {
        match number {
            0 => Ok(DayBase::Zero),
            1 => Ok(DayBase::One),
            _ => Err("the first day is numbered 0 or 1"),
        }
    }
}

/// What an end that names a day but no time means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum DateOnlyEnd {
    /// It is ambiguous, and an error.
    #[default]
    Refused,
    /// 24:00 on that day.
    Included,
    /// 00:00 on that day.
    Excluded,
}
