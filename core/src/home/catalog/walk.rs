//! Finding files in a folder of the user's, through subfolders and symlinks.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::fs::{self, Fs, Kind};
use crate::base::{limits, text};
use crate::{Code, Error, Result};

/// A link adds a folder of this name to a harness's own, which may in turn be a symlink to one of the home's.
pub(crate) const LINK_NAME: &str = "mosaic";

/// Goes through the visible entries under a folder, in order of name. It enters no folder twice.
pub(crate) struct FolderWalk<'a> {
    fs: &'a dyn Fs,
    root: &'a Path,
    pending: Vec<(String, Kind)>,
    entered: BTreeSet<PathBuf>,
    seen: usize,
}

impl<'a> FolderWalk<'a> {
    pub(crate) fn new(fs: &'a dyn Fs, root: &'a Path) -> Self {
        Self { fs, root, pending: Vec::new(), entered: BTreeSet::new(), seen: 0 }
    }

    /// Gives the next entry's path under the root, and its own kind.
    pub(crate) fn next_entry(&mut self) -> Option<(String, Kind)> {
        self.pending.pop()
    }

    /// Has the entries of a folder come next. The root's path is empty, and a file has no entries.
    pub(crate) fn enter(&mut self, path: &str) -> Result<()> {
        let folder = if path.is_empty() { self.root.to_owned() } else { self.root.join(path) };
        let entries = match fs::list_if_present(self.fs, &folder) {
            Err(error) if error.code == Code::NotAFolder && !path.is_empty() => return Ok(()),
            entries => entries?,
        };
        if entries.is_empty() || !self.entered.insert(fs::resolve(self.fs, &folder)?) {
            return Ok(());
        }
        self.seen += entries.len();
        if self.seen > limits::SOURCE_FILES {
            self.pending.clear();
            let message = format!("this folder holds more than {} entries", limits::SOURCE_FILES);
            return Err(Error::new(Code::TooLarge, message)
                .at(self.root)
                .hint("move what does not belong away"));
        }
        let visible = entries.into_iter().rev().filter(|(name, _)| text::is_visible(name));
        let under = |name: String| if path.is_empty() { name } else { format!("{path}/{name}") };
        self.pending.extend(visible.map(|(name, kind)| (under(name), kind)));
        Ok(())
    }
}

/// Lists the Markdown files under a folder, by their paths in it.
pub(crate) fn markdown_under(fs: &dyn Fs, folder: &Path, problems: &mut Vec<Error>) -> Vec<String> {
    let mut walk = FolderWalk::new(fs, folder);
    problems.extend(walk.enter("").err());
    let mut files = Vec::new();
    while let Some((path, kind)) = walk.next_entry() {
        if kind != Kind::Dir && is_markdown(&path) {
            files.push(path);
        } else if matches!(kind, Kind::Dir | Kind::Symlink) {
            problems.extend(walk.enter(&path).err());
        }
    }
    files
}

/// Cursor's rules end in `.mdc`.
pub(crate) fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, end)| ["md", "mdc"].iter().any(|known| end.eq_ignore_ascii_case(known)))
}
