//! A file system in memory that behaves as a POSIX one does for an ordinary user who owns every file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Contents, Fs, Kind, Lock, LockMode, PUBLIC_DIR, Stat, not_a_file, resolve_with, too_large};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MemoryNode {
    File { bytes: Vec<u8>, mode: u32 },
    Dir { mode: u32 },
    Symlink { target: PathBuf },
    Special,
}

impl MemoryNode {
    fn stat(&self) -> Stat {
        let (kind, mode, len) = match self {
            Self::File { bytes, mode } => (Kind::File, *mode, bytes.len() as u64),
            Self::Dir { mode } => (Kind::Dir, *mode, 0),
            Self::Symlink { .. } => (Kind::Symlink, 0o777, 0),
            Self::Special => (Kind::Special, 0o644, 0),
        };
        Stat { kind, mode, len, modified: None }
    }
}

const READ: u32 = 0o400;
const WRITE: u32 = 0o200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MemoryFs {
    nodes: RefCell<BTreeMap<PathBuf, MemoryNode>>,
}

impl Default for MemoryFs {
    fn default() -> Self {
        Self { nodes: RefCell::new([("/".into(), MemoryNode::Dir { mode: PUBLIC_DIR })].into()) }
    }
}

impl MemoryFs {
    /// Puts a node in place of whatever is at `path`, making the folders that lead to it. It is meant for
    /// building a tree, so it follows no link and ignores permissions.
    pub fn insert(&self, path: impl AsRef<Path>, node: MemoryNode) {
        let path = Path::new("/").join(path);
        if !matches!(node, MemoryNode::Dir { .. }) {
            self.take(&path);
        }
        let mut nodes = self.nodes.borrow_mut();
        for ancestor in path.ancestors().skip(1) {
            if !matches!(nodes.get(ancestor), Some(MemoryNode::Dir { .. })) {
                nodes.insert(ancestor.to_owned(), MemoryNode::Dir { mode: PUBLIC_DIR });
            }
        }
        nodes.insert(path, node);
    }

    /// Removes `path` and all that is under it. Like [`MemoryFs::insert`], it ignores links and permissions.
    pub fn take(&self, path: &Path) -> Vec<(PathBuf, MemoryNode)> {
        let mut nodes = self.nodes.borrow_mut();
        let inside =
            nodes.range(path.to_owned()..).map(|(key, _)| key).take_while(|key| key.starts_with(path));
        let keys: Vec<_> = inside.filter(|key| key.parent().is_some()).cloned().collect();
        keys.iter().filter_map(|key| nodes.remove_entry(key)).collect()
    }

    pub fn nodes(&self) -> BTreeMap<PathBuf, MemoryNode> {
        self.nodes.borrow().clone()
    }

    fn follow(&self, path: &Path) -> Result<PathBuf> {
        resolve_with(&Path::new("/").join(path), &|step| match self.nodes.borrow().get(step) {
            Some(MemoryNode::Symlink { target }) => Ok(Some(target.clone())),
            _ => Ok(None),
        })
    }

    /// Follows every link but one at the path itself.
    fn locate(&self, path: &Path) -> Result<PathBuf> {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => Ok(self.follow(parent)?.join(name)),
            _ => self.follow(path),
        }
    }

    fn stat_at(&self, real: &Path) -> Option<Stat> {
        self.nodes.borrow().get(real).map(MemoryNode::stat)
    }

    /// Checks that something is at `real`, and that its mode has the `access` bits.
    fn open(&self, real: &Path, access: u32) -> Result<Stat, ErrorKind> {
        match self.stat_at(real) {
            Some(stat) if stat.mode & access == access => Ok(stat),
            Some(_) => Err(ErrorKind::PermissionDenied),
            None => match real.ancestors().find_map(|ancestor| self.stat_at(ancestor)) {
                Some(nearest) if nearest.kind != Kind::Dir => Err(ErrorKind::NotADirectory),
                _ => Err(ErrorKind::NotFound),
            },
        }
    }

    fn open_dir(&self, real: &Path, access: u32) -> Result<(), ErrorKind> {
        if self.open(real, 0)?.kind != Kind::Dir {
            return Err(ErrorKind::NotADirectory);
        }
        self.open(real, access).map(drop)
    }

    fn open_parent(&self, real: &Path) -> Result<(), ErrorKind> {
        self.open_dir(real.parent().ok_or(ErrorKind::PermissionDenied)?, WRITE)
    }

    fn children(&self, real: &Path) -> Vec<(String, Kind)> {
        let nodes = self.nodes.borrow();
        let inside = nodes.range(real.to_owned()..).take_while(|(key, _)| key.starts_with(real));
        inside
            .filter(|(key, _)| key.parent() == Some(real))
            .filter_map(|(key, node)| {
                Some((key.file_name()?.to_string_lossy().into_owned(), node.stat().kind))
            })
            .collect()
    }

    fn create(&self, path: &Path, node: MemoryNode) -> Result<()> {
        let real = self.locate(path)?;
        let free = if self.stat_at(&real).is_some() { Err(ErrorKind::AlreadyExists) } else { Ok(()) };
        free.and_then(|()| self.open_parent(&real)).map_err(|cause| Error::io("create", path, cause))?;
        self.nodes.borrow_mut().insert(real, node);
        Ok(())
    }

    /// Checks that the entry at `real` can be removed or replaced. `as_dir` says that it must be a folder.
    fn check_removable(&self, real: &Path, as_dir: bool) -> Result<(), ErrorKind> {
        let is_dir = self.open(real, 0)?.kind == Kind::Dir;
        self.open_parent(real)?;
        match (as_dir, is_dir) {
            (true, true) if !self.children(real).is_empty() => Err(ErrorKind::DirectoryNotEmpty),
            (true, false) => Err(ErrorKind::NotADirectory),
            (false, true) => Err(ErrorKind::IsADirectory),
            _ => Ok(()),
        }
    }

    /// Checks a rename in the same order as Linux, so that both report the same error.
    fn check_movable(&self, source: &Path, destination: &Path) -> Result<(), ErrorKind> {
        let is_dir = self.open(source, 0)?.kind == Kind::Dir;
        if source == destination {
            return Ok(());
        } else if destination.starts_with(source) {
            return Err(ErrorKind::InvalidInput);
        } else if source.starts_with(destination) {
            return Err(ErrorKind::DirectoryNotEmpty);
        }
        self.open_parent(source)?;
        self.open_parent(destination)?;
        let destination_check =
            self.stat_at(destination).map_or(Ok(()), |_| self.check_removable(destination, is_dir));
        if is_dir
            && source.parent() != destination.parent()
            && destination_check != Err(ErrorKind::NotADirectory)
        {
            // Moving a folder to another parent rewrites its `..` entry.
            self.open(source, WRITE)?;
        }
        destination_check
    }

    fn remove(&self, path: &Path, as_dir: bool) -> Result<()> {
        let real = self.locate(path)?;
        self.check_removable(&real, as_dir).map_err(|cause| Error::io("remove", path, cause))?;
        self.take(&real);
        Ok(())
    }
}

impl Fs for MemoryFs {
    fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        Ok(self.stat_at(&self.locate(path)?))
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Contents> {
        let real = self.follow(path)?;
        let stat = self.open(&real, READ).map_err(|cause| Error::io("read", path, cause))?;
        match self.nodes.borrow().get(&real) {
            Some(MemoryNode::File { .. }) if stat.len > limit => Err(too_large(path, limit)),
            Some(MemoryNode::File { bytes, mode }) => Ok(Contents { bytes: bytes.clone(), mode: *mode }),
            _ => Err(not_a_file(path, stat.kind)),
        }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf> {
        let real = self.locate(path)?;
        let target = self.open(&real, 0).and_then(|_| match self.nodes.borrow().get(&real) {
            Some(MemoryNode::Symlink { target }) => Ok(target.clone()),
            _ => Err(ErrorKind::InvalidInput),
        });
        target.map_err(|cause| Error::io("read this link", path, cause))
    }

    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>> {
        let real = self.follow(dir)?;
        self.open_dir(&real, READ).map_err(|cause| Error::io("list", dir, cause))?;
        Ok(self.children(&real))
    }

    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        self.create(path, MemoryNode::File { bytes: bytes.to_vec(), mode })
    }

    fn create_dir(&self, path: &Path, mode: u32) -> Result<()> {
        self.create(path, MemoryNode::Dir { mode })
    }

    fn create_link(&self, path: &Path, target: &Path) -> Result<()> {
        self.create(path, MemoryNode::Symlink { target: target.to_owned() })
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        let failed = |cause| Error::io("write", to, cause);
        let locate = |path| {
            let real = self.locate(path)?;
            self.open_dir(real.parent().unwrap_or(&real), 0).map_err(failed)?;
            Ok(real)
        };
        let source = locate(from)?;
        let destination = locate(to)?;
        self.check_movable(&source, &destination).map_err(failed)?;
        let depth = source.components().count();
        for (path, node) in self.take(&source) {
            let moved = destination.components().chain(path.components().skip(depth)).collect();
            self.nodes.borrow_mut().insert(moved, node);
        }
        Ok(())
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        self.remove(path, false)
    }

    fn remove_dir(&self, path: &Path) -> Result<()> {
        self.remove(path, true)
    }

    fn flush(&self, paths: &[PathBuf]) -> Result<()> {
        paths.iter().try_for_each(|path| {
            self.open(&self.follow(path)?, READ).map(drop).map_err(|cause| Error::io("flush", path, cause))
        })
    }

    /// One thread owns the whole tree, so there is never anyone to wait for.
    fn lock(&self, path: &Path, _: LockMode, _: &dyn Fn()) -> Result<Lock> {
        self.open(&self.follow(path)?, READ).map_err(|cause| Error::io("lock", path, cause))?;
        Ok(Box::new(()))
    }
}
