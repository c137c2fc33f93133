//! One thing that a check found, and the list that gathers them.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Excerpt, FindingCode, Hit, Severity, secrets};
use crate::Error;
use crate::base::{diff, text};
use crate::harness::Harness;

/// Past this many findings of one code in one file, the rest are counted and not listed.
const MOST_HITS: usize = 50;
/// Past this many findings in all, only the first of each code in a file is listed.
const MANY_FINDINGS: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Finding {
    pub code: FindingCode,
    pub severity: Severity,
    pub path: Option<PathBuf>,
    /// The line number, counted from 1.
    pub line: Option<u32>,
    /// The column in characters, counted from 1.
    pub column: Option<u32>,
    /// The harness that the finding concerns, if it concerns only one.
    pub harness: Option<Harness>,
    pub message: String,
    /// What to do about it.
    pub fix: String,
    /// Whether `doctor --fix` fixes it.
    pub fixable: bool,
    pub excerpt: Option<Excerpt>,
    /// A unified diff in which added lines are the user's. Secrets are masked.
    pub diff: Option<String>,
}

impl Finding {
    pub fn new(code: FindingCode, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            path: None,
            line: None,
            column: None,
            harness: None,
            message: message.into(),
            fix: fix.into(),
            fixable: false,
            excerpt: None,
            diff: None,
        }
    }

    /// Reports an error as a finding, so that it does not stop the other checks.
    pub fn from_error(code: FindingCode, error: Error) -> Self {
        let fix = error.hint.unwrap_or_else(|| "fix the cause".to_owned());
        Self { path: error.path, line: error.line, ..Self::new(code, secrets::mask(&error.message), fix) }
    }

    pub fn at(self, path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    pub fn line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn about(self, harness: Harness) -> Self {
        Self { harness: Some(harness), ..self }
    }

    pub fn fixable(self, fixable: bool) -> Self {
        Self { fixable, ..self }
    }

    /// Shows what the user's text changes in the framework's, and points at the first such line.
    pub fn comparing(self, original: &str, users: &str) -> Self {
        let diff = diff::unified(&secrets::mask(original), &secrets::mask(users));
        if diff.is_empty() {
            return self;
        }
        let same = original.lines().zip(users.lines()).take_while(|(a, b)| a == b).count();
        Self { diff: Some(diff), ..self.line((same + 1).min(users.lines().count().max(1)) as u32) }
    }
}

/// A file's path and its decoded text.
#[derive(Debug, Clone)]
pub struct Text {
    pub path: PathBuf,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    pub fn push(&mut self, finding: Finding) {
        self.0.push(finding);
    }

    pub fn has_error_at(&self, path: &std::path::Path) -> bool {
        self.0.iter().any(|found| found.severity == Severity::Error && found.path.as_deref() == Some(path))
    }

    /// Turns a failure into a finding, so that the other checks go on.
    pub fn unless_failed<T>(&mut self, code: FindingCode, outcome: crate::Result<T>) -> Option<T> {
        outcome.map_err(|error| self.push(Finding::from_error(code, error))).ok()
    }

    /// Returns the value that was read. After a failure, records a finding and returns the default.
    pub fn read<T: Default>(&mut self, outcome: crate::Result<T>) -> T {
        self.unless_failed(FindingCode::Unreadable, outcome).unwrap_or_default()
    }

    pub fn flag(&mut self, file: &Text, code: FindingCode, hits: impl IntoIterator<Item = Hit>) {
        let mut hits = hits.into_iter();
        let most = if self.0.len() < MANY_FINDINGS { MOST_HITS } else { 1 };
        for hit in hits.by_ref().take(most) {
            let start = file.text[..hit.place.start].rfind('\n').map_or(0, |end| end + 1);
            let line = file.text[start..].lines().next().unwrap_or_default();
            let place = (hit.place.start - start).min(line.len())..(hit.place.end - start).min(line.len());
            self.push(Finding {
                column: Some(line[..place.start].chars().count() as u32 + 1),
                excerpt: Some(Excerpt::of(line, place)),
                ..Finding::new(code, hit.message, hit.fix)
                    .at(&file.path)
                    .line(text::line_at(&file.text, start))
            });
        }
        let more = hits.count();
        if more > 0
            && let Some(last) = self.0.last_mut()
        {
            last.message += &format!(" (and {more} more in this file)");
        }
    }

    /// Returns the findings without duplicates, sorted by severity (highest first) and then by place.
    pub fn finish(mut self) -> Vec<Finding> {
        self.0.sort_by_cached_key(|found| {
            let place = (found.path.is_none(), found.path.clone(), found.line, found.column);
            (Reverse(found.severity), place, found.code, found.harness, found.message.clone())
        });
        self.0.dedup();
        self.0
    }
}
