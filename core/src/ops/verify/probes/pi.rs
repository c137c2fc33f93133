use serde_json::json;

use super::{Connection, FAKE_KEY, Harness, Mirror, Probe, Result, ScriptedCall, switched_on};
use crate::ops::verify::scratch::Effect::Excludes;
use crate::ops::verify::scratch::carry;

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Pi,
    start: &["-p"],
    resume: &["--continue", "-p"],
    shell: |command| ScriptedCall::new("bash", json!({"command": command})),
    delegation: None,
    connection,
    reflect,
    machine_settings: &[],
    inert_keys: &[],
};

fn reflect(mirror: &mut Mirror) -> Result<()> {
    mirror.name_config_dir("PI_CODING_AGENT_DIR")?;
    mirror.instructions(&[
        "AGENTS.md",
        "AGENTS.override.md",
        "CLAUDE.md",
        "SYSTEM.md",
        "APPEND_SYSTEM.md",
    ])?;
    mirror.user_settings("settings.json", &[carry("extensions", Excludes)])
}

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
