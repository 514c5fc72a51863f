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
    // Nearly all text needs nothing but its case changed. Not stopping early lets this vectorise.
    let bytes = text.as_bytes();
    let neat = |(before, byte): (&u8, &u8)| {
        byte.is_ascii_graphic() | ((*byte == b' ') & (*before != b' '))
    };
    let inside = bytes.iter().zip(bytes.iter().skip(1)).fold(true, |all, pair| all & neat(pair));
    if inside && [bytes.first(), bytes.last()].iter().flatten().all(|edge| edge.is_ascii_graphic())
    {
        return text.to_ascii_lowercase();
    }
    let narrow: String = text.nfkc().filter_map(as_typed).flat_map(char::to_lowercase).collect();
    narrow.split_whitespace().collect::<Vec<_>>().join(" ")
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
