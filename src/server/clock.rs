//! Game time: the wall clock, made safe to act on.

use serde::{Deserialize, Serialize};

use crate::events::ServerEvent;
use crate::time::{Mono, Now, Span, Time};

/// A forward step longer than this is not followed until an operator accepts it.
pub const CLOCK_STEP_MAX: Span = Span::from_hours(1);

/// The part of the clock that every commit stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Reading {
    pub game: Time,
    /// How far the wall clock is ahead of what game time follows.
    pub held: Span,
}

/// The two clocks are not read at the same instant, so they always disagree a little.
const JITTER: Span = Span::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct GameClock {
    reading: Reading,
    last: Now,
}

impl GameClock {
    /// A boot cannot tell a step from downtime, so it follows the wall clock, less any held step.
    pub fn resume(stored: Reading, now: Now) -> (GameClock, Option<ServerEvent>) {
        // The wall clock is nearer to where it should be than to where the step put it.
        let put_right = stored.held > Span::ZERO && now.wall - stored.held / 2 < stored.game;
        let held = if put_right { Span::ZERO } else { stored.held };
        let reading = Reading { game: stored.game.max(now.wall - held), held };
        (GameClock { reading, last: now }, put_right.then_some(ServerEvent::ClockReleased))
    }

    #[inline]
    pub fn advance(&mut self, now: Now) -> Option<ServerEvent> {
        let step = (now.wall - self.last.wall) - (now.mono - self.last.mono);
        // A step that only undoes a step back moves game time less, or not at all.
        let leap = step - (self.reading.game - (self.last.wall - self.reading.held));
        self.last = now;
        let held = &mut self.reading.held;
        let event = if leap > CLOCK_STEP_MAX {
            *held += leap;
            Some(ServerEvent::ClockHeld { ahead: *held })
        } else if *held > Span::ZERO && step < -JITTER {
            *held += step;
            (*held <= CLOCK_STEP_MAX).then(|| {
                *held = Span::ZERO;
                ServerEvent::ClockReleased
            })
        } else {
            None
        };
        self.reading.game = self.reading.game.max(now.wall - self.reading.held);
        event
    }

    /// Follows the held step, if there is one, and says how long it was.
    pub fn accept(&mut self) -> Option<Span> {
        let ahead = std::mem::take(&mut self.reading.held);
        self.reading.game = self.reading.game.max(self.last.wall);
        (ahead > Span::ZERO).then_some(ahead)
    }

    pub fn reading(&self) -> Reading {
        self.reading
    }

    pub fn mono(&self) -> Mono {
        self.last.mono
    }

    /// When game time will reach `due`, if the wall clock does not step.
    pub fn mono_at(&self, due: Time) -> Mono {
        if due <= self.reading.game {
            self.last.mono
        } else {
            self.last.mono + (due - (self.last.wall - self.reading.held))
        }
    }
}
