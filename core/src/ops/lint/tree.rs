//! The files of a source, read so that one which an install would refuse hides nothing about the others.

use std::path::{Path, PathBuf};

use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::base::text::{self, Document};
use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::home::store::Store;
use crate::sources::builtin::{EMBEDDED, Embedded};
use crate::sources::source::{self, Source};
use crate::{Code, Error, Result, checks};

/// What a repository that holds a framework may have beside it, and nobody wrote.
const GENERATED: [&str; 2] = ["node_modules", "target"];

pub(crate) struct SourceFile {
    /// Its path in the source.
    pub name: String,
    /// Its path in a home, if it lies in a folder that is installed.
    pub target: Option<String>,
    /// Empty for a file that is not text.
    pub content: Text,
}

impl SourceFile {
    /// Whether it is markdown that an agent may be sent to.
    pub(crate) fn is_prose(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.ends_with(".md"))
    }

    /// Whether it is written for the guard.
    pub(crate) fn holds_rules(&self) -> bool {
        self.name.ends_with(".toml")
            && ["rules/", "examples/policy/"].iter().any(|top| self.name.starts_with(top))
    }
}

pub(crate) struct Tree {
    pub dir: PathBuf,
    pub files: Vec<SourceFile>,
}

impl Tree {
    /// Fails for a folder that is no framework at all.
    pub(crate) fn read(store: &Store, dir: &Path, findings: &mut Findings) -> Result<Self> {
        let (extends, refusal) = match Source::read(store.fs, dir) {
            Err(error) if !Source::is_in(store.fs, dir)? => {
                return Err(error.hint("name a pack, or a folder laid out like Mosaic's own `framework/`"));
            }
            Err(error) => (false, Some(error)),
            Ok(source) => {
                checks::source_remarks(&source, findings);
                (source.descriptor.extends.is_some(), None)
            }
        };
        let listed = match refusal {
            Some(error) if error.code == Code::TooLarge && error.path.as_deref() == Some(dir) => Err(error),
            refusal => read_all(store, dir, refusal, findings),
        };
        let mut files = findings.unless_failed(FindingCode::SourceInvalid, listed).unwrap_or_default();
        if extends && !files.is_empty() {
            files.extend(inherited_beside(&files));
        }
        Ok(Self { dir: dir.to_owned(), files })
    }

    /// The file that installs to a path of the home.
    pub(crate) fn installing(&self, target: &str) -> Option<&SourceFile> {
        self.files.iter().find(|file| file.target.as_deref() == Some(target))
    }
}

/// `refusal` is why an install would fail. It is reported in place of any other fault in reading its file.
fn read_all(
    store: &Store,
    dir: &Path,
    refusal: Option<Error>,
    findings: &mut Findings,
) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    let mut held = 0;
    for name in list(store, dir, findings)? {
        let path = dir.join(&name);
        let is_refused = refusal.as_ref().is_some_and(|error| error.path.as_ref() == Some(&path));
        let text = read(store, &path);
        let text = if is_refused { text.unwrap_or_default() } else { findings.read(text) };
        held += text.len() as u64;
        if held > limits::LINT_TEXT_BYTES {
            return Err(over_limit(dir, &format!("{} of text", limits::describe(limits::LINT_TEXT_BYTES))));
        }
        let target = source::target_of(&name).map(str::to_owned);
        files.push(SourceFile { target, name, content: Text { path, text } });
    }
    if let Some(error) = refusal {
        findings.push(Finding::from_error(FindingCode::SourceInvalid, error));
    }
    Ok(files)
}

/// Lists the files that are not installed too, and measures them all before any is read.
fn list(store: &Store, dir: &Path, findings: &mut Findings) -> Result<Vec<String>> {
    let real = fs::resolve(store.fs, dir)?;
    let mut names = Vec::new();
    let mut bytes = 0;
    let mut pending = vec![String::new()];
    while let Some(folder) = pending.pop() {
        for (entry, kind) in findings.read(store.fs.list(&dir.join(&folder))) {
            let name = format!("{folder}{entry}");
            let path = dir.join(&name);
            if fs::is_junk(&entry) || GENERATED.contains(&name.as_str()) || store.is_private(&path) {
                continue;
            }
            let target = match kind {
                Kind::Dir => {
                    pending.push(name + "/");
                    continue;
                }
                Kind::File => Some(path),
                _ => fs::resolve(store.fs, &path).ok().filter(|target| target.starts_with(&real)),
            };
            let stat =
                target.and_then(|target| store.fs.stat(&target).ok()?).filter(|stat| stat.kind == Kind::File);
            bytes += stat.map_or(0, |stat| stat.len);
            names.extend((kind == Kind::File || stat.is_some()).then_some(name));
            if names.len() > limits::LINT_FILES {
                return Err(over_limit(dir, &format!("{} files", limits::LINT_FILES)));
            }
            if bytes > limits::SOURCE_BYTES {
                return Err(over_limit(dir, &limits::describe(limits::SOURCE_BYTES)));
            }
        }
    }
    Ok(names)
}

fn over_limit(dir: &Path, limit: &str) -> Error {
    Error::new(
        Code::TooLarge,
        format!("this folder is over the limit of {limit}, so nothing in it is checked"),
    )
    .at(dir)
    .hint("keep only the framework in it")
}

/// Markdown has to be text. Anything else may be binary, or text in some older encoding.
fn read(store: &Store, path: &Path) -> Result<String> {
    if path.extension().is_some_and(|extension| extension == "md") {
        return Ok(Document::decode(&store.fs.read(path, limits::CONTRACT_BYTES)?.bytes, path)?.into_text());
    }
    let bytes = store.fs.read(path, limits::FILE_BYTES)?.bytes;
    let start = &bytes[..bytes.len().min(limits::CONTRACT_BYTES as usize)];
    match Document::decode_lossy(start).into_text() {
        text if text.contains('\0') => Ok(String::new()),
        _ if start.len() < bytes.len() => Err(fs::too_large(path, limits::CONTRACT_BYTES)),
        text => Ok(text),
    }
}

/// Gives the built-in files that a source gets by extending the built-in framework. They are checked with its own,
/// since its changes can break what they cite.
fn inherited_beside(own: &[SourceFile]) -> Vec<SourceFile> {
    let inherit = |file: &Embedded| {
        let target = source::target_of(file.path).filter(|_| own.iter().all(|own| own.name != file.path))?;
        let content = Text { path: Path::new("builtin").join(file.path), text: text::lossy(file.bytes) };
        Some(SourceFile { name: file.path.to_owned(), target: Some(target.to_owned()), content })
    };
    EMBEDDED.iter().filter_map(inherit).collect()
}
