//! What can hide the contract or the guard from Copilot CLI.

use super::HOOKS;
use crate::Result;
use crate::base::fs;
use crate::harness::driver::config_dir::strings;
use crate::harness::driver::scene::{Culprit, Scene, Whose};
use crate::harness::driver::switches::Hides::{Guard, Nothing};
use crate::harness::driver::switches::{
    LinkPart, Reflection, SettingKey, SettingsFile, Switch, SwitchPlace, When,
};

pub(super) const MANAGED_FILES: [&str; 2] = [
    "/etc/github-copilot/managed-settings.json",
    "/Library/Application Support/GitHubCopilot/managed-settings.json",
];
const MANAGED: &[SettingsFile] =
    &[SettingsFile::Managed(MANAGED_FILES[if cfg!(target_os = "macos") { 1 } else { 0 }])];

/// These count at the repository's root alone, and the first that has the key wins. The user's own file has no say.
const PROJECT_FILES: [&str; 4] = [
    ".github/copilot/settings.local.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".claude/settings.json",
];
const HOOKS_OFF: SettingKey = SettingKey {
    files: &[
        SettingsFile::TrustedProject(PROJECT_FILES[0]),
        SettingsFile::TrustedProject(PROJECT_FILES[1]),
        SettingsFile::TrustedProject(PROJECT_FILES[2]),
        SettingsFile::TrustedProject(PROJECT_FILES[3]),
    ],
    key: "disableAllHooks",
};

/// A hook sends the contract instead.
pub(super) const NO_INSTRUCTIONS: Switch = Switch::new(
    "no-instructions-flag",
    SwitchPlace::Flag(&["--no-custom-instructions"]),
    "no instruction file is read",
)
.launched(Nothing);

pub(super) const MANAGED_HOOKS_ONLY: Switch = Switch::new(
    "managed-hooks-only",
    SwitchPlace::Setting(SettingKey { files: MANAGED, key: "allowManagedHooksOnly" }, When::Is(true)),
    "its `allowManagedHooksOnly` setting lets only an administrator's hooks run",
)
.bare(Guard)
.launched(Guard);

/// A launch's plugin still counts.
pub(super) const PLUGINS_ONLY: Switch = Switch::new(
    "plugin-only",
    SwitchPlace::Setting(
        SettingKey { files: MANAGED, key: "strictPluginOnlyCustomization" },
        When::First(|_, kinds| *kinds == true || strings(kinds).any(|kind| kind == "hooks")),
    ),
    "its `strictPluginOnlyCustomization` setting lets only a plugin's hooks run",
)
.bare(Guard)
.launched(Nothing);

pub(super) const SWITCHES: &[Switch] = &[
    NO_INSTRUCTIONS,
    Switch::new(
        "hooks-off",
        SwitchPlace::Search(project_switches_hooks_off, Reflection::Keys(&[HOOKS_OFF])),
        "its `disableAllHooks` setting switches off every hook of Copilot CLI's, once the folder is trusted",
    )
    .bare(Guard)
    .launched(Guard),
    MANAGED_HOOKS_ONLY,
    PLUGINS_ONLY,
    Switch::part("hooks-damaged", LinkPart { path: HOOKS, key: None }, Guard),
];

fn project_switches_hooks_off(scene: &Scene) -> Result<Option<Culprit>> {
    let context = scene.config_dir.context;
    let folder = context.cwd.join(scene.args.values(&["-C"]).pop().unwrap_or_default());
    let root = fs::repository_root(scene.config_dir.fs, &folder)?.unwrap_or(&folder);
    let stated = |name| {
        let path = root.join(name);
        Some((scene.settings(&path)[HOOKS_OFF.key].as_bool()?, path))
    };
    let culprit = |path| Culprit { whose: Whose::Project, ..Culprit::file(path) }.named(HOOKS_OFF.key);
    Ok(PROJECT_FILES.into_iter().find_map(stated).and_then(|(is_off, path)| is_off.then(|| culprit(path))))
}
