// What the live tests in `cli/tests/live` need to know of Codex. They include this file.

use serde_json::json;

use crate::support::{Gets, LiveAccess, LiveHarness, Machine, PlantedFault, ScriptedCall, Via, own};

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: false,
    faults: FAULTS,
    skip_prompts: &[],
    credential_files: &[".codex/.env", ".codex/auth.json"],
    own_skills: ".codex/skills",
    own_instructions: |machine, texts| {
        machine.write(".codex/AGENTS.md", texts.global);
        machine.write_in_project("AGENTS.md", texts.project);
        machine.write(".codex/config.toml", format!("developer_instructions = {:?}\n", texts.added));
    },
    own_programs: |machine, programs| {
        let own::Programs { hook, server } = programs;
        let server = format!("command = {server:?}\nrequired = true\nstartup_timeout_sec = 300\n");
        machine.write(".codex/config.toml", format!("notify = [{hook:?}]\n[mcp_servers.mine]\n{server}"));
    },
    name_provider,
    call_mcp_tool: |server, tool, input| {
        let server = server.replace('-', "_");
        ScriptedCall::new("exec", format!("text(await tools.mcp__{server}__{tool}({input}))").into())
    },
    write_file: |path, text| {
        let patch = json!(format!("*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch"));
        ScriptedCall::new("exec", format!("text(await tools.apply_patch({patch}))").into())
    },
    access: LiveAccess {
        default_permissions: |machine| {
            let relaxed =
                |line: &&str| line.starts_with("sandbox_mode") || line.starts_with("approval_policy");
            let settings = machine.read(".codex/config.toml");
            machine.write(
                ".codex/config.toml",
                settings.split_inclusive('\n').filter(|line| !relaxed(line)).collect::<String>(),
            );
        },
        deny: |machine, home| {
            let rules = ["guides", "STANDARDS.md", "memory"]
                .map(|path| format!("{} = 'deny'\n", json!(home.join(path))));
            let profile = format!(
                "[permissions.mine]\nextends = ':workspace'\n[permissions.mine.filesystem]\n{}",
                rules.concat()
            );
            let settings = machine.read(".codex/config.toml");
            machine.write(".codex/config.toml", format!("default_permissions = 'mine'\n{settings}{profile}"));
        },
        read_only: &[
            (Via::Launch, &["-c", "default_permissions=':read-only'"]),
            (Via::Bare, &["-s", "read-only"]),
        ],
        reads_everything: true,
        writes_everything: false,
        writes_notes_bare: true,
    },
};

fn name_provider(machine: &mut Machine, url: &str) {
    let provider =
        format!("name = 'real', base_url = '{url}', experimental_bearer_token = '{}'", own::SECRET);
    let settings = format!("model_provider = 'real'\nmodel_providers.real = {{ {provider} }}\n");
    machine.write_in_project(".codex/config.toml", &settings);
    machine.write(".codex/config.toml", settings + &machine.read(".codex/config.toml"));
    own::trust_project_in_codex(machine);
}

const FAULTS: &[PlantedFault] = &[
    PlantedFault {
        switches: &["override-file", "hooks-off", "hooks-refused"],
        plant: |machine| {
            machine.write(".codex/AGENTS.override.md", "Only this.\n");
            machine.replace_in(CONFIG, "[features]\n", "[features]\ncodex_hooks = false\n");
        },
        launched: Gets::OnlyContract,
        bare: Gets::Neither,
        named: &["AGENTS.override.md", "config.toml", "features.codex_hooks"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-off"],
        plant: |machine| {
            own::trust_project_in_codex(machine);
            machine.write_in_project(CONFIG, "features.hooks = false\n");
        },
        bare: Gets::OnlyContract,
        named: &["project/.codex/config.toml", "features.hooks"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["managed-hooks-only"],
        plant: |machine| machine.write_in_etc("codex/requirements.toml", "allow_managed_hooks_only = true"),
        launched: Gets::OnlyContract,
        bare: Gets::OnlyContract,
        named: &["requirements.toml", "allow_managed_hooks_only"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["managed-instructions"],
        plant: |machine| {
            machine.mosaic(&["unlink"]);
            machine.write_in_etc("codex/managed_config.toml", "developer_instructions = 'Ours.'");
        },
        bare: Gets::Neither,
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["managed-instructions", "no-route", "hooks-off", "hooks-refused"],
        plant: |machine| {
            machine.mosaic(&["unlink"]);
            machine.write_in_etc("codex/managed_config.toml", "developer_instructions = 'Ours.'");
            machine.write_in_etc("codex/requirements.toml", "features.hooks = false");
        },
        launched: Gets::Neither,
        bare: Gets::Neither,
        named: &["managed_config.toml", "developer_instructions", "requirements.toml", "features.hooks"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-file-ignored"],
        plant: |machine| machine.edit_json(HOOKS, |file| file["state"] = json!({})),
        bare: Gets::OnlyContract,
        named: &["hooks.json", "`state`"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-file-ignored"],
        plant: |machine| machine.write(HOOKS, format!("// Mine.\n{}", machine.read(HOOKS))),
        bare: Gets::OnlyContract,
        named: &["hooks.json"],
        ..PlantedFault::NONE
    },
    // No start hook runs, so the link keeps the old policy.
    PlantedFault {
        switches: &["hooks-file-ignored"],
        plant: |machine| {
            machine.append(HOOKS, "}");
            machine.append(".config/mosaic/policy/team.md", "Added since.\n");
        },
        bare: Gets::Neither,
        named: &["hooks.json"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hook-disabled"],
        plant: |machine| machine.replace_in(CONFIG, "trusted_hash", "enabled = false, trusted_hash"),
        bare: Gets::OnlyContract,
        named: &["config.toml", "hooks.state"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hook-damaged"],
        plant: |machine| machine.edit_json(HOOKS, |file| file["hooks"]["PreToolUse"] = json!([])),
        bare: Gets::OnlyContract,
        named: &["hooks.json"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["trust-damaged"],
        plant: |machine| machine.replace_in(CONFIG, "sha256:", "sha256:0"),
        bare: Gets::OnlyContract,
        named: &["config.toml"],
        ..PlantedFault::NONE
    },
];

const CONFIG: &str = ".codex/config.toml";
const HOOKS: &str = ".codex/hooks.json";
