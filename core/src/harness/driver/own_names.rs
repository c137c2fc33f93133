//! The skills, commands and subagents that a harness finds by itself, so that Mosaic adds no second of a name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::fs::{Fs, Kind};
use crate::base::text;
use crate::base::text::front_matter::FrontMatter;
use crate::home::catalog::walk::{FolderWalk, LINK_NAME};
use crate::home::catalog::{AssetKind, SKILL_FILE};

/// A folder in which a harness looks for the user's own assets of one kind.
pub(crate) struct OwnFolder {
    pub kind: AssetKind,
    pub path: PathBuf,
    /// What the name of each file ends in.
    pub suffix: &'static str,
    /// Whether it looks into subfolders.
    pub is_deep: bool,
}

impl OwnFolder {
    pub(crate) fn skills(path: PathBuf, is_deep: bool) -> Self {
        Self { kind: AssetKind::Skill, path, suffix: SKILL_FILE, is_deep }
    }

    pub(crate) fn files(kind: AssetKind, path: PathBuf, suffix: &'static str) -> Self {
        Self { kind, path, suffix, is_deep: true }
    }

    /// Lists each name with its file. What cannot be read is left out, so Mosaic's own is delivered.
    pub(crate) fn names(&self, fs: &dyn Fs) -> BTreeMap<String, PathBuf> {
        let mut names = BTreeMap::new();
        let mut walk = FolderWalk::new(fs, &self.path);
        walk.enter("").ok();
        while let Some((path, kind)) = walk.next_entry() {
            let may_be_folder = kind != Kind::File;
            let found = match self.kind {
                AssetKind::Skill if may_be_folder => named(fs, self.path.join(&path).join(SKILL_FILE), &path),
                AssetKind::Subagent => {
                    path.strip_suffix(self.suffix).and_then(|stem| named(fs, self.path.join(&path), stem))
                }
                AssetKind::Command => {
                    path.strip_suffix(self.suffix).map(|stem| (stem.replace('/', ":"), self.path.join(&path)))
                }
                _ => None,
            };
            if found.is_none() && may_be_folder && self.is_deep && path != LINK_NAME {
                walk.enter(&path).ok();
            }
            names.extend(found);
        }
        names
    }
}

fn named(fs: &dyn Fs, file: PathBuf, path: &str) -> Option<(String, PathBuf)> {
    let text = text::read(fs, &file).ok()??;
    let name = FrontMatter::of(&text, Path::new("")).ok().and_then(|front| front.line("name"));
    Some((name.unwrap_or_else(|| path.rsplit('/').next().unwrap_or(path).to_owned()), file))
}
