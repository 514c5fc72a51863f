//! What players do: look at the open activities, take part, pay, claim, and make mistakes.

use crate::activity::{
    ActivityCall as Call, ActivityId, ActivityRefusal as Refusal, ActivityReply as Reply, Listing,
    Phase, Rows, STARTED_TOPIC, Tally,
};
use crate::events::activity::Exchange;
use crate::events::{ActivityEvent, Text, text};
use crate::random::{Random, Seed};
use crate::time::{Span, Time};
use crate::world::{Answer, Behaviour, Crowd, Player};

/// Of the visits, the shares in which a player pays, and looks up any row of the table.
const PAYS: f64 = 0.12;
const BROWSES: f64 = 0.2;

/// The share of earned rewards that are claimed on sight. The rest wait, some for the mail.
const CLAIMS: f64 = 0.7;

/// How often a player repeats a request, or makes one that should be refused.
const SLIPS: f64 = 0.03;

/// How often a player comes back for the last moment of an activity that ends within a day.
const LAST_MINUTE: f64 = 0.05;

const PRICES: [u64; 6] = [6, 6, 30, 68, 198, 648];

/// What a timer is for. The number goes in the upper bits of its token.
#[derive(Clone, Copy, strum::FromRepr)]
#[repr(u64)]
enum Errand {
    /// See an activity that has just opened, and take part.
    Rush,
    Act,
    /// The payment provider reports the order that was paid at this time.
    Report,
}

impl Errand {
    fn token(self, number: u64) -> u64 {
        number << 2 | self as u64
    }
}

pub(super) struct Players {
    /// The table as the game's client ships it. Hot edits do not change it.
    rows: Rows,
    ids: Vec<ActivityId>,
}

impl Players {
    pub fn new(rows: &Rows) -> Players {
        Players { rows: rows.clone(), ids: rows.iter().map(|row| row.id()).collect() }
    }

    /// Does what the activity is about.
    fn take_part(&self, activity: ActivityId, player: &mut Player<'_>) {
        let by_paying = self.rows.get(activity).is_some_and(|row| row.handler().counts_recharges());
        if !by_paying || player.dice.chance(SLIPS) {
            act(activity, player);
        } else if player.dice.chance(PAYS) {
            pay(player.now(), player);
        }
    }

    fn browse(&self, open: &[Listing], player: &mut Player<'_>) {
        let first = player.dice.below(open.len() as u64) as usize;
        for listing in open.iter().cycle().skip(first).take(open.len().min(2)) {
            self.take_part(listing.activity, player);
            let left = listing.end - player.now();
            if left < Span::from_days(1) && player.dice.chance(LAST_MINUTE) {
                let nudge = Span::from_micros(player.dice.between(0, 2) as i64 - 1);
                pay(listing.end + nudge, player);
                let early = player.dice.span(Span::ZERO, Span::from_millis(60));
                player.later((left - early).max(Span::ZERO), Errand::Act.token(listing.activity.0));
            }
        }
    }

    fn react(&self, call: &Call, reply: &Reply, player: &mut Player<'_>) {
        match reply {
            Reply::List { open, .. } => self.browse(open, player),
            Reply::View { occurrences, .. } => {
                for view in occurrences {
                    self.collect(&view.tally, player);
                    if view.phase == Phase::Open && (view.admitted || player.dice.chance(SLIPS)) {
                        self.take_part(view.tally.activity, player);
                    }
                }
            }
            Reply::Acted { repeated: false, tally } => self.collect(tally, player),
            Reply::Recharged { counted, .. } => {
                counted.iter().for_each(|it| self.collect(it, player))
            }
            _ => {}
        }
        if matches!(call, Call::Act { .. } | Call::Claim { .. }) && player.dice.chance(SLIPS) {
            player.send(call.clone());
        }
    }

    fn collect(&self, tally: &Tally, player: &mut Player<'_>) {
        let Tally { activity, occurrence, .. } = *tally;
        let claim = |reward: &Text, player: &mut Player<'_>| {
            player.send(Call::Claim {
                player: player.id(),
                activity,
                occurrence,
                reward: reward.clone(),
            });
        };
        for reward in &tally.claimable {
            if player.dice.chance(CLAIMS) {
                claim(reward, player);
            }
        }
        if player.dice.chance(SLIPS)
            && let Some(any) =
                self.rows.get(activity).and_then(|row| player.dice.pick(row.rewards()))
        {
            claim(&any.id, player);
        }
    }
}

fn act(activity: ActivityId, player: &mut Player<'_>) {
    let (key, amount) = (text!("{:x}", player.dice.next_u64() as u32), player.dice.between(1, 40));
    // Keys at the edges of what is allowed.
    let key = match player.dice.below(200) {
        0 => Text::default(),
        1 => text!("{key:>128}"),
        2 => text!("{key:>129}"),
        _ => key,
    };
    player.send(Call::Act { player: player.id(), activity, key, action: Text::default(), amount });
}

/// The provider reports most orders within seconds, some hours late, and a few twice.
fn pay(paid: Time, player: &mut Player<'_>) {
    let reports = if player.dice.chance(0.1) { 2 } else { 1 };
    for _ in 0..reports {
        let longest = if player.dice.chance(0.2) { Span::from_days(2) } else { Span::from_secs(5) };
        let wait = paid - player.now() + player.dice.log_span(Span::from_millis(100), longest);
        player.later(wait.max(Span::ZERO), Errand::Report.token(paid.micros().cast_unsigned()));
    }
}

impl Behaviour for Players {
    fn visit(&mut self, player: &mut Player<'_>) {
        let after = player.dice.pick(&self.ids).copied().filter(|_| player.dice.chance(SLIPS));
        player.send(Call::List { after });
        if let Some(&activity) = player.dice.pick(&self.ids).filter(|_| player.dice.chance(BROWSES))
        {
            player.send(Call::View { player: player.id(), activity });
        }
    }

    fn news(&mut self, topic: &str, subject: u64, crowd: &mut Crowd<'_>) {
        if topic == STARTED_TOPIC {
            crowd.rush(Errand::Rush.token(subject));
        }
    }

    fn timer(&mut self, token: u64, player: &mut Player<'_>) {
        let (number, id) = (token >> 2, player.id());
        match Errand::from_repr(token & 3).expect("the token is an errand's") {
            Errand::Rush => player.send(Call::View { player: id, activity: ActivityId(number) }),
            Errand::Act => act(ActivityId(number), player),
            Errand::Report => {
                let amount =
                    *Seed(id.0).with(number).dice().pick(&PRICES).expect("there are prices");
                let (order, paid) =
                    (text!("{:x}-{number:x}", id.0), Time::from_micros(number as i64));
                if player.dice.chance(SLIPS) {
                    // The provider gives one id to two orders.
                    player.insist(Call::Recharge {
                        player: id,
                        order: order.clone(),
                        amount: amount + 1,
                        paid,
                    });
                }
                player.insist(Call::Recharge { player: id, order, amount, paid });
            }
        }
    }

    fn answered(&mut self, answer: Answer, player: &mut Player<'_>) {
        let sent = answer.sent;
        let (call, outcome) = answer.open::<Call>();
        match (&call, &outcome) {
            (_, Ok(reply)) => self.react(&call, reply, player),
            (
                Call::Recharge { paid, .. },
                Err(Refusal::PaidInFuture { .. } | Refusal::CatchingUp),
            ) => {
                player
                    .later(Span::from_mins(5), Errand::Report.token(paid.micros().cast_unsigned()));
            }
            (_, Err(_)) => {}
        }
        player.emit(ActivityEvent::from(Exchange { sent, call, outcome }));
    }
}
