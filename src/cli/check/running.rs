//! `check --against DATABASE`: asks a copy of the running server what a reload would do.

use std::path::Path;

use crate::activity::{ActivityCall, ActivityRefusal, ActivityReply, Change, Edit, RowSpec};
use crate::input::{InputError, Problem};
use crate::live::History;
use crate::server::Rig;
use crate::time::Time;
use crate::world::Harness;

/// The copy runs on to `at` first. A time that is past means the last commit's.
pub(super) fn preview(
    harness: &Harness,
    database: &Path,
    rows: Vec<RowSpec>,
    at: Time,
) -> Result<Vec<Change>, InputError> {
    let history = History::open(database)?;
    let (records, (_, last)) = (history.records()?, history.extent()?);
    let parts = harness.strict().prepare(&history.scenario()?, 0)?.parts;
    let calendar_only =
        move || parts.build().into_iter().filter(|part| part.name() == "activity").collect();
    let mut copy = Rig::restored(last, records, calendar_only)
        .map_err(|error| Problem::in_file(database.display(), error))?;
    match copy.run_until(at).call(ActivityCall::Preview { edit: Edit::Reload { rows } }) {
        Ok(ActivityReply::Previewed { changes, .. }) => Ok(changes),
        Ok(other) => unreachable!("a preview was answered with {other:?}"),
        Err(refusal) => Err(refused(database, &refusal)),
    }
}

fn refused(database: &Path, refusal: &ActivityRefusal) -> InputError {
    Problem::in_file(database.display(), format!("the server would refuse this table: {refusal}"))
        .into()
}
