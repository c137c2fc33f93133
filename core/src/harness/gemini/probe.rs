//! How `verify` drives Gemini CLI.

use serde_json::{Value, json};

use super::HOME_VARIABLE;
use super::switches::SETTINGS_FILES;
use crate::harness::Harness;
use crate::harness::driver::probe::{
    AssetProbe, Connection, Delegation, FAKE_KEY, FolderVariable, Mirrored, PROBE_SERVER, PROBE_TOOL, Probe,
    ScriptedCall, slash_command, unoptimised_wasm,
};
use crate::harness::driver::switches::SettingKey;

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Gemini,
    start: &["-p"],
    resume: &["--resume", "latest", "-p"],
    shell: |command| ScriptedCall::new("run_shell_command", json!({"command": command})),
    delegation: Some(|prompt| delegation("generalist", json!({"response": "ok"}), prompt)),
    assets: AssetProbe {
        command: Some(slash_command),
        fills_arguments: true,
        open_skill: Some(|name| ScriptedCall::new("activate_skill", json!({"name": name}))),
        delegation: Some(|name, _, prompt| delegation(name, json!("ok"), prompt)),
        call_tool: |server, tool, input| ScriptedCall::new(&format!("mcp_{server}_{tool}"), input),
    },
    connection,
    mirrored: Mirrored {
        folder_variable: FolderVariable::IfSet(HOME_VARIABLE),
        arguments: &[],
        instructions: &["GEMINI.md"],
        instructions_in_home: &[],
        settings: &[SettingKey { files: SETTINGS_FILES, key: "context.importFormat" }],
    },
    machine_settings: &[
        "/etc/gemini-cli/settings.json",
        "/etc/gemini-cli/system-defaults.json",
        "/Library/Application Support/GeminiCli/settings.json",
        "/Library/Application Support/GeminiCli/system-defaults.json",
    ],
    inert_keys: &["$schema", "ui", "context", "hooksConfig"],
};

fn delegation(name: &str, result: Value, prompt: &str) -> Delegation {
    Delegation {
        start: ScriptedCall::new("invoke_agent", json!({"agent_name": name, "prompt": prompt})),
        wait: None,
        finish: Some(ScriptedCall::new("complete_task", json!({"result": result}))),
    }
}

fn connection(url: &str) -> Connection {
    let switches = ["GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_FORCE_FILE_STORAGE"];
    let mut variables = switches.map(|name| (name, "true".to_owned())).to_vec();
    variables.extend([("GOOGLE_GEMINI_BASE_URL", url.to_owned()), ("GEMINI_API_KEY", FAKE_KEY.to_owned())]);
    variables.push(unoptimised_wasm());
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        // A named model spares the request that would choose one.
        "model": {"name": "gemini-2.5-flash"},
        "tools": {"allowed": ["run_shell_command", "invoke_agent", format!("mcp_{PROBE_SERVER}_{PROBE_TOOL}")]},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "privacy": {"usageStatisticsEnabled": false},
        "telemetry": {"enabled": false},
    });
    Connection { variables, settings: vec![("settings.json", settings)] }
}
