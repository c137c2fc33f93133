//! Tries each action of a tool call against each rule in force.

mod erasing;
mod reading;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::action::{Effect, Invocation, PathChange, PathRead, ToolAction};
use super::budget::{Bounded, Limit, WorkBudget};
use super::discard::Discard;
use super::glob;
use super::lookup::Lookup;
use super::machine::Machine;
use super::programs::{HookSet, Installing, changes_in_patch};
use super::protected::Protection;
use super::rules::{Policy, Protected, Subject, Target, ToolName};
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

pub(crate) struct Judged {
    pub broken: BrokenRules,
    pub discards: Vec<Discard>,
    /// Whether all of the call was seen.
    pub followed: Bounded<()>,
}

struct Judge<'a, 'p> {
    machine: &'a Machine<'a>,
    /// Where the call runs.
    folder: &'a Path,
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
    discards: Vec<Discard>,
}

/// Finds what `call` breaks, and what it would destroy.
pub(crate) fn judge(
    call: &ToolCall,
    machine: &Machine,
    lookup: &Lookup,
    policy: &mut Policy,
    budgets: &CallBudgets,
    only: Option<ExampleTrial>,
) -> Judged {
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
        machine,
        folder,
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
        discards: Vec::new(),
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
                ToolAction::Discard(discard) => {
                    judge.note_discard(discard);
                    lookup.finish()
                }
                ToolAction::Read(read) => judge.read(read, Some(excerpt)),
                ToolAction::Change(change) | ToolAction::GuessedChange(change) => {
                    judge.is_guess = matches!(action, ToolAction::GuessedChange(_));
                    judge.change(change, excerpt)
                }
            })
        }
    };
    judge.count_uninstalls();
    Judged { broken: judge.findings, discards: judge.discards, followed: followed.and(lookup.finish()) }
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
        self.policy.prepare_for_pushing();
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
        let mut protected = match asks_for_protection {
            true => [
                self.protection.of(path, effect),
                (real != path).then(|| self.protection.of(&real, effect)).flatten(),
                self.protection.of_hook(&real, effect, is_named),
            ],
            false => [None; 3],
        };
        // The largest loss is the true reason, and being outside the project is the vaguest.
        match (asks_for_protection && effect == Effect::EraseTree)
            .then(|| self.cost_of_erasing(path, &real))
            .flatten()
        {
            Some(Protected::OutsideTree) if protected != [None; 3] => {}
            Some(kind) => protected = [Some(kind), None, None],
            None => {}
        }
        if effect.erases() {
            self.note_removal(&real, effect);
        }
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

    fn try_rules(&mut self, in_force: &[usize], subject: &Subject, shown: &str) -> Bounded<()> {
        if let Some(ExampleTrial { rule, .. }) = self.only {
            return self.try_rule(rule, subject, shown);
        }
        self.policy.prepare_for(subject, self.budget)?;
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
