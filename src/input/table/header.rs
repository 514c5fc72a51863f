//! Finds the row that names the columns.

use std::collections::BTreeMap;

use super::sheet::{Line, Sheet};
use super::{Column, Place, Remark};
use crate::events::Text;
use crate::events::activity::RowSpec;
use crate::time::tidy;

/// Titles, labels and types may come first.
pub(super) const LINES_ABOVE_MAX: usize = 100;
const REQUIRED: [&str; 3] = ["id", "start", "end"];

/// The first cell of the header says which convention a table follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    Plain,
    /// `HEADER` marks the header, and `END` in that column the last row.
    HeaderEnd,
    /// `##var` marks the header, and `##` in that column a row that is not data.
    HashVar,
}

#[derive(Debug)]
pub(super) struct Header {
    pub sheet: Option<Text>,
    pub layout: Layout,
    /// Where a layout's marks are.
    pub first_column: Column,
    pub names: BTreeMap<Column, Text>,
    /// The first column of each name.
    columns: BTreeMap<Text, Column>,
    /// The header's position among the lines of its sheet.
    pub position: usize,
    pub number: u32,
    pub width: Option<u32>,
}

/// Why a sheet has no header.
pub(super) enum Headless {
    /// Nothing in it looks like one: it is about something else.
    Unrelated,
    Incomplete(Remark),
}

impl Header {
    pub fn find(sheet: &Sheet) -> Result<Header, Headless> {
        let top = sheet.lines.iter().take(LINES_ABOVE_MAX + 1).enumerate();
        // A row of labels may use the same words as the marked header below it.
        let rank = |line: &Line| {
            (required_names(line), layout(line) != Layout::Plain, line.cells[0].1 != "##")
        };
        let best = top.rev().max_by_key(|(_, line)| rank(line));
        let (position, line) = best.ok_or(Headless::Unrelated)?;
        match REQUIRED.len() - required_names(line) {
            0 => Ok(Header::read(sheet, position)),
            1 => Err(Headless::Incomplete(line.place(&sheet.name).remark(missing(line)))),
            _ => Err(Headless::Unrelated),
        }
    }

    fn read(sheet: &Sheet, position: usize) -> Header {
        let line = &sheet.lines[position];
        let layout = layout(line);
        let names: BTreeMap<Column, Text> = headings(line)
            .filter(|(_, name)| !(layout == Layout::HashVar && name.starts_with('#')))
            .collect();
        Header {
            sheet: sheet.name.clone(),
            layout,
            first_column: line.cells[0].0,
            columns: names.iter().rev().map(|(column, name)| (name.clone(), *column)).collect(),
            names,
            position,
            number: line.number,
            width: line.width,
        }
    }

    pub fn place(&self, row: u32, name: &str) -> Place {
        let column = self.columns.get(name).copied();
        Place { sheet: self.sheet.clone(), row: Some(row), column, heading: Some(name.into()) }
    }

    pub fn cell<'a>(&self, line: &'a Line, name: &str) -> &'a str {
        self.columns.get(name).map_or("", |&column| line.cell(column))
    }

    pub fn repeated_names(&self) -> impl Iterator<Item = Remark> {
        self.names.iter().filter(|&(column, name)| self.columns[name] != *column).map(
            |(column, name)| {
                let place = Place { column: Some(*column), ..self.place(self.number, name) };
                place.remark(format!("column {} has the same name", self.columns[name]))
            },
        )
    }

    /// Columns that go to the handler, but look meant for the calendar.
    pub fn near_misses(&self) -> impl Iterator<Item = Remark> {
        let absent =
            RowSpec::COLUMNS.into_iter().filter(|known| !self.columns.contains_key(*known));
        absent.filter_map(move |known| {
            let mut others =
                self.columns.keys().filter(|name| !RowSpec::COLUMNS.contains(&name.as_str()));
            let near =
                others.find(|name| name.len() < 16 && strsim::osa_distance(name, known) == 1)?;
            let message =
                format!("this column is only passed to the handler; is it meant as `{known}`?");
            Some(self.place(self.number, near).remark(message))
        })
    }
}

/// How many of the required columns a line names.
pub(super) fn required_names(line: &Line) -> usize {
    REQUIRED.len() - absent(line).len()
}

fn absent(line: &Line) -> Vec<&'static str> {
    let mut absent = REQUIRED.to_vec();
    for (_, name) in headings(line) {
        absent.retain(|required| *required != name);
    }
    absent
}

/// The names that a line would give to columns. A layout's mark is not one.
fn headings(line: &Line) -> impl Iterator<Item = (Column, Text)> {
    let marks = usize::from(layout(line) != Layout::Plain);
    line.cells.iter().skip(marks).map(|(column, cell)| (*column, name(cell)))
}

fn missing(line: &Line) -> String {
    let absent = absent(line)[0];
    let cause = format!("the header has no `{absent}` column, and id, start and end are required");
    match line.cells.iter().find(|(_, cell)| name(cell).contains(absent)) {
        Some((column, cell)) => {
            format!("{cause}; rename {cell:?} in column {column} if that is it")
        }
        None => cause,
    }
}

fn layout(line: &Line) -> Layout {
    match tidy(&line.cells[0].1).as_str() {
        "header" => Layout::HeaderEnd,
        mark if mark == "##" || mark.starts_with("##var") => Layout::HashVar,
        _ => Layout::Plain,
    }
}

/// A heading in lower case. `Min Level`, `minLevel` and `min-level` are all `min_level`.
fn name(heading: &str) -> Text {
    let name = tidy(heading);
    if name.replace([' ', '_', '-'], "") == "minlevel" { "min_level".into() } else { name.into() }
}
