//! What the server has been told about each player.

use crate::events::{PlayerId, Profile, Text};
use crate::lookup::Packed;
use crate::time::Time;

#[derive(Debug)]
pub(super) struct Player {
    pub name: Text,
    pub level: u16,
    pub zone: u16,
    pub power: u32,
    since: Time,
    /// The power before, and since when.
    before: (u32, Time),
}

#[derive(Debug, Default)]
pub(super) struct Roster(Packed<PlayerId, Player>);

impl Roster {
    pub fn get(&self, player: PlayerId) -> Option<&Player> {
        self.0.get(&player)
    }

    /// Returns the power that the player had, if it changes.
    pub fn update(&mut self, id: PlayerId, profile: &Profile, now: Time) -> Option<u32> {
        let Profile { name, level, zone, snapshot } = profile;
        let (power, since) = (snapshot.power, Time::EPOCH);
        let first = || Player {
            name: name.clone(),
            level: 0,
            zone: 0,
            power,
            since,
            before: (power, since),
        };
        let player = self.0.entry(id).or_insert_with(first);
        (player.level, player.zone) = (*level, *zone);
        if player.name != *name {
            player.name = name.clone();
        }
        (player.power != power).then(|| {
            player.before = (player.power, player.since);
            (player.power, player.since) = (power, now);
            player.before.0
        })
    }

    /// `None` if the power has changed more than once since.
    pub fn power_as_of(&self, player: PlayerId, time: Time) -> Option<u32> {
        let player = self.get(player)?;
        let known = [(player.power, player.since), player.before];
        known.into_iter().find(|(_, since)| *since < time).map(|(power, _)| power)
    }
}
