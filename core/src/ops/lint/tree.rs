//! The files of a source, read so that one which an install would refuse hides nothing about the others.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::base::fs::{self, Kind};
use crate::base::limits;
use crate::base::text::Document;
use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::home::layout;
use crate::home::store::Store;
use crate::sources::source::{self, Source};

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
        let refusal = match Source::read(store.fs, dir) {
            Err(error) if !fs::exists(store.fs, &dir.join(layout::DEFAULTS).join(layout::CONSTITUTION))? => {
                return Err(error.hint("name a folder laid out like Mosaic's own `framework/`"));
            }
            outcome => outcome.err(),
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
