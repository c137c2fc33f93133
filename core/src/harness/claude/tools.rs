//! Claude Code's tools that the guard judges.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["Bash"], None),
    Tool { names: &["Monitor", "PowerShell"], kind: ToolKind::MaybeShell { command: "command" } },
    Tool::edit(&["Write", "Edit", "MultiEdit"], "file_path"),
    Tool::edit(&["NotebookEdit"], "notebook_path"),
    Tool::read(&["Read"], &["file_path"]),
    Tool {
        names: &["Grep"],
        kind: ToolKind::Search {
            path: "path",
            include: &["glob"],
            shows_lines: |call| call["output_mode"] == "content",
        },
    },
    Tool::mcp("mcp__", "__"),
];
