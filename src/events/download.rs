//! Events of the download system, and the words that it shares with its checks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PlayerId, Text};
use crate::time::Span;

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
    pub(crate) fn count(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Verified | Outcome::Unverified => self.done += 1,
            Outcome::Failed(_) => self.failed += 1,
            Outcome::Cancelled => self.cancelled += 1,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.done + self.failed + self.cancelled == self.total
    }
}

/// The settings that every client of a run was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Limits {
    pub assets: u32,
    pub connections: u32,
    pub queued_at_once: u32,
    pub aging: Span,
    pub stall: Span,
    pub give_up_after: Option<Span>,
    pub restarts_max: u8,
    pub redirects_max: u8,
}

/// An asset as the client's manifest lists it and its origins serve it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Listing {
    pub version: u32,
    pub size: u64,
    pub proof: Proof,
    pub validators: Validators,
    /// One bit for each origin that has it. The lowest is its first mirror.
    pub origins: u8,
}

/// What a manifest offers for telling whether a file is the right one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    Checksum,
    Tag,
    None,
}

/// What an origin offers for telling the versions of a file apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Validators {
    #[default]
    StrongEtag,
    WeakEtag,
    LastModified,
    None,
}

/// What really stands under an asset's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct FileState {
    /// The version of which it is a whole and exact copy; `None` if it is missing or damaged.
    pub version: Option<u32>,
    /// The manifest's version of the asset when the file was recorded as finished.
    pub recorded_for: Option<u32>,
    /// Whether it came from an unsound response, which may have had no validator.
    pub doubtful: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    IfRange,
    /// `If-None-Match` or `If-Modified-Since`.
    IfChanged,
}

/// Where a request goes, seen from the mirror that led to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Address {
    SameOrigin,
    OtherOrigin,
    OtherOriginWithCredentials,
    Downgraded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Complete,
    /// The body ended cleanly, and left the file at full length but with the wrong bytes.
    CompleteButWrong,
    Overlong,
    Broken,
    Unreachable,
    Aborted,
    DiskFull,
}

/// What a downloader says of its own progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Gauge {
    pub overall_bytes: u64,
    pub overall_total: u64,
    pub errors: u64,
}

/// What a driver sees going into and coming out of a downloader, and what the network and the disk
/// really did. No design emits these itself.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, strum::IntoStaticStr, strum::VariantNames)]
#[serde(untagged)]
#[strum(prefix = "download.", serialize_all = "snake_case")]
pub enum DownloadEvent {
    Configured(Limits),
    /// The player's run is over, and it had nothing left to do.
    Closed {
        player: PlayerId,
        gauge: Option<Gauge>,
    },
    /// The player's device lost power.
    Crashed {
        player: PlayerId,
    },
    /// Comes before a run's first request for the asset. `partial` is a length.
    Found {
        player: PlayerId,
        asset: Text,
        listing: Listing,
        file: FileState,
        partial: u64,
        partial_sound: bool,
    },
    Asked {
        player: PlayerId,
        asset: Text,
        request: RequestId,
        lane: Lane,
        priority: Priority,
        batch: Option<BatchId>,
    },
    Cancelled {
        player: PlayerId,
        asset: Text,
        request: RequestId,
    },
    Answered {
        player: PlayerId,
        asset: Text,
        request: RequestId,
        outcome: Outcome,
        took: Span,
    },
    BatchAdvanced {
        player: PlayerId,
        batch: BatchId,
        #[serde(flatten)]
        progress: BatchProgress,
    },
    Requested {
        player: PlayerId,
        asset: Text,
        #[serde(flatten)]
        request: Requested,
    },
    /// A response is `sound` if a correct client has no reason to refuse it or what it leads to.
    Responded {
        player: PlayerId,
        asset: Text,
        transfer: TransferId,
        status: u16,
        retry_after: Span,
        sound: bool,
    },
    /// Nothing more will arrive on this transfer.
    Stalled {
        player: PlayerId,
        asset: Text,
        transfer: TransferId,
    },
    /// The downloader asked for the transfer to stop.
    Dropped {
        player: PlayerId,
        asset: Text,
        transfer: TransferId,
    },
    /// `partial` is the length of the partial file afterwards.
    Ended {
        player: PlayerId,
        asset: Text,
        transfer: TransferId,
        how: How,
        bytes: u64,
        partial: u64,
    },
    /// Progress as the downloader gives it, just after a transfer broke.
    Gauged {
        player: PlayerId,
        asset: Text,
        bytes: u64,
        total: u64,
        #[serde(flatten)]
        gauge: Gauge,
    },
    /// The downloader's own account of a failed attempt. No check relies on it.
    SetBack {
        player: PlayerId,
        asset: Text,
        cause: Cause,
        rest: Span,
    },
    /// The downloader's own note that the asset waits for an origin. No check relies on it.
    Held {
        player: PlayerId,
        asset: Text,
    },
    Hashing {
        player: PlayerId,
        asset: Text,
    },
    Hashed {
        player: PlayerId,
        asset: Text,
    },
    /// The file is synced, under its name and recorded.
    Stored {
        player: PlayerId,
        asset: Text,
        #[serde(flatten)]
        file: FileState,
    },
    /// The disk was too full to store a file that had arrived.
    NotStored {
        player: PlayerId,
        asset: Text,
    },
    /// `missing` counts the manifest's files that were not in place.
    VersionRecorded {
        player: PlayerId,
        missing: u32,
    },
}

/// An HTTP request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Requested {
    pub transfer: TransferId,
    pub lane: Lane,
    /// That of the mirror, wherever its redirects lead.
    pub origin: u8,
    pub redirects: u8,
    pub address: Address,
    /// The length of the partial file on the disk.
    pub partial: u64,
    pub range_from: Option<u64>,
    pub condition: Option<Condition>,
}
