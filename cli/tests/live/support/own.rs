//! What a user had set up in a harness before Mosaic came. Call these before [`Machine::connect`].

use std::fs;

use serde_json::json;

use super::{Harness, Machine, tool};

pub const MCP_SERVER: &str = "mcp-server-sequential-thinking";

/// Writes the user's own instructions, by every route that Mosaic might displace, and returns their texts.
pub fn instructions(machine: &mut Machine, harness: Harness) -> Vec<&'static str> {
    let (global, project, extra) = ("My own global rule.", "The project's own rule.", "My own added rule.");
    let (global_file, project_file) = match harness {
        Harness::Claude => {
            machine.write(".claude/rules/mine.md", extra);
            (".claude/CLAUDE.md", "CLAUDE.md")
        }
        Harness::Codex => {
            machine.write(".codex/config.toml", format!("developer_instructions = {extra:?}\n"));
            (".codex/AGENTS.md", "AGENTS.md")
        }
        Harness::Opencode => {
            machine.write("added.md", extra);
            let content = json!({"instructions": [machine.home.join("added.md")]});
            machine.env.insert("OPENCODE_CONFIG_CONTENT".into(), content.to_string());
            // OpenCode falls back to Claude's file for as long as nobody creates a global AGENTS.md.
            (".claude/CLAUDE.md", "AGENTS.md")
        }
        Harness::Pi => {
            machine.write(".pi/agent/APPEND_SYSTEM.md", extra);
            (".pi/agent/AGENTS.md", "AGENTS.md")
        }
        Harness::Gemini => {
            machine.write(
                ".gemini/extensions/mine/gemini-extension.json",
                json!({"name": "mine", "version": "1.0.0"}),
            );
            machine.write(".gemini/extensions/mine/GEMINI.md", extra);
            (".gemini/GEMINI.md", "GEMINI.md")
        }
        Harness::Generic => unreachable!(),
    };
    machine.write(global_file, global);
    machine.write_in_project(project_file, project);
    vec![global, project, extra]
}

/// Gives the harness a hook or plugin of the user's, and an MCP server called `mine`. See [`take_started`].
pub fn programs(machine: &Machine, harness: Harness) {
    let hook = program(machine, &format!("{harness}-hook"), "");
    let server =
        program(machine, &format!("{harness}-mcp"), &format!("exec '{}'", tool(MCP_SERVER).display()));
    let hooks = json!({"SessionStart": [{"hooks": [{"type": "command", "command": hook}]}]});
    let servers = json!({"mine": {"command": server, "args": []}});
    let script = format!(
        "import {{ execFileSync }} from 'node:child_process';\nexport default async () => (execFileSync({hook:?}), {{}});\n"
    );
    match harness {
        Harness::Claude => {
            machine.write(".claude/settings.json", json!({"hooks": hooks}));
            machine.write(".claude.json", json!({"mcpServers": servers}));
        }
        Harness::Codex => machine.write(
            ".codex/config.toml",
            format!(
                "notify = [{hook:?}]\n[mcp_servers.mine]\ncommand = {server:?}\nrequired = true\nstartup_timeout_sec = 300\n"
            ),
        ),
        Harness::Opencode => {
            machine.write(".config/opencode/plugins/mine.js", script);
            let servers = json!({"mine": {"type": "local", "command": [server]}});
            machine.write(".config/opencode/opencode.json", json!({"mcp": servers}));
        }
        Harness::Pi => {
            machine.write("mine.js", script);
            machine.write(".pi/agent/settings.json", json!({"extensions": [machine.home.join("mine.js")]}));
            let servers = json!({"mine": {"command": server, "exposure": "direct"}});
            machine.write(".pi/agent/mcp.json", json!({"mcpServers": servers}));
        }
        Harness::Gemini => machine.write(".gemini/settings.json", json!({"hooks": hooks, "mcpServers": servers})),
        Harness::Generic => unreachable!(),
    }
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
