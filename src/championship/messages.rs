//! What the championship sends. A key says what its message is, so doing a step again repeats it.

use std::fmt::Arguments;

use crate::events::championship::{Board, ContestId, SeasonId, topic};
use crate::events::{Body, Item, Items, Message, PlayerId, Text, text};
use crate::time::Time;

pub(crate) fn signup_open(server: &str, season: SeasonId, closes: Time) -> Message {
    let (topic, text) = (Text::new_static(topic::SIGNUP), text!("Sign up by {closes}."));
    Message {
        key: text!("{server}/championship/{season}/signup"),
        body: Body::Announcement { topic, subject: season.0, text },
    }
}

/// Writes one contest's messages.
#[derive(Clone, Copy)]
pub(crate) struct Herald<'a> {
    pub server: &'a str,
    pub contest: ContestId,
}

impl Herald<'_> {
    pub fn entered(self, player: PlayerId) -> Message {
        let topic = Text::new_static(topic::ENTERED);
        let text = Text::new_static("Sign-up has closed. The qualifier is next: get ready.");
        self.message(format_args!("entered/{player}"), Body::Mail { player, topic, text })
    }

    /// `missed` is the due time that a postponed game had.
    pub fn reminder(self, player: PlayerId, round: u16, at: Time, missed: Option<Time>) -> Message {
        let text = text!("Your next game in round {round} of the cup is at {at}.");
        let body = Body::Mail { player, topic: Text::new_static(topic::REMINDER), text };
        match missed.map(Time::micros) {
            None => self.message(format_args!("reminder/{round}/{player}"), body),
            Some(missed) => self.message(format_args!("resumed/{round}/{missed}/{player}"), body),
        }
    }

    pub fn prize(self, player: PlayerId, items: Items) -> Message {
        let body = Body::Reward { player, items, source: Text::new_static(topic::PRIZE) };
        self.message(format_args!("prize/{player}"), body)
    }

    pub fn payout(self, player: PlayerId, round: u16, coins: u64) -> Message {
        let items = Items::from([Item { item: Text::new_static(topic::COIN), count: coins }]);
        let body = Body::Reward { player, items, source: Text::new_static(topic::BET) };
        self.message(format_args!("bet/{round}/{player}"), body)
    }

    pub fn reports(self, board: Board) -> Message {
        let text = text!("The reports of the {board} qualifier are coming out.");
        self.announce(format_args!("reports/{}", board as u8), topic::REPORTS, text)
    }

    pub fn bracket(self, board: Board) -> Message {
        let text = text!("The {board} bracket is out.");
        self.announce(format_args!("bracket/{}", board as u8), topic::PAIRINGS, text)
    }

    pub fn pairings(self, round: u16) -> Message {
        let text = text!("The pairings of round {round} of the cup are out.");
        self.announce(format_args!("pairings/{round}"), topic::PAIRINGS, text)
    }

    pub fn champion(self, player: PlayerId, name: &str) -> Message {
        let text = match name {
            "" => text!("Player {player} of {} is the Heaven champion.", self.server),
            _ => text!("{name} of {} is the Heaven champion.", self.server),
        };
        self.announce(format_args!("champion"), topic::CHAMPION, text)
    }

    fn announce(self, what: Arguments<'_>, topic: &'static str, text: Text) -> Message {
        let (topic, subject) = (Text::new_static(topic), self.contest.zone.into());
        self.message(what, Body::Announcement { topic, subject, text })
    }

    fn message(self, what: Arguments<'_>, body: Body) -> Message {
        let Herald { server, contest: ContestId { season, zone } } = self;
        Message { key: text!("{server}/championship/{season}/{zone}/{what}"), body }
    }
}
