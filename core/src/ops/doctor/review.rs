//! Saved edits and migration backups, which wait until the user has looked at them and removed them.

use super::{files_under, overlays, read_text};
use crate::base::fs::{self, Kind};
use crate::checks::{Finding, FindingCode, Findings};
use crate::home::layout::{self, Role};
use crate::home::store::{Home, Store};

pub(crate) fn check(home: &Home, findings: &mut Findings) {
    let store = home.store;
    let entries = findings.read(fs::list_if_present(store.fs, store.root()));
    for (name, kind) in
        entries.iter().filter(|(name, _)| layout::role(name) == Role::Saved && !fs::is_junk(name))
    {
        if let Some((original, _)) = name.split_once(layout::ROOT_BACKUP_INFIX) {
            findings.push(awaiting(store, FindingCode::MigrationBackup, name, original));
        } else if *kind == Kind::Dir && name.starts_with(layout::BACKUP_PREFIX) {
            check_backup(store, name, findings);
        } else if *kind == Kind::Dir {
            for copy in files_under(store, name, findings) {
                if let [_, number, original] = copy.splitn(3, '/').collect::<Vec<_>>()[..]
                    && number.parse::<u32>().is_ok()
                {
                    findings.push(awaiting(store, FindingCode::SavedEdit, &copy, original));
                }
            }
        }
    }
}

/// Most of a backup is the earlier installer's own files, so only those with an overlay are listed one by
/// one.
fn check_backup(store: &Store, folder: &str, findings: &mut Findings) {
    let mut others = 0;
    for copy in files_under(store, folder, findings) {
        let original = &copy[folder.len() + 1..];
        match overlays::overlay_of(original) {
            Some(_) => findings.push(awaiting(store, FindingCode::MigrationBackup, &copy, original)),
            None => others += 1,
        }
    }
    if others > 0 {
        let message = format!("the migration kept {others} of the earlier installer's files here");
        let fix = format!("move any rules of your own to {}/, then delete this folder", layout::POLICY);
        findings.push(Finding::new(FindingCode::MigrationBackup, message, fix).at(store.path(folder)));
    }
}

fn awaiting(store: &Store, code: FindingCode, copy: &str, original: &str) -> Finding {
    let message = format!("your earlier {original} is kept here, and no agent reads it");
    let fix = format!("move what you still want to {}, then delete this copy", overlays::place_for(original));
    let finding = Finding::new(code, message, fix).at(store.path(copy));
    // A copy that is not text is not an error; it only has no diff.
    let read = |path: &str| read_text(store, &store.path(path)).ok().flatten().map(|file| file.text);
    match read(copy) {
        Some(kept) => finding.comparing(&read(original).unwrap_or_default(), &kept),
        None => finding,
    }
}
