//! Copilot CLI asks before it reads outside the project, and no hook can answer for a read. It does read the session's
//! own folder, so the guard's hook points a granted read at a copy there.
//!
//! A hook could approve a write, but that would outrank the user's `--deny-tool`. So only a launch grants `memory/`.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::harness::driver::access::{AccessAnswer, AccessRoute, PassedCall};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::probe::ScriptedCall;
use crate::harness::driver::routes::Launch;
use crate::home::grant::{FileUse, Grant};

pub(super) static ACCESS: AccessRoute = AccessRoute {
    answer: Some(answer),
    needs_memory_folder: |_| true,
    ..AccessRoute::unrestricted(|path| ScriptedCall::new("view", json!({"path": path})))
};

fn answer(call: &PassedCall) -> Option<AccessAnswer> {
    let path = call.path("path")?;
    match call.tool() {
        "Read" if call.is_granted(&path, FileUse::Read) => read_from_copy(call, &path),
        // The tool makes no folders. Whether it may write is still for Copilot CLI to say.
        "Write" if call.is_granted(&path, FileUse::Write) => {
            Some(AccessAnswer::Allow { output: json!({}), folders: vec![path.parent()?.to_owned()] })
        }
        _ => None,
    }
}

fn read_from_copy(call: &PassedCall, path: &Path) -> Option<AccessAnswer> {
    let bytes = call.config_dir.fs.read(path, limits::COPIED_SKILL_BYTES).ok()?.bytes;
    let folder = session_folder(call)?;
    // The copy's path ends as the file's does, so that a rule such as `read(guides/A.md)` still holds.
    let name = Path::new("mosaic").join(path.strip_prefix("/").ok()?);
    let mut arguments = call.input["tool_input"].clone();
    arguments["path"] = folder.join(&name).to_str()?.into();
    Some(AccessAnswer::Redirect { output: json!({ "modifiedArgs": arguments }), folder, name, bytes })
}

/// A subagent has an id of its own, and works in its parent's folder.
fn session_folder(call: &PassedCall) -> Option<PathBuf> {
    let ids = ["parent_agent_id", "session_id"].into_iter().filter_map(|name| call.input[name].as_str());
    ids.filter(|id| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
        .map(|id| call.config_dir.dir.join("session-state").join(id))
        .find(|folder| fs::kind_of(call.config_dir.fs, folder) == Ok(Some(Kind::Dir)))
}

pub(super) fn allow_notes(config_dir: &ConfigDir, grant: &Grant, launch: &mut Launch) {
    let memory = grant.memory();
    let exists = |path: &Path| fs::exists(config_dir.fs, path) == Ok(true);
    // In a rule these characters are syntax. Copilot CLI would load skills and agents from a `.github` in an added
    // folder, and notes carry no authority.
    if let Some(folder) =
        memory.to_str().filter(|path| !path.contains(['*', '?', '[', ']', '(', ')', '{', ',', '\\']))
        && grant.covers(config_dir.fs, &memory, FileUse::Write)
        && exists(&memory.join("."))
        && !exists(&memory.join(".github"))
    {
        launch.args.add([format!("--add-dir={folder}"), format!("--allow-tool=write({folder}/**/*.md)")]);
    }
}
