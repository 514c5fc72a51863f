//! The few lines of a trace that explain something: the faults, and the events about its subjects.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::check::Subject;
use crate::events::{
    ActivityEvent, ChampionshipEvent, Entry, Event, FaultEvent, PlayerEvent, PlayerId, ServerEvent,
};
use crate::input::printable;
use crate::time::{Time, Zone};

/// One event, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub at: Time,
    pub fault: bool,
    pub text: String,
}

/// Watches a trace up to a time, and keeps the last lines that bear on some subjects.
pub struct Story {
    subjects: Vec<Subject>,
    until: Time,
    lines_max: usize,
    /// Each with its place in the trace. Kept apart, so that neither kind crowds out the other.
    faults: VecDeque<(u64, Entry)>,
    events: VecDeque<(u64, Entry)>,
    seen: u64,
    dropped: u64,
}

impl Story {
    /// With no subjects, every event of the server bears on the story.
    pub fn new(subjects: Vec<Subject>, until: Time, lines_max: usize) -> Story {
        let (faults, events) = (VecDeque::new(), VecDeque::new());
        Story { subjects, until, lines_max, faults, events, seen: 0, dropped: 0 }
    }

    pub fn observe(&mut self, entry: &Entry) {
        let kept = match entry.event {
            _ if entry.at > self.until => return,
            Event::Fault(_) | Event::Server(_) => &mut self.faults,
            _ if entry.at < self.until && self.is_chatter(&entry.event) => return,
            _ if concerns(entry, &self.subjects) => &mut self.events,
            _ => return,
        };
        self.seen += 1;
        kept.push_back((self.seen, entry.clone()));
        if kept.len() > self.lines_max {
            kept.pop_front();
            self.dropped += 1;
        }
    }

    /// Answers to clients are long and seldom the cause, and in the story of an activity, its
    /// players' doings would crowd out its own.
    fn is_chatter(&self, event: &Event) -> bool {
        use ActivityEvent::{Acted, Answered, Paid, Recharged, Settled};
        match event {
            Event::Activity(Answered { .. })
            | Event::Championship(
                ChampionshipEvent::Answered { .. }
                | ChampionshipEvent::QueryRefused { .. }
                | ChampionshipEvent::DepositConfirmed { .. }
                | ChampionshipEvent::RefusalReceived { .. },
            )
            | Event::Player(PlayerEvent::UpdateAcknowledged { .. }) => true,
            Event::Player(_) => {
                self.subjects.iter().any(|subject| !matches!(subject, Subject::Player(_)))
            }
            Event::Activity(Acted { .. } | Recharged { .. } | Settled { .. } | Paid { .. }) => {
                matches!(self.subjects[..], [Subject::Activity(_)])
            }
            _ => false,
        }
    }

    /// How many earlier lines were left out.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub fn lines(&self, zone: &Zone) -> Vec<Line> {
        let mut entries: Vec<&(u64, Entry)> = self.faults.iter().chain(&self.events).collect();
        entries.sort_by_key(|(place, _)| *place);
        entries.into_iter().map(|(_, entry)| Line::new(entry, zone)).collect()
    }
}

impl Line {
    pub fn new(entry: &Entry, zone: &Zone) -> Line {
        let fault = matches!(
            entry.event,
            Event::Fault(_) | Event::Server(ServerEvent::Crashed | ServerEvent::CommitFailed)
        );
        let text = match &entry.event {
            Event::Fault(FaultEvent::Injected { verb, detail, .. }) if detail.is_empty() => {
                format!("plan: {verb}")
            }
            Event::Fault(FaultEvent::Injected { verb, detail, .. }) => {
                format!("plan: {verb} ({detail})")
            }
            event => {
                let fields = fields(event);
                let shown = fields.iter().filter(|(_, value)| !value.is_null());
                shown.fold(event.name().to_owned(), |text, (name, value)| {
                    format!("{text} {name}={}", show(value, zone))
                })
            }
        };
        Line { at: entry.at, fault, text }
    }

    pub fn show(&self, zone: &Zone) -> String {
        format!(
            "{}  {} {}",
            zone.show(self.at),
            if self.fault { '!' } else { ' ' },
            printable(&self.text)
        )
    }
}

/// Whether an event names one of the subjects, and no other thing of the same kind as one of them.
/// This goes by field names, so it works for users' events too.
pub fn concerns(entry: &Entry, subjects: &[Subject]) -> bool {
    if subjects.is_empty() {
        return entry.clock.is_some()
            && !matches!(entry.event, Event::Player(_) | Event::Message(_));
    }
    if !Sieve::may_name(&entry.event, subjects) {
        return false;
    }
    let fields = fields(&entry.event);
    let named = |subject: &Subject| {
        let (names, wanted): (&[&str], Value) = match subject {
            Subject::Player(player) => (&["player", "a", "b", "slots"], player.0.into()),
            Subject::Activity(activity) => (&["activity"], (*activity).into()),
            Subject::Asset(asset) => (&["asset"], asset.as_str().into()),
            Subject::Key(key) => (&["key"], key.as_str().into()),
        };
        let holds = |value: &Value| {
            *value == wanted || value.as_array().is_some_and(|list| list.contains(&wanted))
        };
        names.iter().filter_map(|name| fields.get(*name)).map(holds).max()
    };
    let same_kind =
        |a: &Subject, b: &Subject| std::mem::discriminant(a) == std::mem::discriminant(b);
    let of_its_kind = |subject: &Subject| {
        subjects.iter().filter(|other| same_kind(subject, other)).filter_map(named).max()
    };
    subjects.iter().filter_map(of_its_kind).min() == Some(true)
}

/// Naming an event's fields takes microseconds. Hashing it walks the same values in nanoseconds,
/// which is enough to pass over the millions that hold no subject at all.
struct Sieve<'a> {
    subjects: &'a [Subject],
    found: bool,
}

impl Sieve<'_> {
    fn may_name(event: &Event, subjects: &[Subject]) -> bool {
        let mut sieve = Sieve { subjects, found: false };
        event.hash(&mut sieve);
        sieve.found || matches!(event, Event::Custom(_))
    }
}

impl Hasher for Sieve<'_> {
    fn write(&mut self, bytes: &[u8]) {
        self.found |= self.subjects.iter().any(|subject| match subject {
            Subject::Player(PlayerId(id)) | Subject::Activity(id) => bytes == id.to_ne_bytes(),
            Subject::Asset(text) | Subject::Key(text) => bytes == text.as_bytes(),
        });
    }

    fn finish(&self) -> u64 {
        self.found.into()
    }
}

fn fields(event: &Event) -> Map<String, Value> {
    match serde_json::to_value(event) {
        Ok(Value::Object(fields)) => fields,
        _ => Map::new(),
    }
}

fn show(value: &Value, zone: &Zone) -> String {
    const ITEMS_SHOWN: usize = 8;
    let joined = |items: Vec<String>, total: usize| {
        items.join(" ") + if total > ITEMS_SHOWN { " ..." } else { "" }
    };
    match value {
        Value::String(text) => {
            text.parse().map_or_else(|_| text.clone(), |time| zone.show(time).replace(' ', "T"))
        }
        Value::Array(items) => {
            let shown = items.iter().take(ITEMS_SHOWN).map(|item| show(item, zone));
            format!("[{}]", joined(shown.collect(), items.len()))
        }
        Value::Object(fields) => {
            let shown = fields
                .iter()
                .take(ITEMS_SHOWN)
                .map(|(name, value)| format!("{name}={}", show(value, zone)));
            format!("{{{}}}", joined(shown.collect(), fields.len()))
        }
        other => other.to_string(),
    }
}
