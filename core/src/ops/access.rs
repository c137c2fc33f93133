//! What the guard's hook adds for a call that reads a guide or keeps a note.

use serde_json::Value;

use crate::base::fs;
use crate::guard;
use crate::harness::Harness;
use crate::harness::driver::access::{APPROVAL_EVENT, AccessAnswer, PassedCall};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::protocol::HookOutput;
use crate::home::grant::Grant;
use crate::home::store::Store;

/// Whether the harness asks for approval of a call that the guard has already passed. A second verdict would repeat
/// the first one's effects.
pub(super) fn asks_for_approval(input: &str) -> bool {
    input.contains(APPROVAL_EVENT)
        && serde_json::from_str::<Value>(input).is_ok_and(|input| input["hook_event_name"] == APPROVAL_EVENT)
}

/// Answers a call that the guard has passed with this warning. In any doubt, the call is left to the harness.
pub(super) fn answer(store: &Store, harness: Harness, input: &str, warning: &str) -> HookOutput {
    let protocol = harness.hook_protocol();
    let passed = protocol.allow(warning);
    match consult(store, harness, input) {
        None => passed,
        Some(AccessAnswer::Refuse(reason)) => protocol.deny(&reason),
        Some(AccessAnswer::Allow { mut output, folders }) => {
            if folders.iter().any(|folder| fs::create_dirs(store.fs, folder, fs::PRIVATE_DIR).is_err()) {
                return passed;
            }
            if let Ok(Value::Object(fields)) = serde_json::from_str(&passed.stdout) {
                fields.into_iter().for_each(|(name, value)| output[name] = value);
            }
            HookOutput { stdout: format!("{output}\n"), ..passed }
        }
    }
}

fn consult(store: &Store, harness: Harness, input: &str) -> Option<AccessAnswer> {
    let answer = harness.driver().ok()?.access.answer.filter(|_| Grant::may_concern(input))?;
    let dir = harness.config_dir(store.context).ok()?;
    answer(&PassedCall {
        config_dir: &ConfigDir { fs: store.fs, context: store.context, dir },
        grant: &Grant::in_home(store.root()),
        input: &serde_json::from_str(input).ok()?,
        used_paths: &|| guard::used_paths(store, harness, input),
    })
}
