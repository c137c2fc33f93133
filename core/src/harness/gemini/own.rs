//! The user's own things in Gemini CLI.

use serde_json::{Map, Value};

use super::SETTINGS;
use crate::Result;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::own::{OwnFiles, Translation, Unmoved, Untranslatable, line_of};
use crate::harness::driver::own_command;
use crate::harness::driver::own_folder::{FolderDepth, OwnFolder};
use crate::harness::driver::own_server::{OwnServer, ServerDialect, dollar_parts, renamed};
use crate::home::catalog::template::Segment;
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
        OwnFolder::toml(AssetKind::Command, dir.join("commands"), |_, fields| command(fields)),
        OwnFolder::markdown(AssetKind::Subagent, dir.join("agents"), FolderDepth::OneLevel, subagent),
    ]
}

fn command(fields: &Map<String, Value>) -> Result<Translation, Untranslatable> {
    let prompt = fields.get("prompt").and_then(Value::as_str).ok_or("it has no `prompt`")?;
    let body = own_command::translate(prompt, placeholder_at)?;
    let description = [("description", line_of(fields, "description"))];
    let copy = Translation::written(description, &body, (fields, &["description", "prompt"]));
    Ok(if prompt.contains("!{") {
        copy.staying("each harness runs a shell command on its own terms")
    } else {
        copy
    })
}

fn placeholder_at(text: &str) -> Option<Result<(Segment<'_>, usize), Untranslatable>> {
    const ARGUMENTS: &str = "{{args}}";
    if text.starts_with(ARGUMENTS) {
        return Some(Ok((Segment::Arguments, ARGUMENTS.len())));
    } else if text.starts_with("@{") {
        return Some(Err("only Gemini CLI includes a file with `@{…}`".to_owned()));
    }
    let inside = text.strip_prefix("!{")?;
    let mut depth = 1;
    let closes = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    };
    Some(match inside.find(closes).map(|end| &inside[..end]) {
        None => Err("its `!{` is never closed".to_owned()),
        Some(command) if command.contains(ARGUMENTS) => {
            Err("only Gemini CLI quotes the arguments that it puts into a shell command".to_owned())
        }
        Some(command) => Ok((Segment::Shell(command.trim()), command.len() + "!{}".len())),
    })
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
