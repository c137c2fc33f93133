//! Tries each action of a tool call against each rule in force.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::action::{Effect, Invocation, PathChange, ToolAction};
use super::budget::{Bounded, WorkBudget};
use super::glob;
use super::lookup::Lookup;
use super::machine::Machine;
use super::programs::changes_in_patch;
use super::protected::Protection;
use super::rules::{Policy, Subject, Target};
use super::trace::trace;

/// Writing to these changes no file, and nearly every command does it.
const STREAMS: [&str; 4] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"];

pub(crate) enum ToolCall<'a> {
    Shell { command: &'a str, folder: PathBuf },
    Edit { path: PathBuf },
    Patch { text: &'a str, folder: PathBuf },
}

/// For each broken rule, by its file's index and its own, the first command or path that broke it.
pub(crate) type BrokenRules = BTreeMap<(usize, usize), String>;

/// Following a command and trying rules are paid for apart, so that more rules never make the guard
/// follow less of a command.
pub(crate) struct CallBudgets {
    following: WorkBudget,
    matching: WorkBudget,
}

impl CallBudgets {
    pub(crate) fn for_input(bytes: usize) -> Self {
        Self { following: WorkBudget::for_input(bytes), matching: WorkBudget::for_input(bytes) }
    }
}

struct Judge<'a, 'p> {
    policy: &'a mut Policy<'p>,
    lookup: &'a Lookup<'a>,
    protection: Protection<'a>,
    budget: &'a WorkBudget,
    user_home: Option<&'a Path>,
    project: &'a dyn Fn() -> Option<PathBuf>,
    findings: BrokenRules,
}

/// What `call` breaks, and whether all of it was seen.
pub(crate) fn judge(
    call: &ToolCall,
    machine: &Machine,
    lookup: &Lookup,
    policy: &mut Policy,
    budgets: &CallBudgets,
) -> (BrokenRules, Bounded<()>) {
    let user_home = machine.context.user_home().ok();
    let folder = match call {
        ToolCall::Shell { folder, .. } | ToolCall::Patch { folder, .. } => folder,
        ToolCall::Edit { path } => path,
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
        findings: BrokenRules::new(),
    };
    let followed = match call {
        ToolCall::Edit { path } => judge.file(path, Effect::Write, None, true),
        ToolCall::Patch { text, folder } => changes_in_patch(text, folder)
            .try_for_each(|change| judge.file(&change.path, change.effect, None, true)),
        ToolCall::Shell { command, folder } => {
            trace(command, folder, machine, lookup, &budgets.following, &mut |action, excerpt| match action {
                ToolAction::Run(invocation) => judge.run(invocation, excerpt),
                ToolAction::Change(change) => judge.change(change, excerpt),
            })
        }
    };
    (judge.findings, followed.and(lookup.finish()))
}

impl Judge<'_, '_> {
    fn run(&mut self, invocation: &Invocation, excerpt: &str) -> Bounded<()> {
        self.budget.spend(invocation.folder.as_os_str().len() / 8)?;
        let in_force = self.policy.in_force(self.lookup, invocation.folder);
        let files = in_force
            .iter()
            .map(|index| &self.policy.files[*index])
            .filter(|_| !invocation.git.pushes.is_empty());
        let protected_branches: Vec<_> =
            files.flat_map(|file| &file.protected_branches).map(String::as_str).collect();
        self.budget.spend(protected_branches.len().saturating_mul(invocation.git.pushes.len()))?;
        let subject = Subject::Run { invocation, protected_branches: &protected_branches };
        try_rules(self.policy, &in_force, &subject, excerpt, self.budget, &mut self.findings)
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
        let through_link = (real != path).then(|| self.protection.of(&real, effect)).flatten();
        let protected = [
            self.protection.of(path, effect),
            through_link,
            self.protection.of_hook(&real, effect, is_named),
        ];
        let in_force = self.policy.in_force(self.lookup, path.parent().unwrap_or(path));
        let target = Target {
            paths: [path.to_owned(), real],
            effect,
            protected,
            user_home: self.user_home,
            project: self.project,
        };
        let shown = excerpt.map_or_else(|| path.to_string_lossy(), Into::into);
        try_rules(self.policy, &in_force, &Subject::Change(&target), &shown, self.budget, &mut self.findings)
    }
}

fn try_rules(
    policy: &Policy,
    in_force: &[usize],
    subject: &Subject,
    shown: &str,
    budget: &WorkBudget,
    findings: &mut BrokenRules,
) -> Bounded<()> {
    for &file in in_force {
        for (index, rule) in policy.files[file].rules.iter().enumerate() {
            budget.spend(rule.matches.iter().map(|condition| 1 + condition.patterns().count() / 4).sum())?;
            if rule.matches.iter().any(|condition| condition.holds_for(subject)) {
                findings.entry((file, index)).or_insert_with(|| shown.to_owned());
            }
        }
    }
    Ok(())
}
