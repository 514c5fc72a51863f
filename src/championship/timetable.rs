//! The timetable: an expression for each step, and the dates that they give a season.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::events::championship::{Dates, Refusal, Step};
use crate::events::{Text, text};
use crate::schedule::{self, Anchor, Chain, DayBase, Role, Schedule, Settings};
use crate::time::{Span, Time};

/// When seasons begin, and when each step of one is due. Cloning is cheap.
///
/// In every step but `begins`, `open day 3 12:00` and `start+60h` count from the season's
/// beginning, and any other expression means its first fire at or after the step before.
#[derive(Clone, Debug)]
pub struct Timetable {
    chain: Chain,
    server: schedule::Dates,
    rounds: u16,
    lines: Arc<BTreeMap<Step, (Text, Schedule)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{step}: {cause}")]
pub struct TimetableError {
    pub step: Step,
    pub cause: Text,
}

impl From<TimetableError> for Refusal {
    fn from(TimetableError { step, cause }: TimetableError) -> Refusal {
        Refusal::BadStep { step, cause }
    }
}

impl Timetable {
    pub(super) fn standard(
        begins: &str,
        rounds: u16,
        chain: Chain,
        server: schedule::Dates,
    ) -> Result<Timetable, TimetableError> {
        let expression = |step| match step {
            Step::Begins => begins.into(),
            Step::SignupCloses => "open day 3 12:00".into(),
            Step::Qualifier => "open day 3 13:00".into(),
            Step::Reports => "open day 3 13:10".into(),
            Step::Reminder(round) => text!("open day {} 13:00", 3 + round),
            Step::Round(round) => text!("open day {} 14:00", 3 + round),
        };
        let lines: Vec<(Step, Text)> = Step::all(rounds).map(|it| (it, expression(it))).collect();
        let empty = Timetable { chain, server, rounds, lines: Arc::default() };
        empty.with(lines.iter().map(|(step, text)| (*step, text.as_str())))
    }

    /// This timetable with some expressions replaced.
    pub fn with<'a>(
        &self,
        steps: impl IntoIterator<Item = (Step, &'a str)>,
    ) -> Result<Timetable, TimetableError> {
        let mut edited = self.clone();
        for (step, text) in steps {
            let schedule = self.compile(step, text, self.rounds)?;
            Arc::make_mut(&mut edited.lines).insert(step, (text.into(), schedule));
        }
        Ok(edited)
    }

    pub fn expressions(&self) -> BTreeMap<Step, Text> {
        self.lines.iter().map(|(step, (text, _))| (*step, text.clone())).collect()
    }

    pub(super) fn has(&self, step: Step) -> bool {
        self.lines.contains_key(&step)
    }

    /// When the next season begins, if none may before `from`. It can be `now` or earlier: of the
    /// beginnings that have passed, only the last can still take entrants.
    pub fn next_season(&self, from: Time, now: Time) -> Option<Time> {
        let (_, begins) = &self.lines[&Step::Begins];
        let passed = begins.at_or_before(now, &self.server).time().filter(|time| *time >= from);
        passed.or_else(|| begins.at_or_after(from.max(now), &self.server).time())
    }

    /// The dates of a season that begins then.
    pub fn dates(&self, begins: Time) -> Result<Dates, TimetableError> {
        lay_out(begins, self.rounds, |step, previous| {
            self.resolve(step, &self.lines[&step].1, begins, previous)
        })
    }

    /// A season's dates with some steps moved, and the others where they are.
    pub(super) fn moved(
        &self,
        dates: &Dates,
        steps: &BTreeMap<Step, Text>,
    ) -> Result<Dates, TimetableError> {
        if steps.contains_key(&Step::Begins) {
            let cause = "this season has begun; edit the timetable of later seasons".into();
            return Err(TimetableError { step: Step::Begins, cause });
        }
        let rounds = dates.rounds.len() as u16;
        let compiled: BTreeMap<Step, Schedule> = (steps.iter())
            .map(|(step, text)| Ok((*step, self.compile(*step, text, rounds)?)))
            .collect::<Result<_, TimetableError>>()?;
        lay_out(dates.begins, rounds, |step, previous| match compiled.get(&step) {
            Some(schedule) => self.resolve(step, schedule, dates.begins, previous),
            None => Ok(dates.get(step).unwrap_or(previous)),
        })
    }

    fn compile(&self, step: Step, text: &str, rounds: u16) -> Result<Schedule, TimetableError> {
        if !Step::all(rounds).any(|known| known == step) {
            return Err(TimetableError { step, cause: text!("the cup has {rounds} rounds") });
        }
        let compiled = if step == Step::Begins {
            self.chain.parse(text)
        } else {
            // A season's first day is day 1, however the designers' tables count.
            let settings = Settings { day_base: DayBase::One, ..self.chain.settings() };
            self.chain.clone().with_settings(settings).compile(text, Role::End)
        };
        compiled.map_err(|error| TimetableError { step, cause: text!("{error}") })
    }

    fn resolve(
        &self,
        step: Step,
        schedule: &Schedule,
        begins: Time,
        previous: Time,
    ) -> Result<Time, TimetableError> {
        if let Some(relative) = schedule.relative().filter(|it| it.anchor() == Anchor::Start) {
            return Ok(relative.from(begins, &self.server.zone));
        }
        let dates = schedule::Dates { opened: Some(begins), ..self.server.clone() };
        // A fire that is too early is reported as out of order, which says more.
        (schedule.at_or_after(previous, &dates).time())
            .or_else(|| schedule.previous(previous, &dates).time())
            .ok_or_else(|| TimetableError { step, cause: "the expression never fires".into() })
    }
}

/// Asks for each step's time, given that of the step before, and requires them to be in order.
fn lay_out(
    begins: Time,
    rounds: u16,
    time_of: impl Fn(Step, Time) -> Result<Time, TimetableError>,
) -> Result<Dates, TimetableError> {
    let mut dates = Dates { begins, ..Dates::default() };
    // Seasons are named by the second in which they begin, so sign-up lasts at least that.
    let (mut before, mut previous) = (Step::Begins, begins + Span::from_secs(1));
    for step in Step::all(rounds).skip(1) {
        let time = time_of(step, previous)?;
        if time < previous {
            let cause = text!("it would be at {time}, which is not after {before}");
            return Err(TimetableError { step, cause });
        }
        match step {
            Step::Begins => {}
            Step::SignupCloses => dates.signup_closes = time,
            Step::Qualifier => dates.qualifier = time,
            Step::Reports => dates.reports = time,
            Step::Reminder(_) => dates.reminders.push(time),
            Step::Round(_) => dates.rounds.push(time),
        }
        (before, previous) = (step, time);
    }
    Ok(dates)
}
