//! What there is to say about a table, and where.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::events::Text;
use crate::input::Problem;

/// A cell, a row, a sheet or the whole file. Rows and columns are as a spreadsheet shows them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Place {
    /// Only workbooks have sheets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<Column>,
    /// The name at the head of the column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<Text>,
}

/// A column, counted from 0. It prints as its letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Column(pub u32);

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Remark {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
}

impl Place {
    pub fn remark(self, message: impl Into<String>) -> Remark {
        Remark { place: self, message: message.into() }
    }
}

impl Remark {
    pub(super) fn on_file(message: impl Into<String>) -> Remark {
        Place::default().remark(message)
    }

    pub fn in_file(&self, file: &Path) -> Problem {
        let comma = if self.place == Place::default() { "" } else { ", " };
        Problem::in_file(format_args!("{}{comma}{}", file.display(), self.place), &self.message)
    }
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 26 {
            Column(self.0 / 26 - 1).fmt(formatter)?;
        }
        write!(formatter, "{}", char::from(b'A' + (self.0 % 26) as u8))
    }
}

impl Serialize for Column {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = match (self.column, &self.heading) {
            (Some(column), Some(heading)) => Some(format!("column {column} ({heading})")),
            (Some(column), None) => Some(format!("column {column}")),
            (None, heading) => heading.as_ref().map(|heading| format!("column {heading}")),
        };
        let sheet = self.sheet.as_ref().map(|sheet| format!("sheet {sheet:?}"));
        let parts = [sheet, self.row.map(|row| format!("row {row}")), column];
        formatter.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
