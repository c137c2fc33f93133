//! Reading an MCP server out of a harness's own settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::own_command::Untranslatable;
use crate::base::text::references::{self, ValuePart};
use crate::home::mcp_server::McpServer;

pub(crate) struct OwnServer {
    pub name: String,
    pub file: PathBuf,
    pub translation: Result<McpServer, Untranslatable>,
}

/// How one harness writes a server.
pub(crate) struct ServerDialect {
    /// The keys that the copy can do without. Any other that is not carried over may be a limit, so it keeps the server here.
    pub harmless: &'static [&'static str],
    /// Reads a value of `env` or `headers`.
    pub value: fn(&str) -> Result<Vec<ValuePart>, Untranslatable>,
    /// Whether `command`, `args` and `url` are read in the same way, and not as plain text.
    pub expands_everywhere: bool,
}

const CARRIED: [&str; 7] = ["args", "command", "enabled", "env", "headers", "type", "url"];

impl ServerDialect {
    /// Reads a table of servers by name. `standard` puts an entry into the keys that most harnesses share.
    pub(crate) fn read(
        &self,
        table: &Value,
        file: &Path,
        standard: impl Fn(Value) -> Value,
    ) -> Vec<OwnServer> {
        let server = |(name, entry): (&String, &Value)| OwnServer {
            name: name.clone(),
            file: file.to_owned(),
            translation: match entry {
                Value::Object(_) => self.translate(&standard(entry.clone())),
                _ => Err("it is not a table".to_owned()),
            },
        };
        table.as_object().into_iter().flatten().map(server).collect()
    }

    fn translate(&self, entry: &Value) -> Result<McpServer, Untranslatable> {
        let is_known = |key: &str| CARRIED.contains(&key) || self.harmless.contains(&key);
        let is_blank = |value: &Value| value.is_null() || *value == false;
        if entry["enabled"] == false || entry["disabled"] == true {
            return Err("it is switched off".to_owned());
        } else if entry["type"] == "sse" || entry["type"] == "ws" {
            return Err("its transport is not streamable HTTP".to_owned());
        } else if let Some((key, _)) =
            entry.as_object().into_iter().flatten().find(|(key, value)| !is_known(key) && !is_blank(value))
        {
            return Err(format!("other harnesses would not honour its `{key}`"));
        }
        let args = entry["args"].as_array().into_iter().flatten().map(|word| self.plain(word, "args"));
        Ok(McpServer {
            command: entry
                .get("command")
                .map(|word| self.plain(word, "command"))
                .transpose()?
                .unwrap_or_default(),
            args: args.collect::<Result<_, _>>()?,
            env: self.table(&entry["env"])?,
            url: entry.get("url").map(|url| self.plain(url, "url")).transpose()?,
            headers: self.table(&entry["headers"])?,
            harnesses: None,
        })
    }

    fn plain(&self, value: &Value, key: &str) -> Result<String, Untranslatable> {
        let text = value.as_str().ok_or_else(|| format!("its `{key}` is not text"))?;
        match self.expands_everywhere {
            true => references::literal(&references::written(&(self.value)(text)?))
                .ok_or_else(|| format!("its `{key}` names a variable, which only `env` and `headers` can")),
            false => Ok(text.to_owned()),
        }
    }

    /// A value that is an object stands for the parts that the harness's own keys have spelled out.
    fn table(&self, table: &Value) -> Result<BTreeMap<String, String>, Untranslatable> {
        let entry = |(name, value): (&String, &Value)| {
            let written = match value {
                Value::String(text) => references::written(&(self.value)(text)?),
                Value::Object(_) => {
                    value["written"].as_str().ok_or("one of its values is not text")?.to_owned()
                }
                Value::Null | Value::Array(_) => return Err("one of its values is not text".to_owned()),
                other => other.to_string(),
            };
            Ok((name.clone(), written))
        };
        table.as_object().into_iter().flatten().map(entry).collect()
    }
}

/// Moves a field of an entry to another name.
pub(crate) fn renamed(mut entry: Value, from: &str, to: &str) -> Value {
    if let Some(value) = entry.as_object_mut().and_then(|fields| fields.remove(from)) {
        entry[to] = value;
    }
    entry
}

/// Reads a value in which `${NAME}` is a variable, and `$NAME` too if `bare_names` is set.
pub(crate) fn dollar_parts(value: &str, bare_names: bool) -> Result<Vec<ValuePart>, Untranslatable> {
    let mut pieces = value.split('$');
    let mut parts = vec![ValuePart::Text(pieces.next().unwrap_or_default().to_owned())];
    for piece in pieces {
        let (name, rest) = match piece.strip_prefix('{').and_then(|inside| inside.split_once('}')) {
            Some((name, _)) if !references::is_variable_name(name) => {
                return Err(
                    "it gives a variable a default, or uses a placeholder that others lack".to_owned()
                );
            }
            Some(braced) => braced,
            None => piece.split_at(
                piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len()),
            ),
        };
        if references::is_variable_name(name) && (bare_names || piece.starts_with('{')) {
            parts.extend([ValuePart::Variable(name.to_owned()), ValuePart::Text(rest.to_owned())]);
        } else {
            parts.push(ValuePart::Text(format!("${piece}")));
        }
    }
    Ok(parts)
}
