//! Files that several of a harness's config folders share through symlinks. Each is planned under one name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::record::{Linked, Placed};
use crate::Result;
use crate::base::fs::{self, Fs};
use crate::harness::driver::routes::{LinkContent, LinkItem};

/// Gives each file that is wanted or recorded one name, and joins what was asked of its other names.
pub(super) fn unite(fs: &dyn Fs, items: &mut Vec<LinkItem>, last: &mut Linked) -> Result<()> {
    let wanted = items.iter().map(|item| (&item.path, matches!(item.content, LinkContent::Symlink(_))));
    let recorded = last.placed.iter().map(|(path, placed)| (path, *placed == Placed::Symlink));
    let mut places = BTreeMap::new();
    let mut names = BTreeMap::<PathBuf, (PathBuf, bool)>::new();
    for (path, is_symlink) in wanted.chain(recorded) {
        let unfollowed = in_real_folder(fs, path)?;
        let place = if is_symlink { unfollowed.clone() } else { fs::resolve(fs, path)? };
        // Taking a file back has to reach the file itself, and leave the user's link to it.
        let is_direct = place == unfollowed;
        if names.get(&place).is_none_or(|(_, was_direct)| is_direct && !was_direct) {
            names.insert(place.clone(), (path.clone(), is_direct));
        }
        places.insert(path.clone(), place);
    }
    let name_of = |path: &Path| names[&places[path]].0.clone();

    for item in std::mem::take(items) {
        let path = name_of(&item.path);
        match (items.iter_mut().find(|first| first.path == path), item.content) {
            (None, content) => items.push(LinkItem { path, content }),
            (
                Some(LinkItem { content: LinkContent::Entries(entries), .. }),
                LinkContent::Entries(mut more),
            ) => {
                more.retain(|new| entries.iter().all(|entry| entry.key != new.key));
                entries.append(&mut more);
            }
            (Some(_), _) => {}
        }
    }
    for (path, placed) in std::mem::take(&mut last.placed) {
        last.placed.entry(name_of(&path)).and_modify(|first| first.include(&placed)).or_insert(placed);
    }
    Ok(())
}

fn in_real_folder(fs: &dyn Fs, path: &Path) -> Result<PathBuf> {
    Ok(fs::resolve(fs, path.parent().unwrap_or(path))?.join(path.file_name().unwrap_or_default()))
}
