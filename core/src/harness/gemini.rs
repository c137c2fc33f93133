//! Gemini CLI: one extension carries the contract, the guard and the MCP servers.
//!
//! It takes neither hooks nor servers for a single launch, so a launch needs the link, and only sees to it
//! that the extension loads.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::calls::TIMEOUT_SECONDS;
use super::driver::{matches_stars, strings};
use super::survey::{Imports, InstructionScope, Pointer, Survey};
use super::wiring::pretty;
use super::{Blocker, ConfigDir, Driver, Facts, HookEvent, Launch, Link, Payload};
use crate::base::context::Context;
use crate::base::fs;
use crate::{Code, Error, Result};

const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
const NAME: &str = "mosaic";
const INSTRUCTIONS: &str = "GEMINI.md";
const EXTENSION: &str = "extensions/mosaic";
const CONTRACT: &str = "CONTRACT.md";
const MANIFEST: &str = "gemini-extension.json";
const ENABLEMENT: &str = "extensions/extension-enablement.json";
const SETTINGS: &str = "settings.json";
const GUARD_HOOK: &str = "mosaic-guard";
const HOOKS_OFF: &str = "its `hooksConfig` setting switches off the guard";

/// These start no conversation, and refuse a conversation's options.
const PLAIN_WORDS: [&str; 13] = [
    "extension",
    "extensions",
    "gemma",
    "hook",
    "hooks",
    "mcp",
    "models",
    "skill",
    "skills",
    "--help",
    "--version",
    "-h",
    "-v",
];

pub(super) struct Gemini;

impl Driver for Gemini {
    fn facts(&self) -> Facts {
        Facts {
            title: "Gemini CLI",
            program: "gemini",
            package: "@google/gemini-cli",
            tested_version: "0.72.0",
        }
    }

    fn config_dir(&self, context: &Context) -> Result<PathBuf> {
        Ok(context.path_var(HOME_VARIABLE).map_or_else(|| context.user_home(), Ok)?.join(".gemini"))
    }

    fn scratch_variable(&self) -> Option<&'static str> {
        Some(HOME_VARIABLE)
    }

    fn own_paths(&self) -> &'static [&'static str] {
        &[EXTENSION]
    }

    fn switches(&self) -> &'static [&'static str] {
        &[SETTINGS, ENABLEMENT]
    }

    fn launch(&self, config_dir: &ConfigDir, _: &Payload, launch: &mut Launch) -> Result<()> {
        if launch.args.leading_word(&[]).is_some_and(|word| PLAIN_WORDS.contains(&word)) {
            return Ok(());
        }
        if !launch.linked || !fs::exists(config_dir.fs, &config_dir.dir.join(EXTENSION).join(MANIFEST))? {
            let message = "Gemini CLI takes the contract and the guard only from an installed extension";
            return Err(Error::new(Code::LinkRequired, message).hint("run `mosaic link gemini` once"));
        }
        match hooks_switched_off(config_dir)? {
            Some(path) if path == config_dir.dir.join(SETTINGS) => {
                launch.unguarded("of your `hooksConfig` setting")
            }
            Some(path) => {
                let error =
                    Error::new(Code::InvalidValue, format!("{HOOKS_OFF}, and no option overrides that"));
                return Err(error
                    .at(path)
                    .hint("remove the setting, or run `gemini` itself without the guard"));
            }
            None => {}
        }

        // A list of extensions overrides every setting, and leaves out those that it does not name.
        if launch.args.has(&["-e", "--extensions"]) {
            launch.args.take(&["-e", "--extensions"], |name| name == "none");
            launch.args.add([format!("--extensions={NAME}")]);
        } else if let Ok(enablement) = config_dir.json(&config_dir.dir.join(ENABLEMENT))
            && !is_enabled(config_dir, &enablement, NAME)
        {
            let names = installed_extensions(config_dir)?.into_iter();
            let names = names.filter(|name| name == NAME || is_enabled(config_dir, &enablement, name));
            launch.args.add(names.map(|name| format!("--extensions={name}")));
        }
        if launch.yolo && !launch.args.has(&["-y", "--yolo", "--approval-mode"]) {
            launch.args.add(["--approval-mode=yolo"]);
        }
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        let hook = |name: &str, command: String| {
            let timeout = TIMEOUT_SECONDS * 1000;
            json!([{ "hooks": [{ "command": command, "name": name, "timeout": timeout, "type": "command" }] }])
        };
        let hooks = json!({ "hooks": {
            "BeforeTool": hook(GUARD_HOOK, link.calls.guard_line()),
            "SessionStart": hook("mosaic-refresh", link.calls.hook_line(HookEvent::Refresh)),
        }});
        let manifest = json!({
            "contextFileName": CONTRACT,
            "mcpServers": payload.server_commands(link),
            "name": NAME,
            "version": "1.0.0",
        });
        let folder = config_dir.dir.join(EXTENSION);
        link.place_contract(folder.join(CONTRACT), payload.literal_copy());
        link.place_files(&folder, vec![("hooks/hooks.json", pretty(&hooks)), (MANIFEST, pretty(&manifest))]);
        Ok(())
    }

    fn survey(&self, config_dir: &ConfigDir, survey: &mut Survey) {
        let users =
            survey.settings(InstructionScope::Global, || config_dir.json(&config_dir.dir.join(SETTINGS)));
        let projects = survey.settings(InstructionScope::Project, || {
            config_dir.json(&config_dir.context.cwd.join(".gemini").join(SETTINGS))
        });
        let named = [&projects, &users].into_iter().find_map(|settings| settings["context"].get("fileName"));
        let named = named.into_iter().flat_map(|names| names.as_str().into_iter().chain(strings(names)));
        let names: Vec<_> = named.chain([INSTRUCTIONS]).collect();

        let folders = survey.repository_folders();
        let in_project = folders.iter().map(|folder| (InstructionScope::Project, *folder, folders[0]));
        for (scope, folder, top) in
            [(InstructionScope::Global, &*config_dir.dir, &*config_dir.dir)].into_iter().chain(in_project)
        {
            for name in &names {
                survey.read_with_imports(
                    scope,
                    &folder.join(name),
                    &Imports { within: Some(top), repeats: true },
                );
            }
        }
    }

    /// A project's `context.fileName` would count only for a start in its own folder.
    fn pointer(&self) -> Option<Pointer> {
        Some(Pointer { importer: INSTRUCTIONS, link: None })
    }

    fn blocker(&self, config_dir: &ConfigDir) -> Result<Option<Blocker>> {
        let enablement = config_dir.dir.join(ENABLEMENT);
        if !is_enabled(config_dir, &config_dir.json(&enablement)?, NAME) {
            return Ok(Some(Blocker::new(enablement, "it disables Mosaic's extension in this folder")));
        }
        Ok(hooks_switched_off(config_dir)?.map(|path| Blocker::new(path, HOOKS_OFF)))
    }

    fn copies(&self, config_dir: &ConfigDir, payload: &Payload) -> Option<(String, String)> {
        let read = config_dir.text(&config_dir.dir.join(EXTENSION).join(CONTRACT)).ok().flatten();
        Some((read.unwrap_or_default(), payload.literal_copy()))
    }
}

/// The settings file that keeps the guard's hook from running. The user's own comes first.
fn hooks_switched_off(config_dir: &ConfigDir) -> Result<Option<PathBuf>> {
    for path in [config_dir.dir.join(SETTINGS), config_dir.context.cwd.join(".gemini").join(SETTINGS)] {
        let config = &config_dir.json(&path)?["hooksConfig"];
        // Gemini CLI fills in variables first, so one could stand for anything.
        let disabled = strings(&config["disabled"]).any(|name| name == GUARD_HOOK || name.contains('$'));
        if disabled || !matches!(config["enabled"], Value::Null | Value::Bool(true)) {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// The last rule that fits the working folder decides; one that starts with `!` disables.
fn is_enabled(config_dir: &ConfigDir, enablement: &Value, name: &str) -> bool {
    let folder = format!("{}/", config_dir.context.cwd.display().to_string().trim_end_matches('/'));
    let rules = strings(&enablement[name]["overrides"]);
    !rules
        .filter(|rule| matches_stars(rule.trim_start_matches('!'), &folder))
        .last()
        .is_some_and(|rule| rule.starts_with('!'))
}

fn installed_extensions(config_dir: &ConfigDir) -> Result<Vec<String>> {
    let root = config_dir.dir.join("extensions");
    let name = |(folder, _): (String, _)| {
        // An extension that was installed as a link has no manifest here, and is named as its folder is.
        let has = |file| fs::exists(config_dir.fs, &root.join(&folder).join(file)).unwrap_or(false);
        let manifest = config_dir.json(&root.join(&folder).join(MANIFEST)).unwrap_or_default();
        manifest["name"]
            .as_str()
            .map(str::to_owned)
            .or(has(".gemini-extension-install.json").then_some(folder.clone()))
    };
    Ok(fs::list_if_present(config_dir.fs, &root)?.into_iter().filter_map(name).collect())
}
