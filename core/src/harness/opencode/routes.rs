//! OpenCode: one plugin carries the contract, the guard and the MCP servers.
//!
//! A global `AGENTS.md` would hide the user's `~/.claude/CLAUDE.md`; an entry in `instructions` hides nothing.

use std::path::Path;

use serde_json::{Value, json};

use super::PLUGIN;
use crate::base::context::Context;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::plugin::Plugin;
use crate::harness::driver::routes::{Launch, Link, Payload, Routes};
use crate::harness::edit;
use crate::{Code, Error, Result};

const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
/// Lists what a launch added to the variable, so that a launch from inside that session can replace it.
const ADDED_VARIABLE: &str = "MOSAIC_OPENCODE_ADDED";

const SERVER_DECIDES: &str =
    "the server decides what its sessions get; start it with `mosaic opencode serve`, or link OpenCode";

/// Version 2 loads only a folder, and both versions look for this name in it.
pub(super) static SCRIPT: Plugin = Plugin {
    source: include_str!("plugin.js"),
    file_name: "index.js",
    servers: &super::servers::SERVERS,
    access: Some(super::access::describe),
    assets: &super::assets::ASSETS,
};

/// Version 2's subcommands that are a server themselves, and refuse `--standalone`.
const OWN_SERVER: [&str; 2] = ["acp", "serve"];
/// Version 2's subcommands that hold no conversation. Any other word is `run`, `mini` or a folder to start in.
const WITHOUT_CONVERSATION: [&str; 14] = [
    "api",
    "auth",
    "debug",
    "mcp",
    "models",
    "pair",
    "plugin",
    "reload",
    "service",
    "session",
    "stats",
    "uninstall",
    "update",
    "upgrade",
];
/// Version 1's subcommands that refuse `--auto`.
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
const VALUED_OPTIONS: [&str; 14] = [
    "--agent",
    "--completions",
    "--cors",
    "--hostname",
    "--log-level",
    "--mdns-domain",
    "--model",
    "--port",
    "--prompt",
    "--replay-limit",
    "--server",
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
        launch.route("a plugin in OPENCODE_CONFIG_CONTENT", "that hides none of the user's files");
        match &launch.version {
            Some(version) if version.major >= 2 => launch_version_2(config_dir, payload, launch),
            _ => launch_version_1(config_dir, payload, launch),
        }
    }

    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
        SCRIPT.link(config_dir.dir.join(PLUGIN), config_dir, payload, link);
        Ok(())
    }
}

fn launch_version_1(config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
    let (folder, contract) = SCRIPT.launch(config_dir, payload, launch);
    // The contract is named here as well as by the plugin, because `--pure` drops plugins.
    let entries = [("plugin", folder.display().to_string()), ("instructions", contract)];
    configure(config_dir.context, launch, &entries)?;

    let subcommand = launch.args.first_word(&VALUED_OPTIONS);
    let takes_auto = !subcommand.is_some_and(|word| WITHOUT_AUTO.contains(&word));
    if subcommand == Some("attach") || launch.args.has(&["--attach"]) {
        launch.note(SERVER_DECIDES);
    }
    if launch.yolo && takes_auto && !launch.args.has(&["--auto"]) {
        launch.args.add_last("--auto");
    }
    Ok(())
}

fn launch_version_2(config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()> {
    let subcommand = launch.args.first_word(&VALUED_OPTIONS).unwrap_or_default().to_owned();
    if launch.args.has(&["--server"]) {
        launch.note(SERVER_DECIDES);
    } else if WITHOUT_CONVERSATION.contains(&subcommand.as_str()) || launch.args.has(&["--service"]) {
        // These may start the background service, which would keep the variable.
        launch.pass_through();
        return Ok(());
    } else {
        let (folder, _) = SCRIPT.launch(config_dir, payload, launch);
        configure(config_dir.context, launch, &[("plugin", folder.display().to_string())])?;
        if OWN_SERVER.contains(&subcommand.as_str()) {
            return Ok(());
        }
        // A running service never sees the variable, so the session gets a server of its own.
        if !launch.args.has(&["--standalone"]) {
            launch.args.add_last("--standalone");
        }
    }
    if launch.yolo && subcommand != "mini" && !launch.args.has(&["--auto"]) {
        launch.args.add_last("--auto");
    }
    Ok(())
}

/// Adds entries to lists in the user's variable, in place of those that an outer launch added.
fn configure(context: &Context, launch: &mut Launch, entries: &[(&str, String)]) -> Result<()> {
    let earlier = context.var(ADDED_VARIABLE).and_then(|list| serde_json::from_str(list).ok());
    let earlier: Vec<Value> = earlier.unwrap_or_default();
    let mut config = users_config(context)?;
    for list in config.values_mut().filter_map(Value::as_array_mut) {
        list.retain(|entry| !earlier.contains(entry));
    }
    for (key, entry) in entries {
        let list = config.entry(*key).or_insert(json!([])).as_array_mut();
        list.ok_or_else(|| unusable(&format!("its `{key}` is not a list")))?.push(entry.as_str().into());
    }
    let added: Value = entries.iter().map(|(_, entry)| entry.as_str()).collect();
    launch.env.insert(CONFIG_VARIABLE.into(), Value::from(config).to_string());
    launch.env.insert(ADDED_VARIABLE.into(), added.to_string());
    Ok(())
}

fn users_config(context: &Context) -> Result<serde_json::Map<String, Value>> {
    let text = context.var(CONFIG_VARIABLE).unwrap_or_default();
    edit::json::parse_object(text, Path::new(CONFIG_VARIABLE)).map_err(|error| unusable(&error.message))
}

fn unusable(cause: &str) -> Error {
    Error::new(Code::InvalidJson, format!("cannot add the contract to {CONFIG_VARIABLE}: {cause}"))
        .hint("correct the variable, or unset it")
}
