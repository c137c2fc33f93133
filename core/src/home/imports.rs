//! The record of what `import` has taken from this machine's harnesses.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::layout;
use super::store::Store;
use crate::base::digest::Digest;
use crate::base::fs;
use crate::base::record::Record;
use crate::{Code, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ImportsRecord {
    /// The oldest comes first.
    pub originals: Vec<Original>,
}

/// A file, a skill's folder or an entry in a settings file, as it was when it was imported.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Original {
    /// The path as people read it, so that it survives a move of the user's folder.
    pub path: PathBuf,
    pub name: String,
    pub digest: Digest,
    /// The names of the harnesses that read it by themselves, with its own first.
    pub readers: Vec<String>,
    /// Whether it is an instruction file that always holds, in which a link may have a block.
    pub is_prose: bool,
    /// The number of its copy, if it was to be set aside. Once it is given back, the copy is gone.
    pub copy: Option<u32>,
}

impl Record for ImportsRecord {
    const FORMAT: u32 = 1;
}

impl ImportsRecord {
    pub(crate) fn read(store: &Store) -> Result<Self> {
        let explain = |error: crate::Error| match error.code {
            Code::StateDamaged => error.hint(format!(
                "move what you want back out of {}, then delete that folder and this file",
                store.context.display(&store.path(layout::ORIGINALS))
            )),
            _ => error,
        };
        Ok(Self::load(store.fs, &store.path(layout::IMPORTS_RECORD)).map_err(explain)?.unwrap_or_default())
    }
}

impl Original {
    /// Returns where its copy lies in the home.
    pub(crate) fn copy_path(&self) -> Option<String> {
        Some(format!("{}/{}", layout::ORIGINALS, self.copy?))
    }

    /// Returns its copy, unless it never had one or has been given back.
    pub(crate) fn held_copy(&self, store: &Store) -> Result<Option<PathBuf>> {
        let Some(path) = self.copy_path().map(|path| store.path(&path)) else { return Ok(None) };
        Ok(fs::exists(store.fs, &path)?.then_some(path))
    }
}
