//! Installing, upgrading and migrating the framework's files.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::operation::Operation;
use crate::base::fs;
use crate::home::plan::{self, ChangeReport};
use crate::home::source_id::SourceId;
use crate::home::store::journal::Action;
use crate::home::store::{OnDamage, Store};
use crate::sources::install::Upgrade;
use crate::{Code, Error, Result};

/// Installs, upgrades or migrates the home. The user's files stay, and edits to the framework's are saved.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UpgradeRequest {
    /// A folder laid out like `framework/`, or `builtin`. By default, the source that the home remembers.
    pub source: Option<PathBuf>,
    /// Have later upgrades use `source` too.
    pub remember: bool,
    /// Also set the persona, profile and tool notes aside, saved.
    pub reset: bool,
    pub dry_run: bool,
}

impl Operation for UpgradeRequest {
    const NAME: &str = "upgrade";
    type Response = ChangeReport;

    fn run(self, store: &Store) -> Result<ChangeReport> {
        let source = self.source.map(|name| source_named(store, &name)).transpose()?;
        let upgrade = Upgrade::new(source, self.remember, self.reset);
        plan::run_on(store, Action::Upgrade, self.dry_run, OnDamage::SetAside, |plan| upgrade.plan(plan))
    }
}

/// Says what an upgrade would do, with each step's reason and diff, and changes nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PlanRequest {
    /// As for an upgrade.
    pub source: Option<PathBuf>,
}

impl Operation for PlanRequest {
    const NAME: &str = "plan";
    type Response = ChangeReport;

    fn run(self, store: &Store) -> Result<ChangeReport> {
        UpgradeRequest { source: self.source, dry_run: true, ..UpgradeRequest::default() }.run(store)
    }
}

/// Reads a request's `source`. Links stay as they are, so that a source named `current` follows its link, but a `..`
/// would tie the source to a working folder that may not last.
fn source_named(store: &Store, name: &Path) -> Result<SourceId> {
    if name.as_os_str() == "builtin" {
        return Ok(SourceId::Builtin);
    }
    if name.as_os_str().is_empty() {
        return Err(Error::new(Code::SourceMissing, "the source's path is empty").hint("name a folder"));
    }
    let dir = store.context.absolute(name);
    let climbs = dir.components().any(|part| part == Component::ParentDir);
    Ok(SourceId::Folder(if climbs { fs::resolve(store.fs, &dir)? } else { dir }))
}
