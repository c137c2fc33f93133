//! OpenCode's tools that the guard judges. Version 2 says `shell` for `bash`.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["bash", "shell"], Some("workdir")),
    Tool::edit(&["write", "edit", "multiedit"], "filePath"),
    Tool { names: &["apply_patch", "patch"], kind: ToolKind::Patch { text: "patchText" } },
    Tool::read(&["read"], &["filePath", "path"]),
    Tool::search(&["grep"], &["include"]),
    Tool::mcp("", "_"),
];
