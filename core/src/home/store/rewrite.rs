//! The file operations that take entries from one side of a journal to the other. Committing and rolling
//! back are the same two passes in opposite directions: clear, innermost first, then put, outermost first.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Store;
use super::journal::{JournalEntry, Side};
use crate::Result;
use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::home::entry::{Entry, State};

/// Whether `from` has to be removed before `to` can take its place. A file or link can replace another in one
/// rename.
pub(crate) fn needs_clearing(from: &State, to: &State) -> bool {
    *from != State::Absent && !(from.is_leaf() && to.is_leaf())
}

/// Whether the target is still in this state. Editors do not take the lock, so callers check at the last
/// moment.
pub(crate) fn still_holds(store: &Store, target: &Path, state: &State) -> Result<bool> {
    Ok(Entry::read(store.fs, target)?.state().matches(state))
}

pub(crate) fn clear(store: &Store, target: &Path, state: &State) -> Result<()> {
    if state.is_dir() { store.fs.remove_dir(target) } else { store.fs.remove_file(target) }
}

/// Puts one side of the `index`th entry in place, from the transaction's folder.
pub(crate) fn put(
    store: &Store,
    folder: &Path,
    index: usize,
    entry: &JournalEntry,
    side: Side,
) -> Result<()> {
    let target = entry.target(store)?;
    let copy = entry.copy_in(folder, index, side);
    match *entry.state(side) {
        State::Absent => Ok(()),
        State::Dir { mode } => store.fs.create_dir(&target, mode),
        // A link may lead to another file system, where a rename cannot follow.
        State::File { mode, .. } if entry.through_link => {
            fs::replace(store.fs, &target, &store.fs.read(&copy, limits::FILE_BYTES)?.bytes, mode)
        }
        State::File { .. } | State::Link { .. } => store.fs.rename(&copy, &target),
    }
}

/// The existing folders in which the entries add, replace or remove a name.
pub(crate) fn touched_folders(store: &Store, entries: &[JournalEntry]) -> Result<Vec<PathBuf>> {
    let mut parents = BTreeSet::new();
    for entry in entries {
        parents.extend(entry.target(store)?.parent().map(Path::to_owned));
    }
    let mut folders = Vec::new();
    for parent in parents {
        if parent == store.root() || fs::kind_of(store.fs, &parent)? == Some(Kind::Dir) {
            folders.push(parent);
        }
    }
    Ok(folders)
}
