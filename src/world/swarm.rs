//! Swarm testing: each seed gets its own sizes, knobs and subset of the fault kinds, because a bug
//! that one fault exposes is often masked by another.

use serde::Deserialize;
use toml::{Table, Value};

use crate::input::{Document, Problem, decode};
use crate::random::{Random, Seed};

/// `{ from = 5, to = 300 }`: a whole number, with each order of magnitude equally likely.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    from: u32,
    to: u32,
}

/// Sets each key that `[swarm]` lists, unless `--set` did, and returns the settings.
pub(super) fn draw_knobs(document: &mut Document, seed: Seed) -> Result<Table, Problem> {
    let mut knobs = Table::new();
    let listed: Table = document.read("swarm")?.unwrap_or_default();
    for (key, choices) in listed {
        let here = format!("swarm.\"{key}\"");
        let mut dice = seed.named("swarm").named(&key).dice();
        let value = match choices {
            Value::Array(choices) => dice.pick(&choices).cloned(),
            range @ Value::Table(_) => {
                let Range { from, to } = decode(range).map_err(|problem| problem.inside(&here))?;
                let drawn = || dice.log_uniform(u64::from(from) + 1, u64::from(to) + 1) as i64 - 1;
                (from <= to).then(drawn).map(Value::Integer)
            }
            _ => None,
        };
        let value = value.ok_or_else(|| {
            Problem::at(here, "gives nothing to choose from")
                .help("write a list of values, or a range such as { from = 5, to = 300 }")
        })?;
        if !document.is_assigned(&key) {
            document.set(&key, value.clone())?;
            knobs.insert(key, value);
        }
    }
    Ok(knobs)
}

/// The factor on a fault kind's rate: off for half of the seeds, and sometimes much higher.
pub(super) fn intensity(document: &Document, seed: Seed, kind: &str) -> f64 {
    if document.get("swarm").is_none() || document.is_assigned(&format!("faults.{kind}")) {
        return 1.0;
    }
    let factors = [0.0, 0.0, 0.0, 0.0, 0.5, 1.0, 1.0, 4.0];
    *seed.named("intensity").named(kind).dice().pick(&factors).expect("there are factors")
}
