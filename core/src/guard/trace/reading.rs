//! Follows files' content through a script, to tell what of it reaches the agent.
//!
//! What a program prints is pending until its pipeline ends. On the way it may be written to a file, loaded into
//! variables or swallowed, and only the rest is reported.

use std::collections::BTreeMap;
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use super::Tracer;
use crate::guard::action::{PathRead, TextSearch, ToolAction};
use crate::guard::budget::{Bounded, WORD_STEPS};
use crate::guard::glob;
use crate::guard::lookup::join;
use crate::guard::programs::{self, Printed};
use crate::guard::shell::{Modifier, Part, Word, is_known};

/// A read, and the start of the command that made it.
type Sighting = (PathRead, Rc<str>);

#[derive(Default)]
pub(super) struct ContentFlow {
    pending: Vec<Sighting>,
    /// What the script has put into variables.
    loaded: Vec<Sighting>,
    /// What each file that the script wrote was made from.
    copies: BTreeMap<PathBuf, Vec<Sighting>>,
    /// Where the last command sent its output.
    pub outlet: Outlet,
}

#[derive(Default)]
pub(super) enum Outlet {
    #[default]
    Onward,
    Nowhere,
    File(PathBuf),
}

impl Outlet {
    pub(super) fn to(path: PathBuf) -> Self {
        let is_stream = path.starts_with("/dev") || path.starts_with("/proc");
        if is_stream && !path.starts_with("/dev/null") { Self::Onward } else { Self::File(path) }
    }
}

impl ContentFlow {
    pub(super) fn mark(&self) -> usize {
        self.pending.len()
    }

    fn since(&mut self, mark: usize) -> Vec<Sighting> {
        self.pending.split_off(mark.min(self.pending.len()))
    }

    /// Sends what a pipeline has read since `mark` wherever its last command's output went.
    pub(super) fn drain(&mut self, mark: usize) {
        match mem::take(&mut self.outlet) {
            Outlet::Onward => {}
            Outlet::Nowhere => self.pending.truncate(mark),
            Outlet::File(path) => {
                let written = self.since(mark);
                self.copies.entry(path).or_default().extend(written);
            }
        }
    }

    pub(super) fn load(&mut self, mark: usize) {
        let read = self.since(mark);
        self.loaded.extend(read);
    }
}

fn names_a_variable(word: &Word) -> bool {
    word.0.iter().any(|part| match part {
        Part::Variable { name, modifier: Modifier::None | Modifier::Default(_), .. } => {
            name.starts_with(char::is_alphabetic)
        }
        _ => false,
    })
}

impl Tracer<'_> {
    pub(super) fn read_file(&mut self, name: &str, search: Option<&Rc<TextSearch>>) -> Bounded<()> {
        let path = self.path(name)?;
        let sources = self.content.copies.get(&path).cloned().unwrap_or_default();
        self.budget.spend(sources.iter().map(|(read, _)| read.path.as_os_str().len() + WORD_STEPS).sum())?;
        self.content.pending.extend(sources);
        let mut reads = vec![PathRead { path, search: search.cloned() }];
        // The wildcards that stand for what `find` found reach neither hidden files nor deep ones.
        if let Some((folder, found)) = self.found.get(&reads[0].path) {
            self.budget
                .spend(found.steps() + search.map_or(0, |search| search.expressions.concat().len()))?;
            let search = Rc::new(TextSearch {
                expressions: search.map(|search| search.expressions.clone()).unwrap_or_default(),
                enters_folders: true,
                include: found.names.clone(),
                exclude: found.excluded_names.clone(),
                ..TextSearch::default()
            });
            let below =
                |start: &String| PathRead { path: join(folder, start), search: Some(Rc::clone(&search)) };
            reads.retain(|_| !glob::has_wildcards(name));
            reads.extend(found.starts.iter().map(below));
        }
        self.content.pending.extend(reads.into_iter().map(|read| (read, Rc::clone(&self.excerpt))));
        Ok(())
    }

    /// A search that names no path looks through the folder, unless it is piped its `input`.
    pub(super) fn print(&mut self, mut printed: Printed, input: &str) -> Bounded<()> {
        if printed.files.is_empty()
            && input.is_empty()
            && printed.search.as_ref().is_some_and(|search| search.enters_folders)
        {
            printed.files.push(".".to_owned());
        }
        let search = printed.search.map(Rc::new);
        printed.files.iter().try_for_each(|file| self.read_file(file, search.as_ref()))
    }

    pub(super) fn read_files(&mut self, program: &str, words: &[String], input: &str) -> Bounded<()> {
        let mark = self.content.mark();
        let operands = || words.iter().filter(|word| !word.starts_with('-'));
        match program {
            "source" | "." => {
                operands().take(1).try_for_each(|file| self.read_file(file, None))?;
                self.content.load(mark);
            }
            "cp" | "mv" | "ln" => {
                if let [source, copy] = operands().collect::<Vec<_>>()[..] {
                    self.read_file(source, None)?;
                    self.content.outlet = Outlet::to(self.path(copy)?);
                    self.content.drain(mark);
                }
            }
            "printenv" => self.print_variables()?,
            "env" | "export" | "declare" if operands().next().is_none() => self.print_variables()?,
            "set" if words.is_empty() => self.print_variables()?,
            _ => self.print(programs::printed_by(program, words, input), input)?,
        }
        Ok(())
    }

    fn print_variables(&mut self) -> Bounded<()> {
        self.budget.spend(
            self.content.loaded.iter().map(|(read, _)| read.path.as_os_str().len() + WORD_STEPS).sum(),
        )?;
        let loaded = self.content.loaded.iter().map(|(read, _)| (read.clone(), Rc::clone(&self.excerpt)));
        self.content.pending.extend(loaded);
        Ok(())
    }

    /// Settles what the substitutions since `mark` read for a command's arguments.
    pub(super) fn read_into_arguments(
        &mut self,
        mark: usize,
        words: &[Word],
        fields: &[String],
    ) -> Bounded<()> {
        if self.content.mark() == mark && self.content.loaded.is_empty() {
            return Ok(());
        }
        let program = fields.first().map_or("", |name| name.rsplit('/').next().unwrap_or(name));
        if !programs::prints_arguments(program) {
            self.content.load(mark);
        } else if matches!(program, "echo" | "printf")
            && words.iter().any(names_a_variable)
            && !fields.iter().all(|field| is_known(field))
        {
            self.print_variables()?;
        }
        Ok(())
    }

    pub(super) fn report_reads(&mut self) -> Bounded<()> {
        let mut pending = mem::take(&mut self.content.pending).into_iter();
        pending.try_for_each(|(read, excerpt)| (self.observe)(&ToolAction::Read(&read), &excerpt))
    }
}
