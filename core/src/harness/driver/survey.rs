//! Which instruction files a harness reads by itself. Each driver says so in the words that are defined here.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::context::Context;
use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::base::text::{self, Document, prose};
use crate::harness::{Harness, edit};
use crate::home::store::Store;
use crate::{Code, Error, Result};

/// The one file that a repository writes for every harness.
pub const PROJECT_FILE: &str = "AGENTS.md";

/// An import of that file which only a harness follows that drops the last slash, as Claude Code does.
pub(crate) const NARROW_IMPORT: &str = "@AGENTS.md/";

/// How many imports deep a harness goes.
const IMPORT_DEPTH: usize = 4;

/// For whom a survey is taken. Once a folder is set up, it counts as having [`PROJECT_FILE`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Viewpoint {
    User,
    UserOnceSetUp,
    /// This user's settings do not count.
    AnyoneOnceSetUp,
    /// Nothing outside the repository counts.
    FreshClone,
}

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
    /// The path with every link followed.
    pub real: PathBuf,
    pub scope: InstructionScope,
    pub loading: Loading,
    /// Whether it is read because another file names it with `@`.
    pub is_imported: bool,
    /// Mosaic's own block is left as blank lines.
    pub text: String,
    bytes: Vec<u8>,
}

impl Instruction {
    /// Returns the path that an `@name` in it stands for.
    pub(crate) fn import_target(&self, context: &Context, name: &str) -> PathBuf {
        match name.starts_with("~/") {
            true => context.absolute(name.as_ref()),
            false => self.path.with_file_name(name).components().collect(),
        }
    }

    /// Such a rule loads only once a matching file is opened.
    pub(crate) fn is_tied_to_paths(&self) -> bool {
        let front_matter = self.text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
        front_matter.is_some_and(|(fields, _)| fields.lines().any(|line| line.starts_with("paths:")))
    }

    /// Returns as much of it as the model gets.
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
    pub viewpoint: Viewpoint,
    /// How many bytes the files hold together.
    size: u64,
    pub files: Vec<Instruction>,
    /// What could not be read.
    pub problems: Vec<Error>,
}

impl<'a> Survey<'a> {
    pub(crate) fn empty(
        store: &'a Store<'a>,
        harness: Harness,
        folder: &'a Path,
        viewpoint: Viewpoint,
    ) -> Self {
        Self { store, harness, folder, viewpoint, size: 0, files: Vec::new(), problems: Vec::new() }
    }

    /// Counts how many times the model gets some of a file, under any name.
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

    /// Lists the folders from the repository's root down to the working folder, which outside a repository stands alone.
    pub(crate) fn repository_folders(&self) -> Vec<&'a Path> {
        let root = fs::repository_root(self.store.fs, self.folder).ok().flatten().unwrap_or(self.folder);
        self.all_folders().into_iter().filter(|folder| folder.starts_with(root)).collect()
    }

    /// Lists the folders from the top of the file system down to the working folder.
    pub(crate) fn all_folders(&self) -> Vec<&'a Path> {
        let mut folders: Vec<_> = self.folder.ancestors().filter(|folder| folder.has_root()).collect();
        folders.reverse();
        folders
    }

    fn is_assumed(&self, path: &Path) -> bool {
        matches!(self.viewpoint, Viewpoint::UserOnceSetUp | Viewpoint::AnyoneOnceSetUp)
            && path == self.folder.join(PROJECT_FILE)
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        self.is_assumed(path) || self.is_file(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        let real = self.real(path);
        let is_in_view = || {
            self.viewpoint != Viewpoint::FreshClone
                || self
                    .repository_folders()
                    .first()
                    .is_some_and(|root| path.starts_with(root) && real.starts_with(root))
        };
        fs::kind_of(self.store.fs, &real) == Ok(Some(Kind::File))
            && !self.store.is_private(path)
            && !fs::is_credential_store(&real)
            && is_in_view()
    }

    /// Gives null for settings that cannot be read, and for the user's own where the survey is for anyone.
    pub(crate) fn settings(
        &mut self,
        scope: InstructionScope,
        read: impl FnOnce() -> Result<Value>,
    ) -> Value {
        if matches!(self.viewpoint, Viewpoint::AnyoneOnceSetUp | Viewpoint::FreshClone)
            && scope == InstructionScope::Global
        {
            return Value::Null;
        }
        read().map_err(|error| self.problems.push(error)).unwrap_or_default()
    }

    /// Notes a file if it is there, and says whether it did.
    pub(crate) fn note(&mut self, scope: InstructionScope, path: &Path, loading: Loading) -> bool {
        let is_users = self.viewpoint == Viewpoint::FreshClone && scope == InstructionScope::Global;
        if is_users || !self.has(path) || self.is_full(path) {
            return false;
        }
        let read = self.is_file(path).then(|| self.store.fs.read(path, limits::CONTRACT_BYTES));
        let bytes = read.and_then(|read| read.map_err(|error| self.problems.push(error)).ok());
        let bytes = bytes.map(|file| file.bytes).unwrap_or_default();
        self.size += bytes.len() as u64;
        // A harness sends whatever it finds, in any encoding.
        let mut text = Document::decode_lossy(&bytes).into_text();
        if let Ok(Some(block)) = edit::block::find(&text, path) {
            let span = block.span;
            text.replace_range(span.clone(), &"\n".repeat(text[span].lines().count()));
        }
        self.files.push(Instruction {
            path: path.to_owned(),
            real: self.real(path),
            scope,
            loading,
            is_imported: false,
            text,
            bytes,
        });
        true
    }

    /// Says once, at the first file that is left out, that a limit is reached.
    fn is_full(&mut self, next: &Path) -> bool {
        let limit = match () {
            () if self.files.len() >= limits::INSTRUCTION_FILES => {
                format!("{} files", limits::INSTRUCTION_FILES)
            }
            () if self.size > limits::INSTRUCTION_BYTES => limits::describe(limits::INSTRUCTION_BYTES),
            () => return false,
        };
        let message = format!(
            "one harness's instruction files are over the limit of {limit}, and the rest are unchecked"
        );
        if self.problems.iter().all(|problem| problem.message != message) {
            self.problems.push(Error::new(Code::TooLarge, message).at(next).hint("import fewer files"));
        }
        true
    }

    /// Reads a file unless it has been read under some name, and says whether it did.
    pub(crate) fn read(&mut self, scope: InstructionScope, path: &Path) -> bool {
        self.times_sent(path) == 0 && self.note(scope, path, Loading::Read)
    }

    /// Reads the first of these that is there, which hides the others.
    pub(crate) fn read_first(&mut self, scope: InstructionScope, paths: impl IntoIterator<Item = PathBuf>) {
        let found: Vec<_> = paths.into_iter().filter(|path| self.has(path)).collect();
        if let Some((first, hidden)) = found.split_first() {
            self.read(scope, first);
            self.hide(scope, hidden, first);
        }
    }

    pub(crate) fn hide(&mut self, scope: InstructionScope, paths: &[PathBuf], by: &Path) {
        for path in paths {
            self.note(scope, path, Loading::Hidden { by: by.to_owned() });
        }
    }

    /// Reads a file and what it imports with `@path`.
    pub(crate) fn read_with_imports(&mut self, scope: InstructionScope, path: &Path, rules: &Imports) {
        if self.read(scope, path) {
            self.follow_imports(rules, &mut vec![self.real(path)]);
        }
    }

    /// Follows the imports of the file that was read last. `chain` holds the files that led to it.
    fn follow_imports(&mut self, rules: &Imports, chain: &mut Vec<PathBuf>) {
        let Some(importer) = self.files.last().cloned() else { return };
        let scope = importer.scope;
        let within = rules.within.map(|folder| self.real(folder));
        for (_, name) in prose::imports(&importer.text) {
            let target = importer.import_target(self.store.context, name);
            let real = self.real(&target);
            let is_repeat = if rules.repeats { chain.contains(&real) } else { self.times_sent(&target) > 0 };
            if within.as_ref().is_some_and(|folder| !real.starts_with(folder)) {
                // It is opened only to be told apart from prose, and so only if it is a project's own file.
                if target.ends_with(PROJECT_FILE) {
                    self.note(scope, &real, Loading::OutOfReach { from: importer.path.clone() });
                }
            } else if !is_repeat && self.note(scope, &target, Loading::Read) {
                self.files.last_mut().into_iter().for_each(|file| file.is_imported = true);
                if chain.len() < IMPORT_DEPTH {
                    chain.push(real);
                    self.follow_imports(rules, chain);
                    chain.pop();
                }
            }
        }
    }

    /// The project's files share this many bytes, in the order in which they were read.
    pub(crate) fn cut_project(&mut self, limit: usize, setting: &'static str) {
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

/// How a harness treats `@path`.
pub(crate) struct Imports<'a> {
    /// A target outside this folder is left out.
    pub within: Option<&'a Path>,
    /// Whether a file that was read already is sent again.
    pub repeats: bool,
}
