//! Giving an MCP server the same arguments, variables and headers in every harness.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::calls::shell_line;
use super::fit::Fit;
use super::routes::{FileSink, Payload};
use crate::base::text::references::{self, ValuePart, is_variable_name};
use crate::harness::Harness;
use crate::home::mcp_server::McpServer;

/// How one harness is told of a server.
pub(crate) struct ServerRoute {
    pub harness: Harness,
    pub local: fn(LocalStart) -> Value,
    pub remote: fn(RemoteServer, &mut dyn FileSink) -> Value,
    /// Says why the harness cannot send a header, if it cannot.
    pub header_obstacle: fn(name: &str, value: &str) -> Option<&'static str>,
}

/// The command that starts a server. It holds nothing that a harness would expand.
pub(crate) struct LocalStart {
    pub command: String,
    pub args: Vec<String>,
    /// The harness has to pass these on from its own environment.
    pub variables: BTreeSet<String>,
}

pub(crate) struct RemoteServer<'a> {
    pub name: &'a str,
    pub url: String,
    /// The headers that name no variable, as they are sent. They may be secrets, so they stay in private files.
    pub literal_headers: BTreeMap<&'a str, String>,
    /// The others, as they are written.
    pub variable_headers: BTreeMap<&'a str, &'a str>,
}

impl ServerRoute {
    /// Says what this harness makes of a server.
    pub(crate) fn fit(&self, server: &McpServer) -> Fit {
        if !server.is_for(self.harness.name()) {
            return Fit::unsupported("its `harnesses` leaves this one out");
        }
        let lost = |(name, value): (&String, &String)| {
            Some(format!("its header `{name}` ({})", (self.header_obstacle)(name, value)?))
        };
        Fit::without(server.headers.iter().filter_map(lost).collect())
    }

    /// Lists the payload's servers that are for this harness.
    pub(crate) fn among<'a>(
        &self,
        payload: &'a Payload,
    ) -> impl Iterator<Item = (&'a String, &'a McpServer)> {
        payload.servers.iter().filter(|(_, server)| server.is_for(self.harness.name()))
    }

    /// Puts those servers into the harness's own form, by name.
    pub(crate) fn entries(&self, payload: &Payload, sink: &mut dyn FileSink) -> Map<String, Value> {
        let entry = |(name, server): (&String, &McpServer)| {
            let entry = match self.remote_server(name, server) {
                Some(remote) => (self.remote)(remote, sink),
                None => (self.local)(LocalStart::of(name, server, sink)),
            };
            (name.clone(), entry)
        };
        self.among(payload).map(entry).collect()
    }

    pub(crate) fn remote_server<'a>(&self, name: &'a str, server: &'a McpServer) -> Option<RemoteServer<'a>> {
        // To a web server these are the same address, and no harness finds a placeholder in the second.
        let url = server.url.as_ref()?.replace('{', "%7B").replace('}', "%7D");
        let mut remote =
            RemoteServer { name, url, literal_headers: BTreeMap::new(), variable_headers: BTreeMap::new() };
        for (name, value) in &server.headers {
            match references::literal(value) {
                _ if (self.header_obstacle)(name, value).is_some() => {}
                Some(text) => drop(remote.literal_headers.insert(name, text)),
                None => drop(remote.variable_headers.insert(name, value)),
            }
        }
        Some(remote)
    }
}

impl RemoteServer<'_> {
    /// Returns a command line that prints the literal headers as JSON, if there are any.
    pub(crate) fn header_helper(&self, sink: &mut dyn FileSink) -> Option<String> {
        let headers = (!self.literal_headers.is_empty()).then(|| json!(self.literal_headers).to_string())?;
        // The shell's own `printf` starts no process, so the values are in no argument list.
        let script = shell_line(&["printf", "%s", &headers]) + "\n";
        let arguments = sink.keep_script(&format!("mcp-{}.sh", self.name), script);
        Some(format!("/bin/sh {}", shell_line(&arguments)))
    }

    pub(crate) fn variables(&self) -> BTreeSet<String> {
        self.variable_headers.values().flat_map(|value| references::variables(value)).collect()
    }
}

impl LocalStart {
    /// A server's variables often hold secrets, and each harness expands `$X`, `{env:X}` and `~` in its own way. A server
    /// with any of these starts through a private script, whose text no harness reads.
    fn of(name: &str, server: &McpServer, sink: &mut dyn FileSink) -> Self {
        let is_plain = |word: &String| !word.contains(['$', '{']) && !word.starts_with('~');
        let mut keep =
            |arguments: &str| sink.keep_script(&format!("mcp-{name}.sh"), script(name, server, arguments));
        let (command, args) = if !is_plain(&server.command) || !server.args.iter().all(is_plain) {
            ("/bin/sh", keep(&shell_line(&server.args)))
        } else if !server.env.is_empty() {
            ("/bin/sh", [keep("\"$@\""), server.args.clone()].concat())
        } else {
            (server.command.as_str(), server.args.clone())
        };
        Self { command: command.to_owned(), args, variables: server.variables() }
    }

    /// Returns the form that most harnesses share.
    pub(crate) fn entry(&self) -> Value {
        json!({ "args": self.args, "command": self.command })
    }
}

/// Sets a field of an entry, unless its value is null or empty.
pub(crate) fn with_field(mut entry: Value, name: &str, value: Value) -> Value {
    if ![Value::Null, json!([]), json!({})].contains(&value) {
        entry[name] = value;
    }
    entry
}

fn script(server_name: &str, server: &McpServer, arguments: &str) -> String {
    let mut references = String::new();
    let mut exports = String::new();
    let mut unsets = String::new();
    let mut assignments = String::new();
    for (index, (name, value)) in server.env.iter().enumerate() {
        let mut exported = name.clone();
        // A shell cannot export a name such as `api-key`. `env -S` can copy it from another variable, which keeps
        // the value out of every argument list.
        if !is_variable_name(name) {
            exported = format!("MOSAIC_VALUE_{index}");
            unsets += &format!("-u {exported} ");
            assignments += &format!(" '{}'=${{{exported}}}", name.replace('\\', r"\\").replace('\'', r"\'"));
        }
        match references::literal(value) {
            Some(text) => exports += &format!("export {}\n", shell_line(&[format!("{exported}={text}")])),
            None => references += &format!(" {exported}={}", shell_word(server_name, value)),
        }
    }
    // One first command reads every reference, so that each means the harness's variable and not the server's.
    if !references.is_empty() {
        exports.insert_str(0, &format!("export{references}\n"));
    }
    // No program has a path that starts with a literal `~/`.
    let mut program = match server.command.strip_prefix("~/") {
        Some(rest) => format!("\"$HOME\"/{}", shell_line(&[rest])),
        None => shell_line(&[&server.command]),
    };
    if !assignments.is_empty() {
        // `env` would take a program with `=` in its path for one more assignment. `nice` runs it unchanged.
        let start = ["/usr/bin/env", "-S", &format!("{unsets}--{assignments} /usr/bin/nice -n 0")];
        program = format!("{} {program}", shell_line(&start));
    }
    format!("{exports}exec {program} {arguments}\n")
}

/// The shell ends with a message where a variable is unset or empty.
fn shell_word(server_name: &str, value: &str) -> String {
    let spell = |part| match part {
        ValuePart::Text(text) => shell_line(&[text]),
        ValuePart::Variable(name) => format!("\"${{{name}:?the MCP server {server_name} needs it}}\""),
    };
    references::parts(value).into_iter().map(spell).collect()
}
