//! Works out which files a call's discards would destroy that git could not bring back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::git::WorkTree;
use super::selection::{Selection, Sweep, is_build_output, names_below};
use super::status::{Standing, StatusEntry};
use super::work::{Content, Necessity, SavingDeadline, UnsavedWork, obstacle};
use crate::base::fs::{self, Kind, Stat};
use crate::guard::discard::{Discard, FileRemoval, GitDiscard, GitPlace, TargetCommit, is_cache_name};
use crate::home::layout::{self, Role};
use crate::home::store::Store;
use crate::{Code, Error, Result};

/// Git compares each pathspec with each file, so past this many it is asked about everything.
const MAX_PATHSPECS: usize = 64;
/// The search for files that need not be saved ends after this many.
const MAX_OPTIONAL_LOOKS: usize = 10_000;

/// Removing files takes all that is on the disk, and leaves the index.
fn removing() -> GitDiscard {
    GitDiscard { working: true, untracked: true, ignored: true, repositories: true, ..GitDiscard::default() }
}

pub(super) struct LossSurvey<'a> {
    store: &'a Store<'a>,
    deadline: SavingDeadline<'a>,
    /// Where the call runs.
    folder: PathBuf,
    user_home: Option<PathBuf>,
    mosaic_home: PathBuf,
    state: Option<PathBuf>,
    work: UnsavedWork,
    /// These are added last, so that they take no room from what has to be saved.
    optional: Vec<(PathBuf, Stat, PathBuf)>,
    optional_looks: usize,
}

impl<'a> LossSurvey<'a> {
    pub(super) fn new(store: &'a Store<'a>, folder: &Path, deadline: SavingDeadline<'a>) -> Self {
        let real = |path: PathBuf| fs::resolve(store.fs, &path).unwrap_or(path);
        Self {
            store,
            deadline,
            folder: real(folder.to_owned()),
            user_home: store.context.user_home().ok().map(real),
            mosaic_home: real(store.root().to_owned()),
            state: store.context.state_dir().ok().map(real),
            work: UnsavedWork::default(),
            optional: Vec::new(),
            optional_looks: 0,
        }
    }

    pub(super) fn finish(mut self) -> UnsavedWork {
        self.optional.sort_by_key(|(_, stat, _)| stat.len);
        for (path, stat, root) in self.optional {
            self.work.offer(self.store.fs, path, stat);
            self.work.roots.insert(root);
        }
        self.work
    }

    pub(super) fn add(&mut self, discards: &[Discard]) -> Result<()> {
        let mut by_root = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for discard in discards {
            match discard {
                Discard::Git(discard) => self.add_git(discard)?,
                Discard::Removal(removal) => {
                    if let Some(root) = self.root_of(&removal.path)? {
                        by_root
                            .entry(root)
                            .or_default()
                            .entry(removal.path.as_path())
                            .or_default()
                            .push(removal);
                    }
                }
                Discard::Stash { .. } => {}
            }
        }
        by_root.into_iter().try_for_each(|(root, removals)| self.add_removals(&root, removals))
    }

    fn holds_user_home(&self, folder: &Path) -> bool {
        self.user_home.as_ref().is_some_and(|home| home.starts_with(folder))
    }

    /// The work tree that a removed path is in, or else the folder that the call runs in. Other paths are not saved.
    fn root_of(&self, path: &Path) -> Result<Option<PathBuf>> {
        let fs = self.store.fs;
        let Some(kind) = fs::kind_of(fs, path)? else { return Ok(None) };
        let above = fs::repository_root(fs, path.parent().unwrap_or(path))?;
        let is_own_root = kind == Kind::Dir && fs::exists(fs, &path.join(".git"))?;
        let root = if is_own_root {
            above.filter(|above| !self.holds_user_home(above)).or(Some(path))
        } else {
            above
        };
        let here =
            Some(self.folder.as_path()).filter(|here| path.starts_with(here) && !self.holds_user_home(here));
        Ok(root.or(here).filter(|root| !path.starts_with(root.join(".git"))).map(Path::to_owned))
    }

    fn add_git(&mut self, discard: &GitDiscard) -> Result<()> {
        let Some(tree) = WorkTree::open(self.store, &discard.place, self.deadline)? else { return Ok(()) };
        if discard.ignored && self.state.as_ref().is_some_and(|state| state.starts_with(&tree.root)) {
            let message = "the copies would be kept among the ignored files that it removes";
            return Err(Error::new(Code::InvalidPath, message)
                .hint("set XDG_STATE_HOME to a folder outside this repository"));
        }
        self.add_tree(&tree, discard, &Selection::AllBut(&discard.spared_names))
    }

    fn add_removals(&mut self, root: &Path, removals: BTreeMap<&Path, Vec<&FileRemoval>>) -> Result<()> {
        let literal = |path: &&Path| Some(format!(":(literal)./{}", path.strip_prefix(root).ok()?.display()));
        let place = GitPlace { folder: root.to_owned(), options: Vec::new() };
        let tree = match WorkTree::open(self.store, &place, self.deadline) {
            // `rm` works on a machine that has no git.
            Err(error) if error.code == Code::NotFound => None,
            opened => opened?.filter(|tree| tree.root == root),
        };
        let discard = GitDiscard {
            pathspecs: removals.keys().filter_map(literal).collect(),
            submodules: removals.values().flatten().any(|removal| removal.is_recursive),
            ..removing()
        };
        let selection = &Selection::Removed(removals);
        match tree {
            Some(tree) => self.add_tree(&tree, &discard, selection),
            None => self.sweep_all(
                root,
                Sweep {
                    root,
                    selection,
                    need: Necessity::Optional,
                    skips_caches: true,
                    skips_build_output: true,
                    takes_repositories: true,
                },
            ),
        }
    }

    fn add_tree(&mut self, tree: &WorkTree, discard: &GitDiscard, selection: &Selection) -> Result<()> {
        let root = tree.root.as_path();
        let pathspecs =
            if discard.pathspecs.len() > MAX_PATHSPECS { &[] } else { discard.pathspecs.as_slice() };
        let arriving = match &discard.revision {
            TargetCommit::Named(name) if discard.working => tree.arriving_with(name, pathspecs)?,
            TargetCommit::Unknown if discard.working => None,
            _ => Some(Vec::new()),
        };
        let asked = GitDiscard { untracked: discard.untracked || arriving.is_none(), ..discard.clone() };
        // A pathspec that git refuses here may still be good by the time the command runs.
        let entries = tree.status(&asked, pathspecs).or_else(|_| tree.status(&asked, &[]))?;
        // A repository of dotfiles has every cache and download in its work tree.
        let is_removal = matches!(selection, Selection::Removed(_));
        let is_loose = !discard.untracked || (is_removal && self.holds_user_home(root));
        let required = Sweep {
            root,
            selection,
            need: Necessity::Required,
            skips_caches: true,
            skips_build_output: false,
            takes_repositories: discard.repositories,
        };
        let optional = Sweep { need: Necessity::Optional, ..required };
        let mut overwritten = arriving.unwrap_or_default();
        let mut staged = Vec::new();
        for StatusEntry { path, standing } in entries {
            let is_folder = || fs::kind_of(self.store.fs, &path) == Ok(Some(Kind::Dir));
            match standing {
                Standing::Changed { in_work_tree, in_index, staged_only } => {
                    staged.extend(
                        staged_only
                            .filter(|_| discard.staged && required.need_of(&path).is_some())
                            .map(|version| (path.clone(), version)),
                    );
                    if discard.working && (in_work_tree || (in_index && (discard.staged || is_removal))) {
                        overwritten.push(path);
                    }
                }
                Standing::Unwatched if discard.working => self.sweep_all(&path, optional)?,
                Standing::Untracked | Standing::Ignored if discard.spares_folders && is_folder() => {}
                Standing::Untracked if !asked.untracked => {}
                Standing::Untracked => self.sweep_all(&path, if is_loose { optional } else { required })?,
                Standing::Ignored => self.sweep_all(&path, Sweep { skips_build_output: true, ..optional })?,
                Standing::Submodule => self.add_submodule(&path, discard, required)?,
                Standing::Unwatched => {}
            }
        }
        for path in overwritten {
            if let Some(in_the_way) = obstacle(self.store.fs, root, &path)? {
                self.sweep_all(
                    &in_the_way,
                    Sweep { skips_caches: false, takes_repositories: true, ..required },
                )?;
            }
        }
        let blobs = tree.blobs(&staged.iter().map(|(_, (id, _))| id.as_str()).collect::<Vec<_>>())?;
        for ((path, (_, mode)), bytes) in staged.into_iter().zip(blobs) {
            self.work.roots.insert(root.to_owned());
            self.work.add(path, true, Content::Blob { bytes, mode })?;
        }
        Ok(())
    }

    fn add_submodule(&mut self, folder: &Path, discard: &GitDiscard, sweep: Sweep) -> Result<()> {
        if matches!(sweep.selection, Selection::Removed(_)) {
            return self.sweep_all(folder, sweep);
        }
        let inner = GitDiscard {
            pathspecs: Vec::new(),
            revision: TargetCommit::Current,
            submodules: true,
            ..discard.clone()
        };
        self.add_inner(folder, &inner, sweep).map(drop)
    }

    /// Returns whether `folder` is a work tree of its own.
    fn add_inner(&mut self, folder: &Path, discard: &GitDiscard, outer: Sweep) -> Result<bool> {
        let place = GitPlace { folder: folder.to_owned(), options: Vec::new() };
        let tree = WorkTree::open(self.store, &place, self.deadline)?;
        match tree.filter(|tree| tree.root == folder && folder != outer.root) {
            Some(tree) => self.add_tree(&tree, discard, outer.selection).map(|()| true),
            None => Ok(false),
        }
    }

    /// Returns whether `folder` is a repository whose files need no more searching. A worktree or a submodule has
    /// its history elsewhere, so only its changes count. Any other repository is saved whole.
    fn settles_repository(&mut self, folder: &Path, sweep: Sweep) -> Result<bool> {
        let marker = self.store.fs.stat(&folder.join(".git")).ok().flatten().filter(|_| folder != sweep.root);
        match marker.map(|marker| marker.kind) {
            Some(_) if !sweep.takes_repositories => Ok(true),
            Some(Kind::File) => {
                let everything =
                    GitDiscard { staged: sweep.need_of(folder).is_some(), submodules: true, ..removing() };
                self.add_inner(folder, &everything, sweep)
            }
            _ => Ok(false),
        }
    }

    fn sweep_all(&mut self, path: &Path, sweep: Sweep) -> Result<()> {
        let mut pending = sweep.selection.starts(path);
        let is_skipped =
            |name: &str| is_cache_name(name) || (sweep.skips_build_output && is_build_output(name));
        pending.retain(|start| !sweep.skips_caches || !names_below(start, sweep.root).any(is_skipped));
        while let Some(path) = pending.pop() {
            self.deadline.remaining()?;
            if sweep.need == Necessity::Optional {
                self.optional_looks += 1;
                if self.optional_looks > MAX_OPTIONAL_LOOKS {
                    break;
                }
            }
            if self.is_off_limits(&path) || self.settles_repository(&path, sweep)? {
                continue;
            }
            match self.visit(&path, sweep) {
                Ok(names) => {
                    pending.extend(names.iter().filter(|name| !is_skipped(name)).map(|name| path.join(name)))
                }
                Err(error) if sweep.need_of(&path) == Some(Necessity::Required) => return Err(error),
                Err(_) => self.work.left_out += 1,
            }
        }
        Ok(())
    }

    /// Mosaic opens neither the home's private files nor its own copies.
    fn is_off_limits(&self, path: &Path) -> bool {
        let in_home = path.strip_prefix(&self.mosaic_home);
        in_home.is_ok_and(|inside| layout::role(&inside.to_string_lossy()) == Role::Private)
            || self.state.as_ref().is_some_and(|state| path.starts_with(state))
    }

    /// Takes what is at `path` if it is selected, and returns the names in it.
    fn visit(&mut self, path: &Path, sweep: Sweep) -> Result<Vec<String>> {
        let need = sweep.need_of(path);
        let Some(stat) = self.store.fs.stat(path)? else {
            return match need.is_some() && path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) {
                true => Err(Error::new(Code::InvalidPath, "this name is not valid UTF-8")
                    .at(path)
                    .hint("rename it")),
                false => Ok(Vec::new()),
            };
        };
        if stat.kind == Kind::Dir {
            let names: Vec<_> = self.store.fs.list(path)?.into_iter().map(|(name, _)| name).collect();
            // Git does not know a repository that lacks its empty folders.
            if !names.is_empty() || !path.iter().any(|name| name == ".git") {
                return Ok(if names.iter().any(|name| name == "CACHEDIR.TAG") { Vec::new() } else { names });
            }
        }
        match need.filter(|_| stat.kind != Kind::Special) {
            Some(Necessity::Required) => {
                self.work.roots.insert(sweep.root.to_owned());
                self.work.add(path.to_owned(), false, Content::Disk(stat))?;
            }
            Some(Necessity::Optional) => self.optional.push((path.to_owned(), stat, sweep.root.to_owned())),
            None => {}
        }
        Ok(Vec::new())
    }
}
