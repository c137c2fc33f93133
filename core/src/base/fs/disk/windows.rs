//! What the disk adapter needs of Windows.

pub(crate) use std::os::windows::fs::symlink_file as symlink;

use super::*;

pub(crate) fn mode(metadata: &fs::Metadata) -> u32 {
    if metadata.is_dir() { crate::base::fs::PUBLIC_DIR } else { crate::base::fs::PUBLIC_FILE }
}

pub(crate) fn is_link_loop(cause: &io::Error) -> bool {
    const CANNOT_RESOLVE_FILENAME: i32 = 1921;
    cause.raw_os_error() == Some(CANNOT_RESOLVE_FILENAME)
}

pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(crate) fn create_file(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

pub(crate) fn create_dir(path: &Path, _mode: u32) -> io::Result<()> {
    fs::create_dir(path)
}

/// Windows has no call that flushes a folder.
pub(crate) fn flush(paths: &[PathBuf]) -> Result<()> {
    paths.iter().filter(|path| !path.is_dir()).try_for_each(|path| {
        OpenOptions::new()
            .write(true)
            .open(path)
            .and_then(|file| file.sync_all())
            .map_err(failure("flush", path))
    })
}

/// A new file takes its folder's permissions by itself.
pub(crate) fn keep_owner(_new: &Path, _replaced: &Path) {}

pub(crate) fn lock_holder(_path: &Path) -> Option<String> {
    None
}

pub(crate) fn access(_path: &Path) -> Access {
    Access::default()
}
