//! The changes to a repository. All are worked out before any is made.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::fs::{self, Fs, Kind};
use crate::base::notice::{Notice, NoticeCode};
use crate::base::text::{self, Document, prose};
use crate::base::{diff, limits};
use crate::harness::{Harness, PROJECT_FILE, Pointer};
use crate::home::store::Store;
use crate::{Code, Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BootstrapStep {
    /// In the repository.
    pub path: String,
    pub action: BootstrapAction,
    pub explanation: String,
    /// A unified diff; empty for a link.
    pub diff: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum BootstrapAction {
    Create,
    /// Adds a line to a file that is there.
    Extend,
    Link,
}

pub(crate) struct Edit {
    pub step: BootstrapStep,
    place: PathBuf,
    content: Content,
}

enum Content {
    File { bytes: Vec<u8>, mode: u32 },
    Link(PathBuf),
}

impl Edit {
    pub(crate) fn shared_file(dir: &Path, text: String) -> Self {
        let explanation = "the project's instructions, for every harness".to_owned();
        let (path, diff) = (PROJECT_FILE.to_owned(), diff::unified("", &text));
        Self {
            step: BootstrapStep { path, action: BootstrapAction::Create, explanation, diff },
            place: dir.join(PROJECT_FILE),
            content: Content::File { bytes: text.into_bytes(), mode: fs::PUBLIC_FILE },
        }
    }

    pub(crate) fn apply(&self, fs: &dyn Fs) -> Result<()> {
        match &self.content {
            Content::File { bytes, mode } => fs::replace(fs, &self.place, bytes, *mode),
            Content::Link(target) => {
                fs::create_dirs(fs, self.place.parent().unwrap_or(&self.place), fs::PUBLIC_DIR)?;
                fs.create_link(&self.place, target)
            }
        }
    }
}

/// Adds the edits that send a harness to `AGENTS.md`.
pub(crate) fn point(
    store: &Store,
    dir: &Path,
    harness: Harness,
    pointer: Pointer,
    edits: &mut Vec<Edit>,
) -> Result<()> {
    let (fs, title) = (store.fs, harness.facts()?.title);
    let (named, import) = (dir.join(pointer.importer), format!("@{PROJECT_FILE}"));
    let place = fs::resolve(fs, &named)?;
    if place.parent() != Some(dir) {
        let message = format!(
            "this is a link to another folder, so it is not the place to point {title} to {PROJECT_FILE}"
        );
        let hint =
            format!("replace it with a file that has the line `{import}`, and an import of what it led to");
        return Err(Error::new(Code::InvalidPath, message).at(named).hint(hint));
    }
    // One harness's file is often a link to another's.
    if edits.iter().all(|edit| edit.place != place) {
        let found = fs::read_if_present(fs, &place, limits::CONTRACT_BYTES)?;
        let document = found
            .as_ref()
            .map_or_else(|| Ok(Document::default()), |file| Document::decode(&file.bytes, &named))?;
        let (old, mode) = (document.text(), found.as_ref().map_or(fs::PUBLIC_FILE, |file| file.mode));
        let shared = text::read(fs, &dir.join(PROJECT_FILE)).ok().flatten().unwrap_or_default();
        if !shared.trim().is_empty() && old.contains(shared.trim()) {
            let message = format!(
                "{} holds a copy of {PROJECT_FILE}; delete the copied text, or {title} gets it twice",
                pointer.importer
            );
            store.notify(Notice::new(NoticeCode::Review, message).at(&named));
        }
        let new = with_import(&old, &import);
        let step = BootstrapStep {
            path: pointer.importer.to_owned(),
            action: if found.is_some() { BootstrapAction::Extend } else { BootstrapAction::Create },
            explanation: format!("imports {PROJECT_FILE} for {title}"),
            diff: diff::unified(&old, &new),
        };
        edits.push(Edit { step, place, content: Content::File { bytes: document.rewrite(&new), mode } });
    }
    if let Some(link) = pointer.link.filter(|_| cfg!(not(windows)))
        && let place = dir.join(link)
        && matches!(fs::kind_of(fs, place.parent().unwrap_or(dir))?, None | Some(Kind::Dir))
        && !fs::exists(fs, &place)?
    {
        let explanation = format!("leads {title} to {PROJECT_FILE} when it starts in a subfolder");
        let step = BootstrapStep {
            path: link.to_owned(),
            action: BootstrapAction::Link,
            explanation,
            diff: String::new(),
        };
        edits.push(Edit { step, place, content: Content::Link(Path::new("..").join(PROJECT_FILE)) });
    }
    Ok(())
}

/// The import goes last, unless a code fence or a comment that was left open would swallow it there.
fn with_import(text: &str, import: &str) -> String {
    let gap = if text.is_empty() || text.ends_with("\n\n") { "" } else { "\n" };
    let appended = format!("{text}{gap}{import}\n");
    let counts = prose::imports(&appended).any(|(place, _)| place.start >= text.len());
    if counts { appended } else { format!("{import}\n\n{text}") }
}
