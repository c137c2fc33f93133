//! An MCP server in Copilot CLI, which expands `$X` and `${X}` once in a URL and in a header.
//!
//! `mcp-config.json` would hold literal headers outside the home, and Copilot CLI drops any mark when it rewrites that
//! file. So a link's servers are a plugin in the home, which two entries in the user's settings load where it lies.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::SETTINGS;
use crate::base::text::references;
use crate::harness::Harness;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::routes::{FileSink, Launch, Link, LinkContent, Payload, pretty};
use crate::harness::driver::servers::{RemoteServer, ServerRoute, with_field};
use crate::harness::edit::members::JsonMember;

pub(super) const USERS_SERVERS: &str = "mcp-config.json";
const PLUGIN: &str = "servers";

/// There is no escape, but the default for an unset variable is not looked at again.
const DOLLAR: &str = "${MOSAIC_NEVER_SET:-$}";

pub(super) static SERVERS: ServerRoute = ServerRoute {
    harness: Harness::Copilot,
    local: |start| start.entry(),
    remote,
    header_obstacle: |_, _| None,
};

fn remote(server: RemoteServer, _sink: &mut dyn FileSink) -> Value {
    let escape = |text: &str| text.replace('$', DOLLAR);
    let literal = server.literal_headers.iter().map(|(name, text)| (name, escape(text)));
    let variable =
        server.variable_headers.iter().map(|(name, value)| (name, references::respell(value, escape)));
    let entry = json!({ "type": "http", "url": escape(&server.url) });
    with_field(entry, "headers", json!(literal.chain(variable).collect::<BTreeMap<_, _>>()))
}

/// Returns the file of servers, if there are any. Mosaic's would outrank the user's own, so it leaves those names out.
fn file(config_dir: &ConfigDir, payload: &Payload, sink: &mut dyn FileSink) -> Option<String> {
    SERVERS.among(payload).next()?;
    let names_in = |dir: &Path| -> BTreeSet<_> {
        let file = config_dir.json(&dir.join(USERS_SERVERS)).unwrap_or_default();
        file["mcpServers"].as_object().into_iter().flat_map(|servers| servers.keys().cloned()).collect()
    };
    // Config folders that share one link have only what each of them has.
    let others = payload.linked_folders.iter().filter(|dir| **dir != config_dir.dir);
    let own = others.fold(names_in(&config_dir.dir), |names, dir| &names & &names_in(dir));
    let mut servers = SERVERS.entries(payload, sink);
    servers.retain(|name, _| !own.contains(name));
    (!servers.is_empty()).then(|| pretty(&json!({ "mcpServers": servers })))
}

/// Each of these takes the place of a linked server of its name.
pub(super) fn launch(config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) {
    if let Some(text) = file(config_dir, payload, launch) {
        let option = format!("--additional-mcp-config=@{}", launch.keep("mcp.json", text).display());
        launch.args.add([option]);
    }
}

pub(super) fn link(config_dir: &ConfigDir, payload: &Payload, link: &mut Link) {
    let Some(text) = file(config_dir, payload, link) else { return };
    let marketplace = json!({
        "name": "mosaic",
        "owner": { "name": "Mosaic" },
        "plugins": [{ "name": "mosaic-servers", "source": "./" }],
    });
    let folder = link.state.join(PLUGIN);
    link.place_files(
        &folder,
        vec![
            (".mcp.json", text),
            ("plugin.json", pretty(&json!({ "name": "mosaic-servers" }))),
            (".github/plugin/marketplace.json", pretty(&marketplace)),
        ],
    );
    let source = json!({ "source": { "path": link.calls.spell(&folder), "source": "directory" } });
    let members = vec![
        JsonMember::new("extraKnownMarketplaces", "mosaic", source),
        JsonMember::new("enabledPlugins", "mosaic-servers@mosaic", true.into()),
    ];
    link.place(config_dir.dir.join(SETTINGS), LinkContent::Members(members));
}
