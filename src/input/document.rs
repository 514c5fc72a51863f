//! A scenario as a tree of keys: read from TOML, overridden, and traced back to its lines.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use super::file::read_text;
use super::{InputError, Problem, decode, toml_limits};

const MEBIBYTES_MAX: u64 = 64;
/// What messages call a scenario that was given as text.
const NO_FILE: &str = "(scenario)";
/// Of a key that is set. The TOML parser has a limit of its own.
const KEY_DEPTH_MAX: usize = 16;
const INCLUDES_MAX: usize = 64;

/// The keys of a scenario, not yet checked.
///
/// ```
/// use liveops_sim::input::Document;
///
/// let mut document = Document::parse("duration = '9d'").unwrap();
/// document.assign("players.count=500").unwrap();
/// assert_eq!(document.read::<u32>("players.count"), Ok(Some(500)));
/// ```
#[derive(Clone, Debug)]
pub struct Document {
    path: PathBuf,
    text: Arc<str>,
    keys: Table,
    /// What came from `--set`, and so has no line.
    assigned: Vec<(String, Value)>,
}

impl Document {
    /// Reads a file, and those that its `include` lists. Its own keys win over theirs.
    pub fn load(path: impl AsRef<Path>) -> Result<Document, InputError> {
        Document::load_with(path.as_ref(), &[])
    }

    /// Like [`Document::load`], with assignments that may also change what is included.
    pub fn load_with(path: &Path, assignments: &[String]) -> Result<Document, InputError> {
        let mut document = Document::load_alone(path)?;
        let (includes, others): (Vec<_>, Vec<_>) = assignments
            .iter()
            .partition(|it| it.split('=').next().map(str::trim) == Some("include"));
        includes.iter().try_for_each(|assignment| document.assign(assignment))?;
        let included: Option<Vec<PathBuf>> =
            document.read("include").map_err(|problem| document.locate(problem.into()))?;
        Problem::unless_within("include", included.as_ref().map_or(0, Vec::len), 0..=INCLUDES_MAX)
            .map_err(|problem| document.locate(problem.into()))?;
        document.remove("include");
        for name in included.iter().flatten().rev() {
            // A path on the command line is relative to the working directory.
            let other = Document::load_alone(if includes.is_empty() {
                path.with_file_name(name)
            } else {
                name.clone()
            })?;
            if other.get("include").is_some() {
                return Err(other.locate(
                    Problem::at("include", "an included file cannot include others").into(),
                ));
            }
            fill_in(&mut document.keys, other.keys);
        }
        others.iter().try_for_each(|assignment| document.assign(assignment))?;
        Ok(document)
    }

    /// The same, as its file stands now.
    pub fn reloaded(&self) -> Result<Document, InputError> {
        if self.path == Path::new(NO_FILE) {
            return Ok(self.clone());
        }
        let assignments: Vec<String> =
            self.assigned.iter().map(|(key, value)| format!("{key}={value}")).collect();
        Document::load_with(&self.path, &assignments)
    }

    fn load_alone(path: impl AsRef<Path>) -> Result<Document, InputError> {
        Document::from_text(path.as_ref(), &read_text(path.as_ref(), MEBIBYTES_MAX)?)
    }

    /// Files that it names are relative to the working directory.
    pub fn parse(text: &str) -> Result<Document, InputError> {
        Document::from_text(Path::new(NO_FILE), text)
    }

    fn from_text(path: &Path, text: &str) -> Result<Document, InputError> {
        toml_limits::check(text).map_err(|cause| Problem::in_file(path.display(), cause))?;
        let mut keys: Table = text.parse().map_err(|error: toml::de::Error| {
            let line = Lines::of(text).at(error.span().map_or(0, |span| span.start));
            Problem::in_file(format!("{}:{line}", path.display()), error.message())
                .help("this is TOML: `key = value`, with text, times and lengths of time in quotes")
        })?;
        keys.iter_mut().for_each(|(_, value)| dates_to_text(value));
        Ok(Document { path: path.to_owned(), text: text.into(), keys, assigned: Vec::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn keys(&self) -> &Table {
        &self.keys
    }

    /// Applies `KEY=VALUE`. A value that is not TOML is taken as text.
    pub fn assign(&mut self, assignment: &str) -> Result<(), Problem> {
        let place = format!("--set {assignment}");
        let Some((key, text)) = assignment.split_once('=') else {
            return Err(Problem::in_file(place, "has no value").help("write KEY=VALUE"));
        };
        let mut value = text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()));
        dates_to_text(&mut value);
        self.set(key.trim(), value.clone())
            .map_err(|problem| Problem { place: Some(place), ..problem })?;
        self.assigned.push((key.trim().to_owned(), value));
        Ok(())
    }

    /// Whether [`Document::assign`] set this key, or the section that holds it.
    pub fn is_assigned(&self, key: &str) -> bool {
        self.assigned.iter().any(|(assigned, _)| segments(key).starts_with(&segments(assigned)))
    }

    /// A seed above TOML's largest integer is written as text.
    pub fn seed(&self) -> Result<Option<u64>, Problem> {
        match self.get("seed").and_then(Value::as_str).map(str::parse) {
            Some(Ok(seed)) => Ok(Some(seed)),
            _ => self.read("seed"),
        }
    }

    pub fn set_seed(&mut self, seed: u64) {
        let value = i64::try_from(seed).map_or_else(|_| seed.to_string().into(), Value::Integer);
        self.keys.insert("seed".into(), value);
    }

    /// Sets a key such as `players.count`, `at.0.down` or `thresholds."request.claim"`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<(), Problem> {
        let segments = segments(key);
        let Some((first, rest)) =
            segments.split_first().filter(|_| segments.len() <= KEY_DEPTH_MAX)
        else {
            return Err(Problem::at(key, "is not a key"));
        };
        let empty = || Value::Table(Table::new());
        let mut slot = self.keys.entry(*first).or_insert_with(empty);
        for segment in rest {
            if slot.as_table().is_some_and(Table::is_empty) && segment.parse::<usize>().is_ok() {
                return Err(Problem::at(key, format!("has no item {segment} to set")));
            }
            slot = match slot {
                Value::Table(table) => Some(table.entry(*segment).or_insert_with(empty)),
                Value::Array(items) => segment.parse().ok().and_then(|at: usize| items.get_mut(at)),
                _ => None,
            }
            .ok_or_else(|| Problem::at(key, format!("has no `{segment}` to set")))?;
        }
        *slot = value.into();
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let segments = segments(key);
        let (first, rest) = segments.split_first()?;
        rest.iter().try_fold(self.keys.get(*first)?, |value, segment| match value {
            Value::Array(items) => items.get(segment.parse::<usize>().ok()?),
            _ => value.get(segment),
        })
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let segments = segments(key);
        let (last, parents) = segments.split_last()?;
        let mut table = &mut self.keys;
        for parent in parents {
            table = table.get_mut(*parent)?.as_table_mut()?;
        }
        table.remove(*last)
    }

    /// The value of a key as a `T`, or `None` if it is left out.
    pub fn read<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Problem> {
        let read = |value: &Value| decode(value.clone()).map_err(|problem| problem.inside(key));
        self.get(key).map(read).transpose()
    }

    /// Gives each problem the file and line of its key.
    pub fn locate(&self, mut error: InputError) -> InputError {
        let spanned = DeTable::parse(&self.text).ok();
        let lines = Lines::of(&self.text);
        for problem in error.0.iter_mut().filter(|problem| problem.place.is_none()) {
            let wanted = segments(&problem.key);
            let (found, offset) =
                spanned.as_ref().map_or((0, 0), |root| follow(root.get_ref(), &wanted));
            let assigned = self.assigned.iter().find(|(key, _)| {
                let key = segments(key);
                wanted.starts_with(&key) || (key.starts_with(&wanted) && found < wanted.len())
            });
            problem.place = Some(match assigned {
                Some(_) => "--set".to_owned(),
                None => format!("{}:{}", self.path.display(), lines.at(offset)),
            });
        }
        error
    }
}

/// `a.b[2]."c.d"` is `a`, `b`, `2` and `c.d`.
fn segments(key: &str) -> Vec<&str> {
    let mut segments = Vec::new();
    for (index, piece) in key.split('"').enumerate() {
        if index % 2 == 1 {
            segments.push(piece);
        } else {
            segments.extend(piece.split(['.', '[', ']']).filter(|segment| !segment.is_empty()));
        }
    }
    segments
}

/// How many of the segments the text has, and the offset of the last of them.
fn follow(root: &DeTable<'_>, segments: &[&str]) -> (usize, usize) {
    let mut value = segments.first().and_then(|first| root.get(*first));
    let (mut found, mut offset) = (0, 0);
    while let Some(current) = value {
        (found, offset) = (found + 1, current.span().start);
        value = segments.get(found).and_then(|segment| match current.get_ref() {
            DeValue::Table(table) => table.get(*segment),
            DeValue::Array(items) => items.get(segment.parse::<usize>().ok()?),
            _ => None,
        });
    }
    (found, offset)
}

/// Adds the keys that `table` lacks.
fn fill_in(table: &mut Table, defaults: Table) {
    for (key, default) in defaults {
        match (table.get_mut(&key), default) {
            (Some(Value::Table(inner)), Value::Table(default)) => fill_in(inner, default),
            (Some(_), _) => {}
            (None, default) => drop(table.insert(key, default)),
        }
    }
}

/// Where a text's line breaks are, so that a problem on every line does not count them all again.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Lines {
        Lines(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }
}

/// A TOML date means the same as its text in quotes.
fn dates_to_text(value: &mut Value) {
    match value {
        Value::Datetime(date) => *value = Value::String(date.to_string()),
        Value::Array(items) => items.iter_mut().for_each(dates_to_text),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| dates_to_text(value)),
        _ => {}
    }
}
