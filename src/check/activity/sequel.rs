//! Judges what must go with an event: its message and its reason.

use std::rc::Rc;

use super::Calendar;
use super::invariants::{EDITS, LIFE, REWARDS};
use super::model::Court;
use super::terms::Prize;
use crate::events::activity::{ActivityId, Why};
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
}
