//! Claude Code's tools that run commands or change files.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["Bash"], None),
    Tool { names: &["Monitor", "PowerShell"], kind: ToolKind::MaybeShell { command: "command" } },
    Tool::edit(&["Write", "Edit", "MultiEdit"], "file_path"),
    Tool::edit(&["NotebookEdit"], "notebook_path"),
];
