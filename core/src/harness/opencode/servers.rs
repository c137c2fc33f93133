//! An MCP server in OpenCode's `mcp`. OpenCode expands nothing that a plugin sets, so the plugin reads the variables.

use serde_json::{Map, Value, json};

use crate::base::text::references::{self, ValuePart};
use crate::harness::Harness;
use crate::harness::driver::routes::FileSink;
use crate::harness::driver::servers::{LocalStart, RemoteServer, ServerRoute, with_field};

pub(super) static SERVERS: ServerRoute =
    ServerRoute { harness: Harness::Opencode, local, remote, header_obstacle: |_, _| None };

fn local(start: LocalStart) -> Value {
    let command: Vec<_> = [start.command].into_iter().chain(start.args).collect();
    with_field(json!({ "command": command, "type": "local" }), "needs", json!(start.variables))
}

fn remote(server: RemoteServer, _sink: &mut dyn FileSink) -> Value {
    let piece = |part| match part {
        ValuePart::Text(text) => json!(text),
        ValuePart::Variable(name) => json!({ "variable": name }),
    };
    let mut headers = Map::new();
    for (name, value) in &server.variable_headers {
        headers.insert((*name).to_owned(), references::parts(value).into_iter().map(piece).collect());
    }
    headers.extend(server.literal_headers.iter().map(|(name, text)| ((*name).to_owned(), json!(text))));
    // OpenCode would otherwise answer a refused token with a sign-in.
    let has_token = headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
    let entry = json!({ "type": "remote", "url": server.url });
    let entry = with_field(entry, "oauth", json!(has_token.then_some(false)));
    with_field(with_field(entry, "headers", headers.into()), "needs", json!(server.variables()))
}
