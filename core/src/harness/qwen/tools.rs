//! Qwen Code's tools.

use crate::harness::driver::tools::Tool;

/// The guard judges these. A hook hears of a call through `tool_call` under the name of the tool that it reaches.
pub(super) const TOOLS: &[Tool] = &[
    Tool::shell(&["run_shell_command", "monitor"], Some("directory")),
    Tool::edit(&["write_file", "edit"], "file_path"),
    Tool::edit(&["notebook_edit"], "notebook_path"),
    Tool::read(&["read_file", "zoom_image"], &["file_path"]),
    Tool::search(&["grep_search"], &["glob"]),
    Tool::mcp("mcp__", "__"),
];

/// Each tool that harnesses have in common, with Qwen Code's tools that do its work.
pub(super) const COMMON: [(&str, &[&str]); 11] = [
    ("Read", &["read_file", "zoom_image"]),
    ("Grep", &["grep_search"]),
    ("Glob", &["glob", "list_directory"]),
    ("Edit", &["edit", "notebook_edit"]),
    ("Write", &["write_file"]),
    ("Bash", &["run_shell_command", "monitor"]),
    ("WebFetch", &["web_fetch"]),
    ("WebSearch", &["web_search"]),
    ("Skill", &["skill"]),
    ("Agent", &["agent"]),
    ("TodoWrite", &["todo_write"]),
];
