//! Describes a machine's files in a form that is the same for a disk and for memory.

use std::collections::BTreeMap;
use std::path::PathBuf;

pub const FILE_MODE: u32 = 0o644;
pub const FOLDER_MODE: u32 = 0o755;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Node {
    File { bytes: Vec<u8>, mode: u32 },
    Folder { mode: u32 },
    Link { target: PathBuf },
    Pipe,
}

/// Maps each absolute path to what is there.
pub type Tree = BTreeMap<PathBuf, Node>;

impl Node {
    pub fn file(bytes: impl Into<Vec<u8>>) -> Self {
        Self::File { bytes: bytes.into(), mode: FILE_MODE }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::File { bytes, .. } => Some(bytes),
            _ => None,
        }
    }
}
