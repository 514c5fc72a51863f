//! What a handler can do at a start, an end or a hook.

use super::{Occasion, Progress};
use crate::events::activity::Standing;
use crate::events::{Body, Event, PlayerId, Text};
use crate::lookup::{Lookup, sorted};

/// One call to a handler. What it asks for happens only if the call succeeds, and then in the
/// calendar's own commit, so a retry never doubles it.
pub struct Step<'a> {
    pub occasion: Occasion<'a>,
    /// From 1. It is higher after failures.
    pub attempt: u32,
    pub(super) players: Option<&'a Lookup<PlayerId, Standing>>,
    pub(super) asked: Asked,
}

#[derive(Default)]
pub(super) struct Asked {
    pub events: Vec<Event>,
    pub messages: Vec<(Text, Body)>,
    pub progress: Vec<(PlayerId, Progress)>,
    pub data: Option<Vec<u8>>,
}

impl<'a> Step<'a> {
    /// Those who have taken part, by id.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, &'a Progress)> + use<'a> {
        let players = self.players.map(sorted).unwrap_or_default();
        players.into_iter().map(|(player, standing)| (player, &standing.progress))
    }

    /// Replaces a player's progress. Before the start there is nowhere to keep it, and it is lost.
    pub fn set_progress(&mut self, player: PlayerId, progress: Progress) {
        self.asked.progress.push((player, progress));
    }

    /// Replaces [`Occasion::data`]. Before the start there is nowhere to keep it, and it is lost.
    pub fn set_data(&mut self, data: Vec<u8>) {
        self.asked.data = Some(data);
    }

    pub fn emit(&mut self, event: impl Into<Event>) {
        self.asked.events.push(event.into());
    }

    /// Sends a message. `what` tells it from the handler's other messages in this occurrence,
    /// and the receiver applies each `what` once.
    pub fn send(&mut self, what: impl Into<Text>, body: Body) {
        self.asked.messages.push((what.into(), body));
    }
}
