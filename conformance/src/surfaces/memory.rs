//! Keeps a machine's files inside the WASM module, and reaches them through its `send` export.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use mosaic_core::context::Context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Machine, PROGRAM_PLACEHOLDER, Reply, open_envelope, require_built};
use crate::in_repository;
use crate::place::Place;
use crate::tree::{Node, Tree};

/// Takes a command's JSON, and returns the JSON of `{reply}` or `{error}`.
pub type Channel = Box<dyn FnMut(&str) -> Result<String>>;

pub struct Memory {
    root: PathBuf,
    channel: Channel,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Entry {
    File { path: PathBuf, content: Content, mode: u32 },
    Folder { path: PathBuf, mode: u32 },
    Link { path: PathBuf, target: PathBuf },
    Special { path: PathBuf },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

/// Returns the path of the `.wasm` file that ships.
pub fn module() -> Result<PathBuf> {
    require_built(in_repository("bindings-wasm/pkg/mosaic_bg.wasm"), "scripts/build wasm")
}

impl Memory {
    pub fn new(place: &Place, channel: Channel) -> Result<Self> {
        let mut memory = Self { root: place.root.clone(), channel };
        memory.put(&place.program(), &Node::File { bytes: PROGRAM_PLACEHOLDER.into(), mode: 0o755 })?;
        Ok(memory)
    }

    fn send(&mut self, command: &Value) -> Result<Reply> {
        open_envelope(&(self.channel)(&command.to_string())?)
    }

    fn require(&mut self, command: &Value) -> Result<Value> {
        self.send(command)?.map_err(|error| anyhow!("the module refused: {error}"))
    }
}

impl Machine for Memory {
    fn put(&mut self, path: &Path, node: &Node) -> Result<()> {
        let path = path.to_owned();
        let entry = match node.clone() {
            Node::File { bytes, mode } => {
                let content = String::from_utf8(bytes)
                    .map_or_else(|raw| Content::Bytes(raw.into_bytes()), Content::Text);
                Entry::File { path, content, mode }
            }
            Node::Folder { mode } => Entry::Folder { path, mode },
            Node::Link { target } => Entry::Link { path, target },
            Node::Pipe => Entry::Special { path },
        };
        self.require(&json!({ "put": [entry] })).map(drop)
    }

    fn remove(&mut self, path: &Path) -> Result<()> {
        self.require(&json!({ "remove": path })).map(drop)
    }

    fn tree(&mut self) -> Result<Tree> {
        let entries: Vec<Entry> = serde_json::from_value(self.require(&json!({ "list": self.root }))?)?;
        let node = |entry| match entry {
            Entry::File { path, content: Content::Text(text), mode } => {
                (path, Node::File { bytes: text.into(), mode })
            }
            Entry::File { path, content: Content::Bytes(bytes), mode } => (path, Node::File { bytes, mode }),
            Entry::Folder { path, mode } => (path, Node::Folder { mode }),
            Entry::Link { path, target } => (path, Node::Link { target }),
            Entry::Special { path } => (path, Node::Pipe),
        };
        Ok(entries.into_iter().map(node).collect())
    }

    fn call(&mut self, context: &Context, operation: &str, request: &Value) -> Result<Reply> {
        self.send(&json!({ "call": { "context": context, "operation": operation, "request": request } }))
    }
}
