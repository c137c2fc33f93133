//! How `verify` drives Claude Code.

use serde_json::json;

use super::switches::SETTINGS_FILES;
use crate::harness::Harness;
use crate::harness::driver::probe::{
    Connection, Delegation, FAKE_KEY, FolderVariable, Mirrored, Probe, ScriptedCall, switched_on,
};
use crate::harness::driver::switches::SettingKey;

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Claude,
    start: &["-p"],
    resume: &["--continue", "-p"],
    shell: |command| ScriptedCall::new("Bash", json!({"command": command})),
    delegation: Some(delegation),
    connection,
    mirrored: Mirrored {
        // The name of Claude's keychain entry follows from this variable.
        folder_variable: FolderVariable::Always("CLAUDE_CONFIG_DIR"),
        // Claude would start the servers of any `.mcp.json` above the scratch folder.
        arguments: &["--strict-mcp-config"],
        instructions: &["CLAUDE.md"],
        instructions_in_home: &[],
        settings: &[SettingKey { files: SETTINGS_FILES, key: "enabledPlugins.mosaic@inline" }],
    },
    machine_settings: &[
        "/etc/claude-code/managed-settings.json",
        "/etc/claude-code/managed-settings.d",
        "/etc/claude-code/managed-mcp.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.d",
        "/Library/Application Support/ClaudeCode/managed-mcp.json",
    ],
    inert_keys: &["$schema", "permissions", "claudeMdExcludes", "disableAllHooks", "allowManagedHooksOnly"],
};

/// Explore is the hard case: it reads no instruction file.
fn delegation(prompt: &str) -> Delegation {
    let input = json!({
        "description": "Check delivery", "prompt": prompt, "subagent_type": "Explore", "run_in_background": false,
    });
    Delegation { start: ScriptedCall::new("Agent", input), wait: None, finish: None }
}

fn connection(url: &str) -> Connection {
    let mut variables = switched_on(&["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"]);
    variables.extend([("ANTHROPIC_BASE_URL", url.to_owned()), ("ANTHROPIC_API_KEY", FAKE_KEY.to_owned())]);
    Connection { variables, settings: vec![("settings.json", json!({"permissions": {"allow": ["Bash"]}}))] }
}
