//! Hot edits drawn from the seed. They favour the edges of the edited row's own windows.

use toml::Table;

use super::verbs::Verb;
use crate::activity::{Row, Rows, Window};
use crate::input::activities;
use crate::random::Random;
use crate::time::{Span, Time};
use crate::world::{Draft, Rates, Setup};

const MINUTE: Span = Span::from_mins(1);
const DAY: Span = Span::from_days(1);

/// The row that an edit is for, one of its windows, and when the edit is made.
struct Aim<'a, 'b> {
    draft: &'a mut Draft<'b>,
    row: &'a Row,
    window: Window,
    time: Time,
}

type Draw = fn(&mut Aim<'_, '_>);

pub(super) fn install(rows: &Rows, setup: &mut Setup) {
    let kinds: [(&str, f64, Draw); 7] = [
        ("edit_times", 1.0, times),
        ("edit_typo", 0.5, typo),
        ("edit_terms", 0.7, terms),
        ("edit_reuse", 0.3, reuse),
        ("edit_occurrence", 1.0, occurrence),
        ("edit_table", 0.4, whole_rows),
        ("edit_merge", 0.15, merge),
    ];
    let rows: std::rc::Rc<[Row]> = rows.iter().cloned().collect();
    for (name, harsh, draw) in kinds {
        let rows = rows.clone();
        setup.fault(name, Rates { mild: harsh / 5.0, harsh }, move |draft| {
            if let Some(row) = draft.random.pick(&rows) {
                draw(&mut Aim::at(row, draft));
            }
        });
    }
}

impl<'a, 'b> Aim<'a, 'b> {
    fn at(row: &'a Row, draft: &'a mut Draft<'b>) -> Aim<'a, 'b> {
        let (anywhen, scenario) = (draft.anywhen(), draft.scenario);
        let after =
            |time| row.windows(time, &scenario.dates).next().filter(|w| w.start < scenario.calm());
        let window = after(anywhen).or_else(|| after(scenario.start));
        let window = window.unwrap_or(Window { start: anywhen, end: anywhen + DAY });
        let time = match draft.random.below(6) {
            0 => draft.near(window.start),
            1 | 2 if window.end < scenario.calm() => draft.near(window.end),
            3 => anywhen,
            _ => {
                let (first, last) =
                    (window.start.max(scenario.start), window.end.min(scenario.calm()));
                Time::from_secs(draft.random.between(first.secs() as u64, last.secs() as u64) as i64)
            }
        };
        Aim { draft, row, window, time }
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.draft.random.below(bound)
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.draft.random.pick(choices).expect("there are choices")
    }

    /// From a minute to `longest`, in whole minutes.
    fn a_while(&mut self, longest: Span) -> Span {
        MINUTE * (self.draft.random.log_span(MINUTE, longest).secs() / 60)
    }

    /// A time up to two days after `from`, or before it if `sign` is negative, as it is typed.
    fn off(&mut self, from: Time, sign: i64) -> String {
        let time = Time::from_secs((from + self.a_while(DAY * 2) * sign).secs().max(0));
        self.draft.scenario.zone.spell(time)
    }

    fn confirm(&mut self) -> Option<bool> {
        self.draft.random.chance(0.7).then_some(true)
    }

    fn push(&mut self, verb: &Verb) {
        let scenario = self.draft.scenario;
        self.draft.push(self.time.clamp(scenario.start, scenario.calm()), verb);
    }

    fn then(&mut self) -> &mut Self {
        let wait = self.a_while(DAY / 4);
        self.time += wait;
        self
    }

    fn set(&mut self, cells: &[(&str, &str)]) {
        let set: Table = cells.iter().map(|&(column, cell)| (column.into(), cell.into())).collect();
        let confirm_end = self.confirm();
        self.push(&Verb::Edit { activity: self.row.id(), set, confirm_end });
    }
}

fn times(aim: &mut Aim<'_, '_>) {
    let (Window { start, end }, now, repeats) = (aim.window, aim.time, aim.row.start().repeats());
    let (column, cell) = match aim.below(6) {
        0 => ("end", aim.row.spec().end.to_string()),
        1..=3 if repeats => ("end", format!("start+{}", aim.a_while(DAY * 3))),
        _ if repeats => {
            ("start", aim.one_of(&["0 0 12 * * ?", "0 30 0/8 * * ?", "0 0 0 ? * WED"]).into())
        }
        1 | 2 => ("end", aim.off(end.max(now), 1)),
        3 => ("end", aim.off(now, -1)),
        4 => ("start", aim.off(start, -1)),
        _ => ("start", aim.off(start.max(now), 1)),
    };
    aim.set(&[(column, &cell)]);
}

/// A row may have 64 hooks.
fn hooks(count: u64) -> String {
    (1..=count).map(|minutes| format!("start+{minutes}m=h;")).collect()
}

fn typo(aim: &mut Aim<'_, '_>) {
    let too_many = hooks(65);
    let cell = aim.one_of(&[
        ("cron", too_many.as_str()),
        ("cron", "start-99d=prepare"),
        ("end", "2027-13-01 00:00"),
        ("end", "2017-03-09 00:00"),
        ("end", "0 0 25 * * ?"),
        ("end", "start+3"),
        ("end", ""),
        ("start", "0 12 * * 6"),
        ("cron", "end-3m"),
        ("rewards", "1:0=gold*100"),
        ("rewards", "1:5=gold*0"),
        ("rewards", "1:5=gold*1;1:9=gem*1"),
        ("rewards", ":5=gold*1"),
        ("rewards", "1:5=gold*1 2:9=gem*1"),
        ("cron", "start=greet;start=greet"),
        ("cron", "start=;end=wrap"),
        ("cron", "start=greet end=wrap"),
        ("min_level", "high"),
        ("keep", "-1h"),
        ("keep", "a week"),
        ("ends", "start+1h"),
    ]);
    aim.set(&[cell]);
}

/// Changes anything but the windows.
fn terms(aim: &mut Aim<'_, '_>) {
    if aim.below(2) == 0 {
        return rewards(aim);
    }
    let most = hooks(64);
    let cell = aim.one_of(&[
        ("cron", most.as_str()),
        ("cron", "start-2h=prepare;start+1h=boost;end-10m=countdown;end+30m=report"),
        ("cron", "start-30h=prepare;0 0 0/6 * * ?=refresh;0 0 12 * * ?=countdown"),
        ("cron", "start=greet;end=wrap;end-5m=countdown;end-1m=countdown;0 0 0 * * ?=tick"),
        ("cron", "end-1h=warn;start+1h=boost;end-9m=warn;0 0 9 * * ?=warn"),
        ("cron", ""),
        ("min_level", "60"),
        ("min_level", ""),
        ("keep", "0s"),
        ("keep", "3h"),
        ("name", "Renamed"),
        ("type", "points"),
        ("type", "recharge"),
    ]);
    aim.set(&[cell]);
}

/// Halves, doubles or drops each reward, and often puts the old ones back later.
fn rewards(aim: &mut Aim<'_, '_>) {
    let mut entries = Vec::new();
    for reward in aim.row.rewards() {
        let threshold =
            aim.one_of(&[reward.threshold.div_ceil(2), reward.threshold.saturating_mul(2), 0]);
        entries.extend(
            (threshold > 0)
                .then(|| format!("{}:{threshold}=token*{}", reward.id, 1 + aim.below(9))),
        );
    }
    entries.extend((aim.below(3) == 0).then(|| "extra:1=token*1".to_owned()));
    aim.set(&[("rewards", &entries.join(";"))]);
    if aim.below(2) == 0 {
        let old = aim.row.spec().rewards.clone();
        aim.then().set(&[("rewards", &old)]);
    }
}

/// Gives a row new dates once it has ended, as is done with last year's event.
fn reuse(aim: &mut Aim<'_, '_>) {
    aim.time = aim.window.end;
    let now = aim.then().time;
    if now < aim.draft.scenario.calm() {
        let sign = aim.one_of(&[1, 1, 1, -1]);
        let (start, hours) = (aim.off(now, sign), 6 + aim.below(48));
        aim.set(&[("start", &start), ("end", &format!("start+{hours}h"))]);
    }
}

fn occurrence(aim: &mut Aim<'_, '_>) {
    let activity = aim.row.id();
    let later = |aim: &mut Aim<'_, '_>| (aim.below(3) > 0).then(|| aim.off(aim.time, 1));
    let verb = match aim.below(6) {
        0 => Verb::OpenNow { activity, end: later(aim) },
        1 => Verb::CloseNow { activity },
        2 => Verb::Reopen { activity, end: later(aim) },
        3 => {
            aim.push(&Verb::CloseNow { activity });
            let end = later(aim.then());
            if aim.below(3) == 0 {
                Verb::OpenNow { activity, end }
            } else {
                Verb::Reopen { activity, end }
            }
        }
        _ => {
            let sign = aim.one_of(&[1, 1, -1]);
            Verb::MoveEnd { activity, end: aim.off(aim.time, sign), confirm_end: aim.confirm() }
        }
    };
    aim.push(&verb);
}

fn whole_rows(aim: &mut Aim<'_, '_>) {
    let mut spec = aim.row.spec().clone();
    let verb = match aim.below(3) {
        0 => Verb::Reload { file: None, rows: None, confirm_end: aim.confirm() },
        1 => {
            spec.id.0 = 9_000 + aim.below(4);
            Verb::AddActivity { row: activities::to_table(&spec) }
        }
        _ => {
            let confirm_end = aim.confirm();
            aim.push(&Verb::RemoveActivity { activity: spec.id, confirm_end });
            aim.then();
            Verb::AddActivity { row: activities::to_table(&spec) }
        }
    };
    aim.push(&verb);
}

fn merge(aim: &mut Aim<'_, '_>) {
    let sign = aim.one_of(&[1, -1]);
    let verb = Verb::Merge { merged: Some(aim.off(aim.time, sign)), confirm_end: aim.confirm() };
    aim.push(&verb);
}
