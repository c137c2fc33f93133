//! Copilot CLI's hooks hear Claude Code's names for tools, with arguments of its own, and answer on standard output.

use serde_json::{Map, Value, json};

use super::tools::{PATCH_TEXT, PATCH_TOOL};
use crate::Result;
use crate::harness::Harness;
use crate::harness::driver::calls::HookEvent;
use crate::harness::driver::config_dir::strings;
use crate::harness::driver::protocol::{ExitStatusProtocol, HookInput, HookOutput, HookProtocol};

/// Each argument of an edit, by Copilot CLI's name and by the one that the guard knows.
const EDIT_ARGUMENTS: [[&str; 2]; 4] =
    [["path", "path"], ["file_text", "content"], ["old_str", "old_string"], ["new_str", "new_string"]];

pub(super) struct CopilotProtocol;

impl HookProtocol for CopilotProtocol {
    fn read_call(&self, input: &str) -> Result<HookInput> {
        let mut call = ExitStatusProtocol.read_call(input)?;
        let input = &call.tool_input;
        let patch = input.as_str().or(input[PATCH_TEXT].as_str().filter(|_| input["path"].is_null()));
        let (tool, arguments) = match (call.tool_name.as_str(), patch) {
            ("Edit" | PATCH_TOOL, Some(patch)) => (PATCH_TOOL, json!({ PATCH_TEXT: patch })),
            // VS Code has a tool of this name, whose arguments may differ.
            (PATCH_TOOL, None) => ("", Value::Null),
            // Some models get one tool for viewing and editing.
            ("Edit", None) if input["command"] == "view" => ("Read", json!({ "path": input["path"] })),
            ("Write", _) => ("Write", edit_arguments(input)),
            ("Edit", None) => ("Edit", edit_arguments(input)),
            ("Grep", _) => ("Grep", search_arguments(input)),
            _ => return Ok(call),
        };
        (call.tool_name, call.tool_input) = (tool.to_owned(), arguments);
        Ok(call)
    }

    /// It runs the hooks in a project's `.claude/settings.json`. Claude Code's own calls have a transcript, and no time.
    fn is_caller_in_place_of(&self, named: Harness, input: &str) -> bool {
        let is_own = |call: Value| call["timestamp"].is_string() && call["transcript_path"].is_null();
        named == Harness::Claude
            && input.contains("\"timestamp\"")
            && serde_json::from_str(input).is_ok_and(is_own)
    }

    /// Copilot CLI has no field for a warning.
    fn allow(&self, warning: &str) -> HookOutput {
        HookOutput { stderr: warning.to_owned(), ..HookOutput::default() }
    }

    /// Copilot CLI takes the reason from standard output only, and VS Code from standard error.
    fn deny(&self, reason: &str) -> HookOutput {
        let answer = json!({ "permissionDecision": "deny", "permissionDecisionReason": reason });
        HookOutput { stdout: format!("{answer}\n"), ..ExitStatusProtocol.deny(reason) }
    }

    fn after_tool_output(&self, _event: &str, text: &str) -> String {
        context_line(text)
    }

    /// A line of progress is shown to the user, and is no part of the answer.
    fn start_output(&self, _event: HookEvent, text: &str, message: &str) -> String {
        let progress = |line| format!("{}\n", json!({ "message": line, "type": "progress" }));
        message.lines().map(progress).collect::<String>() + &context_line(text)
    }
}

/// VS Code looks for the text elsewhere, so it gets no second contract beside Claude Code's rule.
fn context_line(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{}\n", json!({ "additionalContext": text })) }
}

/// Leaves out all else, which the tool ignores and the guard might take for the new text.
fn edit_arguments(input: &Value) -> Value {
    let given =
        EDIT_ARGUMENTS.iter().filter_map(|[own, common]| Some((common.to_string(), input.get(own)?.clone())));
    given.collect::<Map<_, _>>().into()
}

/// The places are one text or a list. Earlier releases took them as `path`.
fn search_arguments(input: &Value) -> Value {
    let places = |name: &str| input[name].as_str().into_iter().chain(strings(&input[name]));
    let mut paths: Vec<_> = places("paths").collect();
    if paths.is_empty() {
        paths.extend(places("path").chain(["."]));
    }
    json!({ "glob": input["glob"], "output_mode": input["output_mode"], "paths": paths, "pattern": input["pattern"] })
}
