//! Events of the download system, and the words that it shares with its checks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Text;

/// One caller's wish for one asset. The caller picks the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RequestId(pub u64);

/// Requests that were made together on the queued lane. The caller picks the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BatchId(pub u64);

/// One HTTP request and its response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TransferId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    /// What the player is waiting for: at once, and ahead of the other lanes.
    Parallel,
    /// Bulk: one at a time, by [`Priority`].
    Serial,
    /// Batches: in order, a few at a time.
    Queued,
}

impl Lane {
    pub const ALL: [Lane; 3] = [Lane::Parallel, Lane::Serial, Lane::Queued];
}

/// A place in the serial lane. The other lanes ignore it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    Highest,
    High,
    #[default]
    Normal,
    Low,
    Lowest,
}

impl Priority {
    pub const ALL: [Priority; 5] =
        [Priority::Highest, Priority::High, Priority::Normal, Priority::Low, Priority::Lowest];
}

/// The final answer to a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The file is in place, and matches its checksum.
    Verified,
    /// The file is in place. It has no checksum to match.
    Unverified,
    Failed(Failure),
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// No mirror is left to try; this is what was wrong with the last.
    #[error("{0}")]
    Unobtainable(Cause),
    /// The caller's limit on time without progress ran out.
    #[error("gave up waiting{}", .0.as_ref().map_or(String::new(), |last| format!(": {last}")))]
    GaveUp(Option<Cause>),
    #[error("the disk is full")]
    DiskFull,
    #[error("cannot store the file: {0}")]
    Disk(Text),
}

/// Why an attempt did not yield the file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    #[error("cannot connect: {0}")]
    Unreachable(Text),
    /// Trying again would not help, as with a bad certificate.
    #[error("{0}")]
    Unusable(Text),
    #[error("the connection broke")]
    Reset,
    #[error("no bytes arrived for too long")]
    Stalled,
    #[error("the body ended early")]
    ShortBody,
    #[error("HTTP status {0}")]
    Status(u16),
    #[error("the server sent a part of the file that does not fit")]
    WrongRange,
    #[error("the size differs from the one declared")]
    WrongSize,
    #[error("the checksum does not match")]
    WrongHash,
    #[error("too many redirects")]
    RedirectLoop,
    #[error("a redirect leads from https to http")]
    InsecureRedirect,
    #[error("a redirect has no usable http or https address")]
    BadRedirect,
}

/// How far a batch has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct BatchProgress {
    pub total: u32,
    pub done: u32,
    pub failed: u32,
    pub cancelled: u32,
}

impl BatchProgress {
    pub fn is_complete(&self) -> bool {
        self.done + self.failed + self.cancelled == self.total
    }
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(prefix = "download.", serialize_all = "snake_case")]
pub enum DownloadEvent {
    Placeholder,
}
