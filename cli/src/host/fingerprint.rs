//! Telling that a file is unchanged without reading it. Only Linux's file systems are known well enough.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use mosaic_core::unstable::host::Fingerprint;
use mosaic_core::{Error, Result};

/// The magic numbers of ext2 to ext4, XFS, Btrfs, F2FS, ZFS, bcachefs, tmpfs and overlayfs. Network and FUSE file
/// systems may answer from a cache of their own, and FAT has no time of change.
const RELIABLE: [u32; 8] =
    [0xEF53, 0x5846_5342, 0x9123_683E, 0xF2F5_2010, 0x2FC1_2FC1, 0xCA45_1A4E, 0x0102_1994, 0x794C_7630];

pub(super) fn of(path: &Path) -> Result<Option<Fingerprint>> {
    match path.metadata() {
        Ok(found) => Ok(Some(Fingerprint {
            device: found.dev(),
            inode: found.ino(),
            len: found.len(),
            changed: Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32),
        })),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(cause) => Err(Error::io("inspect", path, cause)),
    }
}

/// This names the running binary even once an upgrade has put another at its path.
pub(super) fn of_program() -> Option<Fingerprint> {
    of("/proc/self/exe".as_ref()).ok()?
}

pub(super) fn is_reliable_at(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|found| RELIABLE.contains(&(found.f_type as u32)))
}
