//! Marks on the lanes of a timeline, in bounded memory.
//!
//! When the marks outgrow their budget, the busiest tracks join their neighbouring marks. So the
//! whole run stays on show, and a hook that fires every minute does not blur the crashes.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::events::Text;
use crate::time::Time;

/// About the bytes that all marks take in the page.
const WEIGHT_MAX: usize = 1_200_000;
const MARK_WEIGHT: usize = 32;
const TEXT_CHARACTERS_MAX: usize = 160;
/// Any further activities share one lane.
const ACTIVITY_LANES_MAX: usize = 400;

/// In the order in which they are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::report) enum Lane {
    Downtime,
    Clock,
    ServerFaults,
    Outages,
    NetworkFaults,
    Steps,
    Championship,
    Activity(u64),
    OtherActivities,
}

/// In the order in which they are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::report) enum Kind {
    Window,
    Skipped,
    Stage,
    Fault,
    Outage,
    Down,
    Clock,
    Hook,
    Edit,
    Refused,
}

#[derive(Clone, Debug)]
struct Mark {
    from: Time,
    to: Time,
    /// How many were joined into this one.
    count: u64,
    /// Empty once marks with different texts are joined.
    text: Text,
}

/// The marks of one kind on one lane.
#[derive(Clone, Debug, Default)]
struct Track {
    marks: Vec<Mark>,
    /// Marks that begin in the same stretch of 2^grain microseconds are joined.
    grain: u32,
}

#[derive(Clone, Debug, Default)]
pub(in crate::report) struct Lanes {
    tracks: BTreeMap<(Lane, Kind), Track>,
    /// The activities that have a lane.
    names: BTreeMap<u64, Text>,
    weight: usize,
}

/// A lane as the page reads it.
#[derive(Serialize)]
pub(in crate::report) struct Shown {
    label: String,
    activity: bool,
    /// Each mark is its start and end in milliseconds from the origin, its count and its text.
    tracks: Vec<(Kind, Vec<ShownMark>)>,
}

type ShownMark = (i64, i64, u64, Text);

impl Lanes {
    /// An activity's lane. It is given one, with this name, if there is room.
    pub fn activity(&mut self, id: u64, name: &str) -> Lane {
        if self.names.len() == ACTIVITY_LANES_MAX && !self.names.contains_key(&id) {
            return Lane::OtherActivities;
        }
        let known = self.names.entry(id).or_default();
        if !name.is_empty() {
            *known = clip(name);
        }
        Lane::Activity(id)
    }

    pub fn mark(&mut self, lane: Lane, kind: Kind, (from, to): (Time, Time), text: &str) {
        let mark = Mark { from, to: to.max(from), count: 1, text: clip(text) };
        self.weight += self.tracks.entry((lane, kind)).or_default().push(mark);
        if self.weight > WEIGHT_MAX {
            self.lighten();
        }
    }

    pub fn shown(&self, origin: Time) -> Vec<Shown> {
        let named = self.names.keys().map(|id| (Lane::Activity(*id), Vec::new()));
        let mut lanes: BTreeMap<Lane, Vec<_>> = named.collect();
        let millis = |time: Time| (time - origin).millis();
        for (&(lane, kind), track) in &self.tracks {
            let shown = |it: &Mark| (millis(it.from), millis(it.to), it.count, it.text.clone());
            lanes.entry(lane).or_default().push((kind, track.marks.iter().map(shown).collect()));
        }
        let shown = |(lane, tracks)| Shown {
            label: self.label(lane),
            activity: lane > Lane::Championship,
            tracks,
        };
        lanes.into_iter().map(shown).collect()
    }

    fn label(&self, lane: Lane) -> String {
        let label = match lane {
            Lane::Downtime => "Server down",
            Lane::Clock => "Clock steps",
            Lane::ServerFaults => "Server faults",
            Lane::Outages => "Outages",
            Lane::NetworkFaults => "Other faults",
            Lane::Steps => "Edits and steps",
            Lane::Championship => "Championship",
            Lane::Activity(id) => return format!("{id} {}", self.names[&id]),
            Lane::OtherActivities => "All other activities",
        };
        label.to_owned()
    }

    /// Frees a quarter of the budget. A mark on each track weighs less than the rest of it.
    #[cold]
    fn lighten(&mut self) {
        while self.weight > WEIGHT_MAX * 3 / 4 {
            let longest = self.tracks.values().map(|track| track.marks.len()).max().unwrap_or(0);
            let busiest = self.tracks.values_mut().filter(|it| it.marks.len() > longest / 2);
            busiest.for_each(Track::coarsen);
            let marks = self.tracks.values().flat_map(|track| &track.marks);
            self.weight = marks.map(Mark::weight).sum();
            if longest <= 1 {
                return;
            }
        }
    }
}

impl Track {
    /// Returns the weight that it added.
    fn push(&mut self, mark: Mark) -> usize {
        let stretch = |mark: &Mark| mark.from.micros().max(0) >> self.grain;
        match self.marks.last_mut() {
            Some(last) if self.grain > 0 && stretch(last) == stretch(&mark) => {
                (last.from, last.to) = (last.from.min(mark.from), last.to.max(mark.to));
                last.count += mark.count;
                if last.text != mark.text {
                    last.text = Text::default();
                }
                0
            }
            _ => {
                let weight = mark.weight();
                self.marks.push(mark);
                weight
            }
        }
    }

    /// Joins marks until at most two thirds are left.
    fn coarsen(&mut self) {
        self.marks.sort_by_key(|mark| mark.from);
        let wanted = (self.marks.len() * 2 / 3).max(1);
        while self.marks.len() > wanted {
            self.grain += 1;
            for mark in std::mem::take(&mut self.marks) {
                self.push(mark);
            }
        }
    }
}

impl Mark {
    fn weight(&self) -> usize {
        MARK_WEIGHT + self.text.len()
    }
}

fn clip(text: &str) -> Text {
    crate::report::units::clip(text, TEXT_CHARACTERS_MAX).into()
}
