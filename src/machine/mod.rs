//! The contracts that all game logic is written against. Nothing here does I/O or reads a clock.

mod call;
mod part;
mod protocol;
mod records;
mod tx;

pub use call::{Call, Outcome, Plain, Reply, Request};
pub use part::{AnyPart, Part};
pub use protocol::{Protocol, Schemas};
pub use records::{Commit, Key, RecordError, Records, Stored, Table, Write};
pub use tx::Tx;
pub(crate) use tx::{Immediate, Roster, Staged};

use crate::time::{Mono, Now};

/// A state machine that a driver runs, on a virtual clock or a real one.
///
/// The driver hands it one input at a time, carries out the effects, and then asks when it next
/// wants waking. A wake may come late, early or twice, and must be harmless each time.
pub trait Machine {
    type Input;
    type Effect;

    fn handle(&mut self, now: Now, input: Self::Input, effects: &mut Vec<Self::Effect>);

    fn next_wake(&self) -> Option<Mono>;
}
