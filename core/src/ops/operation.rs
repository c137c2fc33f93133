//! What every surface calls: a request type that knows its name, its response and how to run.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::home::store::Store;
use crate::{Code, Error, Result};

/// A type that crosses to JavaScript, and so has a generated declaration.
#[cfg(feature = "typescript")]
pub trait Declared: ts_rs::TS + 'static {}
#[cfg(feature = "typescript")]
impl<T: ts_rs::TS + 'static> Declared for T {}

#[cfg(not(feature = "typescript"))]
pub trait Declared {}
#[cfg(not(feature = "typescript"))]
impl<T> Declared for T {}

pub trait Operation: DeserializeOwned + Declared {
    /// The name in JSON requests, and of the function in the bindings.
    const NAME: &str;
    /// Whether it fails on a machine where no folder can be named for the home.
    const NEEDS_HOME: bool = true;
    /// Serialises as an object, to which the reply adds `notices`.
    type Response: Serialize + Declared;

    fn run(self, store: &Store) -> Result<Self::Response>;
}

/// Is shown every operation in turn, so that dispatch, bindings and declarations need no list of their own.
pub trait Visitor {
    fn visit<O: Operation>(&mut self);
}

/// Reads a caller's JSON as one of the API's types.
pub fn decode<T: DeserializeOwned>(value: Value) -> Result<T> {
    let value = if value.is_null() { Value::Object(Default::default()) } else { value };
    serde_json::from_value(value).map_err(invalid_request)
}

/// As [`decode`], from text.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    decode(serde_json::from_str(json).map_err(invalid_request)?)
}

pub fn invalid_request(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidRequest, format!("invalid request: {cause}"))
        .hint("see the TypeScript declarations")
}

pub fn encode(value: impl Serialize) -> Result<Value> {
    // Only a path that is not Unicode can fail to serialise.
    serde_json::to_value(value)
        .map_err(|cause| Error::new(Code::InvalidPath, cause.to_string()).hint("rename it"))
}
