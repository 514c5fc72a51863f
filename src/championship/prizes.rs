//! Who gets which reward.

use super::cup::Cup;
use crate::events::championship::{Board, Prizes};
use crate::events::{Items, PlayerId};
use crate::lookup::Lookup;

/// Every entrant's reward, by board and stage reached, once the cups are over.
#[derive(Clone, Debug)]
pub struct Awards<'a> {
    seated: Lookup<PlayerId, &'a Items>,
    entrant: &'a Items,
}

impl<'a> Awards<'a> {
    pub fn new<'c>(prizes: &'a Prizes, cups: impl IntoIterator<Item = &'c Cup>) -> Awards<'a> {
        let mut seated = Lookup::default();
        for cup in cups {
            let ladder = match cup.board() {
                Board::Heaven => &prizes.heaven,
                Board::Earth => &prizes.earth,
            };
            seated.extend(cup.placings().filter_map(|(player, wins_short)| {
                Some((player, ladder.get(wins_short).or(ladder.last())?))
            }));
        }
        Awards { seated, entrant: &prizes.entrant }
    }

    pub fn of(&self, entrant: PlayerId) -> &'a Items {
        self.seated.get(&entrant).copied().unwrap_or(self.entrant)
    }
}
