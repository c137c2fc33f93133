//! Copies of the work that a tool call would destroy, kept so that the call can run.
//!
//! The guard says what a call discards. `survey` asks `git` and the disk which files that is, `vault` keeps them,
//! and `restore` puts them back. No step takes a lock, or runs a program that a repository names.

mod git;
mod restore;
mod selection;
mod stash;
mod status;
mod survey;
mod vault;
mod work;

use std::path::Path;

pub use self::restore::{FileState, RescueReport, RescuedFile};
pub(crate) use self::restore::{compare, restore};
use self::survey::LossSurvey;
pub(crate) use self::vault::{RescueRecord, Vault, make_private};
pub use self::vault::{RescueSummary, SavedKind};
use self::work::{SavingDeadline, UnsavedWork};
use crate::Result;
use crate::guard::discard::Discard;
use crate::home::store::Store;

#[derive(Default)]
pub(crate) struct Saved {
    pub rescues: Vec<RescueSummary>,
    /// How many files may go too that were not worth a denial, such as large ignored ones.
    pub left_out: usize,
}

/// Keeps what `discards` would destroy. Once this succeeds, the copies are durable. With nothing to lose, it writes
/// nothing. `command` names the call, which runs in `folder`.
pub(crate) fn save(store: &Store, discards: &[Discard], folder: &Path, command: &str) -> Result<Saved> {
    let deadline = SavingDeadline::from_now(store.host);
    let mut survey = LossSurvey::new(store, folder, deadline);
    survey.add(discards)?;
    let mut batches = vec![survey.finish()];
    let mut stashes = Vec::new();
    for discard in discards {
        if let Discard::Stash { place, entry } = discard {
            for work in stash::dropped(store, place, entry.as_deref(), deadline)? {
                if !stashes.contains(&work.stash) {
                    stashes.push(work.stash.clone());
                    batches.insert(0, work);
                }
            }
        }
    }
    let left_out = batches.iter().map(|work| work.left_out).sum();
    batches.retain(|work| !work.is_empty());
    if batches.is_empty() {
        return Ok(Saved::default());
    }
    let vault = Vault::of(store)?;
    let keep = |work: &UnsavedWork| vault.keep(work, command, false, deadline);
    let rescues: Vec<_> = batches.iter().map(keep).collect::<Result<_>>()?;
    vault.prune(&rescues.iter().map(|rescue| rescue.id).collect::<Vec<_>>());
    Ok(Saved { rescues, left_out })
}
