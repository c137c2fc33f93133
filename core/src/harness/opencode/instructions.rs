//! The instruction files that OpenCode reads by itself.

use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::survey::{InstructionScope, PROJECT_FILE, Survey};

/// OpenCode reads this where there is no `AGENTS.md`.
const FALLBACK: &str = "CLAUDE.md";

pub(super) fn survey(config_dir: &ConfigDir, survey: &mut Survey) {
    let borrows = !config_dir.is_on("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT");
    let claudes = config_dir
        .context
        .user_home()
        .ok()
        .filter(|_| borrows)
        .map(|home| home.join(".claude").join(FALLBACK));
    survey
        .read_first(InstructionScope::Global, [config_dir.dir.join(PROJECT_FILE)].into_iter().chain(claudes));

    let folders = survey.repository_folders();
    let [shared, fallbacks] = [PROJECT_FILE, FALLBACK].map(|name| -> Vec<_> {
        folders.iter().rev().map(|folder| folder.join(name)).filter(|path| survey.has(path)).collect()
    });
    for path in if shared.is_empty() { &fallbacks } else { &shared } {
        survey.read(InstructionScope::Project, path);
    }
    if let Some(nearest) = shared.first() {
        survey.hide(InstructionScope::Project, &fallbacks, nearest);
    }
}
