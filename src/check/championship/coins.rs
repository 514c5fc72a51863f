//! Follows every coin: deposits, stakes, payouts and the house's remainder.

use std::collections::{BTreeMap, VecDeque};

use super::court::Court;
use super::cup::{Cups, winner};
use super::invariants::*;
use super::seasons::Terms;
use crate::events::PlayerId;
use crate::lookup::{Lookup, LookupSet};
use crate::time::{Span, Time};

const ORDERS_KEPT: Span = Span::from_days(30);

#[derive(Debug, Default)]
pub(super) struct Accounts {
    /// Each with when it last changed.
    balances: Lookup<PlayerId, (u64, Time)>,
    pub house: u64,
    pub orders: Lookup<(PlayerId, u64), u64>,
    by_age: VecDeque<(Time, (PlayerId, u64))>,
}

impl Accounts {
    pub fn balance(&self, player: PlayerId) -> (u64, Time) {
        self.balances.get(&player).copied().unwrap_or_default()
    }

    pub fn set(&mut self, player: PlayerId, coins: u64, now: Time) {
        self.balances.insert(player, (coins, now));
    }

    pub fn deposit(
        &mut self,
        order: (PlayerId, u64),
        coins: u64,
        balance: u64,
        court: &mut Court<'_>,
    ) {
        while let Some((_, old)) =
            self.by_age.pop_front_if(|(at, _)| *at + ORDERS_KEPT <= court.now)
        {
            self.orders.remove(&old);
        }
        court.require(COINS, self.orders.insert(order, coins).is_none(), "a deposit counted twice");
        court.require(COINS, coins > 0, "a deposit of nothing");
        self.by_age.push_back((court.now, order));
        let expected = self.balance(order.0).0.checked_add(coins);
        court.expect(COINS, Some(balance), expected, "the wrong balance after a deposit");
        self.set(order.0, balance, court.now);
    }

    pub fn stake(&mut self, player: PlayerId, stake: u64, balance: u64, court: &mut Court<'_>) {
        let expected = self.balance(player).0.checked_sub(stake);
        court.expect(COINS, Some(balance), expected, "the wrong balance after a bet");
        self.set(player, balance, court.now);
    }
}

#[derive(Debug, Default)]
struct Book {
    /// Whom each bettor backs, and with how much, until the bet is settled.
    open: Lookup<PlayerId, (PlayerId, u64)>,
    settled: LookupSet<PlayerId>,
    backing: Lookup<PlayerId, u128>,
    /// Stakes less payouts.
    held: i128,
}

/// One contest's bets, by round.
#[derive(Debug, Default)]
pub(super) struct Books(BTreeMap<u16, Book>);

impl Books {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether there are bets on a round up to this one.
    pub fn has_ended(&self, round: u16) -> bool {
        self.0.keys().next().is_some_and(|first| *first <= round)
    }

    pub fn has_bet(&self, player: PlayerId, round: u16) -> bool {
        let book = self.0.get(&round);
        book.is_some_and(|it| it.open.contains_key(&player) || it.settled.contains(&player))
    }

    pub fn place(
        &mut self,
        (player, round): (PlayerId, u16),
        (on, stake): (PlayerId, u64),
        cups: &Cups,
        terms: &Terms,
        court: &mut Court<'_>,
    ) {
        let in_time = round == cups.round() && cups.bets_close(terms) > Some(court.now);
        court.require(BETS, in_time, "a bet outside its window");
        court.require(BETS, cups.public_series(on, round).is_some(), "a bet on no public series");
        court.require(BETS, (1..=terms.rules.stake_max).contains(&stake), "a stake out of range");
        court.require(BETS, !self.has_bet(player, round), "a second bet on a round");
        let book = self.0.entry(round).or_default();
        book.open.insert(player, (on, stake));
        *book.backing.entry(on).or_default() += u128::from(stake);
        book.held += i128::from(stake);
    }

    pub fn settle(
        &mut self,
        (player, round): (PlayerId, u16),
        payout: u64,
        cups: &Cups,
        terms: &Terms,
        court: &mut Court<'_>,
    ) -> Option<()> {
        let book =
            court.find(BETS, self.0.get_mut(&round), "a bet settled twice or never placed")?;
        let (on, stake) =
            court.find(BETS, book.open.remove(&player), "a bet settled twice or never placed")?;
        book.settled.insert(player);
        book.held -= i128::from(payout);
        let series = cups.public_series(on, round)?;
        let winner = court.find(BETS, winner(series, terms), "a bet settled before its series")?;
        let backing = |player: &PlayerId| book.backing.get(player).copied().unwrap_or(0);
        let pool: u128 = series.players.iter().flatten().map(backing).sum();
        let share =
            (pool * u128::from(stake) * u128::from(on == winner)).checked_div(backing(&winner));
        court.mark_if(share.is_none(), REFUND);
        court.expect(BETS, payout.into(), share.unwrap_or(stake.into()), "the wrong payout");
        Some(())
    }

    pub fn close(
        &mut self,
        round: u16,
        house: u64,
        accounts: &mut Accounts,
        court: &mut Court<'_>,
    ) {
        let Some(book) = court.find(BETS, self.0.remove(&round), "a book closed twice") else {
            return;
        };
        court.require(BETS, book.open.is_empty(), "a bet left unsettled");
        court.expect(
            COINS,
            house.into(),
            i128::from(accounts.house) + book.held,
            "the wrong remainder",
        );
        court.mark_if(book.held > 0, REMAINDER);
        accounts.house = house;
    }
}
