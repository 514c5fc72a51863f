//! Wall time, monotonic time and spans as distinct integer types, and time zones.

mod instant;
mod local;
mod periods;
mod span;
mod text;
mod written;
mod zone;

pub use instant::{Mono, Now, Time};
pub(crate) use local::{Local, SECS_PER_DAY};
pub use span::Span;
pub(crate) use text::{MONTH_NAMES, WEEKDAY_NAMES, position_of_name, tidy};
pub(crate) use written::{DateError, Written, YEARS, time_of_day};
pub use zone::Zone;

/// Text that is not a time, a span or a zone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TimeError(pub(crate) String);

/// Parses text, and says what kind is expected when it gets something else.
struct FromText<T>(&'static str, std::marker::PhantomData<T>);

impl<T: std::str::FromStr<Err = TimeError>> serde::de::Visitor<'_> for FromText<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.0)
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}

/// Serde and schema for a type that is text to people and microseconds on disk.
macro_rules! text_or_micros {
    ($name:ident, $expected:literal, $schema:tt) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() {
                    serializer.collect_str(self)
                } else {
                    serializer.serialize_i64(self.0)
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                if from.is_human_readable() {
                    from.deserialize_str(super::FromText($expected, std::marker::PhantomData))
                } else {
                    i64::deserialize(from).map($name)
                }
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, formatter)
            }
        }
    };
}
use text_or_micros;
