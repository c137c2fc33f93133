//! Follows a git command: its aliases, what it pushes, what it runs, and what it changes for the next.

use std::rc::Rc;

use super::Tracer;
use crate::guard::action::{Effect, GitFacts, PathChange};
use crate::guard::arguments::{Arguments, Grammar};
use crate::guard::budget::{Bounded, WORD_STEPS};
use crate::guard::git::{self, RefUpdate, Repository, Setting};
use crate::guard::programs;
use crate::guard::shell::unknown;

impl<'a> Tracer<'a> {
    /// `program` is `None` for a command whose name is unknown, which is taken for git if it reads like git.
    pub(super) fn git(&mut self, program: Option<&str>, words: &[String], input: &str) -> Bounded<String> {
        let (global, command) = git::GLOBAL_OPTIONS.read_leading(words);
        let is_built_in = command.first().is_some_and(|subcommand| git::is_built_in(subcommand));
        if program.is_none() && !is_built_in {
            return self
                .report(None, &programs::read_arguments(None, words), GitFacts::default())
                .map(|()| unknown());
        }
        self.in_subshell(|tracer| {
            for folder in global.values("-C") {
                tracer.enter(folder)?;
            }
            if let Some(git_dir) = global.value("--git-dir") {
                tracer.scope.export("GIT_DIR", git_dir);
            }
            let overrides = git::overrides(&global, &tracer.scope);
            let size = |setting: &Setting| setting.key.len() + setting.value.len() + WORD_STEPS;
            tracer.budget.spend(overrides.iter().map(size).sum())?;
            let arguments = git::read_subcommand(command);
            if global.has("--help") || arguments.has_any(&["--help", "-h"]) {
                return Ok(unknown());
            }
            if !is_built_in && let Some((name, rest)) = command.split_first() {
                tracer.alias(name, rest, &overrides, input)?;
            }
            tracer.report_git(program, &arguments, &overrides)?;
            tracer.print(programs::printed_by_git(command), "")?;
            tracer.git_discards(&global, &arguments, command)?;
            tracer.git_effects(&arguments, command)
        })
    }

    pub(super) fn repository(&mut self) -> Bounded<Rc<Repository<'a>>> {
        let git_dir = self.scope.exported("GIT_DIR");
        self.budget.spend(self.folder.as_os_str().len() + git_dir.map_or(0, str::len))?;
        Ok(self.repositories.find(&self.folder, git_dir))
    }

    fn alias(&mut self, name: &str, words: &[String], overrides: &[Setting], input: &str) -> Bounded<()> {
        let key = format!("alias.{}", name.to_ascii_lowercase());
        let Some(alias) = self.repository()?.value(&key, overrides) else { return Ok(()) };
        // The overrides reach the aliased command, as they do in git.
        let options =
            overrides.iter().flat_map(|Setting { key, value }| ["-c".to_owned(), format!("{key}={value}")]);
        self.scope.set("git_options", options.collect());
        let text = match alias.strip_prefix('!') {
            Some(shell_text) => format!("{shell_text} \"$@\""),
            None => format!("command git \"${{git_options[@]}}\" {alias} \"$@\""),
        };
        self.script_with(&text, words, input).map(drop)
    }

    fn report_git(
        &mut self,
        program: Option<&str>,
        arguments: &Arguments,
        overrides: &[Setting],
    ) -> Bounded<()> {
        let facts = GitFacts { settings: overrides, ..GitFacts::default() };
        match arguments.operands.first().map(|subcommand| subcommand.text.as_str()) {
            Some("push") => {
                let pushes = git::ref_updates(arguments, &*self.repository()?, overrides, self.budget)?;
                self.report(program, arguments, GitFacts { pushes: &pushes, ..facts })
            }
            Some("config") => {
                let written = git::written_by(arguments);
                let mut drops_hooks = false;
                if let Some(setting) = &written {
                    let repository = self.repository()?;
                    drops_hooks = match git::unsets(arguments) {
                        true => repository.unsetting_drops_hooks(&setting.key),
                        false => repository.setting_drops_hooks(setting, &self.hook_folders),
                    };
                    repository.configure(setting);
                }
                self.report(
                    program,
                    arguments,
                    GitFacts { settings: written.as_slice(), drops_hooks, ..facts },
                )
            }
            _ => self.report(program, arguments, facts),
        }
    }

    /// A ref that a request to a forge would delete or force.
    pub(super) fn forge_update(
        &mut self,
        program: &str,
        arguments: &Arguments,
    ) -> Bounded<Option<RefUpdate>> {
        let Some(update) = programs::forge_update(program, arguments) else { return Ok(None) };
        let default_branch = self.repository()?.default_branch("origin").map(Rc::from);
        Ok(Some(RefUpdate::of_ref(&update.name, update.deletes, default_branch)))
    }

    /// Follows what the command runs and changes, and returns what it prints.
    fn git_effects(&mut self, arguments: &Arguments, command: &[String]) -> Bounded<String> {
        let operands = arguments.operand_texts();
        if let ["checkout" | "switch" | "rebase" | "branch", _, ..] | ["checkout" | "switch"] = operands[..] {
            self.repository()?.follow(arguments, &self.folder);
        }
        let abbreviates = arguments.has_any(&["--abbrev-ref", "--short"]);
        let after = |word: &str| command.splitn(2, |other| other == word).nth(1).unwrap_or_default();
        let answer = match operands[..] {
            ["branch"] if arguments.has("--show-current") => self.repository()?.current_branch(),
            ["rev-parse" | "symbolic-ref", "HEAD"] if abbreviates => self.repository()?.current_branch(),
            ["rev-parse"] if arguments.has("--show-toplevel") => {
                Some(self.repository()?.work_tree.display().to_string())
            }
            ["rev-parse"] if arguments.has_any(&["--git-dir", "--absolute-git-dir"]) => {
                Some(self.repository()?.git_dir.display().to_string())
            }
            ["rev-parse"] if arguments.has("--git-common-dir") => {
                Some(self.repository()?.common_dir().display().to_string())
            }
            ["rev-parse", path] if arguments.has("--git-path") && path.split('/').next() == Some("hooks") => {
                Some(format!("{}{}", self.repository()?.hooks_folder().display(), &path["hooks".len()..]))
            }
            ["rebase", ..] => {
                for text in arguments.values("--exec") {
                    self.text(text, "")?;
                }
                None
            }
            ["clone", source, ..] if arguments.has("--mirror") => {
                let name = source.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
                let usual = format!("{}.git", name.trim_end_matches(".git"));
                let folder = self.path(operands.get(2).copied().unwrap_or(&usual))?;
                self.repositories.find(&folder, None).configure(&Setting::parse("remote.origin.mirror"));
                None
            }
            ["bisect", "run", ..] => self.run(after("run"), "").map(|_| None)?,
            ["submodule", "foreach", ..] => {
                self.enter(&unknown())?;
                match Grammar("").read_leading(after("foreach")).1 {
                    [text] => self.text(text, "").map(|_| None)?,
                    command => self.run(command, "").map(|_| None)?,
                }
            }
            ["rm" | "mv", ..] if arguments.has_any(&["--dry-run", "-n", "--cached"]) => None,
            ["mv", ..] => self.write_files("mv", &command[1..]).map(|()| None)?,
            // Git removes only what it tracks, so this erases no tree.
            ["rm", ref paths @ ..] => {
                for path in paths {
                    self.change(PathChange { path: self.path(path)?, effect: Effect::RemoveTree })?;
                }
                None
            }
            ["restore", ..] if arguments.has("--staged") && !arguments.has("--worktree") => None,
            ["restore" | "checkout", ..] => {
                for file in &operands[1..] {
                    self.change(PathChange { path: self.path(file)?, effect: Effect::Replace })?;
                }
                None
            }
            _ => None,
        };
        Ok(answer.map_or_else(unknown, |answer| answer + "\n"))
    }
}
