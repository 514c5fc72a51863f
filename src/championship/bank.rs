//! The coins that the server keeps: players' balances and the house's.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::tables::{BALANCES, HOUSE, ORDERS};
use crate::events::championship::Refusal;
use crate::events::{ChampionshipEvent, PlayerId};
use crate::lookup::{Lookup, sorted};
use crate::machine::{RecordError, Stored, Tx};
use crate::time::{Span, Time};

const BALANCE_MAX: u64 = 1_000_000_000_000;
/// How long a repeated deposit is recognised.
const ORDERS_KEPT: Span = Span::from_days(30);
/// More than one, so that forgetting keeps up with depositing, and few, so that it takes no time.
const FORGOTTEN_PER_DEPOSIT: usize = 4;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Order {
    player: PlayerId,
    id: u64,
    coins: u64,
    at: Time,
}

#[derive(Debug, Default)]
pub(super) struct Bank {
    balances: Lookup<PlayerId, u64>,
    house: u64,
    /// Oldest first, each with its serial number.
    orders: VecDeque<(u64, Order)>,
    deposited: Lookup<(PlayerId, u64), u64>,
}

impl Bank {
    pub fn load(stored: Stored<'_>) -> Result<Bank, RecordError> {
        let mut bank = Bank { house: stored.get(HOUSE, 0, 0)?.unwrap_or(0), ..Bank::default() };
        for record in stored.scan(BALANCES) {
            let (_, player, coins) = record?;
            if coins > BALANCE_MAX {
                return Err(stored.error(format_args!("player {player}: damaged balance")));
            }
            bank.balances.insert(PlayerId(player), coins);
        }
        for record in stored.scan(ORDERS) {
            let (_, serial, order) = record?;
            bank.remember(serial, order);
        }
        Ok(bank)
    }

    pub fn balance(&self, player: PlayerId) -> u64 {
        self.balances.get(&player).copied().unwrap_or(0)
    }

    pub fn house(&self) -> u64 {
        self.house
    }

    /// Returns the balance.
    pub fn deposit(
        &mut self,
        player: PlayerId,
        id: u64,
        coins: u64,
        tx: &mut Tx<'_>,
    ) -> Result<u64, Refusal> {
        let balance = self.balance(player);
        match self.deposited.get(&(player, id)) {
            Some(&before) if before == coins => return Ok(balance),
            Some(&before) => return Err(Refusal::OrderReused { coins: before }),
            None if coins == 0 || coins > BALANCE_MAX - balance => {
                return Err(Refusal::BadDeposit { balance_max: BALANCE_MAX });
            }
            None => {}
        }
        let serial = self.orders.back().map_or(0, |(serial, _)| serial + 1);
        let (order, balance) = (Order { player, id, coins, at: tx.now() }, balance + coins);
        tx.put(ORDERS, 0, serial, &order);
        self.remember(serial, order);
        self.forget_old_orders(tx);
        self.set_balance(player, balance, tx);
        tx.emit(ChampionshipEvent::Deposited { player, order: id, coins, balance });
        Ok(balance)
    }

    /// Returns what is left.
    pub fn take(&mut self, player: PlayerId, coins: u64, tx: &mut Tx<'_>) -> Result<u64, Refusal> {
        let balance = self.balance(player);
        let left = balance.checked_sub(coins).ok_or(Refusal::CannotAfford { balance })?;
        self.set_balance(player, left, tx);
        Ok(left)
    }

    pub fn pay_house(&mut self, coins: u64, tx: &mut Tx<'_>) {
        self.house = self.house.saturating_add(coins);
        tx.put(HOUSE, 0, 0, &self.house);
    }

    pub fn baseline(&self, tx: &mut Tx<'_>) {
        for &(_, Order { player, id: order, coins, .. }) in &self.orders {
            let balance = self.balance(player);
            tx.emit(ChampionshipEvent::Deposited { player, order, coins, balance });
        }
        for (player, &coins) in sorted(&self.balances) {
            tx.emit(ChampionshipEvent::Balance { player, coins });
        }
    }

    fn set_balance(&mut self, player: PlayerId, coins: u64, tx: &mut Tx<'_>) {
        self.balances.insert(player, coins);
        tx.put(BALANCES, 0, player.0, &coins);
    }

    fn remember(&mut self, serial: u64, order: Order) {
        self.deposited.insert((order.player, order.id), order.coins);
        self.orders.push_back((serial, order));
    }

    fn forget_old_orders(&mut self, tx: &mut Tx<'_>) {
        for _ in 0..FORGOTTEN_PER_DEPOSIT {
            let old = self.orders.pop_front_if(|(_, order)| order.at + ORDERS_KEPT <= tx.now());
            let Some((serial, order)) = old else { return };
            self.deposited.remove(&(order.player, order.id));
            tx.delete(ORDERS, 0, serial);
        }
    }
}
