//! `mosaic.toml`: the user's settings.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::fs::Fs;
use crate::base::text;
use crate::home::layout;
use crate::{Code, Error, Result};

const FORMAT: u32 = 1;

/// What `init` writes.
pub(crate) const STARTER: &str = "\
# Your settings. Upgrades never touch this file.
format = 1

[budget]
# `mosaic doctor` warns when a harness's resident instructions cost more than this.
tokens = 6000
";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Settings {
    pub format: u32,
    pub budget: Budget,
    /// The MCP servers that every harness gets, by name.
    pub mcp: BTreeMap<String, McpServer>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Budget {
    pub tokens: u32,
}

/// A server that the harness starts and speaks to over standard input and output.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct McpServer {
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { format: FORMAT, budget: Budget::default(), mcp: BTreeMap::new() }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self { tokens: 6000 }
    }
}

impl Settings {
    /// The defaults where the home has no settings file.
    pub fn read(fs: &dyn Fs, home: &Path) -> Result<Self> {
        let path = home.join(layout::SETTINGS);
        text::read(fs, &path)?.map_or_else(|| Ok(Self::default()), |text| Self::parse(&text, &path))
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let settings: Self = text::toml::parse_versioned(text, path, FORMAT)?;
        // Harnesses build tool names and dotted keys from a server's name.
        let usable = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        };
        for (name, server) in &settings.mcp {
            let (fault, hint) = if !usable(name) {
                (format!("{name:?} cannot name an MCP server"), "use letters, digits, `-` and `_`")
            } else if server.command.trim().is_empty() {
                (format!("the MCP server {name:?} has an empty `command`"), "name its program, or remove it")
            } else {
                continue;
            };
            let place = text.find(&format!("mcp.{name}")).or_else(|| text.find(name.as_str()));
            let line = text::line_at(text, place.unwrap_or_default());
            return Err(Error::new(Code::InvalidValue, fault).at(path).line(line).hint(hint));
        }
        Ok(settings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Settings> {
        Settings::parse(text, Path::new("/mosaic.toml"))
    }

    #[test]
    fn the_starter_states_the_defaults() {
        assert_eq!(parse(STARTER).unwrap(), Settings::default());
    }

    #[test]
    fn an_unknown_key_gets_its_line_and_a_suggestion() {
        let error = parse("[budget]\n\ntokns = 1\n").unwrap_err();
        assert_eq!((error.code, error.line), (Code::UnknownKey, Some(3)));
        assert_eq!(error.hint.unwrap(), "did you mean `tokens`?");
    }

    #[test]
    fn a_server_needs_a_command() {
        let error = parse("# For docs.\n[mcp.docs]\ncommand = ' '\n").unwrap_err();
        assert_eq!((error.code, error.line), (Code::InvalidValue, Some(2)));
    }

    #[test]
    fn a_newer_format_is_named_before_its_unknown_keys() {
        assert_eq!(parse("format = 2\nfuture = 1\n").unwrap_err().code, Code::NewerFormat);
    }
}
