//! What can hide the contract or the guard from Codex.

use serde_json::Value;

use super::SHADOW;
use super::config::{CONFIG, CodexConfig, DEVELOPER_INSTRUCTIONS, SYSTEM_CONFIG};
use super::hooks::{self, HOOKS_FILE};
use super::instructions::{is_shadowed, linked_block, trust_level};
use crate::Result;
use crate::base::{fs, limits};
use crate::harness::driver::scene::{Culprit, Scene, Whose};
use crate::harness::driver::switches::Hides::{Contract, Guard, Nothing};
use crate::harness::driver::switches::{
    LinkPart, Reflection, SettingKey, SettingsFile, Switch, SwitchPlace, When,
};

const REQUIREMENTS: &str = "/etc/codex/requirements.toml";
const MANAGED_CONFIG: &str = "/etc/codex/managed_config.toml";
const PROJECT_CONFIG: &str = ".codex/config.toml";

pub(super) const SETTINGS_FILES: &[SettingsFile] =
    &[SettingsFile::TrustedProject(PROJECT_CONFIG), SettingsFile::User(CONFIG)];

/// The feature's present name counts wherever it is set, and its older name only where that is set nowhere.
const FEATURE_NAMES: [&str; 2] = ["hooks", "codex_hooks"];
const FEATURE_FILES: &[SettingsFile] = &[
    SettingsFile::Managed(REQUIREMENTS),
    SettingsFile::Managed(MANAGED_CONFIG),
    SETTINGS_FILES[0],
    SETTINGS_FILES[1],
    SettingsFile::Managed(SYSTEM_CONFIG),
];
const FEATURE_KEYS: Reflection = Reflection::Keys(&[
    SettingKey { files: FEATURE_FILES, key: "features.hooks" },
    SettingKey { files: FEATURE_FILES, key: "features.codex_hooks" },
]);
const FEATURE_OFF: &str = "it switches off Codex's hooks";

/// Switching hooks on against the user's own word would also run their other hooks.
pub(super) const HOOKS_REFUSED: Switch =
    Switch::new("hooks-refused", SwitchPlace::Search(feature_refused, FEATURE_KEYS), FEATURE_OFF)
        .launched(Guard);

pub(super) const MANAGED_HOOKS_ONLY: Switch = Switch::new(
    "managed-hooks-only",
    SwitchPlace::Setting(
        SettingKey { files: &[SettingsFile::Managed(REQUIREMENTS)], key: "allow_managed_hooks_only" },
        When::Is(true),
    ),
    "its `allow_managed_hooks_only` setting lets only an administrator's hooks run",
)
.bare(Guard)
.launched(Guard);

/// These outrank `-c`, so a start hook sends the contract.
pub(super) const MANAGED_INSTRUCTIONS: Switch = Switch::new(
    "managed-instructions",
    SwitchPlace::Setting(
        SettingKey { files: &[SettingsFile::Managed(MANAGED_CONFIG)], key: DEVELOPER_INSTRUCTIONS },
        When::First(|_, text| text.is_string()),
    ),
    "its `developer_instructions` setting replaces a launch's",
)
.launched(Nothing);

pub(super) const SWITCHES: &[Switch] = &[
    Switch::new(
        "override-file",
        SwitchPlace::Search(override_file, Reflection::Keys(&[])),
        "Codex reads it in place of AGENTS.md",
    )
    .bare(Contract),
    Switch::new("hooks-off", SwitchPlace::Search(feature_off, FEATURE_KEYS), FEATURE_OFF).bare(Guard),
    HOOKS_REFUSED,
    MANAGED_HOOKS_ONLY,
    MANAGED_INSTRUCTIONS,
    Switch::new(
        "no-route",
        SwitchPlace::Search(no_route, Reflection::Keys(&[])),
        "its `developer_instructions` setting replaces a launch's, and neither a hook nor a link can send the contract",
    )
    .launched(Contract),
    Switch::new(
        "hooks-file-ignored",
        SwitchPlace::Search(ignored_hooks_file, Reflection::HooksFile(HOOKS_FILE)),
        "Codex ignores all of it, as it takes only plain JSON, with `hooks` and `description` at the top and a `type` in each hook",
    )
    .bare(Guard),
    Switch::new(
        "hook-disabled",
        SwitchPlace::Search(
            disabled_hook,
            Reflection::Keys(&[SettingKey { files: &[SettingsFile::User(CONFIG)], key: "hooks.state.*.enabled" }]),
        ),
        "it disables one of Mosaic's hooks",
    )
    .bare(Guard),
    Switch::part("hook-damaged", LinkPart { path: HOOKS_FILE, key: Some("hooks.PreToolUse") }, Guard),
    Switch::part(
        "trust-damaged",
        LinkPart { path: CONFIG, key: Some("hooks.state.*:pre_tool_use:*.trusted_hash") },
        Guard,
    ),
];

fn override_file(scene: &Scene) -> Result<Option<Culprit>> {
    let config_dir = scene.config_dir;
    let hides_block = is_shadowed(config_dir) && linked_block(config_dir).is_some();
    Ok(hides_block.then(|| Culprit::file(config_dir.dir.join(SHADOW))))
}

fn feature_off(scene: &Scene) -> Result<Option<Culprit>> {
    let config_dir = scene.config_dir;
    let cwd = &config_dir.context.cwd;
    let top = fs::repository_root(config_dir.fs, cwd)?.unwrap_or(cwd);
    let users = scene.settings(&config_dir.dir.join(CONFIG));
    // Codex reads a project's settings only once the user trusts it.
    let is_trusted = trust_level(&users, cwd.ancestors()) == Some("trusted");
    let folders = cwd.ancestors().take_while(|folder| is_trusted && folder.starts_with(top));
    let projects =
        folders.map(|folder| Culprit { whose: Whose::Project, ..Culprit::file(folder.join(PROJECT_CONFIG)) });
    Ok(switched_off(scene, &Value::Null, projects.chain([Culprit::file(config_dir.dir.join(CONFIG))])))
}

/// A launch outranks a project.
fn feature_refused(scene: &Scene) -> Result<Option<Culprit>> {
    let files = CodexConfig::users_files(scene.config_dir, scene.args).map(Culprit::file);
    Ok(switched_off(scene, &CodexConfig::options(scene.args), files))
}

/// The `options` and then the `files` rank between an administrator's orders and the system's defaults.
fn switched_off(scene: &Scene, options: &Value, files: impl Iterator<Item = Culprit>) -> Option<Culprit> {
    let managed = |path: &str| Culprit { whose: Whose::Administrator, ..Culprit::file(path.into()) };
    let strongest = [managed(REQUIREMENTS), managed(MANAGED_CONFIG), Culprit::default()];
    let layers: Vec<_> = strongest.into_iter().chain(files).chain([managed(SYSTEM_CONFIG)]).collect();
    let state = |layer: &Culprit, name: &str| match &layer.path {
        Some(path) => scene.settings(path)["features"][name].as_bool(),
        None => options["features"][name].as_bool(),
    };
    let mut candidates = FEATURE_NAMES.iter().flat_map(|name| layers.iter().map(move |layer| (layer, name)));
    let (layer, name) = candidates.find(|(layer, name)| state(layer, name).is_some())?;
    (state(layer, name) == Some(false)).then(|| layer.clone().named(&format!("features.{name}")))
}

fn no_route(scene: &Scene) -> Result<Option<Culprit>> {
    let has_route = || {
        let hooks_run = [HOOKS_REFUSED, MANAGED_HOOKS_ONLY].iter().all(|switch| scene.find(switch).is_none());
        hooks_run || (linked_block(scene.config_dir).is_some() && !is_shadowed(scene.config_dir))
    };
    Ok(scene.find(&MANAGED_INSTRUCTIONS).filter(|_| !has_route()))
}

/// Mosaic reads comments and a byte order mark, and Codex does not.
fn ignored_hooks_file(scene: &Scene) -> Result<Option<Culprit>> {
    let path = scene.config_dir.dir.join(HOOKS_FILE);
    let Some(file) = fs::read_if_present(scene.config_dir.fs, &path, limits::SETTINGS_BYTES)? else {
        return Ok(None);
    };
    let culprit = Culprit::file(path);
    let Ok(Value::Object(top)) = serde_json::from_slice(&file.bytes) else { return Ok(Some(culprit)) };
    if let Some(stray) = top.keys().find(|key| !["description", "hooks"].contains(&key.as_str())) {
        return Ok(Some(culprit.named(stray)));
    }
    let lacks_type = |group: &Value| {
        group["hooks"].as_array().into_iter().flatten().any(|handler| !handler["type"].is_string())
    };
    let mut events = top.get("hooks").and_then(Value::as_object).into_iter().flatten();
    let misshapen =
        events.find(|(_, groups)| groups.as_array().is_none_or(|groups| groups.iter().any(lacks_type)));
    Ok(misshapen.map(|(event, _)| culprit.named(&format!("hooks.{event}"))))
}

fn disabled_hook(scene: &Scene) -> Result<Option<Culprit>> {
    let path = scene.config_dir.dir.join(CONFIG);
    let config = scene.settings(&path);
    let is_disabled = |key: &&String| config["hooks"]["state"][key]["enabled"] == false;
    // A hooks file that cannot be read has a row of its own.
    let keys = hooks::linked_keys(scene.config_dir).unwrap_or_default();
    Ok(keys.iter().find(is_disabled).map(|_| Culprit::file(path).named("hooks.state")))
}
