//! Copilot CLI: the contract is an instruction file, and hooks carry the guard. A launch names a folder of instructions
//! and a plugin. A link puts both beside the user's own.
//!
//! Copilot CLI takes everything from both routes, so a launch adds only what the link lacks.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::hooks::HookList;
use super::protocol::CopilotProtocol;
use super::switches::{MANAGED_HOOKS_ONLY, NO_INSTRUCTIONS, PLUGINS_ONLY};
use super::{CONTRACT, HOOKS, SETTINGS, access, assets, servers};
use crate::harness::driver::calls::{HookEvent, shell_line};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::protocol::HookProtocol;
use crate::harness::driver::routes::{FileSink, Launch, Link, Payload, ReadCopy, Routes, pretty};
use crate::harness::driver::tree::FileTree;
use crate::harness::edit::json;
use crate::{Code, Error, Result};

const HOOKS_FILE: &str = "hooks.json";
const FOLDERS_VARIABLE: &str = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";

/// These start no conversation.
const PLAIN_SUBCOMMANDS: [&str; 16] = [
    "app",
    "completion",
    "config",
    "help",
    "instruction",
    "login",
    "lsp",
    "mcp",
    "memories",
    "plugin",
    "plugins",
    "sandbox",
    "sessions",
    "skill",
    "update",
    "version",
];

pub(super) struct CopilotRoutes;

impl Routes for CopilotRoutes {
    fn own_paths(&self) -> &'static [&'static str] {
        &[CONTRACT, HOOKS]
    }

    /// Another hook could rewrite a call after the guard has judged it.
    fn guard_files(&self) -> &'static [&'static str] {
        &[SETTINGS, "hooks"]
    }

    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        if launch.args.leading_word(&[]).is_some_and(|word| PLAIN_SUBCOMMANDS.contains(&word)) {
            launch.pass_through();
            return Ok(());
        }
        let chosen = launch.args.values(&["--config-dir"]).pop().map(|dir| config_dir.context.cwd.join(dir));
        let in_use = ConfigDir { dir: chosen.unwrap_or_else(|| config_dir.dir.clone()), ..*config_dir };
        let link_serves = launch.linked && in_use.dir == config_dir.dir && !launch.meets(&PLUGINS_ONLY);

        let mut plugin = FileTree::default();
        let hooks = deliver(&in_use, payload, link_serves && has_linked_guard(&in_use), launch)?;
        hooks.into_file().into_iter().for_each(|text| plugin.add_file(format!("hooks/{HOOKS_FILE}"), text));
        assets::launch(&in_use, payload, link_serves, &mut plugin, launch);
        if !plugin.is_empty() {
            plugin.add_file("plugin.json", pretty(&json!({ "name": "mosaic" })));
            let option = format!("--plugin-dir={}", launch.keep_tree(plugin).display());
            launch.args.add([option]);
        }
        servers::launch(&in_use, payload, launch);
        access::allow_notes(config_dir, &payload.grant, launch);
        if launch.args.has(&["--connect"]) {
            launch.elsewhere("--connect");
        }
        if launch.yolo && !launch.args.has(&["--yolo", "--allow-all"]) {
            launch.args.add(["--yolo"]);
        }
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        link.place_contract(config_dir.dir.join(CONTRACT), payload.linked_copy());
        assets::link(config_dir, payload, link);
        servers::link(config_dir, payload, link);
        let mut hooks = HookList::basic(&link.calls, payload);
        hooks.complete_linked_copy(&link.calls);
        let files = hooks.into_file().map(|text| (HOOKS_FILE, text));
        link.place_files(&config_dir.dir.join(HOOKS), Vec::from_iter(files));
        Ok(())
    }

    fn copy_read_at_start(&self, config_dir: &ConfigDir, payload: &Payload) -> Option<ReadCopy> {
        Some(ReadCopy { read: linked_copy(config_dir).unwrap_or_default(), current: payload.linked_copy() })
    }
}

fn linked_copy(config_dir: &ConfigDir) -> Option<String> {
    config_dir.text(&config_dir.dir.join(CONTRACT)).ok().flatten()
}

/// The launch has just refreshed the link, but the folder may be one that cannot be written.
fn has_linked_guard(config_dir: &ConfigDir) -> bool {
    let file = config_dir.json(&config_dir.dir.join(HOOKS).join(HOOKS_FILE)).unwrap_or_default();
    json::is_marked(&file["hooks"]["PreToolUse"][0]) && file["disableAllHooks"] != true
}

/// Sees to one copy of the contract, and returns the hooks that the launch has to bring.
fn deliver(
    config_dir: &ConfigDir,
    payload: &Payload,
    has_linked_hooks: bool,
    launch: &mut Launch,
) -> Result<HookList> {
    let copy = linked_copy(config_dir);
    if let Some(other) = copy.as_deref().and_then(Payload::origin_of)
        && other != payload.origin
        && !launch.linked
    {
        let message =
            format!("this holds the contract of another home, {other}, so Copilot CLI would get two");
        let hint = "run `mosaic link copilot --take-over`, or give this home a COPILOT_HOME of its own";
        return Err(Error::new(Code::AlreadyExists, message).at(config_dir.dir.join(CONTRACT)).hint(hint));
    }
    let mut hooks =
        if has_linked_hooks { HookList::default() } else { HookList::basic(&launch.calls, payload) };
    let reads_files = !launch.meets(&NO_INSTRUCTIONS);
    if has_linked_hooks || copy.is_some() {
        // Where the linked copy is missing, the link's start hook sends all of it.
        launch.route("the link", "Copilot CLI reads it in any case");
        if !has_linked_hooks {
            hooks.complete_linked_copy(&launch.calls);
        }
        // A subagent reads the linked copy even then.
        if copy.is_some() && !reads_files {
            hooks.add_for_session(printing(payload.linked_contract(), launch)?);
        }
    } else if reads_files && !launch.root.to_string_lossy().contains(',') {
        // The variable is a list with no escape for its comma.
        launch.route("a folder of instructions", "no link delivers");
        let folder = launch.keep_folder(vec![("mosaic.instructions.md", payload.contract.clone())]);
        let folders = instruction_folders(config_dir, &launch.root, folder);
        launch.env.insert(FOLDERS_VARIABLE.to_owned(), folders);
    } else {
        launch.route("start hooks", "no instruction file can carry the contract");
        let command = printing(&payload.contract, launch)?;
        hooks.add_for_session(command.clone());
        hooks.add_for_reading_subagent(command);
    }
    Ok(hooks)
}

/// Keeps the user's folders, but not that of a launch in whose shell this one runs.
fn instruction_folders(config_dir: &ConfigDir, launch_root: &Path, own: PathBuf) -> String {
    let given = config_dir.context.var(FOLDERS_VARIABLE).unwrap_or_default().split(',');
    let users = given.filter(|folder| !folder.is_empty() && !Path::new(folder).starts_with(launch_root));
    users.chain([&*own.to_string_lossy()]).collect::<Vec<_>>().join(",")
}

/// Returns the command of a hook that sends the contract.
fn printing(contract: &str, launch: &mut Launch) -> Result<String> {
    if launch.meets(&MANAGED_HOOKS_ONLY) {
        let message =
            "no instruction file can carry the contract, and an administrator has switched hooks off";
        let hint = "leave out `--no-custom-instructions`, or run `mosaic link copilot`";
        return Err(Error::new(Code::InvalidValue, message).hint(hint));
    }
    let file = launch.keep("contract.json", CopilotProtocol.start_output(HookEvent::Contract, contract, ""));
    Ok(shell_line(&["cat", &file.to_string_lossy()]))
}
