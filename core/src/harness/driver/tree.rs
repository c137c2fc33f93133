//! A folder of generated files and symlinks, which is named by what it holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::digest::Digest;
use crate::base::fs::{self, Fs, Kind};
use crate::base::limits;
use crate::home::catalog::walk::FolderWalk;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum TreeLeaf {
    File(String),
    Symlink(PathBuf),
    /// A file of the user's, for a harness that would not follow a symlink to it.
    Copy {
        source: PathBuf,
        bytes: Vec<u8>,
        is_executable: bool,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct FileTree {
    /// By `/`-separated path.
    pub leaves: BTreeMap<String, TreeLeaf>,
}

impl FileTree {
    pub(crate) fn of_files(files: Vec<(&str, String)>) -> Self {
        Self {
            leaves: files.into_iter().map(|(name, text)| (name.to_owned(), TreeLeaf::File(text))).collect(),
        }
    }

    pub(crate) fn add_file(&mut self, path: impl Into<String>, text: String) {
        self.leaves.insert(path.into(), TreeLeaf::File(text));
    }

    pub(crate) fn add_symlink(&mut self, path: impl Into<String>, target: &Path) {
        self.leaves.insert(path.into(), TreeLeaf::Symlink(target.to_owned()));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.leaves.is_empty()
    }

    /// Adds copies of the visible files under a folder. One that cannot be read stays a symlink.
    pub(crate) fn add_copies(&mut self, fs: &dyn Fs, prefix: &str, folder: &Path) {
        let mut walk = FolderWalk::new(fs, folder);
        let mut room = limits::COPIED_SKILL_BYTES;
        walk.enter("").ok();
        while let Some((path, kind)) = walk.next_entry() {
            let source = folder.join(&path);
            // A symlink may lead anywhere, and a copy would let the agent read there.
            let leaf = match (kind, (kind == Kind::File).then(|| fs.read(&source, room))) {
                (Kind::Dir, _) if walk.enter(&path).is_ok() => continue,
                (_, Some(Ok(file))) => {
                    room -= file.bytes.len() as u64;
                    TreeLeaf::Copy { source, bytes: file.bytes, is_executable: fs::is_executable(file.mode) }
                }
                _ => TreeLeaf::Symlink(source),
            };
            self.leaves.insert(format!("{prefix}/{path}"), leaf);
        }
    }

    pub(crate) fn folder_name(&self) -> String {
        let mut listing = Vec::new();
        for (path, leaf) in &self.leaves {
            let (mark, content) = match leaf {
                TreeLeaf::File(text) => ("\0", text.as_bytes()),
                TreeLeaf::Copy { bytes, is_executable, .. } => {
                    (if *is_executable { "/x\0" } else { "\0" }, &bytes[..])
                }
                TreeLeaf::Symlink(target) => ("/\0", target.as_os_str().as_encoded_bytes()),
            };
            for part in [path.as_bytes(), mark.as_bytes(), content, b"\0"] {
                listing.extend_from_slice(part);
            }
        }
        format!("{:.16}", Digest::of(listing))
    }
}
