//! Why an expression was refused.

use std::fmt;

use crate::time::DateError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// No parser in the chain knows the form.
    Unrecognised,
    Invalid,
    /// It has several readings, and the suggestion spells out each.
    Ambiguous,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScheduleError {
    pub kind: ErrorKind,
    pub cause: String,
    pub suggestion: Option<String>,
}

impl ScheduleError {
    #[cold]
    pub fn invalid(cause: impl Into<String>) -> ScheduleError {
        ScheduleError { kind: ErrorKind::Invalid, cause: cause.into(), suggestion: None }
    }

    #[cold]
    pub fn ambiguous(cause: impl Into<String>, readings: impl Into<String>) -> ScheduleError {
        ScheduleError { kind: ErrorKind::Ambiguous, ..Self::invalid(cause).suggest(readings) }
    }

    #[must_use]
    pub fn suggest(self, suggestion: impl Into<String>) -> ScheduleError {
        ScheduleError { suggestion: Some(suggestion.into()), ..self }
    }
}

impl fmt::Display for ScheduleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cause)?;
        self.suggestion.iter().try_for_each(|suggestion| write!(formatter, "; {suggestion}"))
    }
}

impl std::error::Error for ScheduleError {}

impl From<DateError> for ScheduleError {
    fn from(error: DateError) -> ScheduleError {
        match error {
            DateError::Invalid(cause) => ScheduleError::invalid(cause),
            DateError::DayOrMonthFirst { day_first, month_first } => ScheduleError::ambiguous(
                "the date is ambiguous: the day or the month could come first",
                format!("write `{day_first}` (day first) or `{month_first}` (month first)"),
            ),
        }
    }
}
