//! Activity tables, as designers save them.
//!
//! A file becomes sheets of text (`delimited`, `workbook`), a sheet a `header` and a `body`, and each
//! line of the body a compiled row. A [`Listing`] then says what the rows will do.

mod body;
mod delimited;
mod header;
mod ledger;
mod limits;
mod listing;
mod remark;
mod sheet;
mod suspicions;
mod workbook;

use std::path::Path;
use std::sync::Arc;

use self::header::{Header, Headless, LINES_ABOVE_MAX};
pub(crate) use self::ledger::read_ledger;
pub use self::listing::{ListedActivity, ListedChange, ListedHook, Listing, Scope};
pub use self::remark::{Column, Place, Remark};
use self::sheet::{Line, Sheet};
use super::{InputError, read_file};
use crate::activity::{ActivityId, Row, RowSpec, Rows, Rules, Trials};
use crate::lookup::Lookup;

/// A table in which every row is valid.
///
/// ```
/// use liveops_sim::activity::Rules;
/// use liveops_sim::input::table::Table;
/// use liveops_sim::time::Zone;
///
/// let rules = Rules::standard(Zone::utc());
/// let table = Table::parse(b"Spring events\nID;Start;End\n7;2027/5/1;start+3d", &rules).unwrap();
/// assert_eq!(table.specs()[0].end, "start+3d");
///
/// let errors = Table::parse(b"id,start,end\n7,soon,start+3d", &rules).unwrap_err();
/// assert_eq!(errors[0].place.to_string(), "row 2, column B (start)");
/// ```
#[derive(Debug, Default)]
pub struct Table {
    rows: Vec<Located>,
    /// What was passed over, or read in a way that its author may not expect.
    pub warnings: Vec<Remark>,
}

#[derive(Debug)]
struct Located {
    row: Row,
    header: Arc<Header>,
    number: u32,
}

impl Located {
    fn place(&self, column: &str) -> Place {
        self.header.place(self.number, column)
    }
}

/// Reads a CSV, TSV or xlsx file, or gives all of its bad cells.
pub fn read(path: &Path, rules: &Rules) -> Result<Table, InputError> {
    let bytes = read_file(path, limits::FILE_MEBIBYTES_MAX)?;
    let located = |errors: Vec<Remark>| errors.iter().map(|error| error.in_file(path)).collect();
    Table::parse(&bytes, rules).map_err(|errors| InputError(located(errors)))
}

impl Table {
    /// Reads the contents of a file. They say what kind it is; its name does not matter.
    pub fn parse(bytes: &[u8], rules: &Rules) -> Result<Table, Vec<Remark>> {
        let (trials, table, errors, ids) = Default::default();
        let mut reading = Reading { rules, trials, table, errors, ids };
        let mut incomplete = Vec::new();
        let mut headers = 0;
        for sheet in sheets(bytes).map_err(|error| vec![error])? {
            match Header::find(&sheet) {
                Ok(_) if sheet.hidden => reading.pass_over_hidden(&sheet),
                Ok(header) => {
                    headers += 1;
                    reading.read_sheet(&sheet, Arc::new(header));
                }
                Err(Headless::Incomplete(remark)) => incomplete.push(remark),
                Err(Headless::Unrelated) => {}
            }
        }
        let Reading { mut table, errors, .. } = reading;
        if headers == 0 {
            return Err(if incomplete.is_empty() { no_header(table.warnings) } else { incomplete });
        }
        let unread =
            |Remark { place, message }| place.remark(format!("this sheet is not read: {message}"));
        table.warnings.extend(incomplete.into_iter().map(unread));
        table.warnings.extend(suspicions::unknown_types(&table.rows, &rules.handlers));
        if table.rows.is_empty() {
            table.warnings.push(Remark::on_file("the table has a header but no rows"));
        }
        if errors.is_empty() { Ok(table) } else { Err(errors) }
    }

    pub fn rows(&self) -> Rows {
        self.rows.iter().map(|located| located.row.clone()).collect()
    }

    /// The rows as text, in the order of the file.
    pub fn specs(&self) -> Vec<RowSpec> {
        self.rows.iter().map(|located| located.row.spec().clone()).collect()
    }
}

fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>, Remark> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => workbook::read(bytes),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(Remark::on_file(
            "this is an xls file or has a password; save it as xlsx or CSV, without one",
        )),
        _ => delimited::read(bytes).map(|sheet| vec![sheet]),
    }
}

fn no_header(mut hidden_sheets: Vec<Remark>) -> Vec<Remark> {
    hidden_sheets.push(Remark::on_file(format!(
        "there is no header: a row that names the columns id, start and end, \
         with at most {LINES_ABOVE_MAX} rows above it"
    )));
    hidden_sheets
}

/// A table part of the way through being read.
struct Reading<'a> {
    rules: &'a Rules,
    trials: Trials,
    table: Table,
    errors: Vec<Remark>,
    /// Where each id first stood.
    ids: Lookup<ActivityId, (Arc<Header>, u32)>,
}

impl Reading<'_> {
    fn pass_over_hidden(&mut self, sheet: &Sheet) {
        let place = Place { sheet: sheet.name.clone(), ..Place::default() };
        self.table.warnings.push(place.remark("this sheet is hidden, so it is not read"));
    }

    fn read_sheet(&mut self, sheet: &Sheet, header: Arc<Header>) {
        self.errors.extend(header.repeated_names());
        self.table.warnings.extend(header.near_misses());
        self.table.warnings.extend(body::stray_activities(&header, &sheet.lines));
        for line in body::rows(&header, &sheet.lines) {
            match body::misshapen(&header, line) {
                Some(error) => self.errors.push(error),
                None => self.read_row(&header, line),
            }
        }
    }

    fn read_row(&mut self, header: &Arc<Header>, line: &Line) {
        let (first_error, number) = (self.errors.len(), line.number);
        let mut spec = body::spec(header, line);
        match body::id(header.cell(line, "id")).and_then(|id| self.claim(id, header, number)) {
            Ok(id) => spec.id = id,
            Err(cause) => self.errors.push(header.place(number, "id").remark(cause)),
        }
        match Row::compile_among(&spec, self.rules, &mut self.trials) {
            Ok(row) => self.table.rows.push(Located { row, header: header.clone(), number }),
            Err(cells) => self.errors.extend(
                cells.into_iter().map(|bad| header.place(number, &bad.column).remark(bad.cause)),
            ),
        }
        self.errors[first_error..].sort_by_key(|error| error.place.column);
    }

    fn claim(
        &mut self,
        id: ActivityId,
        header: &Arc<Header>,
        row: u32,
    ) -> Result<ActivityId, String> {
        if let Some((header, row)) = self.ids.get(&id) {
            let first = Place { sheet: header.sheet.clone(), row: Some(*row), ..Place::default() };
            return Err(format!("the id {id} is repeated: {first} has it too"));
        }
        self.ids.insert(id, (header.clone(), row));
        Ok(id)
    }
}
