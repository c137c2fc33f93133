//! The instruction files that Qwen Code reads by itself.

use std::path::Path;

use super::{RULES, SETTINGS};
use crate::base::fs::{self, Kind};
use crate::harness::driver::config_dir::{ConfigDir, strings};
use crate::harness::driver::survey::InstructionScope::{self, Global, Project};
use crate::harness::driver::survey::{Imports, PROJECT_FILE, Survey};
use crate::home::catalog::walk::FolderWalk;

pub(super) const INSTRUCTIONS: [&str; 2] = ["QWEN.md", PROJECT_FILE];

pub(super) fn survey(config_dir: &ConfigDir, survey: &mut Survey) {
    let cwd = &config_dir.context.cwd;
    let sources = [(Project, cwd.join(".qwen").join(SETTINGS)), (Global, config_dir.dir.join(SETTINGS))];
    // The setting replaces the usual names.
    let named = sources.iter().find_map(|(scope, path)| {
        let settings = survey.settings(*scope, || config_dir.json(path));
        let names = &settings["context"]["fileName"];
        let names: Vec<_> = names.as_str().into_iter().chain(strings(names)).map(str::to_owned).collect();
        (!names.is_empty()).then_some((names, path))
    });
    let names =
        named.as_ref().map_or_else(|| INSTRUCTIONS.map(str::to_owned).into(), |(names, _)| names.clone());

    let folders = project_folders(config_dir, survey);
    let in_project = folders.iter().map(|folder| (Project, *folder));
    for (scope, folder) in [(Global, &*config_dir.dir)].into_iter().chain(in_project) {
        names.iter().for_each(|name| read(config_dir, survey, scope, &folder.join(name)));
        if let Some((_, setting)) = &named {
            let unnamed = INSTRUCTIONS.iter().filter(|usual| !names.iter().any(|name| name == *usual));
            survey.hide(scope, &Vec::from_iter(unnamed.map(|name| folder.join(name))), setting);
        }
    }
    let root = root_of(config_dir, cwd);
    if let Some(root) = root {
        read(config_dir, survey, Project, &root.join(".qwen/QWEN.local.md"));
    }
    read_rules(config_dir, survey, Global, &config_dir.dir);
    read_rules(config_dir, survey, Project, &root.unwrap_or(cwd).join(".qwen"));
}

/// The search ends one folder above the repository, or else one above the user's home. In the home it stays there.
fn project_folders<'a>(config_dir: &ConfigDir, survey: &Survey<'a>) -> Vec<&'a Path> {
    let home = config_dir.context.user_home().ok();
    if home.as_deref() == Some(survey.folder) {
        return vec![survey.folder];
    }
    let last = root_of(config_dir, survey.folder).or(home.as_deref()).and_then(Path::parent);
    let mut folders = survey.all_folders();
    folders.drain(..folders.iter().position(|folder| Some(*folder) == last).unwrap_or_default());
    folders.retain(|folder| folder.parent().is_some());
    folders
}

fn root_of<'a>(config_dir: &ConfigDir, folder: &'a Path) -> Option<&'a Path> {
    fs::repository_root(config_dir.fs, folder).ok().flatten()
}

/// An import stays in the file's repository, or else in its folder.
fn read(config_dir: &ConfigDir, survey: &mut Survey, scope: InstructionScope, path: &Path) {
    if let Some(folder) = path.parent().filter(|_| survey.has(path)) {
        let within = root_of(config_dir, folder).or(Some(folder));
        survey.read_with_imports(scope, path, &Imports { within, repeats: true });
    }
}

/// Qwen Code skips a symlink there, and follows no import.
fn read_rules(config_dir: &ConfigDir, survey: &mut Survey, scope: InstructionScope, dir: &Path) {
    let folder = dir.join(RULES);
    let mut walk = FolderWalk::new(config_dir.fs, &folder);
    walk.enter("").ok();
    while let Some((path, kind)) = walk.next_entry() {
        match kind {
            Kind::Dir => drop(walk.enter(&path)),
            Kind::File if path.ends_with(".md") && survey.read(scope, &folder.join(&path)) => {
                survey.files.pop_if(|rule| rule.is_tied_to_paths());
            }
            _ => {}
        }
    }
}
