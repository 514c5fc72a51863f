//! What the network needs from whatever runs it, and the timers that it sets there.

use crate::events::{DownloadEvent, Entry, Metrics, PlayerId};
use crate::time::{Mono, Now};
use crate::world::Stage;

pub(super) trait Outside {
    fn now(&self) -> Now;
    fn set(&mut self, at: Mono, timer: Timer);
    fn trace(&mut self) -> &mut Vec<Entry>;
    fn metrics(&mut self) -> &mut Metrics;

    fn emit(&mut self, event: DownloadEvent) {
        let entry = Entry::outside(self.now().wall, event);
        self.trace().push(entry);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::FromRepr)]
#[repr(u8)]
pub(super) enum Alarm {
    /// A flow may be done.
    Flows,
    /// A trouble is over.
    ClearUp,
    /// The player comes for a patch.
    Update,
    /// The player opens the game again after a crash.
    Reopen,
    /// The downloader, or the player's next wish, may be due.
    Run,
    Response,
    Aborted,
    Disk,
    Crash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Timer {
    pub alarm: Alarm,
    pub player: PlayerId,
    /// Which of the player's runs set it; it is void in any other.
    pub run: u32,
    /// Of a transfer, a disk operation or a patch.
    pub number: u32,
}

impl Timer {
    pub fn shared(alarm: Alarm) -> Timer {
        Timer { alarm, player: PlayerId(0), run: 0, number: 0 }
    }

    pub fn from_token([who, what]: [u64; 2]) -> Timer {
        let alarm = Alarm::from_repr(who as u8).expect("the token was made from a timer");
        Timer { alarm, player: PlayerId(who >> 8), run: (what >> 32) as u32, number: what as u32 }
    }
}

impl Outside for Stage<'_> {
    fn now(&self) -> Now {
        Now { wall: self.time(), mono: Stage::now(self) }
    }

    fn set(&mut self, at: Mono, Timer { alarm, player, run, number }: Timer) {
        let token = [player.0 << 8 | alarm as u64, u64::from(run) << 32 | u64::from(number)];
        self.schedule(at, player.0, token);
    }

    fn trace(&mut self) -> &mut Vec<Entry> {
        Stage::trace(self)
    }

    fn metrics(&mut self) -> &mut Metrics {
        Stage::metrics(self)
    }
}
