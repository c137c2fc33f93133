//! Bringing the framework's files, and Mosaic's records of them, in line with a source.

use std::collections::{BTreeMap, BTreeSet};

use super::git_ignore;
use super::table::{SyncAction, decide};
use crate::Result;
use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::base::notice::{Notice, NoticeCode};
use crate::base::path::{self, RelPath};
use crate::base::record::Record;
use crate::home::entry::{Entry, File};
use crate::home::layout;
use crate::home::manifest::{InstalledFile, Manifest};
use crate::home::plan::{Plan, Reason};
use crate::home::source_id::SourceId;
use crate::sources::source::Source;

/// Plans the source's files, the seed and the records. `remembered` is what a plain `upgrade` will use next.
pub(crate) fn install(
    plan: &mut Plan,
    last: Option<&Manifest>,
    source: &Source,
    remembered: &SourceId,
) -> Result<()> {
    let records = source
        .files
        .iter()
        .map(|(path, file)| (path.clone(), InstalledFile { digest: file.digest(), mode: file.mode }));
    let mut manifest =
        Manifest::new(source.descriptor.version.clone(), &source.id, remembered, records.collect());
    manifest.overridden = source.overridden.clone();
    plan.shipped = source.files.keys().cloned().collect();
    sync_files(plan, last, &source.files, &manifest.folders())?;
    seed_tool_notes(plan, source)?;
    git_ignore::seed(plan, source)?;

    let resident = manifest.layers().map(|(path, record)| Ok((record.pristine_path()?, &source.files[path])));
    sync_pristine(plan, &resident.collect::<Result<_>>()?)?;
    if last != Some(&manifest) {
        let file = File::new(manifest.encode()?, fs::PRIVATE_FILE);
        plan.set(&RelPath::new(layout::MANIFEST)?, Entry::File(file))?;
    }
    if plan.home.is_pinned()? {
        plan.set(&RelPath::new(layout::PIN)?, Entry::Absent)?;
    }

    for name in &source.skipped {
        let message = format!("left out the source's {name}: a source cannot write to that path");
        plan.notify(Notice::new(NoticeCode::Skipped, message));
    }
    Ok(())
}

/// Plans the removal of every framework file and of the records. Edited files are saved.
pub(crate) fn remove_framework(plan: &mut Plan) -> Result<()> {
    sync_files(plan, Some(plan.home.installed()?), &BTreeMap::new(), &BTreeSet::new())?;
    sync_pristine(plan, &BTreeMap::new())?;
    plan.remove_if_empty(&RelPath::new(layout::PRISTINE)?)?;
    [layout::MANIFEST, layout::PIN]
        .into_iter()
        .try_for_each(|record| plan.set(&RelPath::new(record)?, Entry::Absent))
}

fn sync_files(
    plan: &mut Plan,
    last: Option<&Manifest>,
    shipped: &BTreeMap<RelPath, File>,
    folders: &BTreeSet<RelPath>,
) -> Result<()> {
    let record = |path: &RelPath| last.and_then(|manifest| manifest.files.get(path));
    let old_folders = last.map(Manifest::folders).unwrap_or_default();
    for folder in old_folders.union(folders) {
        let is_also_a_file = record(folder).is_some() || shipped.contains_key(folder);
        if plan.kind(folder)? == Some(Kind::Symlink) && !is_also_a_file {
            return Err(plan.symlinked_folder(folder));
        }
    }

    // Removals come first, so that a file can become a folder and a folder a file.
    for (path, last) in last.iter().flat_map(|manifest| &manifest.files) {
        if !shipped.contains_key(path) {
            sync_file(plan, path, Some(last), None)?;
        }
    }
    for folder in old_folders.iter().rev().filter(|folder| !folders.contains(*folder)) {
        plan.remove_if_empty(folder)?;
    }
    for folder in folders {
        if plan.kind(folder)? != Some(Kind::Dir) {
            check_letter_case(plan, folder)?;
            plan.set_aside(folder, Reason::InTheWay)?;
        }
    }
    let mut others = Vec::new();
    let mut present = Vec::new();
    for (path, file) in shipped {
        let is_present = !plan.transaction.changes.contains_key(path) && plan.kind(path)? == Some(Kind::File);
        if is_present { &mut present } else { &mut others }.push((path, file));
    }
    for ((path, file), mode) in present.iter().zip(modes_where_equal(plan, &present)) {
        match mode {
            Some(mode) => {
                sync_found(plan, path, record(path), Entry::File(file.with_mode(mode)), Some(file))?
            }
            None => others.push((path, file)),
        }
    }
    others.sort_unstable_by_key(|(path, _)| *path);
    others.into_iter().try_for_each(|(path, file)| sync_file(plan, path, record(path), Some(file)))
}

/// Gives the mode of each installed file that has just the shipped bytes. Most have, so the small ones are read as one batch.
fn modes_where_equal(plan: &Plan, files: &[(&RelPath, &File)]) -> Vec<Option<u32>> {
    let store = plan.home.store;
    let (paths, expected): (Vec<_>, Vec<_>) =
        files.iter().map(|(path, file)| (path.under(store.root()), file.bytes())).unzip();
    fs::read_each(store.fs, &paths, limits::LAYER_BYTES, |index, found| {
        (found.bytes == expected[index]).then_some(found.mode)
    })
}

/// Carries out what the table says for one path.
pub(crate) fn sync_file(
    plan: &mut Plan,
    path: &RelPath,
    last: Option<&InstalledFile>,
    shipped: Option<&File>,
) -> Result<()> {
    sync_found(plan, path, last, plan.node(path)?, shipped)
}

fn sync_found(
    plan: &mut Plan,
    path: &RelPath,
    last: Option<&InstalledFile>,
    found: Entry,
    shipped: Option<&File>,
) -> Result<()> {
    match decide(last, &found, shipped) {
        SyncAction::Leave => return Ok(()),
        SyncAction::Overwrite(reason) => plan.explain(path, reason),
        SyncAction::SaveFirst(reason) if matches!(found, Entry::Dir { .. }) => {
            plan.set_aside(path, reason)?;
            plan.explain(path, Reason::New);
        }
        SyncAction::SaveFirst(reason) => plan.save(path, &found, reason)?,
    }
    if found.is_absent() {
        check_letter_case(plan, path)?;
    }
    plan.replace(path, found, shipped.cloned().map_or(Entry::Absent, Entry::File))
}

/// Where the file system ignores case, a path that no listing shows may still be taken by a user's file.
fn check_letter_case(plan: &Plan, path: &RelPath) -> Result<()> {
    let store = plan.home.store;
    let parent = path.parent();
    let siblings = plan.names_in(parent.as_ref())?;
    if siblings.is_empty() || plan.transaction.changes.contains_key(path) || plan.kind(path)?.is_some() {
        return Ok(());
    }
    if fs::exists(store.fs, &path.under(store.root()))? {
        let name = path.name().to_lowercase();
        for (twin, _) in siblings.iter().filter(|(sibling, _)| sibling.to_lowercase() == name) {
            let twin =
                parent.as_ref().map_or_else(|| RelPath::new(twin.as_str()), |parent| parent.join(twin))?;
            if plan.kind(&twin)?.is_some() {
                return Err(path::collision(twin.as_str(), path.as_str()).at(twin.under(store.root())));
            }
        }
    }
    Ok(())
}

fn seed_tool_notes(plan: &mut Plan, source: &Source) -> Result<()> {
    let path = RelPath::new(layout::TOOLS)?;
    if let (Some(seed), None) = (&source.tools_seed, plan.kind(&path)?) {
        check_letter_case(plan, &path)?;
        plan.set(&path, Entry::File(seed.clone()))?;
        plan.explain(&path, Reason::Seeded);
    }
    Ok(())
}

fn sync_pristine(plan: &mut Plan, copies: &BTreeMap<RelPath, &File>) -> Result<()> {
    let folder = RelPath::new(layout::PRISTINE)?;
    for (name, kind) in plan.names_in(Some(&folder))?.iter() {
        if let (Ok(path), Kind::File) = (folder.join(name), kind)
            && !copies.contains_key(&path)
        {
            plan.set(&path, Entry::Absent)?;
        }
    }
    copies.iter().try_for_each(|(path, file)| plan.set(path, Entry::File(file.with_mode(fs::PRIVATE_FILE))))
}
