// What the live tests in `cli/tests/live` need to know of Claude Code. They include this file.

use serde_json::json;

use crate::support::{LiveAccess, LiveHarness, Machine, ScriptedCall, Via, own};

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: false,
    skip_prompts: &["--dangerously-skip-permissions"],
    credential_files: &[".claude.json", ".claude/.credentials.json"],
    own_instructions: |machine, texts| {
        machine.write(".claude/CLAUDE.md", texts.global);
        machine.write_in_project("CLAUDE.md", texts.project);
        machine.write(".claude/rules/mine.md", texts.added);
    },
    own_programs: |machine, programs| {
        machine.write(".claude/settings.json", json!({"hooks": programs.hooks()}));
        machine.write(".claude.json", json!({"mcpServers": programs.servers()}));
    },
    name_provider,
    call_mcp_tool: |server, tool, input| {
        let plugin = if server == own::SERVER { "" } else { "plugin_mosaic_" };
        ScriptedCall::new(&format!("mcp__{plugin}{server}__{tool}"), input)
    },
    write_file: |path, text| ScriptedCall::new("Write", json!({"file_path": path, "content": text})),
    access: LiveAccess {
        default_permissions: |machine| machine.write(".claude/settings.json", "{}"),
        deny: |machine, _| {
            let rules = [
                "Read(~/.config/mosaic/guides/**)",
                "Read(~/.config/mosaic/STANDARDS.md)",
                "Edit(~/.config/mosaic/memory/**)",
            ];
            machine.write(".claude/settings.json", json!({"permissions": {"deny": rules}}));
        },
        read_only: &[(Via::Launch, &["--permission-mode=plan"])],
        reads_everything: false,
        writes_everything: false,
        writes_notes_bare: true,
    },
};

fn name_provider(machine: &mut Machine, url: &str) {
    let helper = own::program(machine, "key-helper", "");
    let env = json!({"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": own::SECRET});
    let settings = json!({"env": env, "apiKeyHelper": helper});
    machine.write_in_project(".claude/settings.json", &settings);
    let mine = machine.read(".claude/settings.json");
    machine.write(
        ".claude/settings.json",
        format!("{},{}", &mine[..mine.len() - 1], &settings.to_string()[1..]),
    );
}
