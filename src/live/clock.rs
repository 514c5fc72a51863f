//! The one place where the live server and the load test read the time.

use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::time::{Mono, Now, Span, Time};

/// Scenario time that runs faster than real time. Two processes given the same one agree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acceleration {
    /// The scenario time at `origin`. The clock stands still until then.
    pub start: Time,
    /// A real instant.
    pub origin: Time,
    pub speed: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct LiveClock {
    made: Instant,
    /// With how long after its origin this clock was made.
    accelerated: Option<(Acceleration, Span)>,
}

impl LiveClock {
    pub fn new(acceleration: Option<Acceleration>) -> LiveClock {
        // Tried until the two readings are close, since acceleration magnifies any gap between them.
        let read = || (Instant::now(), LiveClock::wall(), Instant::now());
        let (made, wall, _) = (0..5)
            .map(|_| read())
            .min_by_key(|(before, _, after)| *after - *before)
            .expect("five readings");
        LiveClock { made, accelerated: acceleration.map(|it| (it, wall - it.origin)) }
    }

    /// The system's wall clock.
    pub fn wall() -> Time {
        Time::EPOCH
            + SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().into()
    }

    pub fn now(&self) -> Now {
        let elapsed = self.made.elapsed();
        match self.accelerated {
            None => Now { wall: LiveClock::wall(), mono: Mono::ZERO + elapsed.into() },
            Some((Acceleration { start, speed, .. }, head_start)) => {
                let real_micros = elapsed.as_secs_f64() * 1e6 + head_start.micros() as f64;
                let since = Span::from_micros((real_micros * speed).max(0.0) as i64);
                Now { wall: start + since, mono: Mono::ZERO + since }
            }
        }
    }

    /// The real time left until `due`.
    pub fn until(&self, due: Mono) -> Duration {
        let left = due - self.now().mono;
        match self.accelerated {
            Some((Acceleration { speed, .. }, head_start)) if left > Span::ZERO => {
                let due = (due - Mono::ZERO).scaled(1.0 / speed) - head_start;
                due.to_duration().saturating_sub(self.made.elapsed())
            }
            _ => left.to_duration(),
        }
    }
}
