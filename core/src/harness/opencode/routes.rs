//! OpenCode: one plugin carries the contract, the guard and the MCP servers.
//!
//! A global `AGENTS.md` would hide the user's `~/.claude/CLAUDE.md`; an entry in `instructions` hides nothing.

use std::path::Path;

use serde_json::{Value, json};

use super::{PLUGIN, PURE_VARIABLE};
use crate::base::context::Context;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::plugin::Plugin;
use crate::harness::driver::routes::{Launch, Link, Payload, Routes};
use crate::harness::edit;
use crate::{Code, Error, Result};

const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
/// Lists what a launch added to the variable, so that a launch from inside that session can replace it.
const ADDED_VARIABLE: &str = "MOSAIC_OPENCODE_ADDED";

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

pub(super) struct OpencodeRoutes;

impl Routes for OpencodeRoutes {
    fn own_paths(&self) -> &'static [&'static str] {
        &[PLUGIN]
    }

    fn guard_files(&self) -> &'static [&'static str] {
        &[]
    }

    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
        launch.route(
            "a plugin and `instructions` in OPENCODE_CONFIG_CONTENT",
            "those hide none of the user's files",
        );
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
    Plugin { source: include_str!("plugin.js"), servers: servers.collect() }
}
