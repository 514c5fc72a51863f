//! The operator's edits of the timetable, scripted or drawn from the seed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::championship::{ChampionshipCall, SeasonId, Step, Timetable};
use crate::events::championship::Dates;
use crate::events::{Text, text};
use crate::input::{Problem, Scenario};
use crate::random::Random;
use crate::time::{Span, Time};
use crate::world::{Action, Draft, Rates, Setup};

/// Faults are aimed at this many seasons. Later ones still meet those that fall anywhen.
const SEASONS_MAX: usize = 256;

#[derive(Serialize, Deserialize, strum::VariantNames)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[strum(serialize_all = "snake_case")]
enum Edit {
    /// Moves steps of the latest season, or of the one that began at `season`.
    Reschedule { season: Option<String>, set: BTreeMap<Step, Text> },
    /// Changes the timetable of seasons yet to begin.
    EditTimetable { set: BTreeMap<Step, Text> },
}

/// The first seasons of a run, as they go if nobody edits them.
pub(crate) fn seasons(timetable: &Timetable, scenario: &Scenario) -> Vec<Dates> {
    let season = |from, now| timetable.dates(timetable.next_season(from, now)?).ok();
    let first = season(Time::EPOCH, scenario.start).filter(|it| it.signup_closes > scenario.start);
    let first = first.or_else(|| season(scenario.start, scenario.start));
    std::iter::successors(first, |last| season(last.signup_closes, last.signup_closes))
        .take_while(|dates| dates.begins < scenario.end)
        .take(SEASONS_MAX)
        .collect()
}

/// `seasons` is `None` if the scenario has no championship.
pub(crate) fn install_edits(seasons: Option<Vec<Dates>>, setup: &mut Setup) {
    let is_on = seasons.is_some();
    setup.verbs(move |edit: Edit, scenario| {
        if !is_on {
            return Err(Problem::at("do", "needs a `[championship]` section"));
        }
        let call = match edit {
            Edit::EditTimetable { set } => ChampionshipCall::EditTimetable { steps: set },
            Edit::Reschedule { season, set } => {
                let begins = season.map(|text| scenario.time("season", &text)).transpose()?;
                let season = begins.map(|begins| SeasonId(begins.secs() as u64));
                ChampionshipCall::Reschedule { season, steps: set }
            }
        };
        Ok(Action::world(call, Span::ZERO))
    });
    let seasons = seasons.unwrap_or_default();
    setup.fault("timetable_edit", Rates { mild: 0.1, harsh: 0.5 }, move |draft| {
        if let Some(dates) = draft.random.pick(&seasons) {
            draw(dates, draft);
        }
    });
}

/// Delays a step, and may take some of that back, or else makes a mistake.
fn draw(dates: &Dates, draft: &mut Draft<'_>) {
    let steps: Vec<(Step, Time)> = dates.steps().skip(1).collect();
    let Some(&(step, due)) = draft.random.pick(&steps) else { return };
    let (scenario, notice) = (draft.scenario, draft.random.span(Span::ZERO, due - dates.begins));
    let time = if draft.random.chance(0.4) { draft.near(due) } else { due - notice };
    let time = time.clamp(scenario.start, scenario.calm());
    // The step after may be in the way, and then the edit is refused.
    let longest = (due - dates.begins) / 40;
    let delay = Span::from_secs(draft.random.log_span(Span::from_secs(2), longest).secs());
    let at = |time| -> Text { scenario.zone.show(time).into() };
    let season = draft.random.chance(0.7).then(|| scenario.zone.show(dates.begins));
    let to = |text| Edit::Reschedule { season: season.clone(), set: [(step, text)].into() };
    let edit = match draft.random.below(10) {
        0 => to(Text::new_static("tomorrow at noon")),
        1 => to(at(time - Span::from_mins(1))),
        2 => to(at(due)),
        3 => Edit::EditTimetable {
            set: [(step, text!("start+{}", due + delay - dates.begins))].into(),
        },
        4 | 5 => {
            let second_thoughts = draft.random.span(Span::ZERO, due + delay - time);
            draft.push(scenario.calm().min(time + second_thoughts), &to(at(due + delay / 2)));
            to(at(due + delay))
        }
        _ => to(at(due + delay)),
    };
    draft.push(time, &edit);
}
