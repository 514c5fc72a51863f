//! The replies to recent edits, so that a repeated request does not edit again.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::tables::RECEIPTS;
use crate::activity::Change;
use crate::machine::{RecordError, Stored, Tx};

const KEPT_MAX: usize = 1_024;

#[derive(Serialize, Deserialize)]
pub(super) struct Receipt {
    /// Of the request's key.
    fingerprint: u64,
    /// Of the edit, as it is stored.
    pub terms: u64,
    pub changes: Vec<Change>,
}

/// Oldest first, each with its sequence number.
#[derive(Default)]
pub(super) struct Receipts(VecDeque<(u64, Receipt)>);

impl Receipts {
    pub fn load(stored: Stored<'_>) -> Result<Receipts, RecordError> {
        let records =
            stored.scan(RECEIPTS).map(|record| record.map(|(_, n, receipt)| (n, receipt)));
        records.collect::<Result<_, _>>().map(Receipts)
    }

    pub fn find(&self, fingerprint: u64) -> Option<&Receipt> {
        let (_, receipt) = self.0.iter().find(|(_, receipt)| receipt.fingerprint == fingerprint)?;
        Some(receipt)
    }

    pub fn keep(&mut self, fingerprint: u64, terms: u64, changes: Vec<Change>, tx: &mut Tx<'_>) {
        let number = self.0.back().map_or(0, |(last, _)| last + 1);
        let receipt = Receipt { fingerprint, terms, changes };
        tx.put(RECEIPTS, 0, number, &receipt);
        self.0.push_back((number, receipt));
        if self.0.len() > KEPT_MAX
            && let Some((oldest, _)) = self.0.pop_front()
        {
            tx.delete(RECEIPTS, 0, oldest);
        }
    }
}
