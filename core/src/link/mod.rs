//! Covering launches that bypass Mosaic, and taking that back.
//!
//! Linking, refreshing and unlinking are one procedure: make the disk match what each harness's adapter
//! asks for in the folders that the record names.

mod apply;
mod hook;
mod orphan;
mod piece;
mod plan;
mod program;
mod record;
mod report;
mod status;

use std::path::Path;

pub use hook::{HookReply, HookRequest};
pub(crate) use program::{FOLDER as PROGRAM_FOLDER, PROGRAM, no_program};
pub use report::{LinkReport, LinkStep};
use serde::{Deserialize, Serialize};
pub use status::{LinkState, LinkStatus, guard_command, status, status_in};

use self::plan::LinkPlan;
use self::record::{Folders, RECORD, Record};
use crate::harness::{Harness, Site};
use crate::notice::{Notice, NoticeCode};
use crate::operation::{Operation, Visitor};
use crate::store::{Home, OnDamage, Store};
use crate::{Result, fs, guard, upgrade};

pub(crate) fn operations(visitor: &mut impl Visitor) {
    visitor.visit::<LinkRequest>();
    visitor.visit::<UnlinkRequest>();
    visitor.visit::<HookRequest>();
}

/// Makes harnesses get the contract, the guard and the MCP servers when they are started without Mosaic.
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
        let harnesses = chosen(&self.harnesses, |harness| harness.is_installed(store.fs, store.context))?;
        if self.dry_run {
            store.read(|home| home.installed().map(drop))?;
        } else {
            upgrade::make_ready(store, |_| Ok(()))?;
        }
        let build = |home: &Home| {
            let mut plan = LinkPlan::new(Record::read(store)?);
            for &harness in &harnesses {
                let (site, mut folders) = (site(store, harness)?, plan.last.folders(harness));
                folders.entry(site.dir.clone()).or_default().allow_git |= self.allow_git;
                plan.cover(home, harness, folders, Some(&site.dir))?;
                // Settings that cannot be read may hide the link, and are the user's to mend first.
                harness.adapter()?.obstacle(&site)?;
            }
            plan.provide_program(home)?;
            Ok(plan)
        };
        let plan = carry_out(store, self.dry_run, build)?;
        plan.notices.iter().for_each(|notice| store.notify(notice.clone()));
        for &harness in &harnesses {
            if let Some(obstacle) = harness.adapter()?.obstacle(&site(store, harness)?)? {
                let shown = store.context.display(&obstacle.path);
                let message = format!("{shown} hides the link from a bare `{harness}`: {}", obstacle.cause);
                store.notify(Notice::new(NoticeCode::Delivery, message).at(obstacle.path));
            }
        }
        Ok(LinkReport::new(&plan, harnesses, self.dry_run))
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
        let named = chosen(&self.harnesses, |_| true)?;
        let plan = carry_out(store, self.dry_run, |home| {
            let mut plan = LinkPlan::new(Record::read(store)?);
            for &harness in &named {
                let orphan =
                    site(store, harness).ok().and_then(|site| plan.find_orphan(store, harness, &site));
                plan.last.links.extend(orphan.map(|linked| (harness, linked)));
                for dir in plan.last.folders(harness).into_keys() {
                    let site = Site { fs: store.fs, context: store.context, dir };
                    plan.notices.extend(harness.adapter()?.unlink_notice(&site));
                }
                plan.cover(home, harness, Folders::new(), None)?;
            }
            Ok(plan)
        })?;
        plan.notices.iter().for_each(|notice| store.notify(notice.clone()));
        let unlinked = named.into_iter().filter(|harness| plan.last.links.contains_key(harness)).collect();
        Ok(LinkReport::new(&plan, unlinked, self.dry_run))
    }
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
            let mut plan = LinkPlan::new(Record::read(store)?);
            plan.cover(home, harness, plan.last.folders(harness), None)?;
            plan.provide_program(home)?;
            Ok(plan)
        })
    };
    let all_current = || {
        store.read(|home| {
            let mut plan = LinkPlan::new(Record::read(store)?);
            for (harness, linked) in plan.last.links.clone() {
                plan.cover(home, harness, linked.folders, None)?;
            }
            plan.provide_program(home).map(|()| plan.is_empty())
        })
    };
    if fs::exists(store.fs, &store.path(RECORD)) == Ok(false) || all_current() == Ok(true) {
        return;
    }
    match Record::read(store) {
        Err(error) => warn("the links", &error),
        Ok(record) => {
            for harness in record.links.into_keys() {
                if let Err(error) = refresh_one(harness) {
                    warn(&format!("the link to {harness}"), &error);
                }
            }
        }
    }
}

/// What every start of a harness does once the home is ready: refresh the links, and warn of broken policy.
pub(crate) fn on_start(store: &Store) {
    // This refresh serves whatever making the home ready has changed, too.
    store.take_changed();
    refresh(store);
    for problem in guard::policy_problems(store, &store.context.cwd) {
        let message = format!("a policy file is broken: {problem}");
        store.notify(Notice { code: NoticeCode::Policy, message, path: problem.path });
    }
}

/// Whether this home has a link in a harness's configuration folder.
pub(crate) fn covers(store: &Store, harness: Harness, dir: &Path) -> bool {
    Record::read(store).is_ok_and(|record| record.folders(harness).contains_key(dir))
}

fn site<'a>(store: &'a Store, harness: Harness) -> Result<Site<'a>> {
    Ok(Site { fs: store.fs, context: store.context, dir: harness.config_dir(store.context)? })
}

/// The harnesses that are named, once each, or with none named those that fit.
fn chosen(named: &[Harness], by_default: impl Fn(Harness) -> bool) -> Result<Vec<Harness>> {
    named.iter().try_for_each(|harness| harness.adapter().map(drop))?;
    let is_chosen =
        |harness: &Harness| if named.is_empty() { by_default(*harness) } else { named.contains(harness) };
    Ok(Harness::supported().filter(is_chosen).collect())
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
    let mut plan = LinkPlan::new(Record::read(home.store)?);
    for (&harness, linked) in &failed.next.links {
        if linked.folders != failed.last.folders(harness) {
            plan.cover(home, harness, failed.last.folders(harness), None)?;
        }
    }
    Ok(plan)
}
