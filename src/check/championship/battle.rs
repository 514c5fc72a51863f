//! Judges the built-in battles by their stated odds, and reports by the shape of their bouts.

use smallvec::SmallVec;

use crate::check::{Breach, Check, End, Invariant, Needs, Strands, Verdicts};
use crate::events::championship::{Answer, Bout, Fought, Report};
use crate::events::{ChampionshipEvent, Entry, Event, PlayerEvent, PlayerId};
use crate::lookup::Lookup;

const ODDS: Invariant = Invariant::new(
    "championship.odds",
    Needs::Truth,
    "fights end as often in each way as the battle's odds say",
);
const BOUTS: Invariant = Invariant::new(
    "championship.bouts",
    Needs::Clients,
    "a report has the battle's version, and bouts that leave exactly one side or neither standing",
);

const DRAW_SHARE: f64 = 1.0 / 64.0;
const ATTEMPTS: u32 = 3;
/// A report keeps this many bouts.
const BOUTS_SHOWN_MAX: usize = 15;
/// By Hoeffding's bound, a right battle fails a count less than twice in e^this runs.
const SURPRISE_MAX: f64 = 25.0;

/// Judges the battles `rated` and `teams`.
pub struct BattleCheck {
    /// Each player's teams, as shares of the whole power. `None` for a single bout.
    line_ups: Option<Lookup<PlayerId, SmallVec<[f32; 4]>>>,
    /// Somebody's number of teams has changed, so a snapshot may differ from the line-up here.
    reshuffled: bool,
    flagged_share: f64,
    counts: [Count; 4],
}

/// How often something happened, against how often it should have.
#[derive(Clone, Copy, Default)]
struct Count {
    seen: f64,
    expected: f64,
    trials: f64,
}

const COUNTED: [&str; 4] = ["flagged", "drawn", "won by the first mover", "won by the stronger"];

impl Count {
    fn add(&mut self, happened: bool, chance: f64) {
        self.seen += f64::from(u8::from(happened));
        self.expected += chance;
        self.trials += 1.0;
    }

    fn is_plausible(self) -> bool {
        let surprise = |seen: f64, expected: f64| {
            if seen > 0.0 { seen * libm::log(seen / expected.max(0.0)) } else { 0.0 }
        };
        surprise(self.seen, self.expected)
            + surprise(self.trials - self.seen, self.trials - self.expected)
            <= SURPRISE_MAX
    }
}

/// The chances that a fight goes to the first side and to the second, with these teams left.
fn chances(first: &[f64], second: &[f64]) -> [f64; 2] {
    let ([ours, our_rest @ ..], [theirs, their_rest @ ..]) = (first, second) else {
        return [first, second].map(|side| if side.is_empty() { 0.0 } else { 1.0 });
    };
    let total = ours * ours + theirs * theirs;
    let decided = if total > 0.0 { (1.0 - DRAW_SHARE) / total } else { 0.0 };
    let (win, loss) = (decided * ours * ours, decided * theirs * theirs);
    let [won, lost, drawn] =
        [chances(first, their_rest), chances(our_rest, second), chances(our_rest, their_rest)];
    [0, 1].map(|side| win * won[side] + loss * lost[side] + (1.0 - win - loss) * drawn[side])
}

impl BattleCheck {
    /// Each attempt at a fight fails with the chance `failure_share`.
    pub fn new(has_teams: bool, failure_share: f64) -> BattleCheck {
        BattleCheck {
            line_ups: has_teams.then(Lookup::default),
            flagged_share: (0..ATTEMPTS).map(|_| failure_share).product(),
            reshuffled: false,
            counts: Default::default(),
        }
    }

    fn shares(&self, player: PlayerId) -> &[f32] {
        let line_up = self.line_ups.as_ref().and_then(|all| all.get(&player));
        line_up.filter(|teams| !teams.is_empty()).map_or(&[1.0], |teams| teams)
    }

    fn count(&mut self, fight: &Fought) {
        let [a, b] = [(fight.a, fight.a_power), (fight.b, fight.b_power)].map(|(player, power)| {
            let team = |share: &f32| f64::from(*share) * f64::from(power);
            self.shares(player).iter().map(team).collect::<SmallVec<[f64; 4]>>()
        });
        let [flagged, drawn, by_first, by_stronger] = &mut self.counts;
        flagged.add(fight.bout.is_none(), self.flagged_share);
        let Some(bout) = fight.bout else { return };
        let [first, second] = chances(&a, &b);
        drawn.add(bout == Bout::Draw, 1.0 - first - second);
        by_first.add(bout == Bout::First, first);
        match fight.a_power >= fight.b_power {
            true => by_stronger.add(bout == Bout::First, first),
            false => by_stronger.add(bout == Bout::Second, second),
        }
    }

    fn has_sound_bouts(&self, report: &Report) -> bool {
        let (mut first, mut second) = (self.shares(report.a).len(), self.shares(report.b).len());
        if report.flagged || first + second > BOUTS_SHOWN_MAX {
            return true;
        }
        let mut bouts = report.bouts.iter().copied();
        let mut last = None;
        while first > 0 && second > 0 {
            let Some(bout) = bouts.next() else { return false };
            first -= usize::from(bout != Bout::First);
            second -= usize::from(bout != Bout::Second);
            last = Some(bout);
        }
        let standing =
            [(first, Bout::First), (second, Bout::Second)].into_iter().find(|it| it.0 > 0);
        let walkover = standing.filter(|_| last == Some(Bout::Draw)).map(|(_, side)| side);
        bouts.eq(walkover)
    }
}

impl Check for BattleCheck {
    fn invariants(&self) -> &'static [Invariant] {
        &[ODDS, BOUTS]
    }

    fn reads(&self) -> Strands {
        Strands::Game
    }

    fn heeds(&self, event: &Event) -> bool {
        matches!(event, Event::Championship(_) | Event::Player(_))
    }

    fn observe(&mut self, entry: &Entry, verdicts: &mut Verdicts) {
        match &entry.event {
            _ if self.reshuffled => {}
            Event::Championship(ChampionshipEvent::Fight(fight)) => self.count(fight),
            Event::Championship(ChampionshipEvent::Answered { answer, .. }) => {
                let Answer::Reports { reports, .. } = &**answer else { return };
                for report in reports {
                    let sound = report.rules_version == 1 && self.has_sound_bouts(report);
                    verdicts.require(BOUTS, sound, || {
                        Breach::new(
                            "impossible report",
                            format!("the battle cannot give {report:?}"),
                        )
                    });
                }
            }
            Event::Player(PlayerEvent::Updated { player, profile }) => {
                if let Some(line_ups) = &mut self.line_ups {
                    let share = |team: &u32| *team as f32 / profile.snapshot.power.max(1) as f32;
                    let teams = &profile.snapshot.stats;
                    let before = line_ups.insert(*player, teams.iter().map(share).collect());
                    self.reshuffled = before.is_some_and(|before| before.len() != teams.len());
                }
            }
            _ => {}
        }
    }

    fn finish(&mut self, _: &End, verdicts: &mut Verdicts) {
        let judged =
            COUNTED.into_iter().zip(self.counts).filter(|(_, it)| it.seen + it.expected > 0.0);
        for (what, count) in judged {
            verdicts.require(ODDS, count.is_plausible(), || {
                let Count { seen, expected, .. } = count;
                Breach::new(
                    what,
                    format!("{seen} fights were {what}, and the odds give {expected:.0}"),
                )
            });
        }
    }
}
