//! The entry points: [`run`] for Rust callers, and [`call`] and [`answer`] for those that speak JSON.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::context::Context;
use crate::fs::Fs;
use crate::notice::Notice;
use crate::operation::{Operation, Visitor, decode, encode, parse};
use crate::store::Store;
use crate::{
    Code, Error, Result, bootstrap, compose, config, doctor, guard, history, init, launch, link, lint, text,
    upgrade,
};

pub fn each_operation(visitor: &mut impl Visitor) {
    visitor.visit::<init::InitRequest>();
    visitor.visit::<upgrade::UpgradeRequest>();
    visitor.visit::<history::HistoryRequest>();
    visitor.visit::<history::UndoRequest>();
    visitor.visit::<compose::ComposeRequest>();
    config::operations(visitor);
    launch::operations(visitor);
    link::operations(visitor);
    guard::operations(visitor);
    doctor::operations(visitor);
    lint::operations(visitor);
    bootstrap::operations(visitor);
}

pub fn operation_names() -> Vec<&'static str> {
    struct Names(Vec<&'static str>);
    impl Visitor for Names {
        fn visit<O: Operation>(&mut self) {
            self.0.push(O::NAME);
        }
    }
    let mut names = Names(Vec::new());
    each_operation(&mut names);
    names.0
}

/// An operation's response, and what the user should hear besides.
#[derive(Debug, Clone, Serialize)]
pub struct Reply<T> {
    #[serde(flatten)]
    pub response: T,
    pub notices: Vec<Notice>,
}

/// Runs one operation, and then brings linked harnesses in line with whatever it changed.
pub fn run<O: Operation>(store: &Store, request: O) -> Result<Reply<O::Response>> {
    let response = request.run(store);
    if store.take_changed() {
        link::refresh(store);
    }
    let notices = store.take_notices();
    Ok(Reply { response: response?, notices })
}

/// As [`run`], for the operation of that name. A `null` request stands for one with no fields.
pub fn call(fs: &dyn Fs, context: &Context, operation: &str, request: Value) -> Result<Value> {
    struct Dispatch<'a> {
        store: &'a Store<'a>,
        operation: &'a str,
        request: Value,
        reply: Option<Result<Value>>,
    }
    impl Visitor for Dispatch<'_> {
        fn visit<O: Operation>(&mut self) {
            if O::NAME == self.operation {
                self.reply = Some(
                    decode::<O>(self.request.take()).and_then(|request| encode(run(self.store, request)?)),
                );
            }
        }
    }

    let store = Store::open(fs, context, &|_| {})?;
    let mut dispatch = Dispatch { store: &store, operation, request, reply: None };
    each_operation(&mut dispatch);
    dispatch.reply.unwrap_or_else(|| {
        Err(Error::new(Code::InvalidRequest, format!("unknown operation `{operation}`"))
            .hint(text::suggest(operation, &operation_names())))
    })
}

/// Answers a binding's message, which is the JSON of `{context, operation, request}`. A panic becomes an error,
/// so that it cannot take the host down.
pub fn answer(fs: &dyn Fs, message: &str) -> Result<Value> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Message {
        context: Context,
        operation: String,
        #[serde(default)]
        request: Value,
    }

    let Message { context, operation, request } = parse(message)?;
    // The store, which is all that a panic could leave half changed, ends with the call.
    catch_unwind(AssertUnwindSafe(|| call(fs, &context, &operation, request))).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Error::new(
            Code::Internal,
            format!("`{operation}` panicked: {}", cause.unwrap_or("no reason given")),
        )
        .hint("this is a defect in Mosaic; an unfinished change is rolled back by the next call"))
    })
}

/// The JSON of `{reply}` or `{error}`, for a caller that has no exceptions.
pub fn envelope(outcome: Result<Value>) -> String {
    match outcome {
        Ok(reply) => json!({ "reply": reply }),
        Err(error) => {
            let path = error.path.as_deref().map(std::path::Path::to_string_lossy).map(|path| (*path).into());
            json!({ "error": Error { path, ..error } })
        }
    }
    .to_string()
}
