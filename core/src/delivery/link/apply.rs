//! Carrying out a link plan, under the home's exclusive lock.
//!
//! The files lie on any file system and belong to others, so there is no transaction. Instead:
//!
//! 1. Before anything changes, the record names everything that is or will be in place.
//! 2. Each file is replaced atomically, after any edit in it has been saved.
//! 3. Only then does the record drop what is gone.
//!
//! So wherever the process dies, every file is whole, and the next refresh or `unlink` finishes the work.

use std::path::Path;

use super::item::{FoundFile, LinkChange};
use super::plan::LinkPlan;
use super::program;
use super::record::Linked;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::{fs, limits};
use crate::harness::Harness;
use crate::home::backup;
use crate::home::store::{Locked, Store};
use crate::{Code, Error, Result};

impl LinkPlan {
    pub(crate) fn apply(&self, locked: &Locked) -> Result<()> {
        let store = locked.home.store;
        let (unlinked, mut between) = (Linked::default(), self.next.clone());
        between.program = self.last.program.clone();
        for (harness, last) in &self.last.links {
            between
                .links
                .insert(*harness, last.on_the_way_to(self.next.links.get(harness).unwrap_or(&unlinked)));
        }
        if between != self.last {
            between.write(store)?;
        }

        if let Some((source, _)) = &self.program {
            program::copy(store, source)?;
        }
        for (harness, change) in &self.changes {
            make(store, *harness, change)?;
        }
        for (harness, linked) in &between.links {
            let kept = &self.next.links.get(harness).unwrap_or(&unlinked).placed;
            for path in linked.placed.keys().filter(|path| !kept.contains_key(*path)) {
                fs::remove_all(store.fs, &fs::draft_of(path))?;
                fs::remove_all(store.fs, &fs::draft_of(&fs::resolve(store.fs, path)?))?;
            }
        }
        let dropped = between.links.iter().filter(|(harness, _)| !self.next.links.contains_key(harness));
        let folders: std::collections::BTreeSet<_> =
            dropped.flat_map(|(_, linked)| &linked.created_folders).collect();
        for folder in folders.into_iter().rev() {
            // Fails, as it should, where the harness or the user has put something in it.
            let _ = store.fs.remove_dir(folder);
        }

        if between != self.next { self.next.write(store) } else { Ok(()) }
    }
}

fn make(store: &Store, harness: Harness, change: &LinkChange) -> Result<()> {
    let (fs, path) = (store.fs, &change.path);
    let folder = path.parent().unwrap_or(path);
    if let Some(bytes) = change.before.bytes() {
        // The harness and the user's editor know nothing of the lock.
        if fs.read(path, limits::FILE_BYTES)?.bytes != bytes {
            let error =
                Error::new(Code::ChangedMeanwhile, "this file changed while Mosaic was about to write it");
            return Err(error.at(path).hint("try again"));
        }
        if change.saves {
            save(store, harness, path, bytes)?;
        }
    }
    if change.after != FoundFile::Absent {
        fs::create_dirs(fs, folder, fs::PRIVATE_DIR)?;
    }
    match &change.after {
        FoundFile::File { bytes, mode } => return fs::replace(fs, path, bytes, *mode),
        FoundFile::Absent => fs.remove_file(path)?,
        FoundFile::Symlink(target) => {
            let draft = fs::draft_of(path);
            fs::remove_all(fs, &draft)?;
            fs.create_link(&draft, target)?;
            fs.rename(&draft, path)?;
        }
    }
    fs.flush(&[folder.to_owned()])
}

fn save(store: &Store, harness: Harness, path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = backup::next_folder(store.fs, store.root())?.under(store.root()).join(harness.name());
    let copy = folder.join(path.file_name().unwrap_or_default());
    let created = fs::create_dirs(store.fs, &folder, fs::PRIVATE_DIR)?;
    fs::replace(store.fs, &copy, bytes, fs::PRIVATE_FILE)?;
    store
        .fs
        .flush(&created.iter().filter_map(|folder| Some(folder.parent()?.to_owned())).collect::<Vec<_>>())?;
    let [edited, saved] = [path, &copy].map(|path| store.context.display(path));
    let message =
        format!("{edited} holds text that Mosaic has no record of writing, so it is saved as {saved}");
    store.notify(Notice::new(NoticeCode::Saved, message).at(copy));
    Ok(())
}
