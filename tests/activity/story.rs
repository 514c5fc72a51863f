//! A rehearsal of one activity, with the verbs of its players and its operator.

use std::ops::{Deref, DerefMut};

use liveops_sim::Rehearsal;
use liveops_sim::activity::{
    ActivityCall, ActivityId, ActivityRefusal, ActivityReply, Edit, Effect, OccurrenceId, RowSpec,
    Rules, View,
};
use liveops_sim::check::activity::ActivityCheck;
use liveops_sim::check::{Findings, Judge};
use liveops_sim::events::activity::Exchange;
use liveops_sim::events::{ActivityEvent, Entry, Event, MessageEvent, PlayerId, Profile, text};
use liveops_sim::input::Document;
use liveops_sim::time::{Time, Zone};
use liveops_sim::world::Harness;

pub const ID: ActivityId = ActivityId(1);

pub type Outcome = Result<ActivityReply, ActivityRefusal>;

/// Open from 1 May 10:00 to 6 May.
pub fn may(kind: &str) -> RowSpec {
    RowSpec::new(1, "2027-05-01 10:00", "2027-05-06 00:00").with("type", kind)
}

pub struct Story {
    sim: Rehearsal,
    pub rules: Rules,
    keys: u32,
}

impl Deref for Story {
    type Target = Rehearsal;

    fn deref(&self) -> &Rehearsal {
        &self.sim
    }
}

impl DerefMut for Story {
    fn deref_mut(&mut self) -> &mut Rehearsal {
        &mut self.sim
    }
}

impl Story {
    pub fn at(boot: &str, row: RowSpec) -> Story {
        let rules = Rules::standard(Zone::named("Asia/Shanghai").unwrap());
        Story::with(rules.dates.zone.parse(boot).unwrap(), rules, &[row])
    }

    /// Players 1 to 3 have level 50.
    pub fn with(boot: Time, mut rules: Rules, rows: &[RowSpec]) -> Story {
        rules.dates.opened = Some(boot);
        let zone = rules.dates.zone.name();
        let scenario = format!("timezone = '{zone}'\nstart = '{boot}'\nduration = '1d'");
        let harness = Harness::standard().extend(rules.handlers.clone());
        let empty = Rehearsal::new(&harness, &Document::parse(&scenario).unwrap());
        let mut sim = rows.iter().fold(empty, Rehearsal::row);
        for player in 1..=3 {
            sim.rig.set_player(PlayerId(player), Profile { level: 50, ..Profile::default() });
        }
        Story { sim, rules, keys: 0 }
    }

    pub fn until(&mut self, time: &str) -> &mut Story {
        self.sim.run_until(time);
        self
    }

    pub fn wait(&mut self, span: &str) -> &mut Story {
        self.sim.run_for(span);
        self
    }

    pub fn crash_for(&mut self, down: &str) -> &mut Story {
        self.sim.crash_for(down);
        self
    }

    /// The checks are shown the answer.
    pub fn call(&mut self, call: ActivityCall) -> Outcome {
        let (sent, outcome) = (self.rig.now(), self.sim.call(call.clone()));
        self.emit(ActivityEvent::from(Exchange { sent, call, outcome: outcome.clone() }));
        outcome
    }

    pub fn edit(&mut self, edit: Edit, confirm_end: bool) -> Result<Vec<Effect>, ActivityRefusal> {
        match self.call(ActivityCall::Edit { key: "".into(), edit, confirm_end })? {
            ActivityReply::Edited { changes, .. } => {
                Ok(changes.iter().map(|it| it.effect).collect())
            }
            other => panic!("{other:?}"),
        }
    }

    pub fn set(&mut self, column: &str, cell: &str) -> Result<Vec<Effect>, ActivityRefusal> {
        self.edit(Edit::cell(1, column, cell), false)
    }

    pub fn act(&mut self, player: u64, amount: u64) -> Outcome {
        self.keys += 1;
        let (player, key) = (PlayerId(player), text!("{}", self.keys));
        self.call(ActivityCall::Act { player, activity: ID, key, action: "".into(), amount })
    }

    pub fn recharge(&mut self, order: &str, amount: u64, paid: &str) -> Outcome {
        let (player, paid) = (PlayerId(1), self.time(paid));
        self.call(ActivityCall::Recharge { player, order: order.into(), amount, paid })
    }

    pub fn views(&mut self, player: u64) -> Vec<View> {
        match self.call(ActivityCall::View { player: PlayerId(player), activity: ID }) {
            Ok(ActivityReply::View { occurrences, .. }) => occurrences,
            _ => Vec::new(),
        }
    }

    /// Player 1's score in each occurrence on show.
    pub fn scores(&mut self) -> Vec<u64> {
        self.views(1).iter().map(|view| view.tally.score).collect()
    }

    /// Claims from the latest occurrence.
    pub fn claim(&mut self, player: u64, reward: &str) -> Outcome {
        let occurrence =
            self.views(player).last().map_or(OccurrenceId(0), |it| it.tally.occurrence);
        let (player, reward) = (PlayerId(player), reward.into());
        self.call(ActivityCall::Claim { player, activity: ID, occurrence, reward })
    }

    /// Judges a trace that a test has cut or falsified.
    pub fn judge(&self, history: &[Entry]) -> Findings {
        let check = ActivityCheck::new(self.rules.chain.clone(), self.rules.dates.clone());
        Judge::history(check, history, self.rig.now())
    }

    /// The activity's events, once the invariants have passed them.
    pub fn steps(&self) -> Vec<String> {
        self.assert_holds().activity_events().into_iter().map(String::from).collect()
    }

    /// What the wallet granted, as `PLAYER:item*count`.
    pub fn granted(&self) -> Vec<String> {
        let grant = |entry: Entry| match entry.event {
            Event::Message(MessageEvent::RewardGranted { player, items, .. }) => {
                Some(format!("{player}:{}*{}", items[0].item, items[0].count))
            }
            _ => None,
        };
        self.assert_holds().trace().into_iter().filter_map(grant).collect()
    }
}
