//! What can hide the contract or the guard from Qwen Code.

use serde_json::Value;

use super::SETTINGS;
use crate::Result;
use crate::harness::driver::scene::{Culprit, Scene};
use crate::harness::driver::switches::Hides::{Both, Guard};
use crate::harness::driver::switches::{
    LinkPart, Reflection, SettingKey, SettingsFile, Switch, SwitchPlace, When,
};
use crate::harness::driver::{container, extension};

/// The administrator's settings, and their defaults.
pub(super) const MACHINE_SETTINGS: [&str; 2] = if cfg!(target_os = "macos") {
    [
        "/Library/Application Support/QwenCode/settings.json",
        "/Library/Application Support/QwenCode/system-defaults.json",
    ]
} else {
    ["/etc/qwen-code/settings.json", "/etc/qwen-code/system-defaults.json"]
};

const PROJECT: SettingsFile = SettingsFile::TrustedProject(".qwen/settings.json");

pub(super) const SETTINGS_FILES: &[SettingsFile] =
    &[BEYOND_THE_PROJECT[0], PROJECT, BEYOND_THE_PROJECT[1], BEYOND_THE_PROJECT[2]];

const BEYOND_THE_PROJECT: &[SettingsFile] = &[
    SettingsFile::Managed(MACHINE_SETTINGS[0]),
    SettingsFile::User(SETTINGS),
    SettingsFile::Managed(MACHINE_SETTINGS[1]),
];

/// Each starts a mode without extensions and hooks.
pub(super) const MODE_VARIABLES: [&str; 2] = ["QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"];
const MODE_KEYS: [&str; 2] = ["env.QWEN_CODE_SAFE_MODE", "env.QWEN_CODE_SIMPLE"];
const OWN_MODES: [SettingKey; 2] = mode_settings(BEYOND_THE_PROJECT);
const PROJECTS_MODES: [SettingKey; 2] = mode_settings(&[PROJECT]);
const NO_EXTENSIONS: &str = "Qwen Code starts in a mode that loads no extension";

pub(super) const SWITCHES: &[Switch] = &[
    extension::DISABLED,
    Switch::new("mode-option", SwitchPlace::Flag(&["--bare", "--safe-mode"]), NO_EXTENSIONS).launched(Both),
    Switch::new(
        "mode-variable",
        SwitchPlace::Search(mode_variable, Reflection::Variables(&MODE_VARIABLES)),
        NO_EXTENSIONS,
    )
    .bare(Both)
    .launched(Both),
    Switch::new(
        "mode-setting",
        SwitchPlace::Search(|scene| Ok(mode_in(scene, &OWN_MODES)), Reflection::Keys(&OWN_MODES)),
        NO_EXTENSIONS,
    )
    .bare(Both)
    .launched(Both),
    Switch::new(
        "projects-mode",
        SwitchPlace::Search(|scene| Ok(mode_in(scene, &PROJECTS_MODES)), Reflection::Keys(&PROJECTS_MODES)),
        NO_EXTENSIONS,
    )
    .bare(Both),
    // Only a file that replaces the administrator's would outrank a project's.
    Switch::new(
        "hooks-off",
        SwitchPlace::Setting(
            SettingKey { files: SETTINGS_FILES, key: "disableAllHooks" },
            When::First(|_, value| is_truthy(value)),
        ),
        "its `disableAllHooks` setting switches off every hook",
    )
    .bare(Guard)
    .launched(Guard),
    // A launch could switch the sandbox off, but that would widen what the agent may do.
    Switch::new(
        "sandbox",
        SwitchPlace::Search(sandbox, Reflection::Unsafe),
        "Qwen Code runs in a sandbox, which Mosaic's extension does not reach",
    )
    .bare(Both)
    .launched(Both),
    extension::HOOKS_DAMAGED,
    Switch::part(
        "manifest-damaged",
        LinkPart { path: "extensions/mosaic/qwen-extension.json", key: None },
        Both,
    ),
];

const fn mode_settings(files: &'static [SettingsFile]) -> [SettingKey; 2] {
    [SettingKey { files, key: MODE_KEYS[0] }, SettingKey { files, key: MODE_KEYS[1] }]
}

fn mode_variable(scene: &Scene) -> Result<Option<Culprit>> {
    let is_on = |name: &&str| scene.config_dir.context.var(name).is_some_and(means_yes);
    Ok(MODE_VARIABLES.into_iter().find(is_on).map(|name| Culprit::default().named(name)))
}

fn means_yes(text: &str) -> bool {
    ["1", "on", "true", "yes"].iter().any(|word| text.trim().eq_ignore_ascii_case(word))
}

/// A setting fills in only a variable that has no value yet, and only with a string.
fn mode_in(scene: &Scene, settings: &[SettingKey; 2]) -> Option<Culprit> {
    let is_on = When::First(|_, value| value.as_str().is_some_and(means_yes));
    let mut unset =
        settings.iter().zip(MODE_VARIABLES).filter(|(_, name)| scene.config_dir.context.var(name).is_none());
    unset.find_map(|(setting, _)| scene.find_setting(*setting, is_on))
}

/// A container has the extension without the home that it leads to. The sandbox for tools loads no extension.
fn sandbox(scene: &Scene) -> Result<Option<Culprit>> {
    let for_tools = SettingKey { files: BEYOND_THE_PROJECT, key: "tools.executionSandbox" };
    let for_tools = scene.find_setting(for_tools, When::Holds(|_, policy| policy.is_object()));
    Ok(for_tools.or_else(|| container::find(scene, "QWEN_SANDBOX", SETTINGS_FILES)))
}

/// Qwen Code tests the value as JavaScript does, so even `"false"` counts.
fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == 0 || *value == "")
}
