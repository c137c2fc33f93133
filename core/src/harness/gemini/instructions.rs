//! The instruction files that Gemini CLI reads by itself.

use super::SETTINGS;
use crate::harness::driver::config_dir::{ConfigDir, strings};
use crate::harness::driver::survey::{Imports, InstructionScope, Pointer, Survey};

const INSTRUCTIONS: &str = "GEMINI.md";

/// A project's `context.fileName` would count only for a start in its own folder.
pub(super) const POINTER: Pointer = Pointer { importer: INSTRUCTIONS, link: None };

pub(super) fn survey(config_dir: &ConfigDir, survey: &mut Survey) {
    let users = survey.settings(InstructionScope::Global, || config_dir.json(&config_dir.dir.join(SETTINGS)));
    let projects = survey.settings(InstructionScope::Project, || {
        config_dir.json(&config_dir.context.cwd.join(".gemini").join(SETTINGS))
    });
    let named = [&projects, &users].into_iter().find_map(|settings| settings["context"].get("fileName"));
    let named = named.into_iter().flat_map(|names| names.as_str().into_iter().chain(strings(names)));
    let names: Vec<_> = named.chain([INSTRUCTIONS]).collect();

    let folders = survey.repository_folders();
    let in_project = folders.iter().map(|folder| (InstructionScope::Project, *folder, folders[0]));
    for (scope, folder, top) in
        [(InstructionScope::Global, &*config_dir.dir, &*config_dir.dir)].into_iter().chain(in_project)
    {
        for name in &names {
            survey.read_with_imports(
                scope,
                &folder.join(name),
                &Imports { within: Some(top), repeats: true },
            );
        }
    }
}
