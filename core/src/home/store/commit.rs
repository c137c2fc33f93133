//! Committing a transaction.
//!
//! The ordering rules, each of which one flush upholds:
//!
//! 1. The journal and every old and new file are durable before the folder is called `pending`, so a
//!    pending folder is always complete.
//! 2. That name is durable before the home is touched, so a touched home can always be rolled back.
//! 3. Every change to the home is durable before `pending` gets its number. That rename is the commit point.
//! 4. The commit is durable before success is reported, even by a later process that finds nothing to do.
//!
//! The number of flushes does not grow with the number of files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::slice;

use super::journal::{self, Action, Journal, JournalEntry, Side};
use super::{Store, recover, rewrite};
use crate::base::fs;
use crate::base::path::RelPath;
use crate::base::record::Record;
use crate::home::entry::{Entry, State};
use crate::home::layout;
use crate::{Code, Error, Result};

#[derive(Debug, Clone)]
pub struct EntryChange {
    pub before: Entry,
    pub after: Entry,
    /// See [`JournalEntry::through_link`].
    pub through_link: bool,
}

#[derive(Debug, Clone)]
pub struct Transaction {
    pub action: Action,
    pub undoes: Option<u32>,
    pub changes: BTreeMap<RelPath, EntryChange>,
}

pub(super) fn commit(store: &Store, transaction: &Transaction) -> Result<u32> {
    let fs = store.fs;
    let history = store.path(layout::HISTORY);
    let stage = journal::stage(store);
    let pending = journal::pending(store);
    let numbers = journal::Numbers::read(store)?;
    let id = numbers.next();
    let earlier = numbers.transactions;
    let numbered = journal::committed(store, id);
    let journal = describe(store, transaction)?;

    let mut way_to_journal = vec![history.clone()];
    if earlier.is_empty() {
        way_to_journal.extend([store.path(layout::STATE), store.root().to_owned()]);
        flush_way_to_home(store)?;
    }

    let mut committed = None;
    let outcome = (|| {
        let staged = write_stage(store, &journal, transaction)?;
        fs.flush(&staged)?; // Rule 1.
        fs.rename(&stage, &pending)?;
        fs.flush(&way_to_journal)?; // Rule 2.
        apply(store, &journal.entries)?;
        fs.flush(&rewrite::touched_folders(store, &journal.entries)?)?; // Rule 3.
        fs.rename(&pending, &numbered)?;
        committed = Some(numbered.as_path());
        fs.flush(slice::from_ref(&history)) // Rule 4.
    })();
    if let Err(error) = outcome {
        return Err(recover::failed_commit(store, committed, error));
    }
    // The change is committed whether or not pruning works, and the next commit prunes again.
    let _ = prune(store, &earlier);
    Ok(id)
}

/// Upholds rule 4 for a process that was killed just past its commit point.
pub(super) fn confirm_last(store: &Store) -> Result<()> {
    let history = store.path(layout::HISTORY);
    if !fs::exists(store.fs, &history)? {
        return Ok(());
    }
    unless_denied(store.fs.flush(&[history])) // Rule 4.
}

/// Flushes the private folders that lead to the home, since a killed process may have made any of them.
fn flush_way_to_home(store: &Store) -> Result<()> {
    for (folder, parent) in store.root().ancestors().zip(store.root().ancestors().skip(1)) {
        if store.fs.stat(folder)?.is_none_or(|stat| stat.mode != fs::PRIVATE_DIR) {
            break;
        }
        unless_denied(store.fs.flush(&[parent.to_owned()]))?; // Rule 2.
    }
    Ok(())
}

/// Ignores a denied flush: a folder that this user cannot write to holds nothing that Mosaic left unflushed.
fn unless_denied(flushed: Result<()>) -> Result<()> {
    flushed.or_else(|error| if error.code == Code::PermissionDenied { Ok(()) } else { Err(error) })
}

fn describe(store: &Store, transaction: &Transaction) -> Result<Journal> {
    let entries = transaction.changes.iter().map(|(path, change)| JournalEntry {
        path: path.clone(),
        before: change.before.state(),
        after: change.after.state(),
        through_link: change.through_link,
    });
    let Transaction { action, undoes, .. } = *transaction;
    let journal = Journal { action, undoes, time: store.context.now, entries: entries.collect() };
    // Recovery would refuse such a journal, so it must never be written.
    journal.validate().map_err(|fault| Error::new(Code::Internal, format!("refusing a plan: {fault}")))?;
    Ok(journal)
}

/// Writes the journal and the old and new files to the staging folder, and returns the paths to flush.
fn write_stage(store: &Store, journal: &Journal, transaction: &Transaction) -> Result<Vec<PathBuf>> {
    let fs = store.fs;
    let stage = journal::stage(store);
    recover::clear_stage(store)?;
    fs::create_dirs(fs, &stage, fs::PRIVATE_DIR)?;
    let mut written = vec![stage.join(journal::FILE)];
    fs.create_file(&written[0], &journal.encode()?, fs::PRIVATE_FILE)?;
    for (index, (entry, change)) in journal.entries.iter().zip(transaction.changes.values()).enumerate() {
        for (side, node) in [(Side::Old, &change.before), (Side::New, &change.after)] {
            match node {
                Entry::File(file) => {
                    let copy = entry.copy_in(&stage, index, side);
                    fs.create_file(&copy, file.bytes(), file.mode)?;
                    written.push(copy);
                }
                Entry::Symlink { target } => fs.create_link(&entry.copy_in(&stage, index, side), target)?,
                Entry::Absent | Entry::Dir { .. } => {}
            }
        }
    }
    written.push(stage);
    Ok(written)
}

fn apply(store: &Store, entries: &[JournalEntry]) -> Result<()> {
    let pending = journal::pending(store);
    let is_cleared = |entry: &JournalEntry| rewrite::needs_clearing(&entry.before, &entry.after);
    for entry in entries.iter().rev().filter(|entry| is_cleared(entry)) {
        let target = entry.target(store)?;
        expect(store, &target, &entry.before)?;
        rewrite::clear(store, &target, &entry.before).map_err(|error| {
            let was_filled =
                entry.before.is_dir() && store.fs.list(&target).is_ok_and(|inside| !inside.is_empty());
            if was_filled { changed_meanwhile(&target) } else { error }
        })?;
    }
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.after != State::Absent) {
        expect(store, &entry.target(store)?, if is_cleared(entry) { &State::Absent } else { &entry.before })?;
        rewrite::put(store, &pending, index, entry, Side::New)?;
    }
    Ok(())
}

fn expect(store: &Store, target: &Path, state: &State) -> Result<()> {
    if rewrite::still_holds(store, target, state)? { Ok(()) } else { Err(changed_meanwhile(target)) }
}

fn changed_meanwhile(target: &Path) -> Error {
    Error::new(Code::ChangedMeanwhile, "this changed while Mosaic was working").at(target).hint("try again")
}

fn prune(store: &Store, earlier: &[u32]) -> Result<()> {
    for &id in journal::surplus(earlier) {
        recover::discard(store, &journal::committed(store, id))?;
    }
    Ok(())
}
