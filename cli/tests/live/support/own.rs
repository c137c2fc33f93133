//! What a user had set up in a harness before Mosaic came. Call these before [`Machine::connect`].

use std::fs;

use serde_json::{Value, json};

use super::{Harness, Machine, live, tool};

pub const MCP_SERVER: &str = "mcp-server-sequential-thinking";

/// The name of the user's own MCP server.
pub const SERVER: &str = "mine";
pub const SECRET: &str = "sk-planted-secret";

pub struct Texts {
    pub global: &'static str,
    pub project: &'static str,
    /// This goes by whichever other route the harness has for instructions.
    pub added: &'static str,
}

/// Writes the user's own instructions, and returns their texts.
pub fn instructions(machine: &mut Machine, harness: Harness) -> Vec<&'static str> {
    let texts = Texts {
        global: "My own global rule.",
        project: "The project's own rule.",
        added: "My own added rule.",
    };
    (live(harness).own_instructions)(machine, &texts);
    vec![texts.global, texts.project, texts.added]
}

/// The paths of two programs of the user's.
pub struct Programs {
    pub hook: String,
    pub server: String,
}

impl Programs {
    pub fn hooks(&self) -> Value {
        json!({"SessionStart": [{"hooks": [{"type": "command", "command": self.hook}]}]})
    }

    pub fn servers(&self) -> Value {
        json!({SERVER: {"command": self.server, "args": []}})
    }

    /// Returns a JavaScript module that runs the hook.
    pub fn plugin(&self) -> String {
        let run = format!("export default async () => (execFileSync({:?}), {{}});", self.hook);
        format!("import {{ execFileSync }} from 'node:child_process';\n{run}\n")
    }
}

/// Gives the harness a hook or plugin of the user's, and an MCP server. See [`take_started`].
pub fn programs(machine: &Machine, harness: Harness) {
    let hook = program(machine, &format!("{harness}-hook"), "");
    let server =
        program(machine, &format!("{harness}-mcp"), &format!("exec '{}'", tool(MCP_SERVER).display()));
    (live(harness).own_programs)(machine, &Programs { hook, server });
}

/// Writes a program that notes each of its starts under `name` and then does `rest`. Returns its path.
pub fn program(machine: &Machine, name: &str, rest: &str) -> String {
    let (path, notes) = (machine.outside(&format!("programs/{name}")), machine.outside("started"));
    fs::create_dir_all(&notes).unwrap();
    machine.write_script(&path, &format!(": >'{}/{name}'\n{rest}", notes.display()));
    path.display().to_string()
}

/// The names of the programs that have started since the last call, in order of name.
pub fn take_started(machine: &Machine) -> Vec<String> {
    let notes = fs::read_dir(machine.outside("started")).unwrap().map(Result::unwrap);
    let mut names: Vec<_> = notes
        .inspect(|note| fs::remove_file(note.path()).unwrap())
        .map(|note| note.file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Codex reads a project's settings only after this. It adds to the user's settings, so call it last.
pub fn trust_project_in_codex(machine: &Machine) {
    machine.append(
        ".codex/config.toml",
        &format!("\n[projects.{}]\ntrust_level = 'trusted'\n", json!(machine.project)),
    );
}
