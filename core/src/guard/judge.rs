//! Tries each action of a tool call against each rule in force.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::action::{Effect, Invocation, PathChange, PathRead, ToolAction};
use super::budget::{Bounded, Limit, WorkBudget};
use super::glob;
use super::lookup::Lookup;
use super::machine::Machine;
use super::programs::{HookSet, Installing, changes_in_patch};
use super::protected::Protection;
use super::rules::{Mentions, Policy, Subject, Target, ToolName};
use super::trace::trace;

/// Writing to these changes no file, and nearly every command does it.
const STREAMS: [&str; 4] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"];

pub(crate) enum ToolCall<'a> {
    Shell {
        command: &'a str,
        folder: PathBuf,
    },
    /// A tool that corrects its path may reach any of several.
    Edit {
        paths: Vec<PathBuf>,
        arguments: &'a Value,
    },
    Patch {
        text: &'a str,
        folder: PathBuf,
    },
    Read {
        reads: Vec<PathRead>,
        folder: PathBuf,
    },
    Mcp {
        name: ToolName,
        /// The name as the harness gave it.
        spelled: &'a str,
        folder: PathBuf,
    },
}

/// An example is tried against its own rule alone, on a machine that has none of the files that it names.
#[derive(Clone, Copy)]
pub(crate) struct ExampleTrial {
    pub rule: RuleIndex,
    /// Whether `modifies` takes those files to be there.
    pub has_files: bool,
}

/// A rule's file and the rule itself, by their indexes.
pub(crate) type RuleIndex = (usize, usize);

/// For each broken rule, the first command or path that broke it.
pub(crate) type BrokenRules = BTreeMap<RuleIndex, String>;

/// Following a command and trying rules are paid for apart, so that more rules never make the guard
/// follow less of a command.
pub(crate) struct CallBudgets<'a> {
    pub following: WorkBudget<'a>,
    pub matching: WorkBudget<'a>,
}

struct Judge<'a, 'p> {
    policy: &'a mut Policy<'p>,
    lookup: &'a Lookup<'a>,
    protection: Protection<'a>,
    budget: &'a WorkBudget<'a>,
    user_home: Option<&'a Path>,
    project: &'a dyn Fn() -> Option<PathBuf>,
    only: Option<ExampleTrial>,
    /// Whether the change being tried was only guessed at.
    is_guess: bool,
    /// What each uninstall of hooks breaks, unless the line installs them again before it uses git.
    uninstalled: BTreeMap<HookSet, BrokenRules>,
    findings: BrokenRules,
}

/// What `call` breaks, and whether all of it was seen.
pub(crate) fn judge(
    call: &ToolCall,
    machine: &Machine,
    lookup: &Lookup,
    policy: &mut Policy,
    budgets: &CallBudgets,
    only: Option<ExampleTrial>,
) -> (BrokenRules, Bounded<()>) {
    let user_home = machine.context.user_home().ok();
    let folder = match call {
        ToolCall::Shell { folder, .. }
        | ToolCall::Patch { folder, .. }
        | ToolCall::Read { folder, .. }
        | ToolCall::Mcp { folder, .. } => folder.as_path(),
        ToolCall::Edit { paths, .. } => paths.first().map_or(Path::new("/"), PathBuf::as_path),
    };
    // The outermost, so that a submodule is part of its project, but not a repository of dotfiles.
    let project = LazyCell::new(|| {
        let below_home = folder.ancestors().take_while(|folder| Some(*folder) != user_home.as_deref());
        below_home.filter(|folder| lookup.kind(&folder.join(".git")).is_some()).last()
    });
    let mut judge = Judge {
        policy,
        lookup,
        protection: Protection::new(machine, lookup),
        budget: &budgets.matching,
        user_home: user_home.as_deref(),
        project: &|| project.map(Path::to_owned),
        only,
        is_guess: false,
        uninstalled: BTreeMap::new(),
        findings: BrokenRules::new(),
    };
    let followed = match call {
        ToolCall::Edit { paths, arguments } => {
            judge.protection.permit_harmless(paths, arguments);
            paths.iter().try_for_each(|path| judge.file(path, Effect::Write, None, true))
        }
        ToolCall::Patch { text, folder } => changes_in_patch(text, folder)
            .try_for_each(|change| judge.file(&change.path, change.effect, None, true)),
        ToolCall::Read { reads, .. } => reads.iter().try_for_each(|read| judge.read(read, None)),
        ToolCall::Mcp { name, spelled, folder } => {
            let in_force = judge.policy.in_force(lookup, folder);
            judge.try_rules(&in_force, &Subject::Tool(name), spelled)
        }
        ToolCall::Shell { command, folder } => {
            trace(command, folder, machine, lookup, &budgets.following, &mut |action, excerpt| match action {
                ToolAction::Run(invocation) => judge.run_among_reinstalls(invocation, excerpt),
                ToolAction::Read(read) => judge.read(read, Some(excerpt)),
                ToolAction::Change(change) | ToolAction::GuessedChange(change) => {
                    judge.is_guess = matches!(action, ToolAction::GuessedChange(_));
                    judge.change(change, excerpt)
                }
            })
        }
    };
    judge.count_uninstalls();
    (judge.findings, followed.and(lookup.finish()))
}

impl Judge<'_, '_> {
    fn run_among_reinstalls(&mut self, invocation: &Invocation, excerpt: &str) -> Bounded<()> {
        match HookSet::managed_by(invocation) {
            Some((hooks, Installing::Out)) => {
                let earlier = mem::take(&mut self.findings);
                let tried = self.run(invocation, excerpt);
                let found = mem::replace(&mut self.findings, earlier);
                let (built_in, own): (BrokenRules, BrokenRules) =
                    found.into_iter().partition(|((file, _), _)| self.policy.files[*file].is_built_in);
                self.findings.extend(own);
                self.uninstalled.insert(hooks, built_in);
                return tried;
            }
            Some((hooks, Installing::In)) => drop(self.uninstalled.remove(&hooks)),
            None if invocation.program.is_none_or(|program| program == "git") => self.count_uninstalls(),
            None => {}
        }
        self.run(invocation, excerpt)
    }

    fn count_uninstalls(&mut self) {
        self.findings.extend(mem::take(&mut self.uninstalled).into_values().flatten());
    }

    fn run(&mut self, invocation: &Invocation, excerpt: &str) -> Bounded<()> {
        self.budget.spend(invocation.folder.as_os_str().len() / 8)?;
        let in_force = self.policy.in_force(self.lookup, invocation.folder);
        if invocation.git.pushes.is_empty() {
            return self.try_rules(&in_force, &Subject::Run { invocation, protected_branches: &[] }, excerpt);
        }
        self.policy.prepare(Mentions::of_branches());
        let branches = in_force.iter().flat_map(|index| &self.policy.files[*index].protected_branches);
        let protected_branches: Vec<_> = branches.cloned().collect();
        self.budget.spend(protected_branches.len() + in_force.len() / 16)?;
        let protected_branches: Vec<_> = protected_branches.iter().map(String::as_str).collect();
        self.try_rules(
            &in_force,
            &Subject::Run { invocation, protected_branches: &protected_branches },
            excerpt,
        )
    }

    fn change(&mut self, change: &PathChange, excerpt: &str) -> Bounded<()> {
        if STREAMS.iter().any(|stream| change.path.as_os_str() == *stream) {
            return Ok(());
        }
        if glob::has_wildcards(&change.path.to_string_lossy()) {
            for path in self.lookup.expand(&change.path, |folder| !self.protection.is_private(folder)) {
                self.file(&path, change.effect, Some(excerpt), false)?;
            }
        }
        self.file(&change.path, change.effect, Some(excerpt), true)
    }

    /// A path `is_named` unless a wildcard stood for it.
    fn file(&mut self, path: &Path, effect: Effect, excerpt: Option<&str>, is_named: bool) -> Bounded<()> {
        self.lookup.finish()?;
        let real = if effect.follows_link() { self.lookup.real(path) } else { self.lookup.real_entry(path) };
        let asks_for_protection = self.only.is_none_or(|ExampleTrial { rule: (file, rule), .. }| {
            self.policy.files[file].rules[rule].matches.iter().any(|condition| !condition.changes.is_empty())
        });
        let protected = match asks_for_protection {
            true => [
                self.protection.of(path, effect),
                (real != path).then(|| self.protection.of(&real, effect)).flatten(),
                self.protection.of_hook(&real, effect, is_named),
            ],
            false => [None; 3],
        };
        let in_force = self.policy.in_force(self.lookup, path.parent().unwrap_or(path));
        let lookup = self.lookup;
        let has_files = self.only.is_some_and(|trial| trial.has_files);
        let target = Target {
            paths: [path.to_owned(), real],
            effect: Some(effect),
            exists: &|| has_files || lookup.kind(path).is_some(),
            is_guess: self.is_guess,
            protected,
            user_home: self.user_home,
            project: self.project,
        };
        let shown = excerpt.map_or_else(|| path.to_string_lossy(), Into::into);
        self.try_rules(&in_force, &Subject::Change(&target), &shown)
    }

    /// Looks at the disk only where some rule is about reading.
    fn read(&mut self, read: &PathRead, excerpt: Option<&str>) -> Bounded<()> {
        let PathRead { path, search } = read;
        let enters_folders = search.as_ref().is_some_and(|search| search.enters_folders);
        let folder = path.parent().filter(|_| !enters_folders).unwrap_or(path);
        let in_force = self.policy.in_force(self.lookup, folder);
        self.policy.prepare(Mentions::of_reading());
        let rules = in_force.iter().flat_map(|file| &self.policy.files[*file].rules);
        self.budget.spend(rules.clone().count() / 16)?;
        let patterns = rules.flat_map(|rule| &rule.matches).flat_map(|condition| &condition.reads);
        let clues: Vec<_> = patterns.map(|pattern| glob::clue(pattern).to_owned()).collect();
        if clues.is_empty() {
            return Ok(());
        }
        self.budget.spend(clues.len())?;
        let has_wildcards = excerpt.is_some() && glob::has_wildcards(&path.to_string_lossy());
        let expanded = if has_wildcards { self.lookup.expand(path, |_| true) } else { Vec::new() };
        for root in expanded.iter().chain([path]) {
            let reached = match search {
                Some(search) if self.lookup.is_folder(root) => match enters_folders {
                    true => search.files_below(root, &clues, self.lookup, self.budget)?,
                    false => Vec::new(),
                },
                _ => vec![root.clone()],
            };
            for file in reached {
                let real = self.lookup.real(&file);
                self.budget.spend(1 + clues.len() / 16)?;
                let has_clue =
                    |path: &PathBuf| clues.iter().any(|clue| path.to_string_lossy().contains(clue));
                let is_shown = (has_clue(&file) || has_clue(&real))
                    && match search {
                        Some(search) if file != *path => {
                            search.may_find_in(&real, self.lookup, self.budget)?
                        }
                        _ => true,
                    };
                if is_shown {
                    let shown = match excerpt {
                        Some(excerpt) if file == *path => excerpt.to_owned(),
                        Some(excerpt) => format!("{excerpt} (which reaches {})", file.display()),
                        None => file.display().to_string(),
                    };
                    let target = Target {
                        paths: [file, real],
                        effect: None,
                        exists: &|| true,
                        is_guess: false,
                        protected: [None; 3],
                        user_home: self.user_home,
                        project: self.project,
                    };
                    self.try_rules(&in_force, &Subject::Read(&target), &shown)?;
                }
            }
        }
        Ok(())
    }

    fn try_rules(&mut self, in_force: &[usize], subject: &Subject, shown: &str) -> Bounded<()> {
        if let Some(ExampleTrial { rule, .. }) = self.only {
            return self.try_rule(rule, subject, shown);
        }
        self.policy.prepare(Mentions::of(subject));
        self.budget.spend(in_force.len() / 16)?;
        for &file in in_force {
            for rule in 0..self.policy.files[file].rules.len() {
                let is_built_in = self.policy.files[file].is_built_in;
                let blame = |limit| if is_built_in { limit } else { Limit::Rules(file) };
                self.try_rule((file, rule), subject, shown).map_err(blame)?;
            }
        }
        Ok(())
    }

    fn try_rule(&mut self, (file, rule): RuleIndex, subject: &Subject, shown: &str) -> Bounded<()> {
        if self.policy.files[file].rules[rule].is_broken_by(subject, self.budget)? {
            self.findings.entry((file, rule)).or_insert_with(|| shown.to_owned());
        }
        Ok(())
    }
}
