//! The user's own things in Copilot CLI.

use serde_json::Value;

use super::SETTINGS;
use super::servers::USERS_SERVERS;
use super::tools::SUBAGENT_TOOLS;
use crate::Result;
use crate::harness::driver::config_dir::{ConfigDir, strings};
use crate::harness::driver::own::{OwnFiles, Translation, Unmoved, Untranslatable};
use crate::harness::driver::own_folder::{FolderDepth, OwnFolder};
use crate::harness::driver::own_server::{OwnServer, ServerDialect, dollar_parts};
use crate::home::catalog::path_scope::PathScope;
use crate::home::catalog::{Asset, AssetKind};

pub(super) static OWN: OwnFiles = OwnFiles {
    folders,
    assets_in_settings: None,
    servers,
    own_server_wins: true,
    skills_also_read_by: None,
    scoped_rules: None,
    unmoved: &[
        Unmoved { what: "hooks", path: "hooks", key: None },
        Unmoved { what: "hooks", path: SETTINGS, key: Some("hooks") },
        Unmoved { what: "plugins", path: "installed-plugins", key: None },
    ],
};

const SERVERS: ServerDialect = ServerDialect {
    harmless: &["description", "timeout"],
    value: |value| dollar_parts(value, true),
    expands_everywhere: true,
};

/// It may get nothing from a link in the original's place.
const READ_BY_VS_CODE: &str = "VS Code reads it too";

/// The groups of tools that a subagent may name, beside the single tools.
const TOOL_GROUPS: [(&str, &[&str]); 7] = [
    ("read", &["Read"]),
    ("search", &["Grep", "Glob"]),
    ("execute", &["Bash"]),
    ("shell", &["Bash"]),
    ("web", &["WebFetch", "WebSearch"]),
    ("agent", &["Agent"]),
    ("todo", &["TodoWrite"]),
];

fn folders(config_dir: &ConfigDir) -> Vec<OwnFolder> {
    let dir = &config_dir.dir;
    let own = [
        OwnFolder::markdown(AssetKind::Skill, dir.join("skills"), FolderDepth::Any, |skill| {
            Ok(Translation::verbatim(skill)?.staying(READ_BY_VS_CODE))
        }),
        OwnFolder::markdown(AssetKind::Subagent, dir.join("agents"), FolderDepth::Any, subagent),
        OwnFolder::markdown(AssetKind::Instruction, dir.join("instructions"), FolderDepth::Any, instruction),
    ];
    own.into_iter().chain(OwnFolder::shared_skills(config_dir, FolderDepth::Any)).collect()
}

fn instruction(rule: &Asset) -> Result<Translation, Untranslatable> {
    let reason = match PathScope::is_in(&rule.text) {
        true => READ_BY_VS_CODE,
        false => "Copilot CLI reads it for every file",
    };
    Ok(Translation::verbatim(rule)?.staying(reason))
}

fn subagent(agent: &Asset) -> Result<Translation, Untranslatable> {
    let own_tools = agent.front.list("tools", &[',']).filter(|names| !names.iter().any(|name| name == "*"));
    let tools = own_tools.map(|names| {
        let known = SUBAGENT_TOOLS.iter().chain(&TOOL_GROUPS);
        let allowed = known.filter(|(own, _)| names.iter().any(|name| name.eq_ignore_ascii_case(own)));
        let mut allowed: Vec<_> = allowed.flat_map(|(_, common)| common.iter().copied()).collect();
        allowed.sort_unstable();
        allowed.dedup();
        allowed
    });
    if tools.as_ref().is_some_and(Vec::is_empty) {
        return Err("other harnesses have none of its tools".to_owned());
    }
    let fields = [
        ("name", agent.name.as_str().into()),
        ("description", agent.description().into()),
        ("tools", tools.map(|names| names.join(", ")).into()),
    ];
    let copy = Translation::written(fields, agent.body(), (&agent.front.fields, &["description", "name"]));
    Ok(copy.staying(READ_BY_VS_CODE))
}

fn servers(config_dir: &ConfigDir) -> Result<Vec<OwnServer>> {
    let path = config_dir.dir.join(USERS_SERVERS);
    // Copilot CLI writes a list of tools for every server, and this one limits nothing.
    let standard = |mut entry: Value| {
        if strings(&entry["tools"]).any(|tool| tool == "*") {
            entry["tools"] = Value::Null;
        }
        entry
    };
    let mut servers = SERVERS.read(&config_dir.json(&path)?["mcpServers"], &path, standard);
    let settings = config_dir.json(&config_dir.dir.join(SETTINGS)).unwrap_or_default();
    for server in &mut servers {
        if strings(&settings["disabledMcpServers"]).any(|name| name == server.name) {
            server.translation = Err("it is switched off".to_owned());
        }
    }
    Ok(servers)
}
