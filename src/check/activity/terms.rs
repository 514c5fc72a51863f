//! The checks' own reading of a row, and its windows by the letter of the rules.

use std::iter::successors;
use std::rc::Rc;

use crate::events::activity::{Definition, HookId, Missed, RowSpec, Scoring, Window};
use crate::events::{Item, Text};
use crate::schedule::{Chain, Dates, Fire, Role, Schedule};
use crate::time::{Span, Time, tidy};

pub(super) const TICK: Span = Span::from_micros(1);
const DAWN: Time = Time::from_secs(-2 * 86_400);
/// A row is tried out from 2026 on, on at least this many of its windows and at most that many.
const TRIED_FROM: Time = Time::from_secs(1_767_225_600);
const TRIED_MIN: usize = 64;
const TRIED_MAX: usize = 1_100;

#[derive(PartialEq)]
pub(super) struct Times {
    start: Schedule,
    end: Schedule,
}

impl Times {
    pub fn read(spec: &RowSpec, chain: &Chain) -> Option<Times> {
        let start = chain.compile(&spec.start, Role::Start).ok()?;
        Some(Times { start, end: chain.compile(&spec.end, Role::End).ok()? })
    }

    /// From the first start at or after the previous end, to the first end after that start.
    fn following(&self, previous_end: Time, dates: &Dates) -> Option<Window> {
        let start = self.start.next(previous_end - TICK, dates).time()?;
        let end = match (self.end.relative(), self.start.next(start, dates)) {
            (None, _) => self.end.next(start, dates).time()?,
            (Some(length), Fire::At(next)) => length.from(start, &dates.zone).min(next),
            (Some(length), _) => length.from(start, &dates.zone),
        };
        (end > start).then_some(Window { start, end })
    }

    /// The windows that end after `time`.
    pub fn after(&self, time: Time, dates: &Dates) -> impl Iterator<Item = Window> {
        let boundaries = if self.end.relative().is_some() { &self.start } else { &self.end };
        let boundary = boundaries.previous(time, dates).time().unwrap_or(DAWN);
        successors(self.following(boundary, dates), |last| self.following(last.end, dates))
            .skip_while(move |window| window.end <= time)
    }

    pub fn containing(&self, time: Time, dates: &Dates) -> Option<Window> {
        self.after(time, dates).next().filter(|window| window.start <= time)
    }

    /// The first window that ends after `time`, and starts at `earliest` or later.
    pub fn first(&self, time: Time, earliest: Time, dates: &Dates) -> Option<Window> {
        self.after(time.max(earliest), dates).find(|window| window.start >= earliest)
    }

    /// Whether a relative end passes the next start, in one of this many windows after `from`.
    fn overlaps(&self, from: Time, windows: usize, dates: &Dates) -> bool {
        self.end.relative().is_some_and(|length| {
            self.start.fires(from, dates).take(windows).any(|start| {
                self.start
                    .next(start, dates)
                    .time()
                    .is_some_and(|next| length.from(start, &dates.zone) > next)
            })
        })
    }

    /// The first start that is tried, and the window that opens when this many more have passed.
    pub fn apart(&self, starts: usize, dates: &Dates) -> Option<(Time, Window)> {
        let mut all = self.start.fires(TRIED_FROM, dates);
        let (first, far) = (all.next()?, all.nth(starts)?);
        Some((first, self.first(far, far, dates)?))
    }

    /// Whether it is certain that such a row has no fault in its start or its end.
    pub fn is_flawless(&self, dates: &Dates) -> bool {
        let searched = || {
            let has_windows = self.start.anchor().or(self.end.anchor()).is_none()
                && self.following(DAWN, dates).is_some();
            has_windows
                && ![DAWN, TRIED_FROM].iter().any(|from| self.overlaps(*from, TRIED_MAX, dates))
        };
        self.soundness(dates).unwrap_or_else(searched)
    }

    /// Whether such a row must be accepted, or must be refused. `None` where that takes a search,
    /// or depends on a date of the server's.
    pub fn soundness(&self, dates: &Dates) -> Option<bool> {
        let Some(first) = self.following(DAWN, dates) else {
            return self.start.anchor().or(self.end.anchor()).is_none().then_some(false);
        };
        match (self.end.relative(), self.start.next(first.start, dates)) {
            (Some(length), Fire::At(next)) => {
                // A day's margin, since the zone's rules in those years are not today's.
                let passes = length.from(first.start, &dates.zone) > next + Span::from_days(1);
                (passes || self.overlaps(TRIED_FROM, TRIED_MIN, dates)).then_some(false)
            }
            _ => self.start.anchor().and(self.end.anchor()).is_none().then_some(true),
        }
    }
}

pub(super) struct HookTerms {
    pub id: HookId,
    pub when: Schedule,
    pub missed: Missed,
}

impl HookTerms {
    /// For a relative hook, its time in a window.
    pub fn due_in(&self, window: Window, dates: &Dates) -> Option<Time> {
        Some(self.when.relative()?.within(window.start, window.end, &dates.zone))
    }
}

#[derive(PartialEq)]
pub(super) struct Prize {
    pub id: Text,
    pub threshold: u64,
    pub items: Vec<Item>,
}

pub(super) struct Terms {
    pub spec: RowSpec,
    pub scoring: Scoring,
    pub times: Times,
    pub hooks: Vec<HookTerms>,
    pub prizes: Vec<Rc<Prize>>,
    pub min_level: u16,
    pub keep: Span,
}

pub(super) fn split<'a>(text: &'a str, marks: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(|letter| marks.contains(letter)).map(str::trim).filter(|piece| !piece.is_empty())
}

pub(super) fn pair<'a>(text: &'a str, marks: &str) -> Option<(&'a str, &'a str)> {
    text.split_once(|letter| marks.contains(letter)).map(|(a, b)| (a.trim(), b.trim()))
}

pub(super) fn or_default<T: std::str::FromStr>(cell: &str, default: T) -> Option<T> {
    let cell = tidy(cell);
    if cell.is_empty() { Some(default) } else { cell.parse().ok() }
}

pub(super) fn prize(entry: &str) -> Option<Rc<Prize>> {
    let (head, items) = pair(entry, "=＝")?;
    let (id, threshold) = pair(head, ":：")?;
    let item = |text| {
        let (item, count) = pair(text, "*＊×")?;
        Some(Item { item: item.into(), count: tidy(count).parse().ok()? })
    };
    let items = split(items, ",，").map(item).collect::<Option<_>>()?;
    Some(Rc::new(Prize { id: id.into(), threshold: tidy(threshold).parse().ok()?, items }))
}

impl Terms {
    pub fn read(definition: &Definition, chain: &Chain) -> Option<Rc<Terms>> {
        let spec = &definition.spec;
        let mut hooks: Vec<HookTerms> = Vec::new();
        for (index, entry) in split(&spec.cron, ";；\n").enumerate() {
            let (expression, name) = pair(entry, "=＝")?;
            let relative = hooks.iter().filter(|hook| hook.when.relative().is_some());
            let id = HookId(name.into(), relative.filter(|hook| hook.id.0 == name).count() as u8);
            let when = chain.compile(expression, Role::Hook).ok()?;
            hooks.push(HookTerms { id, when, missed: *definition.missed.get(index)? });
        }
        Some(Rc::new(Terms {
            spec: spec.clone(),
            scoring: definition.scoring,
            times: Times::read(spec, chain)?,
            hooks,
            prizes: split(&spec.rewards, ";；\n").map(prize).collect::<Option<_>>()?,
            min_level: or_default(&spec.min_level, 0)?,
            keep: or_default(&spec.keep, Span::from_days(7))?,
        }))
    }

    pub fn has_handler_of(&self, other: &Terms) -> bool {
        let name = |terms: &Terms| tidy(&terms.spec.kind).replace([' ', '_', '-'], "");
        [self.scoring, other.scoring] == [Scoring::Nothing; 2] || name(self) == name(other)
    }

    /// What a score, or in a ranking a rank, is worth.
    pub fn prizes_for(&self, score: u64, rank: Option<u32>) -> impl Iterator<Item = &Rc<Prize>> {
        self.prizes.iter().filter(move |prize| match (self.scoring, rank) {
            (Scoring::Custom, _) | (Scoring::Rank, None) => false,
            (Scoring::Rank, Some(rank)) => {
                let better = u64::from(rank)..prize.threshold;
                better.start <= better.end
                    && !self.prizes.iter().any(|p| better.contains(&p.threshold))
            }
            _ => score >= prize.threshold,
        })
    }
}
