//! Which source a framework comes from.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SourceId {
    /// The framework inside this build of Mosaic.
    Builtin,
    /// A folder laid out like `framework/`, by its absolute path.
    Folder(PathBuf),
}

impl SourceId {
    pub(crate) fn folder(&self) -> Option<&Path> {
        match self {
            Self::Builtin => None,
            Self::Folder(folder) => Some(folder),
        }
    }
}
