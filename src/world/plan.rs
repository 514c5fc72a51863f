//! The plan: every fault and edit of a run, written out before it starts.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::ServerFault;
use crate::events::{FaultEvent, Text};
use crate::input::{Problem, Scenario, decode};
use crate::machine::Request;
use crate::time::{Span, Time, Zone};

/// Things that `[[at]]` can `do`: an enum with `#[serde(rename_all = "snake_case",
/// deny_unknown_fields)]`, whose variants have named fields. A variant's name is the verb.
pub trait Verbs: Serialize + DeserializeOwned + strum::VariantNames {}

impl<V: Serialize + DeserializeOwned + strum::VariantNames> Verbs for V {}

/// What a step does when its time comes.
#[derive(Clone, Debug)]
pub enum Action {
    Server(ServerFault),
    /// The operator sends this until it is answered.
    Call(Request),
    /// Shown to every behaviour and model. Its harm is over after `lasts`.
    World {
        instruction: Arc<dyn Any + Send + Sync>,
        lasts: Span,
    },
}

impl Action {
    pub fn world(instruction: impl Any + Send + Sync, lasts: Span) -> Action {
        Action::World { instruction: Arc::new(instruction), lasts }
    }

    pub fn lasts(&self) -> Span {
        match self {
            Action::Server(fault) => fault.lasts(),
            Action::Call(_) => Span::ZERO,
            Action::World { lasts, .. } => *lasts,
        }
    }
}

/// A point in the life of a commit.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    BeforeDurable,
    #[default]
    BeforeAck,
    /// The server knows that it committed, and the outbox has not been read.
    BeforeDelivery,
}

/// A phase of the first commit, from the step's time on, that carries a named event.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub event: Text,
    pub phase: Phase,
    /// If no such commit comes this soon, the step is dropped.
    pub within: Option<Span>,
}

/// One `[[at]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub time: Time,
    pub moment: Option<Moment>,
    pub verb: Text,
    pub arguments: Table,
}

impl Step {
    pub fn new(time: Time, verb: &impl Verbs) -> Step {
        let tagged = match Value::try_from(verb) {
            Ok(Value::Table(tagged)) => tagged.into_iter().next(),
            _ => None,
        };
        let Some((verb, Value::Table(arguments))) = tagged else {
            panic!("a verb is an enum variant with named fields that TOML can hold");
        };
        Step { time, moment: None, verb: verb.into(), arguments }
    }

    /// A problem's key is relative to the table.
    pub(super) fn read(mut table: Table, scenario: &Scenario) -> Result<Step, Problem> {
        fn take<T: DeserializeOwned>(table: &mut Table, key: &str) -> Result<Option<T>, Problem> {
            table
                .remove(key)
                .map(|value| decode(value).map_err(|problem| problem.inside(key)))
                .transpose()
        }
        let missing = |key: &str, example: &str| {
            Problem::at("", format!("`{key}` is missing"))
                .help(format!("add a line such as `{key} = \"{example}\"`"))
        };
        let verb: Text = take(&mut table, "do")?.ok_or_else(|| missing("do", "crash"))?;
        let (phase, within) = (take(&mut table, "phase")?, take(&mut table, "within")?);
        let moment = match take(&mut table, "on")? {
            Some(event) => Some(Moment { event, phase: phase.unwrap_or_default(), within }),
            None if phase.is_some() || within.is_some() => {
                return Err(missing("on", "reward.sent"));
            }
            None => None,
        };
        let time = match take::<String>(&mut table, "time")? {
            Some(text) => scenario.time("time", &text)?,
            None if moment.is_some() => scenario.start,
            None => return Err(missing("time", &scenario.zone.show(scenario.start))),
        };
        if time < scenario.start {
            let help = format!("the run starts at {}", scenario.zone.show(scenario.start));
            return Err(Problem::at("time", "is before the start").help(help));
        }
        Ok(Step { time, moment, verb, arguments: table })
    }

    /// The `[[at]]` table that reads back as this step.
    pub fn to_table(&self, zone: &Zone) -> Table {
        let mut table = Table::new();
        table.insert("time".into(), zone.spell(self.time).into());
        if let Some(moment) = &self.moment {
            table.insert("on".into(), moment.event.as_str().into());
            table.insert("phase".into(), Value::try_from(moment.phase).expect("a phase is a word"));
            table.extend(
                moment.within.map(|within| ("within".to_owned(), within.to_string().into())),
            );
        }
        table.insert("do".into(), self.verb.as_str().into());
        table.extend(self.arguments.clone());
        table
    }

    /// The event that says this step, the plan's `index`th, was carried out.
    pub fn injected(&self, index: usize, lasts: Span) -> FaultEvent {
        // In name order, since saving a step as TOML can reorder its keys.
        let arguments =
            BTreeMap::from_iter(&self.arguments).into_iter().map(|(key, value)| match value {
                Value::String(text) => format!("{key} {text}"),
                value => format!("{key} {value}"),
            });
        let moment = self.moment.iter().map(|Moment { event, phase, .. }| match phase {
            Phase::BeforeDurable => format!("before a commit of {event} was durable"),
            Phase::BeforeAck => format!("between a commit of {event} and its acknowledgement"),
            Phase::BeforeDelivery => format!("between a commit of {event} and its delivery"),
        });
        let detail = arguments.chain(moment).collect::<Vec<_>>().join(", ").into();
        FaultEvent::Injected { step: index as u32, verb: self.verb.clone(), detail, lasts }
    }
}

/// The scripted steps and those drawn from the seed, in time order, each with its action.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub steps: Vec<(Step, Action)>,
    /// The keys that `[swarm]` set for this seed.
    pub knobs: Table,
}
