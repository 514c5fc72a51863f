//! Events of the activity system.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(prefix = "activity.", serialize_all = "snake_case")]
pub enum ActivityEvent {
    Placeholder,
}
