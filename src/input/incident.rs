//! An incident file: a scenario that stands alone, with its plan written out and a note of how it failed.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::{Document, Problem};

/// The version of incident files.
pub const INCIDENT_FORMAT: u32 = 1;

/// `[incident]`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IncidentNote {
    pub format: u32,
    pub invariant: String,
    pub cause: String,
    pub message: String,
    /// The digest of a replay by the build that saved the file.
    pub digest: String,
}

impl IncidentNote {
    /// `None` for a plain scenario. A file of a later format is refused.
    pub fn read(document: &Document) -> Result<Option<IncidentNote>, Problem> {
        if let Some(format) =
            document.read::<u32>("incident.format")?.filter(|format| *format > INCIDENT_FORMAT)
        {
            let cause = format!(
                "format {format} is newer than this build reads, which is {INCIDENT_FORMAT}"
            );
            return Err(Problem::at("incident.format", cause).help("upgrade liveops"));
        }
        document.read("incident")
    }

    /// The text of the incident file for `scenario`.
    pub fn file_text(&self, scenario: &Document) -> String {
        let mut keys = Table::new();
        keys.insert("incident".into(), Value::try_from(self).expect("a note is plain data"));
        keys.extend(scenario.keys().clone().into_iter().filter(|(key, _)| key != "incident"));
        format!(
            "# An incident. The `replay` command of the program that saved it runs it again.\n{keys}"
        )
    }
}
