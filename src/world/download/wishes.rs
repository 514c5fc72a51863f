//! What a player asks the downloader for on a visit.

use crate::download::{Ask, AssetId, BatchId, Input, Lane, Priority, RequestId};
use crate::input::downloads::DownloadsSection;
use crate::random::{Dice, Random, Seed};
use crate::time::Span;

/// An ask, a batch or a cancellation, this long after the game was opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wish {
    pub after: Span,
    pub input: Input,
}

/// One visit's wishes, in time order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wishes(pub Vec<Wish>);

impl Wishes {
    /// An ordinary visit: bursts of asks on all lanes, with some repeats and changes of mind.
    /// Most visits have none.
    pub fn of_visit(section: &DownloadsSection, assets: u32, seed: Seed) -> Wishes {
        let mut dice = seed.dice();
        if !dice.chance(section.share) {
            return Wishes::default();
        }
        let count = dice.between(1, 2 * u64::from(section.per_visit) - 1);
        let mut browser = Browser { assets, asked: Vec::with_capacity(count as usize) };
        let mut after = Span::ZERO;
        let wish = |number| {
            let mut dice = seed.with(number).dice();
            if number > 0 && dice.chance(0.25) {
                after += dice.log_span(Span::from_millis(5), Span::from_secs(5));
            }
            Wish { after, input: browser.next(&mut dice) }
        };
        Wishes((0..count).map(wish).collect())
    }

    /// An update: the player waits for the first fifth, and the rest comes as one batch.
    pub fn of_update(changed: &[AssetId]) -> Wishes {
        let mut requests = (0..).map(RequestId).zip(changed.iter().copied());
        let urgent = requests.by_ref().take(changed.len().div_ceil(5));
        let mut inputs: Vec<_> = urgent
            .map(|(request, asset)| Input::Ask(Ask::new(request, asset, Lane::Parallel)))
            .collect();
        inputs.push(Input::AskBatch(BatchId(0), requests.collect()));
        Wishes(inputs.into_iter().map(|input| Wish { after: Span::ZERO, input }).collect())
    }
}

struct Browser {
    assets: u32,
    /// By request id.
    asked: Vec<AssetId>,
}

impl Browser {
    fn next(&mut self, dice: &mut Dice) -> Input {
        let recent = (self.asked.len() as u64).checked_sub(dice.between(1, 3)).map(RequestId);
        let priority = Priority::ALL[dice.below(5) as usize];
        let (lane, replaces) = match (dice.below(100), recent) {
            (0..6, Some(request)) => return Input::Cancel(request),
            (6..12, _) => (Lane::Parallel, recent),
            (12..20, _) => {
                let batch = BatchId(self.asked.len() as u64);
                let members = (0..dice.between(2, 6)).map(|_| self.request(dice));
                return Input::AskBatch(batch, members.collect());
            }
            (20..55, _) => (Lane::Parallel, None),
            _ => (Lane::Serial, None),
        };
        let (request, asset) = self.request(dice);
        Input::Ask(Ask { request, asset, lane, priority, replaces })
    }

    fn request(&mut self, dice: &mut Dice) -> (RequestId, AssetId) {
        let again = dice.pick(&self.asked).copied().filter(|_| dice.chance(0.15));
        let any = any_asset(self.assets, Seed(dice.next_u64()));
        self.asked.push(again.unwrap_or(any));
        (RequestId(self.asked.len() as u64 - 1), again.unwrap_or(any))
    }
}

/// Uniform, by jump consistent hashing: with fewer assets, only picks of those left out change.
fn any_asset(assets: u32, seed: Seed) -> AssetId {
    let (mut dice, mut picked) = (seed.dice(), 0);
    loop {
        let next = f64::from(picked + 1) / (1.0 - dice.unit());
        if next >= f64::from(assets) {
            return AssetId(picked);
        }
        picked = next as u32;
    }
}

pub(crate) const FAMILY: &str = "download";

/// The histogram of time to ready for such requests.
pub(crate) fn histogram(lane: Lane, priority: Priority) -> &'static str {
    const SERIAL: [&str; 5] =
        ["serial_highest", "serial_high", "serial_normal", "serial_low", "serial_lowest"];
    match lane {
        Lane::Parallel => "parallel",
        Lane::Serial => SERIAL[priority as usize],
        Lane::Queued => "queued",
    }
}
