//! Codex reads everything, but its sandbox keeps it out of `memory/`. A hook approves a patch that stays in there.
//!
//! A writable root would do as much, but a link could add one only by rewriting the user's own list.

use std::path::Path;

use serde_json::Value;

use super::config::CodexConfig;
use super::probe::PROBE;
use crate::base::{limits, text};
use crate::harness::driver::access::{APPROVAL_EVENT, AccessAnswer, AccessRoute, PassedCall};
use crate::harness::driver::args::LaunchArgs;
use crate::harness::driver::calls::shell_line;

pub(super) static ACCESS: AccessRoute = AccessRoute {
    answer: Some(answer),
    ..AccessRoute::unrestricted(|path| (PROBE.shell)(&shell_line(&["cat", path])))
};

/// Whether the user has asked for the read-only profile, which in a transcript looks like Codex's own fallback.
pub(super) fn is_read_only_by_choice(config: &CodexConfig) -> bool {
    config.get(&["default_permissions"]).is_some_and(|profile| profile == ":read-only")
}

fn answer(call: &PassedCall) -> Option<AccessAnswer> {
    if call.input["hook_event_name"] != APPROVAL_EVENT || call.tool() != "apply_patch" {
        return None;
    }
    // Codex may take a relative path from another folder than the one that the hook is told of.
    let patch = call.input["tool_input"]["command"].as_str()?;
    let mut named = patch.lines().filter_map(|line| line.trim_start().strip_prefix("*** ")?.split_once(':'));
    if named.any(|(_, path)| !Path::new(path.trim()).is_absolute() || path.contains("/..")) {
        return None;
    }
    let paths = (call.used_paths)().filter(|paths| !paths.is_empty())?;
    if !paths.iter().all(|(path, wanted)| call.is_granted(path, *wanted)) || !sandbox_allows_notes(call)? {
        return None;
    }
    // An approved patch may write its files, but not create their folders.
    Some(AccessAnswer::approval(
        paths.iter().filter_map(|(path, _)| path.parent()).map(Path::to_owned).collect(),
    ))
}

/// An approval passes any sandbox, and the hook is not told which one is in force. The transcript says.
fn sandbox_allows_notes(call: &PassedCall) -> Option<bool> {
    let transcript = Path::new(call.input["transcript_path"].as_str()?);
    let transcript = text::lossy(&call.config_dir.fs.read(transcript, limits::FILE_BYTES).ok()?.bytes);
    let latest = |kind: &str| {
        let mark = format!("\"{kind}\"");
        let lines = transcript.lines().rev().filter(|line| line.contains(&mark));
        let mut records = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
        records.find(|record| record["type"] == kind || record["payload"]["type"] == kind)
    };
    let thread = latest("thread_settings_applied").unwrap_or_default();
    if call.is_planning() || thread["payload"]["thread_settings"]["collaboration_mode"]["mode"] == "plan" {
        return Some(false);
    }
    let turn = &latest("turn_context")?["payload"];
    Some(match (turn["sandbox_policy"]["type"].as_str()?, turn["active_permission_profile"]["id"].as_str()) {
        ("workspace-write", None | Some(":workspace")) => true,
        ("read-only", Some(":read-only")) => is_fallback(call)?,
        _ => false,
    })
}

/// Codex is read-only by itself in a folder on whose trust the user has never decided.
fn is_fallback(call: &PassedCall) -> Option<bool> {
    let config = CodexConfig::read(call.config_dir, &LaunchArgs::default()).ok()?;
    let has_decided = |folder: &Path| config.get(&["projects", &folder.to_string_lossy()]).is_some();
    Some(
        !is_read_only_by_choice(&config)
            && !Path::new(call.input["cwd"].as_str()?).ancestors().any(has_decided),
    )
}
