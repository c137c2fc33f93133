//! Codex: a launch passes everything as `-c` options. A link is a block in the global `AGENTS.md`, hooks in
//! `hooks.json`, and in `config.toml` their trust and the MCP servers.
//!
//! Where neither `-c` nor the block can hold the contract, a start hook sends it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::assets::{self, RoleTerms};
use super::config::{CONFIG, CodexConfig, DEVELOPER_INSTRUCTIONS, OVERRIDE_OPTION, key_of};
use super::hooks::{self, HOOKS_FILE, Hook};
use super::instructions::{is_shadowed, linked_block};
use super::servers::SERVERS;
use super::switches::{HOOKS_REFUSED, MANAGED_HOOKS_ONLY, MANAGED_INSTRUCTIONS};
use super::{INSTRUCTIONS, access};
use crate::base::fs;
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::driver::calls::HookEvent;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::routes::{Launch, Link, LinkContent, Payload, ReadCopy, Routes};
use crate::harness::edit::json;
use crate::harness::edit::toml::{TomlEntry, inline};
use crate::{Code, Error, Result};

const SKIP_APPROVALS: &str = "--dangerously-bypass-approvals-and-sandbox";
const REMOTE_OPTIONS: [&str; 2] = ["--cloud", "--remote"];

/// The most that Linux takes in one argument.
const ARGUMENT_BYTES: usize = 128 * 1024 - 1;

pub(super) struct CodexRoutes;

impl Routes for CodexRoutes {
    fn own_paths(&self) -> &'static [&'static str] {
        &[]
    }

    fn guard_files(&self) -> &'static [&'static str] {
        &[HOOKS_FILE, CONFIG, super::SHADOW]
    }

    fn host_file(&self) -> Option<&'static str> {
        Some(INSTRUCTIONS)
    }

    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        if let Some(option) = REMOTE_OPTIONS.into_iter().find(|option| launch.args.has(&[option])) {
            launch.route("none", "Codex refuses local settings for a session that runs elsewhere");
            launch.elsewhere(option);
            return Ok(());
        }
        let config = CodexConfig::read(config_dir, &launch.args)?;
        let mut hooks = vec![Hook::guard(&launch.calls)];
        hooks.extend((!access::is_read_only_by_choice(&config)).then(|| Hook::approval(&launch.calls)));
        let block = linked_block(config_dir).filter(|_| !is_shadowed(config_dir));
        if let Some(other) = block.as_deref().and_then(Payload::origin_of)
            && other != payload.origin
            && !launch.linked
        {
            let message = format!("this holds the contract of another home, {other}, so Codex would get two");
            let hint = "run `mosaic link codex --take-over`, or give this home a CODEX_HOME of its own";
            return Err(Error::new(Code::AlreadyExists, message)
                .at(config_dir.dir.join(INSTRUCTIONS))
                .hint(hint));
        }
        hooks.extend(payload.has_scoped_instructions.then(|| Hook::scoped(&launch.calls)));
        let has_current_block = block == Some(payload.linked_copy());
        if has_current_block && payload.scoped.is_empty() {
            launch.route("the link", "its block in AGENTS.md is current and nothing hides it");
        } else if has_current_block && hooks_can_run(launch) {
            launch.route("the link and start hooks", "its block in AGENTS.md lacks only the scoped packs");
            hooks.extend([Hook::start(&launch.calls, HookEvent::Refresh), Hook::subagent(&launch.calls)]);
        } else {
            hooks.extend(deliver(&config, payload, launch)?);
        }
        let needs_law = !has_current_block && !hooks.iter().any(|hook| hook.event == "SubagentStart");
        assets::launch(
            config_dir,
            &config,
            payload,
            RoleTerms { needs_law, is_guarded: hooks_can_run(launch) },
            launch,
        )?;
        if hooks_can_run(launch) {
            let table = hooks::for_launch(config_dir, &mut launch.args, hooks);
            // The flag outranks a project that switches the feature off.
            launch.args.add(["--enable", "hooks", "-c", &format!("hooks={}", inline(&table)?)]);
        }
        for (name, server) in SERVERS.entries(payload, launch) {
            if config.get(&["mcp_servers", &name]).is_none() {
                launch.args.add(["-c", &format!("mcp_servers.{name}={}", inline(&server)?)]);
            }
        }
        // Codex refuses the flag beside the user's own choice of approvals.
        if launch.yolo && !launch.args.has(&[SKIP_APPROVALS, "--yolo", "-a", "--ask-for-approval"]) {
            launch.args.add([SKIP_APPROVALS]);
        }
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        let instructions = config_dir.dir.join(INSTRUCTIONS);
        let mut hooks = vec![Hook::guard(&link.calls), Hook::approval(&link.calls)];
        let reason_for_hook = match link.other_reader {
            Some(other) => Some(format!(
                "{} reads this file too, so Codex's contract stays out of it and a start hook sends it",
                other.facts()?.title
            )),
            None => (!link.allow_git && fs::is_in_work_tree(config_dir.fs, &instructions)?).then(|| {
                "this file is in a git work tree, so your personal text stays out of it and a start hook sends \
                 the contract; to write it there, run `mosaic link codex --allow-git`"
                    .to_owned()
            }),
        };
        if let Some(message) = reason_for_hook {
            hooks.extend([Hook::start(&link.calls, HookEvent::Contract), Hook::subagent(&link.calls)]);
            link.notices.push(Notice::new(NoticeCode::Delivery, message).at(instructions));
        } else {
            if is_open_to_others(config_dir, &instructions)? {
                let shown = config_dir.context.display(&instructions);
                let message =
                    format!("{shown} holds your profile, and other users can read it; `chmod 600` it");
                link.notices.push(Notice::new(NoticeCode::Review, message).at(&instructions));
            }
            link.place(instructions, LinkContent::Block(payload.linked_copy()));
            hooks.push(Hook::start(&link.calls, HookEvent::Refresh));
            hooks.extend((!payload.scoped.is_empty()).then(|| Hook::subagent(&link.calls)));
        }

        hooks.extend(payload.has_scoped_instructions.then(|| Hook::scoped(&link.calls)));
        assets::link(config_dir, payload, link)?;
        let mut entries = hooks::trust_entries(config_dir, &hooks)?;
        entries.extend(SERVERS.entries(payload, link).into_iter().map(|(name, value)| TomlEntry {
            key: vec!["mcp_servers".into(), name],
            value,
            yields: true,
        }));
        // Trust comes first: Codex stops to ask about a hook that has none.
        link.place(config_dir.dir.join(CONFIG), LinkContent::Entries(entries));
        let handlers = hooks.into_iter().map(|hook| (hook.event, hook.handler)).collect();
        link.place(config_dir.dir.join(HOOKS_FILE), LinkContent::Hooks(handlers));
        Ok(())
    }

    fn copy_read_at_start(&self, config_dir: &ConfigDir, payload: &Payload) -> Option<ReadCopy> {
        (!is_shadowed(config_dir)).then(|| ReadCopy {
            read: linked_block(config_dir).unwrap_or_default(),
            current: payload.linked_copy(),
        })
    }

    fn leftovers(&self, dir: &Path) -> String {
        format!(
            "the hooks that say mosaic-hook in {}, the lines marked mosaic link in {CONFIG} and the block in {INSTRUCTIONS}",
            dir.join(HOOKS_FILE).display()
        )
    }

    fn launch_leftovers(&self, config_dir: &ConfigDir) -> Vec<(PathBuf, PathBuf)> {
        assets::cached_plugins(config_dir)
    }

    fn unlink_notice(&self, config_dir: &ConfigDir) -> Option<Notice> {
        let path = config_dir.dir.join(HOOKS_FILE);
        let file = config_dir.json(&path).ok()?;
        let followed =
            |(event, group, _): &(String, usize, usize)| !file["hooks"][event][group + 1].is_null();
        let message = "Codex trusts a hook by its position, and those you added after Mosaic's have moved up; \
                       start `codex` and review them again";
        json::marked_handlers(&file)
            .iter()
            .any(followed)
            .then(|| Notice::new(NoticeCode::Review, message).at(path))
    }
}

fn hooks_can_run(launch: &Launch) -> bool {
    !launch.meets(&HOOKS_REFUSED) && !launch.meets(&MANAGED_HOOKS_ONLY)
}

/// Puts the contract ahead of the user's developer instructions where it can, and returns the hooks it needs.
fn deliver(config: &CodexConfig, payload: &Payload, launch: &mut Launch) -> Result<Vec<Hook>> {
    let own = config.get(&[DEVELOPER_INSTRUCTIONS]).and_then(Value::as_str);
    let text = own.map_or_else(|| payload.contract.clone(), |own| format!("{}\n{own}", payload.contract));
    let option = format!("{DEVELOPER_INSTRUCTIONS}={}", inline(&json!(text))?);
    // Whether a project's value counts is for Codex to judge, and `-c` would replace it.
    let has_rival = || launch.meets(&MANAGED_INSTRUCTIONS) || config.project_may_set(DEVELOPER_INSTRUCTIONS);
    let prefers_option = !hooks_can_run(launch) || !has_rival();

    if option.len() <= ARGUMENT_BYTES && prefers_option {
        launch.route(
            "developer instructions",
            "no current link delivers, and the contract fits in an argument",
        );
        launch.args.take(&OVERRIDE_OPTION, |value| key_of(value) == [DEVELOPER_INSTRUCTIONS]);
        launch.args.add(["-c", &option]);
        // A resumed conversation keeps the developer instructions that it began with.
        Ok(vec![Hook::start(&launch.calls, HookEvent::Contract).only_on("resume|fork")])
    } else if !hooks_can_run(launch) {
        Err(Error::new(
            Code::TooLarge,
            "the contract is too large for an argument, and Codex's hooks are off",
        )
        .hint("switch Codex's `hooks` feature on, or run `mosaic link codex`"))
    } else {
        let because = if prefers_option {
            "the contract is too large for an argument"
        } else {
            "the project or an administrator has developer instructions too"
        };
        launch.route("start hooks", because);
        Ok(vec![Hook::start(&launch.calls, HookEvent::Contract), Hook::subagent(&launch.calls)])
    }
}

/// Whether anyone may read a file, and pass through each folder on the way to it.
fn is_open_to_others(config_dir: &ConfigDir, path: &Path) -> Result<bool> {
    let real = fs::resolve(config_dir.fs, path)?;
    let allows =
        |path: &Path, bit| matches!(config_dir.fs.stat(path), Ok(Some(stat)) if stat.mode & bit != 0);
    Ok(allows(&real, 0o004) && real.ancestors().skip(1).all(|folder| allows(folder, 0o001)))
}
