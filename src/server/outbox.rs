//! Messages that were committed and not yet acknowledged.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tables::{MESSAGES, OUTBOX_ACKNOWLEDGED};
use crate::events::{Message, MessageEvent};
use crate::machine::{RecordError, Stored, Tx};

/// The most messages that one read returns.
pub const OUTBOX_PAGE_MAX: u32 = 1_000;

/// Messages in order. `cursor` is the position of the last one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OutboxPage {
    pub messages: Vec<Message>,
    pub cursor: u64,
    pub more: bool,
}

/// Positions count from 1 and are never reused.
#[derive(Debug, Default)]
pub(super) struct Outbox {
    acknowledged: u64,
    waiting: VecDeque<Message>,
}

impl Outbox {
    pub fn load(stored: Stored<'_>) -> Result<Outbox, RecordError> {
        let acknowledged = stored.get(OUTBOX_ACKNOWLEDGED, 0, 0)?.unwrap_or(0);
        let damaged = |after| stored.error(format_args!("the outbox is damaged after {after}"));
        if i64::try_from(acknowledged).is_err() {
            return Err(damaged(0));
        }
        let mut outbox = Outbox { acknowledged, waiting: VecDeque::new() };
        for record in stored.scan(MESSAGES) {
            let (_, position, message) = record?;
            // Past a gap, the next message would be stored over one that is waiting.
            if position != outbox.end() + 1 {
                return Err(damaged(outbox.end()));
            }
            outbox.waiting.push_back(message);
        }
        Ok(outbox)
    }

    pub fn waiting(&self) -> impl ExactSizeIterator<Item = &Message> {
        self.waiting.iter()
    }

    /// The position of the newest message.
    pub fn end(&self) -> u64 {
        self.acknowledged + self.waiting.len() as u64
    }

    pub fn push(&mut self, message: Message, tx: &mut Tx<'_>) {
        tx.put(MESSAGES, 0, self.end() + 1, &message);
        self.waiting.push_back(message);
    }

    /// A read that returns messages is committed, so the journal shows what was handed out.
    pub fn read(&self, after: u64, limit: u32, tx: &mut Tx<'_>) -> OutboxPage {
        let first = after.clamp(self.acknowledged, self.end());
        let cursor = self.end().min(first + u64::from(limit.min(OUTBOX_PAGE_MAX)));
        let index = |position: u64| (position - self.acknowledged) as usize;
        let messages = self.waiting.range(index(first)..index(cursor)).cloned().collect();
        if cursor > first {
            tx.emit(MessageEvent::Read { after: first, through: cursor });
        }
        OutboxPage { messages, cursor, more: cursor < self.end() }
    }

    pub fn acknowledge(&mut self, through: u64, tx: &mut Tx<'_>) {
        assert!(through <= self.end());
        if through <= self.acknowledged {
            return;
        }
        for position in self.acknowledged + 1..=through {
            self.waiting.pop_front();
            tx.delete(MESSAGES, 0, position);
        }
        self.acknowledged = through;
        tx.put(OUTBOX_ACKNOWLEDGED, 0, 0, &through);
        tx.emit(MessageEvent::Acknowledged { through });
    }
}
