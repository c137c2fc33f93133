//! Pi's tools that the guard judges.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["bash"], None),
    Tool { names: &["powershell"], kind: ToolKind::MaybeShell { command: "command" } },
    // Pi also takes a path as it is mentioned in a prompt.
    Tool { names: &["write", "edit"], kind: ToolKind::Edit { path: "path", mention: Some('@') } },
    Tool::read(&["read"], &["path"]),
    Tool::search(&["grep"], &["glob"]),
    Tool::mcp("mcp__", "__"),
];
