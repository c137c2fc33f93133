// What the live tests in `cli/tests/live` need to know of Claude Code. They include this file.

use serde_json::json;

use crate::support::{Gets, LiveAccess, LiveHarness, Machine, PlantedFault, ScriptedCall, Via, own};

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: false,
    faults: FAULTS,
    skip_prompts: &["--dangerously-skip-permissions"],
    credential_files: &[".claude.json", ".claude/.credentials.json"],
    own_skills: ".claude/skills",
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

const FAULTS: &[PlantedFault] = &[
    PlantedFault {
        switches: &["simple-variable"],
        plant: |machine| machine.set_variable("CLAUDE_CODE_SIMPLE", "1"),
        launched: Gets::OnlyContract,
        bare: Gets::Neither,
        named: &["CLAUDE_CODE_SIMPLE"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["safe-variable"],
        plant: |machine| machine.set_variable("CLAUDE_CODE_SAFE_MODE", "1"),
        launched: Gets::OnlyContract,
        bare: Gets::Neither,
        named: &["CLAUDE_CODE_SAFE_MODE"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["simple-setting"],
        plant: |machine| {
            machine.edit_json(".claude/settings.json", |own| own["env"] = json!({"CLAUDE_CODE_SIMPLE": "1"}))
        },
        launched: Gets::OnlyContract,
        bare: Gets::Neither,
        named: &[".claude/settings.json", "CLAUDE_CODE_SIMPLE"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["safe-setting"],
        plant: |machine| {
            machine
                .edit_json(".claude/settings.json", |own| own["env"] = json!({"CLAUDE_CODE_SAFE_MODE": "1"}))
        },
        launched: Gets::OnlyContract,
        bare: Gets::Neither,
        named: &[".claude/settings.json", "CLAUDE_CODE_SAFE_MODE"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["simple-flag"],
        options: &["--bare"],
        launched: Gets::OnlyContract,
        named: &["--bare"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["no-rules-variable", "known-marketplaces"],
        plant: |machine| {
            machine.set_variable("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1");
            manage(machine, json!({"strictKnownMarketplaces": []}));
        },
        bare: Gets::Neither,
        named: &["CLAUDE_CODE_DISABLE_CLAUDE_MDS", "managed-settings.json", "strictKnownMarketplaces"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["no-rules-setting", "blocked-marketplaces"],
        plant: |machine| {
            machine.write_in_project(
                ".claude/settings.json",
                json!({"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}),
            );
            manage(machine, json!({"blockedMarketplaces": [{"source": "skills-dir"}]}));
        },
        bare: Gets::Neither,
        named: &["CLAUDE_CODE_DISABLE_CLAUDE_MDS", "blockedMarketplaces"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["excludes", "plugin-only"],
        plant: |machine| {
            let pattern = format!("{}/*/.claude/rules/**", machine.home.parent().unwrap().display());
            machine.write_in_project(".claude/settings.json", json!({"claudeMdExcludes": [pattern]}));
            manage(machine, json!({"strictPluginOnlyCustomization": true}));
        },
        bare: Gets::Neither,
        named: &["claudeMdExcludes", "strictPluginOnlyCustomization"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-off"],
        plant: |machine| machine.write_in_project(".claude/settings.json", json!({"disableAllHooks": true})),
        bare: Gets::OnlyContract,
        named: &["project/.claude/settings.json", "disableAllHooks"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-off", "hooks-refused"],
        plant: |machine| {
            machine
                .write_in_etc("claude-code/managed-settings.d/10-team.json", json!({"disableAllHooks": true}))
        },
        launched: Gets::OnlyContract,
        bare: Gets::OnlyContract,
        named: &["10-team.json", "disableAllHooks"],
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
        switches: &["linked-plugin-off", "launched-plugin-off"],
        plant: |machine| {
            machine.write_in_project(
                ".claude/settings.json",
                json!({"enabledPlugins": {"mosaic@skills-dir": false}}),
            );
            manage(machine, json!({"enabledPlugins": {"mosaic@inline": false}}));
        },
        launched: Gets::OnlyContract,
        bare: Gets::OnlyContract,
        named: &["managed-settings.json", "project/.claude/settings.json", "enabledPlugins"],
        ..PlantedFault::NONE
    },
    // The other keys only look like switches.
    PlantedFault {
        switches: &["no-sideloading"],
        plant: |machine| {
            manage(
                machine,
                json!({"disableSideloadFlags": true, "strictKnownMarketplaces": [{"source": "skills-dir"}]}),
            );
            machine.write_in_project(".claude/settings.json", json!({"env": {"CLAUDE_CODE_SIMPLE": "1"}}));
        },
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["no-sideloading", "no-plugin"],
        plant: |machine| {
            machine.mosaic(&["unlink"]);
            manage(machine, json!({"disableSideloadFlags": true}));
        },
        launched: Gets::OnlyContract,
        bare: Gets::Neither,
        named: &["managed-settings.json", "disableSideloadFlags"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["manifest-damaged"],
        plant: |machine| machine.write(".claude/skills/mosaic/.claude-plugin/plugin.json", "{"),
        bare: Gets::OnlyContract,
        named: &["plugin.json"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-damaged"],
        plant: |machine| machine.write(".claude/skills/mosaic/hooks/hooks.json", "{}"),
        bare: Gets::OnlyContract,
        named: &["hooks/hooks.json"],
        ..PlantedFault::NONE
    },
];

fn manage(machine: &Machine, settings: serde_json::Value) {
    machine.write_in_etc("claude-code/managed-settings.json", settings);
}
