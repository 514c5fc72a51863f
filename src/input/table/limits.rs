//! How large a table may be. Real ones reach 100,000 rows of a dozen short cells.

use super::{Column, Remark};
use crate::activity::ROWS_MAX;

pub(super) const FILE_MEBIBYTES_MAX: u64 = 64;
/// All the parts of a workbook, inflated.
pub(super) const UNPACKED_BYTES_MAX: u64 = 256 << 20;
/// One row of delimited text. Its reader keeps eight bytes for each cell, blank or not.
pub(super) const ROW_BYTES_MAX: u64 = 16 << 20;
/// As in a spreadsheet.
const COLUMNS_MAX: u32 = 16_384;
/// Cells, like rows, count when they hold something, over all sheets.
const CELLS_MAX: usize = 8_000_000;
/// A workbook stores a text once, however many cells show it.
const TEXT_BYTES_MAX: usize = 128 << 20;

/// What has been read of one file so far.
#[derive(Default)]
pub(super) struct Tally {
    rows: usize,
    cells: usize,
    text_bytes: usize,
}

impl Tally {
    pub fn add_row(&mut self) -> Result<(), Remark> {
        self.rows += 1;
        if self.rows > ROWS_MAX { Err(over(format!("{ROWS_MAX} rows"))) } else { Ok(()) }
    }

    pub fn add_cell(&mut self, column: Column, text: &str) -> Result<(), Remark> {
        if column.0 >= COLUMNS_MAX {
            return Err(over(format!("{COLUMNS_MAX} columns")));
        }
        self.cells += 1;
        self.text_bytes += text.len();
        if self.cells > CELLS_MAX {
            return Err(over(format!("{CELLS_MAX} cells")));
        }
        if self.text_bytes > TEXT_BYTES_MAX {
            return Err(over(format!("{} MiB of text", TEXT_BYTES_MAX >> 20)));
        }
        Ok(())
    }
}

pub(super) fn over(limit: String) -> Remark {
    Remark::on_file(format!("the table is over the limit of {limit}"))
}
