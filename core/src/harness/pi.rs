//! Pi: one extension carries the contract, the guard and the MCP servers.
//!
//! `--append-system-prompt` would hide the user's `APPEND_SYSTEM.md`; an extension hides nothing.

use std::path::PathBuf;

use serde_json::json;

use super::driver::{matches_stars, strings};
use super::plugin::Plugin;
use super::survey::{InstructionScope, PROJECT_FILE, Survey};
use super::{Blocker, ConfigDir, Driver, Facts, Launch, Link, Payload};
use crate::Result;
use crate::base::context::Context;

const EXTENSION: &str = "extensions/mosaic.js";
/// In each folder, the first that is there.
const INSTRUCTIONS: [&str; 3] = ["AGENTS.override.md", PROJECT_FILE, "CLAUDE.md"];
const SETTINGS: &str = "settings.json";

/// With an option ahead of it, Pi would send one of these to the model as a prompt.
const SUBCOMMANDS: [&str; 8] = ["auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"];

pub(super) struct Pi;

impl Driver for Pi {
    fn facts(&self) -> Facts {
        Facts {
            title: "Pi",
            program: "pi",
            package: "@earendil-works/pi-coding-agent",
            tested_version: "1.10.0",
        }
    }

    fn config_dir(&self, context: &Context) -> Result<PathBuf> {
        context.path_var("PI_CODING_AGENT_DIR").map_or_else(|| Ok(context.user_home()?.join(".pi/agent")), Ok)
    }

    fn own_paths(&self) -> &'static [&'static str] {
        &[EXTENSION]
    }

    fn switches(&self) -> &'static [&'static str] {
        &[SETTINGS]
    }

    /// Pi has no permission prompts, so `yolo` adds nothing.
    fn launch(&self, _: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        if !launch.args.leading_word(&["--agent-dir"]).is_some_and(|word| SUBCOMMANDS.contains(&word)) {
            let (extension, _) = plugin(payload).launch(payload, launch);
            launch.args.add(["-e", &extension]);
        }
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        plugin(payload).link(config_dir.dir.join(EXTENSION), payload, link);
        Ok(())
    }

    fn survey(&self, config_dir: &ConfigDir, survey: &mut Survey) {
        survey.read_first(InstructionScope::Global, INSTRUCTIONS.map(|name| config_dir.dir.join(name)));
        survey.read(InstructionScope::Global, &config_dir.dir.join("APPEND_SYSTEM.md"));
        for folder in survey.all_folders() {
            survey.read_first(InstructionScope::Project, INSTRUCTIONS.map(|name| folder.join(name)));
        }
    }

    fn blocker(&self, config_dir: &ConfigDir) -> Result<Option<Blocker>> {
        let (path, absolute) =
            (config_dir.dir.join(SETTINGS), config_dir.dir.join(EXTENSION).display().to_string());
        let settings = config_dir.json(&path)?;
        let listed = |sign: char| {
            let mut patterns = strings(&settings["extensions"]).filter_map(|entry| entry.strip_prefix(sign));
            patterns.any(|pattern| {
                ["mosaic.js", EXTENSION, &absolute]
                    .iter()
                    .any(|name| matches_stars(pattern.trim_start_matches("./"), name))
            })
        };
        let excluded = listed('-') || (listed('!') && !listed('+'));
        Ok(excluded.then(|| Blocker::new(path, "its `extensions` setting leaves out Mosaic's extension")))
    }
}

fn plugin(payload: &Payload) -> Plugin {
    // Pi declares a server's tools to the model only when they are exposed directly.
    let servers = payload.servers.iter().map(|(name, server)| {
        (name, json!({ "args": server.args, "command": server.command, "env": server.env, "exposure": "direct" }))
    });
    Plugin { source: include_str!("plugin/pi.js"), servers: servers.collect() }
}
