//! One file of rules: reading it, and finding what is wrong with it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{IgnoredAny, IntoDeserializer};
use serde_spanned::Spanned;
use toml_edit::{Document, InlineTable, Item, Value};

use super::format::{FORMAT, MAX_PATTERN_BYTES, Rule, RuleDocument};
use super::outline::RuleOutline;
use crate::base::fs::Fs;
use crate::base::text;
use crate::guard::wording::cite;
use crate::{Code, Error};

/// At most this many problems are reported for one file.
const MAX_PROBLEMS: usize = 20;

/// One file's rules. A file that cannot be read has none, and a problem that says why.
#[derive(Debug, Default)]
pub(crate) struct RuleFile {
    pub path: PathBuf,
    pub is_built_in: bool,
    /// The pack that it belongs to.
    pub pack: Option<String>,
    pub protected_branches: Vec<String>,
    pub rules: Vec<Rule>,
    /// What is wrong with the file, apart from wrong examples.
    pub problems: Vec<Error>,
    /// A file has this in place of its rules and problems until some call may concern it.
    pub(super) outline: Option<RuleOutline>,
    pub(super) text: String,
    line_ends: OnceCell<Vec<usize>>,
}

/// Rewrites a path pattern, as people write it for a shell or for git, into the forms that matching knows.
fn plain_forms(pattern: &str) -> BTreeSet<String> {
    let in_home = ["$HOME/", "${HOME}/"].iter().find_map(|home| pattern.strip_prefix(home));
    let pattern = in_home.map_or_else(|| pattern.to_owned(), |rest| format!("~/{rest}"));
    let pattern = pattern.trim_start_matches("**/");
    let pattern = if pattern.ends_with('/') { format!("{pattern}*") } else { pattern.to_owned() };
    // `*` crosses slashes already, so `**` only adds that there may be no folder at all.
    [pattern.replace("/**/", "/"), pattern].into()
}

/// Lists the entries of `rule`, each with its offset, if it is a list.
fn entries(rules: &mut Item) -> Option<Vec<(usize, Value)>> {
    let start = |span: Option<std::ops::Range<usize>>| span.map_or(0, |span| span.start);
    Some(match rules {
        Item::ArrayOfTables(tables) => {
            let tables = std::mem::take(tables).into_iter();
            tables.map(|table| (start(table.span()), Value::InlineTable(table.into_inline_table()))).collect()
        }
        Item::Value(Value::Array(values)) => {
            std::mem::take(values).into_iter().map(|value| (start(value.span()), value)).collect()
        }
        _ => return None,
    })
}

impl RuleFile {
    pub(crate) fn unreadable(path: &Path, problem: Error) -> Self {
        Self { path: path.to_owned(), problems: vec![problem], ..Self::default() }
    }

    pub(super) fn built_in(text: &str) -> Self {
        let file =
            if text.is_empty() { Self::default() } else { Self::parse(text.to_owned(), Path::new("rules")) };
        Self { is_built_in: true, ..file }
    }

    /// Puts off parsing. The text is read again then, since holding all of a large policy costs more.
    pub(super) fn outlined(outline: RuleOutline, path: &Path) -> Self {
        Self { path: path.to_owned(), outline: Some(outline), ..Self::default() }
    }

    pub(super) fn parse_if(&mut self, fs: &dyn Fs, is_needed: impl FnOnce(&RuleOutline) -> bool) {
        if self.outline.as_ref().is_some_and(is_needed) {
            let file = match text::read(fs, &self.path) {
                Ok(text) => Self::parse(text.unwrap_or_default(), &self.path),
                Err(problem) => Self::unreadable(&self.path, problem),
            };
            *self = Self { pack: self.pack.take(), ..file };
        }
    }

    pub(crate) fn parse(text: String, path: &Path) -> Self {
        let mut file = Self { path: path.to_owned(), text, ..Self::default() };
        // A sound file is parsed once, since that happens on every call.
        match toml_edit::de::from_str::<RuleDocument>(&file.text) {
            Ok(document) if document.format <= Some(FORMAT) => {
                file.protected_branches = document.protected_branches;
                file.rules = document.rule;
            }
            _ => match text::toml::parse_versioned::<IgnoredAny>(&file.text, path, FORMAT) {
                Ok(_) => file.read_in_parts(),
                Err(problem) => return Self::unreadable(path, problem),
            },
        }
        file.problems.extend(file.faults());
        file.problems.truncate(MAX_PROBLEMS);
        // A faulty match cannot be tried safely. The rest of its rule still holds.
        for rule in &mut file.rules {
            rule.matches.retain(|condition| condition.fault().is_none());
        }
        file.protected_branches.retain(|branch| branch.len() <= MAX_PATTERN_BYTES);
        for branch in &mut file.protected_branches {
            *branch = branch.strip_prefix("refs/heads/").unwrap_or(branch).to_owned();
        }
        for condition in file.rules.iter_mut().flat_map(|rule| &mut rule.matches) {
            for patterns in condition.path_patterns() {
                *patterns = patterns.iter().flat_map(|pattern| plain_forms(pattern)).collect();
            }
        }
        file
    }

    /// Reads each rule and each top-level key by itself, so that a faulty one stops no other.
    fn read_in_parts(&mut self) {
        let Ok(mut table) = Document::parse(self.text.as_str()).map(Document::into_table) else { return };
        let rules = table.get_mut("rule").and_then(entries).unwrap_or_default();
        let offset = |name: &str| table.key(name).and_then(|key| key.span()).map_or(0, |span| span.start);
        let offsets: Vec<_> = table.iter().map(|(name, _)| offset(name)).collect();
        for (offset, (name, value)) in offsets.into_iter().zip(table.into_inline_table()) {
            let alone = Value::InlineTable(InlineTable::from_iter([(name, value)]));
            match RuleDocument::deserialize(alone.into_deserializer()) {
                Ok(document) => self.protected_branches.extend(document.protected_branches),
                Err(cause) => self.note(&cause, offset, ""),
            }
        }
        for (index, (offset, rule)) in rules.into_iter().enumerate() {
            let id = rule.as_inline_table().and_then(|rule| rule.get("id")?.as_str());
            let name = id.map_or_else(|| format!("number {}", index + 1), cite);
            match Rule::deserialize(rule.into_deserializer()) {
                Ok(rule) => self.rules.push(rule),
                Err(cause) => self.note(&cause, offset, &format!("the rule {name} is off: ")),
            }
        }
    }

    fn note(&mut self, cause: &toml_edit::de::Error, offset: usize, prefix: &str) {
        if self.problems.len() < MAX_PROBLEMS {
            let line = self.line_at(cause.span().map_or(offset, |span| span.start));
            let mut problem = text::toml::explain(cause.message().trim()).at(&self.path).line(line);
            problem.message.insert_str(0, prefix);
            self.problems.push(problem);
        }
    }

    fn faults(&self) -> Vec<Error> {
        let mut ids = BTreeSet::new();
        let faults = self.rules.iter().filter_map(|rule| {
            let repeated =
                (!ids.insert(rule.id.get_ref())).then_some(("is defined twice", "give each rule its own id"));
            let (fault, hint) = rule.fault().or(repeated)?;
            Some(self.problem(&rule.id, format!("the rule {} {fault}", cite(rule.id.get_ref()))).hint(hint))
        });
        let too_long =
            self.protected_branches.iter().find(|branch| branch.len() > MAX_PATTERN_BYTES).map(|_| {
                Error::new(Code::InvalidPolicy, "a protected branch's pattern is too long")
                    .at(&self.path)
                    .hint("shorten it")
            });
        Self::first_problems(faults.chain(too_long))
    }

    pub(crate) fn first_problems(problems: impl Iterator<Item = Error>) -> Vec<Error> {
        problems.take(MAX_PROBLEMS).collect()
    }

    pub(crate) fn size(&self) -> usize {
        self.text.len()
    }

    fn line_at(&self, offset: usize) -> u32 {
        let ends = self.line_ends.get_or_init(|| self.text.match_indices('\n').map(|(end, _)| end).collect());
        ends.partition_point(|end| *end < offset) as u32 + 1
    }

    pub(crate) fn line_of(&self, value: &Spanned<String>) -> u32 {
        self.line_at(value.span().start)
    }

    pub(crate) fn problem(&self, at: &Spanned<String>, message: String) -> Error {
        Error::new(Code::InvalidPolicy, message).at(&self.path).line(self.line_of(at))
    }
}
