//! The narrow door to a file system, and the helpers built on it.

#[cfg(feature = "disk")]
mod disk;
mod memory;
mod stat_memo;

use std::any::Any;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

#[cfg(feature = "disk")]
pub use disk::DiskFs;
pub use memory::{MemoryFs, MemoryNode};
pub(crate) use stat_memo::StatMemo;

use crate::base::limits;
use crate::{Code, Error, Result};

pub const PUBLIC_FILE: u32 = 0o644;
pub const PRIVATE_FILE: u32 = 0o600;
pub const EXECUTABLE_FILE: u32 = 0o755;
pub const PUBLIC_DIR: u32 = 0o755;
pub const PRIVATE_DIR: u32 = 0o700;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Dir,
    Symlink,
    /// A pipe, a socket or a device.
    Special,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stat {
    pub kind: Kind,
    pub mode: u32,
    pub len: u64,
    /// Seconds since the Unix epoch, where the file system keeps time. Never a test of content.
    pub modified: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contents {
    pub bytes: Vec<u8>,
    pub mode: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LockMode {
    Shared,
    Exclusive,
}

/// What permissions and mounts allow at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// Whether this process may write to it.
    pub is_writable: bool,
    /// Whether its file system is mounted read-only.
    pub is_read_only: bool,
    /// Whether something is mounted at this very path, so that no rename can replace it.
    pub is_mount_point: bool,
    /// Whether its file system lets programs run.
    pub runs_programs: bool,
}

impl Default for Access {
    fn default() -> Self {
        Self { is_writable: true, is_read_only: false, is_mount_point: false, runs_programs: true }
    }
}

/// Held until dropped.
pub type Lock = Box<dyn Any>;

/// Paths are absolute. Nothing written is durable until [`Fs::flush`] names it.
pub trait Fs {
    /// Describes a link itself, not its target. `None` where nothing is there.
    fn stat(&self, path: &Path) -> Result<Option<Stat>>;
    /// Follows links. Refuses anything but a regular file of at most `limit` bytes, and never waits on a pipe.
    fn read(&self, path: &Path, limit: u64) -> Result<Contents>;
    fn read_link(&self, path: &Path) -> Result<PathBuf>;
    /// Sorted by name.
    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>>;
    /// Like the other `create` methods, fails where the name is taken. The mode is exact, whatever the umask.
    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()>;
    fn create_dir(&self, path: &Path, mode: u32) -> Result<()>;
    fn create_link(&self, path: &Path, target: &Path) -> Result<()>;
    /// Atomic, and replaces a file or a link at `to`.
    fn rename(&self, from: &Path, to: &Path) -> Result<()>;
    fn remove_file(&self, path: &Path) -> Result<()>;
    /// The folder must be empty.
    fn remove_dir(&self, path: &Path) -> Result<()>;
    /// One barrier: makes durable the content of these files and the entries of these folders.
    ///
    /// The crash tests tell its callers apart, to show that none of them can be left out.
    #[track_caller]
    fn flush(&self, paths: &[PathBuf]) -> Result<()>;
    /// Locks an existing file. If another process holds it, calls `on_wait` once and waits.
    fn lock(&self, path: &Path, mode: LockMode, on_wait: &dyn Fn()) -> Result<Lock>;
    /// Reads many files as [`Fs::read`] does, in any order and perhaps side by side. `take` hears of each by its index.
    #[doc(hidden)]
    fn read_many(&self, paths: &[PathBuf], limit: u64, take: &(dyn Fn(usize, Result<Contents>) + Sync)) {
        paths.iter().enumerate().for_each(|(index, path)| take(index, self.read(path, limit)));
    }

    /// The id of the user who owns what is at a path, without following a link there, where the system has owners.
    fn owner(&self, _path: &Path) -> Option<u32> {
        None
    }

    /// Names the process that holds a file's lock, where the system tells.
    fn lock_holder(&self, _path: &Path) -> Option<String> {
        None
    }

    /// Says beforehand what would stop a change. What cannot be told counts as allowed, for the change to find out.
    fn access(&self, path: &Path) -> Access {
        let is_writable = !matches!(self.stat(path), Ok(Some(stat)) if stat.mode & 0o200 == 0);
        Access { is_writable, ..Access::default() }
    }
}

pub fn is_executable(mode: u32) -> bool {
    mode & 0o100 != 0
}

/// Whether a mode holds permission bits alone: no set-user-id, say.
pub fn is_ordinary_mode(mode: u32) -> bool {
    mode <= 0o777
}

pub(crate) fn not_a_file(path: &Path, kind: Kind) -> Error {
    let found = if kind == Kind::Dir { "a folder" } else { "a pipe, socket or device" };
    Error::new(Code::NotAFile, format!("this is {found}, where a file belongs")).at(path).hint("move it away")
}

pub(crate) fn too_large(path: &Path, limit: u64) -> Error {
    Error::new(Code::TooLarge, format!("this file is over the limit of {}", limits::describe(limit)))
        .at(path)
        .hint("shorten it or move it away")
}

fn broken_link(path: &Path) -> Error {
    Error::new(Code::BrokenLink, "this is a link that leads nowhere")
        .at(path)
        .hint("restore its target or remove it")
}

/// Whether a name is something that editors, version control or an operating system leave in folders.
pub(crate) fn is_junk(name: &str) -> bool {
    const NAMES: [&str; 8] =
        [".DS_Store", ".git", ".hg", ".svn", ".directory", "__MACOSX", "Thumbs.db", "desktop.ini"];
    const PREFIXES: [&str; 4] = ["._", ".#", "~$", ".~lock."];
    const SUFFIXES: [&str; 6] = ["~", ".swp", ".swo", ".kate-swp", ":Zone.Identifier", "\r"];
    NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || (name.starts_with('#') && name.ends_with('#'))
}

/// Whether a file has the name of one in which harnesses and common tools keep logins and keys.
pub(crate) fn is_credential_store(path: &Path) -> bool {
    const NAMES: [&str; 12] = [
        ".claude.json",
        ".credentials.json",
        ".env",
        ".env.local",
        ".git-credentials",
        ".netrc",
        "auth.json",
        "credentials",
        "credentials.json",
        "mcp-auth.json",
        "mcp-oauth-tokens.json",
        "oauth_creds.json",
    ];
    path.file_name().is_some_and(|name| NAMES.iter().any(|known| name.eq_ignore_ascii_case(known)))
}

/// The kind of thing at a path, without following a link there.
pub fn kind_of(fs: &dyn Fs, path: &Path) -> Result<Option<Kind>> {
    Ok(fs.stat(path)?.map(|stat| stat.kind))
}

pub fn exists(fs: &dyn Fs, path: &Path) -> Result<bool> {
    Ok(fs.stat(path)?.is_some())
}

/// `None` where nothing is there. A broken link is an error: the user meant something to be there.
pub fn read_if_present(fs: &dyn Fs, path: &Path, limit: u64) -> Result<Option<Contents>> {
    unless_absent(fs, path, fs.read(path, limit))
}

/// Gives what `distil` makes of each file, by its index. One that cannot be read gives `None`.
pub(crate) fn read_each<T: Send + Sync>(
    fs: &dyn Fs,
    paths: &[PathBuf],
    limit: u64,
    distil: impl Fn(usize, Contents) -> Option<T> + Sync,
) -> Vec<Option<T>> {
    let slots: Vec<_> = paths.iter().map(|_| OnceLock::new()).collect();
    fs.read_many(paths, limit, &|index, contents| {
        slots[index].get_or_init(|| distil(index, contents.ok()?));
    });
    slots.into_iter().map(|slot| slot.into_inner().flatten()).collect()
}

/// Empty where nothing is there; otherwise as [`read_if_present`].
pub fn list_if_present(fs: &dyn Fs, dir: &Path) -> Result<Vec<(String, Kind)>> {
    Ok(unless_absent(fs, dir, fs.list(dir))?.unwrap_or_default())
}

fn unless_absent<T>(fs: &dyn Fs, path: &Path, outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.code, Code::NotFound | Code::NotAFolder) => match kind_of(fs, path)? {
            Some(Kind::Symlink) if error.code == Code::NotFound => Err(broken_link(path)),
            Some(_) if error.code == Code::NotAFolder => Err(error),
            _ => Ok(None),
        },
        outcome => outcome.map(Some),
    }
}

/// The path with every link followed and every `..` applied. Its tail need not exist.
pub fn resolve(fs: &dyn Fs, path: &Path) -> Result<PathBuf> {
    resolve_with(path, &|step| match kind_of(fs, step)? {
        Some(Kind::Symlink) => fs.read_link(step).map(Some),
        _ => Ok(None),
    })
}

fn resolve_with(path: &Path, link_at: &dyn Fn(&Path) -> Result<Option<PathBuf>>) -> Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut remaining = path.to_owned();
    'restart: for _ in 0..MOST_LINKS {
        let (mut resolved, mut parts) = (PathBuf::new(), remaining.components());
        while let Some(part) = parts.next() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(resolved.pop()),
                Component::Prefix(_) | Component::RootDir => resolved.push(part),
                Component::Normal(name) => match link_at(&resolved.join(name))? {
                    Some(target) => {
                        remaining = resolved.join(target).join(parts.as_path());
                        continue 'restart;
                    }
                    None => resolved.push(name),
                },
            }
        }
        return Ok(resolved);
    }
    Err(broken_link(path))
}

/// The nearest folder, from this one up, that has a `.git`.
pub fn repository_root<'a>(fs: &dyn Fs, folder: &'a Path) -> Result<Option<&'a Path>> {
    for ancestor in folder.ancestors() {
        if exists(fs, &ancestor.join(".git"))? {
            return Ok(Some(ancestor));
        }
    }
    Ok(None)
}

/// Whether a file, with every link followed, lies in a repository.
pub fn is_in_work_tree(fs: &dyn Fs, file: &Path) -> Result<bool> {
    Ok(repository_root(fs, &resolve(fs, file)?.with_file_name(""))?.is_some())
}

/// Creates a folder and those that lead to it, and returns the ones it created, outermost first.
pub fn create_dirs(fs: &dyn Fs, dir: &Path, mode: u32) -> Result<Vec<PathBuf>> {
    let mut missing = Vec::new();
    for ancestor in dir.ancestors().filter(|ancestor| ancestor.parent().is_some()) {
        match kind_of(fs, ancestor)? {
            None => missing.insert(0, ancestor.to_owned()),
            Some(Kind::Dir) => break,
            Some(Kind::Symlink) if exists(fs, &resolve(fs, ancestor)?)? => break,
            Some(Kind::Symlink) => return Err(broken_link(ancestor)),
            Some(_) => return Err(Error::io("use this as a folder", ancestor, ErrorKind::NotADirectory)),
        }
    }
    for dir in &missing {
        allow_existing(fs.create_dir(dir, mode))?;
    }
    Ok(missing)
}

/// For a creation that another process may have done first.
pub fn allow_existing(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.code == Code::AlreadyExists { Ok(()) } else { Err(error) })
}

/// Removes whatever is at a path, if anything. Links are removed, never entered.
pub fn remove_all(fs: &dyn Fs, path: &Path) -> Result<()> {
    fn remove(fs: &dyn Fs, path: &Path, kind: Kind) -> Result<()> {
        if kind != Kind::Dir {
            return fs.remove_file(path);
        }
        for (name, kind) in fs.list(path)? {
            remove(fs, &path.join(name), kind)?;
        }
        fs.remove_dir(path)
    }
    kind_of(fs, path)?.map_or(Ok(()), |kind| remove(fs, path, kind))
}

/// Replaces a file atomically and durably, through any link, which stays a link.
///
/// The caller holds the home's exclusive lock, since every call for one file uses the same [`draft_of`].
pub fn replace(fs: &dyn Fs, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    replace_after(fs, path, bytes, mode, &|| Ok(()))
}

/// Does the same, and lets `check` refuse at the last moment, once the slow flush is over.
pub(crate) fn replace_after(
    fs: &dyn Fs,
    path: &Path,
    bytes: &[u8],
    mode: u32,
    check: &dyn Fn() -> Result<()>,
) -> Result<()> {
    let target = resolve(fs, path)?;
    let draft = draft_of(&target);
    remove_all(fs, &draft)?;
    let written = fs
        .create_file(&draft, bytes, mode)
        .and_then(|()| fs.flush(std::slice::from_ref(&draft)))
        .and_then(|()| check())
        .and_then(|()| fs.rename(&draft, &target));
    if written.is_err() {
        // The first failure is the one to report; a draft left here is removed by the next call.
        let _ = fs.remove_file(&draft);
    }
    // The draft is Mosaic's own business, and the user knows the file by its name.
    written.map_err(|error| if error.path.as_ref() == Some(&draft) { error.at(path) } else { error })?;
    fs.flush(target.parent().map(Path::to_owned).as_slice())
}

/// Where [`replace`] writes a file's next content.
pub fn draft_of(target: &Path) -> PathBuf {
    target.with_file_name(format!(".{}.mosaic-draft", target.file_name().unwrap_or_default().display()))
}
