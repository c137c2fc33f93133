//! Pi: one extension carries the contract, the guard and the MCP servers.
//!
//! `--append-system-prompt` would hide the user's `APPEND_SYSTEM.md`; an extension hides nothing.

use std::path::PathBuf;

use serde_json::json;

use super::adapter::{fits, strings};
use super::plugin::Plugin;
use super::survey::{PROJECT_FILE, Scope, Survey};
use super::{Adapter, Facts, Launch, Link, Obstacle, Payload, Site};
use crate::Result;
use crate::context::Context;

const EXTENSION: &str = "extensions/mosaic.js";
/// In each folder, the first that is there.
const INSTRUCTIONS: [&str; 3] = ["AGENTS.override.md", PROJECT_FILE, "CLAUDE.md"];
const SETTINGS: &str = "settings.json";

/// With an option ahead of it, Pi would send one of these to the model as a prompt.
const SUBCOMMANDS: [&str; 8] = ["auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"];

pub(super) struct Pi;

impl Adapter for Pi {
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
    fn launch(&self, _: &Site, payload: &Payload, launch: &mut Launch) -> Result<()> {
        if !launch.args.leading_word(&["--agent-dir"]).is_some_and(|word| SUBCOMMANDS.contains(&word)) {
            let (extension, _) = plugin(payload).launch(payload, launch);
            launch.args.add(["-e", &extension]);
        }
        Ok(())
    }

    fn link(&self, site: &Site, payload: &Payload, link: &mut Link) -> Result<()> {
        plugin(payload).link(site.dir.join(EXTENSION), payload, link);
        Ok(())
    }

    fn survey(&self, site: &Site, survey: &mut Survey) {
        survey.read_first(Scope::Global, INSTRUCTIONS.map(|name| site.dir.join(name)));
        survey.read(Scope::Global, &site.dir.join("APPEND_SYSTEM.md"));
        for folder in survey.all_folders() {
            survey.read_first(Scope::Project, INSTRUCTIONS.map(|name| folder.join(name)));
        }
    }

    fn obstacle(&self, site: &Site) -> Result<Option<Obstacle>> {
        let (path, absolute) = (site.dir.join(SETTINGS), site.dir.join(EXTENSION).display().to_string());
        let settings = site.json(&path)?;
        let listed = |sign: char| {
            let mut patterns = strings(&settings["extensions"]).filter_map(|entry| entry.strip_prefix(sign));
            patterns.any(|pattern| {
                ["mosaic.js", EXTENSION, &absolute]
                    .iter()
                    .any(|name| fits(pattern.trim_start_matches("./"), name))
            })
        };
        let excluded = listed('-') || (listed('!') && !listed('+'));
        Ok(excluded.then(|| Obstacle::new(path, "its `extensions` setting leaves out Mosaic's extension")))
    }
}

fn plugin(payload: &Payload) -> Plugin {
    // Pi declares a server's tools to the model only when they are exposed directly.
    let servers = payload.servers.iter().map(|(name, server)| {
        (name, json!({ "args": server.args, "command": server.command, "env": server.env, "exposure": "direct" }))
    });
    Plugin { source: include_str!("plugin/pi.js"), servers: servers.collect() }
}
