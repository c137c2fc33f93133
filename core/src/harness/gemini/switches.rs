//! What can hide the contract or the guard from Gemini CLI.

use serde_json::Value;

use super::{ENABLEMENT, GUARD_HOOK, SETTINGS};
use crate::Result;
use crate::harness::driver::config_dir::{ConfigDir, matches_stars, strings};
use crate::harness::driver::scene::{Culprit, Scene};
use crate::harness::driver::switches::Hides::{Both, Guard};
use crate::harness::driver::switches::{
    LinkPart, Reflection, SettingKey, SettingsFile, Switch, SwitchPlace, When,
};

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
const SANDBOX_VARIABLE: &str = "GEMINI_SANDBOX";

pub(super) const SWITCHES: &[Switch] = &[
    Switch::new(
        "extension-disabled",
        SwitchPlace::Setting(
            SettingKey { files: &[SettingsFile::User(ENABLEMENT)], key: "mosaic.overrides" },
            When::Holds(|config_dir, rules| !enables(config_dir, rules)),
        ),
        "it disables Mosaic's extension in this folder",
    )
    .bare(Both),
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
        SwitchPlace::Search(container, Reflection::Unsafe),
        "Gemini CLI runs in a container, into which it mounts no extension",
    )
    .bare(Both)
    .launched(Both),
    Switch::part("hooks-damaged", LinkPart { path: "extensions/mosaic/hooks", key: None }, Guard),
    Switch::part(
        "manifest-damaged",
        LinkPart { path: "extensions/mosaic/gemini-extension.json", key: None },
        Both,
    ),
];

const fn setting(id: &'static str, key: &'static str, when: When, cause: &'static str) -> Switch {
    Switch::new(id, SwitchPlace::Setting(SettingKey { files: SETTINGS_FILES, key }, when), cause)
}

/// The variable outranks the option, and the option the settings.
fn container(scene: &Scene) -> Result<Option<Culprit>> {
    let context = scene.config_dir.context;
    let named = |name| Culprit::default().named(name);
    Ok(if context.var("SANDBOX").is_some() {
        // Gemini CLI takes this to mean that it is in its sandbox already.
        None
    } else if let Some(choice) = context.var(SANDBOX_VARIABLE) {
        is_container(&choice.trim().to_lowercase().into()).then(|| named(SANDBOX_VARIABLE))
    } else if scene.args.has(&["--no-sandbox"]) || scene.args.values(&["--sandbox"]) == ["false"] {
        None
    } else if scene.args.has(&["-s", "--sandbox"]) {
        is_container(&true.into()).then(|| named("--sandbox"))
    } else {
        let setting = SettingKey { files: SETTINGS_FILES, key: "tools.sandbox" };
        scene.find_setting(setting, When::First(|_, choice| is_container(choice)))
    })
}

/// The default sandbox on macOS is no container, and leaves the user's files in reach.
fn is_container(choice: &Value) -> bool {
    match choice {
        Value::Bool(is_on) => *is_on && !IS_MACOS,
        Value::String(name) => match name.as_str() {
            "1" | "true" => !IS_MACOS,
            name => !["", "0", "false", "sandbox-exec"].contains(&name),
        },
        Value::Object(_) => {
            choice["enabled"] == true && is_container(choice.get("command").unwrap_or(&true.into()))
        }
        _ => false,
    }
}

/// Gemini CLI fills in variables first, so one could stand for anything.
fn may_name_the_guard(_: &ConfigDir, names: &Value) -> bool {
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
