//! Invariants of the server itself: game time, and the players that it keeps.

use super::calm::Calm;
use super::{Breach, Check, Invariant, Needs, Strands, Subject, Verdicts};
use crate::events::{
    Digest, Entry, Event, FaultEvent, MessageEvent, PlayerEvent, PlayerId, ServerEvent,
};
use crate::lookup::Packed;
use crate::time::{Span, Time};

const NEVER_BACK: Invariant = Invariant::new(
    "server.clock_never_back",
    Needs::Journal,
    "game time never goes back, across restarts too",
);
const FOLLOWS: Invariant = Invariant::new(
    "server.clock_follows",
    Needs::Truth,
    "game time follows the wall clock, but not over a step of more than an hour until it is accepted",
);
const KEPT: Invariant = Invariant::new(
    "server.players_kept",
    Needs::Clients,
    "a login is acknowledged only once it is committed, and is not forgotten",
);

const STEP_FOLLOWED_MAX: Span = Span::from_hours(1);
/// For a fault's harm to pass.
const MARGIN: Span = Span::from_mins(15);

const STEPPED_BACK: &str = "clock stepped back";
const STEP_HELD: &str = "large clock step held";
const STEP_ACCEPTED: &str = "large clock step accepted";
const COMMIT_FAILED: &str = "reload after a failed commit";

#[derive(Default)]
pub struct ServerCheck {
    committed: Time,
    /// The true times of the last three commits that were judged, the latest first.
    durable: [Time; 3],
    running: bool,
    skew: Span,
    /// The sum of all forward steps, which bounds what a paused server can see as one.
    stepped_forward: Span,
    /// The latest reading that the wall clock had before its last step.
    wall_max: Time,
    leap: Leap,
    /// The step that the server last said it holds.
    held: Option<Span>,
    /// The one step that the server holds has been undone.
    undone: bool,
    calm: Calm,
    players: Packed<PlayerId, Known>,
}

/// A step from the true time that is too large to follow.
#[derive(Clone, Copy, Default, PartialEq)]
enum Leap {
    #[default]
    None,
    /// A boot now cannot tell it from downtime.
    Unreported,
    Reported,
}

#[derive(Default)]
struct Known {
    profile: u64,
    /// The latest level and power, and those before, which a reply in flight may still confirm.
    recent: [(u16, u32); 3],
}

impl Check for ServerCheck {
    fn invariants(&self) -> &'static [Invariant] {
        &[NEVER_BACK, FOLLOWS, KEPT]
    }

    fn markers(&self) -> &'static [&'static str] {
        &[STEPPED_BACK, STEP_HELD, STEP_ACCEPTED, COMMIT_FAILED]
    }

    fn reads(&self) -> Strands {
        Strands::Game
    }

    fn heeds(&self, event: &Event) -> bool {
        !matches!(event, Event::Activity(_) | Event::Championship(_))
    }

    fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
        self.calm.observe(entry);
        match &entry.event {
            Event::Server(event) => self.server(event, entry, verdicts),
            Event::Fault(FaultEvent::ClockSkewed { skew }) => {
                self.skewed(*skew, entry.at, verdicts)
            }
            Event::Player(event) => self.player(event, entry, verdicts),
            Event::Message(MessageEvent::Acknowledged { .. }) => self.commit(entry, verdicts),
            _ => {}
        }
    }
}

impl ServerCheck {
    fn server(&mut self, event: &ServerEvent, entry: &Entry, verdicts: &mut Verdicts) {
        match *event {
            ServerEvent::Started | ServerEvent::Reloaded => {
                self.running = true;
                // After a long downtime, a boot cannot tell that the clock was put right.
                self.undone &= entry.at - self.committed < self.held.unwrap_or_default() / 2;
                if self.leap == Leap::Unreported {
                    self.leap = Leap::None;
                }
                let clock = self.judge_clock(entry, verdicts);
                verdicts.require(
                    FOLLOWS,
                    self.held.is_some() || clock >= entry.at + self.skew,
                    || {
                        Breach::new(
                            "behind",
                            format!(
                                "the server booted at game time {clock}, behind its wall clock"
                            ),
                        )
                    },
                );
            }
            ServerEvent::Crashed => self.running = false,
            ServerEvent::CommitFailed => {
                self.running = false;
                verdicts.mark(COMMIT_FAILED);
            }
            ServerEvent::ClockHeld { ahead } => {
                verdicts.mark(STEP_HELD);
                let large = ahead > STEP_FOLLOWED_MAX
                    && ahead <= self.stepped_forward
                    && (self.leap != Leap::Unreported || ahead == self.skew);
                verdicts.require(FOLLOWS, large, || {
                    Breach::new(
                        "held",
                        format!("a step of {ahead} was held, and there was no such large step"),
                    )
                });
                self.held = Some(ahead);
                if self.leap == Leap::Unreported {
                    self.leap = Leap::Reported;
                }
                self.commit(entry, verdicts);
            }
            ServerEvent::ClockReleased | ServerEvent::ClockAccepted { .. } => {
                if *event != ServerEvent::ClockReleased {
                    verdicts.mark(STEP_ACCEPTED);
                    self.leap = Leap::None;
                }
                let held = self.held.take();
                let right = match *event {
                    ServerEvent::ClockAccepted { ahead } => {
                        ahead > Span::ZERO && Some(ahead) <= held
                    }
                    _ => held.is_some() && self.leap != Leap::Reported,
                };
                verdicts.require(FOLLOWS, right, || {
                    Breach::new("released", format!("{event:?}, with the step held being {held:?}"))
                });
                self.undone = false;
                self.commit(entry, verdicts);
            }
        }
    }

    fn skewed(&mut self, skew: Span, at: Time, verdicts: &mut Verdicts) {
        let step = skew - self.skew;
        if step < Span::ZERO {
            verdicts.mark(STEPPED_BACK);
        }
        // Only the first step forwards is judged: later ones may reach the server summed with others.
        let clean = self.running && self.skew == Span::ZERO && self.stepped_forward == Span::ZERO;
        self.undone = self.leap == Leap::Reported && skew == Span::ZERO;
        self.leap = if clean && step > STEP_FOLLOWED_MAX { Leap::Unreported } else { Leap::None };
        self.wall_max = self.wall_max.max(at + self.skew);
        self.stepped_forward += step.max(Span::ZERO);
        self.skew = skew;
    }

    /// Judges one of the server's own committed events; a part may bypass the commit.
    fn commit(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
        let clock = self.judge_clock(entry, verdicts);
        self.committed = self.committed.max(clock);
        if entry.at > self.durable[0] {
            self.durable = [entry.at, self.durable[0], self.durable[1]];
        }
        // A commit gathers while the one before it is written, so no sooner than the one before that.
        let decided = self.durable[2].min(entry.at - MARGIN);
        if self.calm.lasted(decided) > MARGIN {
            let floor = decided + self.skew - self.held.unwrap_or_default();
            verdicts.require(FOLLOWS, clock >= floor, || {
                Breach::new(
                    "behind",
                    format!("game time is {clock}, and should be at least {floor}"),
                )
            });
            verdicts.require(FOLLOWS, !self.undone, || {
                Breach::new("still held", "a step that was undone is still held")
            });
        }
    }

    fn judge_clock(&self, entry: &Entry, verdicts: &mut Verdicts) -> Time {
        let clock = entry.clock.unwrap_or(entry.at);
        verdicts.require(NEVER_BACK, clock >= self.committed, || {
            Breach::new("went back", format!("game time went from {} to {clock}", self.committed))
        });
        let ceiling = if self.leap == Leap::None {
            self.wall_max.max(entry.at + self.skew)
        } else {
            entry.at
        };
        verdicts.require(FOLLOWS, clock <= ceiling, || {
            Breach::new("ahead", format!("game time is {clock}, and should be at most {ceiling}"))
        });
        clock
    }

    fn player(&mut self, event: &PlayerEvent, entry: &Entry, verdicts: &mut Verdicts) {
        match *event {
            PlayerEvent::Updated { player, ref profile } => {
                self.commit(entry, verdicts);
                let known = self.players.entry(player).or_default();
                let print = Digest::of(profile);
                verdicts.require(
                    KEPT,
                    std::mem::replace(&mut known.profile, print) != print,
                    || {
                        Breach::new(
                            "forgotten",
                            format!("the server took player {player}'s stored profile for news"),
                        )
                        .about(Subject::Player(player))
                    },
                );
                known.recent =
                    [(profile.level, profile.snapshot.power), known.recent[0], known.recent[1]];
            }
            PlayerEvent::UpdateAcknowledged { player, level, power } => {
                let stored = self
                    .players
                    .get(&player)
                    .is_some_and(|known| known.recent.contains(&(level, power)));
                verdicts.require(KEPT, stored, || {
                    Breach::new(
                        "not committed",
                        format!("player {player} was told that power {power} is stored"),
                    )
                    .about(Subject::Player(player))
                });
            }
        }
    }
}
