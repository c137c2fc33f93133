//! Reports the work that a line throws away, including what only its earlier commands put at risk.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::Tracer;
use crate::guard::action::{Effect, PathChange, ToolAction};
use crate::guard::arguments::{Arguments, Grammar};
use crate::guard::budget::{Bounded, WORD_STEPS};
use crate::guard::discard::{Discard, FileRemoval, GitDiscard, GitPlace, TargetCommit};
use crate::guard::git;
use crate::guard::lookup::join;
use crate::guard::programs::FoundFiles;
use crate::guard::shell::{Modifier, Part, Word, is_known};

/// The guard sees the files as they are before the line, so it notes what the line does to them on the way.
#[derive(Default)]
pub(super) struct EarlierSteps {
    /// Files that are untracked now may be in the index by then.
    has_added: bool,
    /// A name may stand for another commit by then.
    has_moved_refs: bool,
    has_dropped_stash: bool,
    /// What the line has put in a stash.
    stashed: Vec<GitDiscard>,
    /// For each place that the line has moved something to, where that is now.
    moved: BTreeMap<PathBuf, PathBuf>,
}

impl Tracer<'_> {
    fn discard(&mut self, discard: Discard) -> Bounded<()> {
        self.budget.spend(self.folder.as_os_str().len() + 8 * WORD_STEPS)?;
        (self.observe)(&ToolAction::Discard(discard), &self.excerpt)
    }

    fn git_place(&self, global: &Arguments) -> GitPlace {
        let work_tree = global.value("--work-tree").or(self.scope.exported("GIT_WORK_TREE"));
        let named = [("--git-dir", self.scope.exported("GIT_DIR")), ("--work-tree", work_tree)];
        let options = named.into_iter().filter_map(|(option, path)| {
            Some(format!("{option}={}", join(&self.folder, path.filter(|path| is_known(path))?).display()))
        });
        GitPlace { folder: self.folder.to_path_buf(), options: options.collect() }
    }

    pub(super) fn git_discards(
        &mut self,
        global: &Arguments,
        arguments: &Arguments,
        command: &[String],
    ) -> Bounded<()> {
        let exists = |name: &str| self.lookup.kind(&join(&self.folder, name)).is_some();
        if let Some(mut discard) = git::discarded_by(command, arguments, &exists) {
            discard.place = self.git_place(global);
            discard.untracked |= self.earlier.has_added && discard.working && discard.staged;
            discard.submodules |= global.values("-c").any(|setting| setting.starts_with("submodule.recurse"));
            if self.earlier.has_moved_refs && discard.revision != TargetCommit::Current {
                discard.revision = TargetCommit::Unknown;
            }
            return self.discard(Discard::Git(discard));
        }
        let is_forced = arguments.has_any(&["-f", "--force"]);
        match arguments.operand_texts()[..] {
            ["add" | "stage", ..] => self.earlier.has_added = true,
            ["commit", ..] => self.earlier.has_added = false,
            ["fetch" | "pull" | "remote", ..] => self.earlier.has_moved_refs = true,
            ["stash", ..] => self.stash(self.git_place(global), &command[1..])?,
            // Even unforced, this takes the ignored files with it.
            ["worktree", "remove", name] => {
                let place = GitPlace { folder: self.worktree(name)?, options: Vec::new() };
                self.discard(Discard::Git(GitDiscard { ignored: true, ..all_work(place, is_forced) }))?;
            }
            ["submodule", verb @ ("deinit" | "update"), ref paths @ ..] if is_forced || verb == "deinit" => {
                let mut folders = paths.iter().map(|path| self.path(path)).collect::<Bounded<Vec<_>>>()?;
                folders.retain(|folder| {
                    *folder != *self.folder && self.lookup.kind(&folder.join(".git")).is_some()
                });
                if folders.is_empty() {
                    folders = self.repository()?.submodules();
                }
                for folder in folders {
                    let work = all_work(GitPlace { folder, options: Vec::new() }, is_forced);
                    let removes = verb == "deinit";
                    let discard = GitDiscard { untracked: removes && is_forced, ignored: removes, ..work };
                    self.discard(Discard::Git(discard))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Git also knows a worktree by the end of its path.
    fn worktree(&mut self, name: &str) -> Bounded<PathBuf> {
        let path = self.path(name)?;
        if self.lookup.kind(&path.join(".git")).is_some() {
            return Ok(path);
        }
        Ok(self.repository()?.worktrees().into_iter().find(|folder| folder.ends_with(name)).unwrap_or(path))
    }

    fn stash(&mut self, place: GitPlace, words: &[String]) -> Bounded<()> {
        let arguments = Grammar("-u,--include-untracked -a,--all -m,--message= -q,--quiet").read(words);
        let entry = match arguments.operand_texts()[..] {
            ["drop"] => Some("stash@{0}".to_owned()),
            ["drop", number] if number.parse::<u32>().is_ok() => Some(format!("stash@{{{number}}}")),
            ["drop", name] if name.starts_with("stash@") && is_known(name) => Some(name.to_owned()),
            ["drop" | "clear", ..] => None,
            ["list" | "show" | "apply" | "create", ..] => return Ok(()),
            ["pop" | "branch", ..] => {
                self.earlier.has_dropped_stash = true;
                return Ok(());
            }
            _ => {
                let untracked = arguments.has_any(&["-u", "-a"]) || self.earlier.has_added;
                let work = GitDiscard { untracked, ignored: arguments.has("-a"), ..all_work(place, true) };
                self.earlier.stashed.push(GitDiscard { submodules: false, ..work });
                return Ok(());
            }
        };
        // Each stash that comes or goes renumbers the others.
        let entry = entry.filter(|_| !self.earlier.has_dropped_stash && self.earlier.stashed.is_empty());
        self.earlier.has_dropped_stash = true;
        for work in std::mem::take(&mut self.earlier.stashed) {
            self.discard(Discard::Git(work))?;
        }
        self.discard(Discard::Stash { place, entry })
    }

    /// Follows the changes of one file tool, for what their paths stand for beyond themselves.
    pub(super) fn file_discards(&mut self, program: &str, changes: &[PathChange]) -> Bounded<()> {
        if program == "mv" {
            let moves = changes.as_chunks().0.iter().map(|[to, from]| (to.path.clone(), from.path.clone()));
            self.earlier.moved.extend(moves);
        }
        for PathChange { path, effect } in changes.iter().filter(|change| change.effect.erases()) {
            if let Some((folder, found)) = self.found.get(path).cloned() {
                self.discard_found(&folder, &found)?;
            }
            let inside =
                self.earlier.moved.range::<Path, _>((Bound::Excluded(path.as_path()), Bound::Unbounded));
            let inside = inside.take_while(|(to, _)| to.starts_with(path)).map(|(_, from)| from.clone());
            let around = path
                .ancestors()
                .filter_map(|to| Some(self.earlier.moved.get(to)?.join(path.strip_prefix(to).ok()?)));
            for source in inside.chain(around).collect::<Vec<_>>() {
                self.change(PathChange { path: source.components().collect(), effect: *effect })?;
            }
        }
        Ok(())
    }

    pub(super) fn discard_found(&mut self, folder: &Path, found: &FoundFiles) -> Bounded<()> {
        for start in found.starts.iter().filter(|_| !found.are_empty) {
            self.budget.spend(found.steps())?;
            let path = join(folder, start);
            let names = found.names.clone();
            self.discard(Discard::Removal(FileRemoval {
                path,
                is_recursive: true,
                names,
                is_certain: true,
            }))?;
        }
        Ok(())
    }

    /// `rm -rf $NAME/*` empties the whole disk if nothing has set the variable.
    pub(super) fn check_unset_roots(&mut self, words: &[Word], fields: &[String]) -> Bounded<()> {
        let is_recursive = |field: &String| field.starts_with('-') && field.contains(['r', 'R']);
        if !(fields.iter().take(2).any(|field| field == "rm") && fields.iter().any(is_recursive)) {
            return Ok(());
        }
        let is_unset = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && !matches!(name, "PWD" | "MOSAIC_HOME")
                && self.scope.get(name).is_none()
                && self.machine.context.var(name).is_none()
        };
        let may_be_root = |word: &Word| {
            let mut rest = String::new();
            let mut has_unset = false;
            for part in &word.0 {
                match part {
                    Part::Text { text, .. } => rest += text,
                    Part::Variable { name, modifier: Modifier::None, .. } if is_unset(name) => {
                        has_unset = true
                    }
                    _ => return false,
                }
            }
            has_unset && rest.starts_with('/') && matches!(rest.trim_start_matches('/'), "*")
        };
        match words.iter().any(may_be_root) {
            true => self.change(PathChange { path: "/".into(), effect: Effect::EraseTree }),
            false => Ok(()),
        }
    }
}

/// All that git would take for changes in a work tree and its submodules, if the command is forced.
fn all_work(place: GitPlace, is_forced: bool) -> GitDiscard {
    GitDiscard {
        place,
        working: is_forced,
        staged: is_forced,
        untracked: is_forced,
        repositories: is_forced,
        submodules: true,
        ..GitDiscard::default()
    }
}
