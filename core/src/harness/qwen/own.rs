//! The user's own things in Qwen Code.

use serde_json::Value;

use super::tools::COMMON;
use super::{RULES, SETTINGS};
use crate::Result;
use crate::harness::driver::braced_prompt;
use crate::harness::driver::config_dir::{ConfigDir, matches_stars, strings};
use crate::harness::driver::own::{OwnFiles, Translation, Unmoved, Untranslatable};
use crate::harness::driver::own_folder::{FolderDepth, OwnFolder};
use crate::harness::driver::own_server::{OwnServer, ServerDialect, dollar_parts, renamed};
use crate::home::catalog::{Asset, AssetKind, MANUAL_FIELD};

pub(super) static OWN: OwnFiles = OwnFiles {
    folders,
    assets_in_settings: None,
    servers,
    own_server_wins: true,
    skills_also_read_by: None,
    scoped_rules: Some(RULES),
    unmoved: &[
        Unmoved { what: "hooks", path: SETTINGS, key: Some("hooks") },
        Unmoved { what: "permissions", path: SETTINGS, key: Some("permissions") },
        Unmoved { what: "extensions", path: "extensions", key: None },
    ],
};

const SERVERS: ServerDialect = ServerDialect {
    harmless: &["description", "discoveryTimeoutMs", "timeout", "trust"],
    value: |value| dollar_parts(value, true),
    expands_everywhere: true,
};

/// A subagent may name a tool as the interface shows it, which is mostly in camel case, or by an earlier name.
const OTHER_NAMES: [(&str, &str); 5] = [
    ("Grep", "grep_search"),
    ("Shell", "run_shell_command"),
    ("replace", "edit"),
    ("search_file_content", "grep_search"),
    ("task", "agent"),
];

fn folders(config_dir: &ConfigDir) -> Vec<OwnFolder> {
    let dir = &config_dir.dir;
    let own = [
        OwnFolder::markdown(AssetKind::Skill, dir.join("skills"), FolderDepth::OneLevel, |skill| {
            Ok(Translation::verbatim(skill)?.staying("Qwen Code would put `mosaic:` before the copy's name"))
        }),
        OwnFolder::markdown(AssetKind::Command, dir.join("commands"), FolderDepth::Any, command),
        OwnFolder::toml(AssetKind::Command, dir.join("commands"), braced_prompt::import_toml),
        OwnFolder::markdown(AssetKind::Subagent, dir.join("agents"), FolderDepth::OneLevel, subagent),
        OwnFolder::markdown(AssetKind::Instruction, dir.join(RULES), FolderDepth::Any, rule),
    ];
    own.into_iter().chain(OwnFolder::shared_skills(config_dir, FolderDepth::OneLevel)).collect()
}

fn command(command: &Asset) -> Result<Translation, Untranslatable> {
    let carried = ["description", "argument-hint", MANUAL_FIELD];
    let fields = carried.map(|name| (name, command.front.fields.get(name).cloned().unwrap_or_default()));
    braced_prompt::import(command.body(), fields.into(), (&command.front.fields, &carried))
}

fn rule(rule: &Asset) -> Result<Translation, Untranslatable> {
    let copy = Translation::verbatim(rule)?;
    Ok(match rule.front.fields.contains_key("paths") {
        true => copy,
        false => copy.staying("Qwen Code reads it for every file"),
    })
}

/// The copy never has a tool that the original lacks.
fn subagent(agent: &Asset) -> Result<Translation, Untranslatable> {
    let front = &agent.front;
    if let Some(key) =
        ["executor", "executionBackend", "hooks"].iter().find(|key| front.fields.contains_key(**key))
    {
        return Err(format!("other harnesses would not honour its `{key}`"));
    }
    let listed = |field| front.list(field, &[',']).filter(|names| !names.is_empty());
    let allowed = listed("tools").filter(|names| !names.iter().any(|name| name == "*"));
    let allowed = allowed.map(|names| Vec::from_iter(names.iter().filter_map(|name| common_name(name, 1))));
    if allowed.as_ref().is_some_and(Vec::is_empty) {
        return Err("other harnesses have none of its tools".to_owned());
    }
    let refused = |name: &String| {
        let kept = common_name(name, usize::MAX).or(name.starts_with("mcp__").then_some(name));
        kept.map(str::to_owned).ok_or_else(|| format!("other harnesses cannot refuse it `{name}`"))
    };
    let refused =
        listed("disallowedTools").map(|names| names.iter().map(refused).collect::<Result<Vec<_>, _>>());
    let is_planning =
        front.line("approvalMode").or_else(|| front.line("permissionMode")).as_deref() == Some("plan");
    let fields = [
        ("name", agent.name.as_str().into()),
        ("description", agent.description().into()),
        ("tools", allowed.map(|names| names.join(", ")).into()),
        ("disallowedTools", refused.transpose()?.map(|names| names.join(", ")).into()),
        ("permissionMode", is_planning.then_some("plan").into()),
    ];
    Ok(Translation::written(fields, agent.body(), (&front.fields, &["description", "name"])))
}

/// Finds the common tool that has this one among its first `reach`. Only the very first does all of its work.
fn common_name(name: &str, reach: usize) -> Option<&'static str> {
    let name = OTHER_NAMES.iter().find(|(other, _)| *other == name).map_or(name, |(_, own)| own);
    let is_it = |own: &&str| own.replace('_', "").eq_ignore_ascii_case(&name.replace('_', ""));
    COMMON.iter().find(|(_, own)| own.iter().take(reach).any(is_it)).map(|(common, _)| *common)
}

fn servers(config_dir: &ConfigDir) -> Result<Vec<OwnServer>> {
    let path = config_dir.dir.join(SETTINGS);
    let settings = config_dir.json(&path)?;
    let mut servers = SERVERS.read(&settings["mcpServers"], &path, standard);
    for server in &mut servers {
        let lists = |list: &Value| strings(list).any(|pattern| matches_stars(pattern, &server.name));
        let [excluded, allowed] = ["excluded", "allowed"].map(|key| &settings["mcp"][key]);
        if lists(excluded) || (allowed.is_array() && !lists(allowed)) {
            server.translation = Err("it is switched off".to_owned());
        }
    }
    Ok(servers)
}

/// To Qwen Code, a plain `url` means SSE.
fn standard(mut entry: Value) -> Value {
    if entry["httpUrl"].is_null() && !entry["url"].is_null() {
        entry["type"] = "sse".into();
    }
    renamed(entry, "httpUrl", "url")
}
