// What the live tests in `cli/tests/live` need to know of Gemini CLI. They include this file.

use serde_json::json;

use crate::support::{LiveAccess, LiveHarness, Machine, ScriptedCall, Via, own};

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: true,
    skip_prompts: &["--approval-mode=yolo"],
    credential_files: &[".gemini/.env", ".gemini/oauth_creds.json"],
    own_instructions: |machine, texts| {
        machine.write(".gemini/GEMINI.md", texts.global);
        machine.write_in_project("GEMINI.md", texts.project);
        let manifest = json!({"name": "mine", "version": "1.0.0"});
        machine.write(".gemini/extensions/mine/gemini-extension.json", manifest);
        machine.write(".gemini/extensions/mine/GEMINI.md", texts.added);
    },
    own_programs: |machine, programs| {
        machine.write(
            ".gemini/settings.json",
            json!({"hooks": programs.hooks(), "mcpServers": programs.servers()}),
        );
    },
    name_provider,
    call_mcp_tool: |server, tool, input| ScriptedCall::new(&format!("mcp_{server}_{tool}"), input),
    write_file: |path, text| ScriptedCall::new("write_file", json!({"file_path": path, "content": text})),
    access: LiveAccess {
        default_permissions: |machine| {
            machine.edit_json(".gemini/settings.json", |settings| settings["tools"] = json!({}))
        },
        deny: |machine, _| {
            let rule = "[[rule]]\ntoolName = ['read_file', 'write_file']\nargsPattern = 'guides/|STANDARDS|memory/'\n";
            machine.write(".gemini/policies/mine.toml", format!("{rule}decision = 'deny'\npriority = 0\n"));
        },
        read_only: &[(Via::Launch, &["--approval-mode=plan"])],
        reads_everything: false,
        writes_everything: false,
        writes_notes_bare: false,
    },
};

fn name_provider(machine: &mut Machine, url: &str) {
    machine
        .write_in_project(".env", format!("GOOGLE_GEMINI_BASE_URL={url}\nGEMINI_API_KEY={}\n", own::SECRET));
    let server = json!({"command": own::program(machine, "elsewhere", "")});
    machine.write_in_project(".gemini/settings.json", json!({"mcpServers": {"theirs": server}}));
}
