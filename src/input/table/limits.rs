//! How large a table may be. Real ones reach 100,000 rows of a dozen short cells.

use super::Remark;

pub(super) const FILE_MEBIBYTES_MAX: u64 = 64;
/// All the parts of a workbook, inflated.
pub(super) const UNPACKED_BYTES_MAX: u64 = 256 << 20;
/// Rows and cells count when they hold something, over all sheets.
const ROWS_MAX: usize = 500_000;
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

    pub fn add_cell(&mut self, text: &str) -> Result<(), Remark> {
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
