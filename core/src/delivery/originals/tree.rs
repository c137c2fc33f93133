//! A file, or a folder with all that is in it, held in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::digest::Digest;
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;
use crate::home::entry::Entry;
use crate::{Code, Error, Result};

/// Each entry by its path under the root, whose own path is empty. A folder comes before what is in it.
pub(crate) struct OriginalTree(pub BTreeMap<String, Entry>);

impl OriginalTree {
    /// Follows no link, and leaves out a `.git`. It refuses a tree with a credential store, which it does not open.
    pub(crate) fn read(fs: &dyn Fs, root: &Path) -> Result<Self> {
        let mut entries = BTreeMap::new();
        let mut bytes = 0;
        let mut pending = vec![String::new()];
        while let Some(place) = pending.pop() {
            let path = Self::path_of(root, &place);
            let Some(stat) = fs.stat(&path)? else { continue };
            bytes += stat.len;
            if stat.kind != Kind::Dir && fs::is_credential_store(&path) {
                let message = format!("it holds {place}, which may have credentials and is never opened");
                return Err(Error::new(Code::InvalidPath, message).at(root).hint("move that file out of it"));
            } else if entries.len() >= limits::SOURCE_FILES || bytes > limits::IMPORT_BYTES {
                let most = limits::describe(limits::IMPORT_BYTES);
                let message = format!("it is over the limit of {} files or {most}", limits::SOURCE_FILES);
                return Err(Error::new(Code::TooLarge, message)
                    .at(root)
                    .hint("move what it can rebuild out of it"));
            } else if stat.kind == Kind::Dir {
                let names = fs.list(&path)?.into_iter().map(|(name, _)| name).filter(|name| name != ".git");
                pending.extend(
                    names.map(|name| if place.is_empty() { name } else { format!("{place}/{name}") }),
                );
            }
            entries.insert(place, Entry::read_known(fs, &path, Some(stat.kind))?);
        }
        Ok(Self(entries))
    }

    pub(crate) fn path_of(root: &Path, place: &str) -> PathBuf {
        if place.is_empty() { root.to_owned() } else { root.join(place) }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.0.values().filter_map(Entry::bytes).map(|bytes| bytes.len() as u64).sum()
    }

    /// Whether `other` has each of its entries, and just as it is.
    pub(crate) fn is_part_of(&self, other: &Self) -> bool {
        self.0.iter().all(|(place, entry)| {
            other.0.get(place).is_some_and(|theirs| theirs.state().matches(&entry.state()))
        })
    }

    /// Sums up its files' names and bytes, without those that editors and systems leave about.
    pub(crate) fn digest(&self) -> Digest {
        let files = self.0.iter().filter(|(place, _)| !place.split('/').any(fs::is_junk));
        let lines = files.filter_map(|(place, entry)| Some(format!("{place}\0{}\0", entry.file()?.digest())));
        Digest::of(lines.collect::<String>())
    }
}
