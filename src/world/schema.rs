//! The JSON Schema of scenarios, made from the types that read them.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{Harness, Phase};
use crate::input::{FaultsSection, IncidentNote, LoadSection, PlayersSection, ServerSection};
use crate::schedule::Settings;
use crate::time::Span;

impl Harness {
    /// Draft 7, which is what editors of TOML read.
    pub fn schema(&self) -> Value {
        let generator = &mut SchemaGenerator::new(SchemaSettings::draft07());
        let text = |description: &str| json!({"type": "string", "description": description});
        let map = |description: &str, values: Value| json!({"type": "object", "description": description, "additionalProperties": values});
        let mut keys = json!({
            "timezone": text("An IANA name, such as Asia/Shanghai"),
            "start": text("The server's first boot, such as 2027-03-01 00:00"),
            "duration": generator.subschema_for::<Span>(),
            "seed": {"type": ["integer", "string"], "minimum": 0},
            "include": {"type": "array", "items": text("A file whose keys fill in those left out here")},
            "schedule": generator.subschema_for::<Settings>(),
            "server": generator.subschema_for::<ServerSection>(),
            "players": generator.subschema_for::<PlayersSection>(),
            "faults": generator.subschema_for::<FaultsSection>(),
            "load": generator.subschema_for::<LoadSection>(),
            "incident": generator.subschema_for::<IncidentNote>(),
            "design": {"type": "object", "properties": {}, "additionalProperties": false},
            "swarm": map("For each key, a list of values or a range that each seed draws from", json!({"type": ["array", "object"]})),
            "thresholds": map("For each histogram or rate, conditions such as p99 < 200ms", json!(true)),
            "at": {"type": "array", "items": {
                "type": "object",
                "required": ["do"],
                "properties": {
                    "time": text("When the step happens, or begins to wait for its event"),
                    "do": text("The step, such as crash or edit; its own keys go beside this one"),
                    "on": text("Wait for a commit that carries this event"),
                    "phase": generator.subschema_for::<Phase>(),
                    "within": generator.subschema_for::<Span>(),
                },
            }},
        });
        for system in &self.systems {
            for key in system.keys() {
                match key.strip_prefix("design.") {
                    Some(name) => {
                        let description =
                            "standard, naive, or a list of the naive design's defects";
                        keys["design"]["properties"][name] =
                            json!({"type": ["string", "array"], "description": description});
                    }
                    None => {
                        keys[key] = system.schema(key, generator).map_or(json!(true), Value::from)
                    }
                }
            }
        }
        json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "A liveops scenario",
            "type": "object",
            "properties": keys,
            "additionalProperties": false,
            "definitions": generator.take_definitions(true),
        })
    }
}
