//! How each declared pack stands: whether the settings, the lock and the installed files agree. It uses no network.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::holdings::installed_files;
use super::report::PackSummary;
use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::home::pack_address::PackAddress;
use crate::home::pack_settings::Declaration;
use crate::home::packs::lock::PackLock;
use crate::home::packs::receipt::{PackManifest, Receipt};
use crate::home::packs::{self, Locator};
use crate::home::store::Store;
use crate::sources::pack::{Pack, Wanted};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum PackState {
    /// It is installed as it is locked. Only `packUpdate` can tell whether its source has moved on.
    Current,
    /// It is not installed, so none of it holds.
    Missing,
    /// The lock does not record it as the settings declare it.
    Unlocked,
    /// What is installed is not what is locked, or not what this Mosaic has built in.
    Stale,
    /// A file in its folder was changed, added or removed.
    Edited,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PackStanding {
    pub pack: PackSummary,
    pub state: PackState,
    /// Whether the working folder is in its scope.
    pub holds_here: bool,
}

impl PackStanding {
    pub(crate) fn of(store: &Store, declared: &Declaration, lock: &PackLock) -> Self {
        let summary = PackSummary::of(declared);
        Self {
            pack: match Receipt::read(store, &declared.name) {
                Ok(Some(receipt)) => summary.with(&receipt, &installed_files(store, &declared.name)),
                _ => summary,
            },
            state: state_of(store, declared, lock).0,
            holds_here: Locator::new(store.fs, store.context).holds_here(declared),
        }
    }
}

/// For an edited pack, it also gives the first file that differs.
pub(crate) fn state_of(
    store: &Store,
    declared: &Declaration,
    lock: &PackLock,
) -> (PackState, Option<PathBuf>) {
    let name = &declared.name;
    let wanted = match declared.source {
        PackAddress::Builtin(_) => {
            Pack::fetch(store, declared, Wanted::Latest { locked: None }).ok().map(|pack| pack.resolution)
        }
        _ => lock.packs.get(name).filter(|locked| locked.answers(declared)).cloned(),
    };
    let top = store.path(&packs::folder_of(name));
    match (wanted, Receipt::read(store, name), PackManifest::read(store, name)) {
        _ if fs::kind_of(store.fs, &top) != Ok(Some(Kind::Dir)) => (PackState::Missing, None),
        (None, ..) => (PackState::Unlocked, None),
        (Some(wanted), Ok(Some(receipt)), Ok(Some(manifest))) if receipt.resolution == wanted => {
            let FirstEdit(edit) = store.recall(name, || FirstEdit(first_edit(store, top, manifest)));
            (if edit.is_some() { PackState::Edited } else { PackState::Current }, edit)
        }
        _ => (PackState::Stale, None),
    }
}

#[derive(Clone)]
struct FirstEdit(Option<PathBuf>);

fn first_edit(store: &Store, top: PathBuf, PackManifest { mut files }: PackManifest) -> Option<PathBuf> {
    let mut pending = vec![(String::new(), Kind::Dir)];
    while let Some((path, kind)) = pending.pop() {
        let place = top.join(&path);
        let is_intact =
            match kind {
                Kind::Dir => store.fs.list(&place).is_ok_and(|entries| {
                    let entries = entries.into_iter().filter(|(name, _)| !packs::is_litter(name));
                    pending.extend(entries.map(|(name, kind)| {
                        (format!("{path}/{name}").trim_start_matches('/').to_owned(), kind)
                    }));
                    true
                }),
                Kind::File => files.remove(path.as_str()).is_some_and(|record| {
                    store
                        .fs
                        .read(&place, limits::FILE_BYTES)
                        .is_ok_and(|found| record.has_same_text(&found.bytes))
                }),
                Kind::Symlink | Kind::Special => false,
            };
        if !is_intact {
            return Some(place);
        }
    }
    files.keys().next().map(|path| path.under(&top))
}
