//! Invariants. They see events and nothing else, and share no logic with what they judge.

pub mod activity;
mod calm;
pub mod championship;
pub mod download;
mod judge;
mod message;
mod server;
mod verdicts;

use serde::{Deserialize, Serialize};

pub use self::judge::{Findings, InvariantResult, Judge, MarkerResult};
pub use self::message::MessageCheck;
pub use self::server::ServerCheck;
pub use self::verdicts::{Breach, Subject, Verdicts, Violation};
use crate::events::{Digest, Entry, Event};
use crate::time::{Span, Time};

/// Watches a run as it happens, and judges a few related invariants.
///
/// ```
/// use liveops_sim::check::{Breach, Check, Invariant, Judge, Needs, Verdicts};
/// use liveops_sim::events::{Entry, Event, ServerEvent};
/// use liveops_sim::time::Time;
///
/// const STAYS_UP: Invariant = Invariant::new("uptime.total", Needs::Journal, "it never crashes");
///
/// struct Uptime;
///
/// impl Check for Uptime {
///     fn invariants(&self) -> &'static [Invariant] {
///         &[STAYS_UP]
///     }
///
///     fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
///         let crashed = entry.event == Event::Server(ServerEvent::Crashed);
///         verdicts.require(STAYS_UP, !crashed, || Breach::new("crashed", "the server crashed"));
///     }
/// }
///
/// let history = [Entry::outside(Time::EPOCH, ServerEvent::Crashed)];
/// assert_eq!(Judge::history(Uptime, &history, Time::EPOCH).broken(), ["uptime.total"]);
/// ```
pub trait Check {
    fn invariants(&self) -> &'static [Invariant];

    /// Names of the rare situations that this check counts with [`Verdicts::mark`].
    fn markers(&self) -> &'static [&'static str] {
        &[]
    }

    fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts);

    /// Lets a simulation spare it the entries that it would ignore.
    fn reads(&self) -> Strands {
        Strands::Both
    }

    /// Whether `observe` needs this event. A `matches!` on the family is cheaper than a call.
    #[inline]
    fn heeds(&self, _event: &Event) -> bool {
        true
    }

    /// Observes each in turn, noting its time in `reached`. It is compiled for each check, so an
    /// entry that a check has no interest in costs no call.
    #[doc(hidden)]
    fn observe_all(&mut self, entries: &[&Entry], reached: &mut Time, verdicts: &mut Verdicts) {
        for entries in entries.chunks(u64::BITS as usize) {
            let bit = |bits: u64, entry: &&Entry| bits << 1 | u64::from(self.heeds(&entry.event));
            let mut heeded = entries.iter().rfold(0, bit);
            while heeded != 0 {
                let entry = entries[heeded.trailing_zeros() as usize];
                heeded &= heeded - 1;
                (*reached, verdicts.at) = (entry.at, entry.at);
                self.observe(entry, verdicts);
            }
        }
    }

    /// Judges liveness, when the run is over.
    fn finish(&mut self, _end: &End, _verdicts: &mut Verdicts) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invariant {
    pub name: &'static str,
    pub needs: Needs,
    /// What holds, as a sentence for the report.
    pub says: &'static str,
    /// Made from the name when the program is compiled, so that counting needs no search.
    key: u64,
}

impl Invariant {
    pub const fn new(name: &'static str, needs: Needs, says: &'static str) -> Invariant {
        Invariant { name, needs, says, key: Digest::of_name(name) }
    }
}

/// A simulation's trace is two strands, woven together by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strands {
    /// The server, its clients and the plan.
    Game,
    /// The downloads, and any other model.
    Models,
    Both,
}

/// What an invariant must see. Without it, the invariant is reported as not evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Needs {
    /// The server's own events.
    Journal,
    /// Also what clients were told, and what the wallet received.
    Clients,
    /// Also what only the simulator knows: true time, the faults, what is really on a disk.
    Truth,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct End {
    /// True time.
    pub at: Time,
    /// The server's game time was at least this.
    pub clock: Time,
    /// The true time at which the last fault was over. It is past `at` if one still lasts.
    pub calm_since: Time,
}

impl End {
    /// The end of a run without faults.
    pub fn calm(at: Time) -> End {
        End { at, clock: at, calm_since: Time::EPOCH }
    }

    /// Whether something due at `due` has had `bound` of fault-free time to complete.
    pub fn had_time(&self, due: Time, bound: Span) -> bool {
        self.calm_since + bound <= self.at && due + bound <= self.clock
    }
}
