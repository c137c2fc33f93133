//! The instruction files that Pi reads by itself.

use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::survey::{InstructionScope, PROJECT_FILE, Survey};

/// In each folder, Pi reads the first of these that is there.
const INSTRUCTIONS: [&str; 3] = ["AGENTS.override.md", PROJECT_FILE, "CLAUDE.md"];

pub(super) fn survey(config_dir: &ConfigDir, survey: &mut Survey) {
    survey.read_first(InstructionScope::Global, INSTRUCTIONS.map(|name| config_dir.dir.join(name)));
    survey.read(InstructionScope::Global, &config_dir.dir.join("APPEND_SYSTEM.md"));
    for folder in survey.all_folders() {
        survey.read_first(InstructionScope::Project, INSTRUCTIONS.map(|name| folder.join(name)));
    }
}
