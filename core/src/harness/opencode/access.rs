//! OpenCode 2 reads and writes outside a project unasked. Version 1 asks, so the plugin allows `guides/` and
//! `memory/` there, behind the user's own rules.
//!
//! Version 1 allows a folder for every use, and does not resolve links. The guard's hook refuses that excess.

use serde_json::{Map, Value, json};

use crate::harness::driver::access::{AccessAnswer, AccessRoute, PassedCall};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::probe::ScriptedCall;
use crate::harness::driver::routes::FileSink;
use crate::home::grant::{FileUse, Grant};

pub(super) static ACCESS: AccessRoute = AccessRoute {
    answer: Some(answer),
    // Each version ignores the other's name for the argument.
    ..AccessRoute::unrestricted(|path| ScriptedCall::new("read", json!({"filePath": path, "path": path})))
};

/// Tells the plugin which folders to allow, and which files to read from a copy. The standards lie beside the
/// credentials, so their own folder cannot be allowed.
pub(super) fn describe(config_dir: &ConfigDir, grant: &Grant, sink: &mut dyn FileSink) -> Value {
    let mut folders = vec![grant.guides(), grant.memory()];
    folders.extend(grant.guides_of_packs(config_dir.fs).iter().map(|folder| grant.path(folder)));
    let mut copies = Map::new();
    for path in grant.standards() {
        let name = format!("standards/{}", path.file_name().unwrap_or_default().to_string_lossy());
        let copy = sink.keep(&name, grant.text_of(config_dir.fs, &path).unwrap_or_default());
        folders.extend(copy.parent().map(Into::into));
        copies.insert(path.display().to_string(), copy.display().to_string().into());
    }
    // A rule has no way to quote its two wildcards.
    let folders =
        folders.iter().filter_map(|folder| folder.to_str()).filter(|folder| !folder.contains(['*', '?']));
    json!({ "copies": copies, "rules": folders.map(|folder| (format!("{folder}/*"), "allow")).collect::<Value>() })
}

fn answer(call: &PassedCall) -> Option<AccessAnswer> {
    if call.input["folders_allowed"] != true {
        return None;
    }
    let folders = [call.grant.guides(), call.grant.memory()];
    let reads = ["filePath", "path"].into_iter().filter_map(|argument| call.path(argument));
    let others = (call.used_paths)().unwrap_or_default();
    let (path, _) = reads.map(|path| (path, FileUse::Read)).chain(others).find(|(path, wanted)| {
        folders.iter().any(|folder| path.starts_with(folder)) && !call.is_granted(path, *wanted)
    })?;
    Some(AccessAnswer::beyond_the_grant(&path))
}
