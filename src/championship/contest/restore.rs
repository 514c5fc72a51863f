//! Rebuilds contests from their records. No fight is fought again.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::{Contest, Phase};
use crate::championship::Cup;
use crate::championship::seasons::{Season, Terms};
use crate::championship::tables::{
    BETS, ENTRANTS, FIELD, GAMES, HELD, PHASES, SETTLED, SLICES, SLOTS, Slice, ungroup,
};
use crate::events::PlayerId;
use crate::events::championship::{ContestId, SeasonId};
use crate::machine::{RecordError, Stored, Table, Tx};

type Contests = BTreeMap<ContestId, Contest>;

/// Loads every contest, and tells each season who its entrants are.
pub(in crate::championship) fn load(
    stored: Stored<'_>,
    seasons: &mut BTreeMap<SeasonId, Season>,
    tx: &Tx<'_>,
) -> Result<Contests, RecordError> {
    let mut loader = Loader { stored, seasons, contests: Contests::new() };
    loader.phases()?;
    loader.entrants(tx)?;
    loader.results()?;
    loader.bets()?;
    let contests = loader.contests;
    for (id, contest) in &contests {
        let zones = &mut seasons.get_mut(&id.season).expect("the loader found it").zones;
        zones.extend(contest.entrants.iter().map(|player| (*player, id.zone)));
    }
    Ok(contests)
}

struct Loader<'a> {
    stored: Stored<'a>,
    seasons: &'a BTreeMap<SeasonId, Season>,
    contests: Contests,
}

impl Loader<'_> {
    fn phases(&mut self) -> Result<(), RecordError> {
        for record in self.stored.scan(PHASES) {
            let (group, _, phase) = record?;
            let (id, _) = ungroup(group);
            let season = self.seasons.get(&id.season).ok_or_else(|| self.misfit(id, "phase"))?;
            self.contests.insert(id, Contest { phase, ..Contest::new(id, &season.terms) });
        }
        Ok(())
    }

    fn entrants(&mut self, tx: &Tx<'_>) -> Result<(), RecordError> {
        self.each(ENTRANTS, "entrants", |contest, _, (_, player), ()| {
            contest.entrants.push(PlayerId(player));
            true
        })?;
        self.each(HELD, "snapshots", |contest, _, (_, player), snapshot| {
            contest.held.insert(PlayerId(player), snapshot).is_none()
        })?;
        self.each(FIELD, "snapshots", |contest, _, (_, first), taken| {
            let fits = first == contest.field.len() as u64;
            for (player, snapshot) in taken {
                // Once the field is complete, it is the only list of entrants.
                if contest.entrants.len() == contest.field.len() {
                    contest.entrants.push(player);
                }
                contest.field.push(snapshot);
            }
            fits
        })?;
        self.each(PHASES, "entrants", |Contest { entrants, .. }, _, _, _| {
            !entrants.is_empty()
                && entrants.is_sorted_by(|a, b| a < b)
                && entrants.iter().all(|player| tx.player(*player).is_some())
        })
    }

    fn results(&mut self) -> Result<(), RecordError> {
        self.each(SLICES, "fights", |contest, terms, _, slice| {
            contest.restore_slice(&slice, terms)
        })?;
        self.each(SLOTS, "seats", |contest, terms, (_, board), slots| {
            board == contest.cups.len() as u64 && contest.restore_seats(&slots, terms)
        })?;
        self.each(GAMES, "games", |contest, terms, _, (board, games)| {
            let numbered = games.iter().all(|game| game.number < 2 * terms.rules.wins);
            let cup = contest.cups.get_mut(board as usize).filter(|_| numbered);
            cup.is_some_and(|cup| games.into_iter().all(|game| cup.restore(game)))
        })?;
        // A round of byes leaves no games behind, so only the phase says that it has ended.
        self.each(PHASES, "phase", |contest, terms, _, _| {
            contest.phase_fits(terms) && contest.restore_rounds(terms)
        })
    }

    fn bets(&mut self) -> Result<(), RecordError> {
        self.each(BETS, "bets", |contest, terms, (round, player), bet| {
            let fits = (1..=terms.rules.stake_max).contains(&bet.stake)
                && contest.series_of(bet.on, round).is_some();
            if fits {
                contest.books.entry(round).or_default().add(PlayerId(player), bet);
            }
            fits
        })?;
        self.each(SETTLED, "bets", |contest, _, (round, _), settled| {
            contest.restore_settled(round, settled)
        })
    }

    /// Hands each record to its contest, with its round and item. `restore` says whether it fits.
    fn each<V: DeserializeOwned>(
        &mut self,
        table: Table<V>,
        what: &str,
        restore: impl Fn(&mut Contest, &Terms, (u16, u64), V) -> bool,
    ) -> Result<(), RecordError> {
        for record in self.stored.scan(table) {
            let (group, item, value) = record?;
            let (id, round) = ungroup(group);
            let found = self.contests.get_mut(&id).zip(self.seasons.get(&id.season));
            if !found.is_some_and(|(it, season)| restore(it, &season.terms, (round, item), value)) {
                return Err(self.misfit(id, what));
            }
        }
        Ok(())
    }

    fn misfit(&self, ContestId { season, zone }: ContestId, what: &str) -> RecordError {
        self.stored.error(format_args!("season {season}, zone {zone}: damaged records of {what}"))
    }
}

impl Contest {
    fn restore_slice(&mut self, slice: &Slice, terms: &Terms) -> bool {
        if let [heaven] = &self.qualifiers[..]
            && heaven.stage().is_none()
        {
            self.qualifiers.push(heaven.earth());
        }
        if self.qualifiers.is_empty() {
            self.current_qualifier(terms);
        }
        let fits = self.field.len() == self.entrants.len()
            && slice.fights.iter().all(|fight| fight.a != fight.b);
        let qualifier = self.qualifiers.last_mut().filter(|_| fits);
        qualifier.is_some_and(|it| it.restore(slice.bye, &slice.fights, slice.rules_version))
    }

    fn restore_seats(&mut self, slots: &[Option<PlayerId>], terms: &Terms) -> bool {
        let fits = self.cups.len() < 2
            && slots.len() == terms.rules.seats as usize
            && self.field.len() == self.entrants.len()
            && self.current_qualifier(terms).stage().is_none()
            && self.has_qualified(slots);
        if fits {
            let board = self.current_qualifier(terms).board();
            self.cups.push(Cup::seated(board, terms.rules.wins, self.draws, slots));
        }
        fits
    }

    /// Whether these are the players whom the next board's qualifier seated.
    fn has_qualified(&self, slots: &[Option<PlayerId>]) -> bool {
        let mut players: Vec<_> = slots.iter().flatten().collect();
        players.sort_unstable();
        let seated = self.qualifiers[self.cups.len()].seated();
        seated.iter().map(|entrant| &self.entrants[entrant.index()]).eq(players)
    }

    /// Whether what the phase counts is there to be counted.
    fn phase_fits(&self, terms: &Terms) -> bool {
        let among_entrants = |count: u32| count as usize <= self.entrants.len();
        match self.phase {
            Phase::SigningUp => self.field.is_empty(),
            Phase::Mailing { mailed } => self.field.is_empty() && among_entrants(mailed),
            Phase::Cup(cursor) => {
                usize::from(cursor.round) <= terms.dates.rounds.len()
                    && cursor.game <= 2 * terms.rules.wins
            }
            Phase::Paying { paid, .. } => among_entrants(paid),
            Phase::Qualifying | Phase::Releasing { .. } | Phase::Over { .. } => true,
        }
    }

    fn restore_rounds(&mut self, terms: &Terms) -> bool {
        let round = match self.phase {
            Phase::SigningUp | Phase::Mailing { .. } | Phase::Qualifying => {
                return self.cups.len() < 2;
            }
            Phase::Releasing { .. } => 1,
            Phase::Cup(cursor) => cursor.round,
            Phase::Paying { .. } | Phase::Over { .. } => terms.dates.rounds.len() as u16 + 1,
        };
        self.cups.len() == 2 && self.cups.iter_mut().all(|cup| cup.advance_to(round))
    }
}
