//! An MCP server in a Gemini CLI extension's manifest.
//!
//! Gemini CLI expands `$X` and `${X}` in the whole manifest, and then once more in `env` and `headers`, where `\$` is text.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::base::text::references;
use crate::harness::Harness;
use crate::harness::driver::routes::{FileSink, Link, LinkContent, Payload};
use crate::harness::driver::servers::{LocalStart, RemoteServer, ServerRoute, with_field};

pub(super) static SERVERS: ServerRoute =
    ServerRoute { harness: Harness::Gemini, local, remote, header_obstacle: |_, _| None };

/// The first expansion has no escape, but does not look again at the default that it puts in for an unset variable.
const DOLLAR: &str = "${MOSAIC_NEVER_SET:-$}";

/// A server inherits no variable whose name looks like a secret's.
fn local(start: LocalStart) -> Value {
    let variables: BTreeMap<_, _> =
        start.variables.iter().map(|name| (name, format!("${{{name}}}"))).collect();
    with_field(start.entry(), "env", json!(variables))
}

fn remote(server: RemoteServer, _sink: &mut dyn FileSink) -> Value {
    let escape = |text: &str| text.replace('$', &format!("\\{DOLLAR}"));
    let headers =
        server.variable_headers.iter().map(|(name, value)| (name, references::respell(value, escape)));
    let entry = json!({ "type": "http", "url": server.url.replace('$', DOLLAR) });
    with_field(entry, "headers", json!(headers.collect::<BTreeMap<_, _>>()))
}

/// Adds the servers to the manifest. Their literal headers become settings of the extension, whose file is in the home.
pub(super) fn link(mut manifest: Value, folder: &Path, payload: &Payload, link: &mut Link) -> Value {
    manifest["mcpServers"] = SERVERS.entries(payload, link).into();
    let mut settings = Vec::new();
    let mut lines = String::new();
    for server in SERVERS.among(payload).filter_map(|(name, server)| SERVERS.remote_server(name, server)) {
        for (header, text) in server.literal_headers {
            // The file's format has no escape for its quote, so the manifest holds that between the pieces.
            let keep = |piece: &str| {
                if piece.is_empty() {
                    return String::new();
                }
                let variable = format!("MOSAIC_HEADER_{}", settings.len());
                lines += &format!("{variable}='{}'\n", piece.replace('$', "\\$"));
                settings.push(json!({ "description": header, "envVar": variable, "name": variable }));
                format!("${{{variable}}}")
            };
            let value = text.split('\'').map(keep).collect::<Vec<_>>().join("'");
            manifest["mcpServers"][server.name]["headers"][header] = value.into();
        }
    }
    if !settings.is_empty() {
        let target = link.keep("headers.env", lines);
        link.place(folder.join(".env"), LinkContent::Symlink(target));
    }
    with_field(manifest, "settings", settings.into())
}
