//! Follows one program with its arguments, and whatever it runs in turn.

use std::rc::Rc;

use super::Tracer;
use super::expand::cost;
use crate::guard::action::{Effect, GitFacts, Invocation, PathChange, ToolAction};
use crate::guard::arguments::Arguments;
use crate::guard::budget::Bounded;
use crate::guard::programs::{self, Find, Inner, Wrapped};
use crate::guard::shell::{is_known, unknown};

/// A program's file name, where it can be known. `$BIN/git` is git, and so is `git@2` to `npx`.
fn program_name(word: &str) -> Option<&str> {
    // To zsh, `=git` is git's path.
    let name = word.trim_start_matches('=').rsplit('/').next().filter(|name| is_known(name))?;
    let name = name.split_once('@').map_or(name, |(package, _)| package);
    Some(name.strip_suffix(".exe").unwrap_or(name))
}

impl Tracer<'_> {
    /// Follows a command, and returns what it prints.
    pub(super) fn run(&mut self, command: &[String], input: &str) -> Bounded<String> {
        let Some((name, words)) = command.split_first() else { return Ok(String::new()) };
        self.budget.spend(cost(command))?;
        self.nested(|tracer| match program_name(name) {
            // Where the file system ignores case, `Git` runs too.
            Some(git) if git.eq_ignore_ascii_case("git") => tracer.git(Some("git"), words, input),
            Some(dashed @ ("git-commit" | "git-push")) => {
                tracer.git(Some("git"), &[&[dashed.replace("git-", "")], words].concat(), input)
            }
            Some(program) => tracer.known_program(name, program, words, input),
            None => tracer.unknown_program(words, input),
        })
    }

    pub(super) fn report(
        &mut self,
        program: Option<&str>,
        arguments: &Arguments,
        git: GitFacts,
    ) -> Bounded<()> {
        self.report_piped(program, arguments, git, "")
    }

    fn report_piped(
        &mut self,
        program: Option<&str>,
        arguments: &Arguments,
        git: GitFacts,
        input: &str,
    ) -> Bounded<()> {
        let invocation = Invocation {
            program,
            arguments,
            input,
            scope: &self.scope,
            folder: &self.folder,
            git,
            is_guess: self.is_guess,
        };
        (self.observe)(&ToolAction::Run(invocation), &self.excerpt)
    }

    fn unknown_program(&mut self, words: &[String], input: &str) -> Bounded<String> {
        self.git(None, words, input)?;
        // The unknown word may also be a wrapper, or be empty, as in `$SUDO git push`.
        if let Some(start) = words.iter().position(|word| is_known(word))
            && matches!(program_name(&words[start]), Some("git" | "gh" | "env"))
        {
            self.run(&words[start..], input)?;
        }
        Ok(unknown())
    }

    fn known_program(&mut self, name: &str, program: &str, words: &[String], input: &str) -> Bounded<String> {
        let is_forge = programs::is_forge(program);
        if is_forge && programs::asks_for_help(words) {
            return Ok(unknown());
        }
        let arguments = programs::read_arguments(Some(program), words);
        let pushes = if is_forge { self.forge_update(program, &arguments)? } else { None };
        let facts = GitFacts { pushes: pushes.as_slice(), ..GitFacts::default() };
        self.report_piped(Some(program), &arguments, facts, input)?;
        // A container has its own files and its own git, but its databases are the project's.
        if let Some([name, words @ ..]) = programs::in_container(program, words)
            && let Some(inner) = program_name(name).filter(|inner| !matches!(*inner, "git" | "mosaic"))
        {
            self.report_piped(Some(inner), &Arguments::guess(words), GitFacts::default(), input)?;
        }
        self.read_files(program, words, input)?;
        if !self.is_guess
            && let Some(output) = self.builtin(program, words, input)?
        {
            return Ok(output);
        }
        if let Some(wrapped) = programs::unwrap(program, words) {
            return match (program, &wrapped.inner) {
                ("command" | "builtin", Inner::Command(command)) => self.run(command, input),
                _ => self.in_subshell(|tracer| tracer.wrapped(program, &wrapped, input)),
            };
        }
        if name.contains('/')
            && let Some(text) = self.recall(name, input)?.filter(|text| is_shell_script(text))
        {
            return self.in_subshell(|tracer| tracer.script_with(&text, words, input));
        }
        self.write_files(program, words)?;
        match (program, &arguments.operand_texts()[..]) {
            ("find", _) => return self.find(Find::read(words)),
            ("tee", files) => {
                for file in files {
                    self.remember(self.path(file)?, input, arguments.has("-a"))?;
                }
                return Ok(input.to_owned());
            }
            ("apply_patch" | "applypatch", operands) => {
                let patch = operands.first().copied().unwrap_or(input);
                let folder = self.folder.clone();
                self.budget.spend(patch.len())?;
                for change in programs::changes_in_patch(patch, &folder) {
                    self.change(change)?;
                }
            }
            ("gh", ["pr", "checkout", ..]) | ("glab", ["mr", "checkout", ..]) => {
                self.repositories.find(&self.folder, None).switch(None);
            }
            ("mktemp", []) => return Ok(format!("/tmp/{}\n", unknown())),
            ("mosaic", ["config", "path"]) => return Ok(format!("{}\n", self.machine.home.display())),
            _ if self.is_guess => {}
            _ => self.arguments_as_commands(program, words, input)?,
        }
        Ok(unknown())
    }

    fn arguments_as_commands(&mut self, program: &str, words: &[String], input: &str) -> Bounded<()> {
        for start in programs::inner_starts(program, words) {
            if self.budget.is_ample() {
                self.is_guess = start.is_guess;
                self.in_subshell(|tracer| tracer.run(start.command, input))?;
                self.is_guess = false;
            }
        }
        Ok(())
    }

    pub(super) fn write_files(&mut self, program: &str, words: &[String]) -> Bounded<()> {
        let changes = programs::changes_by(program, words, &self.folder, self.lookup);
        self.file_discards(program, &changes)?;
        changes.into_iter().try_for_each(|change| self.change(change))
    }

    fn wrapped(&mut self, program: &str, wrapped: &Wrapped, input: &str) -> Bounded<String> {
        let Wrapped { options, assignments, inner } = wrapped;
        for name in options.values("--unset") {
            self.scope.unset(name);
        }
        for (name, value) in assignments {
            self.scope.export(name, value);
        }
        if let Some(folder) = options.value("--chdir") {
            self.enter(folder)?;
        }
        // No argument that is mere data reads like a shell with its text.
        self.is_guess &= !(programs::is_shell(program) && matches!(inner, Inner::Text(..)));
        match inner {
            // `shellcheck -s bash release.sh` runs nothing.
            Inner::File(..) | Inner::Input(_) if self.is_guess => Ok(unknown()),
            Inner::Command([]) => Ok(unknown()),
            Inner::Command(command) if program == "xargs" => self.xargs(options, command, input),
            Inner::Command(files) if options.has("--edit") => {
                self.write_files("sudoedit", files).map(|()| unknown())
            }
            Inner::Command(command) => self.run(command, input),
            Inner::Text(text, parameters) => self.script_with(text, parameters, input),
            Inner::File(file, parameters) => match self.recall(file, input)? {
                Some(text) => self.script_with(&text, parameters, ""),
                // Rules can name a script, though the guard does not look inside it.
                None => {
                    if let Some(script) = program_name(file) {
                        self.report(Some(script), &Arguments::guess(parameters), GitFacts::default())?;
                    }
                    Ok(unknown())
                }
            },
            Inner::Input(parameters) => self.script_with(input, parameters, ""),
        }
    }

    pub(super) fn script_with(&mut self, text: &str, parameters: &[String], input: &str) -> Bounded<String> {
        self.scope.set("@", parameters.to_vec());
        self.text(text, input)
    }

    fn xargs(&mut self, options: &Arguments, command: &[String], input: &str) -> Bounded<String> {
        self.budget.spend(input.len())?;
        let input = if input.is_empty() { unknown() } else { input.to_owned() };
        match options.value("-I").or(options.value("-i")).or(options.has("-i").then_some("{}")) {
            Some(placeholder) => self.run_for_each(command, placeholder, input.lines()),
            None => {
                let items = input.split_whitespace().map(str::to_owned);
                self.run(&command.iter().cloned().chain(items).collect::<Vec<_>>(), "")
            }
        }
    }

    fn find(&mut self, find: Find) -> Bounded<String> {
        self.budget.spend(cost(&find.found))?;
        let files = Rc::new(find.files);
        for found in &find.found {
            self.found.insert(self.path(found)?, (Rc::clone(&self.folder), Rc::clone(&files)));
        }
        for found in find.found.iter().filter(|_| find.deletes) {
            self.change(PathChange { path: self.path(found)?, effect: Effect::RemoveTree })?;
        }
        for start in files.starts.iter().filter(|_| find.deletes && files.are_all) {
            self.change(PathChange { path: self.path(start)?, effect: Effect::EraseTree })?;
        }
        let removes = |command: &&[String]| command.first().and_then(|name| program_name(name)) == Some("rm");
        if find.deletes || find.commands.iter().any(removes) {
            self.discard_found(&Rc::clone(&self.folder), &files)?;
        }
        for command in &find.commands {
            self.in_subshell(|tracer| {
                tracer.run_for_each(command, "{}", find.found.iter().map(String::as_str))
            })?;
        }
        Ok(if find.found.is_empty() { unknown() } else { find.found.join("\n") })
    }

    /// Follows `command` once for each item, which takes the place of `placeholder`.
    fn run_for_each<'i>(
        &mut self,
        command: &[String],
        placeholder: &str,
        items: impl Iterator<Item = &'i str>,
    ) -> Bounded<String> {
        let places: usize = command.iter().map(|word| word.matches(placeholder).count()).sum();
        for item in items {
            self.budget.spend(places.saturating_mul(item.len()))?;
            self.run(&command.iter().map(|word| word.replace(placeholder, item)).collect::<Vec<_>>(), "")?;
            if !self.budget.is_ample() {
                break;
            }
        }
        Ok(unknown())
    }
}

/// A file with no `#!` line is run by the shell too.
fn is_shell_script(text: &str) -> bool {
    let interpreter = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
    interpreter.is_none_or(|line| line.split([' ', '/']).any(programs::is_shell))
}
