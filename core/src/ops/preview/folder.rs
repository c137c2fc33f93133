//! A folder that the user gave the page, known only as far as the planner has asked.
//!
//! The page opens nothing by itself. The planner runs over what is known, this file system notes what it
//! reached for, and the page fetches that. So it reads the layers, the items and what a dry run would, and no more.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::copy::file_node;
use crate::base::fs::{self, Contents, Fs, Kind, Lock, LockMode, MemoryFs, MemoryNode, Stat};
use crate::base::record::Record;
use crate::home::layout::{self, Role};
use crate::home::manifest::Manifest;
use crate::sources::source::Source;
use crate::{Code, Error, Result};

/// Room for the manifest of the largest source. A longer file differs from any that is shipped however it ends.
const MOST_BYTES: u32 = 16 * 1024 * 1024;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FolderEntry {
    /// A file of which only the name is known.
    File,
    /// A folder of which only the name is known.
    Folder,
    /// A folder whose entries are all given.
    Listed,
    Text(String),
    /// A file that is not UTF-8.
    Bytes(Vec<u8>),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FolderNeeds {
    /// Folders to list.
    pub list: BTreeSet<String>,
    /// Files to read.
    pub read: BTreeSet<String>,
    /// How much of a file to read.
    pub most_bytes: u32,
}

pub(super) struct PickedFolder {
    memory: MemoryFs,
    /// The path in the folder of everything that is only a name, by its absolute path.
    unknown: BTreeMap<PathBuf, String>,
    needs: RefCell<FolderNeeds>,
}

impl PickedFolder {
    pub(crate) fn new(root: &Path, entries: BTreeMap<String, FolderEntry>) -> Result<Self> {
        let (memory, mut unknown) = (MemoryFs::default(), BTreeMap::new());
        memory.insert(root, MemoryNode::Dir { mode: fs::PUBLIC_DIR });
        let modes = recorded_modes(&entries)?;
        for (path, entry) in entries {
            if path.split('/').any(|name| matches!(name, "" | "." | "..")) {
                return Err(Error::new(
                    Code::InvalidPath,
                    format!("{path:?} is not a path inside the folder"),
                )
                .hint("give each path from the folder's top, with `/` between names"));
            }
            let mode = modes.get(&path).copied().unwrap_or(fs::PUBLIC_FILE);
            let is_unknown = matches!(entry, FolderEntry::File | FolderEntry::Folder);
            let node = match entry {
                FolderEntry::Folder | FolderEntry::Listed => MemoryNode::Dir { mode: fs::PUBLIC_DIR },
                FolderEntry::File => file_node(b""),
                FolderEntry::Text(text) => MemoryNode::File { bytes: text.into_bytes(), mode },
                FolderEntry::Bytes(bytes) => MemoryNode::File { bytes, mode },
            };
            memory.insert(root.join(&path), node);
            // These hold secrets, so they look empty and are never asked for.
            if is_unknown && layout::role(&path) != Role::Private && path != layout::LOCAL_SETTINGS {
                unknown.insert(root.join(&path), path);
            }
        }
        let needs = FolderNeeds { most_bytes: MOST_BYTES, ..FolderNeeds::default() };
        Ok(Self { memory, unknown, needs: needs.into() })
    }

    /// `None` if nothing unknown was reached for.
    pub(crate) fn into_needs(self) -> Option<FolderNeeds> {
        Some(self.needs.into_inner()).filter(|needs| !(needs.list.is_empty() && needs.read.is_empty()))
    }

    /// Notes the unlisted folder, if any, that is `dir` or hides it.
    fn enter(&self, dir: Option<&Path>) -> Result<()> {
        for folder in dir.into_iter().flat_map(Path::ancestors) {
            if let Some(path) = self.unknown.get(folder)
                && fs::kind_of(&self.memory, folder)? == Some(Kind::Dir)
            {
                self.needs.borrow_mut().list.insert(path.clone());
            }
        }
        Ok(())
    }
}

/// A browser shows no permissions, so a framework file is taken to have those it was given.
fn recorded_modes(entries: &BTreeMap<String, FolderEntry>) -> Result<BTreeMap<String, u32>> {
    let mut modes: BTreeMap<_, _> =
        Source::builtin()?.files.iter().map(|(path, file)| (path.to_string(), file.mode)).collect();
    if let Some(FolderEntry::Text(text)) = entries.get(layout::MANIFEST)
        && let Ok(manifest) = Manifest::decode(text.as_bytes(), layout::MANIFEST.as_ref())
    {
        modes.extend(manifest.files.iter().map(|(path, record)| (path.to_string(), record.mode)));
    }
    Ok(modes)
}

/// Rolling back an interrupted change writes, and does so to the copy in memory.
impl Fs for PickedFolder {
    fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        self.enter(path.parent())?;
        self.memory.stat(path)
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Contents> {
        self.enter(path.parent())?;
        let contents = self.memory.read(path, limit)?;
        self.needs.borrow_mut().read.extend(self.unknown.get(path).cloned());
        Ok(contents)
    }

    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>> {
        self.enter(Some(dir))?;
        self.memory.list(dir)
    }

    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        // Under its new name the file could not be asked for.
        self.read(from, u64::MAX).map(drop).or_else(|_| self.enter(Some(from)))?;
        self.memory.rename(from, to)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf> {
        self.memory.read_link(path)
    }

    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        self.memory.create_file(path, bytes, mode)
    }

    fn create_dir(&self, path: &Path, mode: u32) -> Result<()> {
        self.memory.create_dir(path, mode)
    }

    fn create_link(&self, path: &Path, target: &Path) -> Result<()> {
        self.memory.create_link(path, target)
    }

    fn remove_file(&self, path: &Path) -> Result<()> {
        self.memory.remove_file(path)
    }

    fn remove_dir(&self, path: &Path) -> Result<()> {
        self.memory.remove_dir(path)
    }

    fn flush(&self, paths: &[PathBuf]) -> Result<()> {
        self.memory.flush(paths)
    }

    fn lock(&self, path: &Path, mode: LockMode, on_wait: &dyn Fn()) -> Result<Lock> {
        self.memory.lock(path, mode, on_wait)
    }
}
