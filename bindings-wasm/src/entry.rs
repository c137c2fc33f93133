//! A node of the machine as callers give and get it. `js/entry.mts` is its declaration.

use std::path::PathBuf;

use mosaic_core::fs::{self, MemoryNode};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Entry {
    File { path: PathBuf, content: Content, mode: Option<u32> },
    Folder { path: PathBuf, mode: Option<u32> },
    Link { path: PathBuf, target: PathBuf },
    Special { path: PathBuf },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a file's content is a string or a Uint8Array")]
pub enum Content {
    Text(String),
    Bytes(ByteBuf),
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|other| Self::Bytes(other.into_bytes().into()), Self::Text)
    }
}

impl Entry {
    pub fn new(path: PathBuf, node: MemoryNode) -> Self {
        match node {
            MemoryNode::File { bytes, mode } => Self::File { path, content: bytes.into(), mode: Some(mode) },
            MemoryNode::Dir { mode } => Self::Folder { path, mode: Some(mode) },
            MemoryNode::Symlink { target } => Self::Link { path, target },
            MemoryNode::Special => Self::Special { path },
        }
    }

    pub fn into_node(self) -> (PathBuf, MemoryNode) {
        match self {
            Self::File { path, content, mode } => {
                let bytes = match content {
                    Content::Text(text) => text.into_bytes(),
                    Content::Bytes(bytes) => bytes.into_vec(),
                };
                (path, MemoryNode::File { bytes, mode: mode.unwrap_or(fs::PUBLIC_FILE) })
            }
            Self::Folder { path, mode } => (path, MemoryNode::Dir { mode: mode.unwrap_or(fs::PUBLIC_DIR) }),
            Self::Link { path, target } => (path, MemoryNode::Symlink { target }),
            Self::Special { path } => (path, MemoryNode::Special),
        }
    }
}
