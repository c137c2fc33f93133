//! Paths that the framework's text cites and no install would have.
//!
//! The text also names globs, the user's files and paths in a repository, so a path is judged only where
//! it plainly means one of the framework's.

use std::ops::Range;

use super::known::KnownPaths;
use super::tree::SourceFile;
use crate::checks::{FindingCode, Findings, Hit};
use crate::harness::Harness;
use crate::home::item;
use crate::home::layout::{self, Role};

const HOME_SPELLINGS: [&str; 5] = [
    "~/.config/mosaic/",
    "$HOME/.config/mosaic/",
    "$XDG_CONFIG_HOME/mosaic/",
    "$MOSAIC_HOME/",
    "${MOSAIC_HOME}/",
];
/// The framework's text may name these files of a repository.
const PROJECT_FILES: [&str; 8] = [
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "SECURITY.md",
    "LICENSE.md",
    "ARCHITECTURE.md",
    "MEMORY.md",
    "SKILL.md",
];

fn is_project_file(name: &str) -> bool {
    let mut pointers = Harness::supported().filter_map(|harness| harness.driver().ok()?.pointer);
    PROJECT_FILES.contains(&name) || pointers.any(|pointer| pointer.importer == name)
}

pub(crate) fn check(file: &SourceFile, known: &KnownPaths, findings: &mut Findings) {
    let (Some(target), text) = (&file.target, &file.content.text) else { return };
    let hits = tokens(text).filter_map(|place| {
        let cited = &text[place.clone()];
        let path = Citation { cited, before: &text[..place.start], from: target }.missing_from(known)?;
        let fix = match known.suggest(&path) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "add the file, or remove the citation".to_owned(),
        };
        Some(Hit::new(place, format!("an install has no `{path}`"), fix))
    });
    findings.flag(&file.content, FindingCode::PathMissing, hits);
}

/// Runs of characters that could spell a path, without the punctuation, emphasis or anchor around them.
fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_gap = |c: char| c.is_whitespace() || "`'\"()[],;|".contains(c);
    let mut next = 0;
    text.split_inclusive(is_gap).filter_map(move |piece| {
        let start = next;
        next += piece.len();
        let piece = piece.trim_end_matches(is_gap).split('#').next()?;
        let opened = piece.trim_start_matches("**");
        let token =
            opened.trim_end_matches(['.', ':', '!', '?']).trim_end_matches("**").trim_end_matches(['.', ':']);
        let start = start + piece.len() - opened.len();
        token.contains(['/', '.']).then_some(start..start + token.len())
    })
}

struct Citation<'a> {
    cited: &'a str,
    /// The text that leads up to it.
    before: &'a str,
    /// The citing file's path in a home.
    from: &'a str,
}

impl Citation<'_> {
    /// The path in a home that it means, if that is the framework's and is not there.
    fn missing_from(&self, known: &KnownPaths) -> Option<String> {
        let anchored = HOME_SPELLINGS.iter().find_map(|home| self.cited.strip_prefix(home));
        let path = anchored.unwrap_or(self.cited);
        if path.is_empty()
            || path.contains(['*', '<', '>', '{', '$', ':', '…'])
            || path.starts_with(['/', '~'])
        {
            return None;
        }
        let exists = |path: &str| known.has(path);
        let beside = self.beside(path).filter(|_| anchored.is_none());
        if exists(path) || beside.as_deref().is_some_and(exists) {
            return None;
        }
        // A project's template speaks of the repository that it is written into.
        let is_link = self.before.ends_with("](") && !self.from.starts_with("templates/");
        let is_miscased = known.has_in_any_case(path);
        let is_frameworks = match path.split_once('/') {
            _ if is_miscased => true,
            _ if layout::role(path) != Role::Shippable => false,
            _ if is_link => return Some(beside.unwrap_or_else(|| path.to_owned())),
            _ if anchored.is_some() => true,
            _ if self.from.starts_with("templates/project/") => false,
            Some((folder, rest)) => {
                let mut folders = layout::DEPTH_FOLDERS.into_iter().chain([layout::DEFAULTS, "rails"]);
                let is_path = self.before.ends_with('`') || rest.contains('.');
                is_path && folders.any(|known| known.eq_ignore_ascii_case(folder))
            }
            None => self.is_root_file(path, known),
        };
        is_frameworks.then(|| path.to_owned())
    }

    /// Resident text names the home's files in capitals; elsewhere only a near miss can be told from a repository's file.
    fn is_root_file(&self, name: &str, known: &KnownPaths) -> bool {
        let in_capitals =
            name.strip_suffix(".md").is_some_and(|stem| !stem.is_empty() && stem == stem.to_uppercase());
        let is_pointer = item::is_framework_layer(self.from) || self.from.starts_with("adapters/");
        in_capitals && !is_project_file(name) && (is_pointer || known.is_near_a_top_file(name))
    }

    /// The path taken from the citing file's own folder, unless that leads out of the home.
    fn beside(&self, path: &str) -> Option<String> {
        let mut parts: Vec<_> = self.from.split('/').collect();
        parts.pop();
        for part in path.split('/') {
            match part {
                ".." => drop(parts.pop()?),
                "." => {}
                name => parts.push(name),
            }
        }
        Some(parts.join("/"))
    }
}
