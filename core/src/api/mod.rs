//! The entry points: [`run`] for Rust callers, and [`call`] and [`answer`] for those that speak JSON.

pub(crate) mod file_config;
pub(crate) mod paths;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::context::Context;
use crate::base::fs::Fs;
use crate::base::host::{Host, NoHost};
use crate::base::notice::Notice;
use crate::base::text;
use crate::delivery::link;
use crate::harness::Harness;
use crate::home::fields::Section;
use crate::home::store::Store;
use crate::ops::operation::{Operation, Visitor, decode, encode, invalid_request, parse};
use crate::{Code, Error, Result, ops};

/// Shows `visitor` every operation. This is the only list of them.
pub fn each_operation(visitor: &mut impl Visitor) {
    visitor.visit::<ops::init::InitRequest>();
    visitor.visit::<ops::import::ImportRequest>();
    visitor.visit::<ops::upgrade::PlanRequest>();
    visitor.visit::<ops::upgrade::UpgradeRequest>();
    visitor.visit::<ops::history::HistoryRequest>();
    visitor.visit::<ops::history::UndoRequest>();
    visitor.visit::<ops::compose::ComposeRequest>();
    visitor.visit::<ops::config::ConfigShowRequest>();
    visitor.visit::<ops::config::ConfigGetRequest>();
    visitor.visit::<ops::config::ConfigSetRequest>();
    visitor.visit::<ops::config::ConfigPathRequest>();
    visitor.visit::<ops::pack::PackAddRequest>();
    visitor.visit::<ops::pack::PackUpdateRequest>();
    visitor.visit::<ops::pack::PackInstallRequest>();
    visitor.visit::<ops::pack::PackListRequest>();
    visitor.visit::<ops::pack::PackRemoveRequest>();
    visitor.visit::<ops::pack::PackNewRequest>();
    visitor.visit::<ops::launch::LaunchRequest>();
    visitor.visit::<ops::link::LinkOrTakeOverRequest>();
    visitor.visit::<ops::link::UnlinkRequest>();
    visitor.visit::<ops::hook::HookRequest>();
    visitor.visit::<ops::scoped::ScopedInstructionsRequest>();
    visitor.visit::<ops::uninstall::UninstallOrPurgeRequest>();
    visitor.visit::<ops::guard::GuardRequest>();
    visitor.visit::<ops::guard::GuardExplainRequest>();
    visitor.visit::<ops::guard::GuardListRequest>();
    visitor.visit::<ops::guard::GuardLogRequest>();
    visitor.visit::<ops::guard::GuardAllowRequest>();
    visitor.visit::<ops::rescue::RescueListRequest>();
    visitor.visit::<ops::rescue::RescueShowRequest>();
    visitor.visit::<ops::rescue::RescueRestoreRequest>();
    visitor.visit::<ops::status::StatusRequest>();
    visitor.visit::<ops::doctor::DoctorRequest>();
    visitor.visit::<ops::doctor::DoctorRepoRequest>();
    visitor.visit::<ops::lint::LintRequest>();
    visitor.visit::<ops::bootstrap::TeamBootstrapRequest>();
    visitor.visit::<ops::preview::PreviewSnapshotRequest>();
    visitor.visit::<ops::preview::PreviewListedContractRequest>();
    visitor.visit::<ops::preview::PreviewDeliveryRequest>();
    visitor.visit::<ops::preview::PreviewScopeRequest>();
    visitor.visit::<ops::preview::PreviewNewFileRequest>();
    visitor.visit::<ops::preview::PreviewSaveFileRequest>();
    visitor.visit::<ops::preview::PreviewUpgradeRequest>();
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
    call_on(&NoHost, fs, context, operation, request)
}

fn call_on(
    host: &dyn Host,
    fs: &dyn Fs,
    context: &Context,
    operation: &str,
    request: Value,
) -> Result<Value> {
    struct Dispatch<'a> {
        host: &'a dyn Host,
        fs: &'a dyn Fs,
        context: &'a Context,
        operation: &'a str,
        request: Value,
        reply: Option<Result<Value>>,
    }
    impl Visitor for Dispatch<'_> {
        fn visit<O: Operation>(&mut self) {
            if O::NAME == self.operation {
                let store = Store::open_for(O::NEEDS_HOME, self.fs, self.context, &|_| {});
                self.reply = Some(store.and_then(|store| {
                    let request = decode::<O>(self.request.clone())
                        .map_err(|error| unknown_name(&self.request).unwrap_or(error))?;
                    encode(run(&store.with_host(self.host), request)?)
                }));
            }
        }
    }

    // Serde would fill a request's fields from a list, in their order.
    if request.is_array() {
        return Err(invalid_request("expected an object"));
    }
    let mut dispatch = Dispatch { host, fs, context, operation, request, reply: None };
    each_operation(&mut dispatch);
    dispatch.reply.unwrap_or_else(|| {
        Err(Error::new(Code::InvalidRequest, format!("unknown operation `{operation}`"))
            .hint(text::suggest(operation, &operation_names())))
    })
}

/// A mistyped harness or section gets the error that the command line gives it, with its suggestion.
fn unknown_name(request: &Value) -> Option<Error> {
    let harnesses = request["harnesses"].as_array().into_iter().flatten().chain([&request["harness"]]);
    let unknown = harnesses.filter_map(Value::as_str).find_map(|name| name.parse::<Harness>().err());
    unknown.or_else(|| request["section"].as_str()?.parse::<Section>().err())
}

/// Answers a binding's message, which is the JSON of `{context, operation, request}`. A panic becomes an error,
/// so that it cannot take the host down.
pub fn answer(fs: &dyn Fs, message: &str) -> Result<Value> {
    answer_on(&NoHost, fs, message)
}

/// Does the same for a binding that has a host.
#[doc(hidden)]
pub fn answer_on(host: &dyn Host, fs: &dyn Fs, message: &str) -> Result<Value> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Message {
        context: Context,
        operation: String,
        #[serde(default)]
        request: Value,
    }

    let Message { context, operation, request } = parse(message)?;
    without_panic(&operation, || call_on(host, fs, &context, &operation, request))
}

fn without_panic(operation: &str, run: impl FnOnce() -> Result<Value>) -> Result<Value> {
    // The store, which is all that a panic could leave half changed, ends with the call.
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|panic| {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::fs::MemoryFs;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = without_panic("upgrade", || panic!("at step {}", std::hint::black_box(3))).unwrap_err();
        assert_eq!((error.code, error.message.as_str()), (Code::Internal, "`upgrade` panicked: at step 3"));
    }

    #[test]
    fn a_malformed_message_is_an_invalid_request() {
        let with = |rest| format!(r#"{{"context": {{"home": "/home"}}, {rest}}}"#);
        for message in [
            String::new(),
            "[]".to_owned(),
            with(r#""operation": "upgrad""#),
            with(r#""operation": "upgrade", "request": 1"#),
            with(r#""operation": "upgrade", "request": []"#),
            with(r#""operation": "upgrade", "request": {"dryrun": true}"#),
        ] {
            let fs = MemoryFs::default();
            assert_eq!(answer(&fs, &message).unwrap_err().code, Code::InvalidRequest, "{message}");
            assert_eq!(fs, MemoryFs::default());
        }
    }
}
