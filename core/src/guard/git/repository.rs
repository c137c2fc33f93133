//! Facts about a repository, read from its files when first needed, and kept up to date as earlier
//! commands on the same line switch branches or write configuration.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::config::{Setting, parse_file};
use crate::base::context::Context;
use crate::base::fs::Kind;
use crate::guard::arguments::Arguments;
use crate::guard::lookup::{Lookup, is_known_path, join, unknown_folder};
use crate::guard::shell::is_known;

pub(crate) struct Repositories<'a> {
    lookup: &'a Lookup<'a>,
    context: &'a Context,
    /// The repositories seen so far, keyed by git folder. Each worktree has its own git folder.
    known: BTreeMap<PathBuf, Rc<Repository<'a>>>,
}

/// A git repository. If none is found, this stands for the unknown one that a command may yet create.
pub(crate) struct Repository<'a> {
    pub(super) lookup: &'a Lookup<'a>,
    pub(super) context: &'a Context,
    pub work_tree: PathBuf,
    pub git_dir: PathBuf,
    common_dir: OnceCell<PathBuf>,
    head: OnceCell<RefCell<Head>>,
    config: OnceCell<RefCell<BTreeMap<String, Vec<String>>>>,
}

#[derive(Default)]
struct Head {
    branch: Option<String>,
    previous: Option<String>,
}

impl<'a> Repositories<'a> {
    pub(crate) fn new(lookup: &'a Lookup<'a>, context: &'a Context) -> Self {
        Self { lookup, context, known: BTreeMap::new() }
    }

    /// The repository that git would use in `folder`, or the one at `git_dir`.
    pub(crate) fn find(&mut self, folder: &Path, git_dir: Option<&str>) -> Rc<Repository<'a>> {
        let (work_tree, git_dir) = match git_dir {
            Some(git_dir) => (folder.to_owned(), self.lookup.real(&join(folder, git_dir))),
            None => self.discover(folder).unwrap_or_else(|| (unknown_folder(), folder.join(".git"))),
        };
        let repository = self.known.entry(git_dir.clone()).or_insert_with(|| {
            Rc::new(Repository {
                lookup: self.lookup,
                context: self.context,
                work_tree,
                git_dir,
                common_dir: OnceCell::new(),
                head: OnceCell::new(),
                config: OnceCell::new(),
            })
        });
        Rc::clone(repository)
    }

    fn discover(&self, folder: &Path) -> Option<(PathBuf, PathBuf)> {
        // A folder that is not there yet may be a new clone or worktree, so its parents say nothing.
        if !is_known_path(folder) || !self.lookup.is_folder(folder) {
            return None;
        }
        self.lookup.real(folder).ancestors().find_map(|root| {
            let marker = root.join(".git");
            let git_dir = match self.lookup.kind(&marker)? {
                Kind::File => join(root, self.lookup.text(&marker)?.strip_prefix("gitdir:")?.trim()),
                _ => marker,
            };
            Some((root.to_owned(), git_dir))
        })
    }
}

impl Repository<'_> {
    pub(crate) fn common_dir(&self) -> &Path {
        self.common_dir.get_or_init(|| {
            join(&self.git_dir, self.lookup.text(&self.git_dir.join("commondir")).unwrap_or_default().trim())
        })
    }

    /// The rest of the name that a symbolic ref points to, after `prefix`.
    fn symbolic_ref(&self, file: &Path, prefix: &str) -> Option<String> {
        let text = self.lookup.text(file)?;
        let name = text.strip_prefix("ref:")?.trim().strip_prefix(prefix)?;
        // A repository that keeps its refs in a reftable leaves this placeholder.
        (name != ".invalid").then(|| name.to_owned())
    }

    fn head(&self) -> &RefCell<Head> {
        let read = || self.symbolic_ref(&self.git_dir.join("HEAD"), "refs/heads/");
        self.head.get_or_init(|| RefCell::new(Head { branch: read(), previous: None }))
    }

    pub(crate) fn current_branch(&self) -> Option<String> {
        self.head().borrow().branch.clone()
    }

    /// The default branch of `remote` or, where that was never fetched, of `origin`.
    pub(crate) fn default_branch(&self, remote: &str) -> Option<String> {
        [remote, "origin"].into_iter().find_map(|remote| {
            let prefix = format!("refs/remotes/{remote}/");
            self.symbolic_ref(&join(self.common_dir(), &format!("{prefix}HEAD")), &prefix)
        })
    }

    fn config(&self) -> &RefCell<BTreeMap<String, Vec<String>>> {
        self.config.get_or_init(|| {
            let global = match self.context.path_var("GIT_CONFIG_GLOBAL") {
                Some(file) => [Some(file), None],
                None => [
                    self.context.config_dir().ok().map(|folder| folder.join("git/config")),
                    self.context.user_home().ok().map(|folder| folder.join(".gitconfig")),
                ],
            };
            let mut config = BTreeMap::<_, Vec<_>>::new();
            for file in global.into_iter().flatten().chain([self.common_dir().join("config")]) {
                for setting in parse_file(&self.lookup.text(&file).unwrap_or_default()) {
                    config.entry(setting.key).or_default().push(setting.value);
                }
            }
            RefCell::new(config)
        })
    }

    /// Returns every value of a key. The last one takes precedence.
    pub(crate) fn values(&self, key: &str, overrides: &[Setting]) -> Vec<String> {
        let mut values = self.config().borrow().get(key).cloned().unwrap_or_default();
        values.extend(
            overrides.iter().filter(|setting| setting.key == key).map(|setting| setting.value.clone()),
        );
        values
    }

    pub(crate) fn value(&self, key: &str, overrides: &[Setting]) -> Option<String> {
        let overridden =
            overrides.iter().rfind(|setting| setting.key == key).map(|setting| setting.value.clone());
        overridden
            .or_else(|| self.config().borrow().get(key)?.last().cloned())
            .filter(|value| !value.is_empty())
    }

    pub(crate) fn configure(&self, setting: &Setting) {
        self.config().borrow_mut().insert(setting.key.clone(), vec![setting.value.clone()]);
    }

    /// Notes that the current branch is now `branch`, or is unknown.
    pub(crate) fn switch(&self, branch: Option<&str>) {
        let mut head = self.head().borrow_mut();
        let branch = match branch {
            Some("-" | "@{-1}") => head.previous.take(),
            branch => branch.filter(|branch| is_known(branch)).map(str::to_owned),
        };
        head.previous = std::mem::replace(&mut head.branch, branch);
    }

    /// Follows a git command that may change the current branch.
    pub(crate) fn follow(&self, arguments: &Arguments, folder: &Path) {
        let created = ["-b", "-B", "--create", "--force-create", "--orphan"];
        let created = created.into_iter().find_map(|option| arguments.value(option));
        let restores =
            arguments.value("--").is_some() || arguments.has_any(&["--patch", "--ours", "--theirs"]);
        match arguments.operand_texts()[..] {
            ["checkout" | "switch", ..] if created.is_some() => self.switch(created),
            ["checkout" | "switch", ..] if arguments.has("--detach") => self.switch(None),
            ["checkout" | "switch", tracked] if arguments.has("--track") => {
                self.switch(tracked.split_once('/').map(|(_, branch)| branch));
            }
            ["checkout", name] if restores || self.is_path_and_not_branch(name, folder) => {}
            ["checkout" | "switch", branch] | ["rebase", _, branch] => self.switch(Some(branch)),
            ["branch", branch] if arguments.has_any(&["--move", "-M"]) => self.switch(Some(branch)),
            _ => {}
        }
    }

    fn is_path_and_not_branch(&self, name: &str, folder: &Path) -> bool {
        let is_file = |path: PathBuf| self.lookup.kind(&path) == Some(Kind::File);
        self.lookup.kind(&join(folder, name)).is_some()
            && !is_file(join(self.common_dir(), &format!("refs/heads/{name}")))
    }
}
