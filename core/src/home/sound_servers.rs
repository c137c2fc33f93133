//! Reading the settings' MCP servers one by one, so that a mistake in one stops no other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::layout;
use super::mcp_server::{LocalServer, McpServer};
use super::settings::Settings;
use crate::base::fs::Fs;
use crate::base::text;
use crate::{Error, Result};

#[derive(Clone, Default)]
pub(crate) struct SoundServers {
    pub servers: BTreeMap<String, McpServer>,
    /// The mistake in each of the others, by name.
    pub faults: BTreeMap<String, Error>,
}

impl SoundServers {
    /// A mistake that lies in no one server is an error.
    pub(crate) fn read(fs: &dyn Fs, home: &Path) -> Result<Self> {
        let paths = [layout::SETTINGS, layout::LOCAL_SETTINGS].map(|name| home.join(name));
        let shared = text::read(fs, &paths[0])?;
        let local = text::read(fs, &paths[1])?;
        let first_error = match Settings::of_texts(shared.as_deref(), local.as_deref(), home) {
            Ok(settings) => return Ok(Self { servers: settings.mcp, faults: BTreeMap::new() }),
            Err(error) => error,
        };
        let (Some((shared_rest, mut shared)), Some((local_rest, mut local))) =
            (split(shared, &paths[0]), split(local, &paths[1]))
        else {
            return Err(first_error);
        };
        if Settings::of_texts(Some(&shared_rest), Some(&local_rest), home).is_err() {
            return Err(first_error);
        }

        let mut found = Self::default();
        for name in shared.keys().chain(local.keys()).cloned().collect::<BTreeSet<_>>() {
            match merge(&name, shared.remove(&name), local.remove(&name), &paths) {
                Ok(server) => drop(found.servers.insert(name, server)),
                Err(fault) => drop(found.faults.insert(name, fault)),
            }
        }
        Ok(found)
    }
}

/// Returns a file's text without its servers, and the servers.
fn split(text: Option<String>, path: &Path) -> Option<(String, BTreeMap<String, Value>)> {
    let mut table: BTreeMap<String, Value> = text::toml::parse(&text.unwrap_or_default(), path).ok()?;
    let servers = table.remove("mcp").map_or(Ok(BTreeMap::new()), serde_json::from_value).ok()?;
    Some((toml_edit::ser::to_string(&table).ok()?, servers))
}

fn merge(
    name: &str,
    shared: Option<Value>,
    local: Option<Value>,
    [shared_path, local_path]: &[impl AsRef<Path>; 2],
) -> Result<McpServer> {
    let last_path = if local.is_some() { local_path } else { shared_path };
    let server =
        decode::<LocalServer>(local, local_path.as_ref())?.lay_over(decode(shared, shared_path.as_ref())?);
    server.check(name).map(|()| server).map_err(|error| error.at(last_path.as_ref()))
}

fn decode<T: DeserializeOwned + Default>(table: Option<Value>, path: &Path) -> Result<T> {
    let decoded = table.map_or_else(|| Ok(T::default()), serde_json::from_value);
    decoded.map_err(|cause| text::toml::explain(&cause.to_string()).at(path))
}
