//! Events of the championship system.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(prefix = "championship.", serialize_all = "snake_case")]
pub enum ChampionshipEvent {
    Placeholder,
}
