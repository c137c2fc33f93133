//! Claude Code: a plugin carries the guard, the subagents' law and the MCP servers. The contract is
//! appended to the system prompt on a launch, and is a rules file on a link.
//!
//! A launch does not rely on the link, which many settings can hide. It excludes the linked rule, and its plugin
//! takes the place of the linked one, which has the same name, unless an administrator forbids that.

use semver::Version;
use serde_json::{Map, Value, json};

use super::assets::{self, HOOK_TEXT_BYTES};
use super::servers::SERVERS;
use super::settings::{SETTINGS_OPTION, given_settings, users_file};
use super::switches::{HOOKS_REFUSED, NO_SIDELOADING};
use super::{RULE, SETTINGS};
use crate::harness::driver::calls::{Calls, HookEvent, TIMEOUT_SECONDS, shell_line};
use crate::harness::driver::config_dir::{ConfigDir, strings};
use crate::harness::driver::protocol::{ExitStatusProtocol, HookProtocol};
use crate::harness::driver::routes::{FileSink, Launch, Link, Payload, Routes, pretty};
use crate::harness::driver::tree::FileTree;
use crate::{Code, Error, Result};

const PLUGIN: &str = "skills/mosaic";
const GUARD_SCRIPT: &str = "hooks/guard.sh";
const LINKED_PLUGIN_ID: &str = "mosaic@skills-dir";
const LAUNCHED_PLUGIN_ID: &str = "mosaic@inline";

/// These start no conversation here, and some are recognised only as the first argument.
const PLAIN_SUBCOMMANDS: [&str; 17] = [
    "accept-program",
    "attach",
    "auth",
    "auto-mode",
    "doctor",
    "gateway",
    "import",
    "install",
    "kill",
    "logs",
    "purge",
    "respawn",
    "rm",
    "setup-token",
    "stop",
    "update",
    "upgrade",
];

/// Earlier releases keep no snapshot of an appended prompt, and most of them refuse the option.
const SNAPSHOTS_SINCE: Version = Version::new(2, 1, 265);
const CLOUD_OPTIONS: [&str; 3] = ["--cloud", "--environment", "--remote"];

const RESUME_NOTE: &str = "The Mosaic contract in the system prompt is the current one. \
                           It supersedes any copy earlier in this conversation.";

pub(super) struct ClaudeRoutes;

impl Routes for ClaudeRoutes {
    fn own_paths(&self) -> &'static [&'static str] {
        &[RULE, PLUGIN]
    }

    fn guard_files(&self) -> &'static [&'static str] {
        &[SETTINGS]
    }

    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        match launch.args.leading_word(&[]) {
            Some(word) if PLAIN_SUBCOMMANDS.contains(&word) => {
                launch.pass_through();
                return Ok(());
            }
            Some("remote-control") if launch.linked => {
                launch.route("the link", "Remote Control takes no options for its sessions");
                return Ok(());
            }
            Some("remote-control") => {
                let message = "Remote Control takes no options for its sessions, so they get the contract only from a link";
                return Err(Error::new(Code::LinkRequired, message).hint("run `mosaic link claude` once"));
            }
            _ => {}
        }
        launch.route("an appended system prompt and a plugin", "settings can hide a link");
        // Claude Code keeps only the last of each of these two options, so the user's are merged into ours.
        let mut prompt = payload.contract.clone();
        if let Some(file) = launch.args.take(&["--append-system-prompt-file"], |_| true).pop() {
            prompt = format!("{prompt}\n{}", users_file(config_dir, &config_dir.context.cwd.join(file))?);
        }
        let mut settings = launch_settings(config_dir, launch)?;
        super::access::allow_reading(&mut settings, &payload.grant);

        let mut hooks = hooks(&launch.calls, self.subagent_parts(&payload.law).len());
        if launch.linked {
            // A conversation that began bare keeps the rule as it was then.
            let note = json!({ "command": shell_line(&["echo", RESUME_NOTE]), "type": "command" });
            hooks["SessionStart"] = json!([{ "hooks": [note], "matcher": "resume|fork" }]);
        }
        add_scoped_hooks(&mut hooks, &launch.calls, payload);
        add_instruction_hooks(&mut hooks, payload, launch);
        let servers = SERVERS.entries(payload, launch);
        let mut plugin = FileTree::of_files(plugin_files(&launch.calls, hooks, servers));
        assets::launch(config_dir, payload, &mut plugin, launch);
        let mut options = vec![("append-system-prompt-file", launch.keep("contract.md", prompt))];
        if !launch.meets(&NO_SIDELOADING) {
            options.push(("plugin-dir", launch.keep_tree(plugin)));
        }
        options.push(("settings", launch.keep(SETTINGS, pretty(&settings))));
        launch.args.add(options.iter().map(|(name, path)| format!("--{name}={}", path.display())));
        // With a snapshot, a resumed conversation would keep the contract that it began with.
        if launch.version.as_ref().is_none_or(|version| *version >= SNAPSHOTS_SINCE) {
            launch.args.add(["--system-prompt-snapshot=off"]);
        }
        if let Some(option) = CLOUD_OPTIONS.into_iter().find(|option| launch.args.has(&[option])) {
            launch.elsewhere(option);
        }
        if launch.yolo {
            launch.args.add(["--dangerously-skip-permissions"]);
        }
        Ok(())
    }

    /// Claude Code reads its rules once the start hook has ended, so the hook sends only the scoped packs.
    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        link.place_contract(config_dir.dir.join(RULE), payload.literal_copy());
        // The spare part serves a policy that grew by hand, after this session loaded its hooks.
        let mut hooks = hooks(&link.calls, self.subagent_parts(&payload.law).len() + 1);
        let refresh = link.calls.hook_line(HookEvent::Refresh);
        let later_parts = (2..=self.subagent_parts(&payload.scoped).len())
            .map(|number| format!("{refresh} --part {number}"));
        let handlers: Vec<_> = [refresh.clone()].into_iter().chain(later_parts).map(handler).collect();
        hooks["SessionStart"] = json!([{ "hooks": handlers }]);
        add_scoped_hooks(&mut hooks, &link.calls, payload);
        assets::link(config_dir, payload, &config_dir.dir.join(PLUGIN), link);
        let servers = SERVERS.entries(payload, link);
        let plugin = plugin_files(&link.calls, hooks, servers);
        link.place_files(&config_dir.dir.join(PLUGIN), plugin);
        Ok(())
    }

    fn subagent_parts(&self, law: &[String]) -> Vec<String> {
        hook_parts("Mosaic law", law)
    }
}

/// Keeps each layer in one part where it fits, and otherwise each line.
fn hook_parts(title: &str, layers: &[String]) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for layer in layers {
        let mut rest = layer.as_str();
        while !rest.is_empty() {
            let room = &rest[..rest.floor_char_boundary(HOOK_TEXT_BYTES)];
            let line_end = room.rfind('\n').filter(|_| room.len() < rest.len());
            let (chunk, after) = rest.split_at(line_end.map_or(room.len(), |end| end + 1));
            match parts.last_mut().filter(|part| part.len() + chunk.len() < HOOK_TEXT_BYTES) {
                Some(part) => part.extend(["\n", chunk]),
                None => parts.push(chunk.to_owned()),
            }
            rest = after;
        }
    }
    // The hooks run side by side, and their texts arrive in any order.
    let count = parts.len();
    for (index, part) in parts.iter_mut().enumerate().filter(|_| count > 1) {
        part.insert_str(0, &format!("{title}, part {} of {count}:\n", index + 1));
    }
    parts
}

/// No subagent gets an appended prompt, so a launch hands the user's instructions to those that would read a `CLAUDE.md`.
fn add_instruction_hooks(hooks: &mut Value, payload: &Payload, launch: &mut Launch) {
    for part in hook_parts("The user's instructions", &payload.instructions) {
        let output = ExitStatusProtocol.start_output(HookEvent::Subagent, &part, "");
        let file = launch.keep("instructions.json", output).display().to_string();
        let group =
            json!({ "hooks": [handler(shell_line(&["cat", &file]))], "matcher": "^(?!(Explore|Plan)$)" });
        hooks["SubagentStart"].as_array_mut().into_iter().for_each(|groups| groups.push(group.clone()));
    }
}

fn handler(command: String) -> Value {
    json!({ "command": command, "timeout": TIMEOUT_SECONDS, "type": "command" })
}

fn hooks(calls: &Calls, subagent_parts: usize) -> Value {
    // The hook is a list of arguments, since a project's CLAUDE_CODE_SHELL_PREFIX could swallow a command line. They name
    // a script, since Claude Code repeats them to the model with each denial.
    let guard = json!({
        "args": ["/bin/sh", format!("${{CLAUDE_PLUGIN_ROOT}}/{GUARD_SCRIPT}")],
        "command": "/usr/bin/env",
        "onFailure": "block",
        "timeout": TIMEOUT_SECONDS,
        "type": "command",
    });
    let part = |number| handler(format!("{} --part {number}", calls.hook_line(HookEvent::Subagent)));
    let parts: Vec<_> = (1..=subagent_parts).map(part).collect();
    json!({ "PreToolUse": [{ "hooks": [guard] }], "SubagentStart": [{ "hooks": parts }] })
}

/// A compacted conversation has lost the scoped instructions that it was sent, so the hook hears of that too.
fn add_scoped_hooks(hooks: &mut Value, calls: &Calls, payload: &Payload) {
    if payload.has_scoped_instructions {
        for event in ["PostToolUse", "PreCompact"] {
            hooks[event] = json!([{ "hooks": [handler(calls.scoped_line())] }]);
        }
    }
}

/// The manifest comes last, so that Claude Code never loads half a plugin.
fn plugin_files(calls: &Calls, hooks: Value, servers: Map<String, Value>) -> Vec<(&'static str, String)> {
    let manifest = json!({ "description": "The Mosaic guard and MCP servers", "name": "mosaic" });
    let mut files =
        vec![(GUARD_SCRIPT, calls.guard_script()), ("hooks/hooks.json", pretty(&json!({ "hooks": hooks })))];
    if !servers.is_empty() {
        files.push((".mcp.json", pretty(&json!({ "mcpServers": servers }))));
    }
    files.push((".claude-plugin/plugin.json", pretty(&manifest)));
    files
}

/// Returns the user's `--settings`, with what keeps a project from switching the guard off and the link from repeating.
fn launch_settings(config_dir: &ConfigDir, launch: &mut Launch) -> Result<Value> {
    let mut settings = given_settings(config_dir, &launch.args)?;
    launch.args.take(&SETTINGS_OPTION, |_| true);
    settings["disableAllHooks"] = launch.meets(&HOOKS_REFUSED).into();

    let mut plugins = settings["enabledPlugins"].as_object().cloned().unwrap_or_default();
    let plugin = if launch.meets(&NO_SIDELOADING) { LINKED_PLUGIN_ID } else { LAUNCHED_PLUGIN_ID };
    plugins.insert(plugin.into(), true.into());
    settings["enabledPlugins"] = plugins.into();
    let linked_rule = format!("**/{RULE}");
    settings["claudeMdExcludes"] = strings(&settings["claudeMdExcludes"]).chain([&*linked_rule]).collect();
    Ok(settings)
}
