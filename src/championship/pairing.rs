//! Who meets whom in a round of the qualifier.

use super::ledger::{Entrant, Ledger};
use crate::random::Random;

/// Fills `pairs` at random. With an odd count, a random player among those with the fewest byes
/// sits out, and is returned.
pub(super) fn pair_at_random(
    contenders: &[Entrant],
    ledger: &Ledger,
    random: &mut impl Random,
    pairs: &mut Vec<[Entrant; 2]>,
) -> Option<Entrant> {
    let (whole_pairs, odd) = contenders.as_chunks();
    pairs.extend_from_slice(whole_pairs);
    let players = pairs.as_flattened_mut();
    let bye = odd.first().map(|&last| {
        let chosen = choose_bye(contenders, ledger, random);
        players.get_mut(chosen).map_or(last, |player| std::mem::replace(player, last))
    });
    random.shuffle(players);
    bye
}

fn choose_bye(contenders: &[Entrant], ledger: &Ledger, random: &mut impl Random) -> usize {
    // While there have been fewer byes than there are contenders, somebody has had none.
    let fewest = if ledger.rounds().len() < contenders.len() {
        0
    } else {
        contenders.iter().map(|entrant| ledger.byes(*entrant)).min().unwrap_or(0)
    };
    loop {
        let candidate = random.below(contenders.len() as u64) as usize;
        if ledger.byes(contenders[candidate]) == fewest {
            return candidate;
        }
    }
}

/// No rematch stands if exchanging opponents with another pair would leave both pairs fresh.
pub(super) fn avoid_rematches(pairs: &mut [[Entrant; 2]], ledger: &Ledger) {
    let is_rematch = |[a, b]: [Entrant; 2]| ledger.have_met(a, b);
    let mut rematches: Vec<usize> = (0..pairs.len()).filter(|at| is_rematch(pairs[*at])).collect();
    // An exchange makes new pairs, with which a rematch that was stuck may be undone after all.
    loop {
        let before = rematches.len();
        rematches.retain(|&at| is_rematch(pairs[at]) && !exchange(pairs, at, ledger));
        if rematches.len() == before {
            return;
        }
    }
}

fn exchange(pairs: &mut [[Entrant; 2]], at: usize, ledger: &Ledger) -> bool {
    let [a, b] = pairs[at];
    for other in (at + 1..pairs.len()).chain(0..at) {
        let [first, second] = pairs[other];
        for [c, d] in [[first, second], [second, first]] {
            if !ledger.have_met(a, d) && !ledger.have_met(c, b) {
                (pairs[at], pairs[other]) = ([a, d], [c, b]);
                return true;
            }
        }
    }
    false
}
