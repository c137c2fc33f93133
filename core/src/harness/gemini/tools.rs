//! Gemini CLI's tools that run commands or change files.

use crate::harness::driver::tools::Tool;

pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["run_shell_command"], Some("dir_path")),
    Tool::edit(&["write_file", "replace"], "file_path"),
];
