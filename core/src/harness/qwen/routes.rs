//! Qwen Code: one extension carries the contract, the guard and the MCP servers.
//!
//! No other route reaches subagents whatever a project's settings say, so a launch needs the link.

use serde_json::{Value, json};

use super::assets::ASSETS;
use super::switches::MODE_VARIABLES;
use super::{SETTINGS, TITLE, access, servers};
use crate::Result;
use crate::harness::Harness;
use crate::harness::driver::access::APPROVAL_EVENT;
use crate::harness::driver::calls::{Calls, HookEvent, TIMEOUT_SECONDS};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::extension::{self, ENABLEMENT, ExtensionFormat};
use crate::harness::driver::routes::{Launch, Link, Payload, ReadCopy, Routes};
use crate::harness::driver::switches::Hides;

const EXTENSION: ExtensionFormat = ExtensionFormat {
    harness: Harness::Qwen,
    title: TITLE,
    manifest: "qwen-extension.json",
    install_record: ".qwen-extension-install.json",
};

/// These start no conversation.
const PLAIN_SUBCOMMANDS: [&str; 9] =
    ["auth", "board", "extensions", "hook", "hooks", "mcp", "sandbox", "sessions", "update"];
/// These may hold conversations, but refuse a conversation's options.
const SERVING_SUBCOMMANDS: [&str; 3] = ["channel", "review", "serve"];
/// The value of one of these may look like a subcommand.
const VALUED_OPTIONS: [&str; 14] = [
    "--append-system-prompt",
    "--extensions",
    "--model",
    "--output-style",
    "--prompt",
    "--prompt-interactive",
    "--resume",
    "--system-prompt",
    "--worktree",
    "-e",
    "-i",
    "-m",
    "-p",
    "-r",
];

pub(super) struct QwenRoutes;

impl Routes for QwenRoutes {
    fn own_paths(&self) -> &'static [&'static str] {
        &[extension::FOLDER]
    }

    /// Qwen Code keeps each extension's state in its store, and takes variables from `.env`.
    fn guard_files(&self) -> &'static [&'static str] {
        &[SETTINGS, ENABLEMENT, "extension-store", ".env"]
    }

    fn launch_needs_link(&self) -> bool {
        true
    }

    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        let is_among = |words: &[&str]| {
            launch.args.first_word(&VALUED_OPTIONS).is_some_and(|word| words.contains(&word))
        };
        let takes_options = !is_among(&SERVING_SUBCOMMANDS);
        if is_among(&PLAIN_SUBCOMMANDS) || launch.args.has(&["--help", "--version", "-h", "-v"]) {
            launch.pass_through();
            return Ok(());
        }
        EXTENSION.require_link(config_dir, launch)?;
        let is_guarded = !launch.blockers.iter().any(|found| found.switch.launched.is_some_and(Hides::guard));
        // A project's `.env` or settings fill in only a variable that has no value yet.
        if !launch.blockers.iter().any(|found| found.switch.launched == Some(Hides::Both)) {
            launch.env.extend(MODE_VARIABLES.map(|name| (name.to_owned(), "0".to_owned())));
        }
        if takes_options {
            let mut options = EXTENSION.loading_options(config_dir, &mut launch.args)?;
            // Only the guard keeps these rules from following a link out of the grant.
            options.extend(is_guarded.then(|| access::reading_option(config_dir, &payload.grant)).flatten());
            // An option that takes a list would take the user's prompt too, unless another option follows it.
            options.extend((!options.is_empty()).then(|| "--list-extensions=false".to_owned()));
            launch.args.add(options);
            launch.args.add(extension::yolo_option(launch));
        }
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        extension::place_contract(config_dir, payload, link);
        let manifest = servers::manifest(payload, link);
        let hooks = hooks(&link.calls, payload);
        EXTENSION.place(ASSETS.ship(config_dir, payload, true), hooks, manifest, link);
        Ok(())
    }

    fn copy_read_at_start(&self, config_dir: &ConfigDir, payload: &Payload) -> Option<ReadCopy> {
        Some(extension::copy_read_at_start(config_dir, payload))
    }
}

fn hooks(calls: &Calls, payload: &Payload) -> Value {
    let hook = |name: &str, command: String| json!([{ "hooks": [{ "command": command, "name": name, "timeout": TIMEOUT_SECONDS, "type": "command" }] }]);
    let mut hooks = json!({
        APPROVAL_EVENT: hook("mosaic-access", calls.guard_line()),
        "PreToolUse": hook("mosaic-guard", calls.guard_line()),
        "SessionStart": hook("mosaic-refresh", calls.hook_line(HookEvent::Refresh)),
    });
    hooks[APPROVAL_EVENT][0]["matcher"] = access::APPROVED_TOOLS.into();
    // A compacted conversation has lost the scoped instructions that it was sent, so the hook hears of that too.
    if payload.has_scoped_instructions {
        for event in ["PostToolUse", "PreCompact"] {
            hooks[event] = hook("mosaic-instructions", calls.scoped_line());
        }
    }
    hooks
}
