//! The state of one thing in words, and the events that led to it.

mod activity;
mod asset;
mod player;

use std::fmt;

use super::story::Story;
use crate::check::Subject;
use crate::events::{Entry, Event, PlayerId, ServerEvent, Text};
use crate::input::{Scenario, printable};
use crate::time::Time;

/// How many faults, and how many other events, are shown.
const LINES_MAX: usize = 30;

#[derive(Clone, Debug)]
pub enum Question {
    Activity(u64),
    Player(PlayerId),
    /// The slowest request for it, by one player or by any.
    Asset(Text, Option<PlayerId>),
}

impl Question {
    /// About the asset, or else the activity, or else the player among the subjects.
    pub fn about(subjects: &[Subject]) -> Option<Question> {
        let (mut activity, mut player, mut asset) = (None, None, None);
        for subject in subjects.iter().rev() {
            match subject {
                Subject::Activity(id) => activity = Some(*id),
                Subject::Player(id) => player = Some(*id),
                Subject::Asset(name) => asset = Some(name.clone()),
                Subject::Key(_) => {}
            }
        }
        let asset = asset.map(|name| Question::Asset(name, player));
        asset.or(activity.map(Question::Activity)).or(player.map(Question::Player))
    }
}

impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Question::Activity(id) => write!(formatter, "activity {id}"),
            Question::Player(id) => write!(formatter, "player {id}"),
            Question::Asset(name, _) => write!(formatter, "request for {name}"),
        }
    }
}

/// Watches a trace, and answers a question about its end.
pub struct Explainer {
    topic: Topic,
    down_since: Option<Time>,
}

enum Topic {
    Activity(Box<activity::Account>, Story),
    Player(Box<player::Account>, Story),
    Asset(Box<asset::Account>),
}

impl Explainer {
    pub fn new(question: Question) -> Explainer {
        let story = |subject| Story::new(vec![subject], Time::MAX, LINES_MAX);
        let topic = match question {
            Question::Activity(id) => {
                Topic::Activity(Box::new(activity::Account::new(id)), story(Subject::Activity(id)))
            }
            Question::Player(id) => {
                Topic::Player(Box::new(player::Account::new(id)), story(Subject::Player(id)))
            }
            Question::Asset(name, player) => {
                Topic::Asset(Box::new(asset::Account::new(name, player)))
            }
        };
        Explainer { topic, down_since: None }
    }

    pub fn observe(&mut self, entry: &Entry) {
        match entry.event {
            Event::Server(ServerEvent::Crashed) => self.down_since = Some(entry.at),
            Event::Server(ServerEvent::Started) => self.down_since = None,
            _ => {}
        }
        let (story, telling) = match &mut self.topic {
            Topic::Asset(account) => return account.observe(entry),
            Topic::Activity(account, story) => (story, account.observe(entry)),
            Topic::Player(account, story) => (story, account.observe(entry)),
        };
        if telling || matches!(entry.event, Event::Fault(_) | Event::Server(_)) {
            story.observe(entry);
        }
    }

    /// The answer as of `now`. `None` if the trace never mentions the thing.
    pub fn answer(&self, now: Time, scenario: &Scenario) -> Option<String> {
        let zone = &scenario.zone;
        let (mut sentences, lines, earlier) = match &self.topic {
            Topic::Activity(account, story) => {
                (account.state(now, scenario)?, story.lines(zone), story.dropped())
            }
            Topic::Player(account, story) => {
                (account.state(zone)?, story.lines(zone), story.dropped())
            }
            Topic::Asset(account) => {
                account.state(now, zone).map(|(state, lines)| (state, lines, 0))?
            }
        };
        if let (Some(since), false) = (self.down_since, matches!(self.topic, Topic::Asset(_))) {
            sentences.push(format!("The server has been down since {}.", zone.show(since)));
        }
        let mut text = format!("At {} {}:\n", zone.show(now), zone.name());
        text.extend(sentences.iter().map(|sentence| format!("  {}\n", printable(sentence))));
        if earlier > 0 {
            text +=
                &format!("\n({earlier} earlier lines are left out; --at shows an earlier time)");
        }
        text.extend(lines.iter().map(|line| format!("\n{}", line.show(zone))));
        Some(text)
    }
}
