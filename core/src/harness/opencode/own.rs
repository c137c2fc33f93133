//! The user's own things in OpenCode, which keeps commands and agents both in folders and in its settings.

use serde_json::{Map, Value};

use crate::Result;
use crate::base::text::references::{self, ValuePart};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::own::{OwnAsset, OwnFiles, Translation, Unmoved, Untranslatable, line_of};
use crate::harness::driver::own_command::{self, counted_from_one};
use crate::harness::driver::own_folder::{FolderDepth, FolderUsage, OwnFolder};
use crate::harness::driver::own_server::{OwnServer, ServerDialect, renamed};
use crate::home::catalog::AssetKind;
use crate::home::catalog::template::Segment;

const SETTINGS: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub(super) static OWN: OwnFiles = OwnFiles {
    folders,
    assets_in_settings: Some(assets_in_settings),
    servers,
    own_server_wins: true,
    skills_also_read_by: None,
    scoped_rules: None,
    unmoved: &[
        Unmoved { what: "permissions", path: SETTINGS[0], key: Some("permission") },
        Unmoved { what: "permissions", path: SETTINGS[1], key: Some("permission") },
        Unmoved { what: "further instruction files", path: SETTINGS[0], key: Some("instructions") },
        Unmoved { what: "further instruction files", path: SETTINGS[1], key: Some("instructions") },
        Unmoved { what: "plugins", path: "plugins", key: None },
    ],
};

const SERVERS: ServerDialect =
    ServerDialect { harmless: &["codemode", "timeout"], value: parts, expands_everywhere: true };

/// Each tool that harnesses have in common, with the keys of `tools` and `permission` that bear on it.
const TOOLS: [(&str, &[&str]); 11] = [
    ("Read", &["read"]),
    ("Grep", &["grep"]),
    ("Glob", &["glob", "list"]),
    ("Edit", &["edit", "write", "patch"]),
    ("Write", &["edit", "write", "patch"]),
    ("Bash", &["bash", "shell"]),
    ("WebFetch", &["webfetch"]),
    ("WebSearch", &["websearch"]),
    ("Skill", &["skill"]),
    ("Agent", &["task", "subagent"]),
    ("TodoWrite", &["todowrite"]),
];
const BUILT_IN_AGENTS: [&str; 7] = ["build", "compaction", "explore", "general", "plan", "summary", "title"];

type Translator = fn(&str, &Map<String, Value>, &str) -> Result<Translation, Untranslatable>;

fn folders(config_dir: &ConfigDir) -> Vec<OwnFolder> {
    let dir = &config_dir.dir;
    let mut folders =
        Vec::from(["skills", "skill"].map(|name| OwnFolder::skills(dir.join(name), FolderDepth::Any)));
    if let Ok(home) = config_dir.context.user_home()
        && !config_dir.is_on("OPENCODE_DISABLE_EXTERNAL_SKILLS")
    {
        folders.push(OwnFolder::shared_skills_in(&home, FolderDepth::Any));
        let reads_claude = !config_dir.is_on("OPENCODE_DISABLE_CLAUDE_CODE")
            && !config_dir.is_on("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS");
        let claudes = OwnFolder::skills(home.join(".claude/skills"), FolderDepth::Any);
        folders.extend(reads_claude.then_some(OwnFolder { usage: FolderUsage::Borrowed, ..claudes }));
    }
    folders.extend(["commands", "command"].map(|name| {
        OwnFolder::markdown(AssetKind::Command, dir.join(name), FolderDepth::AnyNamedByPath, |asset| {
            command(&asset.name, &asset.front.fields, asset.body())
        })
    }));
    folders.extend(["agents", "agent"].map(|name| {
        OwnFolder::markdown(AssetKind::Subagent, dir.join(name), FolderDepth::AnyNamedByPath, |asset| {
            subagent(&asset.name, &asset.front.fields, asset.body())
        })
    }));
    folders
}

fn assets_in_settings(config_dir: &ConfigDir) -> Vec<OwnAsset> {
    let kinds: [(_, _, _, Translator); 2] = [
        (AssetKind::Command, "command", "template", command),
        (AssetKind::Subagent, "agent", "prompt", subagent),
    ];
    let mut found = Vec::new();
    for path in SETTINGS.map(|name| config_dir.dir.join(name)) {
        let settings = config_dir.json(&path).unwrap_or_default();
        for (kind, key, body_key, translate) in kinds {
            for (name, entry) in settings[key].as_object().into_iter().flatten() {
                let Some((fields, body)) = entry.as_object().zip(entry[body_key].as_str()) else { continue };
                let translation = match body.contains("{file:") || body.contains("{env:") {
                    true => Err("only OpenCode fills in its `{file:…}` or `{env:…}`".to_owned()),
                    false => translate(name, fields, body),
                };
                let stays = Some("it is part of a settings file".to_owned());
                let translation = translation.map(|copy| Translation { stays, ..copy });
                found.push(OwnAsset { kind, name: name.clone(), path: path.clone(), translation });
            }
        }
    }
    found
}

fn command(_name: &str, fields: &Map<String, Value>, body: &str) -> Result<Translation, Untranslatable> {
    let translated = own_command::translate(body, |text| {
        let shell = text
            .strip_prefix("!`")
            .and_then(|rest| rest.split_once('`'))
            .filter(|(command, _)| !command.is_empty());
        shell
            .map(|(command, _)| (Segment::Shell(command), command.len() + 3))
            .or_else(|| counted_from_one(text))
            .map(Ok)
    })?;
    let description = [("description", line_of(fields, "description"))];
    let copy = Translation::written(description, &translated, (fields, &["description"]));
    Ok(if body.contains("!`") {
        copy.staying("each harness runs a shell command on its own terms")
    } else {
        copy
    })
}

fn subagent(name: &str, fields: &Map<String, Value>, body: &str) -> Result<Translation, Untranslatable> {
    let field = |key: &str| fields.get(key).unwrap_or(&Value::Null);
    if field("disable") == true || field("disabled") == true {
        return Err("it is switched off".to_owned());
    } else if field("mode") == "primary" || BUILT_IN_AGENTS.contains(&name) || body.trim().is_empty() {
        return Err("it is a primary agent, or adjusts one of OpenCode's own".to_owned());
    } else if fields.contains_key("permissions") {
        return Err("other harnesses would not honour its `permissions`".to_owned());
    }
    let mut written = vec![("name", name.into()), ("description", line_of(fields, "description"))];
    written.extend(limits([field("tools"), field("permission")])?);
    let copy = Translation::written(written, body, (fields, &["description", "mode", "name"]));
    Ok(if field("mode") == "subagent" { copy } else { copy.staying("it is a primary agent too") })
}

/// A tool that OpenCode would ask about, or allows only in part, is refused in the copy.
fn limits(tables: [&Value; 2]) -> Result<Option<(&'static str, Value)>, Untranslatable> {
    fn is_allowed(rule: &Value) -> bool {
        rule.as_object().map_or(rule == true || rule == "allow", |patterns| patterns.values().all(is_allowed))
    }
    let mut rules = Vec::new();
    for table in tables.into_iter().filter(|table| !table.is_null()) {
        match table.as_object() {
            Some(entries) => rules.extend(entries.iter().map(|(key, rule)| (key.as_str(), rule))),
            None => rules.push(("*", table)),
        }
    }
    let refused: Vec<_> = rules.iter().filter(|(_, rule)| !is_allowed(rule)).map(|(key, _)| *key).collect();
    let is_common = |key: &&str| TOOLS.iter().any(|(_, keys)| keys.contains(key));
    let has_pattern = refused.iter().any(|key| key.contains(['*', '?']));
    let is_granted =
        |key: &&str| rules.iter().any(|(name, rule)| name == key && (*rule == true || *rule == "allow"));
    let (allowed, denied): (Vec<_>, Vec<_>) = TOOLS.iter().partition(|(_, keys)| {
        !keys.iter().any(|key| refused.contains(key)) && (!has_pattern || is_granted(&keys[0]))
    });
    let names =
        |tools: Vec<&(&str, _)>| tools.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ").into();
    match () {
        () if refused.is_empty() => Ok(None),
        () if allowed.is_empty() => Err("other harnesses have none of its tools".to_owned()),
        () if refused.iter().all(is_common) => Ok(Some(("disallowedTools", names(denied)))),
        // Only a list of what is allowed keeps out a tool that has no name in the home's format.
        () => Ok(Some(("tools", names(allowed)))),
    }
}

fn servers(config_dir: &ConfigDir) -> Result<Vec<OwnServer>> {
    let mut servers = Vec::new();
    for path in SETTINGS.map(|name| config_dir.dir.join(name)) {
        let settings = config_dir.json(&path)?;
        // Version 2 has a level between.
        let nested =
            Some(&settings["mcp"]["servers"]).filter(|table| table.is_object() && !table["type"].is_string());
        servers.extend(SERVERS.read(nested.unwrap_or(&settings["mcp"]), &path, standard));
    }
    Ok(servers)
}

fn standard(entry: Value) -> Value {
    let mut entry = renamed(entry, "environment", "env");
    if let Some([program, args @ ..]) = entry["command"].as_array().cloned().as_deref() {
        entry["command"] = program.clone();
        entry["args"] = args.into();
    }
    entry
}

fn parts(value: &str) -> Result<Vec<ValuePart>, Untranslatable> {
    if value.contains("{file:") {
        return Err("only OpenCode fills in its `{file:…}`".to_owned());
    }
    let mut pieces = value.split("{env:");
    let mut parts = vec![ValuePart::Text(pieces.next().unwrap_or_default().to_owned())];
    for piece in pieces {
        let (name, rest) = piece
            .split_once('}')
            .filter(|(name, _)| references::is_variable_name(name))
            .ok_or("it names a variable that a shell cannot read")?;
        parts.extend([ValuePart::Variable(name.to_owned()), ValuePart::Text(rest.to_owned())]);
    }
    Ok(parts)
}
