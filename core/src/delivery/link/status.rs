//! Whether a bare launch of a harness would get the current contract. Asking changes nothing.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::plan::LinkPlan;
use super::program;
use super::record::LinksRecord;
use crate::Result;
use crate::harness::Harness;
use crate::harness::driver::calls::Calls;
use crate::home::layout::PROGRAM;
use crate::home::store::{Home, Store};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum LinkState {
    Unlinked,
    Current,
    /// An item differs from what the home now calls for. A refresh fixes it.
    Stale,
    /// An item was deleted. `link` fixes it.
    Missing,
    /// A file or a setting of the user's, or of the project in the working folder, hides the link.
    Shadowed,
    /// The binary that the hooks call is gone, so the guard refuses every call. `link` fixes it.
    ProgramMissing,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LinkStatus {
    pub harness: Harness,
    pub state: LinkState,
    /// Whether the link was made with `--allow-git`.
    pub allow_git: bool,
    /// The file at fault.
    pub path: Option<PathBuf>,
    /// What is wrong, as a sentence that names that file.
    pub cause: Option<String>,
}

/// Fails where a file that the link lives in, or that could hide it, cannot be read.
pub fn status(store: &Store, harness: Harness) -> Result<LinkStatus> {
    store.read(|home| status_in(home, harness))
}

/// Does what [`status`] does, for a caller that holds the lock.
pub(crate) fn status_in(home: &Home, harness: Harness) -> Result<LinkStatus> {
    let store = home.store;
    let config_dir = super::config_dir_of(store, harness)?;
    let mut plan = LinkPlan::new(LinksRecord::read(store)?);
    let folders = plan.last.folders(harness);
    let allow_git = folders.get(&config_dir.dir).is_some_and(|consent| consent.allow_git);
    let sound = |state| Ok(LinkStatus { harness, state, allow_git, path: None, cause: None });
    let fault = |state, path: PathBuf, cause: &str| {
        let cause = format!("{}: {cause}", store.context.display(&path));
        Ok(LinkStatus { harness, state, allow_git, path: Some(path), cause: Some(cause) })
    };

    if plan.find_orphan(store, harness, &config_dir).is_some() {
        let cause = "a link is here, but this home has lost its record";
        let state = if program::is_present(store) { LinkState::Stale } else { LinkState::ProgramMissing };
        return fault(state, config_dir.dir.clone(), cause);
    }
    if !folders.contains_key(&config_dir.dir) {
        return sound(LinkState::Unlinked);
    }
    plan.link_in(home, harness, folders, Some(&config_dir.dir))?;
    if !plan.next.folders(harness).contains_key(&config_dir.dir) {
        // Another home has taken the link over.
        return sound(LinkState::Unlinked);
    }
    let state = plan.last.home.join(crate::home::layout::STATE);
    let changes = plan.changes.iter().map(|(_, change)| change);
    let here: Vec<_> = changes
        .filter(|change| [&config_dir.dir, &state].iter().any(|dir| change.file.path.starts_with(dir)))
        .collect();

    if let Some(change) = here.iter().find(|change| change.was_missing) {
        fault(LinkState::Missing, change.file.path.clone(), "this part of the link is missing")
    } else if !program::is_present(store) {
        fault(
            LinkState::ProgramMissing,
            store.path(PROGRAM),
            "the program that the link's hooks call is gone",
        )
    } else if let Some(blocker) = harness.blocker(&config_dir)? {
        fault(LinkState::Shadowed, blocker.path, blocker.cause)
    } else if let Some(change) = here.first() {
        fault(LinkState::Stale, change.file.path.clone(), "this part of the link is stale")
    } else {
        sound(LinkState::Current)
    }
}

/// Returns the program and arguments by which a link calls the guard.
pub(crate) fn guard_command(store: &Store, harness: Harness) -> Vec<String> {
    Calls::new(harness, &store.path(PROGRAM), store.root(), "").guard()
}
