//! Which trees are too much to lose or to save, so that erasing them is denied.

use std::path::{Path, PathBuf};

use super::discard::is_cache_name;
use super::lookup::Lookup;
use super::machine::Machine;
use super::rules::Protected;
use crate::base::fs::Kind;
use crate::home::grant::MEMORY;

const TEMPORARY: [&str; 6] =
    ["/tmp", "/var/tmp", "/dev/shm", "/var/folders", "/var/cache", "/var/lib/apt/lists"];
const CACHES_IN_HOME: [&str; 9] = [
    ".cache",
    "Library/Caches",
    ".npm",
    ".cargo/registry",
    ".cargo/git",
    ".m2/repository",
    ".bun/install/cache",
    ".local/share/pnpm/store",
    "go/pkg/mod",
];

pub(super) struct Erasure<'a> {
    pub machine: &'a Machine<'a>,
    pub lookup: &'a Lookup<'a>,
    /// The agent's repository, or else the folder that it works in.
    pub project: &'a Path,
}

impl Erasure<'_> {
    /// What erasing the tree at `path`, to which no link leads, would cost. If only all that is in it goes, it is
    /// `emptied`.
    pub(super) fn of(&self, path: &Path, emptied: bool) -> Option<Protected> {
        if self.lookup.kind(path) != Some(Kind::Dir) {
            return None;
        }
        let home = self.machine.context.user_home().ok().map(|home| self.lookup.real(&home));
        let holds_home = |folder: &Path| home.as_ref().is_some_and(|home| home.starts_with(folder));
        if holds_home(path) || path.parent().is_none() {
            return Some(Protected::Home);
        }
        let project = Some(self.lookup.real(self.project)).filter(|project| !holds_home(project));
        let is_inside =
            project.as_ref().is_some_and(|project| path.starts_with(project) && (emptied || path != project));
        let holds_project = !is_inside && project.as_ref().is_some_and(|project| project.starts_with(path));
        let is_git_folder = [".git", ".git/objects", ".git/refs"].iter().any(|name| path.ends_with(name));
        if !is_inside && !holds_project && self.is_disposable(path, emptied, home.as_deref()) {
            None
        } else if is_git_folder
            || (!is_inside && !emptied && self.lookup.kind(&path.join(".git")) == Some(Kind::Dir))
        {
            Some(Protected::Repository)
        } else {
            (!is_inside && !self.lookup.entries(path).is_empty()).then_some(Protected::OutsideTree)
        }
    }

    fn is_disposable(&self, path: &Path, emptied: bool, home: Option<&Path>) -> bool {
        let context = self.machine.context;
        // A temporary folder that holds the user's home does not make that home temporary.
        let in_temporary = |folder: PathBuf| {
            let folder = self.lookup.real(&folder);
            let in_home = home.is_some_and(|home| home.starts_with(&folder) && path.starts_with(home));
            path.starts_with(&folder) && (emptied || path != folder) && !in_home
        };
        let caches = home.iter().flat_map(|home| CACHES_IN_HOME.map(|name| home.join(name)));
        let mut others = caches.chain(context.cache_dir()).chain([self.machine.home.join(MEMORY)]);
        path.iter().any(|name| is_cache_name(&name.to_string_lossy()))
            || TEMPORARY.iter().map(PathBuf::from).chain(context.path_var("TMPDIR")).any(in_temporary)
            || others.any(|folder| path.starts_with(self.lookup.real(&folder)))
    }
}
