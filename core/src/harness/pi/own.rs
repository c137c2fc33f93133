//! The user's own things in Pi.

use crate::Result;
use crate::base::text::references::ValuePart;
use crate::harness::driver::config_dir::ConfigDir;
use crate::harness::driver::own::{OwnFiles, Translation, Unmoved, Untranslatable};
use crate::harness::driver::own_command::{self, counted_from_one};
use crate::harness::driver::own_folder::{FolderDepth, OwnFolder};
use crate::harness::driver::own_server::{OwnServer, ServerDialect, dollar_parts};
use crate::home::catalog::template::Segment;
use crate::home::catalog::{Asset, AssetKind};

pub(super) static OWN: OwnFiles = OwnFiles {
    folders,
    assets_in_settings: None,
    servers,
    own_server_wins: true,
    skills_also_read_by: None,
    scoped_rules: None,
    unmoved: &[Unmoved { what: "extensions", path: "extensions", key: None }],
};

const SERVERS: ServerDialect = ServerDialect {
    harmless: &["description", "exposure", "protocol", "timeout"],
    value: parts,
    expands_everywhere: false,
};

fn folders(config_dir: &ConfigDir) -> Vec<OwnFolder> {
    let dir = &config_dir.dir;
    let mut folders = vec![OwnFolder::skills(dir.join("skills"), FolderDepth::Any)];
    folders.extend(OwnFolder::shared_skills(config_dir, FolderDepth::Any));
    folders.push(OwnFolder::markdown(
        AssetKind::Command,
        dir.join("prompts"),
        FolderDepth::OneLevel,
        command,
    ));
    folders
}

fn command(prompt: &Asset) -> Result<Translation, Untranslatable> {
    let body = own_command::translate(prompt.body(), |text| match text.as_bytes() {
        [b'$', b'@', ..] => Some(Ok((Segment::Arguments, 2))),
        _ if ["${@", "${ARGUMENTS:"].iter().any(|start| text.starts_with(start)) => {
            Some(Err(SLICES.to_owned()))
        }
        [b'$', b'{', b'0'..=b'9', ..] => Some(Err(SLICES.to_owned())),
        _ => counted_from_one(text).map(Ok),
    })?;
    let carried = ["description", "argument-hint"];
    let fields = carried.map(|key| (key, prompt.front.line(key).into()));
    Ok(Translation::written(fields, &body, (&prompt.front.fields, &carried)))
}

const SLICES: &str = "only Pi has slices of the arguments, and defaults for them";

fn servers(config_dir: &ConfigDir) -> Result<Vec<OwnServer>> {
    let path = config_dir.dir.join("mcp.json");
    Ok(SERVERS.read(&config_dir.json(&path)?["mcpServers"], &path, |entry| entry))
}

/// `$$` and `$!` stand for their second character.
fn parts(value: &str) -> Result<Vec<ValuePart>, Untranslatable> {
    if value.starts_with('!') {
        return Err("only Pi runs a command for a value".to_owned());
    }
    let mut parts = Vec::new();
    for (index, piece) in value.split("$$").enumerate() {
        parts.extend((index > 0).then(|| ValuePart::Text("$".to_owned())));
        parts.extend(dollar_parts(&piece.replace("$!", "!"), true)?);
    }
    Ok(parts)
}
