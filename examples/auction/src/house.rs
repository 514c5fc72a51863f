//! The auction house: one lot at a time, sold to the highest bidder when it closes.

use liveops_sim::events::{Body, CustomEvent, Item, Message, PlayerId, text};
use liveops_sim::machine::{Call, Outcome, Part, RecordError, Stored, Table, Tx};
use liveops_sim::schedule::{Dates, Schedule};
use liveops_sim::time::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum AuctionCall {
    /// Bids on the open lot.
    Bid { player: PlayerId, coins: u64 },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    #[error("the bid must be above {highest}")]
    TooLow { highest: u64 },
    #[error("no lot is open")]
    Closed,
}

impl Call for AuctionCall {
    const PART: &'static str = "auction";
    /// When the lot closes.
    type Reply = Time;
    type Refusal = Refusal;

    fn kind(&self) -> &'static str {
        "bid"
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bid {
    pub player: PlayerId,
    pub coins: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Outbid {
    #[serde(flatten)]
    pub by: Bid,
}

#[derive(Serialize, Deserialize)]
pub struct Sold {
    #[serde(flatten)]
    pub to: Option<Bid>,
}

impl CustomEvent for Outbid {
    const NAME: &'static str = "auction.outbid";
}

impl CustomEvent for Sold {
    const NAME: &'static str = "auction.sold";
}

#[derive(Default, Serialize, Deserialize)]
struct Lot {
    closes: Option<Time>,
    highest: Option<Bid>,
}

const LOT: Table<Lot> = Table::new(0);

pub struct House {
    schedule: Schedule,
    dates: Dates,
    buggy: bool,
    lot: Lot,
}

impl House {
    pub fn new(schedule: Schedule, dates: Dates, buggy: bool) -> House {
        House { schedule, dates, buggy, lot: Lot::default() }
    }

    fn open_lot(&mut self, tx: &mut Tx<'_>) {
        self.lot = Lot { closes: self.schedule.next(tx.now(), &self.dates).time(), highest: None };
        tx.put(LOT, 0, 0, &self.lot);
    }
}

impl Part for House {
    type Call = AuctionCall;

    fn boot(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError> {
        match stored.get(LOT, 0, 0)? {
            Some(lot) => self.lot = lot,
            None => self.open_lot(tx),
        }
        Ok(())
    }

    fn handle(
        &mut self,
        &AuctionCall::Bid { player, coins }: &AuctionCall,
        tx: &mut Tx<'_>,
    ) -> Outcome<AuctionCall> {
        self.wake(tx);
        let (closes, bid) = (self.lot.closes.ok_or(Refusal::Closed)?, Bid { player, coins });
        match self.lot.highest {
            Some(highest) if highest == bid => return Ok(closes),
            Some(highest) if highest.coins >= coins => {
                return Err(Refusal::TooLow { highest: highest.coins });
            }
            _ => {}
        }
        // The planted bug: only a lot's first bid is stored, so a restart forgets the others.
        let is_first = self.lot.highest.replace(bid).is_none();
        if is_first || !self.buggy {
            tx.put(LOT, 0, 0, &self.lot);
        }
        tx.emit(Outbid { by: bid });
        Ok(closes)
    }

    fn wake(&mut self, tx: &mut Tx<'_>) {
        let Some(closed) = self.lot.closes.filter(|closes| *closes <= tx.now()) else { return };
        tx.triggered(closed);
        tx.emit(Sold { to: self.lot.highest });
        if let Some(Bid { player, .. }) = self.lot.highest {
            let items = [Item { item: "guild banner".into(), count: 1 }].into();
            // The key names the lot and not its winner, so no retry can sell it twice.
            let key = text!("{}/auction/{}", tx.server(), closed.secs());
            tx.send(Message {
                key,
                body: Body::Reward { player, items, source: "auction".into() },
            });
        }
        self.open_lot(tx);
    }

    fn next_due(&self) -> Option<Time> {
        self.lot.closes
    }

    fn baseline(&self, tx: &mut Tx<'_>) {
        self.lot.highest.into_iter().for_each(|by| tx.emit(Outbid { by }));
    }
}
