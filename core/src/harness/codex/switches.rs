//! What can hide the contract or the guard from Codex.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::SHADOW;
use super::config::CONFIG;
use super::hooks;
use super::instructions::{is_shadowed, linked_block, trust_level};
use crate::Result;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::switches::{Hides, SettingKey, SettingsFile, Switch, SwitchPlace, When};

pub(super) const SETTINGS_FILES: &[SettingsFile] =
    &[SettingsFile::Project(".codex/config.toml"), SettingsFile::User(CONFIG)];

const HOOKS_OFF: &str = "it switches off Mosaic's hooks, and so the guard and the refresh";

pub(super) const SWITCHES: &[Switch] = &[
    Switch {
        place: SwitchPlace::Search(override_file),
        hides: Hides::Contract,
        cause: "Codex reads it in place of AGENTS.md",
    },
    Switch {
        place: SwitchPlace::Setting(
            SettingKey { files: SETTINGS_FILES, key: "features.hooks" },
            When::Holds(is_off),
        ),
        hides: Hides::Guard,
        cause: HOOKS_OFF,
    },
    Switch { place: SwitchPlace::Search(disabled_hook), hides: Hides::Guard, cause: HOOKS_OFF },
];

fn override_file(config_dir: &ConfigDir) -> Result<Option<PathBuf>> {
    let hides_block = is_shadowed(config_dir) && linked_block(config_dir).is_some();
    Ok(hides_block.then(|| config_dir.dir.join(SHADOW)))
}

/// Codex reads a project's settings only once the user trusts it.
fn is_off(config_dir: &ConfigDir, path: &Path, value: &Value) -> bool {
    let users = config_dir.dir.join(CONFIG);
    let is_trusted =
        |config: Value| trust_level(&config, config_dir.context.cwd.ancestors()) == Some("trusted");
    *value == false && (path == users || config_dir.toml(&users).is_ok_and(is_trusted))
}

fn disabled_hook(config_dir: &ConfigDir) -> Result<Option<PathBuf>> {
    let path = config_dir.dir.join(CONFIG);
    let config = config_dir.toml(&path)?;
    let is_disabled = |key: &String| config["hooks"]["state"][key]["enabled"] == false;
    Ok(hooks::linked_keys(config_dir)?.iter().any(is_disabled).then_some(path))
}
