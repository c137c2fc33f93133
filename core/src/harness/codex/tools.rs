//! Codex's tools that the guard judges.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["Bash"], None),
    Tool { names: &["apply_patch"], kind: ToolKind::Patch { text: "command" } },
    Tool::read(&["view_image"], &["path"]),
    Tool::mcp("mcp__", "__"),
];
