//! The world around the championship: its players, its operator, and a battle that can fail.

mod failing;
mod operator;
mod players;

pub(crate) use self::failing::Failing;
pub(crate) use self::operator::{install_edits, seasons};
pub(crate) use self::players::Entrants;
