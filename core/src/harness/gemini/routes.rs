//! Gemini CLI: one extension carries the contract, the guard and the MCP servers.
//!
//! It takes neither hooks nor servers for a single launch, so a launch needs the link, and only sees to it
//! that the extension loads.

use serde_json::json;

use super::assets::ASSETS;
use super::{GUARD_HOOK, SETTINGS, TITLE, access};
use crate::Result;
use crate::harness::Harness;
use crate::harness::driver::calls::{HookEvent, TIMEOUT_SECONDS};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::extension::{self, ENABLEMENT, ExtensionFormat};
use crate::harness::driver::routes::{Launch, Link, LinkContent, Payload, ReadCopy, Routes, pretty};

const EXTENSION: ExtensionFormat = ExtensionFormat {
    harness: Harness::Gemini,
    title: TITLE,
    manifest: "gemini-extension.json",
    install_record: ".gemini-extension-install.json",
};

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

pub(super) struct GeminiRoutes;

impl Routes for GeminiRoutes {
    fn own_paths(&self) -> &'static [&'static str] {
        &[extension::FOLDER, access::POLICY]
    }

    fn guard_files(&self) -> &'static [&'static str] {
        &[SETTINGS, ENABLEMENT]
    }

    fn launch_needs_link(&self) -> bool {
        true
    }

    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        if launch.args.leading_word(&[]).is_some_and(|word| PLAIN_WORDS.contains(&word)) {
            launch.pass_through();
            return Ok(());
        }
        EXTENSION.require_link(config_dir, launch)?;
        let options = EXTENSION.loading_options(config_dir, &mut launch.args)?;
        launch.args.add(options);
        access::include_memory(config_dir, &payload.grant, launch);
        launch.args.add(extension::yolo_option(launch));
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        let hook = |name: &str, command: String| {
            let timeout = TIMEOUT_SECONDS * 1000;
            json!([{ "hooks": [{ "command": command, "name": name, "timeout": timeout, "type": "command" }] }])
        };
        let mut hooks = json!({
            "BeforeTool": hook(GUARD_HOOK, link.calls.guard_line()),
            "SessionStart": hook("mosaic-refresh", link.calls.hook_line(HookEvent::Refresh)),
        });
        if payload.has_scoped_instructions {
            hooks["AfterTool"] = hook("mosaic-instructions", link.calls.scoped_line());
        }
        let folder = config_dir.dir.join(extension::FOLDER);
        let manifest = super::servers::link(extension::manifest(), &folder, payload, link);
        extension::place_contract(config_dir, payload, link);
        let mut shipment = ASSETS.ship(config_dir, payload, true);
        access::link(&payload.grant, &mut shipment, link);
        EXTENSION.place(shipment, hooks, LinkContent::File(pretty(&manifest)), link);
        Ok(())
    }

    fn copy_read_at_start(&self, config_dir: &ConfigDir, payload: &Payload) -> Option<ReadCopy> {
        Some(extension::copy_read_at_start(config_dir, payload))
    }
}
