//! TOML values as Rust types, with Serde's errors put into plain words.

use serde::de::DeserializeOwned;
use toml::Value;

use super::Problem;

/// Reads a value as a `T`. The problem's key is relative to the value.
pub fn decode<T: DeserializeOwned>(value: Value) -> Result<T, Problem> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let key = path.trim_start_matches('.');
        let message = error.inner().message();
        // Serde quotes the unknown name, and then each name that it knows, in backticks.
        let mut names = message.split('`').skip(1).step_by(2);
        match (message.split(" `").next(), names.next()) {
            (Some("unknown field"), Some(given)) => {
                let key = if key.is_empty() { given } else { key };
                Problem::at(key, "unknown key").suggest(given, names)
            }
            (Some("unknown variant"), Some(given)) => {
                Problem::at(key, format!("unknown value `{given}`")).suggest(given, names)
            }
            (Some("missing field"), Some(name)) => {
                Problem::at(key, format!("`{name}` is missing")).help(format!("add `{name} = ...`"))
            }
            _ => Problem::at(key, in_plain_words(message)),
        }
    })
}

fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.to_owned();
    };
    let expected = match expected {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" => "a whole number from 0 to 4294967295",
        "u64" | "usize" => "a whole number, 0 or more",
        "f64" => "a number",
        "a string" => "text in quotes",
        other if other.starts_with("struct ") => "a section of keys",
        other => other,
    };
    format!("{found}; write {expected}")
}
