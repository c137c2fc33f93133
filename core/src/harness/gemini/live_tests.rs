// What the live tests in `cli/tests/live` need to know of Gemini CLI. They include this file.

use serde_json::json;

use crate::support::{Gets, LiveAccess, LiveHarness, Machine, PlantedFault, ScriptedCall, Via, own};

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: true,
    faults: FAULTS,
    skip_prompts: &["--approval-mode=yolo"],
    credential_files: &[".gemini/.env", ".gemini/oauth_creds.json"],
    own_skills: ".gemini/skills",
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

const FAULTS: &[PlantedFault] = &[
    PlantedFault {
        switches: &["extension-disabled"],
        plant: |machine| {
            let here = json!({"mosaic": {"overrides": [format!("!{}/*", machine.project.display())]}});
            machine.write(".gemini/extensions/extension-enablement.json", here);
        },
        bare: Gets::Neither,
        named: &["extension-enablement.json"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["allowed-extensions"],
        plant: |machine| {
            machine.edit_json(SETTINGS, |own| own["security"]["allowedExtensions"] = json!([".*"]))
        },
        launched: Gets::Neither,
        bare: Gets::Neither,
        named: &[".gemini/settings.json", "security.allowedExtensions"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["allowed-extensions"],
        plant: |machine| {
            machine.write_in_project(SETTINGS, json!({"security": {"allowedExtensions": [".*"]}}))
        },
        launched: Gets::Neither,
        bare: Gets::Neither,
        named: &["project/.gemini/settings.json", "security.allowedExtensions"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-off"],
        plant: |machine| {
            machine.write_in_etc("gemini-cli/settings.json", json!({"hooksConfig": {"enabled": false}}))
        },
        launched: Gets::OnlyContract,
        bare: Gets::OnlyContract,
        named: &["/etc/gemini-cli/settings.json", "hooksConfig"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hook-disabled"],
        plant: |machine| {
            machine.edit_json(SETTINGS, |own| own["hooksConfig"] = json!({"disabled": ["mosaic-guard"]}))
        },
        launched: Gets::OnlyContract,
        bare: Gets::OnlyContract,
        named: &[".gemini/settings.json", "hooksConfig"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["container"],
        plant: |machine| {
            machine.write_script(machine.outside("bin/docker"), DOCKER);
            machine.write_in_project(SETTINGS, json!({"tools": {"sandbox": "docker"}}));
        },
        launched: Gets::Neither,
        bare: Gets::Neither,
        named: &["project/.gemini/settings.json", "tools.sandbox"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-damaged"],
        plant: |machine| machine.write(".gemini/extensions/mosaic/hooks/hooks.json", "{}"),
        bare: Gets::OnlyContract,
        named: &["hooks/hooks.json"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["manifest-damaged"],
        plant: |machine| machine.write(".gemini/extensions/mosaic/gemini-extension.json", "{}"),
        bare: Gets::Neither,
        named: &["gemini-extension.json"],
        ..PlantedFault::NONE
    },
];

const SETTINGS: &str = ".gemini/settings.json";

/// Stands in for a container. It runs the real Gemini CLI in a home that holds only what was mounted there.
const DOCKER: &str = r#"
[[ $1 == run ]] || { echo present; exit; }
home=$(mktemp -d)
for word; do
  case $word in
    *:/home/node/.gemini:*) ln -s "${word%%:*}" "$home/.gemini" ;;
    *:/home/node/*) echo "an unexpected mount: $word" >&2; exit 1 ;;
  esac
done
cp ~/.gitconfig "$home"
prompt=$(tr '\0' '\n' </proc/$PPID/cmdline | tail -1)
HOME=$home SANDBOX=stand-in exec gemini -p "$prompt"
"#;
