//! What can hide the contract or the guard from Claude Code.

use serde_json::Value;

use super::settings::given_settings;
use super::{RULE, SETTINGS};
use crate::Result;
use crate::base::fs;
use crate::harness::driver::config_dir::{ConfigDir, matches_stars, strings};
use crate::harness::driver::scene::{Culprit, Scene};
use crate::harness::driver::switches::Hides::{Both, Contract, Guard, Nothing};
use crate::harness::driver::switches::{
    LinkPart, Reflection, SettingKey, SettingsFile, Switch, SwitchPlace, When,
};

const MANAGED: [SettingsFile; 2] = if cfg!(target_os = "macos") {
    [
        SettingsFile::ManagedFolder("/Library/Application Support/ClaudeCode/managed-settings.d"),
        SettingsFile::Managed("/Library/Application Support/ClaudeCode/managed-settings.json"),
    ]
} else {
    [
        SettingsFile::ManagedFolder("/etc/claude-code/managed-settings.d"),
        SettingsFile::Managed("/etc/claude-code/managed-settings.json"),
    ]
};

pub(super) const SETTINGS_FILES: &[SettingsFile] = &[
    MANAGED[0],
    MANAGED[1],
    SettingsFile::Project(".claude/settings.local.json"),
    SettingsFile::Project(".claude/settings.json"),
    SettingsFile::User(SETTINGS),
];

/// A launch outranks a project's `disableAllHooks`, and Claude Code does not let a project choose its mode.
const BEYOND_THE_PROJECT: &[SettingsFile] = &[
    MANAGED[0],
    MANAGED[1],
    SettingsFile::Given(|scene| Ok(given_settings(scene.config_dir, scene.args).unwrap_or_default())),
    SettingsFile::User(SETTINGS),
];

const HOOKS_OFF: &str = "its `disableAllHooks` setting switches off every hook";

/// Switching hooks on against the user's own word would also run their other hooks, and the project's.
pub(super) const HOOKS_REFUSED: Switch =
    setting("hooks-refused", BEYOND_THE_PROJECT, "disableAllHooks", When::Is(true), HOOKS_OFF)
        .launched(Guard);

/// Claude Code would refuse to start with `--plugin-dir`, so the linked plugin serves.
pub(super) const NO_SIDELOADING: Switch = setting(
    "no-sideloading",
    &MANAGED,
    "disableSideloadFlags",
    When::Is(true),
    "its `disableSideloadFlags` setting forbids a plugin for one launch",
)
.launched(Nothing);

/// An administrator's rules about where plugins may come from do not count a launch's.
const PLUGIN_SOURCES: [Switch; 3] = [
    setting(
        "known-marketplaces",
        &MANAGED,
        "strictKnownMarketplaces",
        When::First(|_, sources| sources.is_array() && !names_skills_folder(sources)),
        "its `strictKnownMarketplaces` setting does not list `skills-dir`, where Mosaic's plugin is",
    )
    .bare(Guard),
    setting(
        "blocked-marketplaces",
        &MANAGED,
        "blockedMarketplaces",
        When::Holds(|_, sources| names_skills_folder(sources)),
        "its `blockedMarketplaces` setting lists `skills-dir`, where Mosaic's plugin is",
    )
    .bare(Guard),
    setting(
        "plugin-only",
        &MANAGED,
        "strictPluginOnlyCustomization",
        When::First(|_, kinds| *kinds == true || strings(kinds).next().is_some()),
        "its `strictPluginOnlyCustomization` setting keeps Mosaic's plugin from loading",
    )
    .bare(Guard),
];

const LINKED_PLUGIN_KEY: &str = "enabledPlugins.mosaic@skills-dir";
const LINKED_PLUGIN_OFF: &str = "its `enabledPlugins` setting switches off Mosaic's plugin";

pub(super) const SWITCHES: &[Switch] = &[
    variable("simple-variable", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SIMPLE is set").bare(Both).launched(Guard),
    variable("safe-variable", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SAFE_MODE is set")
        .bare(Both)
        .launched(Guard),
    setting(
        "simple-setting",
        BEYOND_THE_PROJECT,
        "env.CLAUDE_CODE_SIMPLE",
        When::On,
        "its `env` setting sets CLAUDE_CODE_SIMPLE",
    )
    .bare(Both)
    .launched(Guard),
    setting(
        "safe-setting",
        BEYOND_THE_PROJECT,
        "env.CLAUDE_CODE_SAFE_MODE",
        When::On,
        "its `env` setting sets CLAUDE_CODE_SAFE_MODE",
    )
    .bare(Both)
    .launched(Guard),
    Switch::new("simple-flag", SwitchPlace::Flag(&["--bare", "--safe-mode"]), "bare mode and safe mode run no hooks")
        .launched(Guard),
    variable("no-rules-variable", "CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_DISABLE_CLAUDE_MDS is set")
        .bare(Contract),
    setting(
        "no-rules-setting",
        SETTINGS_FILES,
        "env.CLAUDE_CODE_DISABLE_CLAUDE_MDS",
        When::On,
        "its `env` setting sets CLAUDE_CODE_DISABLE_CLAUDE_MDS",
    )
    .bare(Contract),
    setting(
        "excludes",
        SETTINGS_FILES,
        "claudeMdExcludes",
        When::Holds(excludes_contract),
        "its `claudeMdExcludes` setting leaves out the contract",
    )
    .bare(Contract),
    setting("hooks-off", SETTINGS_FILES, "disableAllHooks", When::Is(true), HOOKS_OFF).bare(Guard),
    HOOKS_REFUSED,
    setting(
        "managed-hooks-only",
        &MANAGED,
        "allowManagedHooksOnly",
        When::Is(true),
        "its `allowManagedHooksOnly` setting lets only an administrator's hooks run",
    )
    .bare(Guard)
    .launched(Guard),
    setting("linked-plugin-off", SETTINGS_FILES, LINKED_PLUGIN_KEY, When::Is(false), LINKED_PLUGIN_OFF)
        .bare(Guard),
    setting("launched-plugin-off", &MANAGED, "enabledPlugins.mosaic@inline", When::Is(false), LINKED_PLUGIN_OFF)
        .launched(Guard),
    PLUGIN_SOURCES[0],
    PLUGIN_SOURCES[1],
    PLUGIN_SOURCES[2],
    NO_SIDELOADING,
    Switch::new(
        "no-plugin",
        SwitchPlace::Search(no_plugin_at_all, Reflection::Keys(&[])),
        "its `disableSideloadFlags` setting forbids a plugin for one launch, and no linked one loads in its place",
    )
    .launched(Guard),
    Switch::part("hooks-damaged", LinkPart { path: "skills/mosaic/hooks", key: None }, Guard),
    Switch::part("manifest-damaged", LinkPart { path: "skills/mosaic/.claude-plugin", key: None }, Guard),
];

const fn variable(id: &'static str, name: &'static str, cause: &'static str) -> Switch {
    Switch::new(id, SwitchPlace::Variable(name), cause)
}

const fn setting(
    id: &'static str,
    files: &'static [SettingsFile],
    key: &'static str,
    when: When,
    cause: &'static str,
) -> Switch {
    Switch::new(id, SwitchPlace::Setting(SettingKey { files, key }, when), cause)
}

fn names_skills_folder(sources: &Value) -> bool {
    sources.as_array().into_iter().flatten().any(|entry| entry["source"] == "skills-dir")
}

fn no_plugin_at_all(scene: &Scene) -> Result<Option<Culprit>> {
    let link_loads = || {
        let managed = SettingKey { files: &MANAGED, key: LINKED_PLUGIN_KEY };
        scene.linked
            && PLUGIN_SOURCES.iter().all(|switch| scene.find(switch).is_none())
            && scene.find_setting(managed, When::Is(false)).is_none()
    };
    Ok(scene.find(&NO_SIDELOADING).filter(|_| !link_loads()))
}

/// A pattern may match the linked rule, or the file in the home that it leads to.
fn excludes_contract(config_dir: &ConfigDir, patterns: &Value) -> bool {
    let rule = config_dir.dir.join(RULE);
    let names: Vec<_> = fs::resolve(config_dir.fs, &rule).into_iter().chain([rule]).collect();
    strings(patterns).any(|pattern| names.iter().any(|name| matches_stars(pattern, &name.to_string_lossy())))
}
