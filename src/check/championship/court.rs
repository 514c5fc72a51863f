//! Judging one event: its time, and how a breach is worded.

use std::fmt::Debug;

use crate::check::{Breach, Invariant, Subject, Verdicts};
use crate::events::championship::Fought;
use crate::events::{ChampionshipEvent, Event, MessageEvent, PlayerId};
use crate::time::Time;

pub(super) struct Court<'a> {
    pub verdicts: &'a mut Verdicts,
    pub event: &'a Event,
    /// Game time, for an event of the server.
    pub now: Time,
    /// A baseline is taken as it is told: it builds up the state and is not judged.
    pub retold: bool,
}

impl Court<'_> {
    /// Returns whether to carry on as if it held.
    #[inline]
    pub fn require(&mut self, invariant: Invariant, holds: bool, cause: &'static str) -> bool {
        let event = self.event;
        self.retold || self.verdicts.require(invariant, holds, || breach(cause, "", event))
    }

    #[inline]
    pub fn expect<T: PartialEq + Debug>(
        &mut self,
        invariant: Invariant,
        found: T,
        expected: T,
        cause: &'static str,
    ) -> bool {
        let event = self.event;
        let detail = || format!(" (expected {expected:?}, found {found:?})");
        self.retold
            || self
                .verdicts
                .require(invariant, found == expected, || breach(cause, &detail(), event))
    }

    /// Passes on something that must exist.
    #[inline]
    pub fn find<T>(
        &mut self,
        invariant: Invariant,
        found: Option<T>,
        cause: &'static str,
    ) -> Option<T> {
        if found.is_none() {
            self.require(invariant, false, cause);
        }
        found
    }

    #[inline]
    pub fn mark_if(&mut self, reached: bool, marker: &'static str) {
        if reached && !self.retold {
            self.verdicts.mark(marker);
        }
    }
}

#[cold]
fn breach(cause: &'static str, detail: &str, event: &Event) -> Breach {
    const SHOWN_CHARS_MAX: usize = 400;
    let fields = serde_json::to_string(event).unwrap_or_default();
    let message = format!("{cause}{detail}, at {} {fields:.SHOWN_CHARS_MAX$}", event.name());
    players(event).into_iter().map(Subject::Player).fold(Breach::new(cause, message), Breach::about)
}

fn players(event: &Event) -> Vec<PlayerId> {
    use ChampionshipEvent::*;
    match *event {
        Event::Championship(Fight(Fought { a, b, .. })) => vec![a, b],
        Event::Championship(
            SignedUp { player, .. }
            | Bye { player, .. }
            | Cut { player, .. }
            | Champion { player, .. }
            | Deposited { player, .. }
            | DepositConfirmed { player, .. }
            | RefusalReceived { player }
            | BetPlaced { player, .. }
            | BetSettled { player, .. }
            | Refused { player: Some(player), .. }
            | Answered { player, .. }
            | QueryRefused { player, .. },
        )
        | Event::Message(
            MessageEvent::RewardSent { player, .. }
            | MessageEvent::RewardGranted { player, .. }
            | MessageEvent::MailSent { player, .. },
        ) => vec![player],
        _ => Vec::new(),
    }
}
