//! A sheet as text, whatever file it came from. Only cells that hold something take room.

use super::{Column, Place};
use crate::events::Text;

pub(super) struct Sheet {
    /// `None` for delimited text.
    pub name: Option<Text>,
    pub hidden: bool,
    pub lines: Vec<Line>,
}

/// A row of a sheet that is not blank.
pub(super) struct Line {
    /// From 1.
    pub number: u32,
    /// Trimmed, not empty, and in the order of their columns.
    pub cells: Vec<(Column, Text)>,
    /// How many fields delimited text gave it, empty ones included.
    pub width: Option<u32>,
}

impl Line {
    pub fn cell(&self, column: Column) -> &str {
        let position = self.cells.binary_search_by_key(&column, |(column, _)| *column);
        position.map_or("", |position| &self.cells[position].1)
    }

    pub fn place(&self, sheet: &Option<Text>) -> Place {
        Place { sheet: sheet.clone(), row: Some(self.number), ..Place::default() }
    }
}

/// A cell without the blanks around it, seen or unseen.
pub(super) fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|edge: char| edge.is_whitespace() || matches!(edge, '\u{200b}' | '\u{feff}'))
}
