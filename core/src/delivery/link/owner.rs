//! Whose a link is. Its hooks name a home, and that home's record says whether it still stands by the link.

use std::path::{Path, PathBuf};

use super::record::{LinksRecord, earlier_user_home};
use crate::base::{fs, text};
use crate::delivery::external::FileChange;
use crate::harness::Harness;
use crate::harness::driver::calls::home_named_in;
use crate::home::layout::{LINKS_RECORD, PROGRAM};
use crate::home::store::Store;
use crate::{Code, Error};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum LinkOwner {
    /// This home, or what it was before it was moved, cloned or restored.
    ThisHome,
    /// A home that is gone, or that never linked this folder.
    Nobody,
    OtherHome(PathBuf),
}

/// Reads the owner from a file as it is before a change. A file that holds no call of Mosaic names none.
pub(super) fn of(store: &Store, harness: Harness, file: &FileChange) -> Option<LinkOwner> {
    let named = store.context.absolute(home_named_in(&text::lossy(file.before.bytes()?))?.as_ref());
    let real = |path: &Path| fs::resolve(store.fs, path).unwrap_or_else(|_| path.to_owned());
    if real(&named) == real(store.root()) {
        return Some(LinkOwner::ThisHome);
    }
    let has = |path: &str| fs::exists(store.fs, &named.join(path)) == Ok(true);
    let stands_by_it = match LinksRecord::read_in(store, &named) {
        Ok(_) if !has(LINKS_RECORD) => has(PROGRAM),
        Ok(record) => {
            let mut placed = record.links.get(&harness).into_iter().flat_map(|linked| linked.placed.keys());
            placed.any(|path| real(path) == real(&file.path))
        }
        Err(_) => true,
    };
    let has_moved_here = |user_home: PathBuf| earlier_user_home(&user_home, &named, store.root()).is_some();
    Some(if stands_by_it {
        LinkOwner::OtherHome(named)
    } else if store.context.user_home().is_ok_and(has_moved_here) {
        LinkOwner::ThisHome
    } else {
        LinkOwner::Nobody
    })
}

/// Says that a harness's config folder is another home's.
pub(super) fn conflict(store: &Store, harness: Harness, dir: &Path, owner: &Path) -> Error {
    let message = format!("the link here belongs to another home, {}", store.context.display(owner));
    let hint = format!("to link it to this home instead, run `mosaic link {harness} --take-over`");
    Error::new(Code::AlreadyExists, message).at(dir).hint(hint)
}
