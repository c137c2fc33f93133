//! Pi: one extension carries the contract, the guard and the MCP servers.
//!
//! `--append-system-prompt` would hide the user's `APPEND_SYSTEM.md`; an extension hides nothing.

use serde_json::json;

use super::{EXTENSION, SETTINGS};
use crate::Result;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::plugin::Plugin;
use crate::harness::driver::routes::{Launch, Link, Payload, Routes};

/// With an option ahead of it, Pi would send one of these to the model as a prompt.
const SUBCOMMANDS: [&str; 8] = ["auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"];

pub(super) struct PiRoutes;

impl Routes for PiRoutes {
    fn own_paths(&self) -> &'static [&'static str] {
        &[EXTENSION]
    }

    fn guard_files(&self) -> &'static [&'static str] {
        &[SETTINGS]
    }

    /// Pi has no permission prompts, so `yolo` adds nothing.
    fn launch(&self, _: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        if launch.args.leading_word(&["--agent-dir"]).is_some_and(|word| SUBCOMMANDS.contains(&word)) {
            launch.route("none", "this subcommand starts no conversation");
        } else {
            launch.route("an extension", "an appended prompt would hide the user's APPEND_SYSTEM.md");
            let (extension, _) = plugin(payload).launch(payload, launch);
            launch.args.add(["-e", &extension]);
        }
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        plugin(payload).link(config_dir.dir.join(EXTENSION), payload, link);
        Ok(())
    }
}

fn plugin(payload: &Payload) -> Plugin {
    // Pi declares a server's tools to the model only when they are exposed directly.
    let servers = payload.servers.iter().map(|(name, server)| {
        (name, json!({ "args": server.args, "command": server.command, "env": server.env, "exposure": "direct" }))
    });
    Plugin { source: include_str!("plugin.js"), servers: servers.collect() }
}
