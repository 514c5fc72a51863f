//! What the systems put into one run.

use std::any::Any;

use toml::{Table, Value};

use super::extensions::Extensions;
use super::{Action, Behaviour, Draft, Model, Moment, Plan, Step, Verbs, swarm};
use crate::check::Check;
use crate::events::Event;
use crate::input::{FaultProfile, Problem, Scenario, decode};
use crate::machine::{AnyPart, Part};
use crate::random::{Random, Seed};
use crate::time::Time;

const STEPS_MAX: f64 = 1_000_000.0;

pub(super) type PartFactory = Box<dyn Fn() -> Box<dyn AnyPart> + Send + Sync>;

type ReadVerb = Box<dyn Fn(&Step, &Scenario) -> Result<Action, Problem>>;

/// How many faults of a kind a profile draws in a day, on average.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    pub mild: f64,
    pub harsh: f64,
}

struct FaultKind {
    name: &'static str,
    rates: Rates,
    draw: Box<dyn Fn(&mut Draft<'_>)>,
}

/// Gathers the parts, behaviours, checks and faults of a run. See [`System`](super::System).
pub struct Setup {
    seed: Seed,
    secret: [u8; 32],
    extensions: Extensions,
    pub(super) parts: Vec<PartFactory>,
    pub(super) behaviours: Vec<(&'static str, Box<dyn Behaviour>)>,
    pub(super) models: Vec<Box<dyn Model>>,
    pub(super) checks: Vec<Box<dyn Check>>,
    pub(super) notices: Vec<String>,
    verbs: Vec<(&'static [&'static str], ReadVerb)>,
    faults: Vec<FaultKind>,
    edges: Vec<Time>,
    moments: Vec<&'static str>,
    costs: Vec<&'static str>,
}

impl Setup {
    pub(super) fn new(seed: Seed, secret: [u8; 32], extensions: Extensions) -> Setup {
        Setup {
            seed,
            secret,
            extensions,
            parts: Vec::new(),
            behaviours: Vec::new(),
            models: Vec::new(),
            checks: Vec::new(),
            notices: Vec::new(),
            verbs: Vec::new(),
            faults: Vec::new(),
            edges: Vec::new(),
            moments: Vec::new(),
            costs: Vec::new(),
        }
    }

    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// A key for draws that players must not predict. In a simulation it comes from the seed.
    pub fn secret(&self) -> [u8; 32] {
        self.secret
    }

    /// The harness's `T`, if [`Harness::extend`](super::Harness::extend) gave it one.
    pub fn extension<T: Any>(&self) -> Option<&T> {
        self.extensions.get()
    }

    /// Hosts a part on the server. `build` is called at every boot.
    pub fn part<P: Part>(&mut self, build: impl Fn() -> P + Send + Sync + 'static) -> &mut Setup {
        self.parts.push(Box::new(move || Box::new(build())));
        self
    }

    /// The name keys the behaviour's random draws.
    pub fn behaviour(
        &mut self,
        name: &'static str,
        behaviour: impl Behaviour + 'static,
    ) -> &mut Setup {
        self.behaviours.push((name, Box::new(behaviour)));
        self
    }

    pub fn model(&mut self, model: impl Model + 'static) -> &mut Setup {
        self.models.push(Box::new(model));
        self
    }

    pub fn check(&mut self, check: impl Check + 'static) -> &mut Setup {
        self.checks.push(Box::new(check));
        self
    }

    /// Tells the user something that is not an error.
    pub fn notice(&mut self, notice: impl ToString) -> &mut Setup {
        self.notices.push(notice.to_string());
        self
    }

    /// Lets `[[at]]` do `V`'s verbs. A problem's key is relative to the `[[at]]` table.
    pub fn verbs<V: Verbs>(
        &mut self,
        action: impl Fn(V, &Scenario) -> Result<Action, Problem> + 'static,
    ) -> &mut Setup {
        let read = move |step: &Step, scenario: &Scenario| {
            let tagged =
                Table::from_iter([(step.verb.to_string(), Value::Table(step.arguments.clone()))]);
            let verb = decode(Value::Table(tagged)).map_err(|mut problem| {
                let inner = problem.key.strip_prefix(step.verb.as_str()).unwrap_or(&problem.key);
                problem.key = inner.trim_start_matches('.').to_owned();
                problem
            })?;
            action(verb, scenario)
        };
        self.verbs.push((V::VARIANTS, Box::new(read)));
        self
    }

    /// Adds a kind of fault, which is also a key of `[faults]`. `draw` plans one of it.
    pub fn fault(
        &mut self,
        name: &'static str,
        rates: Rates,
        draw: impl Fn(&mut Draft<'_>) + 'static,
    ) -> &mut Setup {
        self.faults.push(FaultKind { name, rates, draw: Box::new(draw) });
        self
    }

    /// Times at which something opens, closes or is due. Faults favour them.
    pub fn edges(&mut self, times: impl IntoIterator<Item = Time>) -> &mut Setup {
        self.edges.extend(times);
        self
    }

    /// Names of events around whose commits the server should be crashed. A step can wait
    /// `on` an event of your own only if it is named here.
    pub fn moments(&mut self, events: &[&'static str]) -> &mut Setup {
        self.moments.extend(events);
        self
    }

    /// Kinds of request and of work, which become keys of `[server.service]`.
    pub fn costs(&mut self, kinds: &[&'static str]) -> &mut Setup {
        self.costs.extend(kinds);
        self
    }

    /// Expands the seed and the script into a plan.
    pub(super) fn plan(&mut self, scenario: &Scenario, knobs: Table) -> Result<Plan, Problem> {
        let mut steps = Vec::new();
        let script: Vec<Table> = scenario.section("at")?.unwrap_or_default();
        for (index, table) in script.into_iter().enumerate() {
            let step =
                Step::read(table, scenario).and_then(|step| self.with_action(step, scenario));
            steps.push(step.map_err(|problem| problem.inside(&format!("at[{index}]")))?);
        }
        for (index, (step, action)) in steps.iter().enumerate() {
            if step.time >= scenario.end {
                self.notice(format!(
                    "at[{index}] is after the end, {}, and does not happen",
                    scenario.zone.show(scenario.end)
                ));
            } else if matches!(action, Action::Server(_))
                && step.time + action.lasts() >= scenario.end
            {
                self.notice(format!(
                    "at[{index}] lasts to the end, so what it holds up is not judged"
                ));
            }
        }
        let costs = || self.costs.iter().copied();
        if let Some(unknown) =
            scenario.server.service.keys().find(|key| !costs().any(|kind| kind == *key))
        {
            return Err(Problem::at(format!("server.service.{unknown}"), "unknown key")
                .suggest(unknown, costs()));
        }
        for step in self.draw(scenario)? {
            let step = self.with_action(step, scenario);
            steps.push(step.unwrap_or_else(|problem| panic!("a drawn step is invalid: {problem}")));
        }
        steps.sort_by_key(|(step, _)| step.time);
        Ok(Plan { steps, knobs })
    }

    fn with_action(&self, step: Step, scenario: &Scenario) -> Result<(Step, Action), Problem> {
        let Some((_, read)) =
            self.verbs.iter().find(|(names, _)| names.contains(&step.verb.as_str()))
        else {
            let known = self.verbs.iter().flat_map(|(names, _)| names.iter().copied());
            return Err(Problem::at("do", format!("unknown step `{}`", step.verb))
                .suggest(&step.verb, known));
        };
        let events = || self.moments.iter().copied().chain(Event::names());
        if let Some(Moment { event, .. }) = &step.moment
            && !events().any(|name| name == event)
        {
            return Err(
                Problem::at("on", format!("unknown event `{event}`")).suggest(event, events())
            );
        }
        read(&step, scenario).map(|action| (step, action))
    }

    fn draw(&mut self, scenario: &Scenario) -> Result<Vec<Step>, Problem> {
        let names = || self.faults.iter().map(|kind| kind.name);
        if let Some(unknown) =
            scenario.faults.rates.keys().find(|key| !names().any(|name| name == *key))
        {
            let known = ["profile", "quiet"].into_iter().chain(names());
            return Err(
                Problem::at(format!("faults.{unknown}"), "unknown key").suggest(unknown, known)
            );
        }
        self.edges.retain(|edge| (scenario.start..=scenario.calm()).contains(edge));
        self.edges.sort_unstable();
        self.edges.dedup();

        let days = (scenario.calm() - scenario.start).secs_f64() / 86_400.0;
        let mut steps = Vec::new();
        for kind in &self.faults {
            let key = format!("faults.{}", kind.name);
            let rate = scenario.section(&key)?.unwrap_or(match scenario.faults.profile {
                FaultProfile::None => 0.0,
                FaultProfile::Mild => kind.rates.mild,
                FaultProfile::Harsh => kind.rates.harsh,
            });
            if !(0.0..=STEPS_MAX - steps.len() as f64).contains(&(rate * days)) {
                let help =
                    format!("a rate is faults a day, and a plan holds at most {STEPS_MAX} steps");
                return Err(Problem::at(key, format!("{rate} is out of range")).help(help));
            }
            let seed = self.seed.named("plan").named(kind.name);
            let count = rate * days * swarm::intensity(&scenario.document, self.seed, kind.name)
                + seed.dice().unit();
            for number in 0..count as u64 {
                let random = seed.with(number).stream();
                (kind.draw)(&mut Draft {
                    scenario,
                    random,
                    edges: &self.edges,
                    moments: &self.moments,
                    steps: &mut steps,
                });
            }
        }
        Ok(steps)
    }
}
