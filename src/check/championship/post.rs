//! Follows what is sent: each message is owed before it goes, and goes once.

use std::collections::VecDeque;

use super::ChampionshipCheck;
use super::court::Court;
use super::invariants::*;
use crate::events::championship::{Board, ContestId, Stage, topic};
use crate::events::{ChampionshipEvent, Item, Items, MessageEvent, PlayerId, Text};
use crate::time::Time;

/// A message that the event just seen calls for.
#[derive(Debug, PartialEq)]
pub(super) enum Owed {
    /// It must name the game's time.
    Reminder(PlayerId, Time),
    Payout(PlayerId, u64),
    Announcement(&'static str, u64),
    /// In this zone, with this name.
    Champion(u16, Text),
}

#[derive(Debug, Default)]
pub(super) struct Post {
    pub owed: VecDeque<(Owed, Time)>,
}

impl Post {
    pub fn owe(&mut self, owed: Owed, court: &Court<'_>) {
        if !court.retold {
            self.owed.push_back((owed, court.now));
        }
    }

    fn take(&mut self, is_it: impl Fn(&Owed) -> bool) -> bool {
        self.owed
            .iter()
            .position(|(owed, _)| is_it(owed))
            .and_then(|at| self.owed.remove(at))
            .is_some()
    }
}

impl ChampionshipCheck {
    /// Notes the messages that an event of a contest calls for, once it has been applied.
    pub(super) fn owe_messages(
        &mut self,
        id: ContestId,
        event: &ChampionshipEvent,
        court: &Court<'_>,
    ) -> Option<()> {
        use ChampionshipEvent::*;
        let (cups, terms) =
            (&self.contests.get(&id)?.cups, &self.seasons.all.get(&id.season)?.terms);
        let mut playing = cups.undecided(terms).flat_map(|series| series.players).flatten();
        let announce = |topic| Owed::Announcement(topic, id.zone.into());
        let owed = match *event {
            Reminded { .. } | Postponed { .. } => {
                let due = cups.due(terms)?;
                playing.for_each(|player| self.post.owe(Owed::Reminder(player, due), court));
                return None;
            }
            Released { stage: Stage::Qualifier, round: 1, .. } => announce(topic::REPORTS),
            Released { stage: Stage::Cup, board, .. } => {
                let series = cups.boards[board as usize].rounds.first()?;
                series
                    .iter()
                    .any(|it| it.players != [None; 2])
                    .then(|| announce(topic::PAIRINGS))?
            }
            RoundEnded { .. } => playing.next().map(|_| announce(topic::PAIRINGS))?,
            Champion { board: Board::Heaven, player, .. } => {
                Owed::Champion(id.zone, self.roster.get(player)?.name.clone())
            }
            BetSettled { player, payout: payout @ 1.., .. } => Owed::Payout(player, payout),
            _ => return None,
        };
        self.post.owe(owed, court);
        Some(())
    }

    pub(super) fn message(&mut self, event: &MessageEvent, court: &mut Court<'_>) {
        let (MessageEvent::RewardSent { source: label, .. }
        | MessageEvent::MailSent { topic: label, .. }
        | MessageEvent::AnnouncementSent { topic: label, .. }) = event
        else {
            return;
        };
        // What comes before the first timetable is a baseline's outbox, which was owed earlier.
        if (label.starts_with(topic::PRIZE) || label == topic::BET)
            && !self.seasons.steps.is_empty()
        {
            self.sent(event, court);
        }
    }

    fn sent(&mut self, event: &MessageEvent, court: &mut Court<'_>) {
        match event {
            MessageEvent::RewardSent { player, items, source, .. } if source == topic::BET => {
                let coins = |count| [Item { item: topic::COIN.into(), count }];
                let owed = self.post.take(
                    |it| matches!(it, Owed::Payout(to, n) if to == player && **items == coins(*n)),
                );
                court.require(COINS, owed, "a payout that was not owed");
            }
            MessageEvent::RewardSent { player, items, .. } => self.prize(*player, items, court),
            MessageEvent::MailSent { player, topic, .. } if topic == topic::ENTERED => {
                let owed = self.mail_entrant(*player).is_some();
                court.require(POST, owed, "an entrant's mail that was not owed");
            }
            MessageEvent::MailSent { player, text, .. } => {
                let owed = self.post.take(|it| {
                    matches!(it, Owed::Reminder(to, at) if to == player && text.contains(&at.to_string()))
                });
                court.require(POST, owed, "a reminder that was not owed");
            }
            MessageEvent::AnnouncementSent { key, topic, subject, text } => {
                let server = key.split('/').next().unwrap_or_default();
                let owed = self.post.take(|owed| match owed {
                    Owed::Announcement(about, id) => topic == about && subject == id,
                    Owed::Champion(zone, name) => {
                        let names_both = text.contains(name.as_str()) && text.contains(server);
                        topic == topic::CHAMPION && *subject == u64::from(*zone) && names_both
                    }
                    _ => false,
                });
                court.require(POST, owed, "an announcement that was not owed");
            }
            _ => {}
        }
    }

    /// The contests that a player entered, oldest first.
    fn entered(&self, player: PlayerId) -> impl Iterator<Item = ContestId> {
        let seasons = self.seasons.all.iter();
        seasons.filter_map(move |(id, it)| {
            Some(ContestId { season: *id, zone: *it.zones.get(&player)? })
        })
    }

    fn mail_entrant(&mut self, player: PlayerId) -> Option<()> {
        let is_owed = |id: &ContestId| {
            self.contests
                .get(id)
                .is_some_and(|it| it.closed && it.mailed.is_open(it.numbers[&player]))
        };
        let id = self.entered(player).find(is_owed)?;
        let contest = self.contests.get_mut(&id)?;
        contest.mailed.tick(contest.numbers[&player]);
        Some(())
    }

    fn prize(&mut self, player: PlayerId, items: &Items, court: &mut Court<'_>) {
        let owed = self.entered(player).filter_map(|id| {
            let terms = &self.seasons.all[&id.season].terms;
            Some((id, self.contests.get(&id)?.prize_owed(player, terms)?))
        });
        // Two seasons can be paying at once.
        let owed = owed.min_by_key(|(_, prize)| *prize != items);
        let Some((id, prize)) = court.find(PRIZES, owed, "a prize paid twice or too soon") else {
            return;
        };
        court.expect(PRIZES, items, prize, "the wrong prize");
        if let Some(contest) = self.contests.get_mut(&id) {
            contest.paid.tick(contest.numbers[&player]);
        }
    }
}
