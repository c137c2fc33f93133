//! How `verify` drives Codex.

use serde_json::{Value, json};

use super::HOME_VARIABLE;
use super::switches::SETTINGS_FILES;
use crate::harness::Harness;
use crate::harness::driver::probe::{
    AssetProbe, Connection, Delegation, FAKE_KEY, FolderVariable, Mirrored, Probe, ScriptedCall,
};
use crate::harness::driver::switches::SettingKey;

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Codex,
    start: &["exec"],
    resume: &["exec", "resume", "--last"],
    shell,
    delegation: Some(|prompt| delegation(json!({"task_name": "check"}), prompt)),
    assets: AssetProbe {
        command: Some(|name, is_linked, prompt| {
            vec![format!("${}{name} {prompt}", if is_linked { "" } else { "mosaic:" })]
        }),
        fills_arguments: false,
        open_skill: None,
        delegation: Some(|name, _, prompt| {
            delegation(json!({"agent_type": name, "task_name": "special"}), prompt)
        }),
        call_tool: |server, tool, input| {
            let server = server.replace('-', "_");
            ScriptedCall::new("exec", format!("text(await tools.mcp__{server}__{tool}({input}))").into())
        },
    },
    connection,
    mirrored: Mirrored {
        folder_variable: FolderVariable::Always(HOME_VARIABLE),
        arguments: &[],
        instructions: &["AGENTS.md", "AGENTS.override.md"],
        instructions_in_home: &[],
        settings: &[
            SettingKey { files: SETTINGS_FILES, key: "developer_instructions" },
            SettingKey { files: SETTINGS_FILES, key: "project_doc_max_bytes" },
            SettingKey { files: SETTINGS_FILES, key: "projects.*.trust_level" },
        ],
    },
    machine_settings: &[
        "/etc/codex/config.toml",
        "/etc/codex/hooks.json",
        "/etc/codex/managed_config.toml",
        "/etc/codex/requirements.toml",
    ],
    inert_keys: &["developer_instructions", "project_doc_max_bytes", "allow_managed_hooks_only"],
};

/// Far more than any step takes, so that only the runner's own time-out ends a wait.
const PATIENCE_MS: u32 = 600_000;

/// Codex's default model reaches its tools through a script.
fn shell(command: &str) -> ScriptedCall {
    let options = json!({"yield_time_ms": PATIENCE_MS});
    let arguments = json!({"cmd": command, "yield_time_ms": PATIENCE_MS});
    ScriptedCall::new(
        "exec",
        format!("// @exec: {options}\ntext(await tools.exec_command({arguments}))").into(),
    )
}

/// Without the agent's history, the subagent has only what is delivered to it.
fn delegation(mut task: Value, prompt: &str) -> Delegation {
    task["message"] = prompt.into();
    task["fork_turns"] = "none".into();
    let spawn = ScriptedCall::new("spawn_agent", task);
    let wait = ScriptedCall::new("wait_agent", json!({"timeout_ms": PATIENCE_MS}));
    let [start, wait] = [spawn, wait].map(|call| call.within("collaboration"));
    Delegation { start, wait: Some(wait), finish: None }
}

fn connection(url: &str) -> Connection {
    let settings = json!({
        "model_provider": "recorder",
        "model_providers": {"recorder": {
            "name": "recorder", "base_url": format!("{url}/v1"), "env_key": "RECORDER_KEY", "wire_api": "responses",
        }},
        "cli_auth_credentials_store": "file",
        "mcp_oauth_credentials_store": "file",
        // Codex's own sandbox does not start in every container, and the recorder asks for nothing that needs one.
        "sandbox_mode": "danger-full-access",
        "approval_policy": "never",
        "allow_login_shell": false,
        "check_for_update_on_startup": false,
        // Codex would begin without a server that is slow to answer, as any is on a busy machine.
        "mcp_optional_startup_grace_ms": 60_000,
        "analytics": {"enabled": false},
        "feedback": {"enabled": false},
        "otel": {"metrics_exporter": "none"},
        "features": {"apps": false, "remote_plugin": false, "shell_snapshot": false},
    });
    Connection {
        variables: vec![("RECORDER_KEY", FAKE_KEY.to_owned())],
        settings: vec![("config.toml", settings)],
    }
}
