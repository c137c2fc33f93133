//! Starting an MCP server with the same arguments and variables in every harness.

use serde_json::{Map, Value, json};

use super::calls::shell_line;
use super::routes::{FileSink, Payload};
use crate::home::settings::McpServer;

impl Payload {
    /// Lists the MCP servers as `{name: {command, args}}`.
    ///
    /// A server's variables often hold secrets, and each harness expands `$X`, `{env:X}` and `~` in its own way. A server
    /// with any of these starts through a private script, whose text no harness reads.
    pub(crate) fn server_commands(&self, sink: &mut dyn FileSink) -> Map<String, Value> {
        let is_plain = |word: &String| !word.contains(['$', '{']) && !word.starts_with('~');
        let mut servers = Map::new();
        for (name, server) in &self.servers {
            let entry = if !is_plain(&server.command) || !server.args.iter().all(is_plain) {
                let args =
                    sink.keep_script(&format!("mcp-{name}.sh"), script(server, &shell_line(&server.args)));
                json!({ "args": args, "command": "/bin/sh" })
            } else if !server.env.is_empty() {
                let mut args = sink.keep_script(&format!("mcp-{name}.sh"), script(server, "\"$@\""));
                args.extend(server.args.iter().cloned());
                json!({ "args": args, "command": "/bin/sh" })
            } else {
                json!({ "args": server.args, "command": server.command })
            };
            servers.insert(name.clone(), entry);
        }
        servers
    }
}

fn script(server: &McpServer, arguments: &str) -> String {
    let mut exports = String::new();
    let mut unsets = String::new();
    let mut assignments = String::new();
    for (index, (name, value)) in server.env.iter().enumerate() {
        let mut exported = name.clone();
        // A shell cannot export a name such as `api-key`. `env -S` can copy it from another variable, which keeps
        // the value out of every argument list.
        if !is_shell_name(name) {
            exported = format!("MOSAIC_VALUE_{index}");
            unsets += &format!("-u {exported} ");
            assignments += &format!(" '{}'=${{{exported}}}", name.replace('\\', r"\\").replace('\'', r"\'"));
        }
        exports += &format!("export {}\n", shell_line(&[format!("{exported}={value}")]));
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

fn is_shell_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
