//! What can hide the contract or the guard from Gemini CLI.

use serde_json::Value;

use super::{GUARD_HOOK, SETTINGS};
use crate::harness::driver::config_dir::{ConfigDir, strings};
use crate::harness::driver::switches::Hides::{Both, Guard};
use crate::harness::driver::switches::{
    LinkPart, Reflection, SettingKey, SettingsFile, Switch, SwitchPlace, When,
};
use crate::harness::driver::{container, extension};

const IS_MACOS: bool = cfg!(target_os = "macos");

pub(super) const SETTINGS_FILES: &[SettingsFile] = &[
    SettingsFile::Managed(if IS_MACOS {
        "/Library/Application Support/GeminiCli/settings.json"
    } else {
        "/etc/gemini-cli/settings.json"
    }),
    SettingsFile::TrustedProject(".gemini/settings.json"),
    SettingsFile::User(SETTINGS),
    SettingsFile::Managed(if IS_MACOS {
        "/Library/Application Support/GeminiCli/system-defaults.json"
    } else {
        "/etc/gemini-cli/system-defaults.json"
    }),
];

const HOOKS_OFF: &str = "its `hooksConfig` setting switches off the guard";

pub(super) const SWITCHES: &[Switch] = &[
    extension::DISABLED,
    // The list names where extensions may come from, and Mosaic's was installed from nowhere.
    setting(
        "allowed-extensions",
        "security.allowedExtensions",
        When::First(|_, sources| strings(sources).next().is_some()),
        "its `security.allowedExtensions` setting keeps Mosaic's extension from loading",
    )
    .bare(Both)
    .launched(Both),
    setting(
        "hooks-off",
        "hooksConfig.enabled",
        When::First(|_, value| !matches!(value, Value::Null | Value::Bool(true))),
        HOOKS_OFF,
    )
    .bare(Guard)
    .launched(Guard),
    setting("hook-disabled", "hooksConfig.disabled", When::Holds(may_name_the_guard), HOOKS_OFF)
        .bare(Guard)
        .launched(Guard),
    // A launch could switch the sandbox off, but that would widen what the agent may do.
    Switch::new(
        "container",
        SwitchPlace::Search(
            |scene| Ok(container::find(scene, "GEMINI_SANDBOX", SETTINGS_FILES)),
            Reflection::Unsafe,
        ),
        "Gemini CLI runs in a container, into which it mounts no extension",
    )
    .bare(Both)
    .launched(Both),
    extension::HOOKS_DAMAGED,
    Switch::part(
        "manifest-damaged",
        LinkPart { path: "extensions/mosaic/gemini-extension.json", key: None },
        Both,
    ),
];

const fn setting(id: &'static str, key: &'static str, when: When, cause: &'static str) -> Switch {
    Switch::new(id, SwitchPlace::Setting(SettingKey { files: SETTINGS_FILES, key }, when), cause)
}

/// Gemini CLI fills in variables first, so one could stand for anything.
fn may_name_the_guard(_: &ConfigDir, names: &Value) -> bool {
    strings(names).any(|name| name == GUARD_HOOK || name.contains('$'))
}
