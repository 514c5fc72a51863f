//! Time zones, from the bundled database and never from the host.

use jiff::tz::{TimeZone, TimeZoneDatabase};

use super::{Span, Time, TimeError};

/// An IANA time zone. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Zone {
    pub fn utc() -> Zone {
        Zone(TimeZone::UTC)
    }

    pub fn named(name: &str) -> Result<Zone, TimeError> {
        TimeZoneDatabase::bundled().get(name.trim()).map(Zone).map_err(|_| {
            TimeError(format!(
                "{name:?} is not a time zone; use an IANA name such as Asia/Shanghai"
            ))
        })
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// How far local clocks are ahead of UTC at an instant.
    pub fn offset_at(&self, time: Time) -> Span {
        Span::from_secs(self.0.to_offset(time.to_jiff()).seconds().into())
    }

    /// Reads a date and time as people type it.
    pub fn parse(&self, text: &str) -> Result<Time, TimeError> {
        if let Ok(time) = text.parse() {
            return Ok(time);
        }
        let invalid =
            |_| TimeError(format!("{text:?} is not a date and time like 2027-05-01 10:00"));
        let local: jiff::civil::DateTime = text.trim().parse().map_err(invalid)?;
        Ok(Time::from_micros(self.0.to_timestamp(local).map_err(invalid)?.as_microsecond()))
    }

    /// The local reading, to the second.
    pub fn show(&self, time: Time) -> String {
        self.0.to_datetime(time.to_jiff()).strftime("%Y-%m-%d %H:%M:%S").to_string()
    }

    /// Text that [`Zone::parse`] reads back as exactly this instant.
    pub fn spell(&self, time: Time) -> String {
        let local = self.0.to_datetime(time.to_jiff()).strftime("%Y-%m-%d %H:%M:%S%.f").to_string();
        if self.parse(&local) == Ok(time) { local } else { time.to_string() }
    }
}
