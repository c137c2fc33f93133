//! How `verify` drives Copilot CLI.

use serde_json::json;

use super::switches::MANAGED_FILES;
use super::{HOME_VARIABLE, INSTRUCTIONS};
use crate::harness::Harness;
use crate::harness::driver::probe::{
    AssetProbe, Connection, Delegation, FAKE_KEY, FolderVariable, Mirrored, Probe, ScriptedCall,
};

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Copilot,
    start: &["-p"],
    resume: &["--continue", "-p"],
    shell: |command| ScriptedCall::new("bash", json!({"command": command, "description": "Check delivery"})),
    // This is the hard case: it reads no instruction file.
    delegation: Some(|prompt| delegation("explore", prompt)),
    assets: AssetProbe {
        command: None,
        fills_arguments: true,
        open_skill: None,
        delegation: Some(|name, is_linked, prompt| {
            delegation(&format!("{}{name}", if is_linked { "" } else { "mosaic:" }), prompt)
        }),
        call_tool: |server, tool, input| ScriptedCall::new(&format!("{server}-{tool}"), input),
    },
    connection,
    mirrored: Mirrored {
        folder_variable: FolderVariable::IfSet(HOME_VARIABLE),
        arguments: &[],
        instructions: &[INSTRUCTIONS],
        instructions_in_home: &[],
        settings: &[],
    },
    machine_settings: &[MANAGED_FILES[0], MANAGED_FILES[1], "/etc/github-copilot/policy.d"],
    inert_keys: &["$schema", "permissions"],
};

fn delegation(name: &str, prompt: &str) -> Delegation {
    let input = json!({
        "agent_type": name, "description": "Check delivery", "mode": "sync", "name": "check", "prompt": prompt,
    });
    Delegation { start: ScriptedCall::new("task", input), wait: None, finish: None }
}

fn connection(url: &str) -> Connection {
    let variables = [
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
        ("COPILOT_PROVIDER_BASE_URL", &format!("{url}/v1")),
        ("COPILOT_PROVIDER_API_KEY", FAKE_KEY),
        ("COPILOT_MODEL", "recorder"),
        // This spelling approves tools, but no path outside the project, and trusts no folder.
        ("COPILOT_ALLOW_ALL", "1"),
        // The project's settings then bear on hooks, as they do in a folder that the user trusts.
        ("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS", "true"),
    ];
    Connection {
        variables: variables.map(|(name, value)| (name, value.to_owned())).into(),
        settings: Vec::new(),
    }
}
