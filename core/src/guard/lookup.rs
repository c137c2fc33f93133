//! The guard's bounded, read-only view of the file system.
//!
//! A failed look is no fact, never an error. Once the budget is spent every look fails, and the
//! caller denies the command: see [`Lookup::finish`].

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::budget::{Bounded, LOOKUP_STEPS, WorkBudget};
use super::glob;
use super::shell::{UNKNOWN, is_known};
use crate::base::fs::{self, Fs, Kind};
use crate::base::{limits, text};

/// No system opens a longer path.
const MAX_PATH_BYTES: usize = 4096;
/// Each folder on the way costs a look, and no real tree is deeper.
const MAX_PATH_DEPTH: usize = 100;
/// A table of a million refs is smaller.
const MAX_BINARY_BYTES: u64 = 64 * 1024 * 1024;

pub(crate) struct Lookup<'a> {
    pub fs: &'a dyn Fs,
    budget: WorkBudget<'a>,
    real_folders: RefCell<BTreeMap<PathBuf, PathBuf>>,
}

pub(crate) fn is_known_path(path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().contains(&(UNKNOWN as u8))
}

/// The start of a path, up to the first name that cannot be known.
pub(crate) fn known_start(path: &Path) -> PathBuf {
    path.iter().take_while(|name| is_known_path(name.as_ref())).collect()
}

pub(crate) fn unknown_folder() -> PathBuf {
    PathBuf::from(format!("/{UNKNOWN}"))
}

/// The absolute path that `path` names from `folder`, with `..` applied as `cd` applies it.
pub(crate) fn join(folder: &Path, path: &str) -> PathBuf {
    let start = if path.starts_with(UNKNOWN) { Path::new("/") } else { folder };
    if start.as_os_str().len() + path.len() > MAX_PATH_BYTES {
        return unknown_folder();
    }
    let mut joined = PathBuf::new();
    for component in start.join(path).components() {
        if component != Component::ParentDir {
            joined.push(component);
        } else if joined.file_name().is_none_or(|name| is_known_path(name.as_ref())) {
            joined.pop();
        }
    }
    if joined.components().count() > MAX_PATH_DEPTH { unknown_folder() } else { joined }
}

impl<'a> Lookup<'a> {
    pub(crate) fn new(fs: &'a dyn Fs, budget: WorkBudget<'a>) -> Self {
        Self { fs, budget, real_folders: RefCell::default() }
    }

    /// Fails if any look was refused for lack of budget.
    pub(crate) fn finish(&self) -> Bounded<()> {
        self.budget.spend(0)
    }

    /// Pays for keeping what was learnt about a path.
    pub(crate) fn keep(&self, path: &Path) -> Bounded<()> {
        self.budget.spend(path.as_os_str().len())
    }

    fn allows(&self, path: &Path, looks: usize) -> bool {
        is_known_path(path) && self.budget.spend(looks * LOOKUP_STEPS).and(self.budget.check_time()).is_ok()
    }

    /// What is at a path, without following a link there.
    pub(crate) fn kind(&self, path: &Path) -> Option<Kind> {
        self.allows(path, 1).then(|| fs::kind_of(self.fs, path).ok()?)?
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        match self.kind(path) {
            Some(Kind::Symlink) => self.kind(&self.real(path)) == Some(Kind::Dir),
            kind => kind == Some(Kind::Dir),
        }
    }

    pub(crate) fn text(&self, path: &Path) -> Option<String> {
        let file = self.allows(path, 1).then(|| self.fs.read(path, limits::LAYER_BYTES).ok())??;
        self.budget.spend(file.bytes.len() / 8).ok()?;
        Some(text::lossy(&file.bytes))
    }

    pub(crate) fn bytes(&self, path: &Path) -> Option<Vec<u8>> {
        let file = self.allows(path, 1).then(|| self.fs.read(path, MAX_BINARY_BYTES).ok())??;
        self.budget.spend(file.bytes.len() / 256).ok()?;
        Some(file.bytes)
    }

    /// Whether a text fits a pattern that a file holds.
    pub(crate) fn fits(&self, pattern: &str, text: &str) -> bool {
        glob::matches(pattern, text, &self.budget)
    }

    pub(crate) fn entries(&self, folder: &Path) -> Vec<(String, Kind)> {
        let entries = self.allows(folder, 1).then(|| self.fs.list(folder).ok()).flatten().unwrap_or_default();
        self.budget.spend(entries.len()).map_or(Vec::new(), |()| entries)
    }

    pub(crate) fn names(&self, folder: &Path) -> Vec<String> {
        self.entries(folder).into_iter().map(|(name, _)| name).collect()
    }

    /// Follows the link at `entry`, if there is one. Its folder is already real.
    fn follow(&self, entry: PathBuf) -> PathBuf {
        let is_link =
            self.kind(&entry) == Some(Kind::Symlink) && self.allows(&entry, entry.components().count());
        is_link.then(|| fs::resolve(self.fs, &entry).ok()).flatten().unwrap_or(entry)
    }

    fn real_folder(&self, folder: &Path) -> PathBuf {
        let mut known = self.real_folders.borrow_mut();
        let unseen: Vec<_> =
            folder.ancestors().take_while(|ancestor| !known.contains_key(*ancestor)).collect();
        for ancestor in unseen.into_iter().rev() {
            if self.keep(ancestor).is_err() {
                break;
            }
            let parent = ancestor.parent().and_then(|parent| known.get(parent));
            let real = parent.zip(ancestor.file_name()).map(|(parent, name)| self.follow(parent.join(name)));
            known.insert(ancestor.to_owned(), real.unwrap_or_else(|| ancestor.to_owned()));
        }
        known.get(folder).map_or(folder, PathBuf::as_path).to_owned()
    }

    /// The path with the links that lead to it followed, but not a link that it names.
    pub(crate) fn real_entry(&self, path: &Path) -> PathBuf {
        let parts = path.parent().zip(path.file_name());
        parts.map_or_else(|| path.to_owned(), |(folder, name)| self.real_folder(folder).join(name))
    }

    /// The path with every link followed.
    pub(crate) fn real(&self, path: &Path) -> PathBuf {
        self.follow(self.real_entry(path))
    }

    /// The paths that a shell's wildcards in `pattern` stand for, in the folders that it `may_list`.
    pub(crate) fn expand(&self, pattern: &Path, may_list: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut paths = vec![PathBuf::new()];
        for component in pattern.components() {
            let wanted = component.as_os_str().to_string_lossy();
            if !glob::has_wildcards(&wanted) || !is_known(&wanted) {
                paths.iter_mut().for_each(|path| path.push(component));
            } else {
                let fits = |name: &String| {
                    (wanted.starts_with('.') || !name.starts_with('.'))
                        && glob::matches(&wanted, name, &self.budget)
                };
                let within = |folder: &PathBuf| -> Vec<_> {
                    self.names(folder).into_iter().filter(fits).map(|name| folder.join(name)).collect()
                };
                paths = paths.iter().filter(|folder| may_list(folder)).flat_map(within).collect();
            }
            if self.budget.spend(paths.len()).is_err() {
                return Vec::new();
            }
        }
        paths
    }
}
