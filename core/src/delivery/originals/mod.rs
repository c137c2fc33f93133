//! Setting aside the originals of what was imported, and giving them back.
//!
//! They lie outside the home, and so are in no transaction. Instead:
//!
//! 1. The import's transaction commits a copy of an original before any of it is removed.
//! 2. Only what still equals the copy is removed.
//! 3. A copy goes only once its original is back, and in one rename.
//!
//! So wherever the process dies, the original or its copy is whole, and the next run finishes the work.

mod prose;
mod tree;

use std::path::Path;

pub(crate) use tree::OriginalTree;

use super::external::FileChange;
use super::link::LinkStep;
use crate::Result;
use crate::base::fs;
use crate::base::notice::{Notice, NoticeCode};
use crate::harness::Harness;
use crate::home::backup;
use crate::home::catalog::SKILL_FILE;
use crate::home::entry::Entry;
use crate::home::imports::{ImportsRecord, Original};
use crate::home::plan::StepKind;
use crate::home::store::{OnDamage, Store};

/// Removes each original that has a copy and that `is_wanted` picks. It returns those that are still there, with why.
pub(crate) fn set_aside(
    store: &Store,
    is_wanted: impl Fn(&Original) -> bool,
) -> Result<Vec<(Original, String)>> {
    store.exclusive(OnDamage::Refuse, |_| {
        let mut staying = Vec::new();
        for original in ImportsRecord::read(store)?.originals.into_iter().filter(is_wanted) {
            let Some(copy) = original.held_copy(store)? else { continue };
            match remove(store, &original, &copy) {
                Ok(true) => {}
                Ok(false) => staying.push((original, "it changed meanwhile".to_owned())),
                Err(error) => staying.push((original, error.message)),
            }
        }
        Ok(staying)
    })
}

fn remove(store: &Store, original: &Original, copy: &Path) -> Result<bool> {
    let fs = store.fs;
    let path = store.context.absolute(&original.path);
    if original.is_prose {
        return prose::removal(fs, &path, copy)?.map_or(Ok(false), |change| change.apply(fs).map(|()| true));
    }
    let found = OriginalTree::read(fs, &path)?;
    if !found.is_part_of(&OriginalTree::read(fs, copy)?) {
        return Ok(false);
    }
    // Without its own file a folder is no skill, so no harness takes half of one.
    for (place, entry) in in_order_of_writing(found).into_iter().rev() {
        let path = OriginalTree::path_of(&path, &place);
        match entry {
            Entry::Dir { .. } => fs.remove_dir(&path)?,
            before => {
                FileChange { path, before, after: Entry::Absent, folder_mode: fs::PRIVATE_DIR }.apply(fs)?
            }
        }
    }
    Ok(true)
}

fn in_order_of_writing(tree: OriginalTree) -> Vec<(String, Entry)> {
    let mut entries: Vec<_> = tree.0.into_iter().collect();
    entries.sort_by_key(|(place, _)| place == SKILL_FILE);
    entries
}

/// Puts back each original that `is_wanted` picks, the newest first.
pub(crate) fn give_back(
    store: &Store,
    dry_run: bool,
    is_wanted: impl Fn(&Original) -> bool,
) -> Result<Vec<LinkStep>> {
    let work = |dry_run: bool| {
        let mut steps = Vec::new();
        let mut has_copies = false;
        for original in
            ImportsRecord::read(store)?.originals.iter().rev().filter(|original| is_wanted(original))
        {
            let Some(copy) = original.held_copy(store)? else { continue };
            has_copies = true;
            let harness =
                original.readers.first().and_then(|name| name.parse().ok()).unwrap_or(Harness::Generic);
            let path = store.context.absolute(&original.path);
            let kind = restore(store, original, harness, &copy, dry_run)?;
            steps.extend(kind.map(|kind| LinkStep { harness, path, kind, diff: None }));
        }
        Ok((steps, has_copies))
    };
    match store.read(|_| work(true))? {
        (_, true) if !dry_run => Ok(store.exclusive(OnDamage::Refuse, |_| work(false))?.0),
        (steps, _) => Ok(steps),
    }
}

fn restore(
    store: &Store,
    original: &Original,
    harness: Harness,
    copy: &Path,
    dry_run: bool,
) -> Result<Option<StepKind>> {
    let fs = store.fs;
    let path = store.context.absolute(&original.path);
    let mut changes = match original.is_prose {
        true => vec![prose::restoration(fs, &path, copy)?],
        false => match missing_parts(store, &path, copy)? {
            Some(changes) => changes,
            None if dry_run => return Ok(None),
            None => return keep_as_saved(store, harness, &path, copy).map(|()| None),
        },
    };
    changes.retain(FileChange::is_needed);
    if !dry_run {
        changes.iter().try_for_each(|change| change.apply(fs))?;
        // A process that died while it set the original aside may have left this.
        fs::remove_all(fs, &fs::draft_of(&path))?;
        let draft = fs::draft_of(copy);
        fs::remove_all(fs, &draft)?;
        fs.rename(copy, &draft)?;
        fs.flush(copy.parent().map(Path::to_owned).as_slice())?;
        fs::remove_all(fs, &draft)?;
    }
    Ok(changes.last().and_then(FileChange::kind))
}

/// Gives `None` where something else has taken the original's place.
fn missing_parts(store: &Store, path: &Path, copy: &Path) -> Result<Option<Vec<FileChange>>> {
    let mut changes = Vec::new();
    for (place, after) in in_order_of_writing(OriginalTree::read(store.fs, copy)?) {
        let path = OriginalTree::path_of(path, &place);
        match Entry::read(store.fs, &path)? {
            Entry::Absent => {
                changes.push(FileChange { path, before: Entry::Absent, after, folder_mode: fs::PRIVATE_DIR })
            }
            found if found.state().matches(&after.state()) => {}
            _ => return Ok(None),
        }
    }
    Ok(Some(changes))
}

fn keep_as_saved(store: &Store, harness: Harness, path: &Path, copy: &Path) -> Result<()> {
    let folder = backup::next_folder(store.fs, store.root())?.under(store.root()).join(harness.name());
    let saved = folder.join(path.file_name().unwrap_or_default());
    let mut touched = fs::create_dirs(store.fs, &folder, fs::PRIVATE_DIR)?;
    touched.push(store.root().to_owned());
    store.fs.flush(&touched)?;
    store.fs.rename(copy, &saved)?;
    store.fs.flush(&[folder])?;
    let [path, shown] = [path, &saved].map(|path| store.context.display(path));
    let message = format!("{path} has new contents, which stay, so the original is saved as {shown}");
    store.notify(Notice::new(NoticeCode::Saved, message).at(saved));
    Ok(())
}
