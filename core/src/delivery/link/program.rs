//! The copy of the binary that linked hooks call, so that upgrading or removing the package locks nothing up.

use std::path::{Path, PathBuf};

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::fs::{self, Kind, Stat};
use crate::base::limits;
use crate::home::layout::{PROGRAM, PROGRAM_FOLDER};
use crate::home::store::Store;
use crate::{Code, Error, Result};

/// Tells that the copy came from this binary without reading either, which every launch would pay for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    version: Version,
    /// The digest of the binary's size and time.
    source: Digest,
}

pub(crate) fn no_program() -> Error {
    Error::new(Code::InvalidRequest, "hooks need the native `mosaic` binary, and the context names none")
        .hint("set `program` in the context")
}

fn executable(store: &Store, path: &Path) -> Option<Stat> {
    let stat = store.fs.stat(path).ok()??;
    let stat = if stat.kind == Kind::Symlink {
        store.fs.stat(&fs::resolve(store.fs, path).ok()?).ok()??
    } else {
        stat
    };
    (stat.kind == Kind::File && (cfg!(windows) || fs::is_executable(stat.mode))).then_some(stat)
}

pub(super) fn is_present(store: &Store) -> bool {
    executable(store, &store.path(PROGRAM)).is_some()
}

/// Returns the binary to copy, unless the copy is as good. An older binary leaves a newer copy alone.
pub(super) fn to_copy(store: &Store, last: Option<&Stamp>) -> Result<Option<(PathBuf, Stamp)>> {
    let copy = executable(store, &store.path(PROGRAM));
    let source = store.context.program.as_ref().and_then(|path| Some((path, executable(store, path)?)));
    let Some((path, source)) = source else { return copy.map(|_| None).ok_or_else(no_program) };
    let version = Version::parse(env!("CARGO_PKG_VERSION"))
        .map_err(|cause| Error::new(Code::Internal, cause.to_string()))?;
    let stamp = Stamp { version, source: Digest::of(format!("{} {:?}", source.len, source.modified)) };
    let is_good = |copy: Stat| {
        let is_running = copy == source && copy.modified.is_some();
        is_running
            || last.is_some_and(|last| {
                (*last == stamp && copy.len == source.len) || last.version > stamp.version
            })
    };
    Ok((!copy.is_some_and(is_good)).then(|| (path.clone(), stamp)))
}

pub(super) fn copy(store: &Store, source: &Path) -> Result<()> {
    fs::create_dirs(store.fs, &store.path(PROGRAM_FOLDER), fs::PRIVATE_DIR)?;
    let bytes = store.fs.read(source, limits::FILE_BYTES)?.bytes;
    fs::replace(store.fs, &store.path(PROGRAM), &bytes, fs::EXECUTABLE_FILE)
}
