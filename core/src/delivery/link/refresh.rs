//! Keeping links in line with the home. Whatever calls for that already stands, so a failure is a notice.

use serde::{Deserialize, Serialize};

use super::owner::LinkOwner;
use super::plan::LinkPlan;
use super::record::LinksRecord;
use crate::base::fs;
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::Harness;
use crate::home::layout::LINKS_RECORD;
use crate::home::store::{Cacheable, Home, Store};
use crate::{Error, Result};

/// Brings linked harnesses in line with the home.
pub fn refresh(store: &Store) {
    refresh_all(store, LinksAreCurrent::compute);
}

/// Does that for a start, which mostly finds what the last one found.
pub(super) fn refresh_on_start(store: &Store) -> Vec<(Harness, String)> {
    refresh_all(store, |store| store.caching())
}

#[derive(Serialize, Deserialize)]
struct LinksAreCurrent(bool);

impl Cacheable for LinksAreCurrent {
    const TOPIC: &str = "links";
    // A variable may name a config folder by a relative path.
    const DEPENDS_ON_WORKING_FOLDER: bool = true;

    fn compute(store: &Store) -> Self {
        let has_nothing_to_do = |home: &Home| {
            let mut plan = LinkPlan::new(LinksRecord::read(store)?);
            for (harness, linked) in plan.last.links.clone() {
                plan.link_in(home, harness, linked.folders, None)?;
            }
            plan.provide_program(home).map(|()| plan.is_empty())
        };
        Self(store.remembering(|| store.read(has_nothing_to_do)) == Ok(true))
    }

    fn is_worth_keeping(&self) -> bool {
        self.0
    }
}

/// Returns each harness whose link is not current, with what the user was told.
fn refresh_all(store: &Store, are_current: fn(&Store) -> LinksAreCurrent) -> Vec<(Harness, String)> {
    // An error in either look is met again below, where it is reported.
    if fs::exists(store.fs, &store.path(LINKS_RECORD)) == Ok(false) || are_current(store).0 {
        return Vec::new();
    }
    match LinksRecord::read(store) {
        Err(error) => {
            let message = warn(store, "cannot refresh the links, so they may have an older contract", &error);
            Harness::supported().map(|harness| (harness, message.clone())).collect()
        }
        Ok(record) => {
            let outdated = |harness| Some((harness, refresh_one(store, harness)?));
            record.links.into_keys().filter_map(outdated).collect()
        }
    }
}

/// Each harness is planned alone, so that one damaged file holds up no other link. It returns any warning.
fn refresh_one(store: &Store, harness: Harness) -> Option<String> {
    log::debug!("refreshing the link to {harness}, because some link is out of date");
    let whole = LinkPlan::carry_out(store, false, |home, plan| {
        plan.link_in(home, harness, plan.last.folders(harness), None)?;
        plan.provide_program(home)
    });
    let error = match whole {
        Ok(plan) => {
            for conflict in &plan.lost {
                warn(store, &format!("this home no longer links {harness}"), conflict);
            }
            return None;
        }
        Err(error) => error,
    };
    // A mistake in the settings, or in one of the harness's files, must not keep the new rules from it.
    let contract = LinkPlan::carry_out(store, false, |home, plan| plan.renew_contract(home, harness));
    let outcome = match contract {
        Ok(_) => format!(
            "the link to {harness} has the current contract, but its servers and hooks stay as they were"
        ),
        Err(_) => format!("cannot refresh the link to {harness}, so it keeps an older contract"),
    };
    Some(warn(store, &outcome, &error))
}

/// Takes up the links that name this home and are not in its record, as after a clone or a restore.
pub(crate) fn reclaim(store: &Store, harnesses: impl IntoIterator<Item = Harness>) -> Vec<Harness> {
    let reclaim_one = |harness: Harness| -> Result<bool> {
        let Ok(dir) = harness.config_dir(store.context) else { return Ok(false) };
        if LinksRecord::read(store)?.folders(harness).contains_key(&dir) {
            return Ok(false);
        }
        let plan =
            LinkPlan::carry_out(store, false, |home, plan| match plan.find_link(store, harness, &dir) {
                Some(found) if found.owner == LinkOwner::ThisHome => {
                    super::foresee::check_runs_programs(store)?;
                    plan.adopt(harness, found.linked);
                    plan.link_in(home, harness, plan.last.folders(harness), None)?;
                    plan.provide_program(home)
                }
                _ => Ok(()),
            })?;
        Ok(!plan.is_empty())
    };
    let is_reclaimed = |harness: &Harness| {
        let say = |error| warn(store, &format!("cannot set up the link to {harness}"), &error);
        reclaim_one(*harness).map_err(say) == Ok(true)
    };
    harnesses.into_iter().filter(is_reclaimed).collect()
}

fn warn(store: &Store, outcome: &str, error: &Error) -> String {
    let hint = error.hint.as_deref().map(|hint| format!("; {hint}")).unwrap_or_default();
    let message = format!("{outcome}: {error}{hint}");
    store.notify(Notice { code: NoticeCode::Delivery, message: message.clone(), path: error.path.clone() });
    message
}
