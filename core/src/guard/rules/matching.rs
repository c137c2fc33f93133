//! Whether a match holds for an action.

use std::path::{Path, PathBuf};

use super::format::{Match, Protected, PushKind, PushTarget};
use crate::guard::action::{Effect, Invocation};
use crate::guard::arguments::{Arguments, Operand};
use crate::guard::git::{Force, RefUpdate, Setting};
use crate::guard::glob;

/// These names count as the default branch if the repository does not record one.
const USUAL_DEFAULTS: [&str; 2] = ["main", "master"];

pub(crate) enum Subject<'a> {
    Run { invocation: &'a Invocation<'a>, protected_branches: &'a [&'a str] },
    Change(&'a Target<'a>),
}

/// One file that a change would reach.
pub(crate) struct Target<'a> {
    /// The path as it was named, and the same path with links followed.
    pub paths: [PathBuf; 2],
    pub effect: Effect,
    pub protected: [Option<Protected>; 3],
    pub user_home: Option<&'a Path>,
    /// Finds the repository that the agent works in.
    pub project: &'a dyn Fn() -> Option<PathBuf>,
}

/// Whether any entry passes the test. An empty list sets no condition, so it holds.
fn holds<T>(list: &[T], test: impl FnMut(&T) -> bool) -> bool {
    list.is_empty() || list.iter().any(test)
}

impl Match {
    pub(crate) fn holds_for(&self, subject: &Subject) -> bool {
        match subject {
            Subject::Change(target) => self.is_about_files() && self.holds_for_change(target),
            Subject::Run { invocation, protected_branches } => {
                !self.is_about_files() && self.holds_for_run(invocation, protected_branches)
            }
        }
    }

    fn holds_for_change(&self, target: &Target) -> bool {
        holds(&self.changes, |kind| target.protected.contains(&Some(*kind)))
            && holds(&self.writes, |pattern| {
                target.matches(pattern) || target.matches(&format!("{pattern}/*"))
            })
            && holds(&self.removes, |pattern| target.effect.removes() && target.matches(pattern))
    }

    fn holds_for_run(&self, invocation: &Invocation, protected_branches: &[&str]) -> bool {
        let Some(operands) = self.operands_after_command(invocation) else { return false };
        let has_option = |pattern: &String| has_option(invocation.arguments, pattern);
        let has_argument =
            |pattern: &String| operands.iter().any(|operand| glob::matches(pattern, &operand.text));
        let has_variable = |pattern: &String| {
            let (name, value) = pattern.split_once('=').unwrap_or_default();
            invocation.scope.exported(name).is_some_and(|actual| glob::matches(value, actual))
        };
        let has_setting = |pattern: &String| {
            invocation.git.settings.iter().any(|setting| {
                let wanted = Setting::parse(pattern);
                glob::matches(&wanted.key, &setting.key) && glob::matches(&wanted.value, &setting.value)
            })
        };
        let is_pushed = |update: &RefUpdate| {
            holds(&self.push, |kind| is_of_kind(update, *kind))
                && self.push_to.is_none_or(|target| reaches_target(update, target, protected_branches))
        };
        holds(&self.option, has_option)
            && holds(&self.argument, has_argument)
            && holds(&self.env, has_variable)
            && holds(&self.git_config, has_setting)
            && (!self.is_about_pushes() || invocation.git.pushes.iter().any(is_pushed))
            && (!self.drops_hooks || invocation.git.drops_hooks)
            && !self.unless_option.iter().any(has_option)
            && !self.unless_argument.iter().any(has_argument)
    }

    /// The operands that follow the subcommands, if this is one of the match's commands.
    fn operands_after_command<'a>(&self, invocation: &Invocation<'a>) -> Option<&'a [Operand]> {
        let all = invocation.arguments.operands.as_slice();
        if self.command.is_empty() {
            return Some(all);
        }
        self.command.iter().find_map(|command| {
            let mut words = command.split_whitespace();
            let name = words.next()?;
            let program_matches = match invocation.program {
                Some(program) => glob::matches(name, program),
                // `$TOOL uninstall` could be anything, so an unknown program matches only on two further
                // words.
                None => words.clone().count() + usize::from(self.is_about_arguments()) >= 2,
            };
            let mut rest = Some(all).filter(|_| program_matches)?;
            for word in words {
                let next = rest
                    .iter()
                    .position(|operand| !operand.may_be_value || glob::matches(word, &operand.text))?;
                rest = Some(&rest[next + 1..]).filter(|_| glob::matches(word, &rest[next].text))?;
            }
            Some(rest)
        })
    }
}

fn has_option(arguments: &Arguments, pattern: &str) -> bool {
    match pattern.split_once('=') {
        Some((name, value)) => arguments.values(name).any(|actual| glob::matches(value, actual)),
        None => arguments.has(pattern),
    }
}

fn is_of_kind(update: &RefUpdate, kind: PushKind) -> bool {
    match kind {
        PushKind::Forced => update.force != Force::None,
        PushKind::ForcedWithoutLease => update.force == Force::Unleased,
        PushKind::Deletion => update.deletes,
    }
}

fn reaches_target(update: &RefUpdate, target: PushTarget, protected_branches: &[&str]) -> bool {
    let Some(branch) = &update.branch else { return false };
    // Either side may be a pattern: `release/*` in policy, or `refs/heads/*` in a refspec.
    let is_hit = |guarded: &&str| match branch.split_once('*') {
        Some((before, after)) if guarded.starts_with(before) && guarded.ends_with(after) => true,
        _ => glob::matches(guarded, branch),
    };
    let default = update.default_branch.as_deref();
    match target {
        PushTarget::Protected => default.iter().chain(protected_branches).any(is_hit),
        PushTarget::Default => default.as_ref().map_or_else(|| USUAL_DEFAULTS.iter().any(is_hit), is_hit),
    }
}

impl Target<'_> {
    /// A pattern is absolute, starts at `~/` or `./`, or else matches the end of a path. Inside the agent's
    /// repository, only the part of the path below the repository's root is matched.
    fn matches(&self, pattern: &str) -> bool {
        let matches = |pattern: &str, path: &Path| {
            let path = Path::new("/").join(path).to_string_lossy().into_owned();
            glob::matches(pattern, &path)
                || (self.effect.reaches_inside() && glob::matches(pattern, &(path + "/")))
        };
        let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        let anywhere = anchored.map_or_else(|| format!("*/{pattern}"), |rest| format!("*{rest}"));
        self.paths.iter().any(|path| match pattern.strip_prefix('~') {
            Some(rest) if rest.starts_with('/') => self
                .user_home
                .and_then(|home| path.strip_prefix(home).ok())
                .is_some_and(|path| matches(rest, path)),
            _ if pattern.starts_with('/') => matches(pattern, path),
            _ => {
                let inside = || path.strip_prefix((self.project)()?).ok();
                matches(&anywhere, path)
                    && inside().is_none_or(|path| matches(anchored.unwrap_or(&anywhere), path))
            }
        })
    }
}
