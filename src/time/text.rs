//! Typed text, with the differences that never matter taken out.

use unicode_normalization::UnicodeNormalization;

pub(crate) const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub(crate) const WEEKDAY_NAMES: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// Lower case, full-width characters made plain, and one space between words.
pub(crate) fn tidy(text: &str) -> String {
    let plain = match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.nfkc().filter_map(as_typed).flat_map(char::to_lowercase).collect(),
    };
    if is_single_spaced(&plain) {
        return plain;
    }
    let mut spaced = String::with_capacity(plain.len());
    plain.split_whitespace().for_each(|word| spaced.extend([word, " "]));
    spaced.pop();
    spaced
}

/// True of nearly all text. Not stopping early lets this vectorise.
fn is_single_spaced(text: &str) -> bool {
    let bytes = text.as_bytes();
    let neat = |(before, byte): (&u8, &u8)| {
        byte.is_ascii_graphic() | ((*byte == b' ') & (*before != b' '))
    };
    let inside = bytes.iter().zip(bytes.iter().skip(1)).fold(true, |all, pair| all & neat(pair));
    inside && [bytes.first(), bytes.last()].iter().flatten().all(|edge| edge.is_ascii_graphic())
}

/// Undoes what word processors and pasting do: long dashes, and marks that have no width.
fn as_typed(character: char) -> Option<char> {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        other => Some(other),
    }
}

/// Which of `names` a word is, written in full or cut to three letters or more.
pub(crate) fn position_of_name(word: &str, names: &[&str]) -> Option<usize> {
    let begins =
        |name: &&str| name.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    if word.len() < 3 { None } else { names.iter().position(begins) }
}
