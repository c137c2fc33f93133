//! Follows a script as a shell would, without running anything, and reports each action.
//!
//! Every branch is taken, in the order written. Commands yield the text they would print, as far as
//! it can be known, so that substitutions and text piped to a shell can be followed too.

mod builtins;
mod control;
mod discards;
mod expand;
mod git;
mod reading;
mod run;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use self::discards::EarlierSteps;
use self::reading::{ContentFlow, Outlet};
use super::action::{Effect, PathChange, ToolAction};
use super::budget::{Bounded, WORD_STEPS, WorkBudget, deeper};
use super::git::{Repositories, is_checking_hook};
use super::lookup::{Lookup, join, unknown_folder};
use super::machine::Machine;
use super::programs::{self, FoundFiles};
use super::shell::{self, Assignment, Command, CommandKind, Redirect, Scope, ShellScript, Word, unknown};

/// Receives each action, with the start of the command that it comes from.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(&ToolAction, &str) -> Bounded<()>;

struct OutputFile {
    path: PathBuf,
    appends: bool,
}

struct Function {
    body: Rc<Command>,
    was_called: Cell<bool>,
    is_running: Cell<bool>,
}

struct Tracer<'a> {
    machine: &'a Machine<'a>,
    lookup: &'a Lookup<'a>,
    budget: &'a WorkBudget<'a>,
    observe: Observer<'a>,
    repositories: Repositories<'a>,
    scope: Scope,
    folder: Rc<Path>,
    /// Where `cd -` and `popd` lead.
    previous_folder: Rc<Path>,
    functions: BTreeMap<String, Rc<Function>>,
    definitions: Vec<Rc<Function>>,
    /// The text of files that the script itself wrote, in case it goes on to run them.
    files: BTreeMap<PathBuf, String>,
    /// The folders that the script has put a git hook in.
    hook_folders: BTreeSet<PathBuf>,
    content: ContentFlow,
    earlier: EarlierSteps,
    /// For each wildcard path that stands for what a `find` found, where it ran and what it looked for.
    found: BTreeMap<PathBuf, (Rc<Path>, Rc<FoundFiles>)>,
    excerpt: Rc<str>,
    /// Whether the command being followed was only guessed at among another program's arguments.
    is_guess: bool,
    depth: usize,
}

/// Follows `source`, started in `folder`.
pub(crate) fn trace<'a>(
    source: &str,
    folder: &Path,
    machine: &'a Machine<'a>,
    lookup: &'a Lookup<'a>,
    budget: &'a WorkBudget<'a>,
    observe: Observer<'a>,
) -> Bounded<()> {
    let mut tracer = Tracer {
        machine,
        lookup,
        budget,
        observe,
        repositories: Repositories::new(lookup, machine.context),
        scope: Scope::default(),
        folder: folder.into(),
        previous_folder: unknown_folder().into(),
        functions: BTreeMap::new(),
        definitions: Vec::new(),
        files: BTreeMap::new(),
        hook_folders: BTreeSet::new(),
        content: ContentFlow::default(),
        earlier: EarlierSteps::default(),
        found: BTreeMap::new(),
        excerpt: Rc::default(),
        is_guess: false,
        depth: 0,
    };
    tracer.text(source, "")?;
    // A function that is never called by name may still be run: by a trap, or by a later command.
    while let Some(function) = tracer.definitions.pop() {
        if !function.was_called.get() {
            tracer.call(&function, &[unknown()], "")?;
        }
    }
    tracer.report_reads()
}

impl Tracer<'_> {
    fn nested<T>(&mut self, follow: impl FnOnce(&mut Self) -> Bounded<T>) -> Bounded<T> {
        self.depth = deeper(self.depth)?;
        let followed = follow(self);
        self.depth -= 1;
        followed
    }

    /// Follows something whose changes to variables and to the folder end with it.
    fn in_subshell<T>(&mut self, follow: impl FnOnce(&mut Self) -> Bounded<T>) -> Bounded<T> {
        let mark = self.scope.mark();
        let exports_all = self.scope.exports_all;
        let folders = (Rc::clone(&self.folder), Rc::clone(&self.previous_folder));
        let followed = follow(self);
        self.scope.restore(mark);
        self.scope.exports_all = exports_all;
        (self.folder, self.previous_folder) = folders;
        followed
    }

    fn path(&self, path: &str) -> Bounded<PathBuf> {
        self.budget.spend(self.folder.as_os_str().len() + path.len())?;
        Ok(join(&self.folder, path))
    }

    fn change(&mut self, change: PathChange) -> Bounded<()> {
        self.budget.spend(change.path.as_os_str().len() + WORD_STEPS)?;
        if !change.effect.removes() && is_checking_hook(&change.path) {
            self.hook_folders.extend(change.path.parent().map(Path::to_owned));
        }
        let action =
            if self.is_guess { ToolAction::GuessedChange(change) } else { ToolAction::Change(change) };
        (self.observe)(&action, &self.excerpt)
    }

    /// Follows shell text.
    fn text(&mut self, source: &str, input: &str) -> Bounded<String> {
        let script = shell::parse(source, self.depth, self.budget)?;
        self.script(&script, input)
    }

    fn script(&mut self, script: &ShellScript, input: &str) -> Bounded<String> {
        self.nested(|tracer| {
            let mut output = String::new();
            for pipeline in script {
                let mut piped: Option<String> = None;
                let mark = tracer.content.mark();
                for command in pipeline {
                    let follow =
                        |tracer: &mut Self| tracer.command(command, piped.as_deref().unwrap_or(input));
                    piped =
                        Some(if pipeline.len() > 1 { tracer.in_subshell(follow) } else { follow(tracer) }?);
                    tracer.content.drain(mark);
                }
                output.extend(piped);
            }
            Ok(output)
        })
    }

    fn command(&mut self, command: &Command, input: &str) -> Bounded<String> {
        self.budget.spend(WORD_STEPS)?;
        let outer = mem::replace(&mut self.excerpt, Rc::clone(&command.excerpt));
        let (redirected, stdout) = self.redirect(&command.redirects)?;
        let input = redirected.as_deref().unwrap_or(input);
        let mut output = match &command.kind {
            CommandKind::Simple { assignments, words } => self.simple(assignments, words, input)?,
            CommandKind::Group(script) => self.script(script, input)?,
            CommandKind::Subshell(script) => self.in_subshell(|tracer| tracer.script(script, input))?,
            CommandKind::For { variable, values, body } => self.for_loop(variable, values, body, input)?,
            CommandKind::While(script) => self.while_loop(script, input)?,
            CommandKind::Choice { condition, arms } => self.choice(condition, arms, input)?,
            CommandKind::Data(words) => {
                self.fields(words)?;
                self.content.outlet = Outlet::Nowhere;
                String::new()
            }
            CommandKind::Function { name, body } => self.define(name, body)?,
        };
        self.budget.spend(output.len())?;
        if let Some(OutputFile { path, appends }) = stdout {
            self.content.outlet = Outlet::to(path.clone());
            self.remember(path, &mem::take(&mut output), appends)?;
        }
        self.excerpt = outer;
        Ok(output)
    }

    /// Reports the files opened for writing. Returns the new input, and where the output goes.
    fn redirect(&mut self, redirects: &[Redirect]) -> Bounded<(Option<String>, Option<OutputFile>)> {
        let mut input = None;
        let mut stdout = None;
        for redirect in redirects {
            self.budget.spend(WORD_STEPS)?;
            match redirect {
                Redirect::Output { target, is_stdout, appends } => {
                    let target = self.joined(target)?;
                    let path = self.path(&target)?;
                    self.change(PathChange { path: path.clone(), effect: Effect::Write })?;
                    stdout = if *is_stdout { Some(OutputFile { path, appends: *appends }) } else { stdout };
                }
                Redirect::Input(source) => {
                    let source = self.joined(source)?;
                    self.read_file(&source, None)?;
                    input = Some(self.recall(&source, "")?.unwrap_or_else(unknown));
                }
                Redirect::HereString(word) => input = Some(self.joined(word)? + "\n"),
                Redirect::HereDocument(body) => {
                    input = body.get().map(|body| self.joined(body)).transpose()?
                }
                Redirect::Descriptor => {}
            }
        }
        Ok((input, stdout))
    }

    fn remember(&mut self, path: PathBuf, text: &str, appends: bool) -> Bounded<()> {
        self.budget.spend(text.len())?;
        if !path.starts_with("/dev/null") {
            let content = self.files.entry(path).or_default();
            content.truncate(if appends { content.len() } else { 0 });
            content.push_str(text);
        }
        Ok(())
    }

    /// The text of a file, if this script wrote it.
    fn recall(&self, path: &str, input: &str) -> Bounded<Option<String>> {
        let text = match path {
            "-" | "/dev/stdin" => Some(input.to_owned()),
            _ => self.files.get(&self.path(path)?).cloned(),
        };
        self.budget.spend(text.as_ref().map_or(0, String::len))?;
        Ok(text)
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Word], input: &str) -> Bounded<String> {
        let unread = self.content.mark();
        let written = words;
        let words = self.fields(written)?;
        self.read_into_arguments(unread, written, &words)?;
        self.check_unset_roots(written, &words)?;
        let unassigned = self.content.mark();
        let mark = self.scope.mark();
        for assignment in assignments {
            self.assign(assignment)?;
            if !words.is_empty() {
                self.scope.set_exported(&assignment.name, true);
            }
        }
        self.content.load(unassigned);
        let Some((name, arguments)) = words.split_first() else { return Ok(String::new()) };
        let output = match self.functions.get(name).cloned() {
            Some(function) if !function.is_running.get() && self.budget.is_ample() => {
                self.call(&function, arguments, input)?
            }
            _ => self.run(&words, input)?,
        };
        if !assignments.is_empty() {
            self.scope.restore(mark);
        }
        if self.content.mark() > 0 && programs::keeps_input(name, arguments) {
            self.content.outlet = Outlet::Nowhere;
        }
        Ok(output)
    }

    fn define(&mut self, name: &str, body: &Rc<Command>) -> Bounded<String> {
        self.budget.spend(name.len())?;
        let function =
            Rc::new(Function { body: Rc::clone(body), was_called: false.into(), is_running: false.into() });
        self.definitions.push(Rc::clone(&function));
        self.functions.insert(name.to_owned(), function);
        Ok(String::new())
    }

    fn call(&mut self, function: &Function, arguments: &[String], input: &str) -> Bounded<String> {
        let outer = self.elements("@")?.unwrap_or_else(|| vec![unknown()]);
        self.scope.set("@", arguments.to_vec());
        function.was_called.set(true);
        function.is_running.set(true);
        let output = self.nested(|tracer| tracer.command(&function.body, input));
        function.is_running.set(false);
        self.scope.set("@", outer);
        output
    }
}
