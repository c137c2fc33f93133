//! `link` and `unlink`: covering starts that bypass Mosaic, and taking that back.

use serde::{Deserialize, Serialize};

use super::operation::Operation;
use crate::Result;
use crate::base::notice::{Notice, NoticeCode};
use crate::delivery::assessment;
use crate::delivery::link::{self, LinkPermissions, LinkReport};
use crate::delivery::originals;
use crate::harness::Harness;
use crate::home::imports::Original;
use crate::home::store::Store;
use crate::sources::install;

/// A [`LinkOrTakeOverRequest`] that takes nothing over.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LinkRequest {
    /// By default, those that are installed.
    pub harnesses: Vec<Harness>,
    /// Let the contract, which holds personal text, into a file in a git work tree.
    pub allow_git: bool,
    pub dry_run: bool,
}

impl Operation for LinkRequest {
    const NAME: &str = "link";
    type Response = LinkReport;

    fn run(self, store: &Store) -> Result<LinkReport> {
        let Self { harnesses, allow_git, dry_run } = self;
        LinkOrTakeOverRequest { harnesses, allow_git, take_over: false, dry_run }.run(store)
    }
}

/// Makes harnesses get the contract, the guard and the MCP servers when they are started without Mosaic.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "LinkRequest"))]
pub struct LinkOrTakeOverRequest {
    /// By default, those that are installed.
    pub harnesses: Vec<Harness>,
    /// Let the contract, which holds personal text, into a file in a git work tree.
    pub allow_git: bool,
    /// Replace a link that belongs to another home.
    pub take_over: bool,
    pub dry_run: bool,
}

impl Operation for LinkOrTakeOverRequest {
    const NAME: &str = "link";
    type Response = LinkReport;

    fn run(self, store: &Store) -> Result<LinkReport> {
        crate::harness::require_posix(store.context)?;
        let harnesses =
            Harness::chosen(&self.harnesses, |harness| harness.is_installed(store.fs, store.context))?;
        if self.dry_run {
            store.read(|home| home.installed().map(drop))?;
        } else {
            install::make_ready(store, |_| Ok(()))?;
        }
        let permissions = LinkPermissions { allow_git: self.allow_git, take_over: self.take_over };
        let report = link::link(store, harnesses, permissions, self.dry_run)?;
        report.harnesses.iter().try_for_each(|&harness| assessment::warn_of_hidden_link(store, harness))?;
        Ok(report)
    }
}

/// Takes links back. The user's files return to how they were, with whatever the user changed since.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct UnlinkRequest {
    /// By default, all that are linked.
    pub harnesses: Vec<Harness>,
    pub dry_run: bool,
}

impl Operation for UnlinkRequest {
    const NAME: &str = "unlink";
    type Response = LinkReport;

    fn run(self, store: &Store) -> Result<LinkReport> {
        let harnesses = Harness::chosen(&self.harnesses, |_| true)?;
        // What `import` set aside comes back first, so that no start finds neither it nor the link.
        let is_needed = |original: &Original| {
            harnesses.iter().any(|harness| original.readers.iter().any(|name| name == harness.name()))
        };
        let mut given_back = originals::give_back(store, self.dry_run, is_needed)?;
        let mut report = link::unlink(store, harnesses, self.dry_run)?;
        if !given_back.is_empty() {
            let message = "the files that `mosaic import` set aside go back as they were; later edits stay in the home alone";
            store.notify(Notice::new(NoticeCode::Delivery, message));
            given_back.retain(|step| report.steps.iter().all(|other| other.path != step.path));
            report.steps.append(&mut given_back);
            report.changed = true;
            if !self.dry_run {
                link::refresh(store);
            }
        }
        if self.harnesses.is_empty()
            && let Err(error) = link::check_all_known(store)
        {
            store.notify(Notice::new(NoticeCode::Skipped, format!("a link stays: {error}")));
        }
        Ok(report)
    }
}
