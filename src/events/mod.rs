//! What happened: the vocabulary that machines, checks and reports share.

pub mod activity;
pub mod championship;
mod custom;
mod digest;
pub mod download;
mod message;
#[cfg(feature = "harness")]
mod metrics;
mod player;
mod server;

use serde::{Serialize, Serializer};

pub use self::activity::ActivityEvent;
pub use self::championship::ChampionshipEvent;
pub use self::custom::{Custom, CustomEvent};
pub use self::digest::Digest;
pub use self::download::DownloadEvent;
pub use self::message::{Body, Item, Items, Message, MessageEvent};
#[cfg(feature = "harness")]
pub(crate) use self::metrics::new_histogram;
#[cfg(feature = "harness")]
pub use self::metrics::{Latency, Metrics, Series};
pub use self::player::{PlayerEvent, PlayerId, Profile, Snapshot};
pub use self::server::{FaultEvent, ServerEvent};
use crate::time::Time;

/// An immutable string that is cheap to clone, and stored inline when short.
pub type Text = smol_str::SmolStr;

/// Formats like `format!`, into a [`Text`].
pub use smol_str::format_smolstr as text;

macro_rules! families {
    ($($family:ident($events:ty),)*) => {
        /// Something that happened. It serialises as its fields alone; [`Entry`] adds the name.
        #[derive(Clone, Debug, PartialEq, Hash, Serialize)]
        #[serde(untagged)]
        pub enum Event {
            $($family($events),)*
            Custom(Custom),
        }

        impl Event {
            /// The names of all built-in events.
            pub fn names() -> impl Iterator<Item = &'static str> {
                [$(<$events as strum::VariantNames>::VARIANTS,)*].into_iter().flatten().copied()
            }

            /// The name in the trace, such as `activity.started`.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Event::$family(event) => event.into(),)*
                    Event::Custom(event) => event.name(),
                }
            }
        }

        $(impl From<$events> for Event {
            #[inline]
            fn from(event: $events) -> Event {
                Event::$family(event)
            }
        })*
    };
}

families! {
    Server(ServerEvent),
    Fault(FaultEvent),
    Player(PlayerEvent),
    Message(MessageEvent),
    Activity(ActivityEvent),
    Championship(ChampionshipEvent),
    Download(DownloadEvent),
}

// Millions of events are moved about; a family boxes what would make them all bigger.
const _: () = assert!(size_of::<Event>() <= 96);

/// One line of the trace.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Entry {
    /// The true time at which the event took effect.
    pub at: Time,
    /// The server's game time when it decided on the event; `None` outside the server.
    pub clock: Option<Time>,
    pub event: Event,
}

impl Entry {
    /// An event of the server, whose clock was right and whose commit took no time.
    pub fn on_time(at: Time, event: impl Into<Event>) -> Entry {
        Entry { at, clock: Some(at), event: event.into() }
    }

    /// An event outside the server.
    pub fn outside(at: Time, event: impl Into<Event>) -> Entry {
        Entry { at, clock: None, event: event.into() }
    }
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Line<'a> {
            at: Time,
            event: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            clock: Option<Time>,
            #[serde(flatten)]
            fields: &'a Event,
        }
        Line { at: self.at, event: self.event.name(), clock: self.clock, fields: &self.event }
            .serialize(serializer)
    }
}
