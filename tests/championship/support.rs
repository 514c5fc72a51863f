//! A championship on a rig, in Shanghai, whose first season begins on 1 March 2027.

use std::num::NonZeroUsize;
use std::ops::{Deref, DerefMut};

pub use liveops_sim::championship::{ChampionshipCall as Call, *};
use liveops_sim::check::championship::ChampionshipCheck;
use liveops_sim::check::{Findings, Judge, MessageCheck};
pub use liveops_sim::events::ChampionshipEvent as Told;
pub use liveops_sim::events::championship::{BracketView, Fought, topic};
pub use liveops_sim::events::{Entry, Event, MessageEvent, PlayerId, Profile, Snapshot};
use liveops_sim::machine::Part;
pub use liveops_sim::random::{Dice, Random, Seed};
use liveops_sim::schedule::{Chain, Dates};
use liveops_sim::server::Rig;
use liveops_sim::time::Zone;
pub use liveops_sim::time::{Span, Time};

pub const FIRST_SEASON: SeasonId = SeasonId(1_803_830_400);

fn dates() -> Dates {
    Dates::new(Zone::named("Asia/Shanghai").unwrap())
}

/// A time in 2027, such as `03-04 14:00`.
pub fn at(time: &str) -> Time {
    dates().zone.parse(&format!("2027-{time}")).unwrap()
}

pub fn power(power: u32) -> Snapshot {
    Snapshot { power, ..Snapshot::default() }
}

pub fn profile(player: u64) -> Profile {
    let name = format!("name{player}").into();
    Profile { name, level: 50, zone: 0, snapshot: power(1_000 + 10 * player as u32) }
}

pub fn config(rules: Rules, begins: &str) -> Config {
    Config::new(rules, begins, Chain::standard(), dates(), Draws::from_seed(Seed(1))).unwrap()
}

/// Four seats a board, so the final is on day 5, and slices so thin that all work takes several.
pub fn small() -> Config {
    let rules = Rules { seats: 4, losses: 2, ..Rules::default() };
    config(rules, "2027-03-01 00:00").with_slice(NonZeroUsize::new(3).unwrap())
}

pub fn judge(history: &[Entry], end: Time) -> Findings {
    Judge::history(ChampionshipCheck::new(Chain::standard(), dates()), history, end)
}

pub struct Arena(Rig);

impl Deref for Arena {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.0
    }
}

impl DerefMut for Arena {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.0
    }
}

impl Arena {
    pub fn new(config: Config) -> Arena {
        Arena::hosting(move || Championship::new(config.clone()))
    }

    pub fn hosting<P: Part>(build: impl Fn() -> P + 'static) -> Arena {
        Arena(Rig::new(at("03-01 00:00"), move || vec![Box::new(build())]))
    }

    /// The standard rules, with this many signed up.
    pub fn of(entrants: u64) -> Arena {
        let mut arena = Arena::new(config(Rules::default(), "2027-03-01 00:00"));
        arena.enter(1..=entrants);
        arena
    }

    pub fn enter(&mut self, players: impl IntoIterator<Item = u64>) -> &mut Arena {
        for player in players {
            self.set_player(PlayerId(player), profile(player));
            // After a crash, the first attempt may have got through.
            let outcome = self.sign_up(player);
            assert!(matches!(outcome, Ok(_) | Err(Refusal::AlreadySignedUp { .. })), "{outcome:?}");
        }
        self
    }

    pub fn until(&mut self, time: &str) -> &mut Arena {
        self.run_until(at(time));
        self
    }

    pub fn sign_up(&mut self, player: u64) -> Result<Answer, Refusal> {
        self.call(Call::SignUp { player: PlayerId(player) })
    }

    pub fn deposit(&mut self, player: u64, order: u64, coins: u64) -> Result<Answer, Refusal> {
        self.call(Call::Deposit { player: PlayerId(player), order, coins })
    }

    pub fn bet(
        &mut self,
        player: u64,
        round: u16,
        on: PlayerId,
        stake: u64,
    ) -> Result<Answer, Refusal> {
        self.call(Call::Bet { player: PlayerId(player), season: FIRST_SEASON, round, on, stake })
    }

    pub fn reschedule(&mut self, steps: &[(Step, &str)]) -> Result<Answer, Refusal> {
        let steps = steps.iter().map(|(step, text)| (*step, (*text).into())).collect();
        self.call(Call::Reschedule { season: None, steps })
    }

    pub fn bracket(&mut self, board: Board) -> BracketView {
        match self.call(Call::Bracket { zone: 0, board, season: None }) {
            Ok(Answer::Bracket(bracket)) => bracket,
            other => panic!("{other:?}"),
        }
    }

    /// The two players of Heaven's first series in the latest public round.
    pub fn top_pair(&mut self) -> [PlayerId; 2] {
        self.bracket(Board::Heaven).rounds.last().unwrap()[0].players.map(Option::unwrap)
    }

    pub fn named(&self, name: &str) -> Vec<&Entry> {
        self.entries().iter().filter(|entry| entry.event.name() == name).collect()
    }

    pub fn times(&self, name: &str) -> Vec<Time> {
        self.named(name).iter().map(|entry| entry.at).collect()
    }

    pub fn fights(&self) -> Vec<(Time, Fought)> {
        let fight = |entry: &Entry| match entry.event {
            Event::Championship(Told::Fight(fight)) => Some((entry.at, fight)),
            _ => None,
        };
        self.entries().iter().filter_map(fight).collect()
    }

    /// When cup games were played, each time once.
    pub fn game_times(&self) -> Vec<Time> {
        let games = self.fights().into_iter().filter(|(_, fight)| fight.stage == Stage::Cup);
        let mut times: Vec<Time> = games.map(|(time, _)| time).collect();
        times.dedup();
        times
    }

    /// What the wallet got from a source: player, count and key, in order.
    pub fn granted(&self, from: &str) -> Vec<(u64, u64, String)> {
        let grant = |entry: &Entry| match &entry.event {
            Event::Message(MessageEvent::RewardGranted { key, player, items, source }) => {
                (source == from).then(|| (player.0, items[0].count, key.to_string()))
            }
            _ => None,
        };
        self.entries().iter().filter_map(grant).collect()
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        assert_eq!(judge(self.entries(), self.now()).violations, []);
        assert_eq!(
            Judge::history(MessageCheck::default(), self.entries(), self.now()).violations,
            []
        );
    }

    /// A whole small season with a bit of everything. `pause` is called between its steps.
    pub fn play_small_season(&mut self, mut pause: impl FnMut(&mut Arena)) {
        pause(self.enter(1..=11));
        let _ = self.reschedule(&[(Step::Round(2), "open day 5 15:00")]);
        pause(self.until("03-03 12:30"));
        pause(self.until("03-03 13:20"));
        let pair = self.until("03-04 09:00").top_pair();
        for player in 1..=7 {
            self.deposit(player, 1, 100).unwrap();
            let outcome = self.bet(player, 1, pair[player as usize % 2], 10 + player);
            assert!(matches!(outcome, Ok(_) | Err(Refusal::AlreadyBet)), "{outcome:?}");
        }
        for time in ["03-04 13:30", "03-04 14:30", "03-05 09:00", "03-06 00:00", "04-06 00:00"] {
            pause(self.until(time));
        }
    }
}
