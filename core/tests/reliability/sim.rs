//! A `MemoryFs` that fails on request, and keeps track of what a power cut would leave after each operation.

use std::cell::{Cell, RefCell};
use std::io::ErrorKind;
use std::panic::Location;
use std::path::{Path, PathBuf};

use mosaic_core::fs::{Contents, Fs, Kind, Lock, LockMode, MemoryFs, MemoryNode, Stat};
use mosaic_core::{Error, Result, fs};

use crate::disk::Disk;

/// The line of the product that calls `flush`.
pub type FlushSite = (&'static str, u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Call {
    Look,
    Write,
    Flush(FlushSite),
}

#[derive(Debug, Clone, Copy)]
pub struct Failure {
    /// The index of the call that fails, counted from 0 over every kind of call.
    pub call: usize,
    pub cause: ErrorKind,
    pub is_lasting: bool,
}

/// The disk just before a write or a flush.
pub struct Moment {
    pub call: usize,
    pub is_flush: bool,
    pub disk: Disk,
}

/// A function that is told of each call, and its path, before the call is made.
pub type Observer<'a> = &'a dyn Fn(&MemoryFs, Call, &Path);

pub struct Sim<'a> {
    pub live: MemoryFs,
    /// The simulated disk. Tests that need only failures or the observer have none.
    disk: Option<RefCell<Disk>>,
    pub failure: Cell<Option<Failure>>,
    pub skipped_flush: Option<FlushSite>,
    pub observer: Observer<'a>,
    pub calls: RefCell<Vec<Call>>,
    pub moments: Option<RefCell<Vec<Moment>>>,
}

impl<'a> Sim<'a> {
    pub fn observing(live: MemoryFs, observer: Observer<'a>) -> Self {
        let failure = Cell::default();
        let calls = RefCell::default();
        Self { live, disk: None, failure, skipped_flush: None, observer, calls, moments: None }
    }

    /// `live` is what processes see of `disk`.
    pub fn on(disk: &Disk, live: MemoryFs) -> Self {
        Self { disk: Some(disk.clone().into()), ..Self::observing(live, &|_, _, _| {}) }
    }

    pub fn disk(&self) -> Disk {
        self.disk.as_ref().unwrap().borrow().clone()
    }

    fn begin(&self, call: Call, path: &Path) -> Result<()> {
        let index = self.calls.borrow().len();
        self.calls.borrow_mut().push(call);
        (self.observer)(&self.live, call, path);
        if let Some(moments) = self.moments.as_ref().filter(|_| call != Call::Look) {
            moments.borrow_mut().push(Moment {
                call: index,
                is_flush: call != Call::Write,
                disk: self.disk(),
            });
        }
        match self.failure.get() {
            Some(failure) if index == failure.call || (index > failure.call && failure.is_lasting) => {
                // A folder that may not be flushed is one that Mosaic could not have written to either.
                let is_denied_flush =
                    matches!((call, failure.cause), (Call::Flush(_), ErrorKind::PermissionDenied));
                Err(Error::io(
                    "do this",
                    path,
                    if is_denied_flush { ErrorKind::Other } else { failure.cause },
                ))
            }
            _ => Ok(()),
        }
    }

    fn record(&self, change: impl FnOnce(&mut Disk)) {
        if let Some(disk) = &self.disk {
            change(&mut disk.borrow_mut());
        }
    }

    fn real(&self, path: &Path) -> PathBuf {
        fs::resolve(&self.live, path.parent().unwrap()).unwrap().join(path.file_name().unwrap())
    }
}

impl Fs for Sim<'_> {
    fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        self.begin(Call::Look, path).and_then(|()| self.live.stat(path))
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Contents> {
        self.begin(Call::Look, path).and_then(|()| self.live.read(path, limit))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf> {
        self.begin(Call::Look, path).and_then(|()| self.live.read_link(path))
    }

    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>> {
        self.begin(Call::Look, dir).and_then(|()| self.live.list(dir))
    }

    fn lock(&self, path: &Path, mode: LockMode, on_wait: &dyn Fn()) -> Result<Lock> {
        self.begin(Call::Look, path).and_then(|()| self.live.lock(path, mode, on_wait))
    }

    /// A disk that fills up takes half of the file.
    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        let outcome = self.begin(Call::Write, path);
        let bytes = match &outcome {
            Ok(()) => bytes,
            Err(error) if error.code == mosaic_core::Code::DiskFull => &bytes[..bytes.len() / 2],
            Err(_) => return outcome,
        };
        self.live.create_file(path, bytes, mode)?;
        self.record(|disk| disk.create(&self.real(path), MemoryNode::File { bytes: bytes.to_vec(), mode }));
        outcome
    }

    fn create_dir(&self, path: &Path, mode: u32) -> Result<()> {
        self.begin(Call::Write, path).and_then(|()| self.live.create_dir(path, mode))?;
        self.record(|disk| disk.create(&self.real(path), MemoryNode::Dir { mode }));
        Ok(())
    }

    fn create_link(&self, path: &Path, target: &Path) -> Result<()> {
        self.begin(Call::Write, path).and_then(|()| self.live.create_link(path, target))?;
        self.record(|disk| disk.create(&self.real(path), MemoryNode::Symlink { target: target.to_owned() }));
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.begin(Call::Write, to).and_then(|()| self.live.rename(from, to))?;
        self.record(|disk| disk.rename(&self.real(from), &self.real(to)));
        Ok(())
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        self.begin(Call::Write, path).and_then(|()| self.live.remove_file(path))?;
        self.record(|disk| disk.remove(&self.real(path)));
        Ok(())
    }

    fn remove_dir(&self, path: &Path) -> Result<()> {
        self.begin(Call::Write, path).and_then(|()| self.live.remove_dir(path))?;
        self.record(|disk| disk.remove(&self.real(path)));
        Ok(())
    }

    fn flush(&self, paths: &[PathBuf]) -> Result<()> {
        let caller = Location::caller();
        let site = (caller.file(), caller.line());
        self.begin(Call::Flush(site), paths.first().map_or(Path::new("/"), PathBuf::as_path))?;
        self.live.flush(paths)?;
        if self.skipped_flush != Some(site) {
            self.record(|disk| {
                for path in paths {
                    disk.flush(&fs::resolve(&self.live, path).unwrap());
                }
            });
        }
        Ok(())
    }
}
