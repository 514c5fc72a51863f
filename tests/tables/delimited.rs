//! CSV and its relatives.

use liveops_sim::activity::RowSpec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{assert_like, errors, lines, parse, specs};

#[test]
fn untidy_files_give_the_same_row() {
    let expected = [RowSpec::new(7, "@daily", "start+1h").with("min_level", "30")];
    for file in [
        "id,start,end,min_level\r7,@daily,start+1h,30",
        "sep=;\nid;start;end;Min Level\n7;@daily;start+1h;30\n",
        "id|start|end|minLevel\n7.0|@daily|start+1h|30.0\n",
        "ＩＤ\tStart\tEnd\tmin-level\n'7\t@daily\tstart+1h\t30\t\t\n",
        "\n\n,id,start,end,min_level,\n,int32,string,string,int,\n,7,@daily,start+1h,30,a note\n",
        "id,start,end,min_level\n# spring, 2027\nid,start,end,min_level\n7,@daily,start+1h,30\n",
        "##,ID,Start,End,Level,\n##var,id,start,end,min_level,#note\n,7,@daily,start+1h,30,x\n",
        "HEADER,id,start,end,min_level\n,7,@daily,start+1h,30\nEND\n,ask before editing\n",
    ] {
        assert_eq!(specs(file), expected, "{file:?}");
    }
}

#[test]
fn other_columns_go_to_the_handler_with_their_line_breaks() {
    let row = &specs("id,start,end,Banner\r\n7,@daily,start+1h,\"a \"\"b\"\"\r\nc\"\r\n")[0];
    assert_eq!(row.other["banner"], "a \"b\"\nc");
}

#[test]
fn legacy_encodings_keep_their_names() {
    for (encoding, name) in [
        (encoding_rs::GBK, "周六充值特惠"),
        (encoding_rs::GBK, "五一活动"),
        (encoding_rs::SHIFT_JIS, "ゴールデンウィーク"),
        (encoding_rs::WINDOWS_1252, "Fête d'été"),
    ] {
        let file = format!("id,name,start,end\n7,{name},@daily,start+1h\n");
        assert_eq!(specs(encoding.encode(&file).0)[0].name, name);
    }
}

#[test]
fn every_bad_cell_is_placed_as_a_spreadsheet_would_show_it() {
    let file = "Title\r\n\r\nend,id,start,name\r\nstart+1h,1,@daily,\"two\r\nlines\"\r\n\r\n\
                never,x,soon\r\nstart+1h,1,@daily\r\nstart+1h,,@daily\r\n,,,Total";
    assert_like(
        errors(file),
        &[
            "row 6, column A (end): \"never\"",
            "row 6, column B (id): ...not a whole number",
            "row 6, column C (start): \"soon\"",
            "row 7, column B (id): ...repeated: row 4",
            "row 8, column B (id): ...missing",
            "row 9: this row has no id, start or end",
        ],
    );
}

#[test]
fn a_stray_quote_or_delimiter_loses_nothing_silently() {
    let table = |first: &str, second: &str| {
        errors(format!(
            "id,start,end,name\n1,@daily,start+1h,{first}\n2,@daily,start+1h,{second}\n"
        ))
    };
    assert_like(table("\"Spring", "Summer"), &["row 2, column D: a quote opens"]);
    assert_like(table("\"Spring", "\"Summer"), &["row 2, column D: a quote opens"]);
    assert_like(table("Raid, late", "5\" nails"), &["row 2, column E: \"late\" is past"]);
}

#[test]
fn an_id_that_lost_its_digits_is_refused() {
    assert_like(errors("id,start,end\n2.02705E+11,@daily,start+1h"), &["not a whole number"]);
}

#[test]
fn a_wrong_header_is_named() {
    assert_like(
        errors("id,start,end,END\n"),
        &["row 1, column D (end): column C has the same name"],
    );
    assert_like(
        errors("id,start,end_time\n"),
        &["no `end` column...rename \"end_time\" in column C"],
    );
    assert_like(errors("1,@daily,start+1h\n"), &["there is no header"]);
    assert_like(errors("id,start,end\n\0"), &["line 2 has a NUL"]);
    assert_like(errors([0xd0, 0xcf, 0x11, 0xe0, 0]), &["xls"]);
}

#[test]
fn what_is_passed_over_is_warned_of() {
    let file =
        ",1,@daily,start+1h\nHEADER,id,start,end,reward\nEND,2,@daily,start+1h\n,3,@daily,start+1h";
    let table = parse(file).unwrap();
    assert_eq!(table.specs(), [RowSpec::new(2, "@daily", "start+1h")]);
    assert_like(
        lines(&table.warnings),
        &["column E (reward): ...`rewards`", "row 1: ...above the header", "row 4: ...below END"],
    );
    assert_like(lines(&parse("id,start,end").unwrap().warnings), &["no rows"]);
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let with = |body: String| errors(format!("id,start,end{body}"));
    assert_like(with("\n1".repeat(1_000_000)), &["1000000 rows"]);
    assert_like(with(",a".repeat(16_382)), &["16384 columns"]);
    assert_like(with(format!("\n{}", ",".repeat(17 << 20))), &["row 2: ...16 MiB a row"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_file_gives_a_table_or_errors(
        header in "(##var,|HEADER,|,|\u{feff}|)id,start,end(,name|,cron|)\r?\n",
        body in "(,|,|\"|\r|\n|;|END|##|[0-9]|@daily|start\\+1h|=|\\PC){0,30}",
        damage in prop::collection::vec(any::<u8>(), 0..2),
    ) {
        match parse([header.as_bytes(), body.as_bytes(), &damage].concat()) {
            Ok(table) => prop_assert_eq!(table.rows().iter().len(), table.specs().len()),
            Err(errors) => prop_assert!(!errors.is_empty()),
        }
    }
}

#[test]
fn rows_that_share_a_start_or_an_end_are_each_judged() {
    let file =
        "id,start,end\n1,@daily,start+2d\n2,@daily,start+2h\n3,@weekly,start+2d\n4,@daily,start+2d";
    assert_like(errors(file), &["row 2...passes the next start", "row 5...passes the next start"]);
}
