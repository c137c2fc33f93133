//! Pi: one extension carries the contract, the guard and the MCP servers.
//!
//! `--append-system-prompt` would hide the user's `APPEND_SYSTEM.md`; an extension hides nothing.

use super::{EXTENSION, SETTINGS};
use crate::Result;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::plugin::Plugin;
use crate::harness::driver::routes::{Launch, Link, Payload, Routes};

/// With an option ahead of it, Pi would send one of these to the model as a prompt.
const SUBCOMMANDS: [&str; 8] = ["auth", "config", "install", "list", "mcp", "remove", "uninstall", "update"];

pub(super) static SCRIPT: Plugin = Plugin {
    source: include_str!("plugin.js"),
    file_name: "mosaic.js",
    servers: &super::servers::SERVERS,
    access: None,
    assets: &super::assets::ASSETS,
};

pub(super) struct PiRoutes;

impl Routes for PiRoutes {
    fn own_paths(&self) -> &'static [&'static str] {
        &[EXTENSION]
    }

    fn guard_files(&self) -> &'static [&'static str] {
        &[SETTINGS]
    }

    /// Pi has no permission prompts, so `yolo` adds nothing.
    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        if launch.args.leading_word(&["--agent-dir"]).is_some_and(|word| SUBCOMMANDS.contains(&word)) {
            launch.pass_through();
        } else {
            launch.route("an extension", "an appended prompt would hide the user's APPEND_SYSTEM.md");
            let (folder, _) = SCRIPT.launch(config_dir, payload, launch);
            launch.args.add(["-e", &folder.join(SCRIPT.file_name).display().to_string()]);
        }
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        SCRIPT.link(config_dir.dir.join(EXTENSION), config_dir, payload, link);
        Ok(())
    }
}
