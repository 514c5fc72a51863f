//! A date and time, which fires once.

use super::compiled::Form;
use super::{Context, Parsed, Schedule, ScheduleError};
use crate::time::Written;

pub(super) fn parse(text: &str, context: Context) -> Parsed {
    let written = Written::parse(text)?.map_err(ScheduleError::from);
    let form = written.and_then(|written| match written {
        Written::Date(midnight) => Ok(Form::Reading(midnight + context.implied_time(text)?)),
        Written::Reading(local) => Ok(Form::Reading(local)),
        Written::Instant(time) => Ok(Form::Instant(time)),
    });
    Some(form.map(Schedule::from))
}
