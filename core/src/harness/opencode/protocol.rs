//! Puts the calls of OpenCode 2 into the terms of the table of tools.

use serde_json::json;

use crate::harness::driver::calls::{HookEvent, shell_line};
use crate::harness::driver::protocol::{ExitStatusProtocol, HookInput, HookOutput, HookProtocol};
use crate::{Code, Error, Result};

pub(super) struct OpencodeProtocol;

impl HookProtocol for OpencodeProtocol {
    fn read_call(&self, input: &str) -> Result<HookInput> {
        let mut call = ExitStatusProtocol.read_call(input)?;
        if let Some(command) = equivalent_command(&call) {
            call.tool_name = "shell".to_owned();
            call.tool_input = json!({ "command": command });
        }
        if matches!(call.tool_name.as_str(), "write" | "edit") {
            adopt_path(&mut call)?;
        }
        Ok(call)
    }

    fn allow(&self, warning: &str) -> HookOutput {
        ExitStatusProtocol.allow(warning)
    }

    fn deny(&self, reason: &str) -> HookOutput {
        ExitStatusProtocol.deny(reason)
    }

    fn after_tool_output(&self, event: &str, text: &str) -> String {
        ExitStatusProtocol.after_tool_output(event, text)
    }

    fn start_output(&self, event: HookEvent, text: &str, message: &str) -> String {
        ExitStatusProtocol.start_output(event, text, message)
    }
}

/// Version 2 says `path` for `filePath`. Each version ignores the other's word, so a call with both could mislead.
fn adopt_path(call: &mut HookInput) -> Result<()> {
    let Some(path) = call.tool_input.get("path").cloned() else { return Ok(()) };
    if call.tool_input.get("filePath").is_some_and(|other| *other != path) {
        let message = format!("the call to `{}` names two files, in `path` and `filePath`", call.tool_name);
        return Err(
            Error::new(Code::InvalidRequest, message).hint("give only the argument that the tool declares")
        );
    }
    call.tool_input["filePath"] = path;
    Ok(())
}

/// Some of version 2's own tools do what a shell command does, and would pass by every rule about commands.
fn equivalent_command(call: &HookInput) -> Option<String> {
    let input = &call.tool_input;
    match call.tool_name.as_str() {
        "opencode_worktree_remove" => {
            let force = if input["force"] == true { " --force" } else { "" };
            Some(format!("git worktree remove{force} {}", shell_line(&[input["directory"].as_str()?])))
        }
        "tui_write_terminal" => input["text"].as_str().map(str::to_owned),
        _ => None,
    }
}
