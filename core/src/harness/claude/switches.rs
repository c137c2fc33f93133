//! What can hide the contract or the guard from Claude Code.

use std::path::Path;

use serde_json::Value;

use super::{RULE, SETTINGS};
use crate::base::fs;
use crate::harness::driver::config_dir::{ConfigDir, matches_stars, strings};
use crate::harness::driver::switches::{Hides, SettingKey, SettingsFile, Switch, SwitchPlace, When};

pub(super) const SETTINGS_FILES: &[SettingsFile] = &[
    SettingsFile::Project(".claude/settings.local.json"),
    SettingsFile::Project(".claude/settings.json"),
    SettingsFile::User(SETTINGS),
];

const SIMPLE_MODE: &str = "CLAUDE_CODE_SIMPLE or CLAUDE_CODE_SAFE_MODE is set";
const NO_INSTRUCTIONS: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS is set, which drops the contract";

/// These hold in a launch too.
pub(super) const SIMPLE_MODES: [Switch; 4] = [
    variable("CLAUDE_CODE_SIMPLE", Hides::Both, SIMPLE_MODE),
    variable("CLAUDE_CODE_SAFE_MODE", Hides::Both, SIMPLE_MODE),
    setting("env.CLAUDE_CODE_SIMPLE", When::On, Hides::Both, "its `env` setting sets CLAUDE_CODE_SIMPLE"),
    setting(
        "env.CLAUDE_CODE_SAFE_MODE",
        When::On,
        Hides::Both,
        "its `env` setting sets CLAUDE_CODE_SAFE_MODE",
    ),
];

pub(super) const SWITCHES: &[Switch] = &[
    SIMPLE_MODES[0],
    SIMPLE_MODES[1],
    SIMPLE_MODES[2],
    SIMPLE_MODES[3],
    variable("CLAUDE_CODE_DISABLE_CLAUDE_MDS", Hides::Contract, NO_INSTRUCTIONS),
    setting(
        "env.CLAUDE_CODE_DISABLE_CLAUDE_MDS",
        When::On,
        Hides::Contract,
        "its `env` setting sets CLAUDE_CODE_DISABLE_CLAUDE_MDS, which drops the contract",
    ),
    setting(
        "claudeMdExcludes",
        When::Holds(excludes_contract),
        Hides::Contract,
        "its `claudeMdExcludes` setting leaves out the contract",
    ),
    setting(
        "disableAllHooks",
        When::Is(true),
        Hides::Guard,
        "its `disableAllHooks` setting switches off the guard and the refresh",
    ),
    setting(
        "enabledPlugins.mosaic@skills-dir",
        When::Is(false),
        Hides::Guard,
        "its `enabledPlugins` setting switches off the guard and the refresh",
    ),
];

const fn variable(name: &'static str, hides: Hides, cause: &'static str) -> Switch {
    Switch { place: SwitchPlace::Variable { name, part: RULE }, hides, cause }
}

const fn setting(key: &'static str, when: When, hides: Hides, cause: &'static str) -> Switch {
    Switch { place: SwitchPlace::Setting(SettingKey { files: SETTINGS_FILES, key }, when), hides, cause }
}

/// A pattern may match the linked rule, or the file in the home that it leads to.
fn excludes_contract(config_dir: &ConfigDir, _: &Path, patterns: &Value) -> bool {
    let rule = config_dir.dir.join(RULE);
    let names: Vec<_> = fs::resolve(config_dir.fs, &rule).into_iter().chain([rule]).collect();
    strings(patterns).any(|pattern| names.iter().any(|name| matches_stars(pattern, &name.to_string_lossy())))
}
