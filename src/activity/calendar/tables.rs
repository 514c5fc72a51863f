//! The calendar's key space. An occurrence's records are grouped by its serial number.

use std::collections::VecDeque;

use super::chores::Chore;
use super::receipts::Receipt;
use crate::events::activity::{Life, Marks, Origin, RowSpec, Standing};
use crate::machine::Table;

pub(super) const ORIGIN: Table<Origin> = Table::new(0);
/// By activity.
pub(super) const ROWS: Table<RowSpec> = Table::new(1);
/// By activity.
pub(super) const MARKS: Table<Marks> = Table::new(2);
/// By serial.
pub(super) const LIVES: Table<Life> = Table::new(3);
/// By serial, then version: the row as the occurrence has known it.
pub(super) const VERSIONS: Table<RowSpec> = Table::new(4);
/// By serial, then player.
pub(super) const STANDINGS: Table<Standing> = Table::new(5);
/// By serial, then the fingerprint of an action's key or an order's id.
/// The value is a fingerprint of an order's player and amount.
pub(super) const COUNTED: Table<u64> = Table::new(6);
/// By activity, then occurrence.
pub(super) const CHORES: Table<VecDeque<Chore>> = Table::new(7);
/// By sequence number.
pub(super) const RECEIPTS: Table<Receipt> = Table::new(8);
