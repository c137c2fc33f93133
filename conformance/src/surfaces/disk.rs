//! Keeps a machine's files in a real folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use mosaic_core::context::Context;
use mosaic_core::unstable::layout;
use serde_json::Value;

use super::{Machine, PROGRAM_PLACEHOLDER, Reply, binary};
use crate::place::Place;
use crate::tree::{FOLDER_MODE, Node, Tree};

type Caller = fn(&Context, &str, &Value) -> Result<Reply>;

pub struct Disk {
    root: PathBuf,
    program_size: u64,
    caller: Caller,
}

impl Disk {
    pub fn new(place: &Place, caller: Caller) -> Result<Self> {
        let built = binary::path()?;
        let program = place.program();
        let mut disk = Self { root: place.root.clone(), program_size: built.metadata()?.len(), caller };
        disk.put(&place.root, &Node::Folder { mode: FOLDER_MODE })?;
        disk.create_parents(&program)?;
        if fs::hard_link(&built, &program).is_err() {
            // A copy made by this process could be open in another thread's child, and so refuse to run.
            run(Command::new("cp").arg(&built).arg(&program))?;
        }
        Ok(disk)
    }

    fn create_parents(&self, path: &Path) -> Result<()> {
        let folders: Vec<_> = path.ancestors().skip(1).take_while(|up| up.starts_with(&self.root)).collect();
        for folder in folders.into_iter().rev().filter(|folder| !is_folder(folder)) {
            remove(folder)?;
            fs::create_dir(folder)?;
            set_mode(folder, FOLDER_MODE)?;
        }
        Ok(())
    }

    fn collect(&self, folder: &Path, tree: &mut Tree) -> Result<()> {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let metadata = path.symlink_metadata()?;
            let mode = metadata.permissions().mode() & 0o777;
            let node = if metadata.is_symlink() {
                Node::Link { target: path.read_link()? }
            } else if metadata.is_dir() {
                with_access(&path, mode, 0o500, || self.collect(&path, tree))?;
                Node::Folder { mode }
            } else if !metadata.is_file() {
                Node::Pipe
            } else if metadata.len() == self.program_size {
                // The built file's mode follows the developer's umask.
                let is_original = path.parent() == Some(&self.root.join("bin"));
                Node::File { bytes: PROGRAM_PLACEHOLDER.into(), mode: if is_original { 0o755 } else { mode } }
            } else {
                Node::File { bytes: with_access(&path, mode, 0o400, || Ok(fs::read(&path)?))?, mode }
            };
            tree.insert(path, node);
        }
        Ok(())
    }
}

impl Machine for Disk {
    fn put(&mut self, path: &Path, node: &Node) -> Result<()> {
        self.create_parents(path)?;
        if let Node::Folder { mode } = node
            && is_folder(path)
        {
            return set_mode(path, *mode);
        }
        remove(path)?;
        match node {
            Node::File { bytes, mode } => fs::write(path, bytes).map(|()| set_mode(path, *mode))?,
            Node::Folder { mode } => fs::create_dir(path).map(|()| set_mode(path, *mode))?,
            Node::Link { target } => Ok(symlink(target, path)?),
            Node::Pipe => run(Command::new("mkfifo").args(["-m", "644"]).arg(path)),
        }
    }

    fn remove(&mut self, path: &Path) -> Result<()> {
        let mut folders = path.ancestors().skip(1).take_while(|up| up.starts_with(&self.root));
        if folders.all(is_folder) { remove(path) } else { Ok(()) }
    }

    fn tree(&mut self) -> Result<Tree> {
        let mut tree = Tree::new();
        self.collect(&self.root, &mut tree)?;
        // Only the binary has a cache, and only once its files have stood for a while.
        tree.retain(|path, _| !path.ancestors().any(|folder| folder.ends_with(layout::CACHE)));
        Ok(tree)
    }

    fn call(&mut self, context: &Context, operation: &str, request: &Value) -> Result<Reply> {
        (self.caller)(context, operation, request)
    }
}

impl Drop for Disk {
    /// The next surface starts at the same root, and fails if anything is left there.
    fn drop(&mut self) {
        let _ = remove(&self.root);
    }
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

fn set_mode(path: &Path, mode: u32) -> Result<()> {
    Ok(fs::set_permissions(path, Permissions::from_mode(mode))?)
}

/// Fixtures take permissions away, and the tree still has to be read.
fn with_access<T>(path: &Path, mode: u32, needed: u32, read: impl FnOnce() -> Result<T>) -> Result<T> {
    if mode & needed == needed {
        return read();
    }
    set_mode(path, mode | needed)?;
    let outcome = read();
    set_mode(path, mode).and(outcome)
}

fn remove(path: &Path) -> Result<()> {
    if is_folder(path) {
        set_mode(path, FOLDER_MODE)?;
        fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
        fs::remove_dir(path)?;
    } else if path.symlink_metadata().is_ok() {
        fs::remove_file(path)?;
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "{command:?} failed");
    Ok(())
}
