//! The folders of skills, commands and subagents that links lead to.
//!
//! Each is named by what it holds, and appears whole by one rename. So a refresh with nothing to do looks at one name,
//! however many skills there are, and a change is one symlink's swap.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::base::fs::{self, Fs, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::{limits, text};
use crate::delivery::launch_files::KEEP_SECONDS;
use crate::harness::driver::tree::{FileTree, TreeLeaf};
use crate::home::backup;
use crate::home::store::Store;

/// An edit belongs in the home, and an editor says so when it cannot save here.
const READ_ONLY: u32 = 0o400;

pub(super) fn write(fs: &dyn Fs, folder: &Path, tree: &FileTree) -> Result<()> {
    let draft = fs::draft_of(folder);
    fs::remove_all(fs, &draft)?;
    let mut written = Vec::new();
    for (name, leaf) in &tree.leaves {
        let path = draft.join(name);
        written.extend(fs::create_dirs(fs, path.parent().unwrap_or(&draft), fs::PRIVATE_DIR)?);
        let (bytes, mode) = match leaf {
            TreeLeaf::Symlink(target) => {
                fs.create_link(&path, target)?;
                continue;
            }
            TreeLeaf::File(text) => (text.as_bytes(), READ_ONLY),
            TreeLeaf::Copy { bytes, is_executable, .. } => {
                (&bytes[..], READ_ONLY | if *is_executable { 0o100 } else { 0 })
            }
        };
        fs.create_file(&path, bytes, mode)?;
        written.push(path);
    }
    fs.flush(&written)?;
    fs.rename(&draft, folder)?;
    fs.flush(&[folder.with_file_name("")])
}

/// Removes the trees that no link leads to. A running session may still read one, so it has to be old too.
pub(super) fn prune(store: &Store, folder: &Path, in_use: &[PathBuf]) -> Result<()> {
    let oldest = store.context.now.unwrap_or_default().saturating_sub(KEEP_SECONDS);
    let is_old = |path: &Path| {
        store.fs.stat(path).ok().flatten().and_then(|stat| stat.modified).is_some_and(|at| at < oldest)
    };
    remove_where(store, folder, |path| {
        !in_use.iter().any(|used| used.file_name() == path.file_name()) && is_old(path)
    })
}

pub(super) fn remove_all(store: &Store, folder: &Path) -> Result<()> {
    remove_where(store, folder, |_| true)?;
    fs::remove_all(store.fs, folder)
}

/// A tree that is no longer what its name says holds someone's work, and is saved.
fn remove_where(store: &Store, folder: &Path, is_done: impl Fn(&Path) -> bool) -> Result<()> {
    for (name, _) in fs::list_if_present(store.fs, folder)? {
        let path = folder.join(&name);
        if !is_done(&path) {
            continue;
        }
        if !text::is_visible(&name) || read(store.fs, &path).is_ok_and(|tree| tree.folder_name() == name) {
            fs::remove_all(store.fs, &path)?;
            continue;
        }
        let saved = backup::next_folder(store.fs, store.root())?.under(store.root());
        fs::create_dirs(store.fs, &saved, fs::PRIVATE_DIR)?;
        store.fs.rename(&path, &saved.join(&name))?;
        let shown = store.context.display(&saved);
        let message =
            format!("a link's skills, commands or subagents were edited, so they are saved in {shown}");
        store.notify(Notice::new(NoticeCode::Saved, message).at(saved));
    }
    Ok(())
}

fn read(fs: &dyn Fs, folder: &Path) -> Result<FileTree> {
    let mut tree = FileTree::default();
    let mut pending = vec![String::new()];
    while let Some(prefix) = pending.pop() {
        for (name, kind) in fs.list(&folder.join(&prefix))?.into_iter().filter(|(name, _)| !fs::is_junk(name))
        {
            let name = format!("{prefix}{name}");
            let path = folder.join(&name);
            match kind {
                Kind::Dir => pending.push(name + "/"),
                Kind::Symlink => tree.add_symlink(name, &fs.read_link(&path)?),
                _ => {
                    let file = fs.read(&path, limits::FILE_BYTES)?;
                    let is_executable = fs::is_executable(file.mode);
                    tree.leaves
                        .insert(name, TreeLeaf::Copy { source: path, bytes: file.bytes, is_executable });
                }
            }
        }
    }
    Ok(tree)
}
