//! Events that outside code defines.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Event;

/// An event of your own: a struct with named fields, and a name for the trace.
///
/// ```
/// use liveops_sim::events::{CustomEvent, Event};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Sold { lot: u32 }
///
/// impl CustomEvent for Sold {
///     const NAME: &'static str = "auction.sold";
/// }
///
/// let event = Event::from(Sold { lot: 7 });
/// assert_eq!(event.custom::<Sold>().unwrap().lot, 7);
/// ```
pub trait CustomEvent: Serialize + DeserializeOwned {
    const NAME: &'static str;
}

/// A [`CustomEvent`] with its type erased.
#[derive(Clone, Debug, PartialEq, Hash, Serialize)]
pub struct Custom {
    #[serde(skip)]
    name: &'static str,
    #[serde(flatten)]
    fields: serde_json::Map<String, serde_json::Value>,
}

impl Custom {
    pub fn name(&self) -> &'static str {
        self.name
    }
}

impl<E: CustomEvent> From<E> for Event {
    fn from(event: E) -> Event {
        let fields = serde_json::to_value(event).and_then(Option::deserialize);
        let fields =
            fields.unwrap_or_else(|_| panic!("{} must be a struct of named fields", E::NAME));
        Event::Custom(Custom { name: E::NAME, fields: fields.unwrap_or_default() })
    }
}

impl Event {
    /// This event as an `E`, if it is one.
    pub fn custom<E: CustomEvent>(&self) -> Option<E> {
        match self {
            Event::Custom(custom) if custom.name == E::NAME => E::deserialize(&custom.fields).ok(),
            _ => None,
        }
    }
}
