use serde_json::json;

use super::{Connection, Delegation, FAKE_KEY, Harness, Mirror, Probe, Result, ScriptedCall, switched_on};
use crate::ops::verify::scratch::Effect::{Hides, HidesWhen};
use crate::ops::verify::scratch::{Carry, carry};

pub(super) static PROBE: Probe = Probe {
    harness: Harness::Claude,
    start: &["-p"],
    resume: &["--continue", "-p"],
    shell: |command| ScriptedCall::new("Bash", json!({"command": command})),
    delegation: Some(delegation),
    connection,
    reflect,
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

const SETTINGS: &[Carry] = &[
    carry("claudeMdExcludes", Hides),
    carry("disableAllHooks", HidesWhen(true)),
    carry("enabledPlugins.mosaic@*", HidesWhen(false)),
    carry("env.CLAUDE_CODE_DISABLE_CLAUDE_MDS", Hides),
    carry("env.CLAUDE_CODE_SAFE_MODE", Hides),
    carry("env.CLAUDE_CODE_SIMPLE", Hides),
];

fn reflect(mirror: &mut Mirror) -> Result<()> {
    // Set even for the usual folder: the name of Claude's keychain entry follows from it.
    mirror.name_config_dir("CLAUDE_CONFIG_DIR")?;
    // Claude would start the servers of any `.mcp.json` above the scratch folder.
    mirror.arguments.push("--strict-mcp-config");
    mirror.hiding_variables(&[
        "CLAUDE_CODE_DISABLE_CLAUDE_MDS",
        "CLAUDE_CODE_SAFE_MODE",
        "CLAUDE_CODE_SIMPLE",
    ]);
    mirror.instructions(&["CLAUDE.md"])?;
    mirror.user_settings("settings.json", SETTINGS)?;
    mirror.project_settings(".claude/settings.json", SETTINGS)?;
    mirror.project_settings(".claude/settings.local.json", SETTINGS)
}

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
