//! Which cells, other than a start and an end, a row must be refused for.

use std::collections::BTreeSet;

use super::terms::{Times, or_default, pair, prize, split};
use crate::events::activity::RowSpec;
use crate::schedule::{Chain, Dates, Role};
use crate::time::Span;

const HOOKS_MAX: usize = 64;
const REWARDS_MAX: usize = 255;
const CELL_BYTES_MAX: usize = 16_384;
/// A hook may lead its window by this many starts.
pub(super) const LEAD_MAX: usize = 64;

/// Whether the rules refuse the cell in this column, whatever the handler.
pub(super) fn is_bad(row: &RowSpec, column: &str, chain: &Chain) -> bool {
    let cell = row.cells().find(|(name, _)| *name == column).map_or("", |(_, cell)| cell);
    cell.len() > CELL_BYTES_MAX
        || match column {
            "cron" => !hooks_are_sound(cell, chain),
            "rewards" => !rewards_are_sound(cell),
            "min_level" => or_default(cell, 0_u16).is_none(),
            "keep" => or_default(cell, Span::ZERO).is_none_or(|keep| keep < Span::ZERO),
            _ => false,
        }
}

/// Whether a hook comes ahead of this many of the starts before its own.
pub(super) fn leads_by(starts: usize, row: &RowSpec, chain: &Chain, dates: &Dates) -> bool {
    let relative = |entry| chain.compile(pair(entry, "=＝")?.0, Role::Hook).ok()?.relative();
    let Some((first, far)) = Times::read(row, chain).and_then(|it| it.apart(starts, dates)) else {
        return false;
    };
    split(&row.cron, ";；\n")
        .filter_map(relative)
        .any(|it| it.within(far.start, far.end, &dates.zone) < first)
}

fn has_one_equals_sign(entry: &str) -> bool {
    entry.matches(['=', '＝']).count() == 1
}

fn hooks_are_sound(cell: &str, chain: &Chain) -> bool {
    let mut seen = Vec::new();
    split(cell, ";；\n").all(|entry| {
        let named = pair(entry, "=＝").filter(|(_, name)| !name.is_empty());
        let hook =
            named.and_then(|(when, name)| Some((chain.compile(when, Role::Hook).ok()?, name)));
        let is_new = hook.is_some() && !seen.contains(&hook);
        seen.push(hook);
        is_new && has_one_equals_sign(entry) && seen.len() <= HOOKS_MAX
    })
}

fn rewards_are_sound(cell: &str) -> bool {
    let mut ids = BTreeSet::new();
    split(cell, ";；\n").all(|entry| {
        prize(entry).is_some_and(|prize| {
            has_one_equals_sign(entry)
                && (!prize.id.is_empty()
                    && ids.insert(prize.id.clone())
                    && ids.len() <= REWARDS_MAX)
                && (prize.threshold > 0 && !prize.items.is_empty())
                && prize.items.iter().all(|it| !it.item.is_empty() && it.count > 0)
        })
    })
}
