//! Requests to a part, and its answers.

use std::any::Any;
use std::fmt::Debug;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Protocol;

/// Data that can be journalled, sent as JSON and described in OpenAPI.
pub trait Plain: Debug + Serialize + DeserializeOwned + JsonSchema + Send + 'static {}

impl<T: Debug + Serialize + DeserializeOwned + JsonSchema + Send + 'static> Plain for T {}

/// The requests that a part takes: an enum whose variants have named fields. The live server
/// takes each variant at `POST /v1/PART/VARIANT`.
///
/// The protocol is apart from the part, so two designs of one system can share it. Requests are
/// journalled with postcard, which rules out `#[serde(tag, untagged, flatten, skip_serializing_if)]`.
pub trait Call: Plain + Clone + Sync {
    /// Names the part, and its key space in the store.
    const PART: &'static str;

    type Reply: Plain;
    /// Why a request was turned down. A refusal changes nothing.
    type Refusal: Plain + std::error::Error;

    /// Names the histogram `request.KIND`, and the service time.
    fn kind(&self) -> &'static str;

    /// Whether only an operator may make this request.
    fn is_operator(&self) -> bool {
        false
    }
}

/// What a part answers to a `C`.
pub type Outcome<C> = Result<<C as Call>::Reply, <C as Call>::Refusal>;

trait AnyCall: Any + Debug + Send + Sync {
    fn part(&self) -> &'static str;
    fn kind(&self) -> &'static str;
    fn is_operator(&self) -> bool;
    fn protocol(&self) -> Protocol;
    fn to_bytes(&self) -> Vec<u8>;
    fn to_json(&self) -> Vec<u8>;
}

impl<C: Call> AnyCall for C {
    fn part(&self) -> &'static str {
        C::PART
    }

    fn kind(&self) -> &'static str {
        Call::kind(self)
    }

    fn is_operator(&self) -> bool {
        Call::is_operator(self)
    }

    fn protocol(&self) -> Protocol {
        Protocol::of::<C>()
    }

    fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a request is plain data")
    }

    fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("a request is plain data")
    }
}

/// A [`Call`] with its type erased. Cloning is cheap, since clients keep one to send again.
#[derive(Clone, Debug)]
pub struct Request(std::sync::Arc<dyn AnyCall>);

impl Request {
    pub fn new(call: impl Call) -> Request {
        Request(std::sync::Arc::new(call))
    }

    pub fn part(&self) -> &'static str {
        self.0.part()
    }

    pub fn kind(&self) -> &'static str {
        self.0.kind()
    }

    pub fn is_operator(&self) -> bool {
        self.0.is_operator()
    }

    pub fn protocol(&self) -> Protocol {
        self.0.protocol()
    }

    /// As the journal stores it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// `{"VARIANT": FIELDS}`.
    pub fn to_json(&self) -> Vec<u8> {
        self.0.to_json()
    }

    pub fn get<C: Call>(&self) -> Option<&C> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

trait AnyOutcome: Any + Debug + Send {}

impl<T: Any + Debug + Send> AnyOutcome for T {}

/// An [`Outcome`] with its type erased.
#[derive(Debug)]
pub struct Reply(Box<dyn AnyOutcome>);

impl Reply {
    pub fn new<C: Call>(outcome: Outcome<C>) -> Reply {
        Reply(Box::new(outcome))
    }

    pub fn get<C: Call>(&self) -> Option<&Outcome<C>> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// # Panics
    /// If this is not the reply to a `C`.
    pub fn into_outcome<C: Call>(self) -> Outcome<C> {
        *(self.0 as Box<dyn Any>).downcast().expect("a reply has the type of its request")
    }
}
