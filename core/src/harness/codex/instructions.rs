//! The instruction files that Codex reads by itself.

use std::path::Path;

use serde_json::Value;

use super::config::CONFIG;
use super::{INSTRUCTIONS, SHADOW};
use crate::harness::driver::config_dir::{ConfigDir, strings};
use crate::harness::driver::survey::{InstructionScope, PROJECT_FILE, Survey};
use crate::harness::edit::block;

/// How much of a project's instructions Codex sends, and the setting that changes it.
const PROJECT_BYTES: usize = 32 * 1024;
const PROJECT_LIMIT: &str = "project_doc_max_bytes";

pub(super) fn survey(config_dir: &ConfigDir, survey: &mut Survey) {
    let global = [SHADOW, INSTRUCTIONS].into_iter().skip(usize::from(!is_shadowed(config_dir)));
    survey.read_first(InstructionScope::Global, global.map(|name| config_dir.dir.join(name)));

    let folders = survey.repository_folders();
    let config_path = config_dir.dir.join(CONFIG);
    let config = survey.settings(InstructionScope::Global, || config_dir.toml(&config_path));
    let trust = trust_level(&config, folders.iter().rev().copied());
    let mut layers = vec![config.clone()];
    for folder in folders.iter().filter(|_| trust == Some("trusted")) {
        layers
            .push(survey.settings(InstructionScope::Project, || {
                config_dir.toml(&folder.join(".codex").join(CONFIG))
            }));
    }
    let setting = |key: &str| layers.iter().rev().find_map(|layer| layer.get(key));
    let fallbacks = setting("project_doc_fallback_filenames").into_iter().flat_map(strings);
    let names: Vec<_> = [SHADOW, PROJECT_FILE].into_iter().chain(fallbacks).collect();
    for folder in folders {
        let paths: Vec<_> = names.iter().map(|name| folder.join(name)).collect();
        match trust {
            Some("untrusted") => survey.hide(InstructionScope::Project, &paths, &config_path),
            _ => survey.read_first(InstructionScope::Project, paths),
        }
    }
    let limit = setting(PROJECT_LIMIT).and_then(Value::as_u64).and_then(|limit| limit.try_into().ok());
    survey.cut_project(limit.unwrap_or(PROJECT_BYTES), PROJECT_LIMIT);
}

/// Returns what the user's settings say of the first of these folders that they name.
pub(super) fn trust_level<'a, 'p>(
    config: &'a Value,
    mut folders: impl Iterator<Item = &'p Path>,
) -> Option<&'a str> {
    folders.find_map(|folder| config["projects"][&*folder.to_string_lossy()]["trust_level"].as_str())
}

pub(super) fn linked_block(config_dir: &ConfigDir) -> Option<String> {
    let path = config_dir.dir.join(INSTRUCTIONS);
    let text = config_dir.text(&path).ok()??;
    Some(block::find(&text, &path).ok()??.content.to_owned())
}

/// A file that cannot be read counts, so that a launch in doubt delivers.
pub(super) fn is_shadowed(config_dir: &ConfigDir) -> bool {
    config_dir
        .text(&config_dir.dir.join(SHADOW))
        .map_or(true, |text| text.is_some_and(|text| !text.trim().is_empty()))
}
