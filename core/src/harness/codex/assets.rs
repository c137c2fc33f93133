//! Codex has no commands, so each is a skill that only `$name` calls up. A subagent is a role.
//!
//! A role cannot take tools away, and reads files only through the shell, so the guard holds it to its limits.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::config::CodexConfig;
use crate::Result;
use crate::base::fs::{self, Kind};
use crate::base::text::{self, front_matter};
use crate::harness::driver::assets::{
    AssetRoute, EDITING_WITH_WRITING, ListingLimits, ONLY_CLAUDE_RUNS, PlainCommand, Shipment,
    lost_by_subagent, refusal_for_hooks,
};
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::fit::Fit;
use crate::harness::driver::routes::{FileSink, Launch, Link, Payload};
use crate::harness::driver::tree::FileTree;
use crate::harness::edit::toml::inline;
use crate::home::catalog::template::Segment;
use crate::home::catalog::tool_limits::ToolLimits;
use crate::home::catalog::{Asset, AssetKind, MANUAL_FIELD, SKILL_FILE};

/// Codex takes skills for one launch only from its cache of plugins.
const PLUGIN_CACHE: &str = "plugins/cache";
const MARKETPLACE_PREFIX: &str = "mosaic-launch-";
const PLUGIN_SKILLS: &str = "mosaic/local/skills";

const READING_PROGRAMS: [&str; 9] = ["cat", "grep", "head", "ls", "nl", "pwd", "rg", "tail", "wc"];

pub(super) static ASSETS: AssetRoute = AssetRoute {
    own: &super::own::OWN,
    skill,
    command,
    subagent,
    hook_text_bytes: None,
    listing: ListingLimits { total: Some(20_000), has_descriptions: false, ..ListingLimits::NONE },
    is_within_limits: Some(is_within_limits),
    is_read_before_refresh: true,
};

fn skill(asset: &Asset, shipment: &mut Shipment) -> Fit {
    // Codex skips a `SKILL.md` that is itself a symlink, as a dotfile manager leaves it.
    let fs = shipment.config_dir.fs;
    let linked_text =
        (fs::kind_of(fs, &asset.file) == Ok(Some(Kind::Symlink))).then(|| text::read(fs, &asset.file));
    let copy = match linked_text {
        Some(Ok(Some(text))) if asset.is_well_formed() => {
            Some(Asset { text, is_verbatim: false, ..asset.clone() })
        }
        _ => None,
    };
    let asset = copy.as_ref().unwrap_or(asset);
    if asset.front.is_on(MANUAL_FIELD) {
        command(asset, shipment)
    } else {
        shipment.add_standard_skill(asset)
    }
}

fn command(asset: &Asset, shipment: &mut Shipment) -> Fit {
    let PlainCommand { segments, lost } = PlainCommand::of(asset, &[]);
    let name = asset.name.replace(':', "-");
    let spell = |segment| match segment {
        Segment::Text(text) | Segment::Shell(text) => text.to_owned(),
        Segment::Arguments => "[the arguments]".to_owned(),
        Segment::Argument(index) => format!("[argument {}]", index + 1),
    };
    let body: String = segments.into_iter().map(spell).collect();
    let body = format!(
        "The user calls this command. The words after its name in their message are the arguments.\n\n{body}"
    );
    let fields = [("name", name.as_str().into()), ("description", asset.description().into())];
    shipment.skills.add_file(format!("{name}/{SKILL_FILE}"), front_matter::written(fields, &body));
    shipment.skills.add_file(
        format!("{name}/agents/openai.yaml"),
        "policy:\n  allow_implicit_invocation: false\n".into(),
    );
    Fit::without(lost)
}

fn subagent(asset: &Asset, shipment: &mut Shipment) -> Fit {
    if let Some(refusal) = refusal_for_hooks(asset, ONLY_CLAUDE_RUNS) {
        return refusal;
    }
    let limits = ToolLimits::of(&asset.front);
    let mut role = json!({ "description": asset.description(), "developer_instructions": asset.body(), "name": asset.name });
    if !limits.allows("Bash") && !limits.allows("Read") {
        role["features"] = json!({ "shell_tool": false });
    }
    if !limits.allows("WebSearch") {
        role["web_search"] = "disabled".into();
    }
    shipment.add_entry(AssetKind::Subagent, &asset.name, role);
    let mut lost = lost_by_subagent(asset, &limits);
    lost.extend((limits.allows("Edit") != limits.allows("Write")).then(|| EDITING_WITH_WRITING.into()));
    Fit::without(lost)
}

fn role_file(role: &Value) -> Result<String> {
    let fields = role.as_object().into_iter().flatten();
    fields.map(|(key, value)| Ok(format!("{key} = {}\n", inline(value)?))).collect()
}

fn is_within_limits(limits: &ToolLimits, tool: &str, input: &Value) -> bool {
    match tool {
        "Bash" => {
            limits.allows("Bash")
                || (limits.allows("Read") && input["command"].as_str().is_some_and(only_reads))
        }
        "apply_patch" => limits.allows("Edit") && limits.allows("Write"),
        _ if tool.ends_with("spawn_agent") => limits.allows("Agent"),
        _ => !tool.contains("mcp_") || limits.allows_others(),
    }
}

/// Whether a command is a pipeline of programs that only read. Whatever needs a shell's own powers is not.
fn only_reads(command: &str) -> bool {
    let reads = |words: &[String]| match words {
        [sed, quiet, lines, files @ ..] if sed == "sed" && quiet == "-n" => {
            lines.strip_suffix('p').is_some_and(|lines| lines.chars().all(|c| c.is_ascii_digit() || c == ','))
                && !files.iter().any(|file| file.starts_with('-'))
        }
        // These two options have `rg` run a program.
        [program, rest @ ..] => {
            READING_PROGRAMS.contains(&program.as_str())
                && !rest.iter().any(|word| word.starts_with("--pre") || word.starts_with("--hostname-bin"))
        }
        [] => false,
    };
    let mut stages = vec![String::new()];
    let mut quote = None;
    let mut is_escaped = false;
    for character in command.trim().chars() {
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(open), _) if open == character => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => is_escaped = true,
            (_, '$' | '`') | (None, ';' | '&' | '<' | '>' | '(' | '{' | '#' | '\n') => return false,
            (None, '\'' | '"') => quote = Some(character),
            (None, '|') => {
                stages.push(String::new());
                continue;
            }
            _ => {}
        }
        stages.last_mut().into_iter().for_each(|stage| stage.push(character));
    }
    stages.iter().all(|stage| shell_words::split(stage).is_ok_and(|words| reads(&words)))
}

pub(super) fn link(config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()> {
    let mut shipment = ASSETS.ship(config_dir, payload, true);
    for (name, role) in shipment.take_entries(AssetKind::Subagent) {
        shipment.agents.add_file(format!("{name}.toml"), role_file(&role)?);
    }
    link.place_tree(config_dir.dir.join("skills/mosaic"), "skills", shipment.skills);
    link.place_tree(config_dir.dir.join("agents/mosaic"), "agents", shipment.agents);
    Ok(())
}

/// How a launch's subagents come by the law and their limits.
pub(super) struct RoleTerms {
    /// A role's instructions replace the parent's, so where those hold the contract, each role has to hold the law.
    pub needs_law: bool,
    pub is_guarded: bool,
}

pub(super) fn launch(
    config_dir: &ConfigDir,
    config: &CodexConfig,
    payload: &Payload,
    terms: RoleTerms,
    launch: &mut Launch,
) -> Result<()> {
    let is_in_link = |asset: &Asset| launch.linked && !asset.is_scoped && asset.kind != AssetKind::Subagent;
    let mut shipment = ASSETS.ship_some(config_dir, payload, false, |asset| !is_in_link(asset));
    for (name, mut role) in shipment.take_entries(AssetKind::Subagent) {
        let mut subagents = payload.catalog.of_kind(AssetKind::Subagent);
        if !terms.is_guarded
            && subagents.any(|asset| asset.name == name && !ToolLimits::of(&asset.front).is_unlimited())
        {
            launch.note(&format!("the subagent {name} has all of Codex's tools or is left out, because only the guard can limit them"));
            continue;
        }
        if config.get(&["agents", &name]).is_some() {
            continue;
        }
        if terms.needs_law {
            let prompt = role["developer_instructions"].as_str().unwrap_or_default();
            role["developer_instructions"] = format!("{}\n{prompt}", payload.law.join("\n")).into();
        }
        let file = launch.keep("role.toml", role_file(&role)?);
        let entry = json!({ "config_file": file, "description": role["description"] });
        launch.args.add(["-c", &format!("agents.{name}={}", inline(&entry)?)]);
    }
    if shipment.skills.is_empty() {
        return Ok(());
    }
    if config.get(&["features", "plugins"]) == Some(&Value::Bool(false)) {
        launch.note(
            "with Codex's `plugins` feature off, skills and commands reach it only by `mosaic link codex`",
        );
        return Ok(());
    }
    // Sessions with different skills may run side by side, so each set has a plugin of its own.
    let marketplace = format!("{MARKETPLACE_PREFIX}{}", shipment.skills.folder_name());
    let mut plugin = FileTree::default();
    plugin.add_file("mosaic/local/.codex-plugin/plugin.json", json!({ "name": "mosaic" }).to_string());
    plugin.add_symlink(PLUGIN_SKILLS, &launch.keep_tree(shipment.skills));
    launch.put_tree(&config_dir.dir.join(PLUGIN_CACHE).join(&marketplace), plugin);
    launch.args.add(["-c", &format!("plugins.mosaic@{marketplace}.enabled=true")]);
    Ok(())
}

/// Lists the plugins that launches have left in Codex's cache, each with its symlink to the launch files.
pub(super) fn cached_plugins(config_dir: &ConfigDir) -> Vec<(PathBuf, PathBuf)> {
    let cache = config_dir.dir.join(PLUGIN_CACHE);
    let names = config_dir.fs.list(&cache).unwrap_or_default().into_iter().map(|(name, _)| name);
    let folders = names.filter(|name| name.starts_with(MARKETPLACE_PREFIX)).map(|name| cache.join(name));
    folders.map(|folder| (folder.clone(), folder.join(PLUGIN_SKILLS))).collect()
}

#[cfg(test)]
mod tests {
    use super::only_reads;

    #[test]
    fn a_role_that_may_only_read_gets_no_more_from_the_shell() {
        for command in ["cat a.txt", r"cat 'it'\''s'", "rg -n 'a|b;$' src | head -5", "sed -n 1,20p \"a b\""]
        {
            assert!(only_reads(command), "{command}");
        }
        for command in [
            "cat a > b",
            "cat a; rm a",
            "cat a|sh",
            r"cat \'; rm a \'",
            "ls \"$(rm a)\"",
            "sed -n 1p -i a",
            "sed -n '1e ls' a",
            "rg --pre sh a",
            "A=1 ls",
            "cat 'a",
            "",
        ] {
            assert!(!only_reads(command), "{command}");
        }
    }
}
