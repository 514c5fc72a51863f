//! Players and the operator of the activity calendar.

mod edits;
mod flaky;
mod operator;
mod players;
mod verbs;

use strum::VariantNames;

pub(crate) use self::flaky::Flaky;
use self::operator::Operator;
use self::players::Players;
use self::verbs::Verb;
use super::Setup;
use crate::activity::{Rows, Rules};
use crate::input::Scenario;

/// How many of a row's windows, and of a hook's times, become edges for faults to favour.
const EDGES_MAX: usize = 64;

/// Adds the players, the operator's verbs, and the edits that a seed can draw.
pub(crate) fn install(rules: &Rules, rows: &Rows, scenario: &Scenario, setup: &mut Setup) {
    setup.behaviour("activity operator", Operator::default());
    verbs::install(rules, rows, setup);
    edits::install(rows, setup);
    if rows.iter().len() == 0 && !has_edits(scenario) {
        return;
    }
    setup.behaviour("activities", Players::new(rows));
    setup.moments(&["activity.started", "activity.ended", "activity.hook", "activity.paid"]);
    setup.moments(&["activity.edited", "activity.expired", "activity.recharged"]);
    let (from, until, dates) = (scenario.start, scenario.calm(), &scenario.dates);
    for row in rows.iter() {
        let windows = row.windows(from, dates).take_while(|window| window.start < until);
        setup.edges(windows.take(EDGES_MAX).flat_map(|w| [w.start, w.end, w.end + row.keep()]));
        for hook in row.hooks() {
            setup.edges(row.hook_times(hook, from, until, dates).take(EDGES_MAX));
        }
    }
}

/// Other steps do not count: a run must not change when its drawn faults are written out as steps.
fn has_edits(scenario: &Scenario) -> bool {
    let steps = scenario.document.get("at").and_then(toml::Value::as_array);
    let mut verbs = steps.into_iter().flatten().filter_map(|step| step.get("do")?.as_str());
    verbs.any(|verb| Verb::VARIANTS.contains(&verb))
}
