//! A row of the table, compiled.

use std::fmt;
use std::sync::Arc;

use super::timing::{Flaw, TRIAL_START, Timing, Trials};
use super::{ActivityId, BadCell, Handler, Hook, Reward, RowSpec, Rules, TICK, Window, cells};
use crate::events::activity::Definition;
use crate::schedule::{Dates, Relative, Role, Schedule};
use crate::time::{Span, Time};

const CELL_BYTES_MAX: usize = 16_384;
const OTHER_COLUMNS_MAX: usize = 1_024;

/// How many windows may open between a hook and the start that it leads.
const LEAD_WINDOWS_MAX: usize = 64;

/// A row whose cells have all been read. Cloning is cheap.
///
/// ```
/// use liveops_sim::activity::{Row, RowSpec, Rules};
/// use liveops_sim::time::Zone;
///
/// let rules = Rules::standard(Zone::utc());
/// let row = Row::compile(&RowSpec::new(7, "0 0 0 ? * SAT", "start+2d"), &rules).unwrap();
/// let monday = rules.dates.zone.parse("2027-03-01 00:00").unwrap();
/// let weekend = row.windows(monday, &rules.dates).next().unwrap();
/// assert_eq!(rules.dates.zone.show(weekend.start), "2027-03-06 00:00:00");
///
/// let bad = Row::compile(&RowSpec::new(7, "soon", "start+2d").with("keep", "long"), &rules);
/// assert_eq!(bad.unwrap_err().len(), 2);
/// ```
#[derive(Clone)]
pub struct Row(Arc<Compiled>);

struct Compiled {
    definition: Arc<Definition>,
    timing: Timing,
    hooks: Vec<Hook>,
    rewards: Vec<Reward>,
    min_level: u16,
    keep: Span,
    handler: Arc<dyn Handler>,
}

/// Gathers the bad cells of a row.
struct Complaints(Vec<BadCell>);

impl Complaints {
    fn note<T>(&mut self, column: &str, read: Result<T, impl ToString>) -> Option<T> {
        read.map_err(|cause| self.0.push(BadCell::new(column, cause))).ok()
    }
}

impl Row {
    /// Reads a row, or gives all of its bad cells.
    pub fn compile(spec: &RowSpec, rules: &Rules) -> Result<Row, Vec<BadCell>> {
        Row::compile_among(spec, rules, &mut Trials::default())
    }

    /// The same for one of a table's rows, which all have these `rules`.
    pub(crate) fn compile_among(
        spec: &RowSpec,
        rules: &Rules,
        trials: &mut Trials,
    ) -> Result<Row, Vec<BadCell>> {
        within_limits(spec)?;
        Row::read(spec, rules, Some(trials))
    }

    /// Reads a row that was accepted once. It stays so, whatever the server's dates are now.
    pub(super) fn recompile(spec: &RowSpec, rules: &Rules) -> Result<Row, Vec<BadCell>> {
        Row::read(spec, rules, None)
    }

    fn read(
        spec: &RowSpec,
        rules: &Rules,
        trials: Option<&mut Trials>,
    ) -> Result<Row, Vec<BadCell>> {
        let mut bad = Complaints(Vec::new());
        let handler = bad.note("type", rules.handlers.find(&spec.kind));
        let handler = handler.unwrap_or_else(|| rules.handlers.generic());
        let start = bad.note("start", rules.chain.compile(&spec.start, Role::Start));
        let end = bad.note("end", rules.chain.compile(&spec.end, Role::End));
        let mut timing = start.zip(end).map(|(start, end)| Timing { start, end });
        let hooks = bad.note("cron", cells::hooks(&spec.cron, &rules.chain, &*handler));
        let is_new = trials.is_some();
        if let Some((timing, trials)) = timing.as_mut().zip(trials) {
            let flaw = trials.flaw(spec, timing, &rules.dates);
            let flaw = flaw.or_else(|| long_lead(timing, hooks.as_ref()?, &rules.dates));
            bad.0.extend(flaw.map(|(column, cause)| BadCell::new(column, cause)));
        }
        let rewards = bad.note("rewards", cells::rewards(&spec.rewards));
        let min_level = bad.note("min_level", cells::min_level(&spec.min_level));
        let keep = bad.note("keep", cells::keep(&spec.keep));
        if is_new {
            bad.0.extend(handler.check(spec));
        }
        match (timing, hooks, rewards, min_level, keep) {
            (Some(timing), Some(hooks), Some(rewards), Some(min_level), Some(keep))
                if bad.0.is_empty() =>
            {
                let missed = hooks.iter().map(|hook| hook.missed).collect();
                let definition =
                    Arc::new(Definition { spec: spec.clone(), scoring: handler.scoring(), missed });
                let row = Compiled { definition, timing, hooks, rewards, min_level, keep, handler };
                Ok(Row(Arc::new(row)))
            }
            _ => Err(bad.0),
        }
    }

    pub fn id(&self) -> ActivityId {
        self.spec().id
    }

    pub fn spec(&self) -> &RowSpec {
        &self.0.definition.spec
    }

    pub fn start(&self) -> &Schedule {
        &self.0.timing.start
    }

    pub fn end(&self) -> &Schedule {
        &self.0.timing.end
    }

    pub fn hooks(&self) -> &[Hook] {
        &self.0.hooks
    }

    pub fn rewards(&self) -> &[Reward] {
        &self.0.rewards
    }

    pub fn min_level(&self) -> u16 {
        self.0.min_level
    }

    /// How long results stay on show after the end has run.
    pub fn keep(&self) -> Span {
        self.0.keep
    }

    /// The windows that end after `from`, in order.
    pub fn windows(&self, from: Time, dates: &Dates) -> impl Iterator<Item = Window> {
        self.timing().onwards(self.timing().window_after(from, dates), dates)
    }

    /// When a hook fires from `from` up to `until`, on a server that is always up and never edited.
    pub fn hook_times<'a>(
        &'a self,
        hook: &'a Hook,
        from: Time,
        until: Time,
        dates: &'a Dates,
    ) -> Box<dyn Iterator<Item = Time> + 'a> {
        let uncleared = move |time: Time| time - self.keep() - TICK;
        let Some(offset) = hook.when.relative() else {
            let alive = move |due| self.timing().window_after(uncleared(due), dates).is_some();
            let fires = hook.when.fires(from - TICK, dates);
            return Box::new(fires.take_while(move |&due| due < until && alive(due)));
        };
        let due =
            move |window: Window| (offset.within(window.start, window.end, &dates.zone), window);
        let earliest = uncleared(from).max(offset.earliest_anchor(from, &dates.zone) - TICK);
        let fires = self.windows(earliest, dates).map(due);
        let fires = fires.take_while(move |&(due, _)| due < until);
        let fires = fires.filter(move |&(due, window)| from <= due && uncleared(due) < window.end);
        Box::new(fires.map(|(due, _)| due))
    }

    pub(crate) fn definition(&self) -> Arc<Definition> {
        self.0.definition.clone()
    }

    pub(crate) fn handler(&self) -> &dyn Handler {
        &*self.0.handler
    }

    pub(super) fn shares_handler(&self, other: &Row) -> bool {
        Arc::ptr_eq(&self.0.handler, &other.0.handler)
    }

    pub(super) fn timing(&self) -> &Timing {
        &self.0.timing
    }

    /// Each relative hook with its place in the row and its time for a window.
    pub(super) fn relative_hooks(
        &self,
        window: Window,
        dates: &Dates,
    ) -> impl Iterator<Item = (usize, &Hook, Time)> {
        self.hooks().iter().enumerate().filter_map(move |(index, hook)| {
            Some((index, hook, hook.when.relative()?.within(window.start, window.end, &dates.zone)))
        })
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec().fmt(formatter)
    }
}

fn within_limits(spec: &RowSpec) -> Result<(), Vec<BadCell>> {
    if spec.other.len() > OTHER_COLUMNS_MAX {
        let cause = format!("the row has more than {OTHER_COLUMNS_MAX} other columns");
        return Err(vec![BadCell::new("id", cause)]);
    }
    let long: Vec<BadCell> = spec
        .cells()
        .filter(|(_, cell)| cell.len() > CELL_BYTES_MAX)
        .map(|(column, _)| BadCell::new(column, format!("it is over {CELL_BYTES_MAX} bytes long")))
        .collect();
    if long.is_empty() { Ok(()) } else { Err(long) }
}

/// The calendar remembers a hook for each window that it has fired ahead of, so leads are bounded.
fn long_lead(timing: &Timing, hooks: &[Hook], dates: &Dates) -> Option<Flaw> {
    let leads = |offset: Relative| offset.from(TRIAL_START, &dates.zone) < TRIAL_START;
    hooks.iter().find(|hook| hook.when.relative().is_some_and(leads))?;
    let mut starts = timing.start.fires(TRIAL_START, dates);
    let (first, far) = (starts.next()?, starts.nth(LEAD_WINDOWS_MAX)?);
    let far = timing.unspent(far, far, dates)?;
    let early = |hook: &&Hook| {
        hook.when
            .relative()
            .is_some_and(|lead| lead.within(far.start, far.end, &dates.zone) < first)
    };
    let name = &hooks.iter().find(early)?.name;
    Some(("cron", format!("{name:?} is over {LEAD_WINDOWS_MAX} starts ahead of its own window")))
}
