//! The `[championship]` section of a scenario.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Problem, Scenario};
use crate::championship::{Config, Draws, Prizes, RuleError, Rules, Step};
use crate::events::{Item, Items, Text};
use crate::time::Span;

/// `[championship]`: its timetable and rules, and how simulated players take part.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ChampionshipSection {
    /// Any schedule expression; a repeating one gives seasons. By default, the start.
    pub begins: Option<String>,
    /// Expressions for the steps that should differ from the standard timetable.
    pub timetable: BTreeMap<Step, String>,
    pub min_level: u16,
    /// On each board; a power of two.
    pub seats: u32,
    /// The loss that cuts a player from the qualifier.
    pub losses: u8,
    /// The wins that take a series of the cup.
    pub wins: u8,
    /// Between the releases of two rounds' reports.
    pub report_every: Span,
    /// Between two games of the cup.
    pub game_every: Span,
    /// How late a game may start, and the notice that players get when it is later than that.
    pub grace: Span,
    /// How long reports stay after the finals.
    pub keep: Span,
    pub stake_max: u64,
    pub prizes: PrizesSection,
    /// By default the program's own battle if it has one, and otherwise `rated`.
    pub battle: Option<BattleKind>,
    /// How many fights, snapshots or messages are done before requests get a turn.
    pub slice: Option<NonZeroUsize>,
    /// Of the players, how many try to sign up.
    pub signup_share: f64,
    /// Of the visits, how many look at results.
    pub query_share: f64,
    /// Of those who see pairings that take bets, how many bet.
    pub bet_share: f64,
    /// Of the attempts at a fight, how many fail. This is a fault.
    pub failure_share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BattleKind {
    Rated,
    Teams,
}

/// Items with their counts, such as `{ gem = 500, title = 1 }`.
type Prize = BTreeMap<Text, u64>;

/// A board's list runs from the champion down, and its last entry serves all who are left.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PrizesSection {
    pub heaven: Option<Vec<Prize>>,
    pub earth: Option<Vec<Prize>>,
    /// For an entrant who got no seat.
    pub entrant: Option<Prize>,
}

impl Default for ChampionshipSection {
    fn default() -> ChampionshipSection {
        let rules = Rules::default();
        ChampionshipSection {
            begins: None,
            timetable: BTreeMap::new(),
            min_level: rules.min_level,
            seats: rules.seats,
            losses: rules.losses,
            wins: rules.wins,
            report_every: rules.report_every,
            game_every: rules.game_every,
            grace: rules.grace,
            keep: rules.keep,
            stake_max: rules.stake_max,
            prizes: PrizesSection::default(),
            battle: None,
            slice: None,
            signup_share: 1.0,
            query_share: 0.2,
            bet_share: 0.25,
            failure_share: 0.0,
        }
    }
}

impl ChampionshipSection {
    /// Checks the section, and also that its first season can run.
    pub fn config(&self, scenario: &Scenario, secret: Draws) -> Result<Config, Problem> {
        self.checked(scenario, secret).map_err(|problem| problem.inside("championship"))
    }

    fn checked(&self, scenario: &Scenario, secret: Draws) -> Result<Config, Problem> {
        for (key, share) in [
            ("signup_share", self.signup_share),
            ("query_share", self.query_share),
            ("bet_share", self.bet_share),
            ("failure_share", self.failure_share),
        ] {
            Problem::unless_within(key, share, 0.0..=1.0)?;
        }
        if self.timetable.contains_key(&Step::Begins) {
            let help = "put `begins` directly under `[championship]`";
            return Err(Problem::at("timetable.begins", "is in the wrong place").help(help));
        }
        let start = || scenario.zone.show(scenario.start);
        let begins = self.begins.clone().unwrap_or_else(start);
        let (chain, dates) = (scenario.chain.clone(), scenario.dates.clone());
        let steps = self.timetable.iter().map(|(step, text)| (*step, text.as_str()));
        let config = Config::new(self.rules(), &begins, chain, dates, secret).map_err(locate)?;
        let config = config.with_steps(steps).map_err(locate)?;
        if let Some(first) = config.timetable().next_season(scenario.start, scenario.start) {
            config.timetable().dates(first).map_err(|error| locate(error.into()))?;
        }
        Ok(self.slice.into_iter().fold(config, Config::with_slice))
    }

    fn rules(&self) -> Rules {
        let items = |prize: &Prize| -> Items {
            prize.iter().map(|(item, count)| Item { item: item.clone(), count: *count }).collect()
        };
        let ladder = |prizes: &Vec<Prize>| prizes.iter().map(items).collect();
        let (given, usual) = (&self.prizes, Prizes::default());
        Rules {
            min_level: self.min_level,
            seats: self.seats,
            losses: self.losses,
            wins: self.wins,
            report_every: self.report_every,
            game_every: self.game_every,
            grace: self.grace,
            keep: self.keep,
            stake_max: self.stake_max,
            prizes: Prizes {
                heaven: given.heaven.as_ref().map_or(usual.heaven, ladder),
                earth: given.earth.as_ref().map_or(usual.earth, ladder),
                entrant: given.entrant.as_ref().map_or(usual.entrant, items),
            },
        }
    }
}

fn locate(RuleError { key, cause }: RuleError) -> Problem {
    let in_timetable = key.parse().is_ok_and(|step: Step| step != Step::Begins);
    Problem::at(key, cause).inside(if in_timetable { "timetable" } else { "" })
}
