//! Compares a rescue with the files as they are now, and puts its copies back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::vault::{RescueRecord, RescueSummary, SavedFile, SavedKind, Vault, read_content};
use super::work::{Content, SavingDeadline, UnsavedWork, obstacle};
use crate::base::digest::Digest;
use crate::base::fs::{self, Fs, Kind};
use crate::base::host::NoHost;
use crate::home::store::Store;
use crate::{Code, Error, Result};

/// How what is at a file's path compares with its copy. In a restore's reply, this is from before the restore.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FileState {
    Missing,
    Different,
    Same,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RescuedFile {
    /// It counts from the rescue's folder.
    pub path: PathBuf,
    pub kind: SavedKind,
    #[cfg_attr(feature = "typescript", ts(type = "number"))]
    pub bytes: u64,
    /// Whether this is a version that only git's index had.
    pub staged: bool,
    pub state: FileState,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RescueReport {
    pub rescue: RescueSummary,
    pub files: Vec<RescuedFile>,
    /// The rescue that holds what a restore replaced.
    pub replaced_in: Option<u32>,
}

fn state_of(fs: &dyn Fs, folder: &Path, file: &SavedFile) -> Result<FileState> {
    let path = folder.join(&file.path);
    let Some(found) = obstacle(fs, folder, &path)? else { return Ok(FileState::Missing) };
    let is_same = match fs.stat(&found)?.filter(|_| found == path) {
        Some(stat) if stat.kind == Kind::Dir => file.kind == SavedKind::Folder,
        Some(stat) if stat.kind == Kind::Symlink || (stat.kind == Kind::File && stat.len == file.bytes) => {
            let (kind, mode, bytes) = read_content(fs, &path, &Content::Disk(stat))?;
            (kind, mode, Digest::of(bytes)) == (file.kind, file.mode, file.digest)
        }
        _ => false,
    };
    Ok(if is_same { FileState::Same } else { FileState::Different })
}

fn report(fs: &dyn Fs, id: u32, record: &RescueRecord, files: &[&SavedFile]) -> Result<RescueReport> {
    let describe = |file: &&SavedFile| {
        let state = state_of(fs, &record.folder, file)?;
        Ok(RescuedFile {
            path: file.path.clone(),
            kind: file.kind,
            bytes: file.bytes,
            staged: file.staged,
            state,
        })
    };
    Ok(RescueReport {
        rescue: record.summary(id),
        files: files.iter().map(describe).collect::<Result<_>>()?,
        replaced_in: None,
    })
}

pub(crate) fn compare(fs: &dyn Fs, id: u32, record: &RescueRecord) -> Result<RescueReport> {
    report(fs, id, record, &record.files.iter().collect::<Vec<_>>())
}

/// Picks one version of each file at or below `paths`, which count from the working folder or else from the rescue's.
fn choose<'r>(
    store: &Store,
    id: u32,
    record: &'r RescueRecord,
    paths: &[PathBuf],
    staged: bool,
) -> Result<Vec<&'r SavedFile>> {
    let holds = |start: &PathBuf, file: &SavedFile| record.folder.join(&file.path).starts_with(start);
    let mut starts = Vec::new();
    for path in paths {
        let typed = store.context.absolute(path);
        // A link that is being restored must not be followed.
        let real = match typed.parent().zip(typed.file_name()) {
            Some((parent, name)) => fs::resolve(store.fs, parent)?.join(name),
            None => fs::resolve(store.fs, &typed)?,
        };
        let mut readings = [real, fs::resolve(store.fs, &typed)?, record.folder.join(path)].into_iter();
        starts.push(readings.find(|start| record.files.iter().any(|file| holds(start, file))).ok_or_else(
            || {
                Error::new(Code::NotFound, format!("rescue {id} has no such file"))
                    .at(path)
                    .hint(format!("see `mosaic rescue show {id}`"))
            },
        )?);
    }
    let mut chosen = BTreeMap::new();
    for file in
        record.files.iter().filter(|file| starts.is_empty() || starts.iter().any(|start| holds(start, file)))
    {
        if file.staged == staged || !chosen.contains_key(&file.path) {
            chosen.insert(&file.path, file);
        }
    }
    // The index may have had a file where the work tree had a folder, or the reverse.
    let clashes = |file: &SavedFile, other: &SavedFile| other.staged == staged && file.staged != staged;
    let mut files: Vec<_> = chosen.values().copied().collect();
    for file in chosen.values() {
        for outer in file.path.ancestors().skip(1).filter_map(|folder| chosen.get(&folder.to_owned())) {
            let loser = if clashes(file, outer) { file } else { outer };
            files.retain(|kept| kept.path != loser.path);
        }
    }
    Ok(files)
}

/// Everything is checked, and what is in the way is saved, before any file is written.
pub(crate) fn restore(
    store: &Store,
    id: u32,
    record: &RescueRecord,
    paths: &[PathBuf],
    staged: bool,
    dry_run: bool,
) -> Result<RescueReport> {
    let fs = store.fs;
    let vault = Vault::of(store)?;
    let files = choose(store, id, record, paths, staged)?;
    let mut report = report(fs, id, record, &files)?;
    let mut replaced = UnsavedWork::default();
    replaced.roots.insert(record.folder.clone());
    let mut copies = Vec::new();
    for (file, _) in files.iter().zip(&report.files).filter(|(_, found)| found.state != FileState::Same) {
        copies.push((*file, vault.copy_of(id, file)?));
        if let Some(in_the_way) = obstacle(fs, &record.folder, &record.folder.join(&file.path))? {
            add_all(fs, in_the_way, &mut replaced)?;
        }
    }
    if dry_run {
        return Ok(report);
    }
    if !replaced.is_empty() {
        // No harness is waiting for this.
        let kept = vault.keep(
            &replaced,
            &format!("mosaic rescue restore {id}"),
            true,
            SavingDeadline::from_now(&NoHost),
        )?;
        vault.prune(&[id, kept.id]);
        report.replaced_in = Some(kept.id);
    }
    let written = copies.iter().map(|(file, bytes)| put_back(fs, &record.folder, file, bytes));
    fs.flush(&written.collect::<Result<Vec<_>>>()?.concat())?;
    Ok(report)
}

fn add_all(fs: &dyn Fs, path: PathBuf, work: &mut UnsavedWork) -> Result<()> {
    match fs.stat(&path)? {
        Some(stat) if stat.kind == Kind::Dir => {
            fs.list(&path)?.into_iter().try_for_each(|(name, _)| add_all(fs, path.join(name), work))
        }
        Some(stat) => work.add(path, false, Content::Disk(stat)),
        None if path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) => {
            Err(Error::new(Code::InvalidPath, "this name is not valid UTF-8").at(path).hint("move it away"))
        }
        None => Ok(()),
    }
}

/// Returns the paths to flush.
fn put_back(fs: &dyn Fs, folder: &Path, file: &SavedFile, bytes: &[u8]) -> Result<Vec<PathBuf>> {
    let path = folder.join(&file.path);
    if let Some(in_the_way) = obstacle(fs, folder, &path)? {
        fs::remove_all(fs, &in_the_way)?;
    }
    fs::create_dirs(fs, path.parent().unwrap_or(folder), fs::PUBLIC_DIR)?;
    match file.kind {
        SavedKind::File => fs.create_file(&path, bytes, file.mode)?,
        SavedKind::Link => fs.create_link(&path, String::from_utf8_lossy(bytes).as_ref().as_ref())?,
        SavedKind::Folder => fs.create_dir(&path, file.mode)?,
    }
    let parent = path.parent().map(Path::to_owned);
    Ok(parent.into_iter().chain((file.kind == SavedKind::File).then_some(path)).collect())
}
