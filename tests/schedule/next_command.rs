//! `liveops next`.

use std::io::{BufRead, BufReader, Seek, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::conformance::{DST, QUARTZ, cases};

fn next(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_liveops"));
    command.arg("next").args(args);
    command
}

fn printed(args: &[&str]) -> String {
    let output = next(args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn batch(args: &[&str], input: impl AsRef<[u8]>) -> Vec<Value> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
    let output = next(args).arg("--batch").stdin(file).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

#[test]
fn a_batch_passes_every_conformance_case() {
    let input = [QUARTZ, DST].concat();
    let (cases, quartz, standard) =
        (cases(&input), batch(&["--parser", "quartz"], &input), batch(&[], &input));
    assert_eq!([quartz.len(), standard.len()], [cases.len(); 2]);
    for ((case, quartz), standard) in cases.iter().zip(quartz).zip(standard) {
        match &case.next {
            Some(next) => {
                assert_eq!([quartz, standard], [(); 2].map(|()| json!({"next": next})), "{case:?}")
            }
            None => assert!(quartz["error"].is_string(), "{case:?}"),
        }
    }
}

#[test]
fn a_bad_line_gets_an_error_and_the_batch_goes_on() {
    let lines: [&[u8]; 7] = [
        "\u{feff}{\"expr\": \"open day 2 0:00\", \"tz\": \"Asia/Shanghai\"}".as_bytes(),
        b"not json \xff",
        &vec![b'x'; 3 << 20],
        br#"{"expr": "@daily", "tz": "Mars/Olympus"}"#,
        br#"{"expr": "@daily", "after": "soon"}"#,
        b"",
        br#"{"expr": "merge day 1 0:00"}"#,
    ];
    let replies =
        batch(&["--after", "2027-05-01", "--opened", "2027-05-01 20:00"], lines.join(&b"\r\n"[..]));
    assert_eq!(replies[0], json!({"next": ["2027-05-01T16:00:00Z"]}));
    assert!(replies[1..5].iter().all(|reply| reply["error"].is_string()));
    assert_eq!(replies[5..], [json!({"next": [], "waiting": "merged"})]);
}

#[test]
fn a_batch_answers_a_line_before_the_next_is_sent() {
    let mut child =
        next(&["--batch", "-n", "1"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    writeln!(stdin, r#"{{"expr": "@daily", "after": "2027-05-01"}}"#).unwrap();
    let reply = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(reply, r#"{"next":["2027-05-02T00:00:00Z"]}"#);
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn people_get_words_and_local_times_and_scripts_get_utc() {
    let args = ["0 0 20 ? * FRI#3", "--tz", "Asia/Shanghai", "--after", "2027/5/1", "-n", "1"];
    let words = "at 20:00 on the third Friday of every month";
    assert_eq!(
        printed(&args),
        format!("{words} (Asia/Shanghai)\n  Fri 2027-05-21 20:00:00  2027-05-21T12:00:00Z\n")
    );
    let answer: Value = serde_json::from_str(&printed(&[&args[..], &["--json"]].concat())).unwrap();
    assert_eq!(answer, json!({"words": words, "next": ["2027-05-21T12:00:00Z"]}));
}

#[test]
fn invalid_never_and_waiting_are_three_different_answers() {
    assert!(printed(&["2020-01-01", "--after", "2027-01-01"]).contains("never fires after"));
    assert!(printed(&["merge day 1 0:00"]).contains("give --merged"));
    let invalid = next(&["0 12 * * 6"]).output().unwrap();
    assert_eq!(invalid.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&invalid.stderr).contains("`0 0 12 ? * SAT`"));
}
