//! What can hide the contract or the guard from Gemini CLI.

use std::path::Path;

use serde_json::Value;

use super::{ENABLEMENT, GUARD_HOOK, SETTINGS};
use crate::harness::driver::config_dir::{ConfigDir, matches_stars, strings};
use crate::harness::driver::switches::{
    Hides, SettingKey, SettingsFile, Switch, SwitchPlace, ValueTest, When,
};

/// The user's file comes first, because a launch respects the user's own choice and refuses a project's.
pub(super) const SETTINGS_FILES: &[SettingsFile] =
    &[SettingsFile::User(SETTINGS), SettingsFile::Project(".gemini/settings.json")];

const HOOKS_OFF: &str = "its `hooksConfig` setting switches off the guard";

pub(super) const SWITCHES: &[Switch] = &[
    Switch {
        place: SwitchPlace::Setting(
            SettingKey { files: &[SettingsFile::User(ENABLEMENT)], key: "mosaic.overrides" },
            When::Holds(|config_dir, _, rules| !enables(config_dir, rules)),
        ),
        hides: Hides::Both,
        cause: "it disables Mosaic's extension in this folder",
    },
    // The list names where extensions may come from, and Mosaic's was installed from nowhere.
    setting(
        "security.allowedExtensions",
        |_, _, sources| strings(sources).next().is_some(),
        Hides::Both,
        "its `security.allowedExtensions` setting keeps Mosaic's extension from loading",
    ),
    setting(
        "hooksConfig.enabled",
        |_, _, value| !matches!(value, Value::Null | Value::Bool(true)),
        Hides::Guard,
        HOOKS_OFF,
    ),
    setting("hooksConfig.disabled", may_name_the_guard, Hides::Guard, HOOKS_OFF),
];

const fn setting(key: &'static str, test: ValueTest, hides: Hides, cause: &'static str) -> Switch {
    Switch {
        place: SwitchPlace::Setting(SettingKey { files: SETTINGS_FILES, key }, When::Holds(test)),
        hides,
        cause,
    }
}

/// Gemini CLI fills in variables first, so one could stand for anything.
fn may_name_the_guard(_: &ConfigDir, _: &Path, names: &Value) -> bool {
    strings(names).any(|name| name == GUARD_HOOK || name.contains('$'))
}

pub(super) fn is_enabled(config_dir: &ConfigDir, enablement: &Value, name: &str) -> bool {
    enables(config_dir, &enablement[name]["overrides"])
}

/// The last rule that matches the working folder decides. One that starts with `!` disables.
fn enables(config_dir: &ConfigDir, rules: &Value) -> bool {
    let folder = format!("{}/", config_dir.context.cwd.display().to_string().trim_end_matches('/'));
    let matching = strings(rules).filter(|rule| matches_stars(rule.trim_start_matches('!'), &folder));
    !matching.last().is_some_and(|rule| rule.starts_with('!'))
}
