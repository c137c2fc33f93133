//! The files in which a source describes itself: Mosaic's `pack.toml`, and the manifests of plugins and marketplaces.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::tree::{SourceTree, follow, join};
use crate::base::text::{self, Document};
use crate::base::{fs, limits};
use crate::home::mcp_server::McpServer;
use crate::home::pack_settings::check_name;
use crate::home::packs::ROOT_VARIABLES;
use crate::{Code, Error, Result};

pub(crate) const PACK_FILE: &str = "pack.toml";
const FORMAT: u32 = 1;

const MARKETPLACES: [&str; 3] = [
    ".claude-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
];
const PLUGIN_FILES: [&str; 4] =
    [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".github/plugin/plugin.json", "plugin.json"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PackFile {
    #[serde(rename = "format")]
    _format: u32,
    pub name: Option<String>,
    pub description: Option<String>,
    /// The ids of the gates that the pack adds to the constitution's.
    pub gates: Vec<String>,
    pub mcp: BTreeMap<String, McpServer>,
}

/// A plugin, or else the whole of a source that has none.
#[derive(Default)]
pub(super) struct Bundle {
    pub name: Option<String>,
    /// Its folder in the source.
    pub base: String,
    /// Each manifest that speaks of it, with that file's path.
    pub manifests: Vec<(String, Value)>,
}

#[derive(Default)]
pub(super) struct Marketplace {
    pub plugins: Vec<Bundle>,
    /// The names of the plugins that it lists, and keeps in other repositories.
    pub elsewhere: Vec<String>,
}

fn text_of(tree: &SourceTree, path: &str) -> Result<Option<String>> {
    if tree.size_of(&[path]) > limits::LAYER_BYTES {
        return Err(fs::too_large(&tree.place.join(path), limits::LAYER_BYTES));
    }
    let file = tree.read(&[path])?.pop();
    file.map(|file| Ok(Document::decode(file.bytes(), &tree.place.join(path))?.into_text())).transpose()
}

pub(super) fn json_of(tree: &SourceTree, path: &str) -> Result<Option<Value>> {
    let Some(text) = text_of(tree, path)? else { return Ok(None) };
    text::structure::check_json(&text).map_err(|error| error.at(tree.place.join(path)))?;
    serde_json::from_str(&text).map(Some).map_err(|cause| {
        let error = Error::new(Code::InvalidJson, format!("this is not JSON: {cause}"));
        error.at(tree.place.join(path)).line(cause.line() as u32).hint("ask the pack's author to correct it")
    })
}

fn first_json(tree: &SourceTree, base: &str, names: &[&str]) -> Result<Option<(String, Value)>> {
    let Some(path) = names.iter().map(|name| join(base, name)).find(|path| tree.has_file(path)) else {
        return Ok(None);
    };
    Ok(json_of(tree, &path)?.map(|json| (path, json)))
}

impl PackFile {
    pub(super) fn read(tree: &SourceTree) -> Result<Option<Self>> {
        let Some(text) = text_of(tree, PACK_FILE)? else { return Ok(None) };
        let path = tree.place.join(PACK_FILE);
        let file: Self = text::toml::parse_versioned(&text, &path, FORMAT)?;
        let at = |word: &str, error: Error| {
            error.at(&path).line(text::line_at(&text, text.find(word).unwrap_or_default()))
        };
        file.name.iter().try_for_each(|name| check_name(name).map_err(|error| at(name, error)))?;
        for (name, server) in &file.mcp {
            server.check(name).map_err(|error| at(&format!("mcp.{name}"), error))?;
        }
        Ok(Some(file))
    }
}

impl Bundle {
    pub(super) fn at(tree: &SourceTree, base: &str) -> Result<Self> {
        let manifests = Vec::from_iter(first_json(tree, base, &PLUGIN_FILES)?);
        let mut bundle = Self { name: None, base: base.to_owned(), manifests };
        bundle.name = bundle.text("name");
        Ok(bundle)
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        self.manifests.iter().find_map(|(_, json)| json[key].as_str()).map(str::to_owned)
    }

    /// Lists the paths that its manifests give under a key, as they are written.
    pub(super) fn paths(&self, key: &str) -> Vec<&str> {
        let values = self.manifests.iter().flat_map(|(_, json)| match &json[key] {
            Value::Array(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        });
        values.filter_map(Value::as_str).collect()
    }
}

impl Marketplace {
    /// A repository without a marketplace may still keep several plugins in `plugins/`.
    pub(super) fn read(tree: &SourceTree) -> Result<Self> {
        let mut found = Self::default();
        let Some((path, json)) = first_json(tree, "", &MARKETPLACES)? else {
            let mut names: Vec<_> =
                tree.below("plugins").filter_map(|(path, _)| Some(path.split_once('/')?.0)).collect();
            names.dedup();
            for name in names {
                let plugin = Bundle::at(tree, &join("plugins", name))?;
                found.plugins.extend(plugin.name.is_some().then_some(plugin));
            }
            return Ok(found);
        };
        let root =
            follow("", json["metadata"]["pluginRoot"].as_str().unwrap_or_default()).unwrap_or_default();
        for entry in json["plugins"].as_array().into_iter().flatten() {
            let Some(name) = entry["name"].as_str() else { continue };
            let source = &entry["source"];
            let written = source.as_str().or(source["path"].as_str().filter(|_| source["source"] == "local"));
            let bases = written.into_iter().flat_map(|written| [follow(&root, written), follow("", written)]);
            match bases.flatten().find(|base| tree.below(base).next().is_some()) {
                Some(base) => {
                    let mut plugin = Bundle { name: Some(name.to_owned()), ..Bundle::at(tree, &base)? };
                    plugin.manifests.push((path.clone(), entry.clone()));
                    found.plugins.push(plugin);
                }
                None => found.elsewhere.push(name.to_owned()),
            }
        }
        Ok(found)
    }
}

/// Reads one server in Claude Code's JSON. An error says why it cannot be carried over.
pub(super) fn server_of(name: &str, json: &Value) -> Result<McpServer, String> {
    if json["type"].as_str().is_some_and(|kind| !["stdio", "http", "streamable-http"].contains(&kind)) {
        return Err("its transport is neither standard input nor streamable HTTP".to_owned());
    }
    let known = ["command", "args", "env", "url", "headers"].into_iter();
    let fields = known.filter_map(|key| Some((key.to_owned(), json.get(key)?.clone())));
    let server: McpServer =
        serde_json::from_value(Value::Object(fields.collect())).map_err(|cause| cause.to_string())?;
    let has_variable = |word: &String| {
        ROOT_VARIABLES.iter().fold(word.clone(), |word, root| word.replace(root, "")).contains("${")
    };
    let has_default = |value: &String| {
        value.split("${").skip(1).any(|rest| rest.split('}').next().is_some_and(|name| name.contains(":-")))
    };
    if server.args.iter().chain([&server.command]).any(has_variable)
        || server.env.values().chain(server.headers.values()).any(has_default)
    {
        return Err(
            "it has a variable in its command line, or one with a default, and Mosaic fills in neither"
                .to_owned(),
        );
    }
    server.check(name).map(|()| server).map_err(|error| error.message)
}
