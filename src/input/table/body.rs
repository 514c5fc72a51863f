//! Turns the lines under a header into rows. A line is passed over only when the table says so.

use std::ops::Range;

use super::header::{self, Header, Layout};
use super::sheet::Line;
use super::{Place, Remark};
use crate::events::Text;
use crate::events::activity::{ActivityId, RowSpec};
use crate::time::tidy;

/// The integer types that a row of types gives to `id`.
const ID_TYPES: [&str; 9] =
    ["int", "uint", "integer", "long", "ulong", "bigint", "number", "i", "u"];

/// The lines that are meant as rows.
pub(super) fn rows<'a>(header: &Header, lines: &'a [Line]) -> impl Iterator<Item = &'a Line> {
    lines[extent(header, lines)].iter().filter(|line| !is_remark(header, line))
}

/// Warns of lines above the header or below `END` that look like rows.
pub(super) fn stray_activities(header: &Header, lines: &[Line]) -> impl Iterator<Item = Remark> {
    let (above, below) = (&lines[..header.position], &lines[extent(header, lines).end..]);
    [(above, "above the header"), (below, "below END")].into_iter().flat_map(
        move |(lines, side)| {
            lines.iter().filter(|line| is_activity(header, line)).map(move |line| {
                let message = format!("this looks like an activity, but is {side} and is not read");
                line.place(&header.sheet).remark(message)
            })
        },
    )
}

fn extent(header: &Header, lines: &[Line]) -> Range<usize> {
    let mut below = header.position + 1..lines.len();
    let marked =
        |position: &usize| lines[*position].cell(header.first_column).eq_ignore_ascii_case("end");
    if header.layout == Layout::HeaderEnd
        && let Some(last) = below.clone().find(marked)
    {
        below.end = last + 1;
    }
    below
}

fn is_activity(header: &Header, line: &Line) -> bool {
    id(header.cell(line, "id")).is_ok() && !header.cell(line, "start").is_empty()
}

/// A comment, a row of types, the header again, or a mark on its own.
fn is_remark(header: &Header, line: &Line) -> bool {
    let first = line.cell(header.first_column);
    let id = header.cell(line, "id");
    match header.layout {
        Layout::HashVar if first.starts_with("##") => true,
        Layout::HeaderEnd if line.cells.len() == 1 && !first.is_empty() => true,
        _ if id.starts_with(|first: char| first.is_ascii_digit()) => false,
        _ if ["# ", "//"].iter().any(|mark| line.cells[0].1.starts_with(mark)) => true,
        _ => {
            let id_type = tidy(id.trim_end_matches(|last: char| last.is_ascii_digit()));
            let dated = header.cell(line, "start").contains(|any: char| any.is_ascii_digit());
            (ID_TYPES.contains(&id_type.as_str()) && !dated) || header::required_names(line) == 3
        }
    }
}

/// The row's cells by name. Its id is left for the caller to fill in.
pub(super) fn spec(header: &Header, line: &Line) -> RowSpec {
    let mut spec = RowSpec::default();
    for (column, cell) in &line.cells {
        match header.names.get(column).map(Text::as_str) {
            None | Some("id") => {}
            // A column with gaps is saved as decimals by some tools: `30.0`.
            Some(name @ "min_level") => match cell.parse::<f64>() {
                Ok(level) => spec.set(name, &level.to_string()),
                Err(_) => spec.set(name, cell),
            },
            Some(name) => spec.set(name, cell),
        }
    }
    spec
}

/// What is wrong with a line as a whole, which would make remarks on its cells misleading.
pub(super) fn misshapen(header: &Header, line: &Line) -> Option<Remark> {
    let timeless = ["start", "end"].iter().all(|name| header.cell(line, name).is_empty());
    if timeless && id(header.cell(line, "id")).is_err() {
        let message =
            "this row has no id, start or end; delete it, or begin it with `# ` if it is a note";
        return Some(line.place(&header.sheet).remark(message));
    }
    overflow(header, line)
}

/// A delimiter inside a cell that is not quoted pushes the rest of the line past the header.
fn overflow(header: &Header, line: &Line) -> Option<Remark> {
    let width = header.width?;
    let (column, cell) = line.cells.iter().find(|(column, _)| column.0 >= width)?;
    Some(Place { column: Some(*column), ..line.place(&header.sheet) }.remark(format!(
        "{cell:?} is past the header's last column; \
         put quotes around a cell that contains the delimiter"
    )))
}

pub(super) fn id(cell: &str) -> Result<ActivityId, String> {
    // A spreadsheet may add decimals, or the apostrophe that keeps a number as text.
    let tidied = tidy(cell);
    let digits = tidied.trim_start_matches('\'');
    let digits = digits.strip_suffix(".0").or(digits.strip_suffix(".00")).unwrap_or(digits);
    digits.parse().map(ActivityId).map_err(|_| match cell {
        "" => "the id is missing".to_owned(),
        _ => format!("the id {cell:?} is not a whole number"),
    })
}
