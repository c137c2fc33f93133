//! The changes to a repository. All are worked out before any is made.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::notice::{Notice, NoticeCode};
use crate::base::text::{self, Document, prose};
use crate::base::{fs, limits};
use crate::checks::Findings;
use crate::delivery::external::{self, FileChange};
use crate::harness::driver::survey::{Pointer, Survey};
use crate::harness::{Harness, PROJECT_FILE};
use crate::home::entry::{Entry, File};
use crate::home::store::Store;
use crate::ops::repository::settings::{self, RepositorySettings};
use crate::ops::repository::wiring::{self, Passages};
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
    /// Adds or changes a line in a file that is there.
    Extend,
    Link,
}

/// A change to one file, and the step that reports it.
pub(super) struct Edit {
    pub step: BootstrapStep,
    pub change: FileChange,
}

impl Edit {
    /// `name` is the path in the repository, and `path` is where that leads.
    fn new(name: &str, path: PathBuf, before: Entry, after: Entry, explanation: String) -> Self {
        let change = FileChange { path, before, after, folder_mode: fs::PUBLIC_DIR };
        let (action, diff) = match (&change.before, &change.after) {
            (_, Entry::Symlink { .. }) => (BootstrapAction::Link, String::new()),
            (Entry::Absent, _) => (BootstrapAction::Create, change.diff()),
            _ => (BootstrapAction::Extend, change.diff()),
        };
        Self { step: BootstrapStep { path: name.to_owned(), action, explanation, diff }, change }
    }

    pub(super) fn shared_file(dir: &Path, text: String) -> Self {
        let explanation = "the project's instructions, for every harness".to_owned();
        let after = Entry::File(File::new(text.into_bytes(), fs::PUBLIC_FILE));
        Self::new(PROJECT_FILE, dir.join(PROJECT_FILE), Entry::Absent, after, explanation)
    }

    /// Has the repository remember the team's harnesses.
    pub(super) fn choice(
        store: &Store,
        repository: &RepositorySettings,
        harnesses: &[Harness],
    ) -> Result<Self> {
        let path = repository.file(store)?;
        let before = external::read(store.fs, &path, limits::LAYER_BYTES)?;
        let document = Document::decode(before.bytes().unwrap_or_default(), &path)?;
        let text = settings::with_harnesses(&document.text(), harnesses, &path)?;
        let after = before.rewritten(document.rewrite(&text), fs::PUBLIC_FILE);
        Ok(Self::new(settings::SETTINGS, path, before, after, "the harnesses that the team uses".to_owned()))
    }
}

/// Adds the edit that makes a harness's own file import `AGENTS.md`.
pub(super) fn import(
    store: &Store,
    survey: &Survey,
    pointer: Pointer,
    import: &str,
    edits: &mut Vec<Edit>,
    findings: &mut Findings,
) -> Result<()> {
    let fs = store.fs;
    let dir = survey.folder;
    let title = survey.harness.facts()?.title;
    let named = dir.join(pointer.importer);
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
    if edits.iter().all(|edit| edit.change.path != place) {
        let before = external::read(fs, &place, limits::CONTRACT_BYTES)?;
        let document = Document::decode(before.bytes().unwrap_or_default(), &named)?;
        let old = document.text();
        let shared = text::read(fs, &dir.join(PROJECT_FILE)).ok().flatten().unwrap_or_default();
        // The copy may be behind, so the import is added all the same.
        if Passages::of(&shared).are_repeated_in(&old) {
            let message = format!("{} keeps its copy of {PROJECT_FILE} beside the import", pointer.importer);
            store.notify(Notice::new(NoticeCode::Review, message).at(&named));
            wiring::copied(survey, &named).into_iter().for_each(|found| findings.push(found));
        }
        let after = before.rewritten(document.rewrite(&with_import(&old, import)), fs::PUBLIC_FILE);
        edits.push(Edit::new(
            pointer.importer,
            place,
            before,
            after,
            format!("imports {PROJECT_FILE} for {title}"),
        ));
    }
    Ok(())
}

/// Adds the link that serves where the import is out of reach, unless something is in its place.
pub(super) fn link(store: &Store, survey: &Survey, pointer: Pointer, edits: &mut Vec<Edit>) -> Result<()> {
    if let Some(link) = wiring::missing_link(store, survey.folder, pointer)? {
        let title = survey.harness.facts()?.title;
        let explanation = format!("leads {title} to {PROJECT_FILE} when it starts in a subfolder");
        let after = Entry::Symlink { target: Path::new("..").join(PROJECT_FILE) };
        edits.push(Edit::new(link, survey.folder.join(link), Entry::Absent, after, explanation));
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
