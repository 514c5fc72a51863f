//! The simulated driver of the downloader: players' links and disks, edges, origins and mirrors.
//!
//! Fault model: a request can be refused, delayed, swallowed or answered wrongly; a body can break,
//! stall or lie at any offset; a disk can fill up; a device can lose power, and with it whatever was
//! not synced. Packets, DNS and TLS are not modelled beyond the round trips that they cost.

mod client;
mod disk;
mod flows;
mod link;
mod meter;
mod outside;
mod run;
mod shared;
mod storing;
mod transfer;
mod trial;

use std::any::Any;
use std::rc::Rc;

pub use self::client::{Client, Launcher, standard};
use self::disk::Disk;
use self::outside::{Alarm, Outside, Timer};
use self::run::{Driver, Run};
use self::shared::Shared;
pub use self::trial::Trial;
use crate::download::AssetError;
use crate::events::{DownloadEvent, PlayerId};
use crate::input::downloads::DownloadsSection;
use crate::lookup::{Lookup, sorted};
use crate::random::{Random, Seed};
use crate::time::Span;
use crate::world::download::Storm;
use crate::world::download::{Stock, Trouble, Wishes};
use crate::world::{Model, Stage};

/// How long a player takes to open the game again, after a crash or to update it.
const REOPEN_AFTER: Span = Span::from_secs(20);

/// Every player's downloader, and all that lies between them and the files.
pub struct Network {
    shared: Shared,
    players: Vec<PlayerId>,
    devices: Lookup<PlayerId, Device>,
    /// What each patch with a rush has players ask for.
    updates: Vec<Rc<Wishes>>,
}

#[derive(Default)]
struct Device {
    disk: Disk,
    runs: u32,
    run: Option<Box<Run>>,
    /// The wishes of a run that crashed.
    interrupted: Option<Rc<Wishes>>,
}

impl Device {
    /// Lets its run, if there is one, act; then sets its next timer or closes it.
    fn drive(
        &mut self,
        shared: &mut Shared,
        outside: &mut dyn Outside,
        act: impl FnOnce(&mut Driver),
    ) {
        let Some(run) = &mut self.run else { return };
        let now = outside.now();
        shared.advance(now.mono, outside);
        let mut driver = Driver { run, disk: &mut self.disk, shared, outside, now };
        act(&mut driver);
        if !driver.carry_on() {
            self.run = None;
        }
    }
}

impl Network {
    pub fn new(
        section: DownloadsSection,
        stock: Stock,
        players: Vec<PlayerId>,
        launcher: Launcher,
        seed: Seed,
    ) -> Result<Network, AssetError> {
        let shared = Shared::new(section, stock, launcher, seed)?;
        Ok(Network { shared, players, devices: Lookup::default(), updates: Vec::new() })
    }

    /// Starts a run, unless the player is in one, and says whether it did. One without wishes is
    /// held open for them.
    fn open(
        &mut self,
        player: PlayerId,
        wishes: Option<Rc<Wishes>>,
        luck: Seed,
        outside: &mut dyn Outside,
    ) -> bool {
        let device = self.devices.entry(player).or_default();
        if device.run.is_some() {
            return false;
        }
        device.runs += 1;
        let now = outside.now().mono;
        device.run = Some(Box::new(Run::new(player, device.runs, wishes, luck, now, &self.shared)));
        self.drive(player, outside, |driver| driver.begin());
        true
    }

    fn drive(
        &mut self,
        player: PlayerId,
        outside: &mut dyn Outside,
        act: impl FnOnce(&mut Driver),
    ) {
        if let Some(device) = self.devices.get_mut(&player) {
            device.drive(&mut self.shared, outside, act);
        }
    }

    /// The same for the run that set a timer.
    fn drive_run(
        &mut self,
        timer: Timer,
        outside: &mut dyn Outside,
        act: impl FnOnce(&mut Driver),
    ) {
        if let Some(device) = self.devices.get_mut(&timer.player).filter(|it| it.runs == timer.run)
        {
            device.drive(&mut self.shared, outside, act);
        }
    }

    fn crash(&mut self, player: PlayerId, outside: &mut dyn Outside) -> Option<Rc<Wishes>> {
        let mut wishes = None;
        self.drive(player, outside, |driver| wishes = Some(driver.lose_power()));
        wishes
    }

    fn ring(&mut self, timer: Timer, outside: &mut dyn Outside) {
        let (player, now) = (timer.player, outside.now().mono);
        let seed = self.shared.seed;
        let luck = || seed.with(player.0).with(now.micros() as u64);
        match timer.alarm {
            Alarm::Flows => self.finish_flows(outside),
            Alarm::ClearUp => self.shared.clear_up(now, outside),
            Alarm::Update => {
                let wishes = Rc::clone(&self.updates[timer.number as usize]);
                if !self.open(player, Some(wishes), luck(), outside) {
                    outside.set(now + REOPEN_AFTER, timer);
                }
            }
            Alarm::Reopen => {
                if let Some(wishes) = self.device(player).interrupted.take() {
                    self.open(player, Some(wishes), luck(), outside);
                }
            }
            Alarm::Crash if self.device(player).runs != timer.run => {}
            Alarm::Crash => {
                if let Some(wishes) = self.crash(player, outside) {
                    self.device(player).interrupted = Some(wishes);
                    outside.set(now + REOPEN_AFTER, Timer { alarm: Alarm::Reopen, ..timer });
                }
            }
            Alarm::Run => self.drive_run(timer, outside, |driver| driver.wake()),
            Alarm::Response => {
                self.drive_run(timer, outside, |driver| driver.respond(timer.number))
            }
            Alarm::Aborted => self.drive_run(timer, outside, |driver| driver.aborted(timer.number)),
            Alarm::Disk => self.drive_run(timer, outside, |driver| driver.disk_done(timer.number)),
        }
        self.shared.watch_flows(outside);
    }

    fn device(&mut self, player: PlayerId) -> &mut Device {
        self.devices.entry(player).or_default()
    }

    fn finish_flows(&mut self, outside: &mut dyn Outside) {
        self.shared.flows_rang(outside.now().mono, outside);
        while let Some((player, transfer)) = self.shared.flows.finished() {
            self.drive(player, outside, |driver| driver.body_sent(transfer));
        }
    }

    fn suffer(&mut self, trouble: Trouble, outside: &mut dyn Outside) {
        let now = outside.now().mono;
        if let Trouble::Patch { share, rush } = trouble {
            return self.patch(share, rush, outside);
        }
        let storm = Storm::new(trouble, now);
        self.shared.weather.add(storm);
        self.shared.clear_up(now, outside);
        outside.set(now + trouble.lasts(), Timer::shared(Alarm::ClearUp));
        if matches!(
            trouble,
            Trouble::Outage { .. } | Trouble::OriginDown { .. } | Trouble::ClientCrashes { .. }
        ) {
            for player in self.running() {
                self.drive(player, outside, |driver| driver.meet(&storm));
            }
        }
        self.shared.watch_flows(outside);
    }

    fn patch(&mut self, share: f64, rush: Option<Span>, outside: &mut dyn Outside) {
        let now = outside.now().mono;
        let seed = self.shared.seed.named("patch").with(now.micros() as u64);
        let changed = self.shared.patch(share, seed);
        let Some(rush) = rush else { return };
        let number = self.updates.len() as u32;
        self.updates.push(Rc::new(Wishes::of_update(&changed)));
        for &player in &self.players {
            let at = now + seed.with(player.0).dice().span(Span::ZERO, rush);
            outside.set(at, Timer { alarm: Alarm::Update, player, run: 0, number });
        }
    }

    fn running(&self) -> Vec<PlayerId> {
        let running = sorted(&self.devices).into_iter().filter(|(_, device)| device.run.is_some());
        running.map(|(player, _)| player).collect()
    }

    fn configure(&self, outside: &mut dyn Outside) {
        outside.emit(DownloadEvent::Configured(self.shared.limits()));
    }
}

impl Model for Network {
    fn start(&mut self, stage: &mut Stage<'_>) {
        self.configure(stage);
    }

    fn visit(&mut self, player: PlayerId, number: u32, stage: &mut Stage<'_>) {
        let seed = self.shared.seed.with(player.0).with(number.into());
        let wishes = Wishes::of_visit(&self.shared.section, self.shared.assets(), seed);
        if !wishes.0.is_empty() {
            self.open(player, Some(Rc::new(wishes)), seed.with(u64::MAX), stage);
        }
    }

    fn timer(&mut self, token: [u64; 2], stage: &mut Stage<'_>) {
        self.ring(Timer::from_token(token), stage);
    }

    fn instructed(&mut self, instruction: &dyn Any, stage: &mut Stage<'_>) {
        if let Some(trouble) = instruction.downcast_ref() {
            self.suffer(*trouble, stage);
        }
    }

    fn finish(&mut self, stage: &mut Stage<'_>) {
        for player in self.running() {
            self.drive(player, stage, |driver| driver.count_unfinished());
        }
        self.shared.flush(stage);
    }
}
