//! The real file system: the only code in this crate that touches the operating system.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is the adapter")]

use std::fs::{self, File, FileType, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::{Contents, Fs, Kind, Lock, LockMode, Stat, broken_link, not_a_file, too_large};
use crate::base::limits;
use crate::{Error, Result};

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
        let failed = failure("lock", path);
        let exclusive = mode == LockMode::Exclusive;
        // NFS grants an exclusive lock only to a writer, and a read-only home can only be read.
        let writable = exclusive.then(|| OpenOptions::new().read(true).write(true).open(path).ok()).flatten();
        let file = writable.map_or_else(|| os::open_without_waiting(path), Ok).map_err(&failed)?;
        match if exclusive { file.try_lock() } else { file.try_lock_shared() } {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                on_wait();
                if exclusive { file.lock() } else { file.lock_shared() }.map_err(&failed)?;
            }
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
        }
        Ok(Box::new(file))
    }
}

#[cfg(unix)]
mod os {
    pub(crate) use std::os::unix::fs::symlink;
    use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
    use std::{panic, thread};

    use rustix::fs::OFlags;
    use rustix::io::Errno;

    use super::*;

    pub(crate) fn mode(metadata: &fs::Metadata) -> u32 {
        metadata.permissions().mode() & 0o777
    }

    pub(crate) fn is_link_loop(cause: &io::Error) -> bool {
        Errno::from_io_error(cause) == Some(Errno::LOOP)
    }

    fn is_unsupported(cause: &io::Error) -> bool {
        matches!(Errno::from_io_error(cause), Some(Errno::INVAL | Errno::NOTSUP))
    }

    pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
        OpenOptions::new()
            .read(true)
            .custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32)
            .open(path)
    }

    pub(crate) fn create_file(path: &Path, mode: u32) -> io::Result<File> {
        let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
        if self::mode(&file.metadata()?) != mode {
            file.set_permissions(fs::Permissions::from_mode(mode))?;
        }
        Ok(file)
    }

    pub(crate) fn create_dir(path: &Path, mode: u32) -> io::Result<()> {
        fs::DirBuilder::new().mode(mode).create(path)?;
        if self::mode(&fs::metadata(path)?) != mode {
            fs::set_permissions(path, fs::Permissions::from_mode(mode))?;
        }
        Ok(())
    }

    pub(crate) fn flush(paths: &[PathBuf]) -> Result<()> {
        /// A drive merges flushes that arrive together. A small batch is not worth the cost of starting
        /// threads.
        const THREADS: usize = 8;
        const LARGE_BATCH: usize = 32;

        let Some((last, others)) = paths.split_last() else { return Ok(()) };
        if others.len() < LARGE_BATCH {
            flush_in_turn(others)?;
        } else {
            thread::scope(|scope| {
                let start =
                    |share| (share, thread::Builder::new().spawn_scoped(scope, move || flush_in_turn(share)));
                let started: Vec<_> = others.chunks(others.len().div_ceil(THREADS)).map(start).collect();
                started.into_iter().try_for_each(|(share, thread)| match thread {
                    Ok(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
                    Err(_) => flush_in_turn(share),
                })
            })?;
        }
        // On macOS only `sync_all` empties the drive's own cache, and once is enough for the batch.
        flush_one(last, |file| file.sync_all())
    }

    fn flush_in_turn(paths: &[PathBuf]) -> Result<()> {
        // Starting every write before waiting for any lets one journal commit serve them all.
        #[cfg(target_os = "linux")]
        for file in paths.iter().filter_map(|path| File::open(path).ok()) {
            let _ = rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed);
        }
        paths.iter().try_for_each(|path| flush_one(path, |file| Ok(rustix::fs::fsync(file)?)))
    }

    fn flush_one(path: &Path, sync: fn(File) -> io::Result<()>) -> Result<()> {
        match File::open(path).and_then(sync) {
            // Some shared and read-only file systems have no way to flush a folder.
            Err(cause) if is_unsupported(&cause) && path.is_dir() => Ok(()),
            outcome => outcome.map_err(failure("flush", path)),
        }
    }
}

#[cfg(windows)]
mod os {
    pub use std::os::windows::fs::symlink_file as symlink;

    use super::*;

    pub fn mode(metadata: &fs::Metadata) -> u32 {
        if metadata.is_dir() { crate::base::fs::PUBLIC_DIR } else { crate::base::fs::PUBLIC_FILE }
    }

    pub fn is_link_loop(cause: &io::Error) -> bool {
        const CANNOT_RESOLVE_FILENAME: i32 = 1921;
        cause.raw_os_error() == Some(CANNOT_RESOLVE_FILENAME)
    }

    pub fn open_without_waiting(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    pub fn create_file(path: &Path, _mode: u32) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn create_dir(path: &Path, _mode: u32) -> io::Result<()> {
        fs::create_dir(path)
    }

    /// Windows has no call that flushes a folder.
    pub fn flush(paths: &[PathBuf]) -> Result<()> {
        paths.iter().filter(|path| !path.is_dir()).try_for_each(|path| {
            OpenOptions::new()
                .write(true)
                .open(path)
                .and_then(|file| file.sync_all())
                .map_err(failure("flush", path))
        })
    }
}
