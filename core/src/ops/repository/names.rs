//! Files that look like a repository's instructions or settings, and that no harness takes for them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::settings::{FOLDER, SETTINGS};
use crate::base::fs::{self, Kind};
use crate::base::text;
use crate::checks::{Finding, FindingCode};
use crate::guard::REPOSITORY_POLICY;
use crate::harness::driver::survey::Survey;
use crate::harness::{Harness, PROJECT_FILE};
use crate::home::store::Store;

/// No system lets a link's target be longer.
const LINK_TARGET_BYTES: u64 = 4096;

/// A finding about a file that stands in for another.
pub(crate) struct Impostor {
    /// The path that `bootstrap` must leave alone while this is so.
    pub stands_for: PathBuf,
    pub finding: Finding,
}

/// Lists the instruction files that `bootstrap` may write for these harnesses, by their path from its folder.
pub(crate) fn instruction_files(harnesses: impl Iterator<Item = Harness>) -> BTreeSet<&'static str> {
    let pointers = harnesses.filter_map(|harness| harness.driver().ok()?.pointer);
    pointers
        .flat_map(|pointer| [Some(pointer.importer), pointer.link])
        .flatten()
        .chain([PROJECT_FILE])
        .collect()
}

/// Looks in `folder` on behalf of the harnesses that are surveyed.
pub(crate) fn impostors(store: &Store, folder: &Path, surveys: &[&Survey]) -> Vec<Impostor> {
    let names = instruction_files(surveys.iter().map(|survey| survey.harness));
    let paths = names
        .iter()
        .copied()
        .chain([REPOSITORY_POLICY, SETTINGS])
        .flat_map(|name| Path::new(name).ancestors());
    let paths: BTreeSet<_> = paths.filter(|path| !path.as_os_str().is_empty()).collect();
    let mut found: Vec<_> =
        paths.into_iter().filter_map(|path| flattened(store, &folder.join(path))).collect();

    let listed = |folder: &Path| store.fs.list(folder).unwrap_or_default().into_iter();
    for (name, _) in listed(folder).filter(|(_, kind)| *kind != Kind::Dir) {
        let path = folder.join(&name);
        // A link or an import may lead to the file under any name.
        if let Some(meant) = names.iter().find(|meant| is_misspelling(&name, meant))
            && surveys.iter().all(|survey| survey.entries(&path).next().is_none())
        {
            found.push(misnamed(path, folder, meant, "harnesses look for"));
        }
    }
    for (name, _) in listed(&folder.join(FOLDER)).filter(|(name, _)| text::is_visible(name)) {
        let lowercase = name.to_lowercase();
        let meant = [("polic", REPOSITORY_POLICY), ("repo", SETTINGS)].into_iter().find(|(start, meant)| {
            let is_settings =
                [".toml", ".toml.txt", ".yaml", ".yml"].iter().any(|end| lowercase.ends_with(end));
            let stem = lowercase.split('.').next().unwrap_or_default();
            let is_near =
                stem.strip_prefix(start).is_some_and(|rest| ["", "y", "ies", "sitory"].contains(&rest));
            is_settings && is_near && format!("{FOLDER}/{name}") != *meant
        });
        found.extend(
            meant.map(|(_, meant)| {
                misnamed(folder.join(FOLDER).join(&name), folder, meant, "Mosaic looks for")
            }),
        );
    }
    found
}

/// Editors on Windows add `.txt`, or a second `.md`, to a name whose end they hide.
fn is_misspelling(name: &str, meant: &str) -> bool {
    name != meant && ["", ".txt", ".md"].iter().any(|end| name.eq_ignore_ascii_case(&format!("{meant}{end}")))
}

fn misnamed(path: PathBuf, folder: &Path, meant: &str, who_looks: &str) -> Impostor {
    let message = format!("{who_looks} {meant}, spelled exactly so, and this file is passed over");
    let fix = format!("rename it to {meant} with `git mv`, or move its text there");
    let finding = Finding::new(FindingCode::FileMisnamed, message, fix).at(path);
    Impostor { stands_for: folder.join(meant), finding }
}

/// Where git may not make links, it checks one out as a file that holds the target and no line end.
fn flattened(store: &Store, path: &Path) -> Option<Impostor> {
    (fs::kind_of(store.fs, path) == Ok(Some(Kind::File))).then_some(())?;
    let target = String::from_utf8(store.fs.read(path, LINK_TARGET_BYTES).ok()?.bytes).ok()?;
    let is_one_line = !target.is_empty() && !target.starts_with('@') && !target.contains(char::is_control);
    let is_a_name = target.ends_with(".md") && !target.contains(' ');
    let leads_somewhere = || fs::exists(store.fs, &path.with_file_name(&target)) == Ok(true);
    (is_one_line && (is_a_name || leads_somewhere())).then(|| {
        let message = format!(
            "this is a link to {target} that was checked out as a plain file, as git does with `core.symlinks=false`"
        );
        let fix = "run `git config core.symlinks true`, delete the file and `git restore` it; where links cannot \
                   be made, commit a real file in its place";
        let finding = Finding::new(FindingCode::SymlinkFlattened, message, fix).at(path);
        Impostor { stands_for: path.to_owned(), finding }
    })
}
