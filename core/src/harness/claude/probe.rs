//! How `verify` drives Claude Code.

use serde_json::json;

use super::switches::SETTINGS_FILES;
use crate::harness::Harness;
use crate::harness::driver::probe::{
    AssetProbe, Connection, Delegation, FAKE_KEY, FolderVariable, Mirrored, PROBE_SERVER, Probe,
    ScriptedCall, slash_command, switched_on,
};
use crate::harness::driver::switches::SettingKey;

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Claude,
    start: &["-p"],
    resume: &["--continue", "-p"],
    shell: |command| ScriptedCall::new("Bash", json!({"command": command})),
    // Explore is the hard case: it reads no instruction file.
    delegation: Some(|prompt| delegation("Explore", prompt)),
    assets: AssetProbe {
        command: Some(slash_command),
        fills_arguments: true,
        open_skill: None,
        delegation: Some(|name, is_linked, prompt| {
            delegation(&format!("{}{name}", if is_linked { "" } else { "mosaic:" }), prompt)
        }),
        call_tool: |server, tool, input| {
            ScriptedCall::new(&format!("mcp__plugin_mosaic_{server}__{tool}"), input)
        },
    },
    connection,
    mirrored: Mirrored {
        // The name of Claude's keychain entry follows from this variable.
        folder_variable: FolderVariable::Always("CLAUDE_CONFIG_DIR"),
        // Claude would start the servers of any `.mcp.json` above the scratch folder. This allows only the recorder's.
        arguments: &[
            r#"--settings={"allowedMcpServers":[{"serverUrl":"http://127.0.0.1:*/mosaic-probe-mcp"}]}"#,
        ],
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

fn delegation(name: &str, prompt: &str) -> Delegation {
    let input = json!({
        "description": "Check delivery", "prompt": prompt, "subagent_type": name, "run_in_background": false,
    });
    Delegation { start: ScriptedCall::new("Agent", input), wait: None, finish: None }
}

fn connection(url: &str) -> Connection {
    let mut variables = switched_on(&["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"]);
    variables.extend([("ANTHROPIC_BASE_URL", url.to_owned()), ("ANTHROPIC_API_KEY", FAKE_KEY.to_owned())]);
    let settings = json!({
        "permissions": {"allow": ["Bash", format!("mcp__plugin_mosaic_{PROBE_SERVER}")]},
    });
    Connection { variables, settings: vec![("settings.json", settings)] }
}
