//! Qwen Code's hooks speak as Claude Code's do, but a denial has to be spelled out.

use serde_json::json;

use crate::Result;
use crate::harness::driver::calls::HookEvent;
use crate::harness::driver::protocol::{ExitStatusProtocol, HookInput, HookOutput, HookProtocol};

pub(super) struct QwenProtocol;

impl HookProtocol for QwenProtocol {
    fn read_call(&self, input: &str) -> Result<HookInput> {
        ExitStatusProtocol.read_call(input)
    }

    fn allow(&self, warning: &str) -> HookOutput {
        ExitStatusProtocol.allow(warning)
    }

    /// The last `permissionDecision` of any hook outranks an exit status, so another hook's `allow` would outrank a
    /// bare reason. An extension's hooks come after the user's and the project's. On status 2 only standard error is read.
    fn deny(&self, reason: &str) -> HookOutput {
        let decision = json!({
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        });
        ExitStatusProtocol.deny(&json!({ "decision": "deny", "hookSpecificOutput": decision }).to_string())
    }

    fn start_output(&self, event: HookEvent, text: &str, message: &str) -> String {
        ExitStatusProtocol.start_output(event, text, message)
    }

    fn after_tool_output(&self, event: &str, text: &str) -> String {
        ExitStatusProtocol.after_tool_output(event, text)
    }
}
