//! OpenCode: one plugin carries the contract, the guard and the MCP servers.
//!
//! A global `AGENTS.md` would hide the user's `~/.claude/CLAUDE.md`; an entry in `instructions` hides nothing.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::plugin::Plugin;
use super::survey::{InstructionScope, PROJECT_FILE, Survey};
use super::{Blocker, ConfigDir, Driver, Facts, Launch, Link, Payload, edit};
use crate::base::context::Context;
use crate::{Code, Error, Result};

const PLUGIN: &str = "plugins/mosaic.js";
/// Read where there is no `AGENTS.md`.
const FALLBACK: &str = "CLAUDE.md";
const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
/// Lists what a launch added to the variable, so that a launch from inside that session can replace it.
const ADDED_VARIABLE: &str = "MOSAIC_OPENCODE_ADDED";
const PURE_VARIABLE: &str = "OPENCODE_PURE";

/// The subcommands that refuse `--auto`.
const WITHOUT_AUTO: [&str; 22] = [
    "acp",
    "agent",
    "attach",
    "auth",
    "completion",
    "db",
    "debug",
    "export",
    "github",
    "import",
    "mcp",
    "models",
    "plug",
    "plugin",
    "pr",
    "providers",
    "serve",
    "session",
    "stats",
    "uninstall",
    "upgrade",
    "web",
];
const VALUED_OPTIONS: [&str; 12] = [
    "--agent",
    "--cors",
    "--hostname",
    "--log-level",
    "--mdns-domain",
    "--model",
    "--port",
    "--prompt",
    "--replay-limit",
    "--session",
    "-m",
    "-s",
];

pub(super) struct Opencode;

impl Driver for Opencode {
    fn facts(&self) -> Facts {
        Facts { title: "OpenCode", program: "opencode", package: "opencode-ai", tested_version: "1.19.5" }
    }

    fn config_dir(&self, context: &Context) -> Result<PathBuf> {
        Ok(context.config_dir()?.join("opencode"))
    }

    fn own_paths(&self) -> &'static [&'static str] {
        &[PLUGIN]
    }

    fn switches(&self) -> &'static [&'static str] {
        &[]
    }

    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        let (plugin, contract) = plugin(payload).launch(payload, launch);
        let added = json!([plugin, contract]);
        let earlier = config_dir.context.var(ADDED_VARIABLE).and_then(|list| serde_json::from_str(list).ok());
        let earlier: Vec<Value> = earlier.unwrap_or_default();

        // The contract is named here as well as by the plugin, because `--pure` drops plugins.
        let mut config = users_config(config_dir.context)?;
        for (key, entry) in [("instructions", contract), ("plugin", plugin)] {
            let list = config.entry(key).or_insert(json!([]));
            let list = list.as_array_mut().ok_or_else(|| unusable(&format!("its `{key}` is not a list")))?;
            list.retain(|entry| !earlier.contains(entry));
            list.push(entry.into());
        }
        launch.env.insert(CONFIG_VARIABLE.into(), Value::from(config).to_string());
        launch.env.insert(ADDED_VARIABLE.into(), added.to_string());

        let subcommand = launch.args.first_word(&VALUED_OPTIONS);
        let takes_auto = !subcommand.is_some_and(|word| WITHOUT_AUTO.contains(&word));
        if subcommand == Some("attach") || launch.args.has(&["--attach"]) {
            launch.note("the server decides what its sessions get; start it with `mosaic opencode serve`, or link OpenCode");
        }
        if launch.args.has(&["--pure"]) || config_dir.is_on(PURE_VARIABLE) {
            launch.unguarded("pure mode drops plugins");
        }
        if launch.yolo && takes_auto && !launch.args.has(&["--auto"]) {
            launch.args.add_last("--auto");
        }
        Ok(())
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        plugin(payload).link(config_dir.dir.join(PLUGIN), payload, link);
        Ok(())
    }

    fn survey(&self, config_dir: &ConfigDir, survey: &mut Survey) {
        let borrows = !config_dir.is_on("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT");
        let claudes = config_dir
            .context
            .user_home()
            .ok()
            .filter(|_| borrows)
            .map(|home| home.join(".claude").join(FALLBACK));
        survey.read_first(
            InstructionScope::Global,
            [config_dir.dir.join(PROJECT_FILE)].into_iter().chain(claudes),
        );

        let folders = survey.repository_folders();
        let [shared, fallbacks] = [PROJECT_FILE, FALLBACK].map(|name| -> Vec<_> {
            folders.iter().rev().map(|folder| folder.join(name)).filter(|path| survey.has(path)).collect()
        });
        for path in if shared.is_empty() { &fallbacks } else { &shared } {
            survey.read(InstructionScope::Project, path);
        }
        if let Some(nearest) = shared.first() {
            survey.hide(InstructionScope::Project, &fallbacks, nearest);
        }
    }

    fn blocker(&self, config_dir: &ConfigDir) -> Result<Option<Blocker>> {
        let cause = "OPENCODE_PURE is set, which drops plugins";
        Ok(config_dir.is_on(PURE_VARIABLE).then(|| Blocker::new(config_dir.dir.join(PLUGIN), cause)))
    }
}

fn users_config(context: &Context) -> Result<serde_json::Map<String, Value>> {
    let text = context.var(CONFIG_VARIABLE).unwrap_or_default();
    edit::json::parse_object(text, Path::new(CONFIG_VARIABLE)).map_err(|error| unusable(&error.message))
}

fn unusable(cause: &str) -> Error {
    Error::new(Code::InvalidJson, format!("cannot add the contract to {CONFIG_VARIABLE}: {cause}"))
        .hint("correct the variable, or unset it")
}

fn plugin(payload: &Payload) -> Plugin {
    let servers = payload.servers.iter().map(|(name, server)| {
        let command: Vec<_> = std::iter::once(&server.command).chain(&server.args).collect();
        (name, json!({ "command": command, "environment": server.env, "type": "local" }))
    });
    Plugin { source: include_str!("plugin/opencode.js"), servers: servers.collect() }
}
