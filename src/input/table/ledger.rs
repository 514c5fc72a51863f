//! A wallet's own record of what it granted: delimited text with a `key` column.

use std::collections::BTreeMap;
use std::path::Path;

use super::delimited::{DELIMITERS, decode};
use super::header::LINES_ABOVE_MAX;
use super::sheet::trimmed;
use crate::events::Text;
use crate::input::{Problem, read_file};

/// About ten million grants.
const MEBIBYTES_MAX: u64 = 1_024;

/// How often each key was granted. A line is one grant or, if there is an `item` column, one item of it.
pub fn read_ledger(path: &Path) -> Result<BTreeMap<Text, u32>, Problem> {
    let text = decode(&read_file(path, MEBIBYTES_MAX)?).map_err(|remark| remark.in_file(path))?;
    let with_header = |delimiter| {
        let mut builder = csv::ReaderBuilder::new();
        let mut lines = builder
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes())
            .into_records();
        let header = lines
            .by_ref()
            .take(LINES_ABOVE_MAX + 1)
            .map_while(Result::ok)
            .find(|line| column(line, "key").is_some())?;
        Some((header, lines))
    };
    let (header, lines) = (DELIMITERS.into_iter().filter_map(with_header))
        .max_by_key(|(header, _)| header.len())
        .ok_or_else(|| {
            Problem::in_file(path.display(), "has no header with a `key` column")
                .help("each line needs the key of the message that was granted")
        })?;
    let (key_column, item_column) = (column(&header, "key"), column(&header, "item"));

    let mut by_item: BTreeMap<(Text, Text), u32> = BTreeMap::new();
    for line in lines {
        let line = line.map_err(|error| Problem::in_file(path.display(), error))?;
        let cell = |column: Option<usize>| {
            trimmed(column.and_then(|column| line.get(column)).unwrap_or(""))
        };
        let problem = |cause| {
            // The reader's position is before any line breaks that it passed over.
            let rest = text[line.position().map_or(0, |at| at.byte() as usize)..]
                .trim_start_matches(['\r', '\n']);
            let number = text[..text.len() - rest.len()].matches('\n').count() + 1;
            Problem::in_file(format!("{}:{number}", path.display()), cause)
        };
        if line.iter().all(|cell| trimmed(cell).is_empty()) || line == header {
            continue;
        } else if cell(key_column).is_empty() {
            return Err(problem("this line has no key"));
        } else if line.len() != header.len()
            && line.iter().skip(header.len()).any(|cell| !cell.is_empty())
        {
            return Err(problem("this line has more cells than the header"));
        } else if line.iter().any(|cell| cell.contains(['\n', '\r'])) {
            return Err(problem("a quote opens a cell here and does not close it on this line"));
        }
        *by_item.entry((cell(key_column).into(), cell(item_column).into())).or_default() += 1;
    }
    let mut granted = BTreeMap::new();
    for ((key, _), count) in by_item {
        granted.entry(key).and_modify(|most: &mut u32| *most = count.max(*most)).or_insert(count);
    }
    Ok(granted)
}

fn column(header: &csv::StringRecord, name: &str) -> Option<usize> {
    header.iter().position(|cell| trimmed(cell).eq_ignore_ascii_case(name))
}
