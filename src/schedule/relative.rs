//! Offsets from a window's start or end: `start+3d`, `end-3m`.

use super::compiled::Form;
use super::{Anchor, Context, Parsed, Role, ScheduleError};
use crate::time::{Span, Time, Zone};

/// An offset from a window's start or end. Days are calendar days, and are applied first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relative {
    anchor: Anchor,
    pub(super) days: i64,
    elapsed: Span,
}

impl Relative {
    /// [`Anchor::Start`] or [`Anchor::End`].
    pub fn anchor(self) -> Anchor {
        self.anchor
    }

    /// The fire, given the time of the anchor.
    pub fn from(self, anchor: Time, zone: &Zone) -> Time {
        zone.add_days(anchor, self.days) + self.elapsed
    }

    /// The fire for a window.
    pub fn within(self, start: Time, end: Time, zone: &Zone) -> Time {
        self.from(self.edge(start, end), zone)
    }

    /// Whichever of a window's edges is the anchor.
    pub fn edge(self, start: Time, end: Time) -> Time {
        if self.anchor == Anchor::Start { start } else { end }
    }

    /// An anchor before this instant fires before `fire`.
    pub fn earliest_anchor(self, fire: Time, zone: &Zone) -> Time {
        let reached = fire - self.elapsed;
        // A time that the clocks skip moves forward, so an earlier anchor may land here too.
        let before_gap = zone.add_days(reached - Span::from_micros(1), -self.days);
        before_gap.min(zone.add_days(reached, -self.days))
    }

    /// The whole offset, were every day 24 hours long.
    fn nominal(self) -> Span {
        Span::from_days(self.days) + self.elapsed
    }

    pub(super) fn describe(self) -> String {
        let secs = self.elapsed.abs().secs();
        let parts = [
            (self.days.abs(), "calendar day"),
            (secs / 3_600, "hour"),
            (secs / 60 % 60, "minute"),
            (secs % 60, "second"),
        ];
        let parts = parts.iter().filter(|(count, _)| *count > 0);
        let parts = parts.map(|(n, unit)| format!("{n} {unit}{} ", if *n == 1 { "" } else { "s" }));
        let side = match self.nominal().micros() {
            ..0 => "before",
            0 => "at",
            1.. => "after",
        };
        format!("{}{side} {}", parts.collect::<String>(), self.anchor)
    }
}

pub(super) fn parse(text: &str, context: Context) -> Parsed {
    let (anchor, offset) = [(Anchor::Start, "start"), (Anchor::End, "end")]
        .into_iter()
        .find_map(|(anchor, word)| Some((anchor, text.strip_prefix(word)?.trim_start())))?;
    let (sign, amounts) = match offset.split_at_checked(1) {
        Some(("+", amounts)) => (1, amounts),
        Some(("-", amounts)) => (-1, amounts),
        _ if offset.is_empty() => (1, "0s"),
        _ => return None,
    };
    let relative = read_amounts(amounts).and_then(|(days, elapsed)| {
        suit(Relative { anchor, days: days * sign, elapsed: elapsed * sign }, context.role)
    });
    Some(relative.map(|relative| Form::Relative(relative).into()))
}

/// `1d12h` as calendar days and elapsed time. `Span` cannot read it: `1d` is not `24h` here.
fn read_amounts(text: &str) -> Result<(i64, Span), ScheduleError> {
    let unreadable = || {
        ScheduleError::invalid(format!("{:?} is not an offset", text.trim()))
            .suggest("use whole numbers of w, d, h, m and s, as in `start+1d12h`")
    };
    let (mut days, mut elapsed) = (0, Span::ZERO);
    let mut rest = text.trim_start();
    loop {
        let (count, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let after = after.trim_start();
        let (unit, after) =
            after.split_at(after.bytes().take_while(u8::is_ascii_alphabetic).count());
        let count = i64::from(count.parse::<u32>().map_err(|_| unreadable())?);
        match unit {
            "w" | "week" | "weeks" => days += count * 7,
            "d" | "day" | "days" => days += count,
            "h" | "hr" | "hrs" | "hour" | "hours" => elapsed += Span::from_hours(count),
            "m" | "min" | "mins" | "minute" | "minutes" => elapsed += Span::from_mins(count),
            "s" | "sec" | "secs" | "second" | "seconds" => elapsed += Span::from_secs(count),
            _ => return Err(unreadable()),
        }
        rest = after.trim_start();
        if rest.is_empty() {
            return Ok((days, elapsed));
        }
    }
}

fn suit(relative: Relative, role: Role) -> Result<Relative, ScheduleError> {
    let follows_start = relative.anchor == Anchor::Start && relative.nominal() > Span::ZERO;
    match role {
        _ if relative.nominal().abs() > Span::LIMIT => {
            Err(ScheduleError::invalid("the offset is over the limit of 100 years"))
        }
        Role::Start => Err(ScheduleError::invalid("only an end or a hook can be relative")
            .suggest("write a date and time, a cron expression or a server day")),
        Role::End if !follows_start => {
            Err(ScheduleError::invalid("a relative end must come after the start")
                .suggest("write it like `start+3d`"))
        }
        Role::End | Role::Hook => Ok(relative),
    }
}
