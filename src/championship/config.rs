//! What a championship is set up with.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::{Battle, Draws, LOSSES_MAX, Rated, Rules, Timetable};
use crate::events::championship::Step;
use crate::events::{Text, text};
use crate::schedule::{Chain, Dates};
use crate::time::Span;

const SEATS_MAX: u32 = 4_096;
const WINS_MAX: u8 = 50;
const STAKE_MAX: u64 = 1_000_000_000;

/// Checked rules and a timetable, shared by every boot. Cloning is cheap.
#[derive(Clone)]
pub struct Config {
    pub(crate) rules: Arc<Rules>,
    pub(crate) timetable: Timetable,
    pub(crate) battle: Arc<dyn Battle>,
    pub(crate) secret: Draws,
    pub(crate) slice: usize,
}

/// A setting that is out of range, or a step that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{key}: {cause}")]
pub struct RuleError {
    /// The name of the rule or the step.
    pub key: Text,
    pub cause: Text,
}

impl Config {
    /// The standard timetable from `begins`, with the [`Rated`] battle. `secret` decides every
    /// draw of the seasons that begin under it.
    pub fn new(
        rules: Rules,
        begins: &str,
        chain: Chain,
        dates: Dates,
        secret: Draws,
    ) -> Result<Config, RuleError> {
        check(&rules)?;
        let timetable = Timetable::standard(begins, rules.seats.ilog2() as u16, chain, dates)?;
        Ok(Config {
            rules: Arc::new(rules),
            timetable,
            battle: Arc::new(Rated),
            secret,
            slice: 512,
        })
    }

    /// Replaces expressions of the timetable.
    pub fn with_steps<'a>(
        self,
        steps: impl IntoIterator<Item = (Step, &'a str)>,
    ) -> Result<Config, RuleError> {
        Ok(Config { timetable: self.timetable.with(steps)?, ..self })
    }

    #[must_use]
    pub fn with_battle(self, battle: Arc<dyn Battle>) -> Config {
        Config { battle, ..self }
    }

    /// How many fights, snapshots or messages are done before requests get a turn; 512 by default.
    #[must_use]
    pub fn with_slice(self, slice: NonZeroUsize) -> Config {
        Config { slice: slice.get(), ..self }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn timetable(&self) -> &Timetable {
        &self.timetable
    }
}

impl std::fmt::Debug for Config {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Config");
        fields.field("rules", &self.rules).field("timetable", &self.timetable);
        fields.finish_non_exhaustive()
    }
}

impl From<super::TimetableError> for RuleError {
    fn from(error: super::TimetableError) -> RuleError {
        RuleError { key: text!("{}", error.step), cause: error.cause }
    }
}

pub(super) fn check(rules: &Rules) -> Result<(), RuleError> {
    let require = |key: &str, holds: bool, wanted: std::fmt::Arguments<'_>| match holds {
        true => Ok(()),
        false => Err(RuleError { key: key.into(), cause: text!("it must be {wanted}") }),
    };
    let seats = rules.seats.is_power_of_two() && (2..=SEATS_MAX).contains(&rules.seats);
    require("seats", seats, format_args!("a power of two from 2 to {SEATS_MAX}"))?;
    for (key, value, max) in [
        ("losses", rules.losses.into(), LOSSES_MAX.into()),
        ("wins", rules.wins.into(), WINS_MAX.into()),
        ("stake_max", rules.stake_max, STAKE_MAX),
    ] {
        require(key, (1..=max).contains(&value), format_args!("from 1 to {max}"))?;
    }
    for (key, span) in [
        ("report_every", rules.report_every),
        ("game_every", rules.game_every),
        ("grace", rules.grace),
        ("keep", rules.keep),
    ] {
        require(key, span >= Span::from_secs(1), format_args!("at least 1s"))?;
    }
    Ok(())
}
