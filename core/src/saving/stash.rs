//! The files in a stash that is about to be dropped.

use std::collections::BTreeSet;

use super::git::{WorkTree, records};
use super::status::mode_of;
use super::work::{Content, SavingDeadline, UnsavedWork};
use crate::Result;
use crate::guard::discard::GitPlace;
use crate::home::store::Store;

/// Returns each stash's files, the newest stash first. With no `entry`, all of them go.
pub(super) fn dropped(
    store: &Store,
    place: &GitPlace,
    entry: Option<&str>,
    deadline: SavingDeadline,
) -> Result<Vec<UnsavedWork>> {
    let Some(tree) = WorkTree::open(store, place, deadline)? else { return Ok(Vec::new()) };
    let listed = match entry {
        Some(entry) => tree.attempt(&["rev-list", "--parents", "--no-walk", entry, "--"], &[], "")?,
        None => tree.attempt(&["rev-list", "--parents", "--walk-reflogs", "refs/stash", "--"], &[], "")?,
    };
    // Git cannot drop a stash that it cannot find.
    let listed = String::from_utf8_lossy(&listed.stdout);
    listed.lines().map(|line| files_of(&tree, &line.split(' ').collect::<Vec<_>>())).collect()
}

/// A stash is a commit of the work tree, whose parents are its base, the index, and perhaps the untracked files.
fn files_of(tree: &WorkTree, commits: &[&str]) -> Result<UnsavedWork> {
    let mut work = UnsavedWork::default();
    let [stash, base, index, untracked @ ..] = commits else { return Ok(work) };
    work.stash = Some((*stash).to_owned());
    work.roots.insert(tree.root.clone());
    let mut versions = written_by(tree, &[base, stash], false)?;
    let mut staged = written_by(tree, &[base, index], true)?;
    let working: BTreeSet<_> = versions.iter().map(|version| (&version.name, &version.id)).collect();
    staged.retain(|version| !working.contains(&(&version.name, &version.id)));
    versions.extend(staged);
    for commit in untracked {
        versions.extend(written_by(tree, &["--root", "--no-commit-id", commit], false)?);
    }
    let blobs = tree.blobs(&versions.iter().map(|version| version.id.as_str()).collect::<Vec<_>>())?;
    for (StashedFile { name, mode, is_staged, .. }, bytes) in versions.into_iter().zip(blobs) {
        work.add(tree.path(&name), is_staged, Content::Blob { bytes, mode })?;
    }
    Ok(work)
}

struct StashedFile {
    name: Vec<u8>,
    id: String,
    mode: u32,
    is_staged: bool,
}

fn written_by(tree: &WorkTree, commits: &[&str], is_staged: bool) -> Result<Vec<StashedFile>> {
    let command = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=all", "--diff-filter=d"];
    let output = tree.run(&[&command, commits].concat(), &[], "")?;
    let records: Vec<_> = records(&output).collect();
    let version = |[change, name]: &[&[u8]; 2]| {
        let [_, mode, _, id, _] = change.split(|byte| *byte == b' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(StashedFile {
            name: name.to_vec(),
            id: String::from_utf8_lossy(id).into_owned(),
            mode: mode_of(mode),
            is_staged,
        })
    };
    Ok(records.as_chunks().0.iter().filter_map(version).collect())
}
