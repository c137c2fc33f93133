//! Removing Mosaic: the links, then the framework's files. Whatever is the user's stays.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::fs;
use crate::delivery::launch_files;
use crate::delivery::link::{self, LinkReport};
use crate::home::layout;
use crate::home::plan::{self, ChangeReport, Plan};
use crate::home::store::journal::Action;
use crate::home::store::{OnDamage, Store};
use crate::ops::link::UnlinkRequest;
use crate::ops::operation::Operation;
use crate::sources::install;

/// An [`UninstallOrPurgeRequest`] that keeps the history.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UninstallRequest {
    pub dry_run: bool,
}

/// Unlinks every harness and removes the framework's files. Everything in the home that is the user's stays.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "UninstallRequest"))]
pub struct UninstallOrPurgeRequest {
    /// Also remove Mosaic's state and caches. The history goes with them, so this cannot be undone.
    pub purge: bool,
    pub dry_run: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UninstallReport {
    pub links: LinkReport,
    pub framework: ChangeReport,
    /// What stays at the top of the home because it is the user's, or holds something of theirs.
    pub kept: Vec<String>,
    /// The folders of state and caches that a purge removes.
    pub purged: Vec<PathBuf>,
}

impl Operation for UninstallRequest {
    const NAME: &str = "uninstall";
    type Response = UninstallReport;

    fn run(self, store: &Store) -> Result<UninstallReport> {
        UninstallOrPurgeRequest { purge: false, dry_run: self.dry_run }.run(store)
    }
}

impl Operation for UninstallOrPurgeRequest {
    const NAME: &str = "uninstall";
    type Response = UninstallReport;

    fn run(self, store: &Store) -> Result<UninstallReport> {
        let kept = std::cell::RefCell::default();
        let remove = |plan: &mut Plan| {
            // With no manifest there is nothing of the framework's, but there may be links.
            if plan.home.manifest()?.is_some() {
                install::remove_framework(plan)?;
                install::remove_packs(plan)?;
            }
            kept.replace(remaining(plan)?);
            Ok(())
        };
        // The links go first, and all of them, because their hooks need the framework.
        link::check_all_known(store)?;
        let links = UnlinkRequest { harnesses: Vec::new(), dry_run: self.dry_run }.run(store).map_err(
            |mut error| {
                error.message +=
                    "\nthe framework stays until every link is gone, because their hooks need it";
                error
            },
        )?;
        let framework = plan::run(store, Action::Uninstall, self.dry_run, remove)?;
        if !self.dry_run && store.has_lock_file()? {
            store.exclusive(OnDamage::Refuse, |_| {
                // The program is named too, since on a `noexec` home its folder is a symlink.
                for path in [layout::PROGRAM, layout::PROGRAM_FOLDER, layout::LINK_FILES] {
                    fs::remove_all(store.fs, &store.path(path))?;
                }
                launch_files::remove_all(store)
            })?;
        }
        let purged = if self.purge { purge(store, self.dry_run)? } else { Vec::new() };
        Ok(UninstallReport { links, framework, kept: kept.take(), purged })
    }
}

fn purge(store: &Store, dry_run: bool) -> Result<Vec<PathBuf>> {
    let mut purged = Vec::new();
    // A `.state` without the lock file is some other program's, in a folder that is no home.
    if store.has_lock_file()? {
        purged.push(store.path(layout::STATE));
        if !dry_run {
            store.purge()?;
        }
    }
    // A home that someone put in the cache folder holds their files.
    if let Ok(cache) = store.context.cache_dir().map(|caches| caches.join("mosaic"))
        && fs::exists(store.fs, &cache)?
        && !store.root().starts_with(&cache)
    {
        if !dry_run {
            fs::remove_all(store.fs, &cache)?;
        }
        purged.push(cache);
    }
    Ok(purged)
}

/// Lists the names at the top of the home once the plan is applied, saved edits included.
fn remaining(plan: &Plan) -> Result<Vec<String>> {
    let changes = &plan.transaction.changes;
    let mut names: Vec<_> = plan.names_in(None)?.iter().map(|(name, _)| name.clone()).collect();
    names.extend(changes.keys().filter(|path| path.parent().is_none()).map(|path| path.to_string()));
    names.retain(|name| {
        name != layout::STATE && !changes.get(name.as_str()).is_some_and(|change| change.after.is_absent())
    });
    names.sort();
    names.dedup();
    Ok(names)
}
