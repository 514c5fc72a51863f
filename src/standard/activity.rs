//! Wires the activity system into a run.

use schemars::{Schema, SchemaGenerator, json_schema};

use crate::activity::{Calendar, Handler, Handlers, RowSpec, Rows, Rules};
use crate::check::activity::ActivityCheck;
use crate::input::{Design, Document, InputError, Scenario, activities, table};
use crate::world::activity::Flaky;
use crate::world::{self, Harness, Setup, System};

/// The defects of the naive scheduler.
const DEFECTS: [&str; 7] = ["A1", "A2", "A3", "A4", "A5", "A6", "A7"];

pub(super) struct Activities;

impl System for Activities {
    fn keys(&self) -> &'static [&'static str] {
        &["activities", "activity", "design.scheduler"]
    }

    fn install(&self, scenario: &Scenario, setup: &mut Setup) -> Result<(), InputError> {
        setup.costs(&["list", "view", "act", "recharge", "claim", "edit", "preview", "mail"]);
        let rules = rules(scenario, setup.extension());
        let (rows, notices) = activities::read(scenario, &rules)?;
        let rows: Rows = rows.into_iter().collect();
        for notice in notices {
            setup.notice(notice);
        }
        world::activity::install(&rules, &rows, scenario, setup);
        let check = ActivityCheck::new(scenario.chain.clone(), scenario.dates.clone());
        let has_own_handlers = setup.extension::<Handlers>().is_some();
        setup.check(if has_own_handlers { check } else { check.with_built_in_handlers() });
        match scenario.design("design.scheduler", &DEFECTS)? {
            Design::Standard => setup.part(move || Calendar::new(rules.clone(), rows.clone())),
            #[cfg(feature = "sim")]
            Design::Naive(defects) => setup.part(move || {
                crate::sim::naive::scheduler::Scheduler::new(rules.clone(), rows.clone(), &defects)
            }),
            #[cfg(not(feature = "sim"))]
            Design::Naive(_) => {
                let cause = "the naive design needs the feature `sim`";
                return Err(crate::input::Problem::at("design.scheduler", cause).into());
            }
        };
        Ok(())
    }

    fn inline(
        &self,
        scenario: &Scenario,
        setup: &Setup,
        document: &mut Document,
    ) -> Result<(), InputError> {
        if document.remove("activities").is_some() {
            let (rows, _) = activities::read(scenario, &rules(scenario, setup.extension()))?;
            let tables: Vec<_> = rows.iter().map(|row| activities::to_table(row.spec())).collect();
            document.set("activity", tables)?;
        }
        let steps: Vec<toml::Table> = scenario.section("at")?.unwrap_or_default();
        for (index, mut step) in steps.into_iter().enumerate() {
            let is_reload = step.get("do").and_then(toml::Value::as_str) == Some("reload");
            if let (true, Some(toml::Value::String(file))) = (is_reload, step.remove("file")) {
                let specs =
                    table::read(&scenario.path(file), &rules(scenario, setup.extension()))?.specs();
                step.insert(
                    "rows".into(),
                    specs.iter().map(activities::to_table).collect::<Vec<_>>().into(),
                );
                document.set(&format!("at.{index}"), step)?;
            }
        }
        Ok(())
    }

    fn schema(&self, key: &str, _: &mut SchemaGenerator) -> Option<Schema> {
        Some(match key {
            "activities" => {
                json_schema!({"type": "string", "description": "A CSV, TSV or xlsx table"})
            }
            _ => {
                json_schema!({"type": "array", "items": {"type": "object", "required": ["id", "start", "end"]}})
            }
        })
    }

    fn shrinkable(&self) -> &'static [&'static str] {
        &["activity"]
    }
}

/// A live server is strict about types, and has no use for a handler that fails on purpose.
fn rules(scenario: &Scenario, handlers: Option<&Handlers>) -> Rules {
    let mut handlers = handlers.cloned().unwrap_or_default();
    if !handlers.is_strict() && !handlers.knows("flaky") {
        handlers = handlers.with("flaky", Flaky);
    }
    Rules { chain: scenario.chain.clone(), dates: scenario.dates.clone(), handlers }
}

impl Harness {
    /// Lets rows whose `type` is `name` use a handler.
    #[must_use]
    pub fn handler(self, name: &str, handler: impl Handler) -> Harness {
        let handlers = self.extension::<Handlers>().cloned().unwrap_or_default();
        self.extend(handlers.with(name, handler))
    }

    /// The scenario's rows, read afresh from its table file.
    pub(crate) fn table(&self, document: &Document) -> Result<Vec<RowSpec>, InputError> {
        let read = || {
            let scenario = self.scenario(document)?;
            let (rows, _) = activities::read(&scenario, &rules(&scenario, self.extension()))?;
            Ok(rows.iter().map(|row| row.spec().clone()).collect())
        };
        read().map_err(|error| document.locate(error))
    }
}
