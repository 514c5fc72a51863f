//! Invariants of the outbox and its receiver.

use super::calm::Calm;
use super::{Breach, Check, End, Invariant, Needs, Strands, Subject, Verdicts};
use crate::events::{Digest, Entry, Event, MessageEvent, ServerEvent, Text};
use crate::lookup::{LookupSet, Packed};
use crate::time::{Span, Time};

const SENT_ONCE: Invariant =
    Invariant::new("message.sent_once", Needs::Journal, "no key is put in the outbox twice");
const AS_SENT: Invariant = Invariant::new(
    "message.applied_as_sent",
    Needs::Clients,
    "the wallet and mailbox apply only what was committed, unchanged and once",
);
const DELIVERED: Invariant = Invariant::new(
    "message.delivered",
    Needs::Clients,
    "every committed message is applied within 15 minutes without faults",
);

const ON_TIME: Invariant = Invariant::new(
    "message.on_time",
    Needs::Truth,
    "only a fault or overload keeps a message in the outbox for over 15 minutes",
);
const FORGOTTEN: Invariant = Invariant::new(
    "message.acknowledged",
    Needs::Journal,
    "what the outbox handed out can be acknowledged, and is then never handed out again",
);

const DELIVERY_BOUND: Span = Span::from_mins(15);

const CRASH_BEFORE_DELIVERY: &str = "crash between commit and delivery";
const REDELIVERED: &str = "message delivered again";

/// Keys and contents are kept as fingerprints, since a large run has millions.
#[derive(Default)]
pub struct MessageCheck {
    sent: LookupSet<u64>,
    undelivered: Packed<u64, Undelivered>,
    acknowledged: u64,
    calm: Calm,
}

struct Undelivered {
    key: Text,
    content: u64,
    since: Time,
}

impl Check for MessageCheck {
    fn invariants(&self) -> &'static [Invariant] {
        &[SENT_ONCE, AS_SENT, DELIVERED, ON_TIME, FORGOTTEN]
    }

    fn markers(&self) -> &'static [&'static str] {
        &[CRASH_BEFORE_DELIVERY, REDELIVERED]
    }

    fn reads(&self) -> Strands {
        Strands::Game
    }

    fn heeds(&self, event: &Event) -> bool {
        matches!(event, Event::Message(_) | Event::Server(_) | Event::Fault(_))
    }

    fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
        use MessageEvent::*;
        self.calm.observe(entry);
        let event = match &entry.event {
            Event::Message(event) => event,
            Event::Server(ServerEvent::Crashed) if !self.undelivered.is_empty() => {
                return verdicts.mark(CRASH_BEFORE_DELIVERY);
            }
            _ => return,
        };
        let (key, content) = match event {
            RewardSent { key, player, items, source }
            | RewardGranted { key, player, items, source } => {
                (key, Digest::of(&(player, items, source)))
            }
            MailSent { key, player, topic, text } | MailDelivered { key, player, topic, text } => {
                (key, Digest::of(&(player, topic, text)))
            }
            AnnouncementSent { key, topic, subject, text }
            | AnnouncementDelivered { key, topic, subject, text } => {
                (key, Digest::of(&(topic, subject, text)))
            }
            Unanswered {} => return self.calm.disturb(entry.at),
            Repeated { .. } => return verdicts.mark(REDELIVERED),
            Read { .. } | Acknowledged { .. } | AcknowledgementRefused {} => {
                return self.outbox(event, verdicts);
            }
        };
        if matches!(event, RewardSent { .. } | MailSent { .. } | AnnouncementSent { .. }) {
            self.sent(key, content, entry.at, verdicts);
        } else {
            self.applied(key, content, entry.at, verdicts);
        }
    }

    fn finish(&mut self, end: &End, verdicts: &mut Verdicts) {
        let mut waiting: Vec<&Undelivered> = self.undelivered.values().collect();
        waiting.sort_by_key(|message| message.since);
        for Undelivered { key, since, .. } in waiting {
            if end.calm_since.max(*since) + DELIVERY_BOUND <= end.at {
                verdicts.require(DELIVERED, false, || {
                    breach("never delivered", key, "was committed and never applied")
                });
            }
        }
    }
}

impl MessageCheck {
    fn sent(&mut self, key: &Text, content: u64, since: Time, verdicts: &mut Verdicts) {
        let print = Digest::of(key);
        let fresh = self.sent.insert(print);
        if verdicts.require(SENT_ONCE, fresh, || {
            breach("key reused", key, "was sent again, so the receiver will drop it as a repeat")
        }) {
            self.undelivered.insert(print, Undelivered { key: key.clone(), content, since });
        }
    }

    fn outbox(&mut self, event: &MessageEvent, verdicts: &mut Verdicts) {
        let before = self.acknowledged;
        let (holds, cause) = match *event {
            MessageEvent::Read { after, through } => {
                (before <= after && after < through, "read out of turn")
            }
            MessageEvent::Acknowledged { through } => {
                self.acknowledged = through;
                (before < through, "acknowledged twice")
            }
            _ => (false, "acknowledgement refused"),
        };
        verdicts.require(FORGOTTEN, holds, || {
            Breach::new(cause, format!("{event:?}, with the outbox acknowledged through {before}"))
        });
    }

    fn applied(&mut self, key: &Text, content: u64, at: Time, verdicts: &mut Verdicts) {
        let print = Digest::of(key);
        let sent = self.undelivered.swap_remove(&print);
        verdicts.require(AS_SENT, sent.as_ref().is_some_and(|it| it.content == content), || {
            match sent {
                Some(_) => breach("changed", key, "was applied with other contents than were sent"),
                None if self.sent.contains(&print) => {
                    breach("applied twice", key, "was applied twice")
                }
                None => breach("never sent", key, "was applied, but never committed"),
            }
        });
        if let Some(Undelivered { since, .. }) = sent {
            verdicts.fulfil(DELIVERED);
            let waited = (at - since).min(self.calm.lasted(at));
            verdicts.require(ON_TIME, waited <= DELIVERY_BOUND, || {
                breach("late", key, &format!("waited {waited} with no fault to hold it up"))
            });
        }
    }
}

fn breach(cause: &'static str, key: &Text, what: &str) -> Breach {
    Breach::new(cause, format!("message {key} {what}")).about(Subject::Key(key.clone()))
}
