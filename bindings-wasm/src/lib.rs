//! The WASM module: the core over a file system in memory. The typed class is in `js/`.

mod entry;

use std::path::{Component, Path, PathBuf};

use mosaic_core::fs::{Fs, MemoryFs};
use mosaic_core::operation::{encode, invalid_request, parse};
use mosaic_core::unstable::limits;
use mosaic_core::{Code, Error, Result, api};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use crate::entry::{Content, Entry};

#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct Memory {
    fs: MemoryFs,
}

/// What [`Memory::send`] takes.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Command {
    Call(Value),
    Put(Vec<Entry>),
    Remove(PathBuf),
    List(PathBuf),
}

/// A failure is thrown as the core's error data.
#[wasm_bindgen]
impl Memory {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn duplicate(&self) -> Self {
        self.clone()
    }

    pub fn call(&self, message: &str) -> Result<JsValue, JsValue> {
        to_js(api::answer(&self.fs, message))
    }

    pub fn put(&self, entries: JsValue) -> Result<JsValue, JsValue> {
        to_js(
            serde_wasm_bindgen::from_value(entries).map_err(invalid_request).and_then(|all| self.insert(all)),
        )
    }

    pub fn remove(&self, path: &str) -> Result<JsValue, JsValue> {
        to_js(self.take(path.as_ref()))
    }

    pub fn list(&self, folder: &str) -> Result<JsValue, JsValue> {
        to_js(self.entries(folder.as_ref()))
    }

    pub fn read(&self, path: &str) -> Result<JsValue, JsValue> {
        to_js(self.fs.read(path.as_ref(), limits::FILE_BYTES).map(|file| Content::from(file.bytes)))
    }

    /// Runs a command given as JSON text. It calls none of the module's imports, so a host needs no
    /// JavaScript.
    pub fn send(&self, command: &str) -> String {
        api::envelope(parse(command).and_then(|command| match command {
            Command::Call(message) => api::answer(&self.fs, &message.to_string()),
            Command::Put(entries) => encode(self.insert(entries)?),
            Command::Remove(path) => encode(self.take(&path)?),
            Command::List(folder) => encode(self.entries(&folder)?),
        }))
    }
}

impl Memory {
    fn insert(&self, entries: Vec<Entry>) -> Result<()> {
        let nodes: Vec<_> = entries.into_iter().map(Entry::into_node).collect();
        for (path, _) in &nodes {
            check_below_root(path)?;
        }
        for (path, node) in nodes {
            self.fs.insert(path.components().collect::<PathBuf>(), node);
        }
        Ok(())
    }

    fn take(&self, path: &Path) -> Result<()> {
        check_plain(path)?;
        self.fs.take(path);
        Ok(())
    }

    fn entries(&self, folder: &Path) -> Result<Vec<Entry>> {
        check_plain(folder)?;
        let inside =
            self.fs.nodes().into_iter().filter(|(path, _)| path.starts_with(folder) && path != folder);
        Ok(inside.map(|(path, node)| Entry::new(path, node)).collect())
    }
}

/// Edits follow no link, so a `..` in their paths would be ambiguous.
fn check_plain(path: &Path) -> Result<()> {
    if path.has_root() && path.components().all(|part| part != Component::ParentDir) {
        return Ok(());
    }
    Err(Error::new(Code::InvalidPath, "this is not a plain absolute path")
        .at(path)
        .hint("start it with `/`, and use no `..`"))
}

fn check_below_root(path: &Path) -> Result<()> {
    check_plain(path)?;
    path.parent().map(drop).ok_or_else(|| {
        Error::new(Code::InvalidPath, "the root cannot be replaced").at(path).hint("name a path inside it")
    })
}

fn to_js(outcome: Result<impl Serialize>) -> Result<JsValue, JsValue> {
    const PLAIN: Serializer = Serializer::json_compatible().serialize_bytes_as_arrays(false);
    match outcome {
        Ok(value) => Ok(value.serialize(&PLAIN)?),
        Err(error) => Err(error.serialize(&PLAIN)?),
    }
}
