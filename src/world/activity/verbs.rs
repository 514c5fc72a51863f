//! The hot edits as steps of a plan.

use serde::{Deserialize, Serialize};
use toml::Table;

use super::operator::Instruction;
use crate::activity::{ActivityId, Edit, Rows, Rules};
use crate::input::{Problem, Scenario, activities, table};
use crate::time::Span;
use crate::world::{Action, Setup};

/// A bad cell is no error here: it is for the server to refuse.
#[derive(Serialize, Deserialize, strum::VariantNames)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Verb {
    Edit {
        activity: ActivityId,
        set: Table,
        confirm_end: Option<bool>,
    },
    AddActivity {
        row: Table,
    },
    RemoveActivity {
        activity: ActivityId,
        confirm_end: Option<bool>,
    },
    /// Loads a `file`, or `rows`, or with neither the scenario's own table.
    Reload {
        file: Option<String>,
        rows: Option<Vec<Table>>,
        confirm_end: Option<bool>,
    },
    OpenNow {
        activity: ActivityId,
        end: Option<String>,
    },
    CloseNow {
        activity: ActivityId,
    },
    Reopen {
        activity: ActivityId,
        end: Option<String>,
    },
    MoveEnd {
        activity: ActivityId,
        end: String,
        confirm_end: Option<bool>,
    },
    /// The date is by default the step's own time.
    Merge {
        merged: Option<String>,
        confirm_end: Option<bool>,
    },
}

pub(super) fn install(rules: &Rules, rows: &Rows, setup: &mut Setup) {
    let (rules, rows) = (rules.clone(), rows.clone());
    setup.verbs(move |verb: Verb, scenario| {
        Ok(Action::world(verb.instruction(&rules, &rows, scenario)?, Span::ZERO))
    });
}

impl Verb {
    fn instruction(
        self,
        rules: &Rules,
        own: &Rows,
        scenario: &Scenario,
    ) -> Result<Instruction, Problem> {
        let end_at = |end: Option<String>| end.map(|end| scenario.time("end", &end)).transpose();
        let (edit, confirm_end) = match self {
            Verb::Edit { activity, set, confirm_end } => {
                let set = activities::cells(set).map_err(|problem| problem.inside("set"))?;
                (Edit::Change { activity, set }, confirm_end)
            }
            Verb::AddActivity { row } => {
                let row = activities::row(row).map_err(|problem| problem.inside("row"))?;
                (Edit::Add { row: row.into() }, None)
            }
            Verb::RemoveActivity { activity, confirm_end } => {
                (Edit::Remove { activity }, confirm_end)
            }
            Verb::Reload { file, rows, confirm_end } => {
                let rows = match (file, rows) {
                    (Some(_), Some(_)) => return Err(Problem::at("rows", "cannot go with `file`")),
                    (Some(file), None) => table::read(&scenario.path(file), rules)
                        .map_err(|mut error| error.0.swap_remove(0))?
                        .specs(),
                    (None, Some(rows)) => activities::rows("rows", rows)?,
                    (None, None) => own.iter().map(|row| row.spec().clone()).collect(),
                };
                (Edit::Reload { rows }, confirm_end)
            }
            Verb::OpenNow { activity, end } => {
                (Edit::OpenNow { activity, end: end_at(end)? }, None)
            }
            Verb::CloseNow { activity } => (Edit::CloseNow { activity }, None),
            Verb::Reopen { activity, end } => (Edit::Reopen { activity, end: end_at(end)? }, None),
            Verb::MoveEnd { activity, end, confirm_end } => {
                (Edit::MoveEnd { activity, end: scenario.time("end", &end)? }, confirm_end)
            }
            Verb::Merge { merged: Some(merged), confirm_end } => {
                (Edit::SetMerge { merged: scenario.time("merged", &merged)? }, confirm_end)
            }
            Verb::Merge { merged: None, confirm_end } => {
                return Ok(Instruction::MergeNow { confirm_end: confirm_end == Some(true) });
            }
        };
        Ok(Instruction::Edit { edit, confirm_end: confirm_end == Some(true) })
    }
}
