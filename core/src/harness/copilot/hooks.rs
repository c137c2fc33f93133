//! The file of hooks, which is the same in a launch's plugin and in a link.

use serde_json::{Value, json};

use super::protocol::CopilotProtocol;
use crate::harness::driver::calls::{Calls, HookEvent, TIMEOUT_SECONDS, shell_line};
use crate::harness::driver::protocol::HookProtocol;
use crate::harness::driver::routes::{Payload, pretty};

/// The one built-in subagent that reads the instruction files.
const READING_SUBAGENT: &str = "general-purpose";

/// Runs the guard. Where that fails and has printed no reason for the model, this prints `$1`.
const EXPLAINING_SCRIPT: &str =
    r#"why=$1; shift; said=$("$@") || { printf %s "${said:-$why}"; exit 2; }; printf %s "$said""#;

#[derive(Default)]
pub(super) struct HookList(Value);

impl HookList {
    /// Holds the guard, and what a subagent or a touched file calls for.
    pub(super) fn basic(calls: &Calls, payload: &Payload) -> Self {
        let mut hooks = Self::default();
        let failure =
            format!("The Mosaic guard failed or is gone, so this call is refused. {}", calls.remedy);
        let failure = CopilotProtocol.deny(&failure).stdout;
        let explaining = shell_line(&["/bin/sh", "-c", EXPLAINING_SCRIPT, "sh", failure.trim_end()]);
        hooks.add("PreToolUse", format!("{explaining} {}", calls.guard_line()), None);
        let other_subagents = format!("(?!{READING_SUBAGENT}$).*");
        hooks.add("SubagentStart", calls.hook_line(HookEvent::Contract), Some(&other_subagents));
        if payload.has_scoped_instructions {
            // A compacted conversation has lost the scoped instructions that it was sent.
            for event in ["PostToolUse", "PreCompact"] {
                hooks.add(event, calls.scoped_line(), None);
            }
        }
        hooks
    }

    /// Sends what the linked copy lacks to all who read it: an edit since the last refresh, and the scoped packs.
    pub(super) fn complete_linked_copy(&mut self, calls: &Calls) {
        self.add_for_session(calls.hook_line(HookEvent::Refresh));
        self.add_for_reading_subagent(calls.hook_line(HookEvent::Subagent));
    }

    pub(super) fn add_for_session(&mut self, command: String) {
        self.add("SessionStart", command, None);
    }

    pub(super) fn add_for_reading_subagent(&mut self, command: String) {
        self.add("SubagentStart", command, Some(READING_SUBAGENT));
    }

    fn add(&mut self, event: &str, command: String, matcher: Option<&str>) {
        let mut handler = json!({ "command": command, "timeout": TIMEOUT_SECONDS, "type": "command" });
        if let Some(matcher) = matcher {
            handler["matcher"] = matcher.into();
        }
        match &mut self.0[event] {
            Value::Array(handlers) => handlers.push(handler),
            none => *none = json!([handler]),
        }
    }

    pub(super) fn into_file(self) -> Option<String> {
        (!self.0.is_null()).then(|| pretty(&json!({ "hooks": self.0, "version": 1 })))
    }
}
