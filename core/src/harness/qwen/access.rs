//! In its usual mode, `auto`, Qwen Code reads any file unasked. In the stricter ones it asks outside the project.
//!
//! A hook approves a granted call in the person's place. Without a terminal Qwen Code refuses before it consults that
//! hook, so a launch adds rules for reading too. It adds none for writing: such a rule would also give a headless run
//! the edit tools, which `auto` lets change the whole project.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::harness::driver::access::{APPROVAL_EVENT, AccessAnswer, AccessRoute, PassedCall};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::extension;
use crate::harness::driver::probe::ScriptedCall;
use crate::home::grant::{FileUse, Grant};

pub(super) static ACCESS: AccessRoute = AccessRoute {
    answer: Some(answer),
    ..AccessRoute::unrestricted(|path| ScriptedCall::new("read_file", json!({"file_path": path})))
};

/// Matches the tools that the hook may approve.
pub(super) const APPROVED_TOOLS: &str = "read_file|write_file|edit";

fn answer(call: &PassedCall) -> Option<AccessAnswer> {
    if call.input["hook_event_name"] == APPROVAL_EVENT { approval(call) } else { refusal(call) }
}

fn approval(call: &PassedCall) -> Option<AccessAnswer> {
    let wanted = match call.tool() {
        "read_file" => FileUse::Read,
        "write_file" | "edit" if !call.is_planning() => FileUse::Write,
        _ => return None,
    };
    // Qwen Code takes a backslash for an escape, after this hook has seen the path.
    let path = call.path("file_path").filter(|path| !path.to_string_lossy().contains('\\'))?;
    call.is_granted(&path, wanted).then(|| AccessAnswer::approval(Vec::new()))
}

/// A rule goes by how a path is spelled, so it would also allow a link that leads out of its folder.
fn refusal(call: &PassedCall) -> Option<AccessAnswer> {
    let reads_anything = ["auto", "yolo"].iter().any(|mode| call.input["permission_mode"] == *mode);
    if reads_anything || !["read_file", "zoom_image", "grep_search"].contains(&call.tool()) {
        return None;
    }
    let path = call.path("file_path").or_else(|| call.path("path"))?;
    let is_ruled = readable(call.config_dir, call.grant).iter().any(|ruled| path.starts_with(ruled));
    (is_ruled && !call.is_granted(&path, FileUse::Read)).then(|| AccessAnswer::beyond_the_grant(&path))
}

fn readable(config_dir: &ConfigDir, grant: &Grant) -> Vec<PathBuf> {
    let skills = config_dir.dir.join(extension::FOLDER).join("skills");
    let of_packs = grant.guides_of_packs(config_dir.fs).into_iter().map(|folder| grant.path(&folder));
    [grant.guides(), grant.memory(), skills].into_iter().chain(grant.standards()).chain(of_packs).collect()
}

/// Returns the option that lets a launch read what is granted. The user's `deny` and `ask` rules outrank it.
pub(super) fn reading_option(config_dir: &ConfigDir, grant: &Grant) -> Option<String> {
    let rules: Vec<_> = readable(config_dir, grant).iter().filter_map(|path| rule(path)).collect();
    (!rules.is_empty()).then(|| format!("--allowed-tools={}", rules.join(",")))
}

/// The option splits its value at every comma. A final `/**` matches the path itself too.
fn rule(path: &Path) -> Option<String> {
    let escape = |c: char| match c.is_ascii_punctuation() && !"/-_.".contains(c) {
        true => format!("\\{c}"),
        false => c.to_string(),
    };
    let path = path.to_str().filter(|path| !path.contains([',', '\\']))?;
    Some(format!("Read(/{}/**)", path.chars().map(escape).collect::<String>()))
}
