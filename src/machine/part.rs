//! A system that the server hosts.

use super::{Call, Outcome, Protocol, RecordError, Reply, Request, Stored, Tx};
use crate::events::{PlayerId, Profile};
use crate::time::{Mono, Time};

/// A system with its own requests, records and events, such as the calendar or your auction house.
///
/// A part keeps its state in memory, and writes each change through the [`Tx`]. After a crash or a
/// failed commit the server builds a new part and boots it from what was committed.
///
/// ```
/// use liveops_sim::machine::{Call, Outcome, Part, RecordError, Stored, Table, Tx};
/// use liveops_sim::server::Rig;
/// use liveops_sim::time::{Span, Time};
/// # use {schemars::JsonSchema, serde::{Deserialize, Serialize}};
///
/// #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
/// enum RecordCall { Beat { score: u64 } }
///
/// #[derive(Debug, Serialize, Deserialize, JsonSchema, thiserror::Error)]
/// #[error("the record is {0}")]
/// struct TooLow(u64);
///
/// impl Call for RecordCall {
///     const PART: &'static str = "record";
///     type Reply = ();
///     type Refusal = TooLow;
///
///     fn kind(&self) -> &'static str {
///         "beat"
///     }
/// }
///
/// const BEST: Table<u64> = Table::new(0);
///
/// struct ServerRecord(u64);
///
/// impl Part for ServerRecord {
///     type Call = RecordCall;
///
///     fn boot(&mut self, stored: Stored<'_>, _: &mut Tx<'_>) -> Result<(), RecordError> {
///         self.0 = stored.get(BEST, 0, 0)?.unwrap_or(0);
///         Ok(())
///     }
///
///     fn handle(&mut self, call: &RecordCall, tx: &mut Tx<'_>) -> Outcome<RecordCall> {
///         let RecordCall::Beat { score } = *call;
///         if score < self.0 {
///             return Err(TooLow(self.0));
///         }
///         self.0 = score;
///         tx.put(BEST, 0, 0, &score);
///         Ok(())
///     }
/// }
///
/// let mut rig = Rig::new(Time::EPOCH, || vec![Box::new(ServerRecord(0))]);
/// assert!(rig.call(RecordCall::Beat { score: 9 }).is_ok());
/// rig.crash_for(Span::from_mins(2));
/// assert!(matches!(rig.call(RecordCall::Beat { score: 5 }), Err(TooLow(9))));
/// ```
pub trait Part: Send + 'static {
    type Call: Call;

    /// Reads back the stored state. There is none on the first boot.
    fn boot(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError>;

    /// Answers a request. Timers can be late, so judge it by [`Tx::now`].
    fn handle(&mut self, call: &Self::Call, tx: &mut Tx<'_>) -> Outcome<Self::Call>;

    /// Does what is due. Long work does a slice and stays due, so requests get their turn.
    fn wake(&mut self, _tx: &mut Tx<'_>) {}

    /// The game time at which something is next due.
    fn next_due(&self) -> Option<Time> {
        None
    }

    /// The next time-out or retry, which no step of the wall clock moves.
    fn next_timeout(&self) -> Option<Mono> {
        None
    }

    /// Called just before a profile changes, while [`Tx::player`] still gives the old one.
    fn player_changing(&mut self, _player: PlayerId, _new: &Profile, _tx: &mut Tx<'_>) {}

    /// Emits events that describe the stored state, so that checks can start in mid-history.
    fn baseline(&self, _tx: &mut Tx<'_>) {}
}

/// A [`Part`] with its type erased. Every part is one.
pub trait AnyPart: Send {
    fn name(&self) -> &'static str;
    fn protocol(&self) -> Protocol;
    fn boot_any(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError>;
    /// `None` if the request is for another part.
    fn handle_any(&mut self, request: &Request, tx: &mut Tx<'_>) -> Option<Reply>;
    fn wake_any(&mut self, tx: &mut Tx<'_>);
    fn deadlines(&self) -> (Option<Time>, Option<Mono>);
    fn player_changing_any(&mut self, player: PlayerId, new: &Profile, tx: &mut Tx<'_>);
    fn baseline_any(&self, tx: &mut Tx<'_>);
}

impl<P: Part> AnyPart for P {
    fn name(&self) -> &'static str {
        P::Call::PART
    }

    fn protocol(&self) -> Protocol {
        Protocol::of::<P::Call>()
    }

    fn boot_any(&mut self, stored: Stored<'_>, tx: &mut Tx<'_>) -> Result<(), RecordError> {
        self.boot(stored, tx)
    }

    fn handle_any(&mut self, request: &Request, tx: &mut Tx<'_>) -> Option<Reply> {
        Some(Reply::new::<P::Call>(self.handle(request.get()?, tx)))
    }

    fn wake_any(&mut self, tx: &mut Tx<'_>) {
        self.wake(tx);
    }

    fn deadlines(&self) -> (Option<Time>, Option<Mono>) {
        (self.next_due(), self.next_timeout())
    }

    fn player_changing_any(&mut self, player: PlayerId, new: &Profile, tx: &mut Tx<'_>) {
        self.player_changing(player, new, tx);
    }

    fn baseline_any(&self, tx: &mut Tx<'_>) {
        self.baseline(tx);
    }
}
