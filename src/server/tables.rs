//! The server's own key space.

use super::clock::Reading;
use crate::events::{Message, Profile};
use crate::machine::Table;

pub(super) const CLOCK: Table<Reading> = Table::new(0);
pub(super) const PROFILES: Table<Profile> = Table::new(1);
pub(super) const MESSAGES: Table<Message> = Table::new(2);
pub(super) const OUTBOX_ACKNOWLEDGED: Table<u64> = Table::new(3);
