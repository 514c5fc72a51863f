//! A part's requests and replies as bytes, for code that does not know their types.

use schemars::{Schema, SchemaGenerator};
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Call, Reply, Request};

/// The JSON of a reply, or of a refusal.
type ReplyBody<'a> = Result<&'a [u8], &'a [u8]>;

/// The conversions of one [`Call`] type.
#[derive(Clone, Copy)]
pub struct Protocol {
    pub part: &'static str,
    /// Reads what [`Request::to_bytes`] wrote.
    pub request_from_bytes: fn(&[u8]) -> Option<Request>,
    /// Reads a variant from its name and its fields. The error names the field at fault.
    pub request_from_json: fn(&str, Value) -> Result<Request, String>,
    /// `Err` holds a refusal.
    pub reply_to_json: fn(Reply) -> Result<Vec<u8>, Vec<u8>>,
    pub reply_from_json: fn(ReplyBody<'_>) -> serde_json::Result<Reply>,
    pub schemas: fn(&mut SchemaGenerator) -> Schemas,
}

pub struct Schemas {
    pub request: Schema,
    pub reply: Schema,
    pub refusal: Schema,
}

/// A refusal in words for people, and typed for programs.
#[derive(Serialize, Deserialize)]
struct Refused<R> {
    error: String,
    refusal: R,
}

impl Protocol {
    pub fn of<C: Call>() -> Protocol {
        Protocol {
            part: C::PART,
            request_from_bytes: |bytes| postcard::from_bytes::<C>(bytes).ok().map(Request::new),
            request_from_json: |name, fields| variant::<C>(name, fields).map(Request::new),
            reply_to_json: |reply| match reply.into_outcome::<C>() {
                Ok(reply) => Ok(json(&reply)),
                Err(refusal) => Err(json(&Refused { error: refusal.to_string(), refusal })),
            },
            reply_from_json: |body| {
                Ok(Reply::new::<C>(match body {
                    Ok(reply) => Ok(serde_json::from_slice(reply)?),
                    Err(refused) => Err(serde_json::from_slice::<Refused<_>>(refused)?.refusal),
                }))
            },
            schemas: |generator| Schemas {
                request: C::json_schema(generator),
                reply: generator.subschema_for::<C::Reply>(),
                refusal: generator.subschema_for::<C::Refusal>(),
            },
        }
    }
}

fn variant<C: DeserializeOwned>(name: &str, fields: Value) -> Result<C, String> {
    let tagged = MapDeserializer::new(std::iter::once((name, fields.into_deserializer())));
    serde_path_to_error::deserialize(MapAccessDeserializer::new(tagged)).map_err(|error| {
        let path: Vec<String> = error.path().iter().skip(1).map(ToString::to_string).collect();
        let cause: &serde_json::Error = error.inner();
        if path.is_empty() { cause.to_string() } else { format!("{}: {cause}", path.join(".")) }
    })
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("a reply is plain data")
}
