//! What is wrong with an input, where, and what to do about it.

use std::fmt;

/// A message may quote its input, which may be a whole file on one line.
const SHOWN_BYTES_MAX: usize = 4_096;

/// One mistake in an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// A file and a position in it, once known.
    pub place: Option<String>,
    /// The scenario key, such as `players.count` or `at[2].time`.
    pub key: String,
    pub cause: String,
    pub help: Option<String>,
}

impl Problem {
    /// A mistake at a scenario key. Its file and line are looked up when it is reported.
    pub fn at(key: impl Into<String>, cause: impl ToString) -> Problem {
        Problem { place: None, key: key.into(), cause: cause.to_string(), help: None }
    }

    /// A mistake in another file, at a place such as `activities.csv:7`.
    pub fn in_file(place: impl ToString, cause: impl ToString) -> Problem {
        Problem { place: Some(place.to_string()), ..Problem::at("", cause) }
    }

    #[must_use]
    pub fn help(mut self, help: impl ToString) -> Problem {
        self.help = Some(help.to_string());
        self
    }

    /// Suggests the choice nearest to what was `given`, or lists them all.
    #[must_use]
    pub fn suggest<'a>(self, given: &str, choices: impl IntoIterator<Item = &'a str>) -> Problem {
        let choices: Vec<&str> = choices.into_iter().collect();
        let given: String = given.chars().take(64).flat_map(char::to_lowercase).collect();
        let likeness = |choice: &str| strsim::jaro_winkler(&given, &choice.to_lowercase());
        match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) if likeness(nearest) > 0.75 => {
                self.help(format!("did you mean `{nearest}`?"))
            }
            Some(_) => self.help(format!("use one of: {}", choices.join(", "))),
            None => self,
        }
    }

    /// The same mistake, with its key taken to be inside `parent`.
    #[must_use]
    pub fn inside(mut self, parent: &str) -> Problem {
        let dot = if parent.is_empty() || self.key.is_empty() || self.key.starts_with('[') {
            ""
        } else {
            "."
        };
        self.key = format!("{parent}{dot}{}", self.key);
        self
    }

    /// Refuses a value outside its stated range.
    pub fn unless_within<T: PartialOrd + fmt::Display>(
        key: &str,
        value: T,
        limits: std::ops::RangeInclusive<T>,
    ) -> Result<(), Problem> {
        if limits.contains(&value) {
            return Ok(());
        }
        let help = format!("the limits are {} and {}", limits.start(), limits.end());
        Err(Problem::at(key, format!("{value} is out of range")).help(help))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for context in [self.place.as_deref().unwrap_or(""), &self.key] {
            if !context.is_empty() {
                write!(formatter, "{}: ", brief(context))?;
            }
        }
        formatter.write_str(&brief(&self.cause))?;
        self.help.iter().try_for_each(|help| write!(formatter, "\n  help: {}", printable(help)))
    }
}

/// Printable text, without its middle if it is too long to read.
fn brief(text: &str) -> String {
    if text.len() <= SHOWN_BYTES_MAX {
        return printable(text);
    }
    let head = &text[..text.floor_char_boundary(SHOWN_BYTES_MAX / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - SHOWN_BYTES_MAX / 2)..];
    format!("{} [...] {}", printable(head), printable(tail))
}

/// Text from a file, with control characters escaped so that it cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Every mistake found in an input.
#[derive(Clone, PartialEq, Eq)]
pub struct InputError(pub Vec<Problem>);

impl From<Problem> for InputError {
    fn from(problem: Problem) -> InputError {
        InputError(vec![problem])
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problems: Vec<String> = self.0.iter().map(Problem::to_string).collect();
        formatter.write_str(&problems.join("\n"))
    }
}

// So that `unwrap` in a test prints the message and not the structure.
impl fmt::Debug for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for InputError {}
