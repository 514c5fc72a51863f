//! When each stage of a championship really ran, over all its zones.

use std::collections::BTreeMap;

use super::lanes::{Kind, Lane, Lanes};
use crate::events::ChampionshipEvent as Event;
use crate::events::championship::{SeasonId, Stage};
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Signup,
    Qualifier,
    Reports,
    CupRound(u16),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Seasons {
    /// The first and the last event of each phase of the latest two seasons.
    phases: BTreeMap<(SeasonId, Phase), (Time, Time)>,
    /// The season whose sign-up is open.
    signup: Option<SeasonId>,
}

impl Seasons {
    pub fn observe(&mut self, at: Time, event: &Event, lanes: &mut Lanes) {
        let mut point = |kind, text: &str| lanes.mark(Lane::Championship, kind, (at, at), text);
        match *event {
            Event::Fight(ref fight) if fight.stage == Stage::Cup => {
                self.extend(fight.contest.season, Phase::CupRound(fight.round), at);
            }
            Event::Cut { contest, .. } | Event::Seated { contest, .. } => {
                self.extend(contest.season, Phase::Qualifier, at);
            }
            Event::Released { contest, .. } => self.extend(contest.season, Phase::Reports, at),
            Event::SeasonBegan { season, .. } => {
                let previous = self.phases.keys().next_back().map_or(season, |(it, _)| *it);
                let recent = self.phases.split_off(&(previous, Phase::Signup));
                mark_all(std::mem::replace(&mut self.phases, recent), lanes);
                self.extend(season, Phase::Signup, at);
                self.signup = Some(season);
            }
            Event::SignupClosed { contest, .. } => {
                self.extend(contest.season, Phase::Signup, at);
                self.signup.take_if(|open| *open == contest.season);
            }
            Event::Champion { contest, board, player } => {
                let zone = contest.zone;
                point(Kind::Hook, &format!("{board} champion of zone {zone}: player {player}"));
            }
            Event::SeasonSkipped { ref why, .. } => point(Kind::Skipped, why),
            Event::Rescheduled { .. } => point(Kind::Edit, "season rescheduled"),
            Event::TimetableEdited { .. } => point(Kind::Edit, "timetable edited"),
            Event::Postponed { round, game, .. } => {
                point(Kind::Edit, &format!("game {game} of cup round {round} postponed"));
            }
            _ => {}
        }
    }

    pub fn finish(mut self, end: Time, lanes: &mut Lanes) {
        if let Some(season) = self.signup {
            self.extend(season, Phase::Signup, end);
        }
        mark_all(self.phases, lanes);
    }

    fn extend(&mut self, season: SeasonId, phase: Phase, at: Time) {
        self.phases.entry((season, phase)).or_insert((at, at)).1 = at;
    }
}

fn mark_all(phases: BTreeMap<(SeasonId, Phase), (Time, Time)>, lanes: &mut Lanes) {
    for ((_, phase), times) in phases {
        let text = match phase {
            Phase::Signup => "sign-up",
            Phase::Qualifier => "qualifier",
            Phase::Reports => "reports",
            Phase::CupRound(round) => &format!("cup round {round}"),
        };
        lanes.mark(Lane::Championship, Kind::Stage, times, text);
    }
}
