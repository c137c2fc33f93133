//! Gemini CLI's tools that run commands or change files.

use crate::harness::driver::tools::{Tool, ToolKind};

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["run_shell_command"], Some("dir_path")),
    Tool { names: &["write_file"], kind: ToolKind::CorrectingEdit { path: "file_path", searches: false } },
    Tool { names: &["replace"], kind: ToolKind::CorrectingEdit { path: "file_path", searches: true } },
];
