//! Who the players are and when they come: pure functions of the seed, the id and the time.

use smallvec::smallvec;

use crate::events::{Profile, Snapshot, text};
use crate::input::{PlayersSection, Scenario};
use crate::random::{Random, Seed};
use crate::time::{Mono, Span};

/// The operator and the wallet share the one id that no player has.
pub(super) const STAFF: u32 = 0;
const STAFF_LATENCY: Span = Span::from_micros(250);

const DAY: Span = Span::from_days(1);

/// Relative logins in each local hour: a night trough, a lunch bump and an evening peak.
const RHYTHM: [u32; 24] =
    [6, 3, 2, 1, 1, 1, 2, 4, 5, 5, 5, 6, 9, 8, 6, 6, 6, 7, 9, 11, 14, 15, 13, 9];

pub(super) struct Population {
    pub section: PlayersSection,
    pub seed: Seed,
    /// Local midnight of the first day; at or before the start.
    midnight: Mono,
}

impl Population {
    pub fn new(scenario: &Scenario, seed: Seed) -> Population {
        let local = scenario.start + scenario.zone.offset_at(scenario.start);
        let since_midnight = Span::from_micros(local.micros().rem_euclid(DAY.micros()));
        let section = scenario.players.clone();
        Population { section, seed: seed.named("players"), midnight: Mono::ZERO - since_midnight }
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> + '_ {
        self.section.ids().map(|id| id.0 as u32)
    }

    /// The player that a uniform draw picks.
    pub fn pick(&self, draw: u64) -> Option<u32> {
        let mut dice = Seed(draw).dice();
        match &self.section.only {
            Some(listed) => dice.pick(listed).copied(),
            None => {
                (self.section.count > 0).then(|| dice.between(1, self.section.count.into()) as u32)
            }
        }
    }

    pub fn latency(&self, player: u32) -> Span {
        let [near, far] = self.section.latency;
        if player == STAFF {
            STAFF_LATENCY
        } else {
            Seed(!self.seed.0).with(player.into()).dice().span(near, far)
        }
    }

    pub fn level(&self, player: u32, now: Mono) -> u16 {
        let mut dice = self.seed.with(player.into()).dice();
        let first = dice.between(self.section.levels[0].into(), self.section.levels[1].into());
        let gained = now.micros() / dice.span(DAY * 4, DAY * 12).micros();
        (first + gained as u64).min(u16::MAX.into()) as u16
    }

    pub fn zone(&self, player: u32) -> u16 {
        (player % u32::from(self.section.zones)) as u16
    }

    /// Power grows in steps, about once a day, so a stale snapshot shows.
    pub fn profile(&self, player: u32, now: Mono) -> Profile {
        let level = self.level(player, now);
        let mut dice = self.seed.with(player.into()).with(u64::MAX).dice();
        let talent = dice.between(800, 1_200);
        let steps = (now.micros() / dice.span(DAY / 2, DAY * 2).micros()) as u64;
        let power = (talent * (u64::from(level) + steps + 1)).min(u32::MAX.into()) as u32;
        let snapshot = Snapshot { power, stats: smallvec![power / 2, power / 3, power / 6] };
        Profile { name: text!("p{player}"), level, zone: self.zone(player), snapshot }
    }

    /// The number of a visit that is not after the start, from which to look for the first.
    pub fn visit_before_start(&self) -> u32 {
        let whole_hours = ((Mono::ZERO - self.midnight).secs() / 3_600) as usize;
        let passed: u32 = RHYTHM[..whole_hours].iter().sum();
        (f64::from(passed) / f64::from(RHYTHM.iter().sum::<u32>()) * self.section.visits_per_day)
            as u32
    }

    /// Each visit falls somewhere in its own equal share of the day's logins.
    pub fn visit_time(&self, player: u32, number: u32) -> Mono {
        let share = f64::from(number) + self.visit_seed(player, number).dice().unit();
        let days = (share / self.section.visits_per_day).min(100_000.0);
        let mut logins = days.fract() * f64::from(RHYTHM.iter().sum::<u32>());
        let mut hours = 0.0;
        for weight in RHYTHM.map(f64::from) {
            if logins < weight {
                hours += logins / weight;
                break;
            }
            (logins, hours) = (logins - weight, hours + 1.0);
        }
        self.midnight + DAY * days as i64 + Span::from_hours(1).scaled(hours)
    }

    pub fn visit_seed(&self, player: u32, number: u32) -> Seed {
        self.seed.with(player.into()).with(number.into())
    }
}
