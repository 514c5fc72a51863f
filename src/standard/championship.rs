//! Wires the championship into a run.

use std::sync::Arc;

use schemars::{Schema, SchemaGenerator};

use crate::championship::{Battle, Championship, Config, Draws, Rated, Rules, Teams};
use crate::check::championship::{BattleCheck, ChampionshipCheck};
use crate::events::championship::Dates;
use crate::input::championship::{BattleKind, ChampionshipSection};
use crate::input::{Design, InputError, Scenario};
use crate::time::Time;
use crate::world::championship::{Entrants, Failing, install_edits, seasons};
use crate::world::{Harness, Setup, System};

const DESIGN: &str = "design.championship";

const COSTS: &[&str] = &[
    "signup",
    "reports",
    "standings",
    "bracket",
    "deposit",
    "bet",
    "balance",
    "dates",
    "house",
    "reschedule",
    "timetable",
    "fight",
    "snapshot",
    "message",
];

/// The commits around which a crash is most likely to do harm.
const MOMENTS: &[&str] = &[
    "championship.signed_up",
    "championship.fight",
    "championship.seated",
    "championship.released",
    "championship.round_ended",
    "championship.champion",
    "championship.bet_placed",
    "championship.bet_settled",
];

impl Harness {
    /// Decides the championship's fights, unless a scenario names a built-in battle.
    #[must_use]
    pub fn battle(self, battle: impl Battle + 'static) -> Harness {
        self.extend::<Arc<dyn Battle>>(Arc::new(battle))
    }
}

pub(super) struct Championships;

impl System for Championships {
    fn keys(&self) -> &'static [&'static str] {
        &["championship", DESIGN]
    }

    fn schema(&self, _: &str, generator: &mut SchemaGenerator) -> Option<Schema> {
        Some(generator.subschema_for::<ChampionshipSection>())
    }

    fn shrinkable(&self) -> &'static [&'static str] {
        &["championship"]
    }

    fn install(&self, scenario: &Scenario, setup: &mut Setup) -> Result<(), InputError> {
        setup.costs(COSTS);
        let design = scenario.design(DESIGN, &["C1", "C2", "C3", "C4"])?;
        let Some(section) = scenario.section::<ChampionshipSection>("championship")? else {
            install_edits(None, setup);
            return Ok(());
        };
        let config = section.config(scenario, Draws::from_secret(setup.secret()))?;
        let config = config.with_battle(battle(&section, setup));
        let seasons = seasons(config.timetable(), scenario);
        if seasons.is_empty() {
            setup.notice("no season of the championship takes entrants during this run");
        }
        setup.edges(seasons.iter().flat_map(|dates| edges(dates, config.rules()))).moments(MOMENTS);
        install_edits(Some(seasons), setup);
        setup.check(ChampionshipCheck::new(scenario.chain.clone(), scenario.dates.clone()));
        if section.battle.is_some() || setup.extension::<Arc<dyn Battle>>().is_none() {
            let has_teams = matches!(section.battle, Some(BattleKind::Teams));
            setup.check(BattleCheck::new(has_teams, section.failure_share));
        }
        setup.behaviour("championship", Entrants::new(config.clone(), section, setup.seed()));
        host(design, config, setup)
    }
}

fn host(design: Design, config: Config, setup: &mut Setup) -> Result<(), InputError> {
    match design {
        Design::Standard => setup.part(move || Championship::new(config.clone())),
        #[cfg(feature = "sim")]
        Design::Naive(defects) => setup.part(move || {
            crate::sim::naive::championship::NaiveChampionship::new(config.clone(), &defects)
        }),
        #[cfg(not(feature = "sim"))]
        Design::Naive(_) => {
            return Err(crate::input::Problem::at(DESIGN, "needs the `sim` feature").into());
        }
    };
    Ok(())
}

fn battle(section: &ChampionshipSection, setup: &Setup) -> Arc<dyn Battle> {
    let battle = match (section.battle, setup.extension::<Arc<dyn Battle>>()) {
        (None, Some(own)) => own.clone(),
        (None | Some(BattleKind::Rated), _) => Arc::new(Rated),
        (Some(BattleKind::Teams), _) => Arc::new(Teams(Rated)),
    };
    let share = section.failure_share;
    if share > 0.0 { Arc::new(Failing { battle, share }) } else { battle }
}

/// Every step, and the last game that each round is sure to have.
fn edges(dates: &Dates, rules: &Rules) -> impl Iterator<Item = Time> {
    let shortest_series = rules.game_every * i64::from(rules.wins - 1);
    let deciders = dates.rounds.iter().map(move |first| *first + shortest_series);
    dates.steps().map(|(_, time)| time).chain(deciders)
}
