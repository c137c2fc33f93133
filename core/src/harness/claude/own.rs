//! The user's own things in Claude Code, whose formats are the home's.

use serde::Deserialize;
use serde_json::Value;

use super::SETTINGS;
use crate::base::text::prose;
use crate::harness::Harness;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::own::{OwnFiles, Translation, Unmoved, Untranslatable};
use crate::harness::driver::own_folder::{FolderDepth, OwnFolder};
use crate::harness::driver::own_server::{OwnServer, ServerDialect, dollar_parts};
use crate::home::catalog::{Asset, AssetKind};
use crate::{Code, Error, Result};

const RULES: &str = "rules";

pub(super) static OWN: OwnFiles = OwnFiles {
    folders,
    assets_in_settings: None,
    servers,
    own_server_wins: false,
    skills_also_read_by: Some(Harness::Opencode),
    scoped_rules: Some(RULES),
    unmoved: &[
        Unmoved { what: "hooks", path: SETTINGS, key: Some("hooks") },
        Unmoved { what: "permissions", path: SETTINGS, key: Some("permissions") },
        Unmoved { what: "plugins", path: SETTINGS, key: Some("enabledPlugins") },
    ],
};

const SERVERS: ServerDialect = ServerDialect {
    harmless: &["alwaysLoad", "description", "timeout"],
    value: |value| dollar_parts(value, false),
    expands_everywhere: true,
};

fn folders(config_dir: &ConfigDir) -> Vec<OwnFolder> {
    let dir = &config_dir.dir;
    vec![
        OwnFolder::skills(dir.join("skills"), FolderDepth::OneLevel),
        OwnFolder::markdown(
            AssetKind::Command,
            dir.join("commands"),
            FolderDepth::Any,
            Translation::verbatim,
        ),
        OwnFolder::markdown(AssetKind::Subagent, dir.join("agents"), FolderDepth::Any, Translation::verbatim),
        OwnFolder::markdown(AssetKind::Instruction, dir.join(RULES), FolderDepth::Any, rule),
    ]
}

fn rule(rule: &Asset) -> Result<Translation, Untranslatable> {
    let copy = Translation::verbatim(rule)?;
    Ok(match () {
        () if !rule.front.fields.contains_key("paths") => copy.staying("Claude Code reads it for every file"),
        () if prose::imports(rule.body()).next().is_some() => {
            copy.staying("only Claude Code follows its imports")
        }
        () => copy,
    })
}

/// The file also holds the account and each project's history. Nothing but the servers is kept, or quoted in an error.
fn servers(config_dir: &ConfigDir) -> Result<Vec<OwnServer>> {
    #[derive(Deserialize)]
    struct OnlyServers {
        #[serde(default, rename = "mcpServers")]
        servers: Value,
    }

    let folder = config_dir
        .context
        .path_var("CLAUDE_CONFIG_DIR")
        .map_or_else(|| config_dir.context.user_home(), Ok)?;
    let path = folder.join(".claude.json");
    let Some(text) = config_dir.text(&path)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(Vec::new());
    };
    let file: OnlyServers = serde_json::from_str(&text).map_err(|cause| {
        let error = Error::new(Code::InvalidJson, "this is not the JSON that Claude Code writes");
        error.at(&path).line(cause.line() as u32).hint("correct it")
    })?;
    Ok(SERVERS.read(&file.servers, &path, |entry| entry))
}
