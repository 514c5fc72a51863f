//! Where the time of a download went.

use std::collections::{BTreeMap, VecDeque};

use crate::events::download::{Outcome, RequestId};
use crate::events::{DownloadEvent, Entry, Event, FaultEvent, PlayerId, Text};
use crate::report::story::Line;
use crate::report::units::micros;
use crate::time::{Span, Time, Zone};

const EVENTS_KEPT: usize = 60;

pub(super) struct Account {
    asset: Text,
    only: Option<PlayerId>,
    /// Each player's oldest unanswered request.
    open: BTreeMap<PlayerId, Wait>,
    slowest: Option<(Wait, Outcome)>,
    answered: u64,
    faults: Vec<(Entry, Time)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doing {
    Queued,
    Connecting,
    Receiving,
    Stalled,
    BackingOff,
    HeldForOrigin,
    Storing,
}

#[derive(Clone)]
struct Wait {
    player: PlayerId,
    request: RequestId,
    asked: Time,
    doing: (Doing, Time),
    spent: BTreeMap<Doing, Span>,
    /// When the rest after a failed attempt is over. From then on it waits for a slot.
    rested: Time,
    attempts: u32,
    causes: BTreeMap<String, u32>,
    entries: VecDeque<Entry>,
}

impl Account {
    pub fn new(asset: Text, only: Option<PlayerId>) -> Account {
        Account {
            asset,
            only,
            open: BTreeMap::new(),
            slowest: None,
            answered: 0,
            faults: Vec::new(),
        }
    }

    pub fn observe(&mut self, entry: &Entry) {
        use DownloadEvent as D;
        let event = match &entry.event {
            Event::Download(event) => event,
            Event::Fault(FaultEvent::Injected { lasts, .. }) => {
                return self.faults.push((entry.clone(), entry.at + *lasts));
            }
            _ => return,
        };
        let (player, asset, next) = match event {
            D::Crashed { player } | D::Closed { player, .. } => {
                return drop(self.open.remove(player));
            }
            D::Asked { player, asset, .. } | D::Answered { player, asset, .. } => {
                (player, asset, None)
            }
            D::Requested { player, asset, .. } => (player, asset, Some(Doing::Connecting)),
            D::Responded { player, asset, .. } => (player, asset, Some(Doing::Receiving)),
            D::Stalled { player, asset, .. } => (player, asset, Some(Doing::Stalled)),
            D::SetBack { player, asset, .. } => (player, asset, Some(Doing::BackingOff)),
            D::Held { player, asset } => (player, asset, Some(Doing::HeldForOrigin)),
            D::Ended { player, asset, .. } | D::Hashing { player, asset } => {
                (player, asset, Some(Doing::Storing))
            }
            _ => return,
        };
        if *asset != self.asset || self.only.is_some_and(|only| only != *player) {
            return;
        }
        if let D::Asked { request, .. } = event {
            self.open.entry(*player).or_insert_with(|| Wait::new(*player, *request, entry.at));
        }
        let Some(wait) = self.open.get_mut(player) else { return };
        wait.note(entry, event, next);
        if let D::Answered { request, outcome, .. } = event
            && *request == wait.request
        {
            let wait = self.open.remove(player).expect("it was just found");
            self.answered += 1;
            if self.slowest.as_ref().is_none_or(|(slowest, _)| wait.took() > slowest.took()) {
                self.slowest = Some((wait, outcome.clone()));
            }
        }
    }

    pub fn state(&self, now: Time, zone: &Zone) -> Option<(Vec<String>, Vec<Line>)> {
        let unanswered = self.open.values().cloned().map(|mut wait| {
            wait.turn(wait.doing.0, now);
            (wait, None)
        });
        let answered = self.slowest.clone().map(|(wait, outcome)| (wait, Some(outcome)));
        let (wait, outcome) = unanswered.chain(answered).max_by_key(|(wait, _)| wait.took())?;
        let length = |span: Span| micros(span.micros() as u64);
        let result = match outcome {
            None => "is still waiting".to_owned(),
            Some(Outcome::Verified) => "got it, verified".to_owned(),
            Some(Outcome::Unverified) => "got it, with no checksum to verify".to_owned(),
            Some(Outcome::Cancelled) => "cancelled".to_owned(),
            Some(Outcome::Failed(failure)) => format!("did not get it ({failure})"),
        };
        let mut sentences = vec![
            format!(
                "{}: {} requests answered, {} waiting. The slowest:",
                self.asset,
                self.answered,
                self.open.len()
            ),
            format!(
                "Player {} asked at {} and, after {} and {} attempts, {result}.",
                wait.player,
                zone.show(wait.asked),
                length(wait.took()),
                wait.attempts
            ),
        ];
        let mut spent: Vec<_> = wait.spent.iter().filter(|(_, span)| **span > Span::ZERO).collect();
        spent.sort_by_key(|(_, span)| std::cmp::Reverse(**span));
        sentences.extend(
            spent
                .into_iter()
                .map(|(doing, span)| format!("{:>8} {}", length(*span), doing.words())),
        );
        sentences.extend(
            wait.causes.iter().map(|(cause, count)| format!("Failed attempts, {count}: {cause}.")),
        );

        let during = self
            .faults
            .iter()
            .filter(|(fault, over)| fault.at <= wait.doing.1 && *over >= wait.asked);
        let mut entries: Vec<&Entry> =
            during.map(|(fault, _)| fault).chain(&wait.entries).collect();
        entries.sort_by_key(|entry| entry.at);
        Some((sentences, entries.into_iter().map(|entry| Line::new(entry, zone)).collect()))
    }
}

impl Wait {
    fn new(player: PlayerId, request: RequestId, asked: Time) -> Wait {
        let (spent, causes, entries) = Default::default();
        Wait {
            player,
            request,
            asked,
            doing: (Doing::Queued, asked),
            spent,
            rested: asked,
            attempts: 0,
            causes,
            entries,
        }
    }

    fn took(&self) -> Span {
        self.doing.1 - self.asked
    }

    fn note(&mut self, entry: &Entry, event: &DownloadEvent, next: Option<Doing>) {
        self.turn(next.unwrap_or(self.doing.0), entry.at);
        match event {
            DownloadEvent::Requested { .. } => self.attempts += 1,
            DownloadEvent::SetBack { cause, rest, .. } => {
                self.rested = entry.at + *rest;
                *self.causes.entry(cause.to_string()).or_default() += 1;
            }
            _ => {}
        }
        // The beginning and the end say most.
        if self.entries.len() == EVENTS_KEPT {
            self.entries.remove(EVENTS_KEPT / 2);
        }
        self.entries.push_back(entry.clone());
    }

    fn turn(&mut self, mut next: Doing, at: Time) {
        let (mut doing, mut since) = self.doing;
        if doing == Doing::BackingOff && self.rested < at {
            *self.spent.entry(doing).or_default() += self.rested.max(since) - since;
            (doing, since) = (Doing::Queued, self.rested.max(since));
            next = if next == Doing::BackingOff { Doing::Queued } else { next };
        }
        *self.spent.entry(doing).or_default() += at - since;
        self.doing = (next, at);
    }
}

impl Doing {
    fn words(self) -> &'static str {
        match self {
            Doing::Queued => "waiting for its turn",
            Doing::Connecting => "waiting for a response",
            Doing::Receiving => "receiving",
            Doing::Stalled => "on a transfer that had stalled",
            Doing::BackingOff => "backing off after a failed attempt",
            Doing::HeldForOrigin => "waiting for the origin to come back",
            Doing::Storing => "verifying and storing",
        }
    }
}
