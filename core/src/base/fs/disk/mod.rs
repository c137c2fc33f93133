//! The real file system: the only code in this crate that touches the operating system.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is the adapter")]

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::{self, File, FileType, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, UNIX_EPOCH};

#[cfg(unix)]
use self::unix as os;
#[cfg(windows)]
use self::windows as os;
use super::{Access, Contents, Fs, Kind, Lock, LockMode, Stat, broken_link, not_a_file, too_large};
use crate::base::limits;
use crate::{Code, Error, Result};

#[derive(Debug, Clone, Copy, Default)]
pub struct DiskFs;

fn kind(file_type: FileType) -> Kind {
    match file_type {
        _ if file_type.is_file() => Kind::File,
        _ if file_type.is_dir() => Kind::Dir,
        _ if file_type.is_symlink() => Kind::Symlink,
        _ => Kind::Special,
    }
}

fn failure(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| if os::is_link_loop(&cause) { broken_link(path) } else { Error::io(action, path, cause) }
}

impl Fs for DiskFs {
    fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        match fs::symlink_metadata(path) {
            Ok(metadata) => Ok(Some(Stat {
                kind: kind(metadata.file_type()),
                mode: os::mode(&metadata),
                len: metadata.len(),
                modified: metadata
                    .modified()
                    .ok()
                    .and_then(|time| Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())),
            })),
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(cause) => Err(failure("inspect", path)(cause)),
        }
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Contents> {
        let failed = failure("read", path);
        let mut file = os::open_without_waiting(path).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => failed(cause),
            // A socket cannot be opened at all, and on Windows neither can a folder.
            _ => match fs::metadata(path).map(|metadata| kind(metadata.file_type())) {
                Ok(kind) if kind != Kind::File => not_a_file(path, kind),
                _ => failed(cause),
            },
        })?;
        let metadata = file.metadata().map_err(&failed)?;
        if !metadata.is_file() {
            return Err(not_a_file(path, kind(metadata.file_type())));
        }
        if metadata.len() > limit {
            return Err(too_large(path, limit));
        }
        // Under a cap on memory, a failed allocation would end the process without a word of the file.
        if metadata.len() > limits::SETTINGS_BYTES {
            let mut room = Vec::<u8>::new();
            room.try_reserve_exact(metadata.len() as usize + 1)
                .map_err(|_| failed(ErrorKind::OutOfMemory.into()))?;
            std::hint::black_box(room);
        }
        // A read that fills all but the spare byte has reached the end, which saves a second system call.
        let mut bytes = vec![0; metadata.len() as usize + 1];
        let length = match file.read(&mut bytes) {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => 0,
            outcome => outcome.map_err(&failed)?,
        };
        bytes.truncate(length);
        if length as u64 != metadata.len() || length == 0 {
            file.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(&failed)?;
        }
        if bytes.len() as u64 > limit {
            return Err(too_large(path, limit));
        }
        Ok(Contents { bytes, mode: os::mode(&metadata) })
    }

    fn read_many(&self, paths: &[PathBuf], limit: u64, take: &(dyn Fn(usize, Result<Contents>) + Sync)) {
        /// Starting a thread costs about as much as reading twenty files.
        const FILES_FOR_A_THREAD: usize = 200;
        const MOST_THREADS: usize = 4;

        let next = AtomicUsize::new(0);
        let work = || {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(path) = paths.get(index)
            {
                take(index, self.read(path, limit));
            }
        };
        thread::scope(|scope| {
            for _ in 1..(paths.len() / FILES_FOR_A_THREAD).min(MOST_THREADS) {
                // If none can be started, this thread does it all.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }

    #[cfg(unix)]
    fn owner(&self, path: &Path) -> Option<u32> {
        fs::symlink_metadata(path).ok().map(|metadata| std::os::unix::fs::MetadataExt::uid(&metadata))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf> {
        fs::read_link(path).map_err(failure("read this link", path))
    }

    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok((entry.file_name().to_string_lossy().into_owned(), kind(entry.file_type()?)))
        };
        let listing =
            fs::read_dir(dir).and_then(|entries| entries.map(describe).collect::<io::Result<Vec<_>>>());
        let mut entries = listing.map_err(failure("list", dir))?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        os::create_file(path, mode)
            .and_then(|mut file| file.write_all(bytes))
            .map_err(failure("create", path))
    }

    fn create_dir(&self, path: &Path, mode: u32) -> Result<()> {
        os::create_dir(path, mode).map_err(failure("create", path))
    }

    fn create_link(&self, path: &Path, target: &Path) -> Result<()> {
        os::symlink(target, path).map_err(failure("create", path))
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        os::keep_owner(from, to);
        fs::rename(from, to).map_err(failure("write", to))
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        fs::remove_file(path).map_err(failure("remove", path))
    }

    fn remove_dir(&self, path: &Path) -> Result<()> {
        fs::remove_dir(path).map_err(failure("remove", path))
    }

    fn flush(&self, paths: &[PathBuf]) -> Result<()> {
        os::flush(paths)
    }

    fn lock(&self, path: &Path, mode: LockMode, on_wait: &dyn Fn()) -> Result<Lock> {
        self.lock_within(limits::LOCK_WAIT, path, mode, on_wait)
    }

    fn lock_holder(&self, path: &Path) -> Option<String> {
        os::lock_holder(path)
    }

    fn access(&self, path: &Path) -> Access {
        os::access(path)
    }
}

impl DiskFs {
    /// Does what [`Fs::lock`] does, and gives up after `patience`.
    #[doc(hidden)]
    pub fn lock_within(
        &self,
        patience: Duration,
        path: &Path,
        mode: LockMode,
        on_wait: &dyn Fn(),
    ) -> Result<Lock> {
        let failed = failure("lock", path);
        let exclusive = mode == LockMode::Exclusive;
        // NFS grants an exclusive lock only to a writer, and a read-only home can only be read.
        let writable = exclusive.then(|| OpenOptions::new().read(true).write(true).open(path).ok()).flatten();
        let file = writable.map_or_else(|| os::open_without_waiting(path), Ok).map_err(&failed)?;
        match if exclusive { file.try_lock() } else { file.try_lock_shared() } {
            Ok(()) => return Ok(Box::new(file)),
            Err(TryLockError::WouldBlock) => on_wait(),
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
        }
        // The system has no wait with a limit. A thread that gets the lock too late drops it at once.
        let (sender, receiver) = mpsc::channel();
        let wait = move || {
            drop(sender.send(if exclusive { file.lock() } else { file.lock_shared() }.map(|()| file)))
        };
        thread::Builder::new().spawn(wait).map_err(&failed)?;
        let Ok(outcome) = receiver.recv_timeout(patience) else {
            let holder = self.lock_holder(path).unwrap_or_else(|| "another process".to_owned());
            let message = format!("{holder} still holds this lock after {} seconds", patience.as_secs());
            let hint = "let that process finish or end it, then try again; `fg` resumes one that is stopped";
            return Err(Error::new(Code::LockTimeout, message).at(path).hint(hint));
        };
        Ok(Box::new(outcome.map_err(failed)?))
    }
}
