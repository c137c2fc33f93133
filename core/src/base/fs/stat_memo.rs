//! A file system that asks about each path once, for a report that resolves the same folders many times.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Access, Contents, Fs, Kind, Lock, LockMode, Stat};
use crate::Result;

/// It forgets all on a write or a lock, but sees no other process's change. So it must not outlast one report.
pub(crate) struct StatMemo<'a> {
    fs: &'a dyn Fs,
    stats: RefCell<HashMap<OsString, Option<Stat>>>,
}

impl<'a> StatMemo<'a> {
    pub(crate) fn new(fs: &'a dyn Fs) -> Self {
        Self { fs, stats: RefCell::default() }
    }

    fn forgetting(&self) -> &dyn Fs {
        self.stats.take();
        self.fs
    }
}

impl Fs for StatMemo<'_> {
    fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        if let Some(stat) = self.stats.borrow().get(path.as_os_str()) {
            return Ok(*stat);
        }
        let stat = self.fs.stat(path)?;
        self.stats.borrow_mut().insert(path.into(), stat);
        Ok(stat)
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Contents> {
        self.fs.read(path, limit)
    }

    fn read_many(&self, paths: &[PathBuf], limit: u64, take: &(dyn Fn(usize, Result<Contents>) + Sync)) {
        self.fs.read_many(paths, limit, take);
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf> {
        self.fs.read_link(path)
    }

    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>> {
        self.fs.list(dir)
    }

    fn owner(&self, path: &Path) -> Option<u32> {
        self.fs.owner(path)
    }

    fn access(&self, path: &Path) -> Access {
        self.fs.access(path)
    }

    fn lock_holder(&self, path: &Path) -> Option<String> {
        self.fs.lock_holder(path)
    }

    fn lock(&self, path: &Path, mode: LockMode, on_wait: &dyn Fn()) -> Result<Lock> {
        self.forgetting().lock(path, mode, on_wait)
    }

    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        self.forgetting().create_file(path, bytes, mode)
    }

    fn create_dir(&self, path: &Path, mode: u32) -> Result<()> {
        self.forgetting().create_dir(path, mode)
    }

    fn create_link(&self, path: &Path, target: &Path) -> Result<()> {
        self.forgetting().create_link(path, target)
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.forgetting().rename(from, to)
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        self.forgetting().remove_file(path)
    }

    fn remove_dir(&self, path: &Path) -> Result<()> {
        self.forgetting().remove_dir(path)
    }

    fn flush(&self, paths: &[PathBuf]) -> Result<()> {
        self.fs.flush(paths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::fs::{MemoryFs, PUBLIC_FILE, exists};

    #[test]
    fn an_answer_stands_until_the_next_write() {
        let (disk, path) = (MemoryFs::default(), Path::new("/file"));
        let memo = StatMemo::new(&disk);
        assert_eq!(exists(&memo, path), Ok(false));
        disk.create_file(path, b"", PUBLIC_FILE).unwrap();
        assert_eq!(exists(&memo, path), Ok(false));
        memo.create_file("/other".as_ref(), b"", PUBLIC_FILE).unwrap();
        assert_eq!(exists(&memo, path), Ok(true));
    }
}
