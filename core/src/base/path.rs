//! Paths inside the home, validated once so that nothing later can be led out of it.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result};

/// A `/`-separated relative path with no `..`, no empty part and no name that a file system reserves.
///
/// A folder sorts before everything inside it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RelPath(String);

impl RelPath {
    pub fn new(path: impl Into<String>) -> Result<Self> {
        let path = path.into();
        match path.split('/').find_map(fault_in) {
            None => Ok(Self(path)),
            Some(fault) => Err(invalid(&path, fault)),
        }
    }

    /// Validates a path that a source ships, which must also be valid on Windows.
    pub fn portable(path: impl Into<String>) -> Result<Self> {
        let path = Self::new(path)?;
        match path.0.split('/').find_map(fault_on_windows) {
            None => Ok(path),
            Some(fault) => Err(invalid(&path.0, fault)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.rsplit_once('/').map(|(parent, _)| Self(parent.to_owned()))
    }

    /// The folders that lead to this path, outermost first.
    pub fn ancestors(&self) -> impl DoubleEndedIterator<Item = Self> {
        self.0.match_indices('/').map(|(end, _)| Self(self.0[..end].to_owned()))
    }

    pub fn join(&self, tail: &str) -> Result<Self> {
        Self::new(format!("{self}/{tail}"))
    }

    pub fn under(&self, root: &Path) -> PathBuf {
        root.join(&self.0)
    }
}

fn invalid(path: &str, fault: &str) -> Error {
    Error::new(Code::InvalidPath, format!("the path {path:?} {fault}")).hint("rename it")
}

fn fault_in(name: &str) -> Option<&'static str> {
    match name {
        "" => Some("is absolute or has an empty part"),
        "." | ".." => Some("has a `.` or `..` part"),
        _ if name.len() > 255 => Some("has a name longer than 255 bytes"),
        _ if name.bytes().any(|byte| byte == b'\\' || byte.is_ascii_control()) => {
            Some("has a backslash or a control character")
        }
        _ if !name.is_ascii() && name.contains(char::REPLACEMENT_CHARACTER) => Some("is not valid UTF-8"),
        _ if is_device(name) => Some("has a name that Windows reserves for a device"),
        _ if cfg!(windows) => fault_on_windows(name),
        _ => None,
    }
}

fn fault_on_windows(name: &str) -> Option<&'static str> {
    let refused = name.contains(['<', '>', ':', '"', '|', '?', '*']) || name.ends_with(['.', ' ']);
    refused.then_some("has one of <>:\"|?* or a name that ends in a dot or a space")
}

fn is_device(name: &str) -> bool {
    let among =
        |stem: &[u8], names: &[&str]| names.iter().any(|name| stem.eq_ignore_ascii_case(name.as_bytes()));
    match name.as_bytes().split(|&byte| byte == b'.').next().unwrap_or_default() {
        [port @ .., b'1'..=b'9'] => among(port, &["com", "lpt"]),
        stem => among(stem, &["con", "prn", "aux", "nul"]),
    }
}

/// Refuses files that cannot coexist everywhere: names that differ only in letter case, or a file
/// that is also another's folder.
pub(crate) fn check_collisions<'a>(files: impl IntoIterator<Item = &'a RelPath>) -> Result<()> {
    let mut seen: BTreeMap<String, (&str, bool)> = BTreeMap::new();
    let mut previous = "";
    for file in files {
        // The folders that it shares with the file before have been checked.
        let folders = file.0.match_indices('/').filter(|(end, _)| !previous.starts_with(&file.0[..=*end]));
        let folders = folders.map(|(end, _)| (&file.0[..end], true));
        for (path, is_folder) in folders.chain([(file.as_str(), false)]) {
            if let Some((other, was_folder)) = seen.insert(path.to_lowercase(), (path, is_folder))
                && !(other == path && is_folder && was_folder)
            {
                return Err(collision(other, path));
            }
        }
        previous = file.as_str();
    }
    Ok(())
}

pub(crate) fn collision(one: &str, other: &str) -> Error {
    let message = if one == other {
        format!("two things would be installed as {one:?}")
    } else {
        format!("{one:?} and {other:?} are the same path where letter case is ignored")
    };
    Error::new(Code::PathCollision, message).hint("rename one of them")
}

impl TryFrom<String> for RelPath {
    type Error = Error;

    fn try_from(path: String) -> Result<Self> {
        Self::new(path)
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_what_could_leave_the_home() {
        for path in ["", "/etc/x", "../x", "a/../b", "a//b", "a/", "./a", "a\\b", "a\0b", "NUL", "a/com1.md"]
        {
            assert_eq!(RelPath::new(path).unwrap_err().code, Code::InvalidPath, "{path:?}");
            assert!(serde_json::from_value::<RelPath>(path.into()).is_err(), "{path:?}");
        }
        for path in ["a", ".state/x", "a/..b", "console.md", "com0", "guides/é x.md"] {
            assert_eq!(RelPath::portable(path).unwrap().as_str(), path);
        }
        for path in ["C:/x", "a./b", "a "] {
            assert!(RelPath::portable(path).is_err(), "{path:?}");
        }
    }

    #[test]
    fn finds_collisions_between_files_and_folders() {
        let check =
            |paths: [&str; 2]| check_collisions(&paths.map(|path| RelPath::new(path).unwrap())).is_ok();
        assert!(check(["a/b", "a/c"]));
        for paths in [["a/b", "a/B"], ["A/b", "a/c"], ["a", "a/b"], ["a/b", "a"], ["a", "a"], ["É", "é"]] {
            assert!(!check(paths), "{paths:?}");
        }
    }
}
