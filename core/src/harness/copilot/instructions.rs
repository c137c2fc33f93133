//! The instruction files that Copilot CLI reads by itself. They include those of Claude Code and Gemini CLI.

use std::path::{Path, PathBuf};

use super::{CONTRACT, INSTRUCTIONS};
use crate::base::fs;
use crate::base::text::prose;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::survey::{Instruction, InstructionScope, Loading, PROJECT_FILE, Survey};
use crate::home::catalog::path_scope::PathScope;
use crate::home::catalog::walk::markdown_under;

pub(super) const CLAUDES_FILE: &str = "CLAUDE.md";
/// This one's imports are not followed.
const GEMINIS_FILE: &str = "GEMINI.md";
const PROJECT_FILES: [&str; 4] =
    [PROJECT_FILE, ".github/copilot-instructions.md", CLAUDES_FILE, GEMINIS_FILE];
const RULE_ENDING: &str = ".instructions.md";

pub(super) fn survey(config_dir: &ConfigDir, survey: &mut Survey) {
    let under = |folder: PathBuf, ending: &'static str| {
        let names = markdown_under(config_dir.fs, &folder, &mut Vec::new()).into_iter();
        names.filter(move |name| name.ends_with(ending)).map(move |name| folder.join(name))
    };
    read_with_imports(config_dir, survey, InstructionScope::Global, &config_dir.dir.join(INSTRUCTIONS));
    for path in
        under(config_dir.dir.join("instructions"), RULE_ENDING).filter(|path| !path.ends_with(CONTRACT))
    {
        survey.read(InstructionScope::Global, &path);
    }
    for folder in survey.repository_folders() {
        for name in PROJECT_FILES {
            read_with_imports(config_dir, survey, InstructionScope::Project, &folder.join(name));
        }
        let rules = under(folder.join(".github/instructions"), RULE_ENDING);
        for path in rules.chain(under(folder.join(".claude/rules"), ".md")) {
            survey.read(InstructionScope::Project, &path);
        }
    }
    // Such a rule is only named, until a matching file is opened.
    survey.files.retain(|file| !PathScope::is_in(&file.text));
}

/// Of two files with the same text it sends one. An import is sent even if another file has brought it in already.
fn read_with_imports(config_dir: &ConfigDir, survey: &mut Survey, scope: InstructionScope, path: &Path) {
    let first = survey.files.len();
    if survey.entries(path).any(|file| !file.is_imported) || !survey.note(scope, path, Loading::Read) {
        return;
    }
    if let [earlier @ .., file] = &mut survey.files[..]
        && let Some(twin) = earlier.iter().find(|other| !other.is_imported && is_twin(other, file))
    {
        file.loading = Loading::Hidden { by: twin.path.clone() };
        return;
    }
    let mut next = first;
    while let Some(importer) = survey.files.get(next).filter(|_| !path.ends_with(GEMINIS_FILE)).cloned() {
        next += 1;
        for (_, name) in prose::imports(&importer.text).filter(|(_, name)| is_followed(name)) {
            let target = importer.import_target(config_dir.context, name);
            let real = fs::resolve(config_dir.fs, &target).unwrap_or_default();
            let is_repeat = survey.files[first..].iter().any(|file| file.real == real);
            if !is_repeat && survey.note(scope, &target, Loading::Read) {
                survey.files.last_mut().into_iter().for_each(|file| file.is_imported = true);
            }
        }
    }
}

/// An `AGENTS.md` that repeats another folder's still arrives, as far as its text goes.
fn is_twin(one: &Instruction, other: &Instruction) -> bool {
    one.text == other.text
        && !other.path.ends_with(PROJECT_FILE)
        && prose::imports(&one.text).next().is_none()
}

/// It takes only a relative path, and hands that to the system as it is, for which `AGENTS.md/` is no file.
fn is_followed(name: &str) -> bool {
    !name.starts_with(['/', '~']) && !name.ends_with('/')
}
