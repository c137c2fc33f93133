//! Gemini CLI: one extension carries the contract, the guard and the MCP servers.
//!
//! It takes neither hooks nor servers for a single launch, so a launch needs the link, and only sees to it
//! that the extension loads.

use serde_json::json;

use super::assets::ASSETS;
use super::switches::is_enabled;
use super::{ENABLEMENT, GUARD_HOOK, SETTINGS, access};
use crate::base::fs;
use crate::harness::driver::calls::{HookEvent, TIMEOUT_SECONDS};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::routes::{Launch, Link, Payload, ReadCopy, Routes, pretty};
use crate::{Code, Error, Result};

const NAME: &str = "mosaic";
const EXTENSION: &str = "extensions/mosaic";
const CONTRACT: &str = "CONTRACT.md";
const MANIFEST: &str = "gemini-extension.json";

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
        &[EXTENSION, access::POLICY]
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
        if !launch.linked || !fs::exists(config_dir.fs, &config_dir.dir.join(EXTENSION).join(MANIFEST))? {
            let message = "Gemini CLI takes the contract and the guard only from an installed extension";
            return Err(Error::new(Code::LinkRequired, message).hint("run `mosaic link gemini` once"));
        }
        launch.route("the linked extension", "Gemini CLI takes neither hooks nor servers for one launch");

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
        access::include_memory(config_dir, &payload.grant, launch);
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
        let mut hooks = json!({ "hooks": {
            "BeforeTool": hook(GUARD_HOOK, link.calls.guard_line()),
            "SessionStart": hook("mosaic-refresh", link.calls.hook_line(HookEvent::Refresh)),
        }});
        if payload.has_scoped_instructions {
            hooks["hooks"]["AfterTool"] = hook("mosaic-instructions", link.calls.scoped_line());
        }
        let manifest = json!({
            "contextFileName": CONTRACT,
            "name": NAME,
            "version": "1.0.0",
        });
        let folder = config_dir.dir.join(EXTENSION);
        let manifest = super::servers::link(manifest, &folder, payload, link);
        link.place_contract(folder.join(CONTRACT), payload.literal_copy());
        let mut shipment = ASSETS.ship(config_dir, payload, true);
        access::link(&payload.grant, &mut shipment, link);
        for (name, tree) in
            [("agents", shipment.agents), ("commands", shipment.commands), ("skills", shipment.skills)]
        {
            link.place_tree(folder.join(name), name, tree);
        }
        link.place_files(&folder, vec![("hooks/hooks.json", pretty(&hooks)), (MANIFEST, pretty(&manifest))]);
        Ok(())
    }

    fn copy_read_at_start(&self, config_dir: &ConfigDir, payload: &Payload) -> Option<ReadCopy> {
        let read = config_dir.text(&config_dir.dir.join(EXTENSION).join(CONTRACT)).ok().flatten();
        Some(ReadCopy { read: read.unwrap_or_default(), current: payload.literal_copy() })
    }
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
