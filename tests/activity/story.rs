//! A calendar on a rig, with verbs that let a test read as a story.

use liveops_sim::activity::{
    ActivityCall, ActivityId, ActivityRefusal, ActivityReply, Calendar, Edit, Effect, OccurrenceId,
    RowSpec, Rules, View,
};
use liveops_sim::check::activity::ActivityCheck;
use liveops_sim::check::{Findings, Judge};
use liveops_sim::events::activity::Exchange;
use liveops_sim::events::{ActivityEvent, Entry, Event, MessageEvent, PlayerId, Profile, text};
use liveops_sim::server::Rig;
use liveops_sim::time::{Span, Time, Zone};

pub const ID: ActivityId = ActivityId(1);

pub type Outcome = Result<ActivityReply, ActivityRefusal>;

/// Open from 1 May 10:00 to 6 May.
pub fn may(kind: &str) -> RowSpec {
    RowSpec::new(1, "2027-05-01 10:00", "2027-05-06 00:00").with("type", kind)
}

pub struct Story {
    pub rig: Rig,
    pub rules: Rules,
    /// What clients were told, each with the number of entries that came before it.
    answers: Vec<(usize, Entry)>,
    keys: u32,
}

impl Story {
    pub fn at(boot: &str, row: RowSpec) -> Story {
        let rules = Rules::standard(Zone::named("Asia/Shanghai").unwrap());
        Story::with(rules.dates.zone.parse(boot).unwrap(), rules, &[row])
    }

    /// Players 1 to 3 have level 50.
    pub fn with(boot: Time, rules: Rules, rows: &[RowSpec]) -> Story {
        let (rows, own) = (rules.compile(rows).unwrap(), rules.clone());
        let mut rig =
            Rig::new(boot, move || vec![Box::new(Calendar::new(own.clone(), rows.clone()))]);
        for player in 1..=3 {
            rig.set_player(PlayerId(player), Profile { level: 50, ..Profile::default() });
        }
        Story { rig, rules, answers: Vec::new(), keys: 0 }
    }

    pub fn time(&self, text: &str) -> Time {
        self.rules.dates.zone.parse(text).unwrap()
    }

    pub fn until(&mut self, time: &str) -> &mut Story {
        self.rig.run_until(self.time(time));
        self
    }

    pub fn wait(&mut self, span: &str) -> &mut Story {
        self.rig.run_for(span.parse().unwrap());
        self
    }

    pub fn crash_for(&mut self, down: &str) -> &mut Story {
        self.rig.crash_for(down.parse().unwrap()).run_for(Span::ZERO);
        self
    }

    pub fn call(&mut self, call: ActivityCall) -> Outcome {
        let (sent, outcome) = (self.rig.now(), self.rig.call(call.clone()));
        let event = ActivityEvent::from(Exchange { sent, call, outcome: outcome.clone() });
        self.answers.push((self.rig.entries().len(), Entry::outside(self.rig.now(), event)));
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

    /// The trace, with what clients were told.
    pub fn history(&self) -> Vec<Entry> {
        let mut history = self.rig.entries().to_vec();
        self.answers.iter().rev().for_each(|(place, entry)| history.insert(*place, entry.clone()));
        history
    }

    pub fn judge(&self, history: &[Entry]) -> Findings {
        let check = ActivityCheck::new(self.rules.chain.clone(), self.rules.dates.clone());
        Judge::history(check, history, self.rig.now())
    }

    /// The history, once the invariants have passed it.
    fn judged(&self) -> Vec<Entry> {
        let history = self.history();
        assert_eq!(self.judge(&history).violations, []);
        history
    }

    /// The steps of occurrences and the names of hooks, in order.
    pub fn steps(&self) -> Vec<String> {
        let step = |Entry { event, .. }| match &event {
            Event::Activity(ActivityEvent::Hook { hook, .. }) => Some(hook.to_string()),
            _ => (event.name().strip_prefix("activity.").map(str::to_owned)).filter(|name| {
                ["started", "ended", "skipped", "reopened", "cleared"].contains(&&**name)
            }),
        };
        self.judged().into_iter().filter_map(step).collect()
    }

    /// What the wallet granted, as `PLAYER:item*count`.
    pub fn granted(&self) -> Vec<String> {
        let grant = |entry: Entry| match entry.event {
            Event::Message(MessageEvent::RewardGranted { player, items, .. }) => {
                Some(format!("{player}:{}*{}", items[0].item, items[0].count))
            }
            _ => None,
        };
        self.judged().into_iter().filter_map(grant).collect()
    }
}
