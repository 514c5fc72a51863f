//! A scenario's activities: a table file, or `[[activity]]` tables with the same columns.

use std::collections::BTreeMap;

use toml::{Table, Value};

use super::{InputError, Problem, Scenario, decode, table};
use crate::activity::{ActivityId, ROWS_MAX, Row, RowSpec, Rules, Trials};
use crate::events::Text;
use crate::lookup::LookupSet;

/// A key that is this like a column's name is taken for a slip, and not for the handler's own.
const LIKENESS_MAX: f64 = 0.75;

/// The rows in the order in which they were written, and what their author should know.
pub fn read(scenario: &Scenario, rules: &Rules) -> Result<(Vec<Row>, Vec<Problem>), InputError> {
    let (mut all, mut notices, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    if let Some(file) = scenario.section::<String>("activities")? {
        let path = scenario.path(file);
        let table = table::read(&path, rules)?;
        all.extend(table.rows().iter().cloned());
        notices.extend(table.warnings.iter().map(|warning| warning.in_file(&path)));
    }
    let mut ids: LookupSet<ActivityId> = all.iter().map(Row::id).collect();
    let written = rows("activity", scenario.section("activity")?.unwrap_or_default())?;
    Problem::unless_within("activity", all.len() + written.len(), 0..=ROWS_MAX)?;
    let mut trials = Trials::default();
    for (index, spec) in written.iter().enumerate() {
        let at =
            |column: &str, cause: String| Problem::at(format!("activity[{index}].{column}"), cause);
        if !ids.insert(spec.id) {
            errors.push(at("id", format!("the id {} is repeated", spec.id)));
        }
        match Row::compile_among(spec, rules, &mut trials) {
            Ok(row) => all.push(row),
            Err(cells) => errors.extend(cells.into_iter().map(|bad| at(&bad.column, bad.cause))),
        }
        if !rules.handlers.knows(&spec.kind) {
            let cause = format!("no handler is called {:?}, so the generic one is used", spec.kind);
            notices.push(at("type", cause).suggest(&spec.kind, rules.handlers.names()));
        }
    }
    if errors.is_empty() { Ok((all, notices)) } else { Err(InputError(errors)) }
}

/// The list of rows at `key`.
pub(crate) fn rows(key: &str, tables: Vec<Table>) -> Result<Vec<RowSpec>, Problem> {
    let read =
        |(index, table)| row(table).map_err(|problem| problem.inside(&format!("{key}[{index}]")));
    tables.into_iter().enumerate().map(read).collect()
}

pub(crate) fn row(mut table: Table) -> Result<RowSpec, Problem> {
    let id = match table.remove("id") {
        // TOML has no integer for the largest ids.
        Some(Value::String(id)) => {
            id.parse().map_err(|_| Problem::at("id", "is not a whole number"))?
        }
        Some(id) => decode(id).map_err(|problem| problem.inside("id"))?,
        None => {
            return Err(Problem::at("", "`id` is missing").help("add a line such as `id = 1001`"));
        }
    };
    let mut spec = RowSpec { id: ActivityId(id), ..RowSpec::default() };
    cells(table)?.iter().for_each(|(column, cell)| spec.set(column, cell));
    let like = |key: &str, column: &str| {
        // Comparing takes memory for each pair of letters.
        key.len() <= 2 * column.len()
            && strsim::normalized_damerau_levenshtein(key, column) >= LIKENESS_MAX
    };
    match spec.other.keys().find(|key| RowSpec::COLUMNS.iter().any(|column| like(key, column))) {
        Some(key) => Err(Problem::at(key.as_str(), "unknown key").suggest(key, RowSpec::COLUMNS)),
        None => Ok(spec),
    }
}

/// Cells by column. A number or a truth value is the text that it is written as.
pub(crate) fn cells(table: Table) -> Result<BTreeMap<Text, Text>, Problem> {
    let cell = |(column, value): (String, Value)| match value {
        Value::String(text) => Ok((column.to_lowercase().into(), text.into())),
        Value::Array(_) | Value::Table(_) => {
            Err(Problem::at(column, "is not one cell").help("write it as text, in quotes"))
        }
        value => Ok((column.to_lowercase().into(), value.to_string().into())),
    };
    table.into_iter().map(cell).collect()
}

/// The table that [`row`] reads back as this row.
pub(crate) fn to_table(spec: &RowSpec) -> Table {
    let id = i64::try_from(spec.id.0).map_or_else(|_| spec.id.to_string().into(), Value::Integer);
    let filled = spec.cells().filter(|(_, cell)| !cell.is_empty());
    filled.map(|(column, cell)| (column.into(), cell.into())).chain([("id".into(), id)]).collect()
}
