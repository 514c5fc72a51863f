//! Activity tables as people save them, and `liveops check`.

mod check_command;
mod delimited;
mod warnings;
mod workbooks;

use liveops_sim::activity::{RowSpec, Rules};
use liveops_sim::input::table::{Remark, Table};
use liveops_sim::time::Zone;

fn parse(file: impl AsRef<[u8]>) -> Result<Table, Vec<Remark>> {
    Table::parse(file.as_ref(), &Rules::standard(Zone::utc()))
}

fn specs(file: impl AsRef<[u8]>) -> Vec<RowSpec> {
    parse(file).unwrap().specs()
}

fn errors(file: impl AsRef<[u8]>) -> Vec<String> {
    lines(&parse(file).unwrap_err())
}

fn lines(remarks: &[Remark]) -> Vec<String> {
    remarks.iter().map(|remark| format!("{}: {}", remark.place, remark.message)).collect()
}

/// There are as many lines as patterns, and each line has its pattern's pieces between `...`.
#[track_caller]
fn assert_like(lines: Vec<String>, patterns: &[&str]) {
    let fits =
        |(line, pattern): (&String, &&str)| pattern.split("...").all(|piece| line.contains(piece));
    assert!(lines.len() == patterns.len() && lines.iter().zip(patterns).all(fits), "{lines:#?}");
}
