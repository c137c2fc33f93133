//! The work that a tool call may destroy, as far as its words tell. `saving/` finds out which files that is.

use std::path::PathBuf;

#[derive(Debug, Clone)]
pub(crate) enum Discard {
    Git(GitDiscard),
    /// With no `entry`, any stash may go.
    Stash {
        place: GitPlace,
        entry: Option<String>,
    },
    Removal(FileRemoval),
}

/// Where git runs, and the options that point it at a repository.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct GitPlace {
    pub folder: PathBuf,
    pub options: Vec<String>,
}

/// Which kinds of unsaved work a git command takes away.
#[derive(Debug, Clone, Default)]
pub(crate) struct GitDiscard {
    pub place: GitPlace,
    /// With none, it reaches the whole work tree.
    pub pathspecs: Vec<String>,
    pub working: bool,
    pub staged: bool,
    pub untracked: bool,
    pub ignored: bool,
    /// Whether it leaves alone the folders in which nothing is tracked.
    pub spares_folders: bool,
    /// Whether it removes an untracked folder that is a repository.
    pub repositories: bool,
    pub submodules: bool,
    /// Patterns for the names of what it leaves alone.
    pub spared_names: Vec<String>,
    /// The commit whose files it writes, over any untracked ones in their way.
    pub revision: TargetCommit,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum TargetCommit {
    #[default]
    Current,
    Named(String),
    Unknown,
}

#[derive(Debug, Clone)]
pub(crate) struct FileRemoval {
    /// It is absolute, and no link leads to it.
    pub path: PathBuf,
    pub is_recursive: bool,
    /// If there are any, only what has a name that fits one of these patterns goes, with all that is in it.
    pub names: Vec<String>,
    /// Whether the words name this path. Otherwise they name something unknown, which may be in it.
    pub is_certain: bool,
}

/// The names of folders that hold only what a program made or fetched, whether or not a repository ignores them.
pub(crate) fn is_cache_name(name: &str) -> bool {
    const NAMES: &str = "node_modules __pycache__ .cache .venv .tox .nox .pytest_cache .mypy_cache .ruff_cache .next \
        .nuxt .svelte-kit .turbo .parcel-cache .gradle .dart_tool .zig-cache DerivedData";
    NAMES.split(' ').any(|known| known == name)
}
