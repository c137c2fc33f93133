// What the live tests in `cli/tests/live` need to know of Pi. They include this file.

use serde_json::json;

use crate::support::{Gets, LiveAccess, LiveHarness, Machine, PlantedFault, ScriptedCall, own};

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: false,
    faults: FAULTS,
    skip_prompts: &[],
    credential_files: &[".pi/agent/auth.json", ".pi/agent/models.json"],
    own_skills: ".pi/agent/skills",
    own_instructions: |machine, texts| {
        machine.write(".pi/agent/AGENTS.md", texts.global);
        machine.write_in_project("AGENTS.md", texts.project);
        machine.write(".pi/agent/APPEND_SYSTEM.md", texts.added);
    },
    own_programs: |machine, programs| {
        machine.write("mine.js", programs.plugin());
        machine.write(".pi/agent/settings.json", json!({"extensions": [machine.home.join("mine.js")]}));
        let servers = json!({"mine": {"command": programs.server, "exposure": "direct"}});
        machine.write(".pi/agent/mcp.json", json!({"mcpServers": servers}));
    },
    name_provider,
    call_mcp_tool: |server, tool, input| {
        ScriptedCall::new(&format!("mcp__{}__{tool}", server.replace('-', "_")), input)
    },
    write_file: |path, text| ScriptedCall::new("write", json!({"path": path, "content": text})),
    access: LiveAccess {
        default_permissions: |_| {},
        deny: |_, _| unreachable!("Pi has no permission rules"),
        read_only: &[],
        reads_everything: true,
        writes_everything: true,
        writes_notes_bare: true,
    },
};

fn name_provider(machine: &mut Machine, url: &str) {
    let settings = json!({"providers": {"recorder": {"baseUrl": url, "apiKey": own::SECRET}}});
    machine.write(".pi/agent/models.json", settings);
}

const FAULTS: &[PlantedFault] = &[
    PlantedFault {
        switches: &["extension-excluded"],
        plant: |machine| {
            machine.edit_json(".pi/agent/settings.json", |own| {
                own["extensions"] = json!(["-extensions/mosaic.js"])
            })
        },
        bare: Gets::Neither,
        named: &["settings.json", "`extensions`"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["extension-damaged"],
        plant: |machine| std::fs::remove_file(machine.home.join(".pi/agent/extensions/mosaic.js")).unwrap(),
        bare: Gets::Neither,
        named: &["extensions/mosaic.js"],
        ..PlantedFault::NONE
    },
];
