//! Gemini CLI's tools that the guard judges.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["run_shell_command"], Some("dir_path")),
    Tool { names: &["write_file"], kind: ToolKind::CorrectingEdit { path: "file_path", searches: false } },
    Tool { names: &["replace"], kind: ToolKind::CorrectingEdit { path: "file_path", searches: true } },
    Tool::read(&["read_file"], &["file_path"]),
    Tool {
        names: &["grep_search", "search_file_content"],
        kind: ToolKind::Search {
            path: "dir_path",
            include: &["include_pattern"],
            shows_lines: |call| call["names_only"] != true,
        },
    },
    Tool::mcp("mcp_", "_"),
];
