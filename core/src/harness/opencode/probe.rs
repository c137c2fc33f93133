//! How `verify` drives OpenCode.

use serde_json::json;

use crate::harness::Harness;
use crate::harness::driver::probe::{
    AssetProbe, Connection, Delegation, FAKE_KEY, FolderVariable, Mirrored, Probe, ScriptedCall, switched_on,
};

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Opencode,
    start: &["run", "--title", "verify"],
    resume: &["run", "--continue"],
    shell: |command| ScriptedCall::new("bash", json!({"command": command, "description": "Check the guard"})),
    delegation: Some(|prompt| delegation("general", prompt)),
    assets: ASSETS,
    connection,
    mirrored: MIRRORED,
    machine_settings: &[
        "/etc/opencode/opencode.json",
        "/etc/opencode/opencode.jsonc",
        "/Library/Application Support/opencode/opencode.json",
        "/Library/Application Support/opencode/opencode.jsonc",
    ],
    inert_keys: &["$schema", "permission", "autoupdate"],
};

pub(super) static PROBE_2: Probe = Probe {
    shell: |command| ScriptedCall::new("shell", json!({"command": command})),
    delegation: Some(|prompt| delegation_2("general", prompt)),
    assets: AssetProbe {
        command: None,
        delegation: Some(|name, _, prompt| delegation_2(name, prompt)),
        ..ASSETS
    },
    // Without this, a bare start would leave a background service behind.
    mirrored: Mirrored { arguments: &["--standalone"], ..MIRRORED },
    ..PROBE
};

const ASSETS: AssetProbe = AssetProbe {
    command: Some(|name, _, prompt| ["--command", name, prompt].map(String::from).into()),
    fills_arguments: true,
    open_skill: None,
    delegation: Some(|name, _, prompt| delegation(name, prompt)),
    call_tool: |server, tool, input| ScriptedCall::new(&format!("{server}_{tool}"), input),
};

const MIRRORED: Mirrored = Mirrored {
    folder_variable: FolderVariable::IfSet("OPENCODE_CONFIG_DIR"),
    arguments: &[],
    instructions: &["AGENTS.md"],
    instructions_in_home: &[".claude/CLAUDE.md"],
    settings: &[],
};

fn delegation_2(name: &str, prompt: &str) -> Delegation {
    let input = json!({"agent": name, "description": "Check delivery", "prompt": prompt});
    Delegation { start: ScriptedCall::new("subagent", input), wait: None, finish: None }
}

fn delegation(name: &str, prompt: &str) -> Delegation {
    let input = json!({"description": "Check delivery", "prompt": prompt, "subagent_type": name});
    Delegation { start: ScriptedCall::new("task", input), wait: None, finish: None }
}

fn connection(url: &str) -> Connection {
    let mut variables = switched_on(&[
        "OPENCODE_DISABLE_AUTOUPDATE",
        "OPENCODE_DISABLE_LSP_DOWNLOAD",
        "OPENCODE_DISABLE_MODELS_FETCH",
    ]);
    // With any plugin, OpenCode first waits for npm to install its plugin library.
    variables.push(("npm_config_offline", "true".to_owned()));
    let settings = json!({
        "model": "recorder/recorder",
        "enabled_providers": ["recorder"],
        "provider": {"recorder": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{url}/v1"), "apiKey": FAKE_KEY},
            "models": {"recorder": {}},
        }},
        "share": "disabled",
        "snapshot": false,
    });
    Connection { variables, settings: vec![("opencode.json", settings)] }
}
