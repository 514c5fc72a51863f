//! Reading the cells of a row.

use liveops_sim::activity::{Row, RowSpec, Rules};
use liveops_sim::time::{Span, Zone};

use super::story::may;

fn rules() -> Rules {
    Rules::standard(Zone::named("Europe/Berlin").unwrap())
}

fn bad_columns(spec: &RowSpec, rules: &Rules) -> Vec<String> {
    let cells = Row::compile(spec, rules).err().unwrap_or_default();
    cells.iter().map(|cell| cell.column.to_string()).collect()
}

#[test]
fn every_bad_cell_is_reported_at_once() {
    let spec = RowSpec::COLUMNS.iter().fold(may(""), |spec, column| spec.with(column, "?!"));
    let strict = Rules { handlers: rules().handlers.strict(), ..rules() };
    assert_eq!(bad_columns(&spec, &strict), RowSpec::COLUMNS[1..]);
}

#[test]
fn a_row_without_a_window_or_with_overlapping_ones_is_refused() {
    for (start, end, bad) in [
        ("2027-05-02 00:00", "2027-05-01 00:00", &["end"][..]),
        ("merge day 3 00:00", "merge day 2 00:00", &["end"]),
        ("0 0 0 1 * ?", "start+30d", &["end"]),
        ("0 0 0 * * ?", "start+24h", &["end"]),
        ("0 0 0 * * ?", "start+1d", &[]),
        ("merge day 1 00:00", "2020-01-01 00:00", &[]),
    ] {
        assert_eq!(bad_columns(&RowSpec::new(1, start, end), &rules()), bad, "{start} to {end}");
    }
}

#[test]
fn lists_are_never_half_read() {
    for cell in [
        "1:5=gold*1,000",
        "1:5=gold",
        "1:0=gold*1",
        "5=gold*1",
        "1:5=a*1;1:6=b*1",
        "1:5=a*1,2:6=b*1",
    ] {
        assert_eq!(bad_columns(&may("").with("rewards", cell), &rules()), ["rewards"], "{cell}");
    }
    for cell in ["end-3m", "end-3m=a,end-1m=b", "end=a;end=a"] {
        assert_eq!(bad_columns(&may("").with("cron", cell), &rules()), ["cron"], "{cell}");
    }
}

#[test]
fn full_width_marks_and_blanks_do_not_matter() {
    let read = |cell| Row::compile(&may("").with("rewards", cell), &rules()).unwrap();
    assert_eq!(
        read(" 1：５＝金币＊100，gem × 2； ").rewards(),
        read("1:5=金币*100,gem*2").rewards()
    );
    assert_eq!(read("").keep(), Span::from_days(7));
}
