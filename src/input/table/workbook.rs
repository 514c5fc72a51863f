//! xlsx workbooks. Cells are streamed, so one in a far corner costs no more than any other.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::limits::{Tally, UNPACKED_BYTES_MAX, over};
use super::sheet::{Line, Sheet, trimmed};
use super::{Column, Remark};
use crate::events::{Text, text};
use crate::time::{Local, SECS_PER_DAY, Span};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Remark> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut tally = Tally::default();
    let mut sheets = Vec::new();
    for listed in workbook.sheets_metadata().to_vec() {
        if listed.typ == SheetType::WorkSheet {
            let mut lines = read_lines(&mut workbook, &listed.name, &mut tally)?;
            let merged = workbook.merge_cells_by_sheet_name(&listed.name).map_err(damaged)?;
            merged.iter().try_for_each(|range| fill_down(&mut lines, range, &mut tally))?;
            let hidden = listed.visible != SheetVisible::Visible;
            sheets.push(Sheet { name: Some(listed.name.into()), hidden, lines });
        }
    }
    Ok(sheets)
}

/// The sizes that an archive declares refuse an honest giant at once, but only inflating it
/// catches one that lies.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Remark> {
    let too_large = || over(format!("{} MiB unpacked", UNPACKED_BYTES_MAX >> 20));
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut left = UNPACKED_BYTES_MAX;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        left.checked_sub(part.size()).ok_or_else(too_large)?;
        let size = io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(damaged)?;
        left = left.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(())
}

fn read_lines(workbook: &mut Workbook, name: &str, tally: &mut Tally) -> Result<Vec<Line>, Remark> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut lines: Vec<Line> = Vec::new();
    let mut previous = None;
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        if previous.replace((row, column)) >= Some((row, column)) {
            return Err(damaged("its cells are out of order"));
        }
        let text = shown(cell.get_value());
        if text.is_empty() {
            continue;
        }
        tally.add_cell(Column(column), &text)?;
        let (number, cell) = (row.saturating_add(1), (Column(column), text));
        match lines.last_mut() {
            Some(line) if line.number == number => line.cells.push(cell),
            _ => {
                tally.add_row()?;
                lines.push(Line { number, cells: vec![cell], width: None });
            }
        }
    }
    Ok(lines)
}

/// A cell that is merged down over several rows is stored in the first, and meant for them all.
fn fill_down(lines: &mut [Line], range: &Dimensions, tally: &mut Tally) -> Result<(), Remark> {
    let ((top, left), (bottom, _)) = (range.start, range.end);
    let Ok(first) = lines.binary_search_by_key(&top, |line| line.number - 1) else {
        return Ok(());
    };
    let (column, text) = (Column(left), Text::from(lines[first].cell(Column(left))));
    for line in lines[first + 1..].iter_mut().take_while(|line| line.number - 1 <= bottom) {
        tally.add_cell(column, &text)?;
        let position = line.cells.binary_search_by_key(&column, |(column, _)| *column);
        if let (Err(position), false) = (position, text.is_empty()) {
            line.cells.insert(position, (column, text.clone()));
        }
    }
    Ok(())
}

fn shown(value: &DataRef) -> Text {
    match value {
        DataRef::Empty => Text::default(),
        DataRef::SharedString(text) => trimmed(text).into(),
        DataRef::String(text) | DataRef::DurationIso(text) => trimmed(text).into(),
        DataRef::DateTimeIso(date) if date.contains(':') => date.into(),
        DataRef::DateTimeIso(date) => text!("{date} 00:00"),
        DataRef::DateTime(date) => date_cell(date),
        DataRef::Int(number) => text!("{number}"),
        DataRef::Float(number) => text!("{number}"),
        DataRef::Bool(truth) => text!("{truth}"),
        DataRef::Error(error) => text!("{error}"),
    }
}

/// To the nearest second, as a spreadsheet shows it: dragging a series leaves 09:59:59.995.
fn date_cell(cell: &ExcelDateTime) -> Text {
    let serial = cell.as_f64();
    let seconds = |days: f64| Span::from_secs((days * SECS_PER_DAY as f64).round() as i64);
    if cell.is_duration() || serial < 1.0 {
        return text!("{}", seconds(serial));
    }
    let (year, month, day, hour, minute, second, milli) = cell.to_ymd_hms_milli();
    let second = i64::from(second) + i64::from(milli >= 500);
    let time = Span::from_secs(i64::from(hour) * 3_600 + i64::from(minute) * 60 + second);
    let midnight = Local::from_date(year.into(), month.into(), day.into());
    midnight.map_or_else(|| text!("{serial}"), |midnight| text!("{}", midnight + time))
}

fn damaged(cause: impl Display) -> Remark {
    Remark::on_file(format!(
        "this is not a readable xlsx workbook ({cause}); save it as xlsx or CSV"
    ))
}
