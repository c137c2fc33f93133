//! What a harness's module answers, and what it is given to answer with.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Facts, Harness, Launch, Link, Pointer, Survey, edit};
use crate::Result;
use crate::base::context::Context;
use crate::base::fs::Fs;
use crate::base::notice::Notice;
use crate::base::{limits, text};
use crate::contract::{Contract, LayerKind, Span};
use crate::home::settings::{McpServer, Settings};
use crate::home::store::Home;

pub(crate) trait Driver {
    fn facts(&self) -> Facts;

    fn config_dir(&self, context: &Context) -> Result<PathBuf>;

    /// For a harness that leaves files in its folder even when asked for its version: the variable that moves it.
    fn scratch_variable(&self) -> Option<&'static str> {
        None
    }

    /// What a link adds whole, relative to the configuration folder.
    fn own_paths(&self) -> &'static [&'static str];

    /// The user's files there that hold the guard's hook or can switch it off.
    fn switches(&self) -> &'static [&'static str];

    /// The user's file there in which a link would put the contract, if it needs one.
    fn host_file(&self) -> Option<&'static str> {
        None
    }

    /// Adds to the user's arguments whatever delivers the payload once, linked or not.
    fn launch(&self, config_dir: &ConfigDir, payload: &Payload, launch: &mut Launch) -> Result<()>;

    /// Lists the pieces that deliver the payload to a bare launch. Each comes after those it refers to.
    fn link(&self, config_dir: &ConfigDir, payload: &Payload, link: &mut Link) -> Result<()>;

    /// What keeps a link from a bare launch in the working folder.
    fn blocker(&self, config_dir: &ConfigDir) -> Result<Option<Blocker>>;

    /// Goes through the user's and the project's instruction files as the harness does when it starts.
    fn survey(&self, config_dir: &ConfigDir, survey: &mut Survey);

    /// For a harness that does not always read a project's `AGENTS.md`.
    fn pointer(&self) -> Option<Pointer> {
        None
    }

    /// For a harness that reads a link before its start hook runs: what it read, and what it should have.
    fn copies(&self, _site: &ConfigDir, _payload: &Payload) -> Option<(String, String)> {
        None
    }

    /// The law, in as many parts as the harness needs hooks to carry it to a subagent.
    fn subagent_parts(&self, law: &[String]) -> Vec<String> {
        vec![law.join("\n")]
    }

    /// What to delete by hand to be rid of a link whose home is gone.
    fn leftovers(&self, dir: &Path) -> String {
        let paths = self.own_paths().iter().map(|path| dir.join(path).display().to_string());
        paths.collect::<Vec<_>>().join(" and ")
    }

    /// What the user should know before the link is taken back.
    fn unlink_notice(&self, _site: &ConfigDir) -> Option<Notice> {
        None
    }
}

/// What Mosaic delivers.
#[derive(Default)]
pub(crate) struct Payload {
    pub contract: String,
    /// The constitution and each policy, labelled: the least that a subagent gets.
    pub law: Vec<String>,
    pub servers: BTreeMap<String, McpServer>,
    /// The home, as people read it.
    pub origin: String,
}

impl Payload {
    pub(crate) fn read(home: &Home, harness: Harness) -> Result<Self> {
        let servers = Settings::read(home.store.fs, home.store.root())?.mcp;
        Ok(Self { servers, ..Self::read_text(home, harness)? })
    }

    /// Leaves out the servers, so that a mistake in the settings cannot hold up the contract.
    pub(crate) fn read_text(home: &Home, harness: Harness) -> Result<Self> {
        let (Contract { text, layers, .. }, origin) = (Contract::read(home, harness)?, home.display());
        // A layer's labels are the line before it and the line after it.
        let labelled = |span: &Span| {
            let start = text[..span.offset - 1].rfind('\n').map_or(0, |end| end + 1);
            let end = span.offset + span.size.bytes;
            text[start..end + text[end..].find('\n').map_or(0, |length| length + 1)].to_owned()
        };
        let mut law = vec![format!("You are bound by this law, from the Mosaic contract in {origin}.\n")];
        let is_law = |span: &&Span| matches!(span.kind, LayerKind::Constitution | LayerKind::Policy);
        law.extend(layers.iter().filter(is_law).map(labelled));
        Ok(Self { contract: text, law, servers: BTreeMap::new(), origin })
    }
}

/// One configuration folder of a harness.
pub(crate) struct ConfigDir<'a> {
    pub fs: &'a dyn Fs,
    pub context: &'a Context,
    pub dir: PathBuf,
}

impl ConfigDir<'_> {
    /// Whether an environment variable is switched on.
    pub(crate) fn is_on(&self, variable: &str) -> bool {
        self.context.var(variable).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
    }

    pub(crate) fn text(&self, path: &Path) -> Result<Option<String>> {
        Ok(text::read_document(self.fs, path, limits::FILE_BYTES)?.map(text::Document::into_text))
    }

    /// Null where there is no file.
    pub(crate) fn json(&self, path: &Path) -> Result<Value> {
        self.text(path)?.map_or(Ok(Value::Null), |text| edit::json::parse(&text, path))
    }

    /// Null where there is no file.
    pub(crate) fn toml(&self, path: &Path) -> Result<Value> {
        self.text(path)?.map_or(Ok(Value::Null), |text| text::toml::parse(&edit::toml::untangled(text), path))
    }
}

/// A file of the user's or a project's that hides a link, or a part of it.
pub(crate) struct Blocker {
    pub path: PathBuf,
    pub cause: &'static str,
}

impl Blocker {
    pub(crate) fn new(path: impl Into<PathBuf>, cause: &'static str) -> Self {
        Self { path: path.into(), cause }
    }
}

/// The strings in a JSON array; none for any other value.
pub(super) fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Whether a text fits a pattern in which each `*` stands for any run of characters.
pub(super) fn matches_stars(pattern: &str, text: &str) -> bool {
    let mut literals = pattern.split('*');
    let Some(mut rest) = text.strip_prefix(literals.next().unwrap_or_default()) else { return false };
    let Some(last) = literals.next_back() else { return rest.is_empty() };
    for literal in literals {
        let Some((_, after)) = rest.split_once(literal) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

#[cfg(test)]
mod tests {
    use super::matches_stars;

    #[test]
    fn a_star_stands_for_any_run() {
        for pattern in ["/a/b.md", "*", "**/b.md", "/a/*", "/*/*.md"] {
            assert!(matches_stars(pattern, "/a/b.md"), "{pattern}");
        }
        for pattern in ["", "/a", "*/c.md", "/a/b.md*.md", "b*"] {
            assert!(!matches_stars(pattern, "/a/b.md"), "{pattern}");
        }
    }
}
