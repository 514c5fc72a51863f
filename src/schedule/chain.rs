//! The parsers, in the order in which they are asked.

use std::fmt;
use std::sync::Arc;

use super::{
    DateOnlyEnd, ErrorKind, Parsed, Schedule, ScheduleError, Settings, cron, date, relative,
    server_day,
};
use crate::time::{Span, tidy};

/// Listing every value of every Quartz field takes under 1,700 bytes.
const EXPRESSION_BYTES_MAX: usize = 4_096;

/// What an expression is for. It decides which forms make sense.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A start, or a schedule that stands alone. It cannot be relative.
    Start,
    /// It may count from the start, and must say whether its last day is included.
    End,
    /// It may count from the start or the end.
    Hook,
}

/// What a parser knows besides the text.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Context {
    pub role: Role,
    pub settings: Settings,
}

impl Context {
    /// The time meant by `day`, which was written without one.
    pub(super) fn implied_time(self, day: &str) -> Result<Span, ScheduleError> {
        match (self.role, self.settings.date_only_end) {
            (Role::End, DateOnlyEnd::Refused) => Err(ScheduleError::ambiguous(
                "an end with no time of day is ambiguous: that day may or may not be included",
                format!(
                    "write `{day} 24:00` to include it or `{day} 00:00` to leave it out, \
                     or set date_only_end"
                ),
            )),
            (Role::End, DateOnlyEnd::Included) => Ok(Span::from_days(1)),
            _ => Ok(Span::ZERO),
        }
    }
}

/// One form of expression. Any function with the signature of [`Parser::parse`] is a parser.
pub trait Parser: Send + Sync + 'static {
    /// The text is in lower case, with full-width characters made plain and one space between
    /// words. A parser that answers `Some` owns the expression, also when it refuses it.
    fn parse(&self, text: &str, context: Context) -> Parsed;
}

impl<F: Fn(&str, Context) -> Parsed + Send + Sync + 'static> Parser for F {
    fn parse(&self, text: &str, context: Context) -> Parsed {
        self(text, context)
    }
}

/// Parsers, asked in order until one recognises the expression. Cloning is cheap.
///
/// ```
/// use liveops_sim::schedule::{Chain, Context};
///
/// let chain = Chain::standard().with_first(|text: &str, _: Context| {
///     (text == "daily reset").then(|| Chain::standard().parse("0 0 5 * * ?"))
/// });
/// assert_eq!(chain.parse("Daily  Reset")?.describe(), "at 05:00 every day");
/// assert!(Chain::standard().parse("daily reset").is_err());
/// # Ok::<(), liveops_sim::schedule::ScheduleError>(())
/// ```
#[derive(Clone)]
pub struct Chain {
    parsers: Arc<[Arc<dyn Parser>]>,
    settings: Settings,
}

impl Chain {
    /// Every built-in form.
    pub fn standard() -> Chain {
        Chain::of([
            Arc::new(cron::parse_quartz),
            Arc::new(server_day::parse),
            Arc::new(relative::parse),
            Arc::new(date::parse),
            Arc::new(cron::parse_plain),
        ])
    }

    /// Quartz expressions and nothing else.
    pub fn quartz() -> Chain {
        Chain::of([Arc::new(cron::parse_only_quartz)])
    }

    fn of<const N: usize>(parsers: [Arc<dyn Parser>; N]) -> Chain {
        Chain { parsers: Arc::new(parsers), settings: Settings::default() }
    }

    /// Adds a parser that is asked before all others.
    #[must_use]
    pub fn with_first(self, parser: impl Parser) -> Chain {
        self.with_parser_at(0, Arc::new(parser))
    }

    /// Adds a parser that is asked only about what no other recognises.
    #[must_use]
    pub fn with_last(self, parser: impl Parser) -> Chain {
        let last = self.parsers.len();
        self.with_parser_at(last, Arc::new(parser))
    }

    fn with_parser_at(self, position: usize, parser: Arc<dyn Parser>) -> Chain {
        let mut parsers = self.parsers.to_vec();
        parsers.insert(position, parser);
        Chain { parsers: parsers.into(), ..self }
    }

    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Chain {
        Chain { settings, ..self }
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Compiles a schedule that stands alone.
    pub fn parse(&self, text: &str) -> Result<Schedule, ScheduleError> {
        self.compile(text, Role::Start)
    }

    pub fn compile(&self, text: &str, role: Role) -> Result<Schedule, ScheduleError> {
        if text.len() > EXPRESSION_BYTES_MAX {
            return Err(ScheduleError::invalid(format!(
                "the expression is over the limit of {EXPRESSION_BYTES_MAX} bytes"
            )));
        }
        let tidied = tidy(text);
        let context = Context { role, settings: self.settings };
        let parsed = self.parsers.iter().find_map(|parser| parser.parse(&tidied, context));
        parsed.unwrap_or_else(|| Err(unrecognised(text.trim())))
    }
}

fn unrecognised(text: &str) -> ScheduleError {
    let cause = match text.parse::<f64>() {
        _ if text.is_empty() => "the expression is empty".to_owned(),
        Ok(_) => format!("{text} is a number, perhaps a date cell that lost its format"),
        Err(_) => format!("{text:?} is not a schedule expression"),
    };
    let forms = "write a date and time (`2027-05-01 10:00`), Quartz cron (`0 0 20 ? * FRI`), \
                 a server day (`open day 3 12:00`) or an offset (`start+3d`)";
    ScheduleError { kind: ErrorKind::Unrecognised, ..ScheduleError::invalid(cause).suggest(forms) }
}

impl Default for Chain {
    fn default() -> Chain {
        Chain::standard()
    }
}

impl fmt::Debug for Chain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chain = formatter.debug_struct("Chain");
        chain.field("parsers", &self.parsers.len()).field("settings", &self.settings).finish()
    }
}
