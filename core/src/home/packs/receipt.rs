//! What this machine remembers of an installed pack: what it is, what of it would run, and whether the user agreed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::lock::Resolution;
use crate::Result;
use crate::base::path::{self, RelPath};
use crate::base::record::Record;
use crate::base::text;
use crate::home::layout;
use crate::home::manifest::InstalledFile;
use crate::home::mcp_server::McpServer;
use crate::home::store::Store;

const SUFFIX: &str = ".json";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Receipt {
    pub resolution: Resolution,
    pub description: Option<String>,
    pub gates: Vec<String>,
    pub servers: BTreeMap<String, McpServer>,
    pub runs: Vec<Runnable>,
    /// Whether the user agreed to all of `runs`.
    pub trusted: bool,
    pub left_out: Vec<LeftOut>,
}

/// The files are a record of their own, because a launch reads the receipt and a pack may have thousands.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PackManifest {
    /// Each file, by its path in the pack's folder.
    pub files: BTreeMap<RelPath, InstalledFile>,
}

/// A part of a pack that would run a program or send something.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Runnable {
    pub kind: RunnableKind,
    /// The server's name, or the file's path in the pack.
    pub name: String,
    /// What would run, in full.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum RunnableKind {
    Server,
    /// A command in a skill's or a slash command's text, which the harness runs before the model sees it.
    InlineShell,
    /// Tools that a skill, a slash command or a subagent may use without asking.
    ApprovedTools,
    /// A file that is not prose, which any of the others may start. Its `detail` is its digest.
    Script,
}

impl RunnableKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Server => "MCP server",
            Self::InlineShell => "inline shell",
            Self::ApprovedTools => "approved tools",
            Self::Script => "script",
        }
    }
}

/// A part of a source that is not installed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LeftOut {
    pub path: String,
    pub reason: String,
}

impl Receipt {
    pub(crate) fn path(name: &str) -> Result<RelPath> {
        RelPath::new(format!("{}/{name}{SUFFIX}", layout::PACK_RECORDS))
    }

    pub(crate) fn read(store: &Store, name: &str) -> Result<Option<Self>> {
        store.recall(name, || Self::load(store.fs, &Self::path(name)?.under(store.root())))
    }

    /// Lists the packs that have a receipt, whether or not the settings still declare them.
    pub(crate) fn names(store: &Store) -> Result<Vec<String>> {
        let files = text::names_in(store.fs, &store.path(layout::PACK_RECORDS), SUFFIX)?;
        let names = files.iter().filter_map(|file| file.strip_suffix(SUFFIX));
        Ok(names.filter(|name| !name.contains('.')).map(str::to_owned).collect())
    }

    /// Whether something would run, and the user has not agreed to it.
    pub(crate) fn awaits_trust(&self) -> bool {
        !self.trusted && !self.runs.is_empty()
    }

    /// Whether the user's agreement covers these too.
    pub(crate) fn covers(&self, runs: &[Runnable]) -> bool {
        self.trusted && runs.iter().all(|runnable| self.runs.binary_search(runnable).is_ok())
    }
}

impl Record for Receipt {
    const FORMAT: u32 = 1;
}

impl PackManifest {
    pub(crate) fn path(name: &str) -> Result<RelPath> {
        RelPath::new(format!("{}/{name}.files{SUFFIX}", layout::PACK_RECORDS))
    }

    pub(crate) fn read(store: &Store, name: &str) -> Result<Option<Self>> {
        store.recall(name, || Self::load(store.fs, &Self::path(name)?.under(store.root())))
    }
}

impl Record for PackManifest {
    const FORMAT: u32 = 1;

    fn validate(&self) -> Result<()> {
        path::check_collisions(self.files.keys())
    }
}
