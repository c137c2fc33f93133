//! The entry points: [`run`] for Rust callers, and [`call`] for those that speak JSON.

use serde::Serialize;
use serde_json::Value;

use crate::context::Context;
use crate::fs::Fs;
use crate::notice::Notice;
use crate::operation::{Operation, Visitor, decode, encode};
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
