//! Players, as the game tells the server about them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Text;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
pub struct PlayerId(pub u64);

impl fmt::Display for PlayerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A player's fighting strength at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    pub power: u32,
    /// Whatever else a battle reads, such as the power of each team.
    #[serde(default)]
    pub stats: SmallVec<[u32; 4]>,
}

/// What the server keeps about a player, for all its parts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    #[serde(default)]
    pub name: Text,
    pub level: u16,
    /// The championship zone that the player competes in.
    #[serde(default)]
    pub zone: u16,
    #[serde(default)]
    pub snapshot: Snapshot,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(untagged)]
#[strum(prefix = "player.", serialize_all = "snake_case")]
pub enum PlayerEvent {
    Updated {
        player: PlayerId,
        #[serde(flatten)]
        profile: Profile,
    },
    /// Clients' view: the server confirmed that it holds this level and power.
    UpdateAcknowledged { player: PlayerId, level: u16, power: u32 },
}
