//! The Node addon, which takes and returns JSON text. The typed functions are in `js/`.

use mosaic_core::adapter::InstallAction;
use mosaic_core::fs::DiskFs;
use mosaic_core::{adapter, api, operation};
use mosaic_git::GitHost;
use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;

pub struct Call {
    message: String,
}

impl Task for Call {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> napi::Result<String> {
        Ok(call_sync(std::mem::take(&mut self.message)))
    }

    fn resolve(&mut self, _: Env, envelope: String) -> napi::Result<String> {
        Ok(envelope)
    }
}

/// Runs on Node's thread pool.
#[napi]
pub fn call(message: String) -> AsyncTask<Call> {
    AsyncTask::new(Call { message })
}

#[napi]
pub fn call_sync(message: String) -> String {
    api::envelope(api::answer_on(&GitHost, &DiskFs, &message))
}

/// The upgrade request that the JSON of `[action, source]` stands for.
#[napi]
pub fn sync_request(arguments: String) -> String {
    let request = operation::parse(&arguments).map(|(action, source)| InstallAction::request(action, source));
    api::envelope(request.and_then(operation::encode))
}

#[napi]
pub fn seed_files() -> Vec<&'static str> {
    adapter::SEED_FILES.into()
}
