//! What goes wrong with which request. The simulated origin and the real one obey the same script.

use serde::{Deserialize, Serialize};

use crate::events::Text;
use crate::time::Span;

/// One thing that an origin does wrong. Offsets are positions in the file, not in the response.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// Answers with this status and no body.
    Status(u16),
    /// Adds `Retry-After` to a [`Fault::Status`], in seconds.
    RetryAfter(u32),
    /// The same, as the date that many seconds ahead.
    RetryAfterDate(u32),
    /// Answers 302 with this `Location`.
    Redirect(Text),
    /// Waits before answering.
    Delay(Span),
    /// Closes the connection without answering.
    HangUp,
    /// Keeps the connection open and never answers.
    Silence,
    /// Breaks the connection on reaching this offset. After [`Fault::Chunked`], that may be the end.
    Reset(u64),
    /// Sends nothing more on reaching this offset.
    Stall(u64),
    /// Inverts the byte at this offset.
    Corrupt(u64),
    /// Announces no length, and ends the body cleanly at this offset.
    Short(u64),
    /// Announces no length, and sends this many bytes past the end of the file.
    Overlong(u64),
    /// Announces no length.
    Chunked,
    /// Answers a range with the whole file.
    RangeIgnored,
    /// Starts a range this many bytes later than asked, or earlier if negative, and says so.
    RangeShifted(i64),
    /// Sends at most this many bytes of a range, and says so.
    RangeCut(u64),
    /// Sends the range that was asked for as a 200, with no `Content-Range`.
    SliceAs200,
    /// Honours a range even though `If-Range` does not match.
    IfRangeIgnored,
    /// Answers 200 with a log-in page.
    Portal,
    /// Serves another version of the file, as a stale edge does, or a file replaced mid-way.
    Version(u32),
    /// Sends the range that was asked for as a 200, with its `Content-Range` and no length.
    RangedSliceAs200,
    /// Answers a request for the whole file as if it were for the range from 0.
    RangeUnasked,
}

/// Faults by asset and attempt.
///
/// An attempt is a request for the asset, counted from 0 over all its mirrors and redirects.
///
/// ```
/// use liveops_sim::world::download::{Fault, Script};
///
/// let script = Script::default()
///     .on("map.bin", 0, Fault::Reset(4096))
///     .from("map.bin", 1, Fault::RangeIgnored);
/// assert!(script.faults("map.bin", 0).eq([&Fault::Reset(4096)]));
/// assert!(script.faults("map.bin", 7).eq([&Fault::RangeIgnored]));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Rule {
    asset: Text,
    attempts: std::ops::Range<u32>,
    fault: Fault,
}

impl Script {
    #[must_use]
    pub fn on(self, asset: &str, attempt: u32, fault: Fault) -> Script {
        self.during(asset, attempt..attempt + 1, fault)
    }

    /// On this attempt and all later ones.
    #[must_use]
    pub fn from(self, asset: &str, attempt: u32, fault: Fault) -> Script {
        self.during(asset, attempt..u32::MAX, fault)
    }

    #[must_use]
    pub fn during(mut self, asset: &str, attempts: std::ops::Range<u32>, fault: Fault) -> Script {
        self.rules.push(Rule { asset: asset.into(), attempts, fault });
        self
    }

    pub fn faults(&self, asset: &str, attempt: u32) -> impl Iterator<Item = &Fault> {
        let applies = move |rule: &&Rule| rule.asset == asset && rule.attempts.contains(&attempt);
        self.rules.iter().filter(applies).map(|rule| &rule.fault)
    }
}
