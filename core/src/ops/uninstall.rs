//! Removing Mosaic: the links, then the framework's files. Whatever is the user's stays.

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

/// Unlinks every harness and removes the framework's files. Everything in the home that is the user's stays.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UninstallRequest {
    pub dry_run: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UninstallReport {
    pub links: LinkReport,
    pub framework: ChangeReport,
    /// What stays at the top of the home because it is the user's, or holds something of theirs.
    pub kept: Vec<String>,
}

impl Operation for UninstallRequest {
    const NAME: &str = "uninstall";
    type Response = UninstallReport;

    fn run(self, store: &Store) -> Result<UninstallReport> {
        let kept = std::cell::RefCell::default();
        let remove = |plan: &mut Plan| {
            // With no manifest there is nothing of the framework's, but there may be links.
            if plan.home.manifest()?.is_some() {
                install::remove_framework(plan)?;
            }
            kept.replace(remaining(plan)?);
            Ok(())
        };
        // The links go first, and all of them, because their hooks need the framework.
        link::check_all_known(store)?;
        let links = UnlinkRequest { harnesses: Vec::new(), dry_run: self.dry_run }.run(store)?;
        let framework = plan::run(store, Action::Uninstall, self.dry_run, remove)?;
        if !self.dry_run && store.has_lock_file()? {
            store.exclusive(OnDamage::Refuse, |_| {
                fs::remove_all(store.fs, &store.path(layout::PROGRAM_FOLDER))?;
                launch_files::remove_all(store)
            })?;
        }
        Ok(UninstallReport { links, framework, kept: kept.take() })
    }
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
