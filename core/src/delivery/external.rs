//! The one way to change a file outside the home.
//!
//! Such files lie on any file system and belong to other programs, so they are in no transaction. Each is
//! replaced atomically, and only while it is still what the plan saw.

use std::path::{Path, PathBuf};

use crate::base::fs::{self, Fs, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::text::Document;
use crate::base::{diff, limits};
use crate::home::backup;
use crate::home::entry::{Entry, File};
use crate::home::plan::StepKind;
use crate::home::store::Store;
use crate::{Code, Error, Result};

pub(crate) struct FileChange {
    pub path: PathBuf,
    pub before: Entry,
    pub after: Entry,
    /// The mode of any folder that has to be made on the way.
    pub folder_mode: u32,
}

/// Reads the file that a path leads to. Users often link their files into a dotfiles repository.
pub(crate) fn read(fs: &dyn Fs, path: &Path, limit: u64) -> Result<Entry> {
    let found = fs::read_if_present(fs, path, limit)?;
    Ok(found.map_or(Entry::Absent, |file| Entry::File(File::new(file.bytes, file.mode))))
}

/// Reads what stands at the path itself, which may be a symlink.
pub(crate) fn read_unfollowed(fs: &dyn Fs, path: &Path) -> Result<Entry> {
    match fs::kind_of(fs, path)? {
        Some(Kind::Symlink) => Ok(Entry::Symlink { target: fs.read_link(path)? }),
        _ => read(fs, path, limits::FILE_BYTES),
    }
}

impl FileChange {
    pub(crate) fn is_needed(&self) -> bool {
        self.before != self.after
    }

    pub(crate) fn kind(&self) -> Option<StepKind> {
        StepKind::between(!self.before.is_absent(), !self.after.is_absent())
    }

    pub(crate) fn diff(&self) -> String {
        let shown = |entry: &Entry| match entry {
            Entry::File(file) => Document::decode_lossy(file.bytes()).into_text(),
            Entry::Symlink { target } => format!("(a link to {})\n", target.display()),
            Entry::Absent | Entry::Dir { .. } => String::new(),
        };
        diff::masked(&shown(&self.before), &shown(&self.after), &self.path)
    }

    pub(crate) fn apply(&self, fs: &dyn Fs) -> Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        if !self.after.is_absent() {
            fs::create_dirs(fs, folder, self.folder_mode)?;
        }
        let check = || self.check_unchanged(fs);
        match &self.after {
            Entry::File(file) if matches!(self.before, Entry::Symlink { .. }) => {
                check()?;
                let draft = fs::draft_of(&self.path);
                fs::remove_all(fs, &draft)?;
                fs::replace(fs, &draft, file.bytes(), file.mode)?;
                fs.rename(&draft, &self.path)?;
            }
            Entry::File(file) => return fs::replace_after(fs, &self.path, file.bytes(), file.mode, &check),
            Entry::Absent => check().and_then(|()| fs.remove_file(&self.path))?,
            Entry::Dir { mode } => fs.create_dir(&self.path, *mode)?,
            Entry::Symlink { target } => {
                check()?;
                let draft = fs::draft_of(&self.path);
                fs::remove_all(fs, &draft)?;
                fs.create_link(&draft, target)?;
                fs.rename(&draft, &self.path)?;
            }
        }
        fs.flush(&[folder.to_owned()])
    }

    /// Harnesses and editors know nothing of Mosaic's lock.
    fn check_unchanged(&self, fs: &dyn Fs) -> Result<()> {
        let found = match self.before {
            Entry::File(_) => read(fs, &self.path, limits::FILE_BYTES)?,
            _ => read_unfollowed(fs, &self.path)?,
        };
        // Two paths of one plan may lead to the same file, which the first change has then written.
        if found == self.before || found == self.after {
            return Ok(());
        }
        let error =
            Error::new(Code::ChangedMeanwhile, "this file changed while Mosaic was about to write it");
        Err(error.at(&self.path).hint("try again"))
    }

    /// Saves the file as it was under `saved/<number>/<group>/`, and tells the user. The caller holds the home's lock.
    pub(crate) fn save_before(&self, store: &Store, group: &str) -> Result<()> {
        let Some(file) = self.before.file() else { return Ok(()) };
        let folder = backup::next_folder(store.fs, store.root())?.under(store.root()).join(group);
        let copy = folder.join(self.path.file_name().unwrap_or_default());
        let created = fs::create_dirs(store.fs, &folder, fs::PRIVATE_DIR)?;
        fs::replace(store.fs, &copy, file.bytes(), fs::PRIVATE_FILE)?;
        let parents: Vec<_> = created.iter().filter_map(|folder| Some(folder.parent()?.to_owned())).collect();
        store.fs.flush(&parents)?;
        let [edited, saved] = [&self.path, &copy].map(|path| store.context.display(path));
        let message =
            format!("{edited} holds text that Mosaic has no record of writing, so it is saved as {saved}");
        store.notify(Notice::new(NoticeCode::Saved, message).at(copy));
        Ok(())
    }
}
