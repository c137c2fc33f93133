//! Bringing `packs/NAME/` and its records in line with a pack, by the same table as the framework's files.

use std::collections::{BTreeMap, BTreeSet};

use super::sync;
use crate::base::fs;
use crate::base::path::RelPath;
use crate::base::record::Record;
use crate::home::entry::{Entry, File};
use crate::home::layout;
use crate::home::manifest::InstalledFile;
use crate::home::pack_address::PackAddress;
use crate::home::packs;
use crate::home::packs::receipt::{PackManifest, Receipt};
use crate::home::plan::{Plan, Reason};
use crate::sources::pack::{Pack, Wanted};
use crate::{Code, Result};

/// The folder keeps itself out of git, because a home's own `.gitignore` may be older than packs.
const IGNORE_ALL: &str = "# `mosaic pack install` puts these back in a clone.\n*\n";

/// A damaged record counts as none: every file that differs is then saved, and trust is asked for again.
pub(crate) fn unless_damaged<T>(record: Result<Option<T>>) -> Result<Option<T>> {
    record.or_else(|error| if error.code == Code::StateDamaged { Ok(None) } else { Err(error) })
}

pub(crate) fn install_pack(
    plan: &mut Plan,
    name: &str,
    files: &BTreeMap<RelPath, File>,
    receipt: &Receipt,
) -> Result<()> {
    sync_folder(plan, name, files)?;
    let records = files
        .iter()
        .map(|(path, file)| (path.clone(), InstalledFile { digest: file.digest(), mode: file.mode }));
    let manifest = PackManifest { files: records.collect() };
    plan.set(&PackManifest::path(name)?, Entry::File(File::new(manifest.encode()?, fs::PRIVATE_FILE)))?;
    write_receipt(plan, name, receipt)?;
    plan.set(&ignore_file()?, Entry::File(File::new(IGNORE_ALL.as_bytes(), fs::PUBLIC_FILE)))
}

pub(crate) fn write_receipt(plan: &mut Plan, name: &str, receipt: &Receipt) -> Result<()> {
    plan.set(&Receipt::path(name)?, Entry::File(File::new(receipt.encode()?, fs::PRIVATE_FILE)))
}

pub(crate) fn remove_pack(plan: &mut Plan, name: &str) -> Result<()> {
    sync_folder(plan, name, &BTreeMap::new())?;
    plan.set(&PackManifest::path(name)?, Entry::Absent)?;
    plan.set(&Receipt::path(name)?, Entry::Absent)?;
    let records = RelPath::new(layout::PACK_RECORDS)?;
    plan.remove_if_empty(&records)?;
    if plan.kind(&records)?.is_none() {
        plan.set(&ignore_file()?, Entry::Absent)?;
        plan.remove_if_empty(&RelPath::new(layout::PACKS)?)?;
    }
    Ok(())
}

/// Plans the removal of every installed pack. The settings and the lock stay, so `pack install` brings them back.
pub(crate) fn remove_packs(plan: &mut Plan) -> Result<()> {
    Receipt::names(plan.home.store)?.iter().try_for_each(|name| remove_pack(plan, name))
}

/// Plans each installed built-in pack as this Mosaic has it. One that it lacks stays as it is, and `doctor` says so.
pub(super) fn renew_builtin_packs(plan: &mut Plan) -> Result<()> {
    let store = plan.home.store;
    for declared in packs::installed(store.fs, store.root()) {
        if matches!(declared.source, PackAddress::Builtin(_))
            && let Ok(Some(earlier)) = Receipt::read(store, &declared.name)
            && earlier.resolution.answers(&declared)
            && let Ok(pack) = Pack::fetch(store, &declared, Wanted::Latest { locked: None })
        {
            install_pack(plan, &declared.name, &pack.content.files, &pack.receipt(Some(&earlier)))?;
        }
    }
    Ok(())
}

fn ignore_file() -> Result<RelPath> {
    RelPath::new(layout::PACKS)?.join(layout::GIT_IGNORE)
}

/// All that is in a pack's folder is delivered as the pack's, so a file that it never had is saved and removed too.
fn sync_folder(plan: &mut Plan, name: &str, files: &BTreeMap<RelPath, File>) -> Result<()> {
    let top = RelPath::new(packs::folder_of(name))?;
    let last = unless_damaged(PackManifest::read(plan.home.store, name))?.unwrap_or_default();
    let in_home = |path: &RelPath| top.join(path.as_str());
    let last: BTreeMap<_, _> =
        last.files.iter().map(|(path, file)| Ok((in_home(path)?, file))).collect::<Result<_>>()?;
    let files: BTreeMap<_, _> =
        files.iter().map(|(path, file)| Ok((in_home(path)?, file))).collect::<Result<_>>()?;
    let folders: BTreeSet<_> = files.keys().flat_map(RelPath::ancestors).collect();

    let mut pending = vec![top];
    let mut seen_folders = Vec::new();
    while let Some(path) = pending.pop() {
        match plan.kind(&path)? {
            None => {}
            Some(fs::Kind::Dir) => {
                for (name, _) in plan.names_in(Some(&path))?.iter() {
                    pending
                        .push(path.join(name).map_err(|error| error.at(path.under(plan.home.store.root())))?);
                }
                seen_folders.push(path);
            }
            Some(_) if files.contains_key(&path) => {}
            Some(_) if last.contains_key(&path) => {
                sync::sync_file(plan, &path, last.get(&path).copied(), None)?
            }
            Some(_) if path.as_str().split('/').any(packs::is_litter) => plan.set(&path, Entry::Absent)?,
            Some(_) => plan.set_aside(&path, Reason::Foreign)?,
        }
    }
    for folder in seen_folders.iter().rev().filter(|folder| !folders.contains(*folder)) {
        plan.remove_if_empty(folder)?;
    }
    files.iter().try_for_each(|(path, file)| sync::sync_file(plan, path, last.get(path).copied(), Some(file)))
}
