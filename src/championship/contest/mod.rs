//! A contest: one zone's championship in one season, from the first entrant to the last report.

mod baseline;
mod bets;
mod finals;
mod qualifying;
mod release;
mod restore;
mod views;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::bets::Book;
pub(super) use self::bets::{Bet, Settled};
use self::finals::Cursor;
pub(super) use self::restore::load;
use self::views::Table;
use super::messages::Herald;
use super::seasons::Terms;
use super::tables::{self, ENTRANTS, FIELD, GAMES, PHASES, SLICES, SLOTS};
use super::{Awards, Battle, Cup, Draws, Qualifier};
use crate::events::championship::ContestId;
use crate::events::{ChampionshipEvent, PlayerId, Snapshot};
use crate::lookup::Lookup;
use crate::machine::Tx;
use crate::time::Time;

/// How far a contest has got. It is stored once, in the commit of whatever moved it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    SigningUp,
    Mailing {
        mailed: u32,
    },
    /// Taking snapshots, then computing Heaven's qualifier and Earth's.
    Qualifying,
    Releasing {
        released: u32,
    },
    Cup(Cursor),
    Paying {
        ended: Time,
        paid: u32,
    },
    Over {
        ended: Time,
    },
}

pub(super) struct Context<'a> {
    pub terms: &'a Terms,
    pub battle: &'a dyn Battle,
    pub slice: usize,
}

/// What a slice of work leaves for the championship to do.
pub(super) enum Worked {
    Slice,
    BookClosed { round: u16, remainder: u64 },
    Expired,
}

#[derive(Debug)]
pub(super) struct Contest {
    id: ContestId,
    draws: Draws,
    phase: Phase,
    /// In id order once sign-up has closed.
    entrants: Vec<PlayerId>,
    /// The entrants' snapshots, as far as they are taken.
    field: Vec<Snapshot>,
    held: Lookup<PlayerId, Snapshot>,
    /// Heaven's and then Earth's, as each comes to exist.
    qualifiers: Vec<Qualifier>,
    cups: Vec<Cup>,
    standings: [Table; 2],
    /// By round, until they are settled.
    books: BTreeMap<u16, Book>,
}

impl Contest {
    pub fn new(id: ContestId, terms: &Terms) -> Contest {
        Contest {
            id,
            draws: terms.draws.child(id.zone.into()),
            phase: Phase::SigningUp,
            entrants: Vec::new(),
            field: Vec::new(),
            held: Lookup::default(),
            qualifiers: Vec::new(),
            cups: Vec::new(),
            standings: Default::default(),
            books: BTreeMap::new(),
        }
    }

    pub fn enter(&mut self, player: PlayerId, tx: &mut Tx<'_>) {
        if self.entrants.is_empty() {
            self.set_phase(Phase::SigningUp, tx);
        }
        self.entrants.push(player);
        tx.put(ENTRANTS, self.group(), player.0, &());
    }

    pub fn next_step(&self, terms: &Terms) -> Option<Time> {
        match self.phase {
            Phase::Releasing { released } => Some(release::due(released, terms)),
            Phase::Cup(cursor) => Some(self.next_in_cup(cursor, terms)),
            _ => None,
        }
    }

    pub fn step(&mut self, context: &Context<'_>, tx: &mut Tx<'_>) {
        match self.phase {
            Phase::Releasing { released } => self.release(released, context.terms, tx),
            Phase::Cup(cursor) => self.step_in_cup(cursor, context, tx),
            phase => unreachable!("no step is due in {phase:?}"),
        }
    }

    pub fn next_work(&self, terms: &Terms) -> Option<Time> {
        match self.phase {
            Phase::SigningUp | Phase::Mailing { .. } => Some(terms.dates.signup_closes),
            Phase::Qualifying => Some(terms.dates.qualifier),
            Phase::Releasing { .. } => None,
            Phase::Cup(cursor) => self.book_to_settle().map(|_| cursor.since),
            Phase::Paying { ended, .. } => Some(ended),
            Phase::Over { .. } => self.expires(terms),
        }
    }

    /// Does one slice of the work that is due.
    pub fn work(&mut self, context: &Context<'_>, tx: &mut Tx<'_>) -> Worked {
        if let Some(round) = self.book_to_settle() {
            return self.settle(round, context.slice, tx);
        }
        match self.phase {
            Phase::SigningUp => self.close_signup(context.terms, tx),
            Phase::Mailing { mailed } => self.mail_entrants(mailed, context.slice, tx),
            Phase::Qualifying => self.qualify(context, tx),
            Phase::Paying { ended, paid } => self.pay_prizes(ended, paid, context, tx),
            Phase::Over { .. } => return self.expire(tx),
            phase => unreachable!("no work is due in {phase:?}"),
        }
        Worked::Slice
    }

    /// When the reports go, once the finals have ended.
    pub fn expires(&self, terms: &Terms) -> Option<Time> {
        match self.phase {
            Phase::Paying { ended, .. } | Phase::Over { ended } => Some(ended + terms.rules.keep),
            _ => None,
        }
    }

    fn close_signup(&mut self, terms: &Terms, tx: &mut Tx<'_>) {
        tx.triggered(terms.dates.signup_closes);
        self.entrants.sort_unstable();
        tx.emit(self.signup_closed());
        self.set_phase(Phase::Mailing { mailed: 0 }, tx);
    }

    fn signup_closed(&self) -> ChampionshipEvent {
        ChampionshipEvent::SignupClosed { contest: self.id, entrants: self.entrants.len() as u32 }
    }

    fn mail_entrants(&mut self, mailed: u32, slice: usize, tx: &mut Tx<'_>) {
        let (herald, (players, next)) = (self.herald(tx), self.slice_from(mailed, slice));
        players.iter().for_each(|player| tx.send(herald.entered(*player)));
        tx.work("message", players.len() as u64);
        self.set_phase(next.map_or(Phase::Qualifying, |mailed| Phase::Mailing { mailed }), tx);
    }

    fn pay_prizes(&mut self, ended: Time, paid: u32, context: &Context<'_>, tx: &mut Tx<'_>) {
        let awards = Awards::new(&context.terms.rules.prizes, &self.cups);
        let (herald, (players, next)) = (self.herald(tx), self.slice_from(paid, context.slice));
        players
            .iter()
            .for_each(|player| tx.send(herald.prize(*player, awards.of(*player).clone())));
        tx.work("message", players.len() as u64);
        self.set_phase(
            next.map_or(Phase::Over { ended }, |paid| Phase::Paying { ended, paid }),
            tx,
        );
    }

    fn expire(&self, tx: &mut Tx<'_>) -> Worked {
        tx.delete_group(PHASES, self.group());
        tx.delete_group(FIELD, self.group());
        tx.delete_group(SLICES, self.group());
        tx.delete_group(SLOTS, self.group());
        tx.delete_group(GAMES, self.group());
        tx.emit(ChampionshipEvent::Expired { contest: self.id });
        Worked::Expired
    }

    /// A slice of the entrants, and where the next one starts if any are left.
    fn slice_from(&self, first: u32, slice: usize) -> (&[PlayerId], Option<u32>) {
        let rest = &self.entrants[first as usize..];
        (&rest[..slice.min(rest.len())], (slice < rest.len()).then(|| first + slice as u32))
    }

    fn set_phase(&mut self, phase: Phase, tx: &mut Tx<'_>) {
        self.phase = phase;
        tx.put(PHASES, self.group(), 0, &phase);
    }

    fn group(&self) -> u64 {
        tables::group(self.id, 0)
    }

    fn herald<'a>(&self, tx: &Tx<'a>) -> Herald<'a> {
        Herald { server: tx.server(), contest: self.id }
    }
}

/// An entrant's snapshot as it is now.
fn current_snapshot<'a>(player: PlayerId, tx: &Tx<'a>) -> &'a Snapshot {
    &tx.player(player).expect("the server forgets no player").snapshot
}
