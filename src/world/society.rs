//! The world as one machine: it hands each timer and answer to whoever was waiting for it.

use std::any::Any;

use super::arrivals::Arrivals;
use super::behaviour::{Answer, Behaviour, Crowd, Player};
use super::clients::{Clients, Pending, Persistence, Waiter};
use super::courier::Courier;
use super::models::ModelInput;
use super::population::{Population, STAFF};
use super::port::{Cue, Due, Flight, Port, Route, Turn};
use super::server_faults::WalletIgnoresKeys;
use crate::events::{Digest, Message, MessageEvent, PlayerEvent, PlayerId};
use crate::input::Scenario;
use crate::machine::{Reply, Request};
use crate::random::{Dice, Seed};
use crate::server::{Receiver, ServerCall, ServerReply};
use crate::time::{Mono, Time};

pub struct World {
    start: Time,
    seed: Seed,
    /// Each with a key drawn from its name, so adding one leaves the others' draws alone.
    behaviours: Vec<(u64, Box<dyn Behaviour>)>,
    clients: Clients,
    courier: Courier,
    receiver: Receiver,
    /// By player id: whether a login has been acknowledged.
    known: Vec<bool>,
    arrivals: Option<Arrivals>,
    winding_down: bool,
}

impl World {
    pub(super) fn new(
        scenario: &Scenario,
        seed: Seed,
        behaviours: Vec<(&'static str, Box<dyn Behaviour>)>,
    ) -> World {
        let mut known = vec![false; scenario.players.count as usize + 1];
        known[STAFF as usize] = true;
        World {
            start: scenario.start,
            seed: seed.named("world"),
            behaviours: behaviours
                .into_iter()
                .map(|(name, it)| (Seed(0).named(name).0, it))
                .collect(),
            clients: Clients::new(Population::new(scenario, seed)),
            courier: Courier::default(),
            receiver: Receiver::default(),
            known,
            arrivals: scenario
                .players
                .rate
                .as_ref()
                .map(|rate| Arrivals::new(rate.points(), seed.named("arrivals"))),
            winding_down: false,
        }
    }

    pub fn start(&mut self, port: &mut dyn Port) {
        let population = &self.clients.population;
        if population.section.visits_per_day > 0.0 {
            let earliest = population.visit_before_start();
            for player in population.ids() {
                let first = (earliest..)
                    .find(|number| population.visit_time(player, *number) >= Mono::ZERO);
                plan_visit(population, player, first.expect("visits go on for ever"), port);
            }
        }
        self.plan_arrival(port);

        self.each_crowd(self.seed, port, |behaviour, crowd| behaviour.start(crowd));
    }

    /// For a clock that runs this much faster than real time.
    pub fn set_speed(&mut self, speed: f64) {
        self.clients.speed = speed;
    }

    /// From now on players finish what they have begun, and begin nothing.
    pub fn wind_down(&mut self) {
        self.winding_down = true;
    }

    /// Whether no request is in flight or waiting to be repeated.
    pub fn is_idle(&self) -> bool {
        self.clients.is_idle() && self.courier.is_idle()
    }

    /// Returns the visit that begins, if one does, for the models.
    pub(crate) fn cue(&mut self, cue: Cue, port: &mut dyn Port) -> Option<ModelInput> {
        match cue.0 {
            Due::Visit { .. } | Due::Arrival { .. } | Due::Turn(_) if self.winding_down => {}
            Due::Visit { player, number } => {
                plan_visit(&self.clients.population, player, number + 1, port);
                return Some(self.visit(player, number, port));
            }
            Due::Arrival { draw } => {
                self.plan_arrival(port);
                let player = self.clients.population.pick(draw)?;
                // The top bit keeps its number apart from those of the daily rhythm.
                return Some(self.visit(player, draw as u32 | 1 << 31, port));
            }
            Due::Turn(turn) if self.known[turn.player as usize] => self.take_turn(turn, port),
            Due::Turn(turn) => {
                let luck = self.seed.with(turn.player.into()).with(turn.token);
                self.log_in(turn.player, Waiter::Turn(turn), Persistence::Forever, luck, port);
            }
            Due::Retry { slot } => self.clients.attempt(slot, port),
            Due::Timeouts => {
                while let Some(flight) = self.clients.timed_out(port) {
                    self.unanswered(flight, port);
                }
            }
            Due::Poll => {
                if let Some(read) = self.courier.poll(port.now()) {
                    self.staff_call(Request::new(read), Waiter::Courier, Persistence::Once, port);
                }
            }
        }
        None
    }

    /// How an answer travels back; `None` once nobody waits for it.
    pub fn route(&self, flight: Flight) -> Option<Route> {
        self.clients.route(flight)
    }

    pub fn answered(&mut self, flight: Flight, reply: Reply, port: &mut dyn Port) {
        let Some(pending) = self.clients.answered(flight, port) else { return };
        let Pending { request, player, attempts, intended, .. } = pending;
        match pending.waiter {
            Waiter::Visit { number } => {
                self.logged_in(player, &request, port);
                let seed = self.clients.population.visit_seed(player, number);
                self.each_player(player, seed, port, |behaviour, player| behaviour.visit(player));
            }
            Waiter::Turn(turn) => {
                self.logged_in(player, &request, port);
                self.take_turn(turn, port);
            }
            Waiter::Behaviour { behaviour, dice } => {
                let answer = Answer { request, reply, sent: intended.after(self.start), attempts };
                self.act(player, behaviour, dice, port, |behaviour, player| {
                    behaviour.answered(answer, player)
                });
            }
            Waiter::Courier => match reply.into_outcome::<ServerCall>() {
                Ok(ServerReply::Outbox(page)) => {
                    let acknowledge = self.courier.read(&page);
                    page.messages.into_iter().for_each(|message| self.deliver(message, port));
                    match acknowledge {
                        Some(call) => self.staff_call(
                            Request::new(call),
                            Waiter::Courier,
                            Persistence::Once,
                            port,
                        ),
                        None => self.courier.acknowledged(port),
                    }
                }
                Ok(_) => self.courier.acknowledged(port),
                Err(_) => {
                    port.emit(MessageEvent::AcknowledgementRefused {}.into());
                    self.courier.failed(pending.luck, port);
                }
            },
            Waiter::Nobody => {}
        }
    }

    /// The attempt was refused, reset or timed out.
    pub fn unanswered(&mut self, flight: Flight, port: &mut dyn Port) {
        let Some(Pending { request, player, waiter, luck, .. }) = self.clients.failed(flight, port)
        else {
            return;
        };
        match waiter {
            Waiter::Behaviour { behaviour, dice } => {
                self.act(player, behaviour, dice, port, |behaviour, player| {
                    behaviour.gave_up(&request, player)
                });
            }
            Waiter::Courier => {
                port.emit(MessageEvent::Unanswered {}.into());
                self.courier.failed(luck, port);
            }
            Waiter::Visit { .. } | Waiter::Turn(_) | Waiter::Nobody => {}
        }
    }

    pub fn outbox_ready(&mut self, port: &mut dyn Port) {
        self.courier.outbox_ready(port);
    }

    /// Hands a message to the wallet, the mailbox or the players.
    pub fn deliver(&mut self, message: Message, port: &mut dyn Port) {
        let event = self.receiver.receive(message);
        if let MessageEvent::AnnouncementDelivered { key, topic, subject, .. } = &event {
            let seed = self.seed.with(Digest::of(key));
            self.each_crowd(seed, port, |behaviour, crowd| behaviour.news(topic, *subject, crowd));
        }
        port.emit(event.into());
    }

    /// The operator sends a request until it is answered.
    pub fn operate(&mut self, request: Request, port: &mut dyn Port) {
        self.staff_call(request, Waiter::Nobody, Persistence::Forever, port);
    }

    pub fn instruct(&mut self, instruction: &dyn Any, port: &mut dyn Port) {
        if instruction.is::<WalletIgnoresKeys>() {
            self.receiver.ignores_keys = true;
        }

        let seed = self.seed.with(port.now().micros() as u64);
        self.each_player(STAFF, seed, port, |behaviour, operator| {
            behaviour.instructed(instruction, operator)
        });
    }

    fn plan_arrival(&mut self, port: &mut dyn Port) {
        if let Some((at, draw)) = self.arrivals.as_mut().and_then(Arrivals::next) {
            port.schedule(at, STAFF.into(), Cue(Due::Arrival { draw }));
        }
    }

    fn visit(&mut self, player: u32, number: u32, port: &mut dyn Port) -> ModelInput {
        let luck = self.clients.population.visit_seed(player, number);
        self.log_in(player, Waiter::Visit { number }, Persistence::WhilePatient, luck, port);
        ModelInput::Visit { player, number }
    }

    fn staff_call(
        &mut self,
        request: Request,
        waiter: Waiter,
        persistence: Persistence,
        port: &mut dyn Port,
    ) {
        let intended = port.now();
        let luck = self.seed.with(intended.micros() as u64);
        let pending =
            Pending { request, player: STAFF, waiter, persistence, luck, intended, attempts: 0 };
        self.clients.begin(pending, port);
    }

    fn log_in(
        &mut self,
        player: u32,
        waiter: Waiter,
        persistence: Persistence,
        luck: Seed,
        port: &mut dyn Port,
    ) {
        let intended = port.now();
        let profile = self.clients.population.profile(player, intended);
        let request =
            Request::new(ServerCall::UpdatePlayer { player: PlayerId(player.into()), profile });
        self.clients.begin(
            Pending { request, player, waiter, persistence, luck, intended, attempts: 0 },
            port,
        );
    }

    fn logged_in(&mut self, player: u32, request: &Request, port: &mut dyn Port) {
        self.known[player as usize] = true;
        if let Some(ServerCall::UpdatePlayer { player, profile }) = request.get() {
            let (level, power) = (profile.level, profile.snapshot.power);
            port.emit(PlayerEvent::UpdateAcknowledged { player: *player, level, power }.into());
        }
    }

    fn take_turn(&mut self, turn: Turn, port: &mut dyn Port) {
        self.act(turn.player, turn.behaviour, turn.dice, port, |behaviour, player| {
            behaviour.timer(turn.token, player)
        });
    }

    fn act(
        &mut self,
        id: u32,
        behaviour: u16,
        dice: Dice,
        port: &mut dyn Port,
        turn: impl FnOnce(&mut dyn Behaviour, &mut Player<'_>),
    ) {
        let mut player =
            Player { id, behaviour, start: self.start, dice, clients: &mut self.clients, port };
        turn(&mut *self.behaviours[usize::from(behaviour)].1, &mut player);
    }

    fn each_player(
        &mut self,
        id: u32,
        seed: Seed,
        port: &mut dyn Port,
        turn: impl Fn(&mut dyn Behaviour, &mut Player<'_>),
    ) {
        for index in 0..self.behaviours.len() {
            self.act(id, index as u16, seed.with(self.behaviours[index].0).dice(), port, &turn);
        }
    }

    fn each_crowd(
        &mut self,
        seed: Seed,
        port: &mut dyn Port,
        turn: impl Fn(&mut dyn Behaviour, &mut Crowd<'_>),
    ) {
        for (behaviour, (key, it)) in (0..).zip(&mut self.behaviours) {
            let (start, seed) = (self.start, seed.with(*key));
            turn(&mut **it, &mut Crowd { behaviour, start, seed, clients: &self.clients, port });
        }
    }
}

fn plan_visit(population: &Population, player: u32, number: u32, port: &mut dyn Port) {
    port.schedule(
        population.visit_time(player, number),
        player.into(),
        Cue(Due::Visit { player, number }),
    );
}
