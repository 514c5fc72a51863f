//! Boots from records that were changed behind the server's back.

use std::rc::Rc;

use liveops_sim::activity::{ActivityCall, ActivityId};
use liveops_sim::championship::{ChampionshipCall, SeasonId};
use liveops_sim::events::{PlayerId, Profile};
use liveops_sim::input::Document;
use liveops_sim::machine::{Key, RecordError, Records, Write};
use liveops_sim::server::Rig;
use liveops_sim::time::{Span, Time};
use liveops_sim::world::{Harness, Parts};

const SCENARIO: &str = "
    timezone = 'UTC'
    start = '2027-03-01 00:00'
    duration = '6d'
    championship = { seats = 4, losses = 2, wins = 2, slice = 3 }
    activity = [{ id = 1, type = 'points', start = '@daily', end = 'start+20h', keep = '1d' }]";
const START: Time = Time::from_secs(1_803_859_200);
const PLAYERS: u64 = 6;

fn parts() -> Rc<Parts> {
    Harness::standard().prepare(&Document::parse(SCENARIO).unwrap(), 1).unwrap().parts.into()
}

fn boot(parts: &Rc<Parts>, now: Time, records: Records) -> Result<Rig, RecordError> {
    let parts = Rc::clone(parts);
    Rig::restored(now, records, move || parts.build())
}

/// Everybody tries a bit of everything.
fn visit(rig: &mut Rig) {
    let season = SeasonId(START.secs() as u64);
    for player in (1..=PLAYERS).map(PlayerId) {
        let (activity, key, action) = (ActivityId(1), "key".into(), "".into());
        let _ = rig.call(ActivityCall::Act { player, activity, key, action, amount: 1 });
        let _ = rig.call(ChampionshipCall::SignUp { player });
        let _ = rig.call(ChampionshipCall::Deposit { player, order: 1, coins: 100 });
        let _ = rig.call(ChampionshipCall::Bet { player, season, round: 1, on: player, stake: 9 });
        let _ = rig.call(ChampionshipCall::Reports { player, season: None });
    }
}

/// The store during sign-up, once bets are in, and during the cup.
fn stores(parts: &Rc<Parts>) -> [(Time, Records); 3] {
    let mut rig = boot(parts, START, Records::default()).unwrap();
    for player in (1..=PLAYERS).map(PlayerId) {
        rig.set_player(player, Profile { level: 50, ..Profile::default() });
    }
    [26, 80, 86].map(|hours| {
        visit(rig.run_until(START + Span::from_hours(hours)));
        (rig.now(), rig.records().clone())
    })
}

#[test]
fn a_lost_record_or_a_changed_byte_is_refused_or_lived_with() {
    let (parts, mut refused, mut survived) = (parts(), 0, 0);
    for (now, sound) in stores(&parts) {
        for (part, key, value) in sound.iter() {
            let changed = (0..value.len().min(12)).flat_map(|at| {
                [value[at] ^ 1, 0x7f].map(|byte| [&value[..at], &[byte], &value[at + 1..]].concat())
            });
            for damaged in changed.map(Some).chain([None]) {
                let mut records = sound.clone();
                let put = damaged.as_deref().map(|value| Write::Put(key, value));
                records.write(part, put.unwrap_or(Write::Delete(key)));
                let Ok(mut rig) = boot(&parts, now, records) else {
                    refused += 1;
                    continue;
                };
                visit(rig.run_for(Span::from_days(4)));
                survived += 1;
            }
        }
    }
    assert!(refused > 100 && survived > 100, "{refused} and {survived}");
}

#[test]
fn records_that_do_not_fit_together_are_named() {
    let parts = parts();
    let [.., (now, sound)] = stores(&parts);
    let key = |table, item| Key { table, group: 0, item };
    let message = [1, b'k', 2, 1, b't', 0, 0];
    for (part, write, cause) in [
        ("server", Write::Delete(key(1, 3)), "damaged records of entrants"),
        ("server", Write::Put(key(2, 9_999), &message[..]), "the outbox is damaged"),
        ("championship", Write::Put(key(4, 3), &[255, 255, 255, 255, 255, 127]), "damaged balance"),
        ("activity", Write::Delete(key(2, 1)), "activity 1: damaged occurrences"),
    ] {
        let mut records = sound.clone();
        records.write(part, write);
        let error = boot(&parts, now, records).err().expect(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
