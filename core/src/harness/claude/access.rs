//! Claude Code: the guard's hook answers `allow` for a granted path. The user's `deny` and `ask` rules outrank that.

use serde_json::{Value, json};

use crate::harness::driver::access::{AccessAnswer, AccessRoute, PassedCall};
use crate::harness::driver::probe::ScriptedCall;
use crate::home::grant::{FileUse, Grant};

pub(super) static ACCESS: AccessRoute = AccessRoute {
    answer: Some(answer),
    ..AccessRoute::unrestricted(|path| ScriptedCall::new("Read", json!({"file_path": path})))
};

fn answer(call: &PassedCall) -> Option<AccessAnswer> {
    let wanted = match call.tool() {
        "Read" => FileUse::Read,
        "Write" | "Edit" | "MultiEdit" if !call.is_planning() => FileUse::Write,
        _ => return None,
    };
    let output = json!({ "hookEventName": "PreToolUse", "permissionDecision": "allow" });
    let output = json!({ "hookSpecificOutput": output });
    (call.is_granted(&call.path("file_path")?, wanted))
        .then_some(AccessAnswer::Allow { output, folders: Vec::new() })
}

/// Adds rules for reading to a launch's settings. Unlike the hook, they cover `cat` and `ls`, and hold with hooks
/// off. Writing stays with the hook, which knows of plan mode.
pub(super) fn allow_reading(settings: &mut Value, grant: &Grant) {
    let folders = [grant.guides(), grant.memory()].map(|folder| (folder, "/**"));
    let paths = folders.into_iter().chain(grant.standards().map(|file| (file, "")));
    let rules = paths.filter_map(|(path, inside)| {
        // In a rule these characters are syntax, and would match other paths.
        let path = path.to_str().filter(|path| !path.contains(['*', '?', '[', ']', '(', ')', '\\']))?;
        Some(Value::from(format!("Read(/{path}{inside})")))
    });
    let permissions = &mut settings["permissions"];
    if permissions.is_null() || permissions.is_object() {
        let own = permissions["allow"].as_array().cloned().unwrap_or_default();
        permissions["allow"] = own.into_iter().chain(rules).collect();
    }
}
