//! Launch files. Each folder of them is named by its content, so launches share it and a warm one writes nothing.
//!
//! A session holds a lease on its folders for as long as it runs, and pruning takes only old folders with none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::fs;
use crate::base::host::Host;
use crate::home::layout::{self, LAUNCH_FILES};
use crate::home::store::Store;
use crate::{Code, Error, Result, harness};

const LOCK: &str = "lock";

/// A lease does not reach a process that a harness hands its session to, so age is asked for as well.
const KEEP_SECONDS: u64 = 7 * 24 * 60 * 60;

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
    host: &dyn Host,
) -> Result<()> {
    // Reading only after taking the lease means that what is found whole stays whole.
    let is_ready = |path: &Path, text: &str| -> Result<bool> {
        host.hold(path.ancestors().find(|folder| folder.parent() == Some(root)).unwrap_or(root))?;
        Ok(store.fs.read(path, text.len() as u64).is_ok_and(|file| file.bytes == text.as_bytes()))
    };
    if files.iter().try_fold(true, |all, (path, text)| Ok::<_, Error>(all && is_ready(path, text)?))? {
        log::debug!("launch files: all {} are in {} already", files.len(), root.display());
        return Ok(());
    }

    log::debug!("launch files: writing to {}", root.display());
    fs::create_dirs(store.fs, root, fs::PRIVATE_DIR)?;
    fs::allow_existing(store.fs.create_file(&root.join(LOCK), b"", fs::PRIVATE_FILE))?;
    let _lock = store.fs.lock(&root.join(LOCK), fs::LockMode::Exclusive, &|| {})?;
    for (path, text) in files {
        fs::create_dirs(store.fs, path.parent().unwrap_or(root), fs::PRIVATE_DIR)?;
        if !is_ready(path, text)? {
            write(store, path, text)?;
        }
        if !is_ready(path, text)? {
            let error =
                Error::new(Code::ChangedMeanwhile, "this launch file changed while it was being written");
            return Err(error.at(path).hint("try again"));
        }
    }
    prune(store, root, host);
    Ok(())
}

/// The write is atomic, for the sessions that are reading the file. There is no flush, since each launch checks the content.
fn write(store: &Store, path: &Path, text: &str) -> Result<()> {
    let draft = fs::draft_of(path);
    fs::remove_all(store.fs, &draft)?;
    store.fs.create_file(&draft, text.as_bytes(), fs::PRIVATE_FILE)?;
    store.fs.rename(&draft, path)
}

/// What cannot be pruned now is tried again by the next launch that writes, and is no reason to stop this one.
fn prune(store: &Store, root: &Path, host: &dyn Host) {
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
    if let Ok(cache) = harness::launch_cache(store.context) {
        fs::remove_all(store.fs, &cache)?;
        // This fails, as it should, if anything else is in Mosaic's cache folder.
        let _ = cache.parent().map(|folder| store.fs.remove_dir(folder));
    }
    Ok(())
}
