//! Refuses TOML that is past a limit before it is parsed: the parser holds some 50 bytes for each
//! token before it judges any.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// Below this the parser's memory is no matter, and its messages are better.
const BYTES_UNCHECKED: usize = 1 << 20;
/// Keys, values, punctuation and blanks. An incident of the largest size has fewer.
const TOKENS_MAX: usize = 25_000_000;
/// The parser's own limit.
const DEPTH_MAX: usize = 80;

pub(super) fn check(text: &str) -> Result<(), String> {
    if text.len() <= BYTES_UNCHECKED {
        return Ok(());
    }
    let mut depth = 0_usize;
    for (count, token) in Source::new(text).lex().enumerate() {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        if depth > DEPTH_MAX {
            return Err(format!("has brackets nested over the limit of {DEPTH_MAX} deep"));
        }
        if count > TOKENS_MAX {
            return Err(format!("is over the limit of {TOKENS_MAX} tokens"));
        }
    }
    Ok(())
}
