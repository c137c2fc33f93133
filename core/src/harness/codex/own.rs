//! The user's own things in Codex.

use serde_json::{Map, Value, json};

use super::config::CONFIG;
use super::hooks::HOOKS_FILE;
use crate::Result;
use crate::base::text::references::ValuePart;
use crate::harness::driver::config_dir::{ConfigDir, strings};
use crate::harness::driver::own::{OwnFiles, Translation, Unmoved, Untranslatable, line_of};
use crate::harness::driver::own_command::{self, counted_from_one};
use crate::harness::driver::own_folder::{FolderDepth, FolderUsage, OwnFolder};
use crate::harness::driver::own_server::{OwnServer, ServerDialect, renamed};
use crate::harness::edit::toml;
use crate::home::catalog::{Asset, AssetKind};

pub(super) static OWN: OwnFiles = OwnFiles {
    folders,
    assets_in_settings: None,
    servers,
    own_server_wins: true,
    skills_also_read_by: None,
    scoped_rules: None,
    unmoved: &[
        Unmoved { what: "hooks", path: HOOKS_FILE, key: Some("hooks") },
        Unmoved { what: "permissions", path: "rules", key: None },
        Unmoved { what: "developer instructions", path: CONFIG, key: Some("developer_instructions") },
    ],
};

const SERVERS: ServerDialect = ServerDialect {
    harmless: &[
        "bearer_token_env_var",
        "default_tools_approval_mode",
        "env_http_headers",
        "env_vars",
        "required",
        "startup_timeout_ms",
        "startup_timeout_sec",
        "supports_parallel_tool_calls",
        "tool_timeout_sec",
    ],
    value: |value| Ok(vec![ValuePart::Text(value.to_owned())]),
    expands_everywhere: false,
};

const AGENT_KEYS: [&str; 3] = ["description", "developer_instructions", "name"];
/// A role is a whole layer of settings, so any key beyond these may be a limit.
const OTHER_AGENT_KEYS: [&str; 8] = [
    "features",
    "model",
    "model_reasoning_effort",
    "model_reasoning_summary",
    "model_verbosity",
    "nickname_candidates",
    "personality",
    "sandbox_mode",
];

fn folders(config_dir: &ConfigDir) -> Vec<OwnFolder> {
    let dir = &config_dir.dir;
    let prompts =
        OwnFolder::markdown(AssetKind::Command, dir.join("prompts"), FolderDepth::OneLevel, command);
    let mut folders = vec![OwnFolder::skills(dir.join("skills"), FolderDepth::Any)];
    folders.extend(OwnFolder::shared_skills(config_dir, FolderDepth::Any));
    folders.push(OwnFolder { usage: FolderUsage::Retired, ..prompts });
    folders.push(OwnFolder::toml(AssetKind::Subagent, dir.join("agents"), subagent));
    folders
}

fn command(prompt: &Asset) -> Result<Translation, Untranslatable> {
    let body = own_command::translate(prompt.body(), |text| counted_from_one(text).map(Ok))?;
    let carried = ["description", "argument-hint"];
    let fields = carried.map(|key| (key, prompt.front.line(key).into()));
    Ok(Translation::written(fields, &body, (&prompt.front.fields, &carried))
        .staying("only earlier releases of Codex read it"))
}

fn subagent(name: &str, role: &Map<String, Value>) -> Result<Translation, Untranslatable> {
    let features = role.get("features").and_then(Value::as_object).cloned().unwrap_or_default();
    let keys =
        role.keys().filter(|key| !AGENT_KEYS.iter().chain(&OTHER_AGENT_KEYS).any(|known| known == key));
    let switched_off =
        features.iter().filter(|(key, is_on)| *key != "shell_tool" && **is_on != true).map(|(key, _)| key);
    if let Some(key) = keys.chain(switched_off).next() {
        return Err(format!("other harnesses would not honour its `{key}`"));
    }
    let body = role
        .get("developer_instructions")
        .and_then(Value::as_str)
        .ok_or("it has no `developer_instructions`")?;
    // No other harness has a shell that can only read.
    let is_read_only = role.get("sandbox_mode").is_some_and(|mode| mode == "read-only");
    let has_no_shell = features.get("shell_tool").is_some_and(|is_on| is_on == false);
    let fields = [
        ("name", name.into()),
        ("description", line_of(role, "description")),
        ("tools", is_read_only.then_some("Read, Grep, Glob").into()),
        ("disallowedTools", (has_no_shell && !is_read_only).then_some("Bash").into()),
    ];
    Ok(Translation::written(fields, body, (role, &AGENT_KEYS)))
}

fn servers(config_dir: &ConfigDir) -> Result<Vec<OwnServer>> {
    let path = config_dir.dir.join(CONFIG);
    let mut servers = SERVERS.read(&config_dir.toml(&path)?["mcp_servers"], &path, standard);
    let linked = toml::marked_entries(&config_dir.text(&path)?.unwrap_or_default());
    servers.retain(|server| !linked.iter().any(|entry| entry.key == ["mcp_servers", &server.name]));
    Ok(servers)
}

fn standard(own: Value) -> Value {
    let mut entry = renamed(own.clone(), "http_headers", "headers");
    let mut refer = |table: &str, name: &str, prefix: &str, variable: &str| {
        if entry[table].is_null() || entry[table].is_object() {
            entry[table][name] = json!({ "written": format!("{prefix}${{{variable}}}") });
        }
    };
    for variable in strings(&own["env_vars"]) {
        refer("env", variable, "", variable);
    }
    for (header, variable) in own["env_http_headers"].as_object().into_iter().flatten() {
        refer("headers", header, "", variable.as_str().unwrap_or_default());
    }
    if let Some(variable) = own["bearer_token_env_var"].as_str() {
        refer("headers", "Authorization", "Bearer ", variable);
    }
    entry
}
