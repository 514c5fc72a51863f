//! What the history so far says of each activity, occurrence and player.

use std::collections::VecDeque;
use std::rc::Rc;

use super::terms::{Prize, TICK, Terms};
use crate::check::{Breach, Invariant, Subject, Verdicts};
use crate::events::activity::{ActivityId, Life, Marks, OccurrenceId, Phase, Stage, Window};
use crate::events::{PlayerId, Text};
use crate::lookup::{Lookup, LookupSet, change_each};
use crate::schedule::Dates;
use crate::time::{Span, Time};

/// The moment at which an event is judged.
pub(super) struct Court<'a> {
    pub verdicts: &'a mut Verdicts,
    pub dates: &'a Dates,
    pub first_boot: Time,
    /// True time.
    pub at: Time,
    /// Game time.
    pub now: Time,
    /// How long it is since anything could have held the server up.
    pub calm_for: Span,
}

impl Court<'_> {
    /// `says` finishes the sentence "activity N ...".
    #[inline]
    pub fn require(
        &mut self,
        invariant: Invariant,
        holds: bool,
        about: impl Into<About>,
        cause: &'static str,
        says: impl FnOnce(&dyn Fn(Time) -> String) -> String,
    ) -> bool {
        self.verdicts.require(invariant, holds, || {
            let About(activity, player) = about.into();
            let says = says(&|time| self.dates.zone.show(time));
            let breach = Breach::new(cause, format!("activity {activity} {says}"));
            let breach = breach.about(Subject::Activity(activity.0));
            player.into_iter().fold(breach, |breach, player| breach.about(Subject::Player(player)))
        })
    }

    pub fn mark_if(&mut self, reached: bool, marker: &'static str) {
        if reached {
            self.verdicts.mark(marker);
        }
    }
}

pub(super) struct About(ActivityId, Option<PlayerId>);

impl From<ActivityId> for About {
    fn from(activity: ActivityId) -> About {
        About(activity, None)
    }
}

impl From<(ActivityId, PlayerId)> for About {
    fn from((activity, player): (ActivityId, PlayerId)) -> About {
        About(activity, Some(player))
    }
}

#[derive(Default)]
pub(super) struct Activity {
    pub id: ActivityId,
    pub terms: Option<Rc<Terms>>,
    pub marks: Marks,
    /// The window that must open next.
    pub next: Option<Window>,
    /// Oldest first.
    pub runs: VecDeque<Run>,
    /// The relative hooks that opened occurrences have yet to fire.
    pub owed: Vec<Owed>,
    /// The true time of its last step or edit.
    pub changed_at: Time,
}

pub(super) struct Owed {
    pub occurrence: OccurrenceId,
    /// The hook's place in the occurrence's row.
    pub hook: usize,
    pub due: Time,
}

impl Activity {
    pub fn open(&self) -> Option<&Run> {
        self.runs.back().filter(|run| run.life.stage == Stage::Open)
    }

    pub fn place(&self, id: OccurrenceId) -> Option<usize> {
        self.runs.binary_search_by_key(&id, |run| run.life.occurrence).ok()
    }

    pub fn run(&self, id: OccurrenceId) -> Option<&Run> {
        self.runs.get(self.place(id)?)
    }

    pub fn run_mut(&mut self, id: OccurrenceId) -> Option<&mut Run> {
        let place = self.place(id)?;
        self.runs.get_mut(place)
    }

    /// Nothing of the schedule up to `time` is owed any more.
    pub fn start_afresh(&mut self, time: Time, dates: &Dates) {
        let hooks = self.terms.as_ref().map_or(0, |terms| terms.hooks.len());
        (self.marks.seen_through, self.marks.fired_through) = (time, vec![time; hooks]);
        self.expect_next(dates);
    }

    pub fn expect_next(&mut self, dates: &Dates) {
        let Marks { seen_through, spent_before, .. } = self.marks;
        self.next = (self.terms.as_ref())
            .and_then(|terms| terms.times.first(seen_through, spent_before, dates));
    }

    /// Takes note of the last occurrence's window and row, after either has changed.
    pub fn last_changed(&mut self, court: &Court<'_>) {
        if let Some(Run { life, .. }) = self.runs.back() {
            self.marks.spent_before = life.window.end.max(life.occurrence.first_start() + TICK);
            self.expect_hooks(court);
        }
        self.expect_next(court.dates);
    }

    /// Lists what the last occurrence's relative hooks owe.
    pub fn expect_hooks(&mut self, court: &Court<'_>) {
        let Some(Run { life, terms, .. }) = self.runs.back() else { return };
        self.owed.retain(|owed| owed.occurrence != life.occurrence);
        for (index, hook) in terms.hooks.iter().enumerate() {
            let due = hook.due_in(life.window, court.dates).filter(|&due| due >= court.first_boot);
            if let Some(due) =
                due.filter(|_| life.stage != Stage::Clearing && !life.fired.contains(&hook.id))
            {
                self.owed.push(Owed { occurrence: life.occurrence, hook: index, due });
            }
        }
    }
}

/// An occurrence.
pub(super) struct Run {
    pub life: Life,
    pub terms: Rc<Terms>,
    pub shares: Lookup<PlayerId, Share>,
    /// Fingerprints of the keys and orders that counted.
    pub keys: LookupSet<u64>,
    /// It came from a baseline, so some of its keys are not known.
    pub inherited: bool,
    /// The game time until which a failing handler held it back: `Time::MAX` while one still does.
    /// Once it is being cleared, when that began.
    pub held_until: Time,
}

impl Run {
    pub fn new(life: Life, terms: Rc<Terms>) -> Run {
        let (shares, keys) = Default::default();
        Run { life, terms, shares, keys, inherited: false, held_until: Time::EPOCH }
    }

    pub fn phase(&self) -> Option<Phase> {
        match self.life.stage {
            Stage::Open => Some(Phase::Open),
            Stage::Results { .. } => Some(Phase::Results),
            Stage::Clearing => None,
        }
    }

    /// When its results must go.
    pub fn expires(&self) -> Option<Time> {
        match self.life.stage {
            Stage::Results { until } => Some(until.max(self.held_until)),
            Stage::Open | Stage::Clearing => None,
        }
    }

    pub fn was_open_at(&self, time: Time) -> bool {
        let whole = Window { start: self.life.occurrence.first_start(), ..self.life.window };
        whole.contains(time) && self.life.gaps.iter().all(|gap| !gap.contains(time))
    }

    /// Follows an edited row with the same handler. Whoever meets its thresholds earns at once.
    pub fn follow(&mut self, terms: &Rc<Terms>) {
        if self.terms.has_handler_of(terms) {
            if self.terms.prizes != terms.prizes {
                change_each(&mut self.shares, |share| share.earn(terms));
            }
            self.terms = terms.clone();
        }
    }
}

/// One player in one occurrence.
#[derive(Default)]
pub(super) struct Share {
    pub score: u64,
    pub scored_at: Time,
    /// The place that the scores give, once a ranking has ended.
    pub place: Option<u32>,
    /// The rank that the handler settled.
    pub rank: Option<u32>,
    pub earned: Vec<Rc<Prize>>,
    pub paid: Vec<Text>,
    /// The true time of its last change, and the key that made it.
    pub changed: (Time, Option<u64>),
}

impl Share {
    /// That of a player who has not taken part.
    pub const NONE: Share = Share {
        score: 0,
        scored_at: Time::EPOCH,
        place: None,
        rank: None,
        earned: Vec::new(),
        paid: Vec::new(),
        changed: (Time::EPOCH, None),
    };

    pub fn earn(&mut self, terms: &Terms) {
        for prize in terms.prizes_for(self.score, self.place) {
            if self.prize(&prize.id).is_none() {
                self.earned.push(prize.clone());
            }
        }
    }

    pub fn prize(&self, id: &str) -> Option<&Rc<Prize>> {
        self.earned.iter().find(|prize| prize.id == id)
    }

    pub fn unpaid(&self) -> impl Iterator<Item = &Text> {
        self.earned.iter().map(|prize| &prize.id).filter(|id| !self.paid.contains(id))
    }

    pub fn set_score(&mut self, score: u64, terms: &Terms, now: Time) {
        if score != self.score {
            (self.score, self.scored_at) = (score, now);
            self.earn(terms);
        }
    }
}
