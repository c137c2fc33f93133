//! An MCP server in a Claude Code plugin's `.mcp.json`.

use serde_json::{Value, json};

use crate::base::text::references::{self, ValuePart};
use crate::harness::Harness;
use crate::harness::driver::routes::FileSink;
use crate::harness::driver::servers::{RemoteServer, ServerRoute, with_field};

pub(super) static SERVERS: ServerRoute =
    ServerRoute { harness: Harness::Claude, local: |start| start.entry(), remote, header_obstacle };

fn remote(server: RemoteServer, sink: &mut dyn FileSink) -> Value {
    let entry = json!({ "type": "http", "url": server.url });
    let entry = with_field(entry, "headers", json!(server.variable_headers));
    with_field(entry, "headersHelper", json!(server.header_helper(sink)))
}

fn header_obstacle(_name: &str, value: &str) -> Option<&'static str> {
    let parts = references::parts(value);
    let would_expand = |part: &ValuePart| matches!(part, ValuePart::Text(text) if text.contains("${"));
    (parts.len() > 1 && parts.iter().any(would_expand))
        .then_some("Claude Code has no way to keep `${` as text beside a variable")
}
