//! What the disk adapter needs of Unix.

use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, lchown};
use std::panic;

use rustix::fs::{OFlags, StatVfsMountFlags};
use rustix::io::Errno;

use super::*;

pub(crate) fn mode(metadata: &fs::Metadata) -> u32 {
    metadata.permissions().mode() & 0o777
}

pub(crate) fn is_link_loop(cause: &io::Error) -> bool {
    Errno::from_io_error(cause) == Some(Errno::LOOP)
}

fn is_unsupported(cause: &io::Error) -> bool {
    // Linux has one number for the last two, and macOS has two.
    let refusals = [Errno::INVAL, Errno::NOTTY, Errno::NOTSUP, Errno::OPNOTSUPP];
    Errno::from_io_error(cause).is_some_and(|errno| refusals.contains(&errno))
}

pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32).open(path)
}

pub(crate) fn create_file(path: &Path, mode: u32) -> io::Result<File> {
    let file = OpenOptions::new().write(true).create_new(true).mode(mode).open(path)?;
    let created = file.metadata()?;
    hand_to_folders_owner(path, &created);
    if self::mode(&created) != mode {
        file.set_permissions(fs::Permissions::from_mode(mode))?;
    }
    Ok(file)
}

pub(crate) fn create_dir(path: &Path, mode: u32) -> io::Result<()> {
    fs::DirBuilder::new().mode(mode).create(path)?;
    let created = fs::metadata(path)?;
    hand_to_folders_owner(path, &created);
    if self::mode(&created) != mode {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))?;
    }
    Ok(())
}

pub(crate) fn symlink(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)?;
    hand_to_folders_owner(path, &fs::symlink_metadata(path)?);
    Ok(())
}

/// What root makes in a user's folder, as under `sudo -E`, would otherwise lock that user out.
fn hand_to_folders_owner(path: &Path, created: &fs::Metadata) {
    if created.uid() == 0
        && let Some(Ok(folder)) = path.parent().map(fs::metadata)
        && folder.uid() != 0
    {
        give(path, &folder);
    }
}

/// Gives a file the owner and group of the one that it is about to replace.
pub(crate) fn keep_owner(new: &Path, replaced: &Path) {
    if let Ok(old) = fs::symlink_metadata(replaced)
        && fs::symlink_metadata(new).is_ok_and(|new| (new.uid(), new.gid()) != (old.uid(), old.gid()))
    {
        give(new, &old);
    }
}

/// Only root may give a file away, and some file systems have no owners. Neither is a reason not to write.
fn give(path: &Path, like: &fs::Metadata) {
    let _ =
        lchown(path, Some(like.uid()), Some(like.gid())).or_else(|_| lchown(path, None, Some(like.gid())));
}

pub(crate) fn access(path: &Path) -> Access {
    let flags = rustix::fs::statvfs(path).map_or(StatVfsMountFlags::empty(), |mount| mount.f_flag);
    let writing = rustix::fs::access(path, rustix::fs::Access::WRITE_OK);
    let access = Access {
        is_writable: !matches!(writing, Err(Errno::ACCESS | Errno::PERM | Errno::ROFS)),
        is_read_only: flags.contains(StatVfsMountFlags::RDONLY),
        ..Access::default()
    };
    #[cfg(target_os = "linux")]
    let access = {
        use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};
        let found = statx(CWD, path, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::empty());
        Access {
            is_mount_point: found
                .is_ok_and(|found| found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT)),
            runs_programs: !flags.contains(StatVfsMountFlags::NOEXEC),
            ..access
        }
    };
    access
}

/// Only Linux tells, in lines such as `1: FLOCK ADVISORY WRITE PID MAJOR:MINOR:INODE 0 EOF`.
pub(crate) fn lock_holder(path: &Path) -> Option<String> {
    // The device there is not always the one that `stat` gives, so the inode has to do.
    let inode = format!(":{}", fs::metadata(path).ok()?.ino());
    let locks = fs::read_to_string("/proc/locks").ok()?;
    let holders = locks.lines().filter_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "FLOCK", _, _, pid, file, ..] if file.ends_with(&inode) => Some(pid),
        _ => None,
    });
    let described = holders.filter_map(|pid| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        let field = |name: &str| status.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
        let is_stopped = field("State:")?.starts_with(['T', 't']);
        let remark = if is_stopped { ", stopped" } else { "" };
        Some((is_stopped, format!("process {pid} ({}{remark})", field("Name:")?)))
    });
    // Of several readers, a stopped one is what the wait is for.
    described.max().map(|(_, description)| description)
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
    flush_one(last, flush_drive_cache)
}

/// On macOS only `sync_all` empties the drive's own cache, and once is enough for a batch. A volume that
/// refuses it, as network shares do, gets a plain flush. Any other failure may be a lost write, and stands.
fn flush_drive_cache(file: File) -> io::Result<()> {
    match file.sync_all() {
        Err(cause) if is_unsupported(&cause) => Ok(rustix::fs::fsync(file)?),
        outcome => outcome,
    }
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
