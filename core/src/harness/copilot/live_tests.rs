// What the live tests in `cli/tests/live` need to know of Copilot CLI. They include this file.

use serde_json::json;

use crate::support::{Gets, LiveAccess, LiveHarness, Machine, PlantedFault, ScriptedCall, Via, own};

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: false,
    faults: FAULTS,
    skip_prompts: &["--yolo"],
    credential_files: &[".copilot/config.json"],
    own_skills: ".copilot/skills",
    own_instructions: |machine, texts| {
        machine.write(".copilot/copilot-instructions.md", texts.global);
        machine.write_in_project("AGENTS.md", texts.project);
        let folder = machine.outside("instructions");
        machine.write(folder.join("mine.instructions.md"), texts.added);
        machine.set_variable("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", folder.to_str().unwrap());
    },
    own_programs: |machine, programs| {
        machine.write(".copilot/hooks/mine.json", json!({"version": 1, "hooks": programs.hooks()}));
        machine.write(".copilot/mcp-config.json", json!({"mcpServers": programs.servers()}));
    },
    name_provider: |machine, url| {
        machine.set_variable("COPILOT_PROVIDER_BASE_URL", url);
        machine.set_variable("COPILOT_PROVIDER_API_KEY", own::SECRET);
        machine.write(".copilot/settings.json", json!({"proxyUrl": url}));
    },
    call_mcp_tool: |server, tool, input| ScriptedCall::new(&format!("{server}-{tool}"), input),
    write_file: |path, text| ScriptedCall::new("create", json!({"path": path, "file_text": text})),
    access: LiveAccess {
        default_permissions: |machine| machine.set_variable("COPILOT_ALLOW_ALL", "0"),
        deny: |_, _| unreachable!("Copilot CLI's rules are options"),
        read_only: &[(Via::Launch, &["--plan"]), (Via::Launch, &["--deny-tool=write"])],
        reads_everything: false,
        writes_everything: false,
        writes_notes_bare: false,
    },
};

const FAULTS: &[PlantedFault] = &[
    PlantedFault {
        switches: &["no-instructions-flag"],
        options: &["--no-custom-instructions"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-off"],
        plant: |machine| {
            machine.write_in_project(".claude/settings.json", json!({"disableAllHooks": true}));
            machine.write_in_project("sub/a.txt", "");
            machine.project.push("sub");
        },
        launched: Gets::Neither,
        bare: Gets::OnlyContract,
        named: &["project/.claude/settings.json", "disableAllHooks"],
        ..PlantedFault::NONE
    },
    // These only look like switches.
    PlantedFault {
        plant: |machine| {
            machine.write(".copilot/settings.json", json!({"disableAllHooks": true}));
            machine.write_in_project(".claude/settings.json", json!({"disableAllHooks": true}));
            machine.write_in_project(".github/copilot/settings.json", json!({"disableAllHooks": false}));
        },
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["managed-hooks-only"],
        plant: |machine| manage(machine, json!({"allowManagedHooksOnly": true})),
        launched: Gets::OnlyContract,
        bare: Gets::OnlyContract,
        named: &["managed-settings.json", "allowManagedHooksOnly"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-damaged"],
        plant: |machine| machine.write(".copilot/hooks/mosaic/hooks.json", "{}"),
        bare: Gets::OnlyContract,
        named: &["mosaic/hooks.json"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["plugin-only"],
        plant: |machine| manage(machine, json!({"strictPluginOnlyCustomization": true})),
        bare: Gets::OnlyContract,
        named: &["managed-settings.json", "strictPluginOnlyCustomization"],
        ..PlantedFault::NONE
    },
];

fn manage(machine: &Machine, settings: serde_json::Value) {
    machine.write_in_etc("github-copilot/managed-settings.json", settings);
}
