//! Codex's tools that run commands or change files.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["Bash"], None),
    Tool { names: &["apply_patch"], kind: ToolKind::Patch { text: "command" } },
];
