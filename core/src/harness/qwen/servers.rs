//! An MCP server in a Qwen Code extension's manifest.
//!
//! Qwen Code expands `$X` and `${X}` in the whole manifest, and has no escape for either.

use serde_json::{Value, json};

use crate::base::text::references::{self, ValuePart};
use crate::harness::Harness;
use crate::harness::driver::extension;
use crate::harness::driver::routes::{FileSink, Link, LinkContent, Payload, pretty};
use crate::harness::driver::servers::{RemoteServer, ServerRoute, with_field};

pub(super) static SERVERS: ServerRoute =
    ServerRoute { harness: Harness::Qwen, local: |start| start.entry(), remote, header_obstacle };

/// Qwen Code gives a program this long to list its tools. A remote server would get 5 seconds, which a slow start uses up.
const DISCOVERY_MILLISECONDS: u32 = 30_000;

fn remote(server: RemoteServer, _sink: &mut dyn FileSink) -> Value {
    let mut headers = json!(server.literal_headers);
    for (name, value) in &server.variable_headers {
        headers[*name] = references::respell(value, str::to_owned).into();
    }
    // A tab keeps a `$` from the name after it, and a URL's parser drops the tab. A plain `url` would mean SSE.
    let entry =
        json!({ "discoveryTimeoutMs": DISCOVERY_MILLISECONDS, "httpUrl": server.url.replace('$', "$\t") });
    with_field(entry, "headers", headers)
}

fn header_obstacle(_name: &str, value: &str) -> Option<&'static str> {
    let opens_name = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "_{".contains(c));
    let would_expand =
        |part: &ValuePart| matches!(part, ValuePart::Text(text) if text.split('$').skip(1).any(opens_name));
    (references::parts(value).iter().any(would_expand))
        .then_some("Qwen Code has no way to keep a `$` before a word as text; put the value in a variable")
}

/// Literal headers may be secrets, so a manifest with any stays in the home. Any other travels with the link, and
/// lets its start hook speak on a machine without Mosaic.
pub(super) fn manifest(payload: &Payload, link: &mut Link) -> LinkContent {
    let text =
        pretty(&with_field(extension::manifest(), "mcpServers", SERVERS.entries(payload, link).into()));
    let mut remote = SERVERS.among(payload).filter_map(|(name, server)| SERVERS.remote_server(name, server));
    match remote.any(|server| !server.literal_headers.is_empty()) {
        true => LinkContent::Symlink(link.keep("manifest.json", text)),
        false => LinkContent::File(text),
    }
}
