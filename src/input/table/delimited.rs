//! CSV and its relatives, in whatever encoding they were saved.

use std::io::{Read, Take};
use std::iter;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::header::{self, LINES_ABOVE_MAX};
use super::limits::{ROW_BYTES_MAX, Tally, over};
use super::sheet::{Line, Sheet, trimmed};
use super::{Column, Place, Remark};

/// Among equals the last is taken.
pub(super) const DELIMITERS: [u8; 4] = *b"|\t;,";

pub(super) fn read(bytes: &[u8]) -> Result<Sheet, Remark> {
    let text = decode(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
    // The delimiter is the one under which a header shows, or else an error that may hide it.
    let clarity = |&delimiter: &u8| {
        let mut names = 0;
        for line in lines(&text, delimiter).take(LINES_ABOVE_MAX + 1) {
            let Ok(line) = line else { return (names, true) };
            names = names.max(header::required_names(&line));
        }
        (names, false)
    };
    let delimiter = DELIMITERS.into_iter().max_by_key(clarity).unwrap_or(b',');
    let lines = lines(&text, delimiter).collect::<Result<_, _>>()?;
    Ok(Sheet { name: None, hidden: false, lines })
}

pub(super) fn decode(bytes: &[u8]) -> Result<String, Remark> {
    // The detector would say the same of valid UTF-8, but only after scoring every other encoding.
    let guess = if str::from_utf8(bytes).is_ok() {
        encoding_rs::UTF_8
    } else {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Allow)
    };
    let (text, encoding, damaged) = guess.decode(bytes);
    let flaw =
        text.find(|found| found == '\0' || (damaged && found == char::REPLACEMENT_CHARACTER));
    if let Some(position) = flaw {
        let (line, name) = (text[..position].matches('\n').count() + 1, encoding.name());
        return Err(Remark::on_file(format!(
            "line {line} has a NUL or a byte that is not {name} text; save it as UTF-8 CSV or xlsx"
        )));
    }
    Ok(text.into_owned())
}

fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Line, Remark>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut records = Records {
        text,
        reader: builder.from_reader(text.as_bytes().take(0)),
        record: csv::StringRecord::new(),
        number: 0,
        tally: Tally::default(),
    };
    iter::from_fn(move || records.next_line().transpose())
}

struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<Take<&'a [u8]>>,
    record: csv::StringRecord,
    number: u32,
    tally: Tally,
}

impl Records<'_> {
    fn next_line(&mut self) -> Result<Option<Line>, Remark> {
        loop {
            let from = self.reader.position().byte() as usize;
            self.reader.get_mut().set_limit(ROW_BYTES_MAX + 1);
            let read = self.reader.read_record(&mut self.record);
            let to = self.reader.position().byte() as usize;
            if (to - from) as u64 > ROW_BYTES_MAX {
                let limit = format!("{} MiB a row", ROW_BYTES_MAX >> 20);
                return Err(Remark {
                    place: Place { row: Some(self.number + 1), ..Place::default() },
                    ..over(limit)
                });
            }
            if !read.map_err(|error| Remark::on_file(error.to_string()))? {
                return Ok(None);
            }
            let written = &self.text[from..to];
            // The reader passes over empty lines, which a spreadsheet numbers too.
            self.number += 1 + written.bytes().take_while(|&byte| byte == b'\n').count() as u32;
            self.check_quotes(written)?;
            let mut cells = Vec::new();
            for (column, cell) in (0..).map(Column).zip(self.record.iter().map(trimmed)) {
                if !cell.is_empty() {
                    self.tally.add_cell(column, cell)?;
                    cells.push((column, cell.into()));
                }
            }
            if !cells.is_empty() {
                self.tally.add_row()?;
                let width = Some(self.record.len() as u32);
                return Ok(Some(Line { number: self.number, cells, width }));
            }
        }
    }

    /// The reader forgives a stray quote by taking the following rows into its cell. A cell that
    /// really has several lines was written whole between two quotes.
    fn check_quotes(&self, mut written: &str) -> Result<(), Remark> {
        for (column, cell) in (0..).map(Column).zip(&self.record) {
            if !cell.contains('\n') {
                continue;
            }
            let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
            let Some((_, rest)) = written.split_once(&quoted) else {
                let (row, column) = (Some(self.number), Some(column));
                return Err(Place { row, column, ..Place::default() }.remark(
                    "a quote opens this cell and does not close it, which hides the rows below",
                ));
            };
            written = rest;
        }
        Ok(())
    }
}
