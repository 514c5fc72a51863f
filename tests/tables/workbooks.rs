//! xlsx files.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use zip::write::SimpleFileOptions;

use super::{assert_like, errors, lines, parse, specs};

fn sheet<'a>(book: &'a mut Workbook, name: &str, rows: &[&str]) -> &'a mut Worksheet {
    let cells = rows.iter().map(|row| row.split(','));
    book.add_worksheet().set_name(name).unwrap().write_row_matrix(0, 0, cells).unwrap()
}

fn saved(fill: impl FnOnce(&mut Workbook)) -> Vec<u8> {
    let mut book = Workbook::new();
    fill(&mut book);
    book.save_to_buffer().unwrap()
}

#[test]
fn cells_are_read_as_they_show() {
    let file = saved(|book| {
        let sheet = sheet(book, "May", &["id,start,end,keep,type", "", "2,@daily,start+1h"]);
        let [date, duration] = ["m/d/yy", "[h]:mm"].map(|code| Format::new().set_num_format(code));
        sheet.write(1, 0, Formula::new("=0+1").set_result("1")).unwrap();
        sheet.write_with_format(1, 1, 46_508.416_666_61, &date).unwrap();
        sheet.write_with_format(1, 2, 46_513, &date).unwrap();
        sheet.write_with_format(1, 3, 1.5, &duration).unwrap();
        sheet.merge_range(1, 4, 2, 4, "recharge", &Format::new()).unwrap();
    });
    let [first, second] = &specs(file)[..] else { panic!("two rows") };
    assert_eq!([&first.start, &first.end], ["2027-05-01 10:00:00", "2027-05-06 00:00:00"]);
    assert_eq!([&first.keep, &first.kind, &second.kind], ["1d12h", "recharge", "recharge"]);
}

#[test]
fn every_visible_sheet_with_a_header_is_read() {
    let file = saved(|book| {
        sheet(book, "Items", &["id,name", "1,Gold"]);
        sheet(book, "May", &["id,start,end", "1,@daily,start+1h"]);
        sheet(book, "Old", &["id,start,end", "1,@daily,start+2h"]).set_hidden(true);
        sheet(book, "June", &["end,start,id", "start+1h,@daily,2"]);
        sheet(book, "July", &["id,start,stop", "3,@daily,start+1h"]);
    });
    let table = parse(file).unwrap();
    assert_eq!(table.specs().iter().map(|spec| spec.id.0).collect::<Vec<_>>(), [1, 2]);
    assert_like(
        lines(&table.warnings),
        &["\"Old\": ...hidden", "\"July\", row 1: ...not read...`end`"],
    );
}

#[test]
fn errors_name_their_sheet() {
    let file = saved(|book| {
        sheet(book, "May", &["id,start,end", "1,@daily,start+1h"]);
        let june = sheet(book, "June", &["id,start,end", "1,@daily"]);
        june.write(1, 2, Formula::new("=A0").set_result("#REF!")).unwrap();
    });
    assert_like(
        errors(file),
        &[
            "sheet \"June\", row 2, column A (id): ...sheet \"May\", row 2",
            "column C (end): \"#REF!\"",
        ],
    );
}

#[test]
fn a_cell_in_the_far_corner_is_one_more_cell() {
    let file = saved(|book| {
        sheet(book, "May", &["id,start,end"]).write(1_048_575, 16_383, "x").unwrap();
    });
    assert_like(errors(file), &["row 1048576: this row has no id"]);
}

#[test]
fn one_long_text_in_many_cells_is_refused() {
    let file = saved(|book| {
        let text = "x".repeat(32_000);
        sheet(book, "May", &[]).write_column(0, 0, vec![text.as_str(); 4_500]).unwrap();
    });
    assert_like(errors(file), &["128 MiB of text"]);
}

#[test]
fn an_archive_that_inflates_past_the_limit_is_refused() {
    let mut one = zip::ZipWriter::new(Cursor::new(Vec::new()));
    one.start_file("part", SimpleFileOptions::default()).unwrap();
    one.write_all(&vec![b' '; 8 << 20]).unwrap();
    let mut one = one.finish_into_readable().unwrap();
    let mut many = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for copy in 0..33 {
        many.raw_copy_file_rename(one.by_index(0).unwrap(), format!("part{copy}")).unwrap();
    }
    assert_like(errors(many.finish().unwrap().into_inner()), &["256 MiB unpacked"]);
}

#[test]
fn a_damaged_workbook_is_an_error() {
    let file = saved(|book| _ = sheet(book, "May", &["id,start,end", "1,@daily,start+1h"]));
    for length in (4..file.len() - 22).step_by(499) {
        assert_like(errors(&file[..length]), &["not a readable xlsx"]);
    }
}
