//! Copilot CLI's tools.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const PATCH_TOOL: &str = "apply_patch";
pub(super) const PATCH_TEXT: &str = "input";

/// Those that the guard judges, as `protocol` leaves their calls.
pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["Bash"], None),
    Tool::edit(&["Write", "Edit"], "path"),
    Tool { names: &[PATCH_TOOL], kind: ToolKind::Patch { text: PATCH_TEXT } },
    Tool::read(&["Read"], &["path"]),
    Tool {
        names: &["Grep"],
        kind: ToolKind::Search {
            path: "paths",
            include: &["glob"],
            shows_lines: |call| call["output_mode"] == "content",
        },
    },
    // VS Code may run a link's hooks too. No call of its own is refused for its shape.
    Tool { names: &["run_in_terminal"], kind: ToolKind::MaybeShell { command: "command" } },
    Tool::mcp("", "-"),
];

/// Each of Copilot CLI's tools, with the common tools that a subagent needs to get it. `edit` also creates files.
pub(super) const SUBAGENT_TOOLS: [(&str, &[&str]); 11] = [
    ("view", &["Read"]),
    ("grep", &["Grep"]),
    ("glob", &["Glob"]),
    ("edit", &["Edit", "Write"]),
    ("create", &["Write"]),
    ("bash", &["Bash"]),
    ("web_fetch", &["WebFetch"]),
    ("web_search", &["WebSearch"]),
    ("skill", &["Skill"]),
    ("task", &["Agent"]),
    ("update_todo", &["TodoWrite"]),
];
