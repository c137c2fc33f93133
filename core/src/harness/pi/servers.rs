//! An MCP server that a Pi extension registers. Pi declares its tools to the model only when they are exposed directly.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::base::text::references;
use crate::harness::Harness;
use crate::harness::driver::routes::FileSink;
use crate::harness::driver::servers::{LocalStart, RemoteServer, ServerRoute, with_field};

pub(super) static SERVERS: ServerRoute =
    ServerRoute { harness: Harness::Pi, local, remote, header_obstacle: |_, _| None };

fn local(start: LocalStart) -> Value {
    with_field(with_field(start.entry(), "exposure", json!("direct")), "needs", json!(start.variables))
}

fn remote(server: RemoteServer, _sink: &mut dyn FileSink) -> Value {
    let with_variables =
        server.variable_headers.iter().map(|(name, value)| (name, references::respell(value, escape)));
    let literal = server.literal_headers.iter().map(|(name, text)| (name, escape(text)));
    let headers: BTreeMap<_, _> = with_variables.chain(literal).collect();
    let entry = json!({ "exposure": "direct", "url": server.url });
    with_field(with_field(entry, "headers", json!(headers)), "needs", json!(server.variables()))
}

/// Pi expands `$X`, and runs a value that starts with `!` as a command.
fn escape(text: &str) -> String {
    text.replace('$', "$$").replace('!', "$!")
}
