//! The user's settings: `mosaic.toml`, which may be shared, and `mosaic.local.toml`, which stays on this machine.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::fs::Fs;
use crate::base::text;
use crate::base::text::secret_settings::{arguments_hold_secret, is_literal_secret};
use crate::home::acceptance::Acceptance;
use crate::home::layout;
use crate::{Code, Error, Result};

const FORMAT: u32 = 1;

/// This is how `mosaic.local.toml` starts when `config set` first needs it.
pub(crate) const LOCAL_STARTER: &str = "\
# This machine's settings and secrets, laid over mosaic.toml. Keep it out of git.
format = 1
";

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
    /// The findings that `doctor` sets apart. Its report shows them.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub accept: Vec<Acceptance>,
    /// Those of `mosaic.local.toml` hold besides.
    #[serde(skip)]
    #[cfg_attr(feature = "typescript", ts(skip))]
    pub accept_locally: Vec<Acceptance>,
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

/// `mosaic.local.toml` has the same keys, and may leave any out.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LocalSettings {
    #[serde(rename = "format")]
    _format: u32,
    budget: LocalBudget,
    mcp: BTreeMap<String, LocalServer>,
    accept: Vec<Acceptance>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LocalBudget {
    tokens: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LocalServer {
    command: Option<String>,
    args: Option<Vec<String>>,
    env: BTreeMap<String, String>,
}

impl LocalSettings {
    /// Tables merge key by key. Any other value, a list included, replaces the shared one.
    fn lay_over(self, settings: &mut Settings) {
        settings.budget.tokens = self.budget.tokens.unwrap_or(settings.budget.tokens);
        settings.accept_locally = self.accept;
        for (name, local) in self.mcp {
            let shared = settings.mcp.remove(&name).unwrap_or_default();
            let server = McpServer {
                command: local.command.unwrap_or(shared.command),
                args: local.args.unwrap_or(shared.args),
                env: shared.env.into_iter().chain(local.env).collect(),
            };
            settings.mcp.insert(name, server);
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: FORMAT,
            budget: Budget::default(),
            mcp: BTreeMap::new(),
            accept: Vec::new(),
            accept_locally: Vec::new(),
        }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self { tokens: 6000 }
    }
}

impl Settings {
    /// Reads `mosaic.toml` with `mosaic.local.toml` laid over it. A home that has neither gets the defaults.
    pub fn read(fs: &dyn Fs, home: &Path) -> Result<Self> {
        let [shared, local] =
            [layout::SETTINGS, layout::LOCAL_SETTINGS].map(|name| text::read(fs, &home.join(name)));
        Self::of_texts(shared?.as_deref(), local?.as_deref(), home)
    }

    /// Does the same with the text of each file that is there.
    pub(crate) fn of_texts(shared: Option<&str>, local: Option<&str>, home: &Path) -> Result<Self> {
        let mut settings = shared
            .map_or_else(|| Ok(Self::default()), |text| Self::parse(text, &home.join(layout::SETTINGS)))?;
        if let Some(text) = local {
            let path = home.join(layout::LOCAL_SETTINGS);
            text::toml::parse_versioned::<LocalSettings>(text, &path, FORMAT)?.lay_over(&mut settings);
            settings.check_servers(text, &path)?;
        }
        Ok(settings)
    }

    /// Finds the key of a literal secret in `mosaic.toml`. A file that cannot be read has its own error elsewhere.
    pub(crate) fn first_shared_secret(fs: &dyn Fs, home: &Path) -> Option<String> {
        let path = home.join(layout::SETTINGS);
        let settings = Self::parse(&text::read(fs, &path).ok()??, &path).ok()?;
        settings.mcp.iter().find_map(|(name, McpServer { args, env, .. })| {
            let variable = env.iter().find(|(variable, value)| is_literal_secret(variable, value));
            let key = variable.map(|(variable, _)| format!("env.{variable}"));
            let key = key.or_else(|| {
                arguments_hold_secret(args.iter().map(String::as_str)).then(|| "args".to_owned())
            })?;
            Some(format!("mcp.{name}.{key}"))
        })
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let settings: Self = text::toml::parse_versioned(text, path, FORMAT)?;
        settings.check_servers(text, path).map(|()| settings)
    }

    /// `text` is that of the file at `path`, which was read last and so is to blame.
    fn check_servers(&self, text: &str, path: &Path) -> Result<()> {
        // Harnesses build tool names and dotted keys from a server's name.
        let usable = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        };
        for (name, server) in &self.mcp {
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
        Ok(())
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
