//! The files of a source, read so that one which an install would refuse hides nothing about the others.

use std::path::{Path, PathBuf};

use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::base::text::{self, Document};
use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::home::store::Store;
use crate::sources::builtin::{EMBEDDED, Embedded};
use crate::sources::source::{self, Source};
use crate::{Result, checks};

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
                return Err(error.hint("name a folder laid out like Mosaic's own `framework/`"));
            }
            Err(error) => (false, Some(error)),
            Ok(source) => {
                checks::source_remarks(&source, findings);
                (source.descriptor.extends.is_some(), None)
            }
        };
        let (mut files, mut pending, real) = (Vec::new(), vec![String::new()], fs::resolve(store.fs, dir)?);
        while let Some(folder) = pending.pop().filter(|_| files.len() <= limits::SOURCE_FILES) {
            for (entry, kind) in findings.read(store.fs.list(&dir.join(&folder))) {
                let name = format!("{folder}{entry}");
                let path = dir.join(&name);
                if fs::is_junk(&entry) || GENERATED.contains(&name.as_str()) || store.is_private(&path) {
                    continue;
                }
                let stays_inside = || {
                    fs::resolve(store.fs, &path).is_ok_and(|target| {
                        target.starts_with(&real) && fs::kind_of(store.fs, &target) == Ok(Some(Kind::File))
                    })
                };
                if kind == Kind::Dir {
                    pending.push(name + "/");
                } else if kind == Kind::File || stays_inside() {
                    let is_refused = refusal.as_ref().is_some_and(|error| error.path.as_ref() == Some(&path));
                    let text = read(store, &path);
                    let text = if is_refused { text.unwrap_or_default() } else { findings.read(text) };
                    files.push(SourceFile {
                        target: source::target_of(&name).map(str::to_owned),
                        name,
                        content: Text { path, text },
                    });
                }
            }
        }
        if let Some(error) = refusal {
            findings.push(Finding::from_error(FindingCode::SourceInvalid, error));
        }
        if extends {
            files.extend(inherited_beside(&files));
        }
        Ok(Self { dir: dir.to_owned(), files })
    }

    /// The file that installs to a path of the home.
    pub(crate) fn installing(&self, target: &str) -> Option<&SourceFile> {
        self.files.iter().find(|file| file.target.as_deref() == Some(target))
    }
}

/// Markdown has to be text. Anything else may be binary, or text in some older encoding.
fn read(store: &Store, path: &Path) -> Result<String> {
    let bytes = store.fs.read(path, limits::FILE_BYTES)?.bytes;
    if path.extension().is_some_and(|extension| extension == "md") {
        return Ok(Document::decode(&bytes, path)?.into_text());
    }
    let text = Document::decode_lossy(&bytes).into_text();
    Ok(if text.contains('\0') { String::new() } else { text })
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
