//! What the server sends to the rest of the game.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PlayerId, Text};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Item {
    pub item: Text,
    pub count: u64,
}

/// Shared, because thousands of players get the same list.
pub type Items = Arc<[Item]>;

/// Delivered at least once. The receiver applies each key once.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    /// Built from what the message is, never from a counter or an outcome.
    pub key: Text,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Reward {
        player: PlayerId,
        items: Items,
        source: Text,
    },
    Mail {
        player: PlayerId,
        topic: Text,
        text: Text,
    },
    /// For everybody. `subject` is the id of what it is about: an activity, a zone.
    Announcement {
        topic: Text,
        subject: u64,
        text: Text,
    },
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(untagged)]
pub enum MessageEvent {
    /// Committed to the outbox.
    #[strum(serialize = "reward.sent")]
    RewardSent { key: Text, player: PlayerId, items: Items, source: Text },
    /// Applied by the wallet.
    #[strum(serialize = "reward.granted")]
    RewardGranted { key: Text, player: PlayerId, items: Items, source: Text },
    #[strum(serialize = "mail.sent")]
    MailSent { key: Text, player: PlayerId, topic: Text, text: Text },
    #[strum(serialize = "mail.delivered")]
    MailDelivered { key: Text, player: PlayerId, topic: Text, text: Text },
    #[strum(serialize = "announcement.sent")]
    AnnouncementSent { key: Text, topic: Text, subject: u64, text: Text },
    #[strum(serialize = "announcement.delivered")]
    AnnouncementDelivered { key: Text, topic: Text, subject: u64, text: Text },
    /// The receiver had applied this key before, and dropped the message.
    #[strum(serialize = "message.repeated")]
    Repeated { key: Text },
    /// The outbox handed out the messages between these positions.
    #[strum(serialize = "outbox.read")]
    Read { after: u64, through: u64 },
    /// The outbox forgot the messages up to this position.
    #[strum(serialize = "outbox.acknowledged")]
    Acknowledged { through: u64 },
    /// Clients' view: the server turned down a position that it had handed out.
    #[strum(serialize = "outbox.acknowledgement_refused")]
    AcknowledgementRefused {},
    /// Clients' view: a read or an acknowledgement was rejected or timed out.
    #[strum(serialize = "outbox.unanswered")]
    Unanswered {},
}

impl MessageEvent {
    pub fn sent(Message { key, body }: Message) -> MessageEvent {
        match body {
            Body::Reward { player, items, source } => {
                Self::RewardSent { key, player, items, source }
            }
            Body::Mail { player, topic, text } => Self::MailSent { key, player, topic, text },
            Body::Announcement { topic, subject, text } => {
                Self::AnnouncementSent { key, topic, subject, text }
            }
        }
    }

    pub fn applied(Message { key, body }: Message) -> MessageEvent {
        match body {
            Body::Reward { player, items, source } => {
                Self::RewardGranted { key, player, items, source }
            }
            Body::Mail { player, topic, text } => Self::MailDelivered { key, player, topic, text },
            Body::Announcement { topic, subject, text } => {
                Self::AnnouncementDelivered { key, topic, subject, text }
            }
        }
    }
}
