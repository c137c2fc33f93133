//! Which of the files that git lists a command takes, and which of those are worth keeping.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::work::Necessity;
use crate::guard::discard::FileRemoval;
use crate::guard::{name_fits, name_may_fit};

/// Folders and endings that stand for a program's output, where a repository ignores them.
const BUILD_FOLDERS: &str = "target build _build dist out obj bin coverage htmlcov venv vendor deps Pods tmp logs \
    .build .terraform .output .angular .expo .yarn .pnpm-store storybook-static test-results playwright-report";
const BUILD_ENDINGS: &str =
    ".o .a .so .dylib .dll .exe .obj .class .pyc .log .tmp .map .tsbuildinfo .egg-info .DS_Store";

pub(super) fn is_build_output(name: &str) -> bool {
    BUILD_FOLDERS.split_ascii_whitespace().any(|folder| folder == name)
        || BUILD_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
}

pub(super) fn names_below<'p>(path: &'p Path, folder: &Path) -> impl Iterator<Item = &'p str> + use<'p> {
    path.strip_prefix(folder).into_iter().flatten().filter_map(|name| name.to_str())
}

/// Which files a command takes, of those that git lists for it.
pub(super) enum Selection<'a> {
    AllBut(&'a [String]),
    Removed(BTreeMap<&'a Path, Vec<&'a FileRemoval>>),
}

impl Selection<'_> {
    fn need_of(&self, path: &Path, root: &Path) -> Option<Necessity> {
        match self {
            Self::AllBut(spared) => {
                let is_spared = |name| spared.iter().any(|pattern| name_fits(pattern, name));
                (!names_below(path, root).any(is_spared)).then_some(Necessity::Required)
            }
            Self::Removed(removals) => {
                let takes = |removal: &&&FileRemoval| {
                    let fits = |name| removal.names.iter().any(|pattern| name_may_fit(pattern, name));
                    let above = removal.path.parent().unwrap_or(&removal.path);
                    (removal.is_recursive || removal.path == path)
                        && (removal.names.is_empty() || names_below(path, above).any(fits))
                };
                let taking =
                    path.ancestors().filter_map(|folder| removals.get(folder)).flatten().filter(takes);
                taking
                    .map(|removal| if removal.is_certain { Necessity::Required } else { Necessity::Optional })
                    .min()
            }
        }
    }

    /// Where to look for taken files, of all that is at `path`.
    pub(super) fn starts(&self, path: &Path) -> Vec<PathBuf> {
        match self {
            Self::Removed(removals) if !path.ancestors().any(|folder| removals.contains_key(folder)) => {
                let inside = removals.range(path..).take_while(|(start, _)| start.starts_with(path));
                inside.map(|(start, _)| start.to_path_buf()).collect()
            }
            _ => vec![path.to_owned()],
        }
    }
}

/// How one entry of a work tree is searched.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub root: &'a Path,
    pub selection: &'a Selection<'a>,
    /// No file in it is needed more than this.
    pub need: Necessity,
    /// A tracked file counts wherever it is, and an untracked one in a cache does not.
    pub skips_caches: bool,
    pub skips_build_output: bool,
    /// Whether the command takes a repository that lies among the files.
    pub takes_repositories: bool,
}

impl Sweep<'_> {
    pub(super) fn need_of(&self, path: &Path) -> Option<Necessity> {
        self.selection.need_of(path, self.root).map(|need| need.max(self.need))
    }
}
