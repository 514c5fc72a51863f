//! Judges what must go with an event: its message, its reason, and the retry after a failure.

use std::rc::Rc;

use super::Calendar;
use super::invariants::{BOUND, COMPLETES, EDITS, LIFE, ON_TIME, RECOVERED, REWARDS};
use super::model::Court;
use super::terms::Prize;
use crate::events::activity::{ActivityId, OccurrenceId, Why};
use crate::events::{ActivityEvent, Event, MessageEvent, PlayerId};
use crate::time::Time;

/// What the next event of the commit must be.
pub(super) enum Sequel {
    /// `prize` is `None` if the checks do not know what was earned.
    Reward {
        activity: ActivityId,
        player: PlayerId,
        prize: Option<Rc<Prize>>,
    },
    Announcement {
        activity: ActivityId,
    },
    Reopening {
        activity: ActivityId,
        end: Time,
    },
}

impl Sequel {
    /// `next` is `None` at the end of the history.
    pub fn judge(self, next: Option<&Event>, court: &mut Court<'_>) {
        match self {
            Sequel::Reward { activity, player, prize } => {
                let sent = matches!(next, Some(Event::Message(MessageEvent::RewardSent { player: to, items, source, .. }))
                    if *to == player && source == "activity" && prize.is_none_or(|prize| prize.items == **items));
                court.require(REWARDS, sent, (activity, player), "wrong items sent", |_| {
                    format!("did not send player {player} the items that were earned")
                });
            }
            Sequel::Announcement { activity } => {
                let sent = matches!(next, Some(Event::Message(MessageEvent::AnnouncementSent { subject, .. }))
                    if *subject == activity.0);
                court.require(LIFE, sent, activity, "not announced", |_| {
                    "opened unannounced".into()
                });
            }
            Sequel::Reopening { activity, end } => {
                let told = matches!(next, Some(&Event::Activity(ActivityEvent::Reopened { activity: id, end: until, .. }))
                    if (id, until) == (activity, end));
                court.require(EDITS, told, activity, "not reopened", |_| {
                    "did not reopen as it said".into()
                });
            }
        }
    }
}

impl Calendar {
    /// A start or an end names the edit that caused it, if one did.
    pub(super) fn gave_reason(&mut self, activity: ActivityId, given: Why, court: &mut Court<'_>) {
        let why =
            self.cause.take_if(|(id, _)| *id == activity).map_or(Why::Scheduled, |(_, why)| why);
        court.require(EDITS, given == why, activity, "wrong reason", |_| {
            format!("gave the reason {given:?} for a step whose reason is {why:?}")
        });
    }

    pub(super) fn handler_failed(
        &mut self,
        owner: (ActivityId, OccurrenceId),
        abandoned: Option<&str>,
        court: &mut Court<'_>,
    ) {
        let vital = abandoned.filter(|step| !step.starts_with("hook"));
        court.require(LIFE, vital.is_none(), owner.0, "handler given up", |_| {
            format!("gave up calling its handler for the {}", vital.unwrap_or_default())
        });
        self.retried(owner, Time::MAX, court);
        self.failing.insert(owner, court.at);
    }

    pub(super) fn handler_recovered(
        &mut self,
        owner: (ActivityId, OccurrenceId),
        court: &mut Court<'_>,
    ) {
        court.verdicts.mark(RECOVERED);
        self.retried(owner, court.now, court);
    }

    fn retried(
        &mut self,
        (id, occurrence): (ActivityId, OccurrenceId),
        held_until: Time,
        court: &mut Court<'_>,
    ) {
        if let Some(last) = self.failing.remove(&(id, occurrence)) {
            let wait = court.at - last;
            court.require(ON_TIME, wait.min(court.calm_for) <= BOUND, id, "late", |_| {
                format!("waited {wait} to call its handler again")
            });
        }
        if let Some(run) = self.activity(id, court).run_mut(occurrence) {
            run.held_until = held_until;
        }
    }

    pub(super) fn require_retries(&self, court: &mut Court<'_>) {
        for (&(id, _), &last) in &self.failing {
            court.require(COMPLETES, court.at - last <= BOUND, id, "never retried", |_| {
                "did not call its handler again after a failure".into()
            });
        }
    }
}
