//! The cells of a row that are not schedules: hooks, rewards, the level and `keep`.

use super::{Handler, Missed};
use crate::events::activity::HookId;
use crate::events::{Item, Items, Text};
use crate::schedule::{Chain, Role, Schedule};
use crate::time::{Span, tidy};

const HOOKS_MAX: usize = 64;
const REWARDS_MAX: usize = 255;
const KEEP_DEFAULT: Span = Span::from_days(7);

/// A named call to the handler, on a schedule.
#[derive(Clone, Debug)]
pub struct Hook {
    pub name: Text,
    pub when: Schedule,
    pub missed: Missed,
    /// How many relative hooks of this name come before it.
    namesakes: u8,
}

impl Hook {
    pub(super) fn id(&self) -> HookId {
        HookId(self.name.clone(), self.namesakes)
    }

    pub(super) fn is_among(&self, ids: &[HookId]) -> bool {
        ids.iter().any(|id| id.1 == self.namesakes && id.0 == self.name)
    }
}

/// What a player gets for reaching a threshold: a score, or in a ranking a rank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reward {
    pub id: Text,
    pub threshold: u64,
    pub items: Items,
}

/// The pieces of a list, without the empty one that a last separator leaves.
fn pieces<'a>(cell: &'a str, separators: &'static [char]) -> impl Iterator<Item = &'a str> {
    cell.split(separators).map(str::trim).filter(|piece| !piece.is_empty())
}

fn entries(cell: &str) -> impl Iterator<Item = &str> {
    pieces(cell, &[';', '；', '\n'])
}

fn halves<'a>(text: &'a str, separators: &[char]) -> Option<(&'a str, &'a str)> {
    let (left, right) = text.split_once(separators)?;
    Some((left.trim(), right.trim())).filter(|(left, right)| !left.is_empty() && !right.is_empty())
}

/// Reads every entry, and gives all the causes if any is bad.
fn list<T>(
    cell: &str,
    count_max: usize,
    mut read: impl FnMut(&str, &[T]) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    if entries(cell).count() > count_max {
        return Err(format!("it has more than {count_max} entries"));
    }
    let (mut good, mut causes) = (Vec::new(), Vec::new());
    for entry in entries(cell) {
        match read(entry, &good) {
            Ok(value) => good.push(value),
            Err(cause) => causes.push(format!("in {entry:?}, {cause}")),
        }
    }
    if causes.is_empty() { Ok(good) } else { Err(causes.join("; ")) }
}

pub(super) fn hooks(cell: &str, chain: &Chain, handler: &dyn Handler) -> Result<Vec<Hook>, String> {
    list(cell, HOOKS_MAX, |entry, earlier: &[Hook]| {
        let (expression, name) = halves(entry, &['=', '＝'])
            .filter(|(_, name)| !name.contains(['=', '＝']))
            .ok_or("a hook is written `expression=name`, with `;` between hooks")?;
        let when = chain.compile(expression, Role::Hook).map_err(|error| error.to_string())?;
        let namesakes = || earlier.iter().filter(|hook| hook.name == name);
        if namesakes().any(|hook| hook.when == when) {
            return Err("the same hook is there twice".into());
        }
        let namesakes = namesakes().filter(|hook| hook.when.relative().is_some()).count() as u8;
        Ok(Hook { name: name.into(), when, missed: handler.missed(name), namesakes })
    })
}

pub(super) fn rewards(cell: &str) -> Result<Vec<Reward>, String> {
    list(cell, REWARDS_MAX, |entry, earlier: &[Reward]| {
        let form = "a reward is written `id:threshold=item*count`, with `;` between rewards";
        let (head, items) = halves(entry, &['=', '＝']).ok_or(form)?;
        let (id, threshold) = halves(head, &[':', '：']).ok_or(form)?;
        if items.contains(['=', '＝']) {
            return Err(form.into());
        }
        if earlier.iter().any(|reward| reward.id == id) {
            return Err(format!("the id {id:?} is there twice"));
        }
        let items: Items = pieces(items, &[',', '，']).map(item).collect::<Result<_, _>>()?;
        if items.is_empty() {
            return Err(form.into());
        }
        Ok(Reward { id: id.into(), threshold: positive(threshold, "threshold")?, items })
    })
}

fn item(text: &str) -> Result<Item, String> {
    // Without the count, `gold*1,000` would be read as one gold and an item called `000`.
    let (item, count) = halves(text, &['*', '＊', '×'])
        .ok_or_else(|| format!("{text:?} is not `item*count`; a comma goes between items"))?;
    Ok(Item { item: item.into(), count: positive(count, "count")? })
}

fn positive(text: &str, what: &str) -> Result<u64, String> {
    (tidy(text).parse().ok().filter(|&number| number > 0))
        .ok_or_else(|| format!("the {what} {text:?} is not a whole number above 0"))
}

pub(super) fn min_level(cell: &str) -> Result<u16, String> {
    match tidy(cell).as_str() {
        "" => Ok(0),
        level => level.parse().map_err(|_| format!("{cell:?} is not a level from 0 to 65535")),
    }
}

pub(super) fn keep(cell: &str) -> Result<Span, String> {
    let text = tidy(cell);
    if text.is_empty() {
        return Ok(KEEP_DEFAULT);
    }
    match text.parse::<Span>() {
        Ok(keep) if keep < Span::ZERO => Err(format!("{cell:?} is negative")),
        Ok(keep) => Ok(keep),
        Err(error) => Err(error.to_string()),
    }
}
