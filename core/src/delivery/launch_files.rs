//! Launch files. Each folder of them is named by its content, so launches share it and a warm one writes nothing.
//!
//! A session holds a lease on its folders for as long as it runs, and pruning takes only old folders with none.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::base::fs;
use crate::base::host::Host;
use crate::harness::Harness;
use crate::harness::driver::config_dir::ConfigDir;
use crate::home::layout::{self, LAUNCH_FILES};
use crate::home::store::Store;
use crate::{Code, Error, Result, harness};

const LOCK: &str = "lock";

/// A lease does not reach a process that a harness hands its session to, so age is asked for as well.
pub(crate) const KEEP_SECONDS: u64 = 7 * 24 * 60 * 60;

pub(crate) fn root(store: &Store) -> Result<PathBuf> {
    let state = store.fs.stat(&store.path(layout::STATE))?;
    if state.is_some_and(|state| state.mode & 0o200 == 0) {
        harness::launch_cache(store.context)
    } else {
        Ok(store.path(LAUNCH_FILES))
    }
}

pub(crate) fn provide(
    store: &Store,
    root: &Path,
    files: &BTreeMap<PathBuf, String>,
    symlinks: &BTreeMap<PathBuf, PathBuf>,
    host: &dyn Host,
) -> Result<()> {
    let files = files.iter().map(|(path, text)| (path.as_path(), LaunchContent::Text(text)));
    let wanted: Vec<_> = symlinks
        .iter()
        .map(|(path, target)| (path.as_path(), LaunchContent::Symlink(target)))
        .chain(files)
        .collect();
    let top_of = |path: &Path| Some(root.join(path.strip_prefix(root).ok()?.iter().next()?));
    let folders: BTreeSet<_> = wanted.iter().filter_map(|(path, _)| top_of(path)).collect();
    // Reading only after taking the leases means that what is found whole stays whole.
    let first_missing = || -> Result<Option<&Path>> {
        folders.iter().try_for_each(|folder| host.hold(folder))?;
        Ok(wanted.iter().find(|(path, content)| !content.is_at(store, path)).map(|(path, _)| *path))
    };
    if first_missing()?.is_none() {
        log::debug!("launch files: all {} are in {} already", wanted.len(), root.display());
        return Ok(());
    }
    log::debug!("launch files: writing to {}", root.display());
    fs::create_dirs(store.fs, root, fs::PRIVATE_DIR)?;
    fs::allow_existing(store.fs.create_file(&root.join(LOCK), b"", fs::PRIVATE_FILE))?;
    let _lock = store.fs.lock(&root.join(LOCK), fs::LockMode::Exclusive, &|| {})?;
    for (path, content) in wanted.iter().filter(|(path, content)| !content.is_at(store, path)) {
        fs::create_dirs(store.fs, path.parent().unwrap_or(root), fs::PRIVATE_DIR)?;
        write(store, path, content)?;
    }
    if let Some(path) = first_missing()? {
        let error = Error::new(Code::ChangedMeanwhile, "this launch file changed while it was being written");
        return Err(error.at(path).hint("try again"));
    }
    prune(store, root, host);
    remove_leftovers(store);
    Ok(())
}

enum LaunchContent<'a> {
    Text(&'a str),
    Symlink(&'a Path),
}

impl LaunchContent<'_> {
    fn is_at(&self, store: &Store, path: &Path) -> bool {
        match self {
            Self::Text(text) => {
                store.fs.read(path, text.len() as u64).is_ok_and(|file| file.bytes == text.as_bytes())
            }
            Self::Symlink(target) => {
                store.fs.read_link(path).is_ok_and(|found| found.as_os_str() == target.as_os_str())
            }
        }
    }
}

/// Removes what launches have left in a harness's own folder, once the launch files that it leads to are gone.
fn remove_leftovers(store: &Store) {
    for harness in Harness::supported() {
        let (Ok(driver), Ok(dir)) = (harness.driver(), harness.config_dir(store.context)) else { continue };
        for (folder, symlink) in
            driver.routes.launch_leftovers(&ConfigDir { fs: store.fs, context: store.context, dir })
        {
            if store.fs.read_link(&symlink).is_ok_and(|target| fs::exists(store.fs, &target) == Ok(false)) {
                let _ = fs::remove_all(store.fs, &folder);
            }
        }
    }
}

/// The write is atomic, for the sessions that are reading the file. There is no flush, since each launch checks the content.
fn write(store: &Store, path: &Path, content: &LaunchContent) -> Result<()> {
    let draft = fs::draft_of(path);
    fs::remove_all(store.fs, &draft)?;
    match content {
        LaunchContent::Text(text) => store.fs.create_file(&draft, text.as_bytes(), fs::PRIVATE_FILE)?,
        LaunchContent::Symlink(target) => store.fs.create_link(&draft, target)?,
    }
    store.fs.rename(&draft, path)
}

/// What cannot be pruned now is tried again by the next launch that writes, and is no reason to stop this one.
pub(crate) fn prune(store: &Store, root: &Path, host: &dyn Host) {
    let Some(oldest) = store.context.now.map(|now| now.saturating_sub(KEEP_SECONDS)) else { return };
    for (name, kind) in store.fs.list(root).unwrap_or_default() {
        let folder = root.join(name);
        let modified = store.fs.stat(&folder).ok().flatten().and_then(|stat| stat.modified);
        if kind == fs::Kind::Dir
            && modified.is_some_and(|modified| modified < oldest)
            && let Some(_claim) = host.claim(&folder)
        {
            let _ = fs::remove_all(store.fs, &folder);
        }
    }
}

pub(crate) fn remove_all(store: &Store) -> Result<()> {
    fs::remove_all(store.fs, &store.path(LAUNCH_FILES))?;
    fs::remove_all(store.fs, &store.path(layout::CACHE))?;
    if let Ok(cache) = harness::launch_cache(store.context) {
        fs::remove_all(store.fs, &cache)?;
        // This fails, as it should, if anything else is in Mosaic's cache folder.
        let _ = cache.parent().map(|folder| store.fs.remove_dir(folder));
    }
    remove_leftovers(store);
    Ok(())
}
