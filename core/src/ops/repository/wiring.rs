//! What stands between a harness and one copy of a folder's `AGENTS.md`, besides what its survey says.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use crate::Result;
use crate::base::fs::{self, Kind};
use crate::checks::{Finding, FindingCode};
use crate::harness::PROJECT_FILE;
use crate::harness::driver::survey::{InstructionScope, Pointer, Survey};
use crate::home::store::Store;

/// Texts are compared by runs of this many words, which survive rewrapping and changes of markup.
const RUN_WORDS: usize = 4;
/// A file with fewer runs than this is a pointer or a heading, whatever it shares.
const FEWEST_RUNS_IN_AN_EXCERPT: usize = 16;

/// Returns the link that an import of `AGENTS.md` needs beside it, if that is missing and can be made.
pub(crate) fn missing_link(store: &Store, dir: &Path, pointer: Pointer) -> Result<Option<&'static str>> {
    let Some(link) = pointer.link.filter(|_| cfg!(not(windows))) else { return Ok(None) };
    let place = dir.join(link);
    let has_room = matches!(fs::kind_of(store.fs, place.parent().unwrap_or(dir))?, None | Some(Kind::Dir));
    Ok((has_room && !fs::exists(store.fs, &place)?).then_some(link))
}

/// Whether the harness gets the surveyed folder's `AGENTS.md` only because its own file there imports it.
pub(crate) fn relies_on_import(survey: &Survey, pointer: Pointer) -> bool {
    let shared = survey.folder.join(PROJECT_FILE);
    let importer = survey.folder.join(pointer.importer);
    let is_by_own_name = survey.entries(&shared).all(|file| file.sent().is_none() || file.path == shared);
    survey.times_sent(&shared) > 0 && survey.times_sent(&importer) > 0 && is_by_own_name && {
        let is_shared = |real: &Path| survey.entries(&shared).any(|file| file.real == real);
        survey.entries(&importer).all(|file| !is_shared(&file.real))
    }
}

/// Finds the project's files that the harness sends beside `shared`, and that repeat it.
pub(crate) fn copies(survey: &Survey, shared: &Path) -> Vec<Finding> {
    let Some(original) = survey.entries(shared).find(|file| file.sent().is_some()) else { return Vec::new() };
    let passages = Passages::of(&original.text);
    let others = survey.files.iter().filter(|file| {
        file.scope == InstructionScope::Project
            && file.real != original.real
            && !file.path.ends_with(PROJECT_FILE)
            && file.path.starts_with(shared.parent().unwrap_or(shared))
    });
    others
        .filter(|file| file.sent().is_some_and(|text| passages.are_repeated_in(text)))
        .filter_map(|file| copied(survey, &file.path))
        .collect()
}

pub(crate) fn copied(survey: &Survey, path: &Path) -> Option<Finding> {
    let title = survey.harness.facts().ok()?.title;
    let message = format!("much of this file is a copy of {PROJECT_FILE}, so {title} gets that text twice");
    let fix = format!("delete the copied text, and keep here only what {PROJECT_FILE} does not say");
    Some(Finding::new(FindingCode::InstructionsCopied, message, fix).at(path).about(survey.harness))
}

/// The runs of words in a text.
pub(crate) struct Passages {
    length: usize,
    runs: HashSet<u64>,
}

impl Passages {
    pub(crate) fn of(text: &str) -> Self {
        let words = words(text);
        let length = words.len().clamp(1, RUN_WORDS);
        Self { length, runs: words.windows(length).map(digest).collect() }
    }

    /// Whether `text` holds half of these runs, or is itself half made of them.
    pub(crate) fn are_repeated_in(&self, text: &str) -> bool {
        let runs: HashSet<_> = words(text).windows(self.length).map(digest).collect();
        let common = runs.iter().filter(|run| self.runs.contains(run)).count();
        let is_excerpt = runs.len() >= FEWEST_RUNS_IN_AN_EXCERPT && 2 * common >= runs.len();
        common > 0 && (2 * common >= self.runs.len() || is_excerpt)
    }
}

/// Headings are left out, since two files about one project have the same ones.
fn words(text: &str) -> Vec<u64> {
    let lines = text.lines().filter(|line| !line.starts_with(['#', '@']));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).map(digest).collect()
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
