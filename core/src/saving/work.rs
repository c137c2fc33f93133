//! The files that one rescue is to hold, and the limits on them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::fs::{Fs, Kind, Stat};
use crate::base::host::Host;
use crate::base::limits;
use crate::{Code, Error, Result};

const MIB: u64 = 1024 * 1024;
const MAX_FILES: usize = 10_000;
pub(super) const MAX_BYTES: u64 = 256 * MIB;
/// A file that need not be saved is saved up to this size, and while the rescue is under the two limits after it.
const SMALL_BYTES: u64 = 4 * MIB;
const MAX_FILES_WITH_OPTIONAL: usize = 1_000;
const MAX_BYTES_WITH_OPTIONAL: u64 = 64 * MIB;
/// With the guard's own time, this stays below the 30 seconds after which a harness gives up on the hook.
const MAX_SECONDS: u64 = 20;

#[derive(Clone, Copy)]
pub(super) struct SavingDeadline<'a> {
    host: &'a dyn Host,
    ends: Option<Duration>,
}

impl<'a> SavingDeadline<'a> {
    pub(super) fn from_now(host: &'a dyn Host) -> Self {
        Self { host, ends: host.clock().map(|now| now + Duration::from_secs(MAX_SECONDS)) }
    }

    pub(super) fn remaining(self) -> Result<Duration> {
        let Some((ends, now)) = self.ends.zip(self.host.clock()) else {
            return Ok(Duration::from_secs(MAX_SECONDS));
        };
        let late = || Error::new(Code::Io, format!("saving it takes more than {MAX_SECONDS} seconds"));
        ends.checked_sub(now).ok_or_else(late)
    }
}

/// Whether a file that cannot be saved stops the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Necessity {
    Required,
    /// The file is ignored, or the call only might destroy it.
    Optional,
}

pub(super) enum Content {
    Disk(Stat),
    /// A version that only git has, with git's mode for it.
    Blob {
        bytes: Vec<u8>,
        mode: u32,
    },
}

#[derive(Default)]
pub(super) struct UnsavedWork {
    /// By absolute path, and whether this is the staged version.
    pub files: BTreeMap<(PathBuf, bool), Content>,
    /// The work trees that the files are in.
    pub roots: BTreeSet<PathBuf>,
    /// The commit of the stash that they are from.
    pub stash: Option<String>,
    pub left_out: usize,
    bytes: u64,
}

pub(super) fn too_much() -> Error {
    let message = format!("it is over the limit of {MAX_FILES} files or {}", limits::describe(MAX_BYTES));
    Error::new(Code::TooLarge, message)
}

impl UnsavedWork {
    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(super) fn has(&self, path: &Path) -> bool {
        self.files.contains_key(&(path.to_owned(), false))
    }

    pub(super) fn add(&mut self, path: PathBuf, is_staged: bool, content: Content) -> Result<()> {
        let size = match &content {
            Content::Disk(stat) => stat.len,
            Content::Blob { bytes, .. } => bytes.len() as u64,
        };
        if self.files.insert((path, is_staged), content).is_none() {
            self.bytes += size;
        }
        if self.files.len() > MAX_FILES || self.bytes > MAX_BYTES { Err(too_much()) } else { Ok(()) }
    }

    /// Adds a file that is small and can be read, if there is room.
    pub(super) fn offer(&mut self, fs: &dyn Fs, path: PathBuf, stat: Stat) {
        if self.has(&path) {
            return;
        }
        let has_room =
            self.files.len() < MAX_FILES_WITH_OPTIONAL && self.bytes + stat.len <= MAX_BYTES_WITH_OPTIONAL;
        if has_room
            && stat.len <= SMALL_BYTES
            && (stat.kind != Kind::File || fs.read(&path, SMALL_BYTES).is_ok())
        {
            self.bytes += stat.len;
            self.files.insert((path, false), Content::Disk(stat));
        } else {
            self.left_out += 1;
        }
    }

    /// The deepest folder that holds every root.
    pub(super) fn folder(&self) -> PathBuf {
        let first = self.roots.first().map_or(Path::new("/"), PathBuf::as_path);
        let holds_all = |folder: &&Path| self.roots.iter().all(|root| root.starts_with(folder));
        first.ancestors().find(holds_all).unwrap_or(first).to_owned()
    }
}

/// What would have to go for a file to be put at `path` below `root`: whatever is there, or else something on the way
/// that is no folder.
pub(super) fn obstacle(fs: &dyn Fs, root: &Path, path: &Path) -> Result<Option<PathBuf>> {
    let mut steps: Vec<_> = path.ancestors().take_while(|step| *step != root).collect();
    while let Some(step) = steps.pop() {
        match fs.stat(step)? {
            None => break,
            Some(stat) if stat.kind == Kind::Dir && step != path => {}
            Some(_) => return Ok(Some(step.to_owned())),
        }
    }
    Ok(None)
}
