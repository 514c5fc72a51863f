//! Events of the download system.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(prefix = "download.", serialize_all = "snake_case")]
pub enum DownloadEvent {
    Placeholder,
}
