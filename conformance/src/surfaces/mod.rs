//! Each way to reach the core has a thin driver here.

mod binary;
mod disk;
mod memory;
mod node;
#[cfg(feature = "wasmtime")]
mod wasmtime;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use mosaic_core::context::Context;
use serde_json::{Map, Value};

use crate::place::Place;
use crate::setting;
use crate::tree::{Node, Tree};

/// Trees show this placeholder for the binary's content, so that the disk and memory surfaces compare equal.
const PROGRAM_PLACEHOLDER: &[u8] = b"{the program}\n";

const OTHER_SURFACES_HINT: &str = "or name other surfaces in MOSAIC_TEST_SURFACES";

/// An operation answers with a reply or an error, both in JSON.
pub type Reply = std::result::Result<Value, Value>;

/// A machine is a surface with the files that it works on. Edits follow no link and make the folders they need.
pub trait Machine {
    /// Replaces what is there, except that a folder over a folder only sets its mode.
    fn put(&mut self, path: &Path, node: &Node) -> Result<()>;
    fn remove(&mut self, path: &Path) -> Result<()>;
    /// Reads everything under the root.
    fn tree(&mut self) -> Result<Tree>;
    fn call(&mut self, context: &Context, operation: &str, request: &Value) -> Result<Reply>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    Binary,
    Addon,
    /// Calls the WASM module through its JavaScript exports.
    Wasm,
    Wasmtime,
}

impl Surface {
    const ALL: [(Self, &str); 4] = [
        (Self::Binary, "binary"),
        (Self::Addon, "addon"),
        (Self::Wasm, "wasm"),
        (Self::Wasmtime, "wasmtime"),
    ];

    /// Returns the surfaces that `MOSAIC_TEST_SURFACES` names, or else all. It fails if one is not built.
    pub fn chosen() -> Result<Vec<Self>> {
        let by_name = |name: &str| {
            let found = Self::ALL.iter().find(|(_, known)| *known == name);
            found.map(|(surface, _)| *surface).with_context(|| format!("there is no surface `{name}`"))
        };
        let chosen: Vec<_> = match setting("SURFACES") {
            Some(names) => names.split(',').map(by_name).collect::<Result<_>>()?,
            None => Self::ALL.map(|(surface, _)| surface).into(),
        };
        for surface in &chosen {
            surface.start(&Place::new()?)?;
        }
        Ok(chosen)
    }

    /// Starts a machine that holds only the program.
    pub fn start(self, place: &Place) -> Result<Box<dyn Machine>> {
        Ok(match self {
            Self::Binary => Box::new(disk::Disk::new(place, binary::call)?),
            Self::Addon => {
                Box::new(node::check_addon().and_then(|()| disk::Disk::new(place, node::call_addon))?)
            }
            Self::Wasm => Box::new(memory::Memory::new(place, node::wasm_channel()?)?),
            #[cfg(feature = "wasmtime")]
            Self::Wasmtime => Box::new(memory::Memory::new(place, wasmtime::channel()?)?),
            #[cfg(not(feature = "wasmtime"))]
            Self::Wasmtime => {
                anyhow::bail!("wasmtime is not built: pass `--features wasmtime`, {OTHER_SURFACES_HINT}")
            }
        })
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Self::ALL.iter().filter(|(surface, _)| surface == self).try_for_each(|(_, name)| f.write_str(name))
    }
}

fn require_built(path: PathBuf, command: &str) -> Result<PathBuf> {
    ensure!(path.exists(), "{} is not built: run `{command}`, {OTHER_SURFACES_HINT}", path.display());
    Ok(path)
}

fn open_envelope(json: &str) -> Result<Reply> {
    let mut envelope: Map<String, Value> = serde_json::from_str(json)?;
    let reply = envelope.remove("reply").map(Ok).or_else(|| envelope.remove("error").map(Err));
    reply.with_context(|| format!("neither a reply nor an error: {json}"))
}
