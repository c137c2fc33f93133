//! What the guard's hook adds for a call that reads a guide or a skill, keeps a note, or is a subagent's.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::fs;
use crate::guard;
use crate::harness::Harness;
use crate::harness::driver::access::{APPROVAL_EVENT, AccessAnswer, PassedCall};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::protocol::{HookOutput, parse_input};
use crate::home::catalog::AssetKind;
use crate::home::catalog::tool_limits::ToolLimits;
use crate::home::grant::Grant;
use crate::home::shelves;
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
    if let Some(reason) = beyond_subagents_limits(store, harness, input) {
        return protocol.deny(&reason);
    }
    let prepared = match consult(store, harness, input) {
        None => None,
        Some(AccessAnswer::Refuse(reason)) => return protocol.deny(&reason),
        Some(AccessAnswer::Allow { output, folders }) => {
            let create = |folder: &PathBuf| fs::create_dirs(store.fs, folder, fs::PRIVATE_DIR).is_ok();
            folders.iter().all(create).then_some(output)
        }
        Some(AccessAnswer::Redirect { output, folder, name, bytes }) => {
            provide_copy(store, &folder, &name, &bytes).map(|()| output)
        }
    };
    let Some(mut output) = prepared else { return passed };
    if let Ok(Value::Object(fields)) = serde_json::from_str(&passed.stdout) {
        fields.into_iter().for_each(|(name, value)| output[name] = value);
    }
    HookOutput { stdout: format!("{output}\n"), ..passed }
}

/// The agent can write in `folder` too, so no link that it has left there is followed.
fn provide_copy(store: &Store, folder: &Path, name: &Path, bytes: &[u8]) -> Option<()> {
    let copy = fs::resolve(store.fs, folder).ok()?.join(name);
    if fs::resolve(store.fs, &copy).ok()? != copy {
        return None;
    }
    fs::create_dirs(store.fs, copy.parent()?, fs::PRIVATE_DIR).ok()?;
    fs::replace(store.fs, &copy, bytes, fs::PRIVATE_FILE).ok()
}

/// Holds one of the home's subagents to its tools, in a harness that cannot do so itself.
fn beyond_subagents_limits(store: &Store, harness: Harness, input: &str) -> Option<String> {
    const NAME_FIELD: &str = "agent_type";
    let is_within = harness.driver().ok()?.assets.is_within_limits.filter(|_| input.contains(NAME_FIELD))?;
    let input: Value = parse_input(input).ok()?;
    let name = input[NAME_FIELD].as_str()?;
    let catalog = shelves::catalog_of(store, AssetKind::Subagent);
    let limits = ToolLimits::of(&catalog.assets.iter().find(|asset| asset.name == name)?.front);
    (!is_within(&limits, input["tool_name"].as_str()?, &input["tool_input"])).then(|| {
        format!(
            "The subagent {name} was not given the tools for this call.\n  \
             Instead: report what should be done. If you may read, use plain `cat`, `rg`, `ls` or `sed -n 1,80p`."
        )
    })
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
