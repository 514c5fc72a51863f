//! Snapshots and both qualifiers, a slice at a time.

use super::{Contest, Context, Phase, current_snapshot};
use crate::championship::seasons::Terms;
use crate::championship::tables::{ENTRANTS, FIELD, HELD, SLICES, SLOTS, Slice};
use crate::championship::trace::{self, Scribe};
use crate::championship::{Cup, Qualifier, Round};
use crate::events::championship::Board;
use crate::events::{PlayerId, Snapshot};
use crate::lookup::Lookup;
use crate::machine::Tx;

impl Contest {
    /// Keeps a snapshot that is due, is about to be replaced, and may not have been taken yet.
    pub fn hold_snapshot(&mut self, player: PlayerId, tx: &mut Tx<'_>) {
        if self.field.len() < self.entrants.len() && !self.held.contains_key(&player) {
            let snapshot = current_snapshot(player, tx);
            tx.put(HELD, self.group(), player.0, snapshot);
            self.held.insert(player, snapshot.clone());
        }
    }

    pub(super) fn qualify(&mut self, context: &Context<'_>, tx: &mut Tx<'_>) {
        if self.field.len() < self.entrants.len() {
            self.take_snapshots(context, tx);
        } else if self.current_qualifier(context.terms).stage().is_some() {
            self.fight(context, tx);
        } else {
            self.seat(context.terms, tx);
        }
    }

    /// The qualifier of the first board that has no bracket yet.
    pub(super) fn current_qualifier(&mut self, terms: &Terms) -> &mut Qualifier {
        if self.qualifiers.len() == self.cups.len() {
            self.qualifiers.push(match self.qualifiers.first() {
                None => Qualifier::heaven(&terms.rules, self.draws, self.entrants.len()),
                Some(heaven) => heaven.earth(),
            });
        }
        &mut self.qualifiers[self.cups.len()]
    }

    pub(super) fn scribe(&self, board: Board) -> Scribe<'_> {
        Scribe { contest: self.id, board, entrants: &self.entrants, field: &self.field }
    }

    fn take_snapshots(&mut self, context: &Context<'_>, tx: &mut Tx<'_>) {
        let first = self.field.len() as u32;
        if first == 0 {
            tx.triggered(context.terms.dates.qualifier);
            self.field.reserve_exact(self.entrants.len());
        }
        let (players, next) = self.slice_from(first, context.slice);
        let as_due = |player| self.held.get(&player).unwrap_or(current_snapshot(player, tx));
        let taken: Vec<(PlayerId, Snapshot)> =
            players.iter().map(|&player| (player, as_due(player).clone())).collect();
        tx.put(FIELD, self.group(), first.into(), &taken);
        tx.work("snapshot", taken.len() as u64);
        self.field.extend(taken.into_iter().map(|(_, snapshot)| snapshot));
        if next.is_none() {
            self.held = Lookup::default();
            tx.delete_group(HELD, self.group());
            tx.delete_group(ENTRANTS, self.group());
        }
    }

    fn fight(&mut self, context: &Context<'_>, tx: &mut Tx<'_>) {
        let before: usize = self.qualifiers.iter().map(|it| it.ledger().len()).sum();
        let count =
            self.qualifiers[self.cups.len()].play(context.battle, &self.field, context.slice);
        let qualifier = &self.qualifiers[self.cups.len()];
        let (ledger, scribe) = (qualifier.ledger(), self.scribe(qualifier.board()));
        let Round { bye, .. } = scribe.tell(ledger, count, context.terms.rules.losses, tx);
        let fights = ledger.latest(count).collect();
        let slice = Slice { bye, fights, rules_version: context.battle.version() };
        tx.put(SLICES, self.group(), before as u64, &slice);
        tx.work("fight", count as u64);
    }

    fn seat(&mut self, Terms { rules, .. }: &Terms, tx: &mut Tx<'_>) {
        let qualifier = &self.qualifiers[self.cups.len()];
        let players: Vec<_> =
            qualifier.seated().iter().map(|it| self.entrants[it.index()]).collect();
        let board = qualifier.board();
        let cup = Cup::draw(board, rules.seats as usize, rules.wins, self.draws, &players);
        tx.put(SLOTS, self.group(), board as u64, &cup.slots().collect());
        tx.emit(trace::seated(self.id, &cup));
        self.cups.push(cup);
        if board == Board::Earth {
            self.set_phase(Phase::Releasing { released: 0 }, tx);
        }
    }
}
