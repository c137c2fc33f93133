//! An MCP server in Codex's `mcp_servers`. Codex expands nothing, and has keys that name variables.

use serde_json::{Value, json};

use crate::base::text::references::{self, ValuePart};
use crate::harness::Harness;
use crate::harness::driver::routes::FileSink;
use crate::harness::driver::servers::{LocalStart, RemoteServer, ServerRoute, with_field};

pub(super) static SERVERS: ServerRoute =
    ServerRoute { harness: Harness::Codex, local, remote, header_obstacle };

/// A server gets only a few of Codex's variables, and those that `env_vars` names.
fn local(start: LocalStart) -> Value {
    with_field(start.entry(), "env_vars", json!(start.variables))
}

fn remote(server: RemoteServer, sink: &mut dyn FileSink) -> Value {
    let mut entry = json!({ "url": server.url });
    for (name, value) in &server.variable_headers {
        match source_of(name, value) {
            Some(HeaderSource::BearerToken(variable)) => entry["bearer_token_env_var"] = variable.into(),
            Some(HeaderSource::Variable(variable)) => entry["env_http_headers"][name] = variable.into(),
            Some(HeaderSource::Literal) | None => {}
        }
    }
    // In `http_headers` the values would be in a launch's arguments, and in a `config.toml` that may be in git.
    with_field(entry, "http_headers_helper", json!(server.header_helper(sink)))
}

enum HeaderSource {
    Literal,
    Variable(String),
    BearerToken(String),
}

fn source_of(name: &str, value: &str) -> Option<HeaderSource> {
    match &references::parts(value)[..] {
        [] | [ValuePart::Text(_)] => Some(HeaderSource::Literal),
        [ValuePart::Variable(variable)] => Some(HeaderSource::Variable(variable.clone())),
        [ValuePart::Text(scheme), ValuePart::Variable(variable)]
            if name.eq_ignore_ascii_case("authorization") && scheme.eq_ignore_ascii_case("bearer ") =>
        {
            Some(HeaderSource::BearerToken(variable.clone()))
        }
        _ => None,
    }
}

fn header_obstacle(name: &str, value: &str) -> Option<&'static str> {
    source_of(name, value)
        .is_none()
        .then_some("Codex takes a variable only as a header's whole value, or as a bearer token")
}
