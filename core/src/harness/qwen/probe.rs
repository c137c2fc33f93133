//! How `verify` drives Qwen Code.

use serde_json::{Value, json};

use super::HOME_VARIABLE;
use super::instructions::INSTRUCTIONS;
use super::switches::{MACHINE_SETTINGS, SETTINGS_FILES};
use crate::harness::Harness;
use crate::harness::driver::probe::{
    AssetProbe, Connection, Delegation, FAKE_KEY, FolderVariable, Mirrored, PROBE_SERVER, PROBE_TOOL, Probe,
    ScriptedCall, slash_command, unoptimised_wasm,
};
use crate::harness::driver::switches::SettingKey;

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Qwen,
    start: &[],
    resume: &["--continue"],
    shell: |command| ScriptedCall::new("run_shell_command", json!({"command": command})),
    delegation: Some(|prompt| delegation("general-purpose", prompt)),
    assets: AssetProbe {
        command: Some(slash_command),
        fills_arguments: true,
        open_skill: None,
        delegation: Some(|name, _, prompt| delegation(name, prompt)),
        call_tool,
    },
    connection,
    mirrored: Mirrored {
        folder_variable: FolderVariable::IfSet(HOME_VARIABLE),
        arguments: &[],
        instructions: &INSTRUCTIONS,
        instructions_in_home: &[],
        settings: &[SettingKey { files: SETTINGS_FILES, key: "context.importFormat" }],
    },
    machine_settings: &MACHINE_SETTINGS,
    inert_keys: &["$schema", "$version", "context", "ui.theme"],
};

fn delegation(name: &str, prompt: &str) -> Delegation {
    let input =
        json!({"description": "Probe", "prompt": prompt, "run_in_background": false, "subagent_type": name});
    Delegation { start: ScriptedCall::new("agent", input), wait: None, finish: None }
}

/// The model is not given an MCP server's tools, but one tool that calls them.
fn call_tool(server: &str, tool: &str, input: Value) -> ScriptedCall {
    ScriptedCall::new("tool_call", json!({"arguments": input, "name": format!("mcp__{server}__{tool}")}))
}

fn connection(url: &str) -> Connection {
    let variables = vec![
        ("OPENAI_API_KEY", FAKE_KEY.to_owned()),
        ("OPENAI_BASE_URL", format!("{url}/v1")),
        ("OPENAI_MODEL", "recorder".to_owned()),
        // Qwen Code would load itself a second time, only to raise its limit on memory.
        ("QWEN_CODE_NO_RELAUNCH", "true".to_owned()),
        unoptimised_wasm(),
    ];
    // The usual mode, `auto`, has the model judge each shell call whatever the rules say. It reads any file unasked.
    let allowed = ["agent", "read_file", "run_shell_command", &format!("mcp__{PROBE_SERVER}__{PROBE_TOOL}")];
    let settings = json!({
        "$version": 4,
        "general": {"enableAutoUpdate": false, "preventSystemSleep": false},
        "memory": {"enableManagedAutoDream": false, "enableManagedAutoMemory": false},
        "permissions": {"allow": allowed},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {"auth": {"selectedType": "openai"}},
        "tools": {"approvalMode": "default"},
    });
    Connection { variables, settings: vec![(super::SETTINGS, settings)] }
}
