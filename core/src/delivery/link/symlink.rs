//! Symlinks from a config folder into the home. They are relative, so that they are the same on every machine.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::base::fs::{self, Fs, Kind};
use crate::home::entry::Entry;

/// Returns the link that should stand at `path` to lead to `target`. One that does so already is `found` itself.
pub(super) fn wanted(fs: &dyn Fs, path: &Path, found: &Entry, target: &Path) -> Result<Entry> {
    let folder = path.parent().unwrap_or(path);
    if let Entry::Symlink { target: present } = found {
        let next_hop = fs::kind_of(fs, &folder.join(present)).ok().flatten();
        // Every launch asks, so the usual case is settled without following each folder on the way.
        let is_usual = *present == relative(folder, target) && next_hop.is_some();
        // A dotfiles manager may have put a link of its own in front of Mosaic's.
        let may_stay = present.is_relative() || next_hop == Some(Kind::Symlink);
        if is_usual || (may_stay && fs::resolve(fs, path).ok() == Some(fs::resolve(fs, target)?)) {
            return Ok(found.clone());
        }
    }
    // The system takes `..` from where a folder really is, which for a stowed one is inside the dotfiles.
    // The target may be a symlink that moves on, so only its folder is resolved.
    let real_target =
        fs::resolve(fs, &target.with_file_name(""))?.join(target.file_name().unwrap_or_default());
    Ok(Entry::Symlink { target: relative(&fs::resolve(fs, folder)?, &real_target) })
}

fn relative(folder: &Path, target: &Path) -> PathBuf {
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| std::path::Component::ParentDir);
    up.chain(target.components().skip(shared)).collect()
}
