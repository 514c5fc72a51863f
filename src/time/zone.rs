//! Time zones, from the bundled database and never from the host.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{LazyLock, PoisonError, RwLock};

use jiff::tz::{TimeZone, TimeZoneDatabase};

use super::periods::{Period, Periods};
use super::{Local, SECS_PER_DAY, Span, Time, TimeError, WEEKDAY_NAMES, Written, tidy};

/// Each zone's table is built once and kept: there are some 600 zones, of at most 20 kB each.
static LOADED: RwLock<BTreeMap<String, &'static Periods>> = RwLock::new(BTreeMap::new());
static UTC: LazyLock<Periods> = LazyLock::new(|| Periods::new(TimeZone::UTC));

/// Twice the longest name.
const NAME_BYTES_MAX: usize = 64;

/// An IANA time zone. Cloning copies a pointer.
///
/// A reading that daylight saving skips means the instant of the change, and one that it repeats
/// means the first pass.
///
/// ```
/// use liveops_sim::time::Zone;
///
/// let berlin = Zone::named("Europe/Berlin")?;
/// let saturday_noon = berlin.parse("2027/3/27 12:00")?;
/// let sunday_noon = berlin.add_days(saturday_noon, 1);
/// assert_eq!(berlin.show(sunday_noon), "2027-03-28 12:00:00");
/// assert_eq!((sunday_noon - saturday_noon).to_string(), "23h");
/// # Ok::<(), liveops_sim::time::TimeError>(())
/// ```
#[derive(Clone)]
pub struct Zone(&'static Periods);

impl Zone {
    pub fn utc() -> Zone {
        Zone(&UTC)
    }

    /// Finds a zone by its IANA name, in any letter case.
    pub fn named(name: &str) -> Result<Zone, TimeError> {
        let key = tidy(name);
        if let Some(periods) = LOADED.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(Zone(periods));
        }
        let rules = TimeZoneDatabase::bundled().get(&key).ok().filter(|rules| !rules.is_unknown());
        let rules = rules.ok_or_else(|| unknown_zone(name, &key))?;
        let mut loaded = LOADED.write().unwrap_or_else(PoisonError::into_inner);
        Ok(Zone(loaded.entry(key).or_insert_with(|| Box::leak(Box::new(Periods::new(rules))))))
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// How far local clocks are ahead of UTC at an instant.
    #[inline]
    pub fn offset_at(&self, time: Time) -> Span {
        Span::from_secs(self.period(time.secs()).offset)
    }

    /// The same reading some calendar days later, or earlier.
    pub fn add_days(&self, time: Time, days: i64) -> Time {
        if days == 0 { time } else { self.instant(self.local(time) + Span::from_days(days)) }
    }

    /// When the calendar day that contains an instant began.
    pub fn start_of_day(&self, time: Time) -> Time {
        self.instant(self.local(time).midnight())
    }

    /// Reads a date and time as people type it. A date alone means the start of that day.
    pub fn parse(&self, text: &str) -> Result<Time, TimeError> {
        match Written::parse(&tidy(text)) {
            Some(Ok(Written::Instant(time))) => Ok(time),
            Some(Ok(Written::Date(local) | Written::Reading(local))) => Ok(self.instant(local)),
            Some(Err(error)) => Err(TimeError(format!("{text:?}: {error}"))),
            None => {
                Err(TimeError(format!("{text:?} is not a date and time like 2027-05-01 10:00")))
            }
        }
    }

    /// The local reading, to the second.
    pub fn show(&self, time: Time) -> String {
        self.local(time).whole_seconds().to_string()
    }

    /// The same, after its weekday: `Sat 2027-05-01 10:00:00`.
    pub fn show_with_weekday(&self, time: Time) -> String {
        format!("{} {}", &WEEKDAY_NAMES[self.local(time).weekday()][..3], self.show(time))
    }

    /// Text that [`Zone::parse`] reads back as exactly this instant.
    pub fn spell(&self, time: Time) -> String {
        let local = self.local(time).to_string();
        if self.parse(&local) == Ok(time) { local } else { time.to_string() }
    }

    /// The offset at `secs`, if the clocks never change after that.
    #[inline]
    pub(crate) fn offset_for_good(&self, secs: i64) -> Option<i64> {
        self.0.offset_for_good(secs)
    }

    #[inline]
    pub(crate) fn period(&self, secs: i64) -> Period {
        self.0.containing(secs)
    }

    pub(crate) fn local(&self, time: Time) -> Local {
        Local::at(time, self.offset_at(time))
    }

    /// The first instant at which the clocks have reached a reading.
    pub(crate) fn instant(&self, local: Local) -> Time {
        // No clock is a whole day ahead of UTC.
        let mut period = self.period(local.secs() - SECS_PER_DAY);
        while local.secs() - period.offset >= period.end {
            period = self.period(period.end);
        }
        local.instant(Span::from_secs(period.offset)).max(Time::from_secs(period.start))
    }
}

fn unknown_zone(name: &str, key: &str) -> TimeError {
    TimeError(match nearest_zone(key) {
        Some(zone) => format!("{name:?} is not a time zone; did you mean {zone}?"),
        None => format!("{name:?} is not a time zone; use an IANA name such as Asia/Shanghai"),
    })
}

/// The zone whose city is a slip or two away. An offset has none: `Etc/GMT+8` is eight hours behind.
fn nearest_zone(key: &str) -> Option<String> {
    let city = |name: &str| name.rsplit('/').next().unwrap_or(name).replace(' ', "_");
    let given = city(key);
    if key.len() > NAME_BYTES_MAX || given.contains(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let database = TimeZoneDatabase::bundled();
    let slips = database.available().map(|zone| {
        let known = zone.as_str().to_ascii_lowercase();
        let whole = strsim::osa_distance(key, &known);
        (whole.min(strsim::osa_distance(&given, &city(&known))), whole, zone.to_string())
    });
    slips.min().filter(|(slips, ..)| *slips <= (given.len() / 4).min(2)).map(|(.., zone)| zone)
}

impl FromStr for Zone {
    type Err = TimeError;

    fn from_str(name: &str) -> Result<Zone, TimeError> {
        Zone::named(name)
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Zone) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Zone {}

impl fmt::Debug for Zone {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
