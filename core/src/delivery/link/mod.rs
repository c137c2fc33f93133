//! Covering launches that bypass Mosaic, and taking that back.
//!
//! Linking, refreshing and unlinking are one procedure: make the disk match what each harness's driver
//! asks for in the folders that the record names.

mod apply;
mod batch;
mod event;
mod foresee;
mod item;
mod orphan;
mod owner;
mod plan;
mod program;
mod record;
mod refresh;
mod report;
mod seal;
mod shared;
mod status;
mod symlink;
mod trees;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use event::LinkEvent;
pub(crate) use program::no_program;
pub(crate) use refresh::reclaim;
pub use refresh::refresh;
pub use report::{LinkReport, LinkStep};
pub use status::LinkState;
pub(crate) use status::{LinkStatus, guard_command, status, status_in};

use self::batch::LinkBatch;
use self::owner::LinkOwner;
use self::record::{Folders, LinksRecord};
use crate::base::fs::{self, Kind};
use crate::base::record::unknown_name;
use crate::harness::Harness;
use crate::harness::driver::config_dir::ConfigDir;
use crate::home::layout::{LINK_FILES, LINKS_RECORD};
use crate::home::store::Store;
use crate::home::store::journal::Action;
use crate::{Result, guard};

/// What the user has agreed to, beyond linking itself.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LinkPermissions {
    pub allow_git: bool,
    pub take_over: bool,
}

/// Links each harness in its config folder, beside any other folders in which it is linked already.
pub(crate) fn link(
    store: &Store,
    harnesses: Vec<Harness>,
    permissions: LinkPermissions,
    dry_run: bool,
) -> Result<LinkReport> {
    let batch = LinkBatch { store, action: Action::Link, undoes: None, dry_run };
    let (report, _) = batch.run(&harnesses, |home, harness, plan| {
        let config_dir = config_dir_of(store, harness)?;
        foresee::check_runs_programs(store)?;
        if let Some(found) = plan.find_link(store, harness, &config_dir.dir) {
            if let (LinkOwner::OtherHome(other), false) = (&found.owner, permissions.take_over) {
                return Err(owner::conflict(store, harness, &config_dir.dir, other));
            }
            plan.taken_over = Some(config_dir.dir.clone());
            plan.adopt(harness, found.linked);
        }
        let mut folders = plan.last.folders(harness);
        folders.entry(config_dir.dir.clone()).or_default().allow_git |= permissions.allow_git;
        plan.link_in(home, harness, folders, Some(&config_dir.dir))?;
        plan.notice_repositories(store, harness, &config_dir.dir)?;
        // Settings that cannot be read may hide the link, and are the user's to fix first.
        harness.check_settings(&config_dir)?;
        plan.provide_program(home)
    })?;
    Ok(report)
}

/// Takes back every link of these harnesses, including one that the record has lost.
pub(crate) fn unlink(store: &Store, named: Vec<Harness>, dry_run: bool) -> Result<LinkReport> {
    let batch = LinkBatch { store, action: Action::Unlink, undoes: None, dry_run };
    let outcome = batch.run(&named, |home, harness, plan| {
        let config_dir = config_dir_of(store, harness).ok();
        if let Some(orphan) = config_dir.and_then(|dir| plan.find_orphan(store, harness, &dir)) {
            plan.adopt(harness, orphan);
        }
        plan.link_in(home, harness, Folders::new(), None)?;
        for dir in plan.last.folders(harness).into_keys() {
            let config_dir = ConfigDir { fs: store.fs, context: store.context, dir };
            plan.notices.extend(harness.driver()?.routes.unlink_notice(&config_dir));
        }
        Ok(())
    });
    Ok(outcome?.0)
}

/// Unlinks the folders that an event linked, and the reverse. It also returns its own number in the history.
pub(crate) fn undo(
    store: &Store,
    id: u32,
    event: &LinkEvent,
    dry_run: bool,
) -> Result<(LinkReport, Option<u32>)> {
    let batch = LinkBatch { store, action: Action::Undo, undoes: Some(id), dry_run };
    batch.run(&event.harnesses(), |home, harness, plan| {
        let linked = plan.last.folders(harness);
        let folders = event.reverted(store, harness, linked.clone());
        // A command links or unlinks each harness's current folder, so one that has to be made again is that.
        let relinked = folders.keys().find(|dir| !linked.contains_key(*dir)).cloned();
        plan.link_in(home, harness, folders, relinked.as_deref())?;
        match plan.lost.first() {
            Some(conflict) if relinked.is_some() => Err(conflict.clone()),
            _ => plan.provide_program(home),
        }
    })
}

/// Lists the harnesses that this home has on record as linked.
pub(crate) fn linked_harnesses(store: &Store) -> Result<Vec<Harness>> {
    Ok(LinksRecord::read(store)?.links.into_keys().collect())
}

/// Fails if a newer Mosaic has linked a harness that this one does not know, and so cannot unlink.
pub(crate) fn check_all_known(store: &Store) -> Result<()> {
    let record = LinksRecord::read(store)?;
    record.newer.keys().next().map_or(Ok(()), |name| Err(unknown_name(&store.path(LINKS_RECORD), name)))
}

/// Refreshes the links and announces policy. Every start of a harness does this once the home is ready.
/// It returns each harness whose link is not current, with what the user was told.
pub(crate) fn on_start(store: &Store) -> Vec<(Harness, String)> {
    // This refresh serves whatever making the home ready has changed, too.
    store.take_changed();
    let outdated = refresh::refresh_on_start(store);
    guard::announce_policy(store);
    outdated
}

/// Lists the trees of assets that a harness's link leads to now, by name, each with its symlink.
pub(crate) fn asset_trees(store: &Store, harness: Harness) -> BTreeMap<String, PathBuf> {
    let state = store.path(LINK_FILES).join(harness.name());
    let entries = store.fs.list(&state).unwrap_or_default().into_iter();
    let symlinks = entries.filter(|(_, kind)| *kind == Kind::Symlink).map(|(name, _)| state.join(name));
    let named = |symlink: PathBuf| {
        let tree = state.join(store.fs.read_link(&symlink).ok()?);
        fs::exists(store.fs, &tree).ok()?.then_some((tree.file_name()?.to_str()?.to_owned(), symlink))
    };
    symlinks.filter_map(named).collect()
}

/// Whether this home has a link in a harness's config folder.
pub(crate) fn is_linked_in(store: &Store, harness: Harness, dir: &Path) -> bool {
    LinksRecord::read(store).is_ok_and(|record| record.folders(harness).contains_key(dir))
}

pub(crate) fn config_dir_of<'a>(store: &'a Store, harness: Harness) -> Result<ConfigDir<'a>> {
    Ok(ConfigDir { fs: store.fs, context: store.context, dir: harness.config_dir(store.context)? })
}
