//! How outside code takes part in the world.

use std::any::Any;

use super::clients::{Clients, Pending, Persistence, Waiter};
use super::port::{Cue, Due, Port, Turn};
use crate::events::{Event, PlayerId};
use crate::machine::{Call, Outcome, Reply, Request};
use crate::random::{Dice, Random, Seed};
use crate::time::{Span, Time};

/// What players do in one system. One value serves all players, and sees only its own answers.
///
/// ```
/// use liveops_sim::activity::ActivityCall;
/// use liveops_sim::input::{Document, Scenario};
/// use liveops_sim::sim::Sim;
/// use liveops_sim::world::{Answer, Behaviour, Harness, Player, Setup};
///
/// struct Browsers;
///
/// impl Behaviour for Browsers {
///     fn visit(&mut self, player: &mut Player<'_>) {
///         player.send(ActivityCall::List { after: None });
///     }
///
///     fn answered(&mut self, answer: Answer, player: &mut Player<'_>) {
///         player.measure("lobby", "shown", player.now() - answer.sent);
///     }
/// }
///
/// let harness = Harness::standard().system(|_: &Scenario, setup: &mut Setup| {
///     setup.behaviour("browsers", Browsers);
///     Ok(())
/// });
/// let scenario = Document::parse("timezone = 'UTC'\nstart = '2027-05-01'\nduration = '1d'\n[players]")?;
/// let result = Sim::new(harness.prepare(&scenario, 7)?).run();
/// assert!(result.metrics.latencies().iter().any(|latency| latency.name() == "lobby.shown"));
/// # Ok::<(), liveops_sim::input::InputError>(())
/// ```
pub trait Behaviour: Send {
    /// The run begins.
    fn start(&mut self, _crowd: &mut Crowd<'_>) {}

    /// The player has logged in, on the daily rhythm.
    fn visit(&mut self, _player: &mut Player<'_>) {}

    /// An announcement was delivered.
    fn news(&mut self, _topic: &str, _subject: u64, _crowd: &mut Crowd<'_>) {}

    /// A timer set through [`Player::later`] or [`Crowd`] is due, and the server knows the player.
    fn timer(&mut self, _token: u64, _player: &mut Player<'_>) {}

    fn answered(&mut self, _answer: Answer, _player: &mut Player<'_>) {}

    /// The player ran out of patience. The request may have taken effect all the same.
    fn gave_up(&mut self, _request: &Request, _player: &mut Player<'_>) {}

    /// A step of the plan holds an [`Action::World`](super::Action::World). Every behaviour is shown
    /// it, and may act on it as the operator, whose id is 0.
    fn instructed(&mut self, _instruction: &dyn Any, _operator: &mut Player<'_>) {}
}

/// A request with its reply.
#[derive(Debug)]
pub struct Answer {
    pub request: Request,
    pub(super) reply: Reply,
    /// When the request was first sent. The server judged it between then and now.
    pub sent: Time,
    /// Above 1, an earlier attempt may already have taken effect.
    pub attempts: u32,
}

impl Answer {
    /// # Panics
    /// If the request was not a `C`.
    pub fn open<C: Call>(self) -> (C, Outcome<C>) {
        let call = self.request.get::<C>().expect("the request has this type").clone();
        (call, self.reply.into_outcome::<C>())
    }
}

/// One player, taking one turn.
pub struct Player<'a> {
    pub(super) id: u32,
    pub(super) behaviour: u16,
    pub(super) start: Time,
    /// Keyed by the player and the chain of turns that led here, not by anyone else's draws.
    pub dice: Dice,
    pub(super) clients: &'a mut Clients,
    pub(super) port: &'a mut dyn Port,
}

impl Player<'_> {
    pub fn id(&self) -> PlayerId {
        PlayerId(self.id.into())
    }

    /// True time.
    pub fn now(&self) -> Time {
        self.port.now().after(self.start)
    }

    /// The level now. The server learns it at the next login.
    pub fn level(&self) -> u16 {
        self.clients.population.level(self.id, self.port.now())
    }

    pub fn zone(&self) -> u16 {
        self.clients.population.zone(self.id)
    }

    /// Sends a request, and repeats it while the server does not answer and patience lasts.
    pub fn send(&mut self, call: impl Call) {
        self.begin(Request::new(call), Persistence::WhilePatient);
    }

    /// Sends a request until it is answered, as a payment provider does.
    pub fn insist(&mut self, call: impl Call) {
        self.begin(Request::new(call), Persistence::Forever);
    }

    /// Calls [`Behaviour::timer`] for this player after a while.
    pub fn later(&mut self, wait: Span, token: u64) {
        let dice = Seed(self.dice.next_u64()).dice();
        let turn = Turn { player: self.id, behaviour: self.behaviour, token, dice };
        self.port.schedule(self.port.now() + wait, self.id.into(), Cue(Due::Turn(turn)));
    }

    /// Records what this client saw, for the checks.
    pub fn emit(&mut self, event: impl Into<Event>) {
        self.port.emit(event.into());
    }

    /// Adds a span of scenario time to the histogram `family.member`. A load test makes it real time.
    pub fn measure(&mut self, family: &'static str, member: &'static str, sample: Span) {
        let now = self.port.now();
        self.port.metrics().record(family, member, now, sample.scaled(1.0 / self.clients.speed));
    }

    fn begin(&mut self, request: Request, persistence: Persistence) {
        let luck = Seed(self.dice.next_u64());
        let waiter = Waiter::Behaviour { behaviour: self.behaviour, dice: luck.dice() };
        let intended = self.port.now();
        let pending =
            Pending { request, player: self.id, waiter, persistence, luck, intended, attempts: 0 };
        self.clients.begin(pending, self.port);
    }
}

/// All the players.
pub struct Crowd<'a> {
    pub(super) behaviour: u16,
    pub(super) start: Time,
    /// Keyed by the behaviour and by the announcement that it is reacting to.
    pub(super) seed: Seed,
    pub(super) clients: &'a Clients,
    pub(super) port: &'a mut dyn Port,
}

impl Crowd<'_> {
    /// True time.
    pub fn now(&self) -> Time {
        self.port.now().after(self.start)
    }

    /// The scenario's share of players comes within its rush window, most of them early in it.
    pub fn rush(&mut self, token: u64) {
        let section = &self.clients.population.section;
        let window = section.rush_window;
        self.summon(section.rush_share, token, |dice| window.scaled(dice.unit() * dice.unit()));
    }

    /// A share of the players comes, each after a wait drawn evenly from `earliest..=latest`.
    pub fn gather(&mut self, share: f64, earliest: Span, latest: Span, token: u64) {
        self.summon(share, token, |dice| dice.span(earliest, latest));
    }

    fn summon(&mut self, share: f64, token: u64, wait: impl Fn(&mut Dice) -> Span) {
        if share <= 0.0 {
            return;
        }
        let (seed, now) = (self.seed.with(token), self.port.now());
        for player in self.clients.population.ids() {
            let mut dice = seed.with(player.into()).dice();
            if dice.chance(share) {
                let at = now + wait(&mut dice);
                let turn = Turn { player, behaviour: self.behaviour, token, dice };
                self.port.schedule(at, player.into(), Cue(Due::Turn(turn)));
            }
        }
    }
}
