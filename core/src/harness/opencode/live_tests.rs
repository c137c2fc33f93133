// What the live tests in `cli/tests/live` need to know of OpenCode. They include this file.

use serde_json::json;

use crate::support::{Gets, LiveAccess, LiveHarness, Machine, PlantedFault, ScriptedCall, Via, own};

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: false,
    faults: FAULTS,
    skip_prompts: &[],
    credential_files: &[".local/share/opencode/auth.json"],
    own_skills: ".config/opencode/skills",
    own_instructions: |machine, texts| {
        // OpenCode falls back to Claude's file for as long as nobody creates a global AGENTS.md.
        machine.write(".claude/CLAUDE.md", texts.global);
        machine.write_in_project("AGENTS.md", texts.project);
        machine.write("added.md", texts.added);
        let content = json!({"instructions": [machine.home.join("added.md")]});
        machine.env.insert("OPENCODE_CONFIG_CONTENT".into(), content.to_string());
    },
    own_programs: |machine, programs| {
        machine.write(".config/opencode/plugins/mine.js", programs.plugin());
        let servers = json!({"mine": {"type": "local", "command": [programs.server]}});
        machine.write(".config/opencode/opencode.json", json!({"mcp": servers}));
    },
    name_provider,
    call_mcp_tool: |server, tool, input| ScriptedCall::new(&format!("{server}_{tool}"), input),
    write_file: |path, text| ScriptedCall::new("write", json!({"filePath": path, "content": text})),
    access: LiveAccess {
        // A refusal would otherwise end the run, and the test asks for several.
        default_permissions: |machine| {
            machine.edit_json(".config/opencode/opencode.json", |settings| {
                settings["experimental"] = json!({"continue_loop_on_deny": true})
            });
        },
        deny: |machine, _| {
            let rules = json!({"external_directory": {"*/guides/*": "deny", "*/memory/*": "deny"}, "read": {"*mosaic/STANDARDS.md": "deny"}});
            machine.edit_json(".config/opencode/opencode.json", |settings| settings["permission"] = rules);
        },
        read_only: &[(Via::Launch, &["--agent=plan"])],
        reads_everything: false,
        writes_everything: false,
        writes_notes_bare: true,
    },
};

fn name_provider(machine: &mut Machine, url: &str) {
    let settings = json!({"provider": {"recorder": {"options": {"baseURL": url, "apiKey": own::SECRET}}}});
    machine.write_in_project("opencode.json", &settings);
    machine.env.insert("OPENCODE_CONFIG_CONTENT".into(), settings.to_string());
}

const FAULTS: &[PlantedFault] = &[
    PlantedFault {
        switches: &["pure-variable"],
        plant: |machine| machine.set_variable("OPENCODE_PURE", "1"),
        launched: Gets::OnlyContract,
        bare: Gets::Neither,
        named: &["OPENCODE_PURE"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["pure-flag"],
        options: &["--pure"],
        launched: Gets::OnlyContract,
        named: &["--pure"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["plugins-removed"],
        plant: |machine| {
            machine.install(crate::support::Harness::Opencode, "opencode-2");
            machine.write_in_project("opencode.json", json!({"plugins": ["-*", "opencode.*"]}));
            // This is version 1's switch, which no report may count against version 2.
            machine.set_variable("OPENCODE_PURE", "1");
        },
        bare: Gets::Neither,
        named: &["opencode.json", "plugins"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["plugin-damaged"],
        plant: |machine| machine.append(".config/opencode/plugins/mosaic.js", "}"),
        bare: Gets::Neither,
        named: &["plugins/mosaic.js"],
        ..PlantedFault::NONE
    },
];
