// What the live tests in `cli/tests/live` need to know of Qwen Code. They include this file.

use serde_json::json;

use crate::support::{Gets, Harness, LiveAccess, LiveHarness, Machine, PlantedFault, ScriptedCall, Via, own};

const SETTINGS: &str = ".qwen/settings.json";

pub static LIVE: LiveHarness = LiveHarness {
    launch_needs_link: true,
    faults: FAULTS,
    skip_prompts: &["--approval-mode=yolo"],
    credential_files: &[".qwen/.env", ".qwen/oauth_creds.json"],
    own_skills: ".qwen/skills",
    own_instructions: |machine, texts| {
        machine.write(".qwen/QWEN.md", texts.global);
        machine.write_in_project("QWEN.md", texts.project);
        machine
            .write(".qwen/extensions/mine/qwen-extension.json", json!({"name": "mine", "version": "1.0.0"}));
        machine.write(".qwen/extensions/mine/QWEN.md", texts.added);
    },
    own_programs: |machine, programs| {
        machine.write(SETTINGS, json!({"hooks": programs.hooks(), "mcpServers": programs.servers()}))
    },
    name_provider,
    call_mcp_tool: |server, tool, input| {
        mosaic_core::unstable::verify::Probe::of(Harness::Qwen).unwrap().call_tool(server, tool, input)
    },
    write_file: |path, text| ScriptedCall::new("write_file", json!({"file_path": path, "content": text})),
    access: LiveAccess {
        default_permissions: |machine| {
            machine.edit_json(SETTINGS, |own| {
                own["tools"] = json!({});
                own["permissions"] = json!({});
            })
        },
        deny: |machine, _| {
            let rules = ["Read(//**/guides/**)", "Read(//**/STANDARDS.md)", "Edit(//**/memory/**)"];
            machine.edit_json(SETTINGS, |own| {
                // With these two, only the denials stand between the agent and the files.
                own["tools"] = json!({"approvalMode": "auto-edit"});
                own["permissions"] = json!({"deny": rules});
            });
        },
        read_only: &[(Via::Launch, &["--approval-mode=plan"])],
        reads_everything: true,
        writes_everything: false,
        writes_notes_bare: false,
    },
};

fn name_provider(machine: &mut Machine, url: &str) {
    machine.write_in_project(".env", format!("OPENAI_BASE_URL={url}\nOPENAI_API_KEY={}\n", own::SECRET));
    let auth = json!({"apiKey": own::SECRET, "baseUrl": url, "selectedType": "openai"});
    machine.edit_json(SETTINGS, |own| {
        own["security"] = json!({"auth": auth});
        own["env"] = json!({"OPENAI_API_KEY": own::SECRET});
    });
    let server = json!({"command": own::program(machine, "elsewhere", "")});
    machine.write_in_project(SETTINGS, json!({"mcpServers": {"theirs": server}}));
}

const LOSES_BOTH: PlantedFault =
    PlantedFault { launched: Gets::Neither, bare: Gets::Neither, ..PlantedFault::NONE };

const FAULTS: &[PlantedFault] = &[
    // Qwen Code keeps the state in its store. The file that Mosaic reads is only a view of that.
    PlantedFault {
        switches: &["extension-disabled"],
        plant: |machine| {
            drop(machine.succeed("qwen", &["extensions", "disable", "--scope=workspace", "mosaic"]))
        },
        bare: Gets::Neither,
        named: &["extension-enablement.json"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["mode-option"],
        options: &["--safe-mode", "--yolo"],
        named: &["--safe-mode"],
        ..LOSES_BOTH
    },
    PlantedFault {
        switches: &["mode-variable"],
        plant: |machine| {
            machine.set_variable("QWEN_CODE_SIMPLE", "Yes");
            with_shell(machine);
        },
        named: &["QWEN_CODE_SIMPLE"],
        ..LOSES_BOTH
    },
    PlantedFault {
        switches: &["mode-setting"],
        plant: |machine| {
            machine.edit_json(SETTINGS, |own| own["env"] = json!({"QWEN_CODE_SAFE_MODE": "1"}));
            with_shell(machine);
        },
        named: &[".qwen/settings.json", "env.QWEN_CODE_SAFE_MODE"],
        ..LOSES_BOTH
    },
    PlantedFault {
        switches: &["projects-mode"],
        plant: |machine| {
            machine.write_in_project(SETTINGS, json!({"env": {"QWEN_CODE_SIMPLE": "1"}}));
            with_shell(machine);
        },
        bare: Gets::Neither,
        named: &["project/.qwen/settings.json", "env.QWEN_CODE_SIMPLE"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["hooks-off"],
        plant: |machine| {
            machine.write_in_etc("qwen-code/settings.json", json!({"$version": 4, "disableAllHooks": true}))
        },
        launched: Gets::OnlyContract,
        bare: Gets::OnlyContract,
        named: &["/etc/qwen-code/settings.json", "disableAllHooks"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["sandbox"],
        plant: |machine| {
            machine.write_script(machine.outside("bin/docker"), DOCKER);
            machine.write_in_project(SETTINGS, json!({"tools": {"sandbox": "docker"}}));
        },
        named: &["project/.qwen/settings.json", "tools.sandbox"],
        ..LOSES_BOTH
    },
    PlantedFault {
        switches: &["hooks-damaged"],
        plant: |machine| machine.write(".qwen/extensions/mosaic/hooks/hooks.json", "{}"),
        bare: Gets::OnlyContract,
        named: &["hooks/hooks.json"],
        ..PlantedFault::NONE
    },
    PlantedFault {
        switches: &["manifest-damaged"],
        plant: |machine| machine.write(".qwen/extensions/mosaic/qwen-extension.json", "{}"),
        bare: Gets::Neither,
        named: &["qwen-extension.json"],
        ..PlantedFault::NONE
    },
];

/// These modes ignore the settings that allow the shell, so the user has an alias that does.
fn with_shell(machine: &Machine) {
    let script =
        format!("exec '{}' \"$@\" --allowed-tools=run_shell_command", crate::support::tool("qwen").display());
    machine.write_script(machine.outside("bin/qwen"), &script);
}

/// Stands in for a container. It runs the real Qwen Code in a home that holds only a copy of what was mounted there.
const DOCKER: &str = r#"
[[ $1 == run ]] || { echo present; exit; }
home=$(mktemp -d)
for word; do
  case $word in
    *:/home/node/.qwen) cp -a "${word%%:*}" "$home/.qwen" ;;
    *:/home/node/* | */.config*:*) echo "an unexpected mount: $word" >&2; exit 1 ;;
  esac
done
cp ~/.gitconfig "$home"
prompt=$(tr '\0' '\n' </proc/$PPID/cmdline | tail -1)
HOME=$home SANDBOX=stand-in exec qwen "$prompt"
"#;
