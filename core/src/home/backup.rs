//! Names for the bytes that Mosaic saves before replacing them. A name that is taken is never used.

use std::path::Path;

use crate::Result;
use crate::base::fs::{self, Fs, Kind};
use crate::base::path::RelPath;
use crate::home::layout;

/// The first of `name(1)`, `name(2)`, … that `is_free` accepts.
fn first_free(name: impl Fn(u32) -> String, is_free: impl Fn(&str) -> Result<bool>) -> Result<RelPath> {
    let mut attempt = 1;
    while !is_free(&name(attempt))? {
        attempt += 1;
    }
    RelPath::new(name(attempt))
}

fn numbered(name: &str, attempt: u32) -> String {
    if attempt == 1 { name.to_owned() } else { format!("{name}-{attempt}") }
}

fn first_absent(fs: &dyn Fs, home: &Path, name: impl Fn(u32) -> String) -> Result<RelPath> {
    first_free(name, |name| Ok(!fs::exists(fs, &home.join(name))?))
}

/// The next folder for saved files, `saved/<number>`, numbered above every folder that is there.
pub(crate) fn next_folder(fs: &dyn Fs, home: &Path) -> Result<RelPath> {
    // The listing gives the exact spelling: where letter case is ignored, this name also finds a user's
    // `Saved`.
    let listing = fs::list_if_present(fs, home)?;
    let can_be_folder = |name: &str| {
        Ok(listing.contains(&(name.to_owned(), Kind::Dir)) || !fs::exists(fs, &home.join(name))?)
    };
    let parent = first_free(|attempt| numbered(layout::SAVED, attempt), can_be_folder)?;
    let entries = fs::list_if_present(fs, &parent.under(home))?;
    let last = entries.iter().filter_map(|(name, _)| name.parse::<u32>().ok()).max().unwrap_or(0);
    first_absent(fs, home, |attempt| format!("{parent}/{}", u64::from(last) + u64::from(attempt)))
}

/// The folder for a migration's saved files, `.backup-v<version>`.
pub(crate) fn migration_folder(fs: &dyn Fs, home: &Path, version: u32) -> Result<RelPath> {
    first_absent(fs, home, |attempt| numbered(&format!("{}{version}", layout::BACKUP_PREFIX), attempt))
}

/// The name that a migration saves a top-level framework file under, `<name>.pre-constitution.bak`.
pub(crate) fn root_backup(fs: &dyn Fs, home: &Path, name: &RelPath) -> Result<RelPath> {
    first_absent(fs, home, |attempt| format!("{name}{}.bak", numbered(layout::ROOT_BACKUP_INFIX, attempt)))
}
