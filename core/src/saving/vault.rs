//! Where rescues are kept: a numbered folder for each, with a copy of each content under its digest, and a record.
//!
//! Creating the folder claims its number. The record is renamed into place once the copies are durable, so a folder
//! without one was interrupted, and its call did not run.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::work::{Content, MAX_BYTES, SavingDeadline, UnsavedWork};
use crate::base::digest::Digest;
use crate::base::fs::{self, Fs, Kind, PRIVATE_DIR, PRIVATE_FILE};
use crate::base::record::Record;
use crate::home::store::Store;
use crate::{Code, Error, Result};

const RECORD: &str = "rescue.json";
const DAY: u64 = 24 * 60 * 60;
const MAX_AGE: u64 = 30 * DAY;
const MAX_RESCUES: usize = 500;
const MAX_TOTAL_BYTES: u64 = 1024 * 1024 * 1024;
const GIT_LINK_MODE: u32 = 0o120000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum SavedKind {
    File,
    /// Its content is its target.
    Link,
    /// It was empty.
    Folder,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedFile {
    /// It counts from the rescue's folder.
    pub path: PathBuf,
    pub kind: SavedKind,
    pub mode: u32,
    pub bytes: u64,
    pub digest: Digest,
    pub staged: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RescueRecord {
    time: Option<u64>,
    command: String,
    pub(super) folder: PathBuf,
    stash: Option<String>,
    by_restore: bool,
    pub(super) files: Vec<SavedFile>,
}

impl Record for RescueRecord {
    const FORMAT: u32 = 1;

    fn validate(&self) -> Result<()> {
        let stays_inside = |file: &SavedFile| {
            file.path.file_name().is_some()
                && file.path.components().all(|part| matches!(part, Component::Normal(_)))
        };
        match self.folder.has_root()
            && self.files.iter().all(|file| stays_inside(file) && fs::is_ordinary_mode(file.mode))
        {
            true => Ok(()),
            false => {
                Err(Error::new(Code::InvalidPath, "a file's path or mode is not one that Mosaic writes"))
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RescueSummary {
    pub id: u32,
    /// Seconds since the Unix epoch.
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    pub time: Option<u64>,
    /// The call that was about to run, with secrets masked.
    pub command: String,
    /// The files' paths count from here.
    pub folder: PathBuf,
    /// The commit of the stash that the files are from.
    pub stash: Option<String>,
    /// Whether these are the files that a restore replaced.
    pub by_restore: bool,
    pub file_count: usize,
    #[cfg_attr(feature = "typescript", ts(type = "number"))]
    pub bytes: u64,
}

impl RescueRecord {
    pub(super) fn summary(&self, id: u32) -> RescueSummary {
        let Self { time, command, folder, stash, by_restore, files } = self;
        RescueSummary {
            id,
            time: *time,
            command: command.clone(),
            folder: folder.clone(),
            stash: stash.clone(),
            by_restore: *by_restore,
            file_count: files.len(),
            bytes: files.iter().map(|file| file.bytes).sum(),
        }
    }
}

/// Returns what a copy of `content` holds, with its kind and its mode.
pub(super) fn read_content(fs: &dyn Fs, path: &Path, content: &Content) -> Result<(SavedKind, u32, Vec<u8>)> {
    Ok(match content {
        Content::Blob { bytes, mode: GIT_LINK_MODE } => (SavedKind::Link, 0o777, bytes.clone()),
        Content::Blob { bytes, mode } => (SavedKind::File, mode & 0o777, bytes.clone()),
        Content::Disk(stat) if stat.kind == Kind::Dir => (SavedKind::Folder, stat.mode, Vec::new()),
        Content::Disk(stat) if stat.kind == Kind::Symlink => {
            let not_text = || Error::new(Code::InvalidPath, "this link's target is not valid UTF-8").at(path);
            (SavedKind::Link, 0o777, fs.read_link(path)?.to_str().ok_or_else(not_text)?.into())
        }
        Content::Disk(_) => fs.read(path, MAX_BYTES).map(|file| (SavedKind::File, file.mode, file.bytes))?,
    })
}

pub(crate) struct Vault<'a> {
    fs: &'a dyn Fs,
    now: Option<u64>,
    folder: PathBuf,
}

impl<'a> Vault<'a> {
    pub(crate) fn of(store: &'a Store) -> Result<Self> {
        Ok(Self { fs: store.fs, now: store.context.now, folder: store.context.state_dir()?.join("rescue") })
    }

    /// Lists the numbers that are taken, the newest first.
    fn ids(&self) -> Result<Vec<u32>> {
        let names = fs::list_if_present(self.fs, &self.folder)?;
        let mut ids: Vec<u32> = names.iter().filter_map(|(name, _)| name.parse().ok()).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        Ok(ids)
    }

    fn path(&self, id: u32) -> PathBuf {
        self.folder.join(id.to_string())
    }

    pub(crate) fn load(&self, id: u32) -> Result<Option<RescueRecord>> {
        RescueRecord::load(self.fs, &self.path(id).join(RECORD)).map_err(|error| match error.code {
            Code::StateDamaged => error.hint("the copies are the other files in that folder"),
            _ => error,
        })
    }

    /// Lists each finished rescue, or why it cannot be read, the newest first.
    pub(crate) fn list(&self) -> Result<Vec<Result<RescueSummary>>> {
        let summary = |id| self.load(id).map(|record| Some(record?.summary(id))).transpose();
        Ok(self.ids()?.into_iter().filter_map(summary).collect())
    }

    pub(super) fn copy_of(&self, id: u32, file: &SavedFile) -> Result<Vec<u8>> {
        let path = self.path(id).join(file.digest.to_string());
        let bytes = self.fs.read(&path, MAX_BYTES)?.bytes;
        if Digest::of(&bytes) == file.digest {
            return Ok(bytes);
        }
        let message = format!("the copy of {} is damaged", file.path.display());
        Err(Error::new(Code::StateDamaged, message).at(path).hint("restore the other files by name"))
    }

    pub(super) fn keep(
        &self,
        work: &UnsavedWork,
        command: &str,
        by_restore: bool,
        deadline: SavingDeadline,
    ) -> Result<RescueSummary> {
        let mut record = RescueRecord {
            time: self.now,
            command: command.to_owned(),
            folder: work.folder(),
            stash: work.stash.clone(),
            by_restore,
            files: Vec::new(),
        };
        let mut copies = Vec::new();
        let mut digests = BTreeSet::new();
        for ((path, staged), content) in &work.files {
            deadline.remaining()?;
            let (kind, mode, bytes) = read_content(self.fs, path, content)?;
            let digest = Digest::of(&bytes);
            let path = path.strip_prefix(&record.folder).unwrap_or(path).to_owned();
            record.files.push(SavedFile {
                path,
                kind,
                mode,
                bytes: bytes.len() as u64,
                digest,
                staged: *staged,
            });
            copies.extend(digests.insert(digest).then_some((digest, bytes)));
        }
        record.validate()?;
        let newest = self.ids()?.first().copied().unwrap_or_default();
        if let Some(same) = self.repeated(newest, &record) {
            // The process that wrote it may have been killed before its last flush.
            self.fs.flush(&[self.path(newest), self.folder.clone()])?;
            return Ok(same);
        }
        let id = self.claim(newest)?;
        self.write(id, &record, &copies, deadline)
            .inspect_err(|_| drop(fs::remove_all(self.fs, &self.path(id))))?;
        Ok(record.summary(id))
    }

    /// An agent that repeats a command would otherwise push older work out with copies of the same files.
    fn repeated(&self, id: u32, record: &RescueRecord) -> Option<RescueSummary> {
        let last = self.load(id).ok()??;
        let is_same = last.folder == record.folder
            && last.files == record.files
            && last.by_restore == record.by_restore;
        (is_same && self.age(last.time) < DAY).then(|| last.summary(id))
    }

    fn age(&self, time: Option<u64>) -> u64 {
        self.now.zip(time).map_or(0, |(now, then)| now.saturating_sub(then))
    }

    fn claim(&self, newest: u32) -> Result<u32> {
        make_private(self.fs, &self.folder)?;
        let mut id = newest;
        loop {
            id = id.checked_add(1).ok_or_else(|| {
                Error::new(Code::TooLarge, "no number is left for a rescue").at(&self.folder)
            })?;
            match self.fs.create_dir(&self.path(id), PRIVATE_DIR) {
                Err(error) if error.code == Code::AlreadyExists => {}
                created => return created.map(|()| id),
            }
        }
    }

    fn write(
        &self,
        id: u32,
        record: &RescueRecord,
        copies: &[(Digest, Vec<u8>)],
        deadline: SavingDeadline,
    ) -> Result<()> {
        let folder = self.path(id);
        let draft = folder.join("draft");
        let mut written = vec![draft.clone()];
        for (digest, bytes) in copies {
            deadline.remaining()?;
            let path = folder.join(digest.to_string());
            self.fs.create_file(&path, bytes, PRIVATE_FILE)?;
            written.push(path);
        }
        self.fs.create_file(&draft, &record.encode()?, PRIVATE_FILE)?;
        self.fs.flush(&written)?;
        self.fs.rename(&draft, &folder.join(RECORD))?;
        self.fs.flush(&[folder, self.folder.clone()])?;
        deadline.remaining().map(drop)
    }

    /// Removes what is past the limits, apart from the rescues that are `kept`. A failure only leaves more behind.
    pub(super) fn prune(&self, kept: &[u32]) {
        let mut total = 0;
        for (position, id) in self.ids().unwrap_or_default().into_iter().enumerate() {
            let is_spent = match self.load(id) {
                Ok(Some(record)) => {
                    total += record.summary(id).bytes;
                    position >= MAX_RESCUES || total > MAX_TOTAL_BYTES || self.age(record.time) > MAX_AGE
                }
                // Another process may still be writing one without a record, and a damaged one may be of use.
                unread => {
                    let changed = self.fs.stat(&self.path(id)).ok().flatten().and_then(|stat| stat.modified);
                    self.age(changed) > if unread.is_ok() { DAY } else { MAX_AGE }
                }
            };
            if is_spent && !kept.contains(&id) {
                // The record goes first, so that no rescue is ever listed without its copies.
                let _ = self.fs.remove_file(&self.path(id).join(RECORD));
                let _ = fs::remove_all(self.fs, &self.path(id));
            }
        }
    }
}

/// Creates a folder in the state folder, which only the user can enter and which no repository around it takes in.
pub(crate) fn make_private(fs: &dyn Fs, folder: &Path) -> Result<()> {
    let created = fs::create_dirs(fs, folder, PRIVATE_DIR)?;
    let ignore = folder.join(".gitignore");
    // An interrupted write leaves it empty.
    if fs.stat(&ignore)?.is_some_and(|stat| stat.len == 0) {
        fs.remove_file(&ignore)?;
    }
    fs::allow_existing(fs.create_file(&ignore, b"*\n", PRIVATE_FILE))?;
    fs.flush(&created.iter().filter_map(|folder| folder.parent().map(Path::to_owned)).collect::<Vec<_>>())
}
