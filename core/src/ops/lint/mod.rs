//! `lint`: checks on a pack or a framework's source, for whoever maintains one.

mod backstop;
mod budgets;
mod citations;
mod known;
mod law;
mod pack;
mod personal;
mod tree;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::tree::{SourceFile, Tree};
use crate::base::text::template;
use crate::checks::{Finding, FindingCode, Findings, Hit, Text, gates};
use crate::home::fields::Section;
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::{Result, checks, guard};

/// Checks a pack, or a folder laid out like `framework/`. It needs no installed home.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LintRequest {
    pub dir: PathBuf,
    /// Files that list words or phrases which must not appear, one a line.
    #[serde(default)]
    pub deny: Vec<PathBuf>,
    /// Further words or phrases that must not appear.
    #[serde(default)]
    pub deny_word: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LintReport {
    pub dir: PathBuf,
    /// Whether neither list has a warning or an error.
    pub passed: bool,
    /// How many files were checked.
    pub files: usize,
    /// The findings of the structural checks, which need no list of names.
    pub findings: Vec<Finding>,
    /// Matches of the deny list and of the user's own names. This is not a general detector of personal text.
    pub backstop: Vec<Finding>,
    /// How many words and phrases the backstop looked for.
    pub backstop_terms: usize,
}

impl Operation for LintRequest {
    const NAME: &str = "lint";
    const NEEDS_HOME: bool = false;
    type Response = LintReport;

    fn run(self, store: &Store) -> Result<LintReport> {
        let mut findings = Findings::default();
        let mut matches = Findings::default();
        let terms = backstop::Terms::gather(store, &self, &mut matches)?;
        let dir = store.context.absolute(&self.dir);
        let files = match pack::check(store, &dir, &terms, &mut findings, &mut matches)? {
            Some(files) => files,
            None => check_source(store, &dir, &terms, &mut findings, &mut matches)?,
        };
        let findings = findings.finish();
        let backstop = matches.finish();
        let passed = !findings.iter().chain(&backstop).any(|finding| finding.severity.fails());
        Ok(LintReport { passed, files, dir, findings, backstop, backstop_terms: terms.len() })
    }
}

/// Returns how many files it checked.
fn check_source(
    store: &Store,
    dir: &Path,
    terms: &backstop::Terms,
    findings: &mut Findings,
    matches: &mut Findings,
) -> Result<usize> {
    let tree = Tree::read(store, dir, findings)?;
    let law = law::Law::of(&tree);
    let known = known::KnownPaths::of(&tree);
    for file in &tree.files {
        checks::hazards(&file.content, findings);
        personal::check(file, findings);
        terms.check(file, matches);
        law.check(file, findings);
        if let Some(target) = &file.target {
            check_fields(file, target, findings);
        }
        if file.holds_rules() {
            check_rules(file, &law, findings);
        }
        if file.is_prose() {
            citations::check(file, &known, findings);
            gates::check_citations(&file.content, &law.gates, findings);
        }
    }
    // A source that is refused for its size has no files to measure.
    if !tree.files.is_empty() {
        budgets::check(store, &tree, findings)?;
    }
    Ok(tree.files.len())
}

/// Flags a field outside a template, and a field that `init` does not fill in a template that it renders.
fn check_fields(file: &SourceFile, target: &str, findings: &mut Findings) {
    let Some(name) = target.strip_prefix("templates/") else {
        return checks::template_fields(&file.content, checks::Templates::Anyones, findings);
    };
    if let Some(section) = Section::ALL.into_iter().find(|section| section.file() == name) {
        let known: Vec<_> = section.fields().map(|field| field.token).collect();
        let unknown = template::fields(&file.content.text).filter(|(_, name)| !known.contains(name));
        let hits = unknown.map(|(place, name)| {
            Hit::new(
                place,
                format!("`mosaic init` does not fill the field `{name}`"),
                crate::base::text::suggest(name, &known),
            )
        });
        findings.flag(&file.content, FindingCode::TemplateField, hits);
    }
}

fn check_rules(file: &SourceFile, law: &law::Law, findings: &mut Findings) {
    let Text { path, text } = &file.content;
    let report = guard::check_rules(text, path);
    for problem in report.problems {
        findings.push(Finding::from_error(FindingCode::PolicyInvalid, problem));
    }
    for (gate, line) in report.gates {
        if let Some(Hit { message, fix, .. }) = gates::unknown(0..0, &gate, &law.gates) {
            findings.push(Finding::new(FindingCode::UnknownGate, message, fix).at(path).line(line));
        }
    }
}
