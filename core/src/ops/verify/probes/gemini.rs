use serde_json::json;

use super::{Connection, Delegation, FAKE_KEY, Harness, Mirror, Probe, Result, ScriptedCall};
use crate::ops::verify::scratch::Effect::{Context, Hides, HidesWhen};
use crate::ops::verify::scratch::{Carry, carry};

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Gemini,
    start: &["-p"],
    resume: &["--resume", "latest", "-p"],
    shell: |command| ScriptedCall::new("run_shell_command", json!({"command": command})),
    delegation: Some(delegation),
    connection,
    reflect,
    machine_settings: &[
        "/etc/gemini-cli/settings.json",
        "/etc/gemini-cli/system-defaults.json",
        "/Library/Application Support/GeminiCli/settings.json",
        "/Library/Application Support/GeminiCli/system-defaults.json",
    ],
    inert_keys: &["$schema", "ui", "context", "hooksConfig"],
};

const SETTINGS: &[Carry] = &[
    carry("context.importFormat", Context),
    carry("hooksConfig.enabled", HidesWhen(false)),
    carry("hooksConfig.disabled", Hides),
    carry("security.allowedExtensions", Hides),
];

fn reflect(mirror: &mut Mirror) -> Result<()> {
    mirror.folder_variable("GEMINI_CLI_HOME")?;
    mirror.instructions(&["GEMINI.md"])?;
    mirror.user_settings("settings.json", SETTINGS)?;
    mirror.user_settings("extensions/extension-enablement.json", &[carry("mosaic.overrides", Hides)])?;
    mirror.project_settings(".gemini/settings.json", SETTINGS)
}

fn delegation(prompt: &str) -> Delegation {
    Delegation {
        start: ScriptedCall::new("invoke_agent", json!({"agent_name": "generalist", "prompt": prompt})),
        wait: None,
        finish: Some(ScriptedCall::new("complete_task", json!({"result": {"response": "ok"}}))),
    }
}

fn connection(url: &str) -> Connection {
    let switches = ["GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_FORCE_FILE_STORAGE"];
    let mut variables = switches.map(|name| (name, "true".to_owned())).to_vec();
    variables.extend([("GOOGLE_GEMINI_BASE_URL", url.to_owned()), ("GEMINI_API_KEY", FAKE_KEY.to_owned())]);
    let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        // A named model spares the request that would choose one.
        "model": {"name": "gemini-2.5-flash"},
        "tools": {"allowed": ["run_shell_command", "invoke_agent"]},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "privacy": {"usageStatisticsEnabled": false},
        "telemetry": {"enabled": false},
    });
    Connection { variables, settings: vec![("settings.json", settings)] }
}
