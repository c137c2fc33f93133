//! Rolling back a transaction that did not commit.
//!
//! A rollback can itself be interrupted at any point and run again. Its ordering rules:
//!
//! 5. Every restored file is durable before the journal is given up.
//! 6. A folder has durably lost its name before anything in it is deleted, so a named one is complete.
//! 7. The name `pending` is durable before the home is touched, since it may be a commit that was taken back.
//! 8. Files that are set aside are durable in their new place before the user is told of it.
//! 9. A folder is durable before the only copy of anything is moved into it.
//!
//! Each flush comes just before the step that needs it. The step that it covers may have been another
//! process's, killed before it could flush.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::journal::{self, Journal, JournalEntry, Side};
use super::{Home, OnDamage, Store, rewrite};
use crate::base::fs::{self, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::record::Record;
use crate::home::backup;
use crate::home::entry::{Entry, State};
use crate::home::layout::{self, Role};
use crate::home::manifest::Manifest;
use crate::{Code, Error, Result};

/// Rolls back a transaction that another process left pending.
pub(super) fn abandoned(store: &Store, on_damage: OnDamage) -> Result<()> {
    match roll_back(store) {
        Ok(journal) => {
            let message = format!("rolled back an interrupted {}", journal.action.name());
            store.notify(Notice::new(NoticeCode::Recovered, message));
            Ok(())
        }
        Err(error) if error.code == Code::StateDamaged && on_damage == OnDamage::SetAside => {
            mark_mixed(store)?;
            set_aside(store, &format!("an interrupted change could not be rolled back: {error}"))
        }
        Err(error) => Err(error),
    }
}

/// Marks the manifest as half-changed. Once the journal is set aside, only this mark keeps readers out of the
/// home if the reinstall fails.
fn mark_mixed(store: &Store) -> Result<()> {
    match Home::new(store).manifest() {
        Ok(Some(manifest)) => {
            let marked = Manifest { mixed: true, ..manifest.clone() }.encode()?;
            fs::replace(store.fs, &store.path(layout::MANIFEST), &marked, fs::PRIVATE_FILE)
        }
        Err(error) if error.code != Code::StateDamaged => Err(error),
        // Readers already refuse a home whose manifest is missing or damaged.
        _ => Ok(()),
    }
}

/// Rolls back this process's own failed commit, and returns the error to report. `committed` is its folder if
/// it got past the commit point, after which only the last flush can fail.
pub(super) fn failed_commit(store: &Store, committed: Option<&Path>, error: Error) -> Error {
    let take_back = || {
        if let Some(folder) = committed {
            store.fs.rename(folder, &journal::pending(store))?;
        }
        if store.has_pending_change()? { roll_back(store).map(drop) } else { clear_stage(store) }
    };
    let outcome = match (take_back(), committed) {
        (Ok(()), _) => "nothing was changed",
        (Err(_), None) => "the next Mosaic command rolls the change back",
        (Err(_), Some(_)) => {
            "the change is either wholly made or not at all, and `mosaic history` shows which"
        }
    };
    Error { message: format!("{}; {outcome}", error.message), ..error }
}

/// An entry that the rollback has to restore, and what is at its path now.
struct Restoration<'a> {
    index: usize,
    entry: &'a JournalEntry,
    target: PathBuf,
    found: State,
}

fn roll_back(store: &Store) -> Result<Journal> {
    let pending = journal::pending(store);
    let journal = Journal::read(store, &pending)?;
    let (mut to_restore, mut edited) = survey(store, &journal, &pending)?;
    if !edited.is_empty() {
        // A saved copy may now be the only one of what the user's later edit replaced.
        to_restore.retain(|restoration| layout::role(restoration.entry.path.as_str()) != Role::Saved);
    }

    store.fs.flush(&[store.path(layout::HISTORY)])?; // Rule 7.
    for Restoration { entry, target, found, .. } in to_restore.iter_mut().rev() {
        if rewrite::needs_clearing(found, &entry.before)
            && rewrite::still_holds(store, target, found)?
            && (!found.is_dir() || store.fs.list(target)?.is_empty())
        {
            rewrite::clear(store, target, found)?;
            *found = State::Absent;
        }
    }
    let mut restore = |is_wanted: fn(&State) -> bool| {
        for restoration in to_restore.iter().filter(|restoration| is_wanted(&restoration.entry.before)) {
            if !restoration.found.is_dir()
                && is_reachable(store, restoration.entry)?
                && rewrite::still_holds(store, &restoration.target, &restoration.found)?
            {
                rewrite::put(store, &pending, restoration.index, restoration.entry, Side::Old)?;
            } else {
                edited.push(restoration.entry);
            }
        }
        Ok(())
    };
    restore(State::is_dir)?;
    store.fs.flush(&rewrite::touched_folders(store, &journal.entries)?)?; // Rule 9.
    restore(State::is_leaf)?;
    store.fs.flush(&rewrite::touched_folders(store, &journal.entries)?)?; // Rule 5.

    if edited.is_empty() {
        discard(store, &pending)?;
    } else {
        let paths: Vec<_> = edited.iter().map(|entry| entry.path.as_str()).collect();
        set_aside(store, &format!("kept your later edits to {} while rolling back", paths.join(", ")))?;
    }
    Ok(journal)
}

/// Sorts the entries into those to restore and those that someone has edited since, and checks every old
/// copy that is needed before the first is used.
fn survey<'a>(
    store: &Store,
    journal: &'a Journal,
    pending: &Path,
) -> Result<(Vec<Restoration<'a>>, Vec<&'a JournalEntry>)> {
    let mut to_restore = Vec::new();
    let mut edited = Vec::new();
    let respelt = respelt_paths(journal);
    for (index, entry) in journal.entries.iter().enumerate() {
        let target = entry.target(store)?;
        if entry.through_link {
            fs::remove_all(store.fs, &fs::draft_of(&target))?;
        }
        let is_there = is_reachable(store, entry)? && is_spelt_exactly(store, entry, &respelt)?;
        let found = if is_there { Entry::read(store.fs, &target)?.state() } else { State::Absent };
        if found.matches(&entry.before) {
            continue;
        }
        if found.matches(&entry.after) || found == State::Absent {
            entry.old_node(store, pending, index)?;
            to_restore.push(Restoration { index, entry, target, found });
        } else if entry.through_link || !fs::exists(store.fs, &entry.copy_in(pending, index, Side::New))? {
            // If the new file is still in the pending folder, the edit replaced the user's own old file, and
            // the transaction had no part in it.
            edited.push(entry);
        }
    }
    Ok((to_restore, edited))
}

/// Whether only real folders lead to an entry, so that acting on it cannot reach outside the home.
fn is_reachable(store: &Store, entry: &JournalEntry) -> Result<bool> {
    for folder in entry.path.ancestors().filter(|_| !entry.through_link) {
        if fs::kind_of(store.fs, &folder.under(store.root()))? != Some(Kind::Dir) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The paths, in lower case, that a change has under two spellings: it renames `a.md` to `A.md`, say.
fn respelt_paths(journal: &Journal) -> BTreeSet<String> {
    let mut seen = BTreeSet::new();
    let folded = journal.entries.iter().map(|entry| entry.path.as_str().to_lowercase());
    folded.filter(|path| !seen.insert(path.clone())).collect()
}

/// Whether the entry's own spelling is on disk. Where letter case is ignored, both spellings lead to one
/// file, and only a listing tells them apart.
fn is_spelt_exactly(store: &Store, entry: &JournalEntry, respelt: &BTreeSet<String>) -> Result<bool> {
    let steps = entry.path.ancestors().chain([entry.path.clone()]);
    for step in steps.filter(|step| respelt.contains(&step.as_str().to_lowercase())) {
        let folder =
            step.parent().map_or_else(|| store.root().to_owned(), |parent| parent.under(store.root()));
        if !store.fs.list(&folder)?.iter().any(|(name, _)| name == step.name()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Deletes a transaction's folder. It is first renamed to `stage`, whose content is never trusted.
pub(super) fn discard(store: &Store, folder: &Path) -> Result<()> {
    clear_stage(store)?;
    store.fs.rename(folder, &journal::stage(store))?;
    clear_stage(store)
}

pub(super) fn clear_stage(store: &Store) -> Result<()> {
    let stage = journal::stage(store);
    if fs::exists(store.fs, &stage)? {
        store.fs.flush(&[store.path(layout::HISTORY)])?; // Rule 6.
        fs::remove_all(store.fs, &stage)?;
    }
    Ok(())
}

fn set_aside(store: &Store, why: &str) -> Result<()> {
    let folder = backup::next_folder(store.fs, store.root())?.under(store.root());
    let parent = folder.parent().unwrap_or(store.root());
    fs::create_dirs(store.fs, parent, fs::PRIVATE_DIR)?;
    store.fs.flush(&[store.root().to_owned()])?; // Rule 9.
    store.fs.rename(&journal::pending(store), &folder)?;
    store.fs.flush(&[parent.to_owned()])?; // Rule 8.
    let message =
        format!("{why}; the files as they were before it are in {}", store.context.display(&folder));
    store.notify(Notice::new(NoticeCode::Damaged, message).at(folder));
    Ok(())
}
