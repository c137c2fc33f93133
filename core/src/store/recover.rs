//! Rolling back a transaction that did not commit.
//!
//! A rollback can itself be interrupted at any point and run again. Its ordering rules:
//!
//! 5. Every restored file is durable before the journal is given up.
//! 6. A folder has durably lost its name before anything in it is deleted, so a named one is complete.
//! 7. A commit that is taken back is durably pending again before the home is touched.
//! 8. Files that are set aside are durable in their new place before the user is told of it.

use std::path::{Path, PathBuf};

use super::journal::{self, Entry, Journal, Side};
use super::{OnDamage, Store, rewrite};
use crate::fs::{self, Kind};
use crate::layout::{self, Role};
use crate::node::{Node, State};
use crate::notice::{Notice, NoticeCode};
use crate::{Code, Error, Result, saved};

pub(super) fn is_needed(store: &Store) -> Result<bool> {
    fs::exists(store.fs, &journal::pending(store))
}

/// Deals with what another process left pending.
pub(super) fn abandoned(store: &Store, on_damage: OnDamage) -> Result<()> {
    match roll_back(store) {
        Ok(journal) => {
            let message = format!("rolled back an interrupted {}", journal.action.name());
            store.notify(Notice::new(NoticeCode::Recovered, message));
            Ok(())
        }
        Err(error) if error.code == Code::StateDamaged && on_damage == OnDamage::SetAside => {
            set_aside(store, &format!("an interrupted change could not be rolled back: {error}"))
        }
        Err(error) => Err(error),
    }
}

/// Takes back this process's own failed commit, and returns the error to report.
pub(super) fn failed_commit(store: &Store, numbered: &Path, error: Error) -> Error {
    let with_outcome =
        |outcome: &str| Error { message: format!("{}; {outcome}", error.message), ..error.clone() };
    // Only the last flush can fail after the commit point.
    let reopened = fs::exists(store.fs, numbered).and_then(|is_committed| {
        if is_committed {
            store.fs.rename(numbered, &journal::pending(store))?;
            store.fs.flush(&[store.path(layout::HISTORY)])?; // Rule 7.
        }
        Ok(())
    });
    if reopened.is_err() {
        return with_outcome(
            "the change is either wholly made or not at all, and `mosaic history` shows which",
        );
    }
    let restored = is_needed(store).and_then(|is_pending| {
        if is_pending { roll_back(store).map(drop) } else { fs::remove_all(store.fs, &journal::stage(store)) }
    });
    with_outcome(if restored.is_ok() {
        "nothing was changed"
    } else {
        "the next Mosaic command rolls the change back"
    })
}

/// An entry that is not as it was, and what stands there now.
struct Undone<'a> {
    index: usize,
    entry: &'a Entry,
    target: PathBuf,
    found: State,
}

fn roll_back(store: &Store) -> Result<Journal> {
    let pending = journal::pending(store);
    let journal = Journal::read(store, &pending)?;
    let (mut to_restore, mut edited) = survey(store, &journal, &pending)?;
    if !edited.is_empty() {
        // A saved copy may now be the only one of what the user's later edit replaced.
        to_restore.retain(|undone| layout::role(undone.entry.path.as_str()) != Role::Saved);
    }

    for Undone { entry, target, found, .. } in to_restore.iter_mut().rev() {
        let is_occupied = found.is_dir() && !store.fs.list(target)?.is_empty();
        if rewrite::needs_clearing(found, &entry.before) && !is_occupied {
            rewrite::clear(store, target, found)?;
            *found = State::Absent;
        }
    }
    for Undone { index, entry, found, .. } in
        to_restore.iter().filter(|undone| undone.entry.before != State::Absent)
    {
        if found.is_dir() || !is_reachable(store, entry)? {
            edited.push(entry);
        } else {
            rewrite::put(store, &pending, *index, entry, Side::Old)?;
        }
    }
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
) -> Result<(Vec<Undone<'a>>, Vec<&'a Entry>)> {
    let (mut to_restore, mut edited) = (Vec::new(), Vec::new());
    for (index, entry) in journal.entries.iter().enumerate() {
        let target = entry.target(store)?;
        if entry.through_link {
            fs::remove_all(store.fs, &fs::draft_of(&target))?;
        }
        let found =
            if is_reachable(store, entry)? { Node::read(store.fs, &target)?.state() } else { State::Absent };
        if found.matches(&entry.before) {
            continue;
        }
        if found.matches(&entry.after) || found == State::Absent {
            entry.old_node(store, pending, index)?;
            to_restore.push(Undone { index, entry, target, found });
        } else if entry.through_link || !fs::exists(store.fs, &entry.copy_in(pending, index, Side::New))? {
            // Otherwise the new file never left the folder, and the edit replaced the user's own old file.
            edited.push(entry);
        }
    }
    Ok((to_restore, edited))
}

/// Whether only real folders lead to an entry, so that acting on it cannot reach outside the home.
fn is_reachable(store: &Store, entry: &Entry) -> Result<bool> {
    for folder in entry.path.ancestors().filter(|_| !entry.through_link) {
        if fs::kind_of(store.fs, &folder.under(store.root()))? != Some(Kind::Dir) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Deletes a transaction's folder by way of the name `stage`, which nothing ever trusts.
pub(super) fn discard(store: &Store, folder: &Path) -> Result<()> {
    let stage = journal::stage(store);
    fs::remove_all(store.fs, &stage)?;
    store.fs.rename(folder, &stage)?;
    store.fs.flush(&[store.path(layout::HISTORY)])?; // Rule 6.
    fs::remove_all(store.fs, &stage)
}

fn set_aside(store: &Store, why: &str) -> Result<()> {
    let folder = saved::next_folder(store.fs, store.root())?.under(store.root());
    let parent = folder.parent().unwrap_or(store.root());
    fs::create_dirs(store.fs, parent, fs::PRIVATE_DIR)?;
    store.fs.rename(&journal::pending(store), &folder)?;
    store.fs.flush(&[store.root().to_owned(), parent.to_owned(), store.path(layout::HISTORY)])?; // Rule 8.
    let message =
        format!("{why}; the files as they were before it are in {}", store.context.display(&folder));
    store.notify(Notice::new(NoticeCode::Damaged, message).at(folder));
    Ok(())
}
