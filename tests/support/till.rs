//! The smallest useful part: it pays each order once. It can be given a flaw.

use std::collections::BTreeSet;

use liveops_sim::events::{Body, Item, Message, PlayerId, text};
use liveops_sim::input::Scenario;
use liveops_sim::machine::{Call, Outcome, Part, RecordError, Stored, Table, Tx};
use liveops_sim::random::Random;
use liveops_sim::time::Time;
use liveops_sim::world::{Behaviour, Harness, Player, Setup};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const PAID: Table<()> = Table::new(0);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TillCall {
    Pay { player: PlayerId, order: u64 },
    Count {},
}

#[derive(Debug, Serialize, Deserialize, JsonSchema, thiserror::Error)]
pub enum Never {}

impl Call for TillCall {
    const PART: &'static str = "till";
    type Reply = usize;
    type Refusal = Never;

    fn kind(&self) -> &'static str {
        "pay"
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Flaw {
    #[default]
    None,
    /// It does not read its records back.
    Forgets,
    PanicsOnRestart,
    AlwaysDue,
    /// Its messages depend on how many runs this process has made.
    Irreproducible,
}

#[derive(Default)]
pub struct Till {
    pub flaw: Flaw,
    pub paid: BTreeSet<u64>,
}

impl Part for Till {
    type Call = TillCall;

    fn boot(&mut self, stored: Stored<'_>, _: &mut Tx<'_>) -> Result<(), RecordError> {
        assert!(self.flaw != Flaw::PanicsOnRestart || stored.is_empty(), "cannot restart");
        if self.flaw != Flaw::Forgets {
            self.paid = stored.scan(PAID).map(|record| Ok(record?.1)).collect::<Result<_, _>>()?;
        }
        Ok(())
    }

    fn handle(&mut self, call: &TillCall, tx: &mut Tx<'_>) -> Outcome<TillCall> {
        static CALLS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        if let TillCall::Pay { player, order } = *call
            && self.paid.insert(order)
        {
            let count = if self.flaw == Flaw::Irreproducible {
                CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
            } else {
                1
            };
            let items = [Item { item: "gold".into(), count }].into();
            tx.put(PAID, 0, order, &());
            tx.send(Message {
                key: text!("till/{order}"),
                body: Body::Reward { player, items, source: "till".into() },
            });
        }
        Ok(self.paid.len())
    }

    fn next_due(&self) -> Option<Time> {
        (self.flaw == Flaw::AlwaysDue).then_some(Time::EPOCH)
    }
}

struct Payers;

impl Behaviour for Payers {
    fn visit(&mut self, player: &mut Player<'_>) {
        let order = player.dice.next_u64();
        player.insist(TillCall::Pay { player: player.id(), order });
    }
}

/// A till, and players who pay at each visit.
pub fn harness(flaw: Flaw) -> Harness {
    Harness::default().system(move |_: &Scenario, setup: &mut Setup| {
        setup.part(move || Till { flaw, ..Till::default() }).behaviour("payers", Payers);
        Ok(())
    })
}
