//! Whether a match holds for an action.

use std::path::{Path, PathBuf};

use super::format::{Match, Protected, PushKind, PushTarget, Rule};
use crate::guard::action::{Effect, Invocation};
use crate::guard::arguments::{Arguments, Operand};
use crate::guard::budget::{Bounded, WorkBudget};
use crate::guard::git::{Force, RefUpdate, Setting, USUAL_DEFAULTS};
use crate::guard::glob;
use crate::guard::programs::statements;

pub(crate) enum Subject<'a> {
    Run { invocation: &'a Invocation<'a>, protected_branches: &'a [&'a str] },
    Change(&'a Target<'a>),
    Read(&'a Target<'a>),
    Tool(&'a ToolName),
}

/// Each way to read an MCP tool's name as `SERVER/TOOL`. Some harnesses join the two with a mark that either may hold.
pub(crate) struct ToolName(pub Vec<String>);

/// Harnesses differ in which of these marks they turn into `_`, so a name and a pattern lose the difference.
fn with_underscores(name: &str) -> String {
    let mut in_class = false;
    let level = |character| {
        in_class = (in_class || character == '[') && character != ']';
        if !in_class && matches!(character, '-' | '.' | ' ') { '_' } else { character }
    };
    name.chars().map(level).collect::<String>().to_lowercase()
}

/// One file that a change or a read would reach.
pub(crate) struct Target<'a> {
    /// The path as it was named, and the same path with links followed.
    pub paths: [PathBuf; 2],
    /// A read has none.
    pub effect: Option<Effect>,
    pub exists: &'a dyn Fn() -> bool,
    /// A change that was only guessed at is held against protected paths, and against no pattern.
    pub is_guess: bool,
    pub protected: [Option<Protected>; 3],
    pub user_home: Option<&'a Path>,
    /// Finds the repository that the agent works in.
    pub project: &'a dyn Fn() -> Option<PathBuf>,
}

impl Rule {
    pub(crate) fn is_broken_by(&self, subject: &Subject, budget: &WorkBudget) -> Bounded<bool> {
        let matcher = Matcher { budget };
        let is_broken = matcher.any(&self.matches, |condition| match subject {
            Subject::Change(target) => condition.is_about_changes() && matcher.change(condition, target),
            Subject::Read(target) => {
                matcher.any(&condition.reads, |pattern| matcher.covers(condition, target, pattern))
            }
            Subject::Tool(ToolName(names)) => matcher.any(&condition.tool, |pattern| {
                let pattern = with_underscores(pattern);
                matcher.any(names, |name| matcher.fits(&pattern, &with_underscores(name)))
            }),
            Subject::Run { invocation, protected_branches } => {
                condition.is_about_commands() && matcher.run(condition, invocation, protected_branches)
            }
        });
        budget.spend(1).map(|()| is_broken)
    }
}

/// Pays for every comparison, since a stranger chooses the patterns. Once the budget is spent, every search ends.
struct Matcher<'a> {
    budget: &'a WorkBudget<'a>,
}

impl Matcher<'_> {
    fn paid<T>(&self, items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        items.into_iter().take_while(|_| self.budget.spend(1).is_ok())
    }

    fn any<T>(&self, items: impl IntoIterator<Item = T>, test: impl FnMut(T) -> bool) -> bool {
        self.paid(items).any(test)
    }

    /// Whether any entry passes the test. An empty list sets no condition, so it holds.
    fn holds<T>(&self, list: &[T], test: impl FnMut(&T) -> bool) -> bool {
        list.is_empty() || self.any(list, test)
    }

    fn fits(&self, pattern: &str, text: &str) -> bool {
        glob::matches(pattern, text, self.budget)
    }

    fn change(&self, condition: &Match, target: &Target) -> bool {
        self.holds(&condition.changes, |kind| target.protected.contains(&Some(*kind)))
            && self.holds(&condition.writes, |pattern| self.covers(condition, target, pattern))
            && self.holds(&condition.modifies, |pattern| self.covers(condition, target, pattern))
            && (condition.modifies.is_empty() || (target.exists)())
            && (condition.removes.is_empty() || target.effect.is_some_and(Effect::removes))
            && self.holds(&condition.removes, |pattern| self.reaches(condition, target, pattern))
    }

    /// Whether the pattern names the file, or a folder that it is in.
    fn covers(&self, condition: &Match, target: &Target, pattern: &str) -> bool {
        self.reaches(condition, target, pattern) || self.reaches(condition, target, &format!("{pattern}/*"))
    }

    /// An exception holds for one name of a file, so a link with a harmless name hides nothing.
    fn reaches(&self, condition: &Match, target: &Target, pattern: &str) -> bool {
        let [named, real] = &target.paths;
        !target.is_guess
            && [named].into_iter().chain((real != named).then_some(real)).any(|path| {
                self.fits_path(target, path, pattern)
                    && !self.any(&condition.unless_path, |excepted| self.fits_path(target, path, excepted))
            })
    }

    fn run(&self, condition: &Match, invocation: &Invocation, protected_branches: &[&str]) -> bool {
        let Some(operands) = self.operands_after_command(condition, invocation) else { return false };
        let has_option = |pattern: &String| self.has_option(invocation.arguments, pattern);
        let has_argument = |pattern: &String| self.any(operands, |operand| self.fits(pattern, &operand.text));
        let has_variable = |pattern: &String| {
            let (name, value) = pattern.split_once('=').unwrap_or_default();
            invocation.scope.exported(name).is_some_and(|actual| self.fits(value, actual))
        };
        let has_setting = |pattern: &String| {
            self.any(invocation.git.settings, |setting| {
                let wanted = Setting::parse(pattern);
                self.fits(&wanted.key, &setting.key) && self.fits(&wanted.value, &setting.value)
            })
        };
        let is_pushed = |update: &RefUpdate| {
            self.holds(&condition.push, |kind| is_of_kind(update, *kind))
                && condition.push_to.is_none_or(|target| self.pushes_to(update, target, protected_branches))
        };
        self.holds(&condition.option, has_option)
            && self.holds(&condition.argument, has_argument)
            && self.holds(&condition.env, has_variable)
            && self.holds(&condition.git_config, has_setting)
            && (!condition.is_about_pushes() || self.any(invocation.git.pushes, is_pushed))
            && (!condition.drops_hooks || invocation.git.drops_hooks)
            && (condition.statement.is_empty() || self.has_statement(condition, invocation))
            && !self.any(&condition.unless_env, has_variable)
            && !self.any(&condition.unless_option, has_option)
            && !self.any(&condition.unless_argument, has_argument)
    }

    /// The operands that follow the subcommands, if this is one of the match's commands.
    fn operands_after_command<'i>(
        &self,
        condition: &Match,
        invocation: &Invocation<'i>,
    ) -> Option<&'i [Operand]> {
        let all = invocation.arguments.operands.as_slice();
        if condition.command.is_empty() {
            return Some(all);
        }
        self.paid(&condition.command).find_map(|command| {
            let mut words = command.split_whitespace();
            let name = words.next()?;
            let evidence = || words.clone().take(2).count() + usize::from(condition.is_about_arguments());
            let program_matches = match invocation.program {
                // `brew install terraform` only names a program, so a guess needs more than the name.
                Some(program) => self.fits(name, program) && (!invocation.is_guess || evidence() >= 1),
                // `$TOOL uninstall` could be anything, so an unknown program matches only on two further
                // words.
                None => evidence() >= 2,
            };
            let mut rest = Some(all).filter(|_| program_matches)?;
            for word in words {
                let next = self
                    .paid(rest)
                    .position(|operand| !operand.may_be_value || self.fits(word, &operand.text))?;
                rest = Some(&rest[next + 1..]).filter(|_| self.fits(word, &rest[next].text))?;
            }
            Some(rest)
        })
    }

    fn has_statement(&self, condition: &Match, invocation: &Invocation) -> bool {
        let Arguments { flags, operands } = invocation.arguments;
        let values = flags.iter().filter_map(|flag| flag.value.as_deref());
        let texts =
            operands.iter().map(|operand| operand.text.as_str()).chain(values).chain([invocation.input]);
        self.any(texts, |text| {
            self.budget.spend(text.len() / 4).is_ok()
                && self.any(statements(text), |statement| {
                    let fits = |pattern: &String| self.fits(&pattern.to_lowercase(), &statement);
                    self.any(&condition.statement, fits) && !self.any(&condition.unless_statement, fits)
                })
        })
    }

    fn has_option(&self, arguments: &Arguments, pattern: &str) -> bool {
        let (name, value) =
            pattern.split_once('=').map_or((pattern, None), |(name, value)| (name, Some(value)));
        self.any(&arguments.flags, |flag| {
            self.budget.spend(flag.steps()).is_ok()
                && flag.is(name)
                && value
                    .is_none_or(|value| flag.value.as_ref().is_some_and(|actual| self.fits(value, actual)))
        })
    }

    fn pushes_to(&self, update: &RefUpdate, target: PushTarget, protected_branches: &[&str]) -> bool {
        let Some(branch) = &update.branch else { return false };
        if self.budget.spend(branch.len() / 16).is_err() {
            return false;
        }
        let around_star = branch.split_once('*');
        // Either side may be a pattern: `release/*` in policy, or `refs/heads/*` in a refspec.
        let is_hit = |guarded: &&str| match around_star {
            Some((before, after)) if guarded.starts_with(before) && guarded.ends_with(after) => true,
            _ => self.fits(guarded, branch),
        };
        let default = update.default_branch.as_deref();
        match target {
            PushTarget::Protected => self.any(default.iter().chain(protected_branches), is_hit),
            PushTarget::Default => default.as_ref().map_or_else(|| USUAL_DEFAULTS.iter().any(is_hit), is_hit),
        }
    }

    /// A pattern is absolute, starts at `~/` or `./`, or else matches the end of a path. Inside the agent's
    /// repository, only the part of the path below the repository's root is matched.
    fn fits_path(&self, target: &Target, path: &Path, pattern: &str) -> bool {
        let matches = |pattern: &str, path: &Path| {
            let path = Path::new("/").join(path).to_string_lossy().into_owned();
            self.budget.spend(path.len() / 64).is_ok()
                && (self.fits(pattern, &path)
                    || (target.effect.is_some_and(Effect::reaches_inside)
                        && self.fits(pattern, &(path + "/"))))
        };
        let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
        let anywhere = anchored.map_or_else(|| format!("*/{pattern}"), |rest| format!("*{rest}"));
        match pattern.strip_prefix('~') {
            Some(rest) if rest.starts_with('/') => target
                .user_home
                .and_then(|home| path.strip_prefix(home).ok())
                .is_some_and(|path| matches(rest, path)),
            _ if pattern.starts_with('/') => matches(pattern, path),
            _ => {
                let inside = || path.strip_prefix((target.project)()?).ok();
                matches(&anywhere, path)
                    && inside().is_none_or(|path| matches(anchored.unwrap_or(&anywhere), path))
            }
        }
    }
}

fn is_of_kind(update: &RefUpdate, kind: PushKind) -> bool {
    match kind {
        PushKind::Forced => update.force != Force::None,
        PushKind::ForcedWithoutLease => update.force == Force::Unleased,
        PushKind::Deletion => update.deletes,
        PushKind::TagRewrite => update.is_tag && (update.deletes || update.force == Force::Leased),
    }
}
