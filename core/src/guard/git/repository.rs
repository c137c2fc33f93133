//! Facts about a repository, read from its files when first needed, and kept up to date as earlier
//! commands on the same line switch branches or write configuration.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::config::{Setting, parse_file};
use super::includes::{ConfigReader, ConfigValues};
use super::reftable::{self, RefValue};
use crate::base::context::Context;
use crate::base::fs::Kind;
use crate::guard::arguments::Arguments;
use crate::guard::lookup::{Lookup, is_known_path, join, unknown_folder};
use crate::guard::shell::is_known;

/// These names count as the default branch if the repository does not record one.
pub(crate) const USUAL_DEFAULTS: [&str; 2] = ["main", "master"];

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
    recorded_branch: OnceCell<Option<String>>,
    /// This is set once a command on the line has switched branches.
    head: RefCell<Option<Head>>,
    config: OnceCell<RefCell<ConfigValues>>,
}

#[derive(Clone, PartialEq, Eq)]
struct Head {
    branch: Option<String>,
    previous: Option<String>,
}

/// Where the line has switched each repository to, by git folder.
#[derive(Clone)]
pub(crate) struct Heads(BTreeMap<PathBuf, Head>);

impl Heads {
    /// Takes what one arm of a choice changed since `before`. Where arms disagree, a default branch wins, since
    /// more is denied there.
    pub(crate) fn merge(&mut self, arm: Self, before: &Self) {
        for (git_dir, head) in arm.0.into_iter().filter(|(git_dir, head)| before.0.get(git_dir) != Some(head))
        {
            let taken = self.0.get(&git_dir).filter(|taken| before.0.get(&git_dir) != Some(taken));
            if !taken
                .and_then(|taken| taken.branch.as_deref())
                .is_some_and(|branch| USUAL_DEFAULTS.contains(&branch))
            {
                self.0.insert(git_dir, head);
            }
        }
    }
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
                recorded_branch: OnceCell::new(),
                head: RefCell::new(None),
                config: OnceCell::new(),
            })
        });
        Rc::clone(repository)
    }

    pub(crate) fn count(&self) -> usize {
        self.known.len()
    }

    pub(crate) fn heads(&self) -> Heads {
        let switched = |(git_dir, repository): (&PathBuf, &Rc<Repository>)| {
            repository.head.borrow().clone().map(|head| (git_dir.clone(), head))
        };
        Heads(self.known.iter().filter_map(switched).collect())
    }

    pub(crate) fn set_heads(&self, heads: &Heads) {
        for (git_dir, repository) in &self.known {
            repository.head.replace(heads.0.get(git_dir).cloned());
        }
    }

    fn is_bare(&self, folder: &Path) -> bool {
        self.lookup.kind(&folder.join("HEAD")) == Some(Kind::File)
            && ["objects", "refs"].iter().all(|name| self.lookup.is_folder(&folder.join(name)))
    }

    fn discover(&self, folder: &Path) -> Option<(PathBuf, PathBuf)> {
        // A folder that is not there yet may be a new clone or worktree, so its parents say nothing.
        if !is_known_path(folder) || !self.lookup.is_folder(folder) {
            return None;
        }
        self.lookup.real(folder).ancestors().find_map(|root| {
            let marker = root.join(".git");
            let git_dir = match self.lookup.kind(&marker) {
                None if !root.ends_with(".git") && self.is_bare(root) => root.to_owned(),
                None => return None,
                Some(Kind::File) => join(root, self.lookup.text(&marker)?.strip_prefix("gitdir:")?.trim()),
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
    fn symbolic_ref(&self, git_dir: &Path, name: &str, prefix: &str) -> Option<String> {
        let text = self.lookup.text(&join(git_dir, name));
        // A repository that keeps its refs in a reftable leaves only a placeholder for `HEAD`.
        let target = match text.filter(|text| !text.contains("refs/heads/.invalid")) {
            Some(text) => text.strip_prefix("ref:")?.trim().to_owned(),
            None => match reftable::find(self.lookup, git_dir, name)? {
                RefValue::Symbolic(target) => target,
                RefValue::Deleted | RefValue::Object => return None,
            },
        };
        target.strip_prefix(prefix).map(str::to_owned)
    }

    /// Lists the folders of the submodules that are checked out.
    pub(crate) fn submodules(&self) -> Vec<PathBuf> {
        let listed = parse_file(&self.lookup.text(&self.work_tree.join(".gitmodules")).unwrap_or_default());
        let paths = listed.iter().filter(|setting| setting.key.ends_with(".path"));
        let folders = paths.map(|setting| join(&self.work_tree, &setting.value));
        folders.filter(|folder| self.lookup.kind(&folder.join(".git")).is_some()).collect()
    }

    /// Lists the folders of the linked worktrees.
    pub(crate) fn worktrees(&self) -> Vec<PathBuf> {
        let records = self.common_dir().join("worktrees");
        let folder = |name: String| {
            let record = records.join(name);
            Some(join(&record, self.lookup.text(&record.join("gitdir"))?.trim()).parent()?.to_owned())
        };
        self.lookup.names(&records).into_iter().filter_map(folder).collect()
    }

    pub(crate) fn has_ref(&self, name: &str) -> bool {
        let git_dir = self.common_dir();
        let is_packed = |packed: Vec<u8>| {
            let ending = format!(" {name}");
            packed.split(|byte| *byte == b'\n').any(|line| line.ends_with(ending.as_bytes()))
        };
        self.lookup.kind(&join(git_dir, name)) == Some(Kind::File)
            || self.lookup.bytes(&git_dir.join("packed-refs")).is_some_and(is_packed)
            || reftable::find(self.lookup, git_dir, name).is_some_and(|value| value != RefValue::Deleted)
    }

    pub(crate) fn current_branch(&self) -> Option<String> {
        match &*self.head.borrow() {
            Some(head) => head.branch.clone(),
            None => self
                .recorded_branch
                .get_or_init(|| self.symbolic_ref(&self.git_dir, "HEAD", "refs/heads/"))
                .clone(),
        }
    }

    /// The default branch of `remote` or, where that was never fetched, of `origin`.
    pub(crate) fn default_branch(&self, remote: &str) -> Option<String> {
        [remote, "origin"].into_iter().find_map(|remote| {
            let prefix = format!("refs/remotes/{remote}/");
            self.symbolic_ref(self.common_dir(), &format!("{prefix}HEAD"), &prefix)
        })
    }

    fn config(&self) -> &RefCell<ConfigValues> {
        self.config.get_or_init(|| {
            let branch = &|| self.current_branch();
            let reader =
                ConfigReader { lookup: self.lookup, context: self.context, git_dir: &self.git_dir, branch };
            RefCell::new(reader.read_all(self.common_dir()))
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
        let previous = self.current_branch();
        let branch = match branch {
            Some("-" | "@{-1}") => self.head.take().and_then(|head| head.previous),
            branch => branch.filter(|branch| is_known(branch)).map(str::to_owned),
        };
        self.head.replace(Some(Head { branch, previous }));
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
        self.lookup.kind(&join(folder, name)).is_some() && !self.has_ref(&format!("refs/heads/{name}"))
    }
}
