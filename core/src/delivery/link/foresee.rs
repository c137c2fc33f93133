//! What a plan would meet on this machine's mounts and permissions, found before anything is written.

use std::path::{Path, PathBuf};

use super::plan::LinkPlan;
use crate::base::fs::{self, Fs};
use crate::base::notice::{Notice, NoticeCode};
use crate::delivery::external::FileChange;
use crate::harness::Harness;
use crate::home::entry::Entry;
use crate::home::layout::{LINKS_RECORD, PROGRAM_FOLDER};
use crate::home::store::Store;
use crate::{Code, Error, Result};

impl LinkPlan {
    /// Fails where a write would.
    pub(super) fn foresee(&self, store: &Store) -> Result<()> {
        for (harness, change) in &self.changes {
            check_writable(store, &change.file.path, &landing(store.fs, &change.file)?)
                .map_err(|error| self.with_alternative(error, *harness))?;
        }
        let record = store.path(LINKS_RECORD);
        if self.is_empty() { Ok(()) } else { check_writable(store, &record, &record) }
    }

    fn with_alternative(&self, mut error: Error, harness: Harness) -> Error {
        let alternative = if !self.next.links.contains_key(&harness) {
            "; or take Mosaic's part out where the file comes from".to_owned()
        } else if harness.driver().is_ok_and(|driver| !driver.routes.launch_needs_link()) {
            format!("; or start with `mosaic {harness}`, which needs no link")
        } else {
            String::new()
        };
        error.hint = error.hint.map(|hint| hint + &alternative);
        error
    }

    /// Tells the user where a symlink takes new files into a repository other than the config folder's own.
    pub(super) fn notice_repositories(&mut self, store: &Store, harness: Harness, dir: &Path) -> Result<()> {
        let real_dir = fs::resolve(store.fs, dir)?;
        let own_repository = fs::repository_root(store.fs, &real_dir)?;
        for own in harness.driver()?.routes.own_paths().iter().map(|own| dir.join(own)) {
            let real = fs::resolve(store.fs, &own)?;
            if !fs::exists(store.fs, &own)?
                && let Some(root) = fs::repository_root(store.fs, &real)?
                && Some(root) != own_repository
            {
                let message = format!(
                    "{} lands in the git repository {}; to keep it out, add `/{}` to that repository's .gitignore",
                    store.context.display(&own),
                    store.context.display(root),
                    real.strip_prefix(root).unwrap_or(&real).display()
                );
                self.notices.push(Notice::new(NoticeCode::Review, message).at(own));
            }
        }
        Ok(())
    }
}

/// Fails where the hooks could not run the home's copy of the binary.
pub(super) fn check_runs_programs(store: &Store) -> Result<()> {
    let folder = store.path(PROGRAM_FOLDER);
    let real = fs::resolve(store.fs, &folder)?;
    if store.fs.access(nearest_existing(store.fs, &real)?).runs_programs {
        return Ok(());
    }
    let message = "this file system is mounted `noexec`, and a link's hooks run a copy of Mosaic from here";
    let hint = "make this folder a symlink to one where programs may run, or set MOSAIC_HOME to such a place";
    Err(Error::new(Code::PermissionDenied, message).at(folder).hint(hint))
}

/// A file is written through any symlink, while a removal or a new symlink takes the name itself.
fn landing(fs: &dyn Fs, change: &FileChange) -> Result<PathBuf> {
    let path = &change.path;
    match change.after {
        Entry::File(_) => fs::resolve(fs, path),
        _ => Ok(fs::resolve(fs, path.parent().unwrap_or(path))?.join(path.file_name().unwrap_or_default())),
    }
}

fn nearest_existing<'a>(fs: &dyn Fs, path: &'a Path) -> Result<&'a Path> {
    for ancestor in path.ancestors() {
        if fs::exists(fs, ancestor)? {
            return Ok(ancestor);
        }
    }
    Ok(path)
}

fn check_writable(store: &Store, path: &Path, landing: &Path) -> Result<()> {
    let folder = nearest_existing(store.fs, landing.parent().unwrap_or(landing))?;
    let shown = store.context.display(folder);
    let access = store.fs.access(folder);
    let (cause, hint) = if access.is_read_only {
        (
            format!("it is in {shown}, on a read-only file system"),
            "put a writable copy in its place, or mount that folder writable",
        )
    } else if !access.is_writable {
        (
            format!("it is in {shown}, which you may not write to"),
            "put a writable copy in its place, or make that folder writable",
        )
    } else if store.fs.access(landing).is_mount_point {
        (
            "it is mounted by itself, so it cannot be replaced atomically".to_owned(),
            "mount its folder instead of the file",
        )
    } else {
        return Ok(());
    };
    Err(Error::new(Code::PermissionDenied, format!("cannot change this file: {cause}")).at(path).hint(hint))
}
