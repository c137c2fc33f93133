//! How `verify` drives Pi.

use serde_json::json;

use crate::harness::Harness;
use crate::harness::driver::probe::{
    AssetProbe, Connection, FAKE_KEY, FolderVariable, Mirrored, Probe, ScriptedCall, slash_command,
    switched_on,
};

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Pi,
    start: &["-p"],
    resume: &["--continue", "-p"],
    shell: |command| ScriptedCall::new("bash", json!({"command": command})),
    delegation: None,
    assets: AssetProbe {
        command: Some(slash_command),
        fills_arguments: true,
        open_skill: None,
        delegation: None,
        call_tool: |server, tool, input| {
            ScriptedCall::new(&format!("mcp__{}__{tool}", server.replace('-', "_")), input)
        },
    },
    connection,
    mirrored: Mirrored {
        folder_variable: FolderVariable::Always("PI_CODING_AGENT_DIR"),
        arguments: &[],
        instructions: &["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "SYSTEM.md", "APPEND_SYSTEM.md"],
        instructions_in_home: &[],
        settings: &[],
    },
    machine_settings: &[],
    inert_keys: &[],
};

fn connection(url: &str) -> Connection {
    let mut variables = switched_on(&["PI_OFFLINE", "PI_SKIP_VERSION_CHECK"]);
    variables.push(("PI_TELEMETRY", "0".to_owned()));
    let provider = json!({
        "baseUrl": format!("{url}/v1"), "api": "openai-completions", "apiKey": FAKE_KEY,
        "models": [{"id": "recorder", "contextWindow": 10_000_000}],
    });
    let settings = vec![
        ("models.json", json!({"providers": {"recorder": provider}})),
        ("settings.json", json!({"defaultProvider": "recorder", "defaultModel": "recorder"})),
    ];
    Connection { variables, settings }
}
