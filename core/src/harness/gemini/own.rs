//! The user's own things in Gemini CLI.

use super::SETTINGS;
use crate::Result;
use crate::harness::driver::braced_prompt;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::own::{OwnFiles, Translation, Unmoved, Untranslatable};
use crate::harness::driver::own_folder::{FolderDepth, OwnFolder};
use crate::harness::driver::own_server::{OwnServer, ServerDialect, dollar_parts, renamed};
use crate::home::catalog::{Asset, AssetKind};

pub(super) static OWN: OwnFiles = OwnFiles {
    folders,
    assets_in_settings: None,
    servers,
    // Beside an extension's server of the same name, the user's is started twice.
    own_server_wins: false,
    skills_also_read_by: None,
    scoped_rules: None,
    unmoved: &[
        Unmoved { what: "hooks", path: SETTINGS, key: Some("hooks") },
        Unmoved { what: "permissions", path: "policies", key: None },
        Unmoved { what: "extensions", path: "extensions", key: None },
    ],
};

const SERVERS: ServerDialect = ServerDialect {
    harmless: &["description", "timeout", "trust"],
    value: |value| dollar_parts(value, true),
    expands_everywhere: true,
};

/// A tool that is not here has no equal in the home's format, so the copy goes without it.
const TOOLS: [(&str, &str); 10] = [
    ("read_file", "Read"),
    ("grep_search", "Grep"),
    ("search_file_content", "Grep"),
    ("glob", "Glob"),
    ("replace", "Edit"),
    ("write_file", "Write"),
    ("run_shell_command", "Bash"),
    ("web_fetch", "WebFetch"),
    ("google_web_search", "WebSearch"),
    ("activate_skill", "Skill"),
];

fn folders(config_dir: &ConfigDir) -> Vec<OwnFolder> {
    let dir = &config_dir.dir;
    vec![
        OwnFolder::skills(dir.join("skills"), FolderDepth::OneLevel),
        OwnFolder::shared_skills_in(dir.parent().unwrap_or(dir), FolderDepth::OneLevel),
        OwnFolder::toml(AssetKind::Command, dir.join("commands"), braced_prompt::import_toml),
        OwnFolder::markdown(AssetKind::Subagent, dir.join("agents"), FolderDepth::OneLevel, subagent),
    ]
}

fn subagent(agent: &Asset) -> Result<Translation, Untranslatable> {
    if agent.front.line("kind").is_some_and(|kind| kind != "local") {
        return Err("it runs on another machine".to_owned());
    }
    let own_tools = agent.front.list("tools", &[',']).filter(|names| !names.iter().any(|name| name == "*"));
    let tools = own_tools.map(|names| {
        let allowed = TOOLS.iter().filter(|(own, _)| names.iter().any(|name| name == own));
        let mut allowed: Vec<_> = allowed.map(|(_, common)| *common).collect();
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
    Ok(Translation::written(fields, agent.body(), (&agent.front.fields, &["description", "kind", "name"])))
}

fn servers(config_dir: &ConfigDir) -> Result<Vec<OwnServer>> {
    let path = config_dir.dir.join(SETTINGS);
    let settings = config_dir.json(&path)?;
    let mut servers = SERVERS.read(&settings["mcpServers"], &path, |entry| renamed(entry, "httpUrl", "url"));
    let enablement = config_dir.json(&config_dir.dir.join("mcp-server-enablement.json")).unwrap_or_default();
    for server in &mut servers {
        let lists = |key: &str| Some(settings["mcp"][key].as_array()?.contains(&server.name.as_str().into()));
        let is_disabled = enablement[server.name.to_lowercase()]["enabled"] == false;
        if is_disabled || lists("excluded") == Some(true) || lists("allowed") == Some(false) {
            server.translation = Err("it is switched off".to_owned());
        }
    }
    Ok(servers)
}
