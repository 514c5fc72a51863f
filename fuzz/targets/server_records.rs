//! A server whose records were damaged at any point of a season refuses to boot, or carries on
//! without a panic or a hang.

#![no_main]

use std::sync::LazyLock;

use liveops_sim::activity::{ActivityCall, ActivityId, Edit};
use liveops_sim::championship::{Board, ChampionshipCall, SeasonId};
use liveops_sim::events::{PlayerId, Profile};
use liveops_sim::input::Document;
use liveops_sim::machine::{Machine, RecordError, Records, Request, Write};
use liveops_sim::server::{Boot, Effect, Input, Server, ServerCall, Ticket};
use liveops_sim::time::{Mono, Now, Time};
use liveops_sim::world::{Harness, Parts};

const SCENARIO: &str = "
    timezone = 'UTC'
    start = '2027-03-01 00:00'
    duration = '9d'
    championship = { seats = 4, losses = 2, wins = 2, slice = 3, keep = '1d' }

    [[activity]]
    id = 1
    type = 'points'
    start = '0 0 8 * * ?'
    end = 'start+12h'
    cron = 'start-5m=prepare;0 0 5 * * ?=tick'
    keep = '1d'

    [[activity]]
    id = 2
    type = 'ranking'
    start = 'open day 1 00:00'
    end = 'start+3d'";
const START: Time = Time::from_secs(1_803_859_200);
const PLAYERS: u64 = 11;

static PARTS: LazyLock<Parts> = LazyLock::new(|| {
    let scenario = Document::parse(SCENARIO).unwrap();
    Harness::standard().prepare(&scenario, 1).unwrap().parts
});

/// The store after each timer of one sound season.
static STORES: LazyLock<Vec<(Time, Records)>> = LazyLock::new(|| {
    let mut host = Host::boot(START, Records::default()).unwrap();
    for player in (1..=PLAYERS).map(PlayerId) {
        let profile = Profile { level: 50, ..Profile::default() };
        host.ask(Request::new(ServerCall::UpdatePlayer { player, profile }));
    }
    let step = |_| {
        (1..=PLAYERS).for_each(|player| host.visit(player));
        host.wake();
        (host.now.wall, host.records.clone())
    };
    (0..110).map(step).collect()
});

/// Which record, where in it, how many bytes go and which come. `None` deletes the record.
type Damage<'a> = (u16, Option<(u16, u8, &'a [u8])>);

libfuzzer_sys::fuzz_target!(|input: (u8, [Option<Damage>; 3])| {
    let (now, sound) = &STORES[usize::from(input.0) % STORES.len()];
    let mut records = sound.clone();
    for (which, splice) in input.1.into_iter().flatten() {
        let (part, key, value) = sound.iter().nth(usize::from(which) % sound.count()).unwrap();
        let damaged = splice.map(|(at, cut, bytes)| {
            let (before, after) = value.split_at(usize::from(at) % (value.len() + 1));
            [before, bytes, after.get(usize::from(cut % 4)..).unwrap_or_default()].concat()
        });
        records
            .write(part, damaged.as_deref().map_or(Write::Delete(key), |it| Write::Put(key, it)));
    }
    let Ok(mut host) = Host::boot(*now, records) else { return };
    host.server.baseline();
    for turn in 0..60 {
        host.wake();
        if turn % 8 == 0 {
            host.visit(1 + turn % PLAYERS);
        }
    }
});

struct Host {
    server: Server,
    records: Records,
    now: Now,
}

impl Host {
    fn boot(wall: Time, records: Records) -> Result<Host, RecordError> {
        let (now, mut effects) = (Now { wall, mono: Mono::ZERO }, Vec::new());
        let server =
            Server::boot("s1".into(), PARTS.build(), &records, Boot::Start, now, &mut effects)?;
        let mut host = Host { server, records, now };
        host.commit(effects);
        Ok(host)
    }

    /// Moves on to the next timer, unless that is centuries away.
    fn wake(&mut self) {
        let wake = self.server.next_wake().filter(|wake| wake.micros() < 1 << 53);
        let mono = self.now.mono.max(wake.unwrap_or_default());
        self.now = Now { wall: self.now.wall + (mono - self.now.mono), mono };
        self.tell(Input::Wake);
    }

    fn visit(&mut self, number: u64) {
        let (player, season) = (PlayerId(number), SeasonId(START.secs() as u64));
        let (activity, board) = (ActivityId(1 + number % 2), Board::BOTH[number as usize % 2]);
        let day = self.now.wall.secs() as u64 / 86_400;
        let (key, action) = (day.to_string().into(), "".into());
        let edit = Edit::cell(activity.0, "rewards", &format!("1:{}=gem*1", 1 + day % 3));
        let calendar = [
            ActivityCall::Act { player, activity, key, action, amount: number },
            ActivityCall::View { player, activity },
            ActivityCall::Edit { key: format!("{activity}/{day}").into(), edit, confirm_end: true },
        ];
        let championship = [
            ChampionshipCall::SignUp { player },
            ChampionshipCall::Deposit { player, order: 0, coins: 100 },
            ChampionshipCall::Bet { player, season, round: 1, on: player, stake: number },
            ChampionshipCall::Bet { player, season, round: 2, on: player, stake: number },
            ChampionshipCall::Reports { player, season: None },
            ChampionshipCall::Standings { zone: 0, board, season: None },
            ChampionshipCall::Bracket { zone: 0, board, season: None },
        ];
        calendar.into_iter().for_each(|call| self.ask(Request::new(call)));
        championship.into_iter().for_each(|call| self.ask(Request::new(call)));
        self.ask(Request::new(ServerCall::ReadOutbox { after: 0, limit: 2 }));
    }

    fn ask(&mut self, request: Request) {
        self.tell(Input::Request(Ticket(0), request));
    }

    fn tell(&mut self, input: Input) {
        let mut effects = Vec::new();
        self.server.handle(self.now, input, &mut effects);
        self.commit(effects);
    }

    fn commit(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            if let Effect::Commit(commit) = effect {
                self.records.apply(&commit);
                self.tell(Input::Committed);
            }
        }
    }
}
