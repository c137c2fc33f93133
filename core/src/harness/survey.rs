//! Which instruction files a harness reads by itself. Each adapter says so in the words that are defined here.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{ConfigDir, Harness, edit};
use crate::base::context::Context;
use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::base::text::{self, Document, prose};
use crate::home::store::Store;
use crate::{Error, Result};

/// The one file that a repository writes for every harness.
pub const PROJECT_FILE: &str = "AGENTS.md";

/// How many imports deep a harness goes, and how many files a survey takes in at all.
const IMPORT_DEPTH: usize = 4;
const MOST_FILES: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum InstructionScope {
    Global,
    Project,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Loading {
    Read,
    /// Only the lines before this one arrive whole.
    Cut {
        line: u32,
        limit: usize,
        setting: &'static str,
    },
    /// Another file, or a setting in one, keeps the harness from it.
    Hidden {
        by: PathBuf,
    },
    /// It is imported by a file that may not reach it from the working folder.
    OutOfReach {
        from: PathBuf,
    },
}

#[derive(Debug, Clone)]
pub(crate) struct Instruction {
    pub path: PathBuf,
    /// With every link followed.
    pub real: PathBuf,
    pub scope: InstructionScope,
    pub loading: Loading,
    /// Mosaic's own block is left as blank lines.
    pub text: String,
    bytes: Vec<u8>,
}

impl Instruction {
    /// What the model gets of it.
    pub(crate) fn sent(&self) -> Option<&str> {
        match self.loading {
            Loading::Read => Some(self.text.trim_start_matches('\n')),
            Loading::Cut { line, .. } => Some(
                &self.text[..self.text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum()],
            ),
            Loading::Hidden { .. } | Loading::OutOfReach { .. } => None,
        }
    }
}

/// How a repository makes a harness read [`PROJECT_FILE`] when it would not by itself.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pointer {
    /// A file beside it that the harness reads, and whose `@imports` it expands.
    pub importer: &'static str,
    /// A link to it, one folder down, for starts from which that import is out of reach.
    pub link: Option<&'static str>,
}

/// What one harness reads when it starts in one folder.
pub(crate) struct Survey<'a> {
    store: &'a Store<'a>,
    pub harness: Harness,
    pub folder: &'a Path,
    /// Judge for every clone: as if [`PROJECT_FILE`] were in the folder, and without this user's settings.
    for_anyone: bool,
    pub files: Vec<Instruction>,
    /// What could not be read.
    pub problems: Vec<Error>,
}

impl<'a> Survey<'a> {
    pub(crate) fn of(store: &'a Store<'a>, harness: Harness, folder: &'a Path) -> Self {
        Self::take(store, harness, folder, false)
    }

    pub(crate) fn for_anyone(store: &'a Store<'a>, harness: Harness, folder: &'a Path) -> Self {
        Self::take(store, harness, folder, true)
    }

    fn empty(store: &'a Store<'a>, harness: Harness, folder: &'a Path, for_anyone: bool) -> Self {
        Self { store, harness, folder, for_anyone, files: Vec::new(), problems: Vec::new() }
    }

    fn take(store: &'a Store<'a>, harness: Harness, folder: &'a Path, for_anyone: bool) -> Self {
        let mut survey = Self::empty(store, harness, folder, for_anyone);
        let context = Context { cwd: folder.to_owned(), ..store.context.clone() };
        match harness.driver().and_then(|driver| Ok((driver, driver.config_dir(&context)?))) {
            Ok((driver, dir)) => {
                driver.survey(&ConfigDir { fs: store.fs, context: &context, dir }, &mut survey)
            }
            Err(error) => survey.problems.push(error),
        }
        survey
    }

    /// How many times the model gets some of a file, under any name.
    pub(crate) fn times_sent(&self, path: &Path) -> usize {
        self.entries(path).filter(|file| file.sent().is_some()).count()
    }

    pub(crate) fn entries(&self, path: &Path) -> impl Iterator<Item = &Instruction> {
        let real = self.real(path);
        self.files.iter().filter(move |file| file.real == real)
    }

    fn real(&self, path: &Path) -> PathBuf {
        fs::resolve(self.store.fs, path).unwrap_or_else(|_| path.to_owned())
    }

    /// From the repository's root down to the working folder, which outside a repository stands alone.
    pub(crate) fn repository_folders(&self) -> Vec<&'a Path> {
        let root = fs::repository_root(self.store.fs, self.folder).ok().flatten().unwrap_or(self.folder);
        self.all_folders().into_iter().filter(|folder| folder.starts_with(root)).collect()
    }

    /// From the top of the file system down to the working folder.
    pub(super) fn all_folders(&self) -> Vec<&'a Path> {
        let mut folders: Vec<_> = self.folder.ancestors().filter(|folder| folder.has_root()).collect();
        folders.reverse();
        folders
    }

    fn is_assumed(&self, path: &Path) -> bool {
        self.for_anyone && path == self.folder.join(PROJECT_FILE)
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        self.is_assumed(path) || self.is_file(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        fs::kind_of(self.store.fs, &self.real(path)) == Ok(Some(Kind::File)) && !self.store.is_private(path)
    }

    /// Null for settings that cannot be read, and for the user's own where the survey is for anyone.
    pub(super) fn settings(
        &mut self,
        scope: InstructionScope,
        read: impl FnOnce() -> Result<Value>,
    ) -> Value {
        if self.for_anyone && scope == InstructionScope::Global {
            return Value::Null;
        }
        read().map_err(|error| self.problems.push(error)).unwrap_or_default()
    }

    /// Notes a file if it is there, and says whether it did.
    pub(super) fn note(&mut self, scope: InstructionScope, path: &Path, loading: Loading) -> bool {
        if !self.has(path) || self.files.len() >= MOST_FILES {
            return false;
        }
        let read = self.is_file(path).then(|| self.store.fs.read(path, limits::CONTRACT_BYTES));
        let bytes = read.and_then(|read| read.map_err(|error| self.problems.push(error)).ok());
        let bytes = bytes.map(|file| file.bytes).unwrap_or_default();
        // A harness sends whatever it finds, in any encoding.
        let mut text = Document::decode(&bytes, path)
            .map_or_else(|_| String::from_utf8_lossy(&bytes).into_owned(), Document::into_text);
        if let Ok(Some(block)) = edit::block::find(&text, path) {
            let span = block.span;
            text.replace_range(span.clone(), &"\n".repeat(text[span].lines().count()));
        }
        self.files.push(Instruction {
            path: path.to_owned(),
            real: self.real(path),
            scope,
            loading,
            text,
            bytes,
        });
        true
    }

    /// Reads a file unless it has been read under some name, and says whether it did.
    pub(super) fn read(&mut self, scope: InstructionScope, path: &Path) -> bool {
        self.times_sent(path) == 0 && self.note(scope, path, Loading::Read)
    }

    /// Reads the first of these that is there, which hides the others.
    pub(super) fn read_first(&mut self, scope: InstructionScope, paths: impl IntoIterator<Item = PathBuf>) {
        let found: Vec<_> = paths.into_iter().filter(|path| self.has(path)).collect();
        if let Some((first, hidden)) = found.split_first() {
            self.read(scope, first);
            self.hide(scope, hidden, first);
        }
    }

    pub(super) fn hide(&mut self, scope: InstructionScope, paths: &[PathBuf], by: &Path) {
        for path in paths {
            self.note(scope, path, Loading::Hidden { by: by.to_owned() });
        }
    }

    /// Reads a file and what it imports with `@path`.
    pub(super) fn read_with_imports(&mut self, scope: InstructionScope, path: &Path, rules: &Imports) {
        if self.read(scope, path) {
            self.follow_imports(rules, &mut vec![self.real(path)]);
        }
    }

    /// Of the file that was read last, which `chain` leads to.
    fn follow_imports(&mut self, rules: &Imports, chain: &mut Vec<PathBuf>) {
        let Some(Instruction { path, scope, text, .. }) = self.files.last().cloned() else { return };
        let within = rules.within.map(|folder| self.real(folder));
        for (_, name) in prose::imports(&text) {
            let target = match name.starts_with("~/") {
                true => self.store.context.absolute(name.as_ref()),
                false => path.with_file_name(name).components().collect(),
            };
            let real = self.real(&target);
            let is_repeat = if rules.repeats { chain.contains(&real) } else { self.times_sent(&target) > 0 };
            if within.as_ref().is_some_and(|folder| !real.starts_with(folder)) {
                // Opened only to be told apart from prose, and so only if it is a project's own file.
                if target.ends_with(PROJECT_FILE) {
                    self.note(scope, &real, Loading::OutOfReach { from: path.clone() });
                }
            } else if !is_repeat && self.note(scope, &target, Loading::Read) && chain.len() < IMPORT_DEPTH {
                chain.push(real);
                self.follow_imports(rules, chain);
                chain.pop();
            }
        }
    }

    /// The project's files share this many bytes, in the order in which they were read.
    pub(super) fn cut_project(&mut self, limit: usize, setting: &'static str) {
        let mut room = limit;
        let is_counted = |file: &&mut Instruction| {
            file.scope == InstructionScope::Project && file.loading == Loading::Read
        };
        for file in self.files.iter_mut().filter(is_counted).filter(|file| !file.text.trim().is_empty()) {
            if file.bytes.trim_ascii_end().len() > room {
                file.loading = Loading::Cut { line: text::line_at(&file.bytes, room), limit, setting };
            }
            room = room.saturating_sub(file.bytes.len());
        }
    }
}

/// Another harness that reads the file in which this one's link would put the contract, by a link or an import.
pub(crate) fn other_reader(store: &Store, harness: Harness, dir: &Path) -> Option<Harness> {
    let path = dir.join(harness.driver().ok()?.host_file()?);
    let no_project = dir.ancestors().last()?;
    let mut own = Survey::empty(store, harness, no_project, false);
    own.read(InstructionScope::Global, &path);
    // A file that holds only Mosaic's block would come and go with it. That is the usual case, and every launch
    // asks, so it is settled before any other harness is surveyed.
    if own.files.iter().all(|file| file.text.trim().is_empty()) {
        return None;
    }
    Harness::supported()
        .find(|other| *other != harness && Survey::of(store, *other, no_project).times_sent(&path) > 0)
}

/// How a harness treats `@path`.
pub(super) struct Imports<'a> {
    /// A target outside this folder is left out.
    pub within: Option<&'a Path>,
    /// Whether a file that was read already is sent again.
    pub repeats: bool,
}
