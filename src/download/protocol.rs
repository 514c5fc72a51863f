//! What goes into a downloader and what comes out. [`super::Downloader`] says in which order.

use super::{
    Algorithm, AssetId, BatchId, BatchProgress, Cause, Checksum, Get, Head, Lane, Outcome, Partial,
    Priority, Record, RequestId, TransferId,
};
use crate::events::Text;
use crate::time::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Input {
    /// What the disk holds of an asset. It is ignored while the asset is being worked on.
    Found(AssetId, Found),
    Ask(Ask),
    /// Asks for assets on the queued lane, in this order.
    AskBatch(BatchId, Vec<(RequestId, AssetId)>),
    /// Does nothing to a request that already has its answer.
    Cancel(RequestId),
    Head(TransferId, Head),
    /// How many bytes of this body have been written so far.
    Progress(TransferId, u64),
    /// The transfer is over, after writing this many bytes, and will write no more.
    Ended(TransferId, u64, Ending),
    Hashed(AssetId, Result<Checksum, DiskError>),
    Published(AssetId, Result<(), DiskError>),
    Wake,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ask {
    /// Must differ from that of every request that still waits.
    pub request: RequestId,
    pub asset: AssetId,
    pub lane: Lane,
    pub priority: Priority,
    /// A request that this caller switches from. It is cancelled in the same step.
    pub replaces: Option<RequestId>,
}

impl Ask {
    pub fn new(request: RequestId, asset: AssetId, lane: Lane) -> Ask {
        Ask { request, asset, lane, priority: Priority::Normal, replaces: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Found {
    /// The size of the file under the asset's name, if there is one.
    pub size: Option<u64>,
    /// What was recorded when that file was published. Leave it out if the file may have been
    /// touched since; it is then hashed or fetched again.
    pub record: Option<Record>,
    /// Without a checksum nothing would expose bytes that a power cut left unwritten, so for such
    /// an asset report only bytes that are known to be intact.
    pub partial: Option<Partial>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The body ended as its framing promised. If the driver hashed while streaming, this is the
    /// digest of the whole partial file; otherwise it is asked for one.
    Complete(Option<Checksum>),
    /// More than [`Receive::limit`] arrived.
    Overlong,
    /// The connection broke, before the head or in the body.
    Broken,
    /// No connection could be made.
    Unreachable(Text),
    /// Something that no retry will cure, such as a bad certificate.
    Unusable(Text),
    /// As asked by [`Effect::Abort`].
    Aborted,
    Disk(DiskError),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiskError {
    Full,
    Other(Text),
}

/// Which of an asset's two files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Partial,
    /// Under the asset's own name.
    Final,
}

/// Cut the asset's partial file to `offset` bytes, creating it if need be, and append the body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receive {
    pub transfer: TransferId,
    pub asset: AssetId,
    pub offset: u64,
    /// Write no more bytes than this.
    pub limit: Option<u64>,
    /// To keep with the partial file, if a later run is to resume it. After a crash it must not
    /// be paired with bytes that the cut removed.
    pub record: Record,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Effect {
    /// Send a request, following no redirect and decoding nothing.
    Get(Get),
    Receive(Receive),
    /// Stop a transfer. Its [`Input::Ended`] is still owed.
    Abort(TransferId),
    /// Hash a whole file, and answer with [`Input::Hashed`].
    Hash(AssetId, Place, Algorithm),
    /// Sync the file, give it the asset's name if it is partial, make that durable, and only then
    /// store the record. Answer with [`Input::Published`].
    Publish(AssetId, Place, Record),
    /// Delete the asset's partial file, if there is one.
    Discard(AssetId),
    /// Every asset of the catalogue is finished: store its version.
    RecordVersion(Text),
    Answer(RequestId, AssetId, Outcome),
    /// Follows each answer to a member of a batch.
    Batch(BatchId, BatchProgress),
    /// For the log: an attempt went wrong, and the asset rests this long before it queues again.
    Setback(AssetId, Cause, Span),
    /// For the log: the asset's turn came, but all its mirrors' origins are being left alone.
    Held(AssetId),
}
