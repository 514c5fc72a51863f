//! Where a player stands, above all in the championship.

use crate::events::championship::{Attempt, Board, Fought, SeasonId, Stage};
use crate::events::{
    ChampionshipEvent, Entry, Event, MessageEvent, PlayerEvent, PlayerId, Profile,
};
use crate::time::{Time, Zone};

pub(super) struct Account {
    id: PlayerId,
    profile: Option<Profile>,
    signed_up: Option<(Time, SeasonId)>,
    refused: Option<(Time, String)>,
    /// In the season last signed up for, in the order of the boards.
    boards: [Campaign; 2],
    rewards_sent: u64,
    rewards_granted: u64,
}

#[derive(Default)]
struct Campaign {
    fights: Vec<Fought>,
    cut: Option<u16>,
    seated: bool,
    champion: bool,
}

impl Account {
    pub fn new(id: PlayerId) -> Account {
        Account {
            id,
            profile: None,
            signed_up: None,
            refused: None,
            boards: Default::default(),
            rewards_sent: 0,
            rewards_granted: 0,
        }
    }

    /// Says whether the event may belong in the story.
    pub fn observe(&mut self, entry: &Entry) -> bool {
        let id = self.id;
        match &entry.event {
            Event::Player(PlayerEvent::Updated { player, profile }) => {
                if *player == id {
                    self.profile = Some(profile.clone());
                }
                false
            }
            Event::Message(MessageEvent::RewardSent { player, .. }) => {
                self.rewards_sent += u64::from(*player == id);
                false
            }
            Event::Message(MessageEvent::RewardGranted { player, .. }) => {
                self.rewards_granted += u64::from(*player == id);
                *player == id
            }
            Event::Championship(ChampionshipEvent::Fight(fight))
                if fight.a != id && fight.b != id =>
            {
                false
            }
            Event::Championship(event) => {
                self.championship(event, entry.at);
                true
            }
            Event::Message(_) | Event::Download(_) => false,
            _ => true,
        }
    }

    fn championship(&mut self, event: &ChampionshipEvent, at: Time) {
        use ChampionshipEvent as C;
        let (id, season) = (self.id, self.signed_up.map(|(_, season)| season));
        match *event {
            C::SignedUp { player, contest, .. } if player == id => {
                (self.signed_up, self.boards, self.refused) =
                    (Some((at, contest.season)), Default::default(), None);
            }
            C::Refused { player, ref attempt, ref refusal }
                if player == Some(id) && season.is_none() && **attempt == Attempt::SignUp =>
            {
                self.refused = Some((at, refusal.to_string()));
            }
            C::Fight(fight) if Some(fight.contest.season) == season => {
                self.boards[fight.board as usize].fights.push(fight)
            }
            C::Cut { player, board, round, contest, .. }
                if player == id && Some(contest.season) == season =>
            {
                self.boards[board as usize].cut = Some(round);
            }
            C::Seated { board, ref slots, contest }
                if slots.contains(&Some(id)) && Some(contest.season) == season =>
            {
                self.boards[board as usize].seated = true;
            }
            C::Champion { player, board, contest }
                if player == id && Some(contest.season) == season =>
            {
                self.boards[board as usize].champion = true;
            }
            _ => {}
        }
    }

    pub fn state(&self, zone: &Zone) -> Option<Vec<String>> {
        let Profile { name, level, snapshot, .. } = self.profile.as_ref()?;
        let mut sentences = vec![format!(
            "Player {} ({name}) has level {level} and power {}.",
            self.id, snapshot.power
        )];
        sentences.push(match (self.signed_up, &self.refused) {
            (Some((at, _)), _) => format!("Signed up for the championship at {}.", zone.show(at)),
            (None, Some((at, why))) => format!(
                "Has not signed up for a championship; refused at {}: {why}.",
                zone.show(*at)
            ),
            (None, None) => "Has not signed up for a championship.".into(),
        });
        for (board, campaign) in Board::BOTH.into_iter().zip(&self.boards) {
            sentences.extend(
                campaign.words(self.id).into_iter().map(|words| format!("{board:?} {words}.")),
            );
        }
        sentences.push(format!(
            "Rewards: {} sent, {} seen granted.",
            self.rewards_sent, self.rewards_granted
        ));
        Some(sentences)
    }
}

impl Campaign {
    fn words(&self, id: PlayerId) -> Vec<String> {
        let fights = |stage: Stage| self.fights.iter().filter(move |fight| fight.stage == stage);
        let losses = |stage| {
            let lost = fights(stage).filter(|fight| fight.winner != id).map(|fight| {
                let (theirs, ours) = if fight.a == id {
                    (fight.b_power, fight.a_power)
                } else {
                    (fight.a_power, fight.b_power)
                };
                format!(
                    "to {} in round {} (power {ours} against {theirs})",
                    fight.winner, fight.round
                )
            });
            lost.collect::<Vec<_>>()
        };
        let mut words = Vec::new();
        let (played, lost) = (fights(Stage::Qualifier).count(), losses(Stage::Qualifier));
        let record = format!("{} wins and {} losses", played - lost.len(), lost.len());
        match self.cut {
            Some(round) => words.push(format!(
                "qualifier: cut in round {round}, with {record}: {}",
                lost.join(", ")
            )),
            None if played > 0 || self.seated => {
                words.push(format!("qualifier: not cut, with {record}"))
            }
            None => {}
        }
        if fights(Stage::Playoff).next().is_some() {
            let result = if self.seated { "won a seat" } else { "won no seat" };
            let lost: String =
                losses(Stage::Playoff).iter().map(|loss| format!("; lost {loss}")).collect();
            words.push(format!("play-off: {result}{lost}"));
        }
        let latest = fights(Stage::Cup).next_back().map(|last| {
            let series = || fights(Stage::Cup).filter(|fight| fight.round == last.round);
            let won = series().filter(|fight| fight.winner == id).count();
            let opponent = if last.a == id { last.b } else { last.a };
            format!("{won}-{} against {opponent} in round {}", series().count() - won, last.round)
        });
        if self.seated {
            let standing = if self.champion { "champion" } else { "seated" };
            words.push(format!(
                "cup: {standing}{}",
                latest.map_or(String::new(), |series| format!("; the last series stands {series}"))
            ));
        }
        words
    }
}
