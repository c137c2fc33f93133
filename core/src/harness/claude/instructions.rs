//! The instruction files that Claude Code reads by itself.

use std::path::{Path, PathBuf};

use super::RULE;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::survey::{Imports, InstructionScope, PROJECT_FILE, Pointer, Survey};
use crate::home::catalog::walk::markdown_under;

const INSTRUCTIONS: &str = "CLAUDE.md";
const NESTED_INSTRUCTIONS: &str = ".claude/CLAUDE.md";

pub(super) const POINTER: Pointer = Pointer { importer: INSTRUCTIONS, link: Some(NESTED_INSTRUCTIONS) };

pub(super) fn survey(config_dir: &ConfigDir, survey: &mut Survey) {
    let anywhere = Imports { within: None, repeats: false };
    for path in [config_dir.dir.join(INSTRUCTIONS)].into_iter().chain(rules(config_dir, &config_dir.dir)) {
        survey.read_with_imports(InstructionScope::Global, &path, &anywhere);
    }
    let folders = survey.all_folders();
    let named = |names: &[&str]| -> Vec<_> {
        let paths = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        paths.filter(|path| survey.has(path) && path.parent() != Some(&config_dir.dir)).collect()
    };
    let mut read = named(&[INSTRUCTIONS, NESTED_INSTRUCTIONS, "CLAUDE.local.md"]);
    let shared = named(&[PROJECT_FILE, ".claude/AGENTS.md"]);
    // One file of Claude Code's own, at any level, hides every AGENTS.md.
    match read.last() {
        Some(own) => survey.hide(InstructionScope::Project, &shared, own),
        None => read = shared,
    }
    read.extend(folders.iter().flat_map(|folder| rules(config_dir, &folder.join(".claude"))));
    for path in read {
        survey.read_with_imports(
            InstructionScope::Project,
            &path,
            &Imports { within: Some(&config_dir.context.cwd), ..anywhere },
        );
    }
    survey.files.retain(|file| !file.is_tied_to_paths());
}

/// Lists the rules in a config folder other than Mosaic's.
fn rules(config_dir: &ConfigDir, dir: &Path) -> Vec<PathBuf> {
    let folder = dir.join("rules");
    let names = markdown_under(config_dir.fs, &folder, &mut Vec::new());
    let paths = names.iter().filter(|name| name.ends_with(".md")).map(|name| folder.join(name));
    paths.filter(|path| !path.ends_with(RULE)).collect()
}
