//! `liveops check`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::assert_like;

const MAY: [&str; 6] = ["--tz", "UTC", "--from", "2027-05-03 09:00", "--until", "2027-06-01"];

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/tables").join(name)
}

fn table(rows: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, format!("id,name,start,end,cron\n{rows}")).unwrap();
    file
}

fn check(table: impl AsRef<Path>, options: &[&str], more: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_liveops"));
    command.arg("check").arg(table.as_ref()).args(options).args(more).output().unwrap()
}

fn listing(table: impl AsRef<Path>, options: &[&str], more: &[&str]) -> Value {
    let output = check(table, options, &[more, &["--json"]].concat());
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn text(bytes: Vec<u8>) -> Vec<String> {
    String::from_utf8(bytes).unwrap().lines().map(String::from).collect()
}

#[test]
fn one_table_in_twelve_forms_gives_the_same_windows() {
    let expected: Value =
        serde_json::from_slice(&fs::read(data("expected.json")).unwrap()).unwrap();
    let options: Vec<&str> =
        expected["options"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
    let files: Vec<PathBuf> =
        fs::read_dir(data("same")).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 12);
    for file in files {
        let listing = listing(&file, &options, &[]);
        let rows = listing["activities"].as_array().unwrap().iter();
        let rows = rows
            .map(|row| json!({"id": row["id"], "name": row["name"], "windows": row["windows"]}));
        assert_eq!(rows.collect::<Value>(), expected["activities"], "{file:?}");
        assert_eq!(listing["activities"][0]["hooks"][1]["times"], json!(["2027-05-05T15:57:00Z"]));
    }
}

#[test]
fn each_refused_table_gets_its_causes() {
    let refused: [(&str, &[&str]); 8] = [
        ("day-or-month-first", &["(start): ...day or the month", "(end): ...day or the month"]),
        ("end-before-start", &["row 2, column D (end): ...never after the start"]),
        ("end-without-time", &["(end): ...no time of day...`2027-05-05 24:00`"]),
        ("friday-or-saturday", &["Friday in Quartz and Saturday in Spring"]),
        ("no-end-column", &["no `end` column"]),
        ("repeated-id", &["row 3, column A (id): the id 1 is repeated: row 2"]),
        ("three-bad-cells", &["row 2...no day 29", "row 3...hour 25", "row 4...no day 0"]),
        ("unix-cron", &["Unix cron...`0 0 12 ? * SAT`"]),
    ];
    for (name, causes) in refused {
        let output = check(data(&format!("refused/{name}.csv")), &MAY, &["--json"]);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{name}");
        assert_like(text(output.stderr), causes);
    }
}

#[test]
fn options_say_how_a_table_is_written() {
    let file = table("1,,0 0 12 0 *,2027-05-05");
    let options =
        ["--day-base", "0", "--date-only-end", "included", "--opened", "2027-05-04 10:00"];
    assert_eq!(
        listing(&file, &MAY, &options)["activities"][0]["windows"],
        json!([{"start": "2027-05-04T12:00:00Z", "end": "2027-05-06T00:00:00Z"}])
    );
}

#[test]
fn against_says_what_an_edit_would_do() {
    let old = table(
        "1001,,2027-05-01,start+5d\n1002,,2027-05-01,start+5d\n1003,,2027-05-01,start+1d\n\
         1004,,2027-05-01,start+5d\n1005,,2027-05-01,start+5d",
    );
    let new = table(
        "1001,,2027-05-01,start+1d\n1002,,2027-05-01,start+9d\n1003,,2027-05-01,start+9d\n\
         1005,,2027-05-01,start+5d\n1006,,2027-05-03,start+1d",
    );
    let against = ["--against", old.path().to_str().unwrap()];
    let printed = text(check(&new, &MAY, &against).stdout);
    assert_like(
        printed[printed.len() - 6..].to_vec(),
        &[
            "applied at 2027-05-03 09:00:00",
            "changed  ends activity 1001 now",
            "changed  activity 1002 stays open until 2027-05-10",
            "changed  activity 1003 stays closed",
            "removed  ends activity 1004 now",
            "added    opens activity 1006 now",
        ],
    );
    assert_eq!(listing(&new, &MAY, &against)["changes"][0]["words"], "ends activity 1001 now");
    assert_eq!(listing(&old, &MAY, &against)["changes"], json!([]));
}

#[test]
fn a_row_that_fires_every_second_is_cut_short_and_says_so() {
    let file = table("1,,* * * * * ?,start+1s,* * * * * ?=tick");
    let row = &listing(&file, &MAY, &[])["activities"][0];
    assert_eq!([&row["truncated"], &row["hooks"][0]["truncated"]], [true; 2]);
    assert_eq!(row["windows"].as_array().unwrap().len(), 10_000);
    let output = check(&file, &MAY, &[]);
    assert!(text(output.stdout).len() < 30);
    assert_like(text(output.stderr), &["raise --limit"]);
}

#[test]
fn people_are_told_why_a_row_has_no_window_and_names_stay_text() {
    let file = table("1,\x1b[2JMerge,merge day 1 12:00,start+3d\n2,Later,2028-01-01,start+1d");
    let printed = text(check(&file, &MAY, &[]).stdout).join("\n");
    for expected in ["1 \\u{1b}[2JMerge", "give --merged", "the next is Sat 2028-01-01 00:00:00"] {
        assert!(printed.contains(expected), "{printed}");
    }
}

#[test]
fn a_wrong_option_is_named() {
    let refusal = |options: &[&str]| text(check(table(""), &["--tz", "UTC"], options).stderr);
    assert_like(refusal(&["--from", "5/1/2027"]), &["--from: ...day or the month"]);
    assert_like(
        refusal(&["--from", "2027-05-02", "--until", "2027-05-01"]),
        &["--until: must be after"],
    );
}
