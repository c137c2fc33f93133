//! The user's settings: `mosaic.toml`, which may be shared, and `mosaic.local.toml`, which stays on this machine.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::fs::Fs;
use crate::base::text;
use crate::home::acceptance::Acceptance;
use crate::home::layout;
use crate::home::mcp_server::LocalServer;
pub use crate::home::mcp_server::McpServer;
use crate::home::pack_settings::{Declarations, LocalScope};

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
    /// `pack list` shows these, without any password. They are here to be checked with the rest.
    #[serde(rename = "packs", skip_serializing)]
    #[cfg_attr(feature = "typescript", ts(skip))]
    _packs: Declarations,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Budget {
    pub tokens: u32,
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
    #[serde(rename = "packs")]
    _packs: BTreeMap<String, LocalScope>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LocalBudget {
    tokens: Option<u32>,
}

impl LocalSettings {
    /// Tables merge key by key. Any other value, a list included, replaces the shared one.
    fn lay_over(self, settings: &mut Settings) {
        settings.budget.tokens = self.budget.tokens.unwrap_or(settings.budget.tokens);
        settings.accept_locally = self.accept;
        for (name, local) in self.mcp {
            let shared = settings.mcp.remove(&name).unwrap_or_default();
            settings.mcp.insert(name, local.lay_over(shared));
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
            _packs: Declarations::default(),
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
        let shared_path = home.join(layout::SETTINGS);
        let local_path = home.join(layout::LOCAL_SETTINGS);
        let mut settings =
            shared.map_or_else(|| Ok(Self::default()), |text| Self::unchecked(text, &shared_path))?;
        let mut overlaid = BTreeSet::new();
        if let Some(text) = local {
            let local = text::toml::parse_versioned::<LocalSettings>(text, &local_path, FORMAT)?;
            overlaid.extend(local.mcp.keys().cloned());
            local.lay_over(&mut settings);
        }
        // A server is judged whole, since its secret URL may be only in the local file.
        for (name, server) in &settings.mcp {
            let (text, path) =
                if overlaid.contains(name) { (local, &local_path) } else { (shared, &shared_path) };
            check_server(name, server, text.unwrap_or_default(), path)?;
        }
        Ok(settings)
    }

    /// Finds the key of a literal secret in `mosaic.toml`. A file that cannot be read has its own error elsewhere.
    pub(crate) fn first_shared_secret(fs: &dyn Fs, home: &Path) -> Option<String> {
        let path = home.join(layout::SETTINGS);
        let settings = Self::unchecked(&text::read(fs, &path).ok()??, &path).ok()?;
        settings
            .mcp
            .iter()
            .find_map(|(name, server)| Some(format!("mcp.{name}.{}", server.secret_keys().first()?)))
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let settings = Self::unchecked(text, path)?;
        settings.mcp.iter().try_for_each(|(name, server)| check_server(name, server, text, path))?;
        Ok(settings)
    }

    /// Reads `mosaic.toml` alone, in which a server may be incomplete.
    pub(crate) fn unchecked(text: &str, path: &Path) -> Result<Self> {
        text::toml::parse_versioned(text, path, FORMAT)
    }
}

/// `text` is that of the file at `path`, which was the last to name the server and so is to blame.
fn check_server(name: &str, server: &McpServer, text: &str, path: &Path) -> Result<()> {
    server.check(name).map_err(|error| {
        let place = text.find(&format!("mcp.{name}")).or_else(|| text.find(name));
        error.at(path).line(text::line_at(text, place.unwrap_or_default()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Code;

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
