//! Generated cases: Quartz 2.3.2 where an independent reference agrees, and the daylight-saving policy.

use liveops_sim::schedule::{Chain, Fire};
use liveops_sim::time::Time;
use serde::Deserialize;

use super::zoned;

pub const QUARTZ: &str = include_str!("../data/quartz.jsonl");
pub const DST: &str = include_str!("../data/dst.jsonl");

#[derive(Debug, Deserialize)]
pub struct Case {
    pub expr: String,
    tz: String,
    after: Time,
    /// Missing when Quartz must refuse the expression.
    pub next: Option<Vec<Time>>,
}

pub fn cases(lines: &str) -> Vec<Case> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn holds(case: &Case, chain: &Chain) {
    let dates = zoned(&case.tz);
    let Some(expected) = &case.next else {
        return assert!(chain.parse(&case.expr).is_err(), "accepted {case:?}");
    };
    let schedule = chain.parse(&case.expr).unwrap_or_else(|error| panic!("{case:?}: {error}"));
    let fires: Vec<Time> = schedule.fires(case.after, &dates).take(5).collect();
    assert_eq!(&fires, expected, "{case:?}");
    for pair in fires.windows(2) {
        assert_eq!(schedule.previous(pair[1], &dates), Fire::At(pair[0]), "{case:?}");
    }
}

#[test]
fn the_quartz_parser_passes_every_case() {
    let all = [cases(QUARTZ), cases(DST)];
    assert_eq!(all.each_ref().map(Vec::len), [2_997, 300]);
    all.iter().flatten().for_each(|case| holds(case, &Chain::quartz()));
}

#[test]
fn the_standard_chain_passes_every_valid_case() {
    let all = cases(QUARTZ).into_iter().chain(cases(DST));
    all.filter(|case| case.next.is_some()).for_each(|case| holds(&case, &Chain::standard()));
}

#[test]
fn the_standard_chain_reads_no_invalid_expression_that_has_a_question_mark() {
    let all =
        cases(QUARTZ).into_iter().filter(|case| case.next.is_none() && case.expr.contains('?'));
    all.for_each(|case| holds(&case, &Chain::standard()));
}
