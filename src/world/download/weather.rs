//! The troubles now in force, and what they do to one request.

#![cfg_attr(not(feature = "sim"), allow(dead_code, reason = "a load test meets fewer troubles"))]

use smallvec::SmallVec;

use super::{Fault, Flaw, Proof, Stocked, Trouble};
use crate::events::{PlayerId, Text};
use crate::random::{Dice, Random, Seed};
use crate::time::{Mono, Span};

/// Where a transfer's bytes come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    pub site: u8,
    /// The edge has to get it from the origin.
    pub miss: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Storm {
    pub trouble: Trouble,
    until: Mono,
    /// Drawn from what it is and when it began, so that other steps can come and go.
    key: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Weather {
    storms: Vec<Storm>,
}

/// One request, as the weather sees it.
pub(crate) struct Passage<'a> {
    pub player: PlayerId,
    pub edge: u16,
    pub source: Source,
    pub asset: &'a Stocked,
    pub range_from: Option<u64>,
    pub redirects: u8,
    pub now: Mono,
    pub luck: Seed,
}

#[derive(Debug)]
pub(crate) struct Fate {
    pub unreachable: bool,
    /// Whether an outage strikes it, silent or not.
    pub in_outage: bool,
    pub faults: SmallVec<[Fault; 3]>,
    /// Added to each round trip.
    pub lag: Span,
    /// The share of its link that the player has.
    pub bandwidth: f64,
}

impl Storm {
    pub fn new(trouble: Trouble, now: Mono) -> Storm {
        let until = now + trouble.lasts();
        Storm { trouble, until, key: Seed(now.micros() as u64).named(&format!("{trouble:?}")).0 }
    }

    /// Whether it cuts this player off from this source now; if so, whether silently.
    pub fn cuts(&self, player: PlayerId, source: Source, now: Mono) -> Option<bool> {
        match self.trouble {
            _ if !self.covers(source.site) => None,
            Trouble::Outage { players, every, silent, .. } => {
                self.strikes(player, players, every, now).then_some(silent)
            }
            Trouble::OriginDown { .. } => source.miss.then_some(false),
            _ => None,
        }
    }

    pub fn dice(&self, luck: Seed) -> Dice {
        luck.with(self.key).dice()
    }

    fn covers(&self, site: u8) -> bool {
        self.trouble.mirror().is_none_or(|mirror| mirror == site)
    }

    fn strikes(&self, player: PlayerId, share: f64, every: Option<Span>, now: Mono) -> bool {
        let mut dice = self.dice(Seed(player.0));
        dice.chance(share)
            && every.map(Span::micros).is_none_or(|period| {
                (now.micros() + dice.below(period as u64) as i64) % period < period / 2
            })
    }

    fn touch(&self, passage: &Passage<'_>, fate: &mut Fate) {
        let &Passage { player, source, now, .. } = passage;
        let mut dice = self.dice(passage.luck);
        match self.trouble {
            Trouble::Outage { .. } => {
                if let Some(silent) = self.cuts(player, source, now) {
                    fate.faults.extend(silent.then_some(Fault::Silence));
                    (fate.in_outage, fate.unreachable) = (true, fate.unreachable || !silent);
                }
            }
            Trouble::OriginDown { .. } if source.miss => fate.faults.push(Fault::Status(502)),
            Trouble::SlowOrigin { by, .. } if source.miss => fate.faults.push(Fault::Delay(by)),
            Trouble::SlowNetwork { players, latency, jitter, bandwidth, .. }
                if self.strikes(player, players, None, now) =>
            {
                fate.lag += latency + dice.span(Span::ZERO, jitter);
                fate.bandwidth = fate.bandwidth.min(bandwidth);
            }
            Trouble::HttpStatus { status, retry_after, share, every, .. }
                if dice.chance(share) && self.strikes(player, 1.0, every, now) =>
            {
                let header =
                    if dice.chance(0.5) { Fault::RetryAfter } else { Fault::RetryAfterDate };
                fate.faults.push(Fault::Status(status));
                fate.faults.extend(retry_after.map(|wait| header(wait.secs() as u32)));
            }
            Trouble::BadResponses { flaw, share, .. } => {
                let looping = flaw == Flaw::RedirectLoop && passage.redirects > 0;
                if (dice.chance(share) || looping) && can_be_noticed(flaw, passage.asset) {
                    add_flaw(flaw, passage, &mut dice, &mut fate.faults);
                }
            }
            Trouble::StaleEdge { edge, .. } if edge.is_none_or(|edge| edge == passage.edge) => {
                fate.faults.push(Fault::Version(passage.asset.version - 1));
            }
            _ => {}
        }
    }
}

/// No client could tell some lies about a file that has no checksum, so those are not told.
fn can_be_noticed(flaw: Flaw, asset: &Stocked) -> bool {
    match flaw {
        _ if asset.proof == Proof::Checksum => true,
        Flaw::Corrupt => false,
        Flaw::Short | Flaw::Overlong | Flaw::Portal | Flaw::Slice => asset.sized,
        _ => true,
    }
}

fn add_flaw(flaw: Flaw, passage: &Passage<'_>, dice: &mut Dice, faults: &mut SmallVec<[Fault; 3]>) {
    let Passage { asset, range_from, .. } = passage;
    let from = range_from.unwrap_or(0);
    let somewhere = dice.between(from, asset.size.saturating_sub(1));
    let offset = if dice.chance(0.1) { from } else { somewhere };
    let distance = dice.log_uniform(1, asset.size.max(1));
    let redirect = |to| Fault::Redirect(Text::new_static(to));
    let newer = Fault::Version(asset.version + 1);
    let fault = match flaw {
        Flaw::Reset => Fault::Reset(offset),
        Flaw::ResetAtEnd => return faults.extend([Fault::Chunked, Fault::Reset(asset.size)]),
        Flaw::Stall => Fault::Stall(offset),
        Flaw::HangUp => Fault::HangUp,
        Flaw::Silence => Fault::Silence,
        Flaw::Corrupt => Fault::Corrupt(offset),
        Flaw::Short => Fault::Short(offset),
        Flaw::Overlong => Fault::Overlong(distance),
        Flaw::Portal => Fault::Portal,
        Flaw::Redirect if dice.chance(0.5) => redirect("https://elsewhere.example/moved"),
        Flaw::Redirect | Flaw::RedirectLoop => redirect("/moved"),
        Flaw::InsecureRedirect if dice.chance(0.3) => redirect("ftp://elsewhere.example/moved"),
        Flaw::InsecureRedirect => redirect("http://elsewhere.example/moved"),
        Flaw::RangeUnasked if range_from.is_none() => Fault::RangeUnasked,
        _ if range_from.is_none() => Fault::Reset(offset),
        Flaw::RangeUnasked => return,
        Flaw::RangeRefused => Fault::Status(416),
        Flaw::RangeIgnored => Fault::RangeIgnored,
        Flaw::RangeShifted if dice.chance(0.3) => Fault::RangeShifted(distance as i64),
        Flaw::RangeShifted => Fault::RangeShifted(-(distance as i64)),
        Flaw::RangeCut => Fault::RangeCut(distance),
        Flaw::Slice => Fault::SliceAs200,
        Flaw::RangedSlice if dice.chance(0.5) => Fault::RangedSliceAs200,
        Flaw::RangedSlice => {
            return faults.extend([
                Fault::RangeShifted(i64::MIN),
                Fault::RangeCut(distance),
                Fault::RangedSliceAs200,
            ]);
        }
        Flaw::Replaced => newer,
        Flaw::IfRangeIgnored => return faults.extend([newer, Fault::IfRangeIgnored]),
    };
    faults.push(fault);
}

impl Weather {
    pub fn add(&mut self, storm: Storm) {
        self.storms.push(storm);
    }

    pub fn clear_up(&mut self, now: Mono) {
        self.storms.retain(|storm| now < storm.until);
    }

    pub fn fate(&self, passage: &Passage<'_>) -> Fate {
        let mut fate = Fate {
            unreachable: false,
            in_outage: false,
            faults: SmallVec::new(),
            lag: Span::ZERO,
            bandwidth: 1.0,
        };
        for storm in self.storms.iter().filter(|storm| storm.covers(passage.source.site)) {
            storm.touch(passage, &mut fate);
        }
        fate
    }

    /// The share of its bandwidth that a site's origin has.
    pub fn origin_bandwidth(&self, site: u8) -> f64 {
        let share = |storm: &Storm| match storm.trouble {
            Trouble::SlowOrigin { bandwidth, .. } if storm.covers(site) => bandwidth,
            _ => 1.0,
        };
        self.storms.iter().map(share).fold(1.0, f64::min)
    }

    /// Dice for the details, if a trouble whose share `of` gives strikes with this luck.
    pub fn strike(&self, luck: Seed, of: impl Fn(Trouble) -> Option<f64>) -> Option<Dice> {
        self.storms.iter().find_map(|storm| {
            let share = of(storm.trouble)?;
            let mut dice = storm.dice(luck);
            dice.chance(share).then_some(dice)
        })
    }

    pub fn fills_disk(&self, luck: Seed) -> Option<Dice> {
        self.strike(luck, |trouble| match trouble {
            Trouble::DiskFull { share, .. } => Some(share),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_troubles_of_one_time_and_length_strike_independently() {
        let storm = |flaw| {
            let trouble =
                Trouble::BadResponses { flaw, mirror: None, share: 0.1, lasts: Span::from_mins(1) };
            Storm::new(trouble, Mono::ZERO)
        };
        let strikes = |flaw, luck| storm(flaw).dice(Seed(luck)).chance(0.1);
        let both =
            (0..10_000).filter(|luck| strikes(Flaw::Reset, *luck) && strikes(Flaw::Stall, *luck));
        assert!((60..140).contains(&both.count()));
    }
}
