//! Covering launches that bypass Mosaic, and taking that back.
//!
//! Linking, refreshing and unlinking are one procedure: make the disk match what each harness's driver
//! asks for in the folders that the record names.

mod apply;
mod item;
mod orphan;
mod plan;
mod program;
mod record;
mod report;
mod status;

use std::path::Path;

pub(crate) use program::no_program;
pub use report::{LinkReport, LinkStep};
pub use status::{LinkState, LinkStatus, status};
pub(crate) use status::{guard_command, status_in};

use self::plan::LinkPlan;
use self::record::{Folders, LinksRecord};
use crate::base::fs;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::record::unknown_name;
use crate::harness::Harness;
use crate::harness::driver::config_dir::ConfigDir;
use crate::home::layout::LINKS_RECORD;
use crate::home::store::{Home, OnDamage, Store};
use crate::{Result, guard};

/// Links each harness in its config folder, beside any other folders in which it is linked already.
pub(crate) fn link(
    store: &Store,
    harnesses: Vec<Harness>,
    allow_git: bool,
    dry_run: bool,
) -> Result<LinkReport> {
    let build = |home: &Home| {
        let mut plan = LinkPlan::new(LinksRecord::read(store)?);
        for &harness in &harnesses {
            let config_dir = config_dir_of(store, harness)?;
            let mut folders = plan.last.folders(harness);
            folders.entry(config_dir.dir.clone()).or_default().allow_git |= allow_git;
            plan.link_in(home, harness, folders, Some(&config_dir.dir))?;
            // Settings that cannot be read may hide the link, and are the user's to fix first.
            harness.blocker(&config_dir)?;
        }
        plan.provide_program(home)?;
        Ok(plan)
    };
    let plan = carry_out(store, dry_run, build)?;
    for notice in &plan.notices {
        store.notify(notice.clone());
    }
    for &harness in &harnesses {
        if let Some(blocker) = harness.blocker(&config_dir_of(store, harness)?)? {
            let shown = store.context.display(&blocker.path);
            let message = format!("{shown} hides the link from a bare `{harness}`: {}", blocker.cause);
            store.notify(Notice::new(NoticeCode::Delivery, message).at(blocker.path));
        }
    }
    Ok(LinkReport::new(&plan, harnesses, dry_run))
}

/// Takes back every link of these harnesses, including one that the record has lost.
pub(crate) fn unlink(store: &Store, named: Vec<Harness>, dry_run: bool) -> Result<LinkReport> {
    let plan = carry_out(store, dry_run, |home| {
        let mut plan = LinkPlan::new(LinksRecord::read(store)?);
        for &harness in &named {
            let orphan = config_dir_of(store, harness)
                .ok()
                .and_then(|config_dir| plan.find_orphan(store, harness, &config_dir));
            plan.last.links.extend(orphan.map(|linked| (harness, linked)));
            for dir in plan.last.folders(harness).into_keys() {
                let config_dir = ConfigDir { fs: store.fs, context: store.context, dir };
                plan.notices.extend(harness.driver()?.routes.unlink_notice(&config_dir));
            }
            plan.link_in(home, harness, Folders::new(), None)?;
        }
        Ok(plan)
    })?;
    for notice in &plan.notices {
        store.notify(notice.clone());
    }
    let unlinked = named.into_iter().filter(|harness| plan.last.links.contains_key(harness)).collect();
    Ok(LinkReport::new(&plan, unlinked, dry_run))
}

/// Fails if a newer Mosaic has linked a harness that this one does not know, and so cannot unlink.
pub(crate) fn check_all_known(store: &Store) -> Result<()> {
    let record = LinksRecord::read(store)?;
    record.newer.keys().next().map_or(Ok(()), |name| Err(unknown_name(&store.path(LINKS_RECORD), name)))
}

/// Brings linked harnesses in line with the home. The change that calls for it already stands, so a failure
/// here is a notice and never an error.
pub fn refresh(store: &Store) {
    let warn = |subject: &str, error: &crate::Error| {
        let hint = error.hint.as_deref().map(|hint| format!("; {hint}")).unwrap_or_default();
        let message = format!("cannot refresh {subject}: {error}{hint}");
        store.notify(Notice { code: NoticeCode::Delivery, message, path: error.path.clone() });
    };
    // Each harness is planned alone, so that one damaged file holds up no other link.
    let refresh_one = |harness: Harness| {
        carry_out(store, false, |home| {
            let mut plan = LinkPlan::new(LinksRecord::read(store)?);
            plan.link_in(home, harness, plan.last.folders(harness), None)?;
            plan.provide_program(home)?;
            Ok(plan)
        })
    };
    let all_current = || {
        store.read(|home| {
            let mut plan = LinkPlan::new(LinksRecord::read(store)?);
            for (harness, linked) in plan.last.links.clone() {
                plan.link_in(home, harness, linked.folders, None)?;
            }
            plan.provide_program(home).map(|()| plan.is_empty())
        })
    };
    // An error in either look is met again below, where it is reported.
    if fs::exists(store.fs, &store.path(LINKS_RECORD)) == Ok(false) || all_current() == Ok(true) {
        return;
    }
    match LinksRecord::read(store) {
        Err(error) => warn("the links", &error),
        Ok(record) => {
            for harness in record.links.into_keys() {
                log::debug!("refreshing the link to {harness}, because some link is out of date");
                if let Err(error) = refresh_one(harness) {
                    warn(&format!("the link to {harness}"), &error);
                }
            }
        }
    }
}

/// Refreshes the links and announces policy. Every start of a harness does this once the home is ready.
pub(crate) fn on_start(store: &Store) {
    // This refresh serves whatever making the home ready has changed, too.
    store.take_changed();
    refresh(store);
    guard::announce_policy(store);
}

/// Whether this home has a link in a harness's config folder.
pub(crate) fn is_linked_in(store: &Store, harness: Harness, dir: &Path) -> bool {
    LinksRecord::read(store).is_ok_and(|record| record.folders(harness).contains_key(dir))
}

pub(crate) fn config_dir_of<'a>(store: &'a Store, harness: Harness) -> Result<ConfigDir<'a>> {
    Ok(ConfigDir { fs: store.fs, context: store.context, dir: harness.config_dir(store.context)? })
}

/// Plans under the shared lock, so that having nothing to do needs no write, and again before writing.
fn carry_out(store: &Store, dry_run: bool, build: impl Fn(&Home) -> Result<LinkPlan>) -> Result<LinkPlan> {
    let plan = store.read(&build)?;
    if dry_run || plan.is_empty() {
        return Ok(plan);
    }
    store.exclusive(OnDamage::Refuse, |locked| {
        let plan = build(&locked.home)?;
        if let Err(error) = plan.apply(locked) {
            // The failure is what to report. Whatever cannot be taken back now stays in the record.
            let _ = withdraw_new_links(&locked.home, &plan).and_then(|plan| plan.apply(locked));
            return Err(error);
        }
        Ok(plan)
    })
}

/// Plans taking back what a failed plan did in folders that had no link before.
fn withdraw_new_links(home: &Home, failed: &LinkPlan) -> Result<LinkPlan> {
    let mut plan = LinkPlan::new(LinksRecord::read(home.store)?);
    for (&harness, linked) in &failed.next.links {
        if linked.folders != failed.last.folders(harness) {
            plan.link_in(home, harness, failed.last.folders(harness), None)?;
        }
    }
    Ok(plan)
}
