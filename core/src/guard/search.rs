//! Which files a search through a folder would show lines of.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::action::TextSearch;
use super::budget::{Bounded, WorkBudget};
use super::lookup::Lookup;
use super::shell::expand_braces;
use crate::base::fs::Kind;

/// A search is followed through this many folders and files, nearest first.
const MAX_FOLDERS: usize = 1_000;
const MAX_FILES: usize = 20_000;

/// The part of a search's pattern that is about names, in each form that its braces give.
fn name_patterns(globs: &[String]) -> Vec<String> {
    let name = |glob: String| {
        let glob = glob.trim_end_matches("/**").trim_end_matches('/');
        glob.rsplit('/').next().unwrap_or_default().to_owned()
    };
    globs.iter().flat_map(|glob| expand_braces(glob)).map(name).collect()
}

impl TextSearch {
    /// Lists the files below `root` that the search opens and whose path has one of the `clues`.
    pub(super) fn files_below(
        &self,
        root: &Path,
        clues: &[String],
        lookup: &Lookup,
        budget: &WorkBudget,
    ) -> Bounded<Vec<PathBuf>> {
        let [include, exclude] = [&self.include, &self.exclude].map(|globs| name_patterns(globs));
        let fits =
            |patterns: &[String], name: &str| patterns.iter().any(|pattern| lookup.fits(pattern, name));
        let mut files = Vec::new();
        let mut seen = 0;
        let mut folders = VecDeque::from([root.to_owned()]);
        for _ in 0..MAX_FOLDERS {
            let Some(folder) = folders.pop_front().filter(|_| seen < MAX_FILES) else { break };
            for (name, kind) in lookup.entries(&folder) {
                seen += 1;
                budget.spend(1 + clues.len() / 16)?;
                let path = folder.join(&name);
                let is_hidden = self.skips_hidden && name.starts_with('.');
                if kind == Kind::Dir {
                    let is_entered = !is_hidden && name != ".git" && name != "node_modules";
                    folders.extend((is_entered && !fits(&exclude, &name)).then_some(path));
                    continue;
                }
                let text = path.to_string_lossy();
                if clues.iter().any(|clue| text.contains(clue)) && !fits(&exclude, &name) {
                    // A pattern that names a file outranks the reasons to pass over it.
                    let is_opened = match include.is_empty() {
                        true => !(is_hidden || (self.skips_ignored && is_ignored(&path, lookup))),
                        false => fits(&include, &name),
                    };
                    files.extend(is_opened.then_some(path));
                }
            }
        }
        Ok(files)
    }

    /// Whether some line of a file could be found. The answer errs towards yes.
    pub(super) fn may_find_in(&self, file: &Path, lookup: &Lookup, budget: &WorkBudget) -> Bounded<bool> {
        let Some(text) = lookup.text(file).filter(|_| !self.expressions.is_empty()) else {
            return Ok(lookup.kind(file).is_some());
        };
        let text = text.to_ascii_lowercase();
        for words in self.expressions.iter().flat_map(|expression| required_words(expression)) {
            budget.spend((1 + words.len()) * (1 + text.len() / 64))?;
            if text.lines().any(|line| words.iter().all(|word| line.contains(word))) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// For each alternative of a regular expression, in any dialect, the words that a line must have to match it.
fn required_words(expression: &str) -> Vec<Vec<String>> {
    const UNREADABLE: [&str; 9] = [")?", ")*", "){", ")\\?", ")\\{", "(?", "\\x", "\\u", "\\p"];
    if UNREADABLE.iter().any(|mark| expression.contains(mark)) {
        return vec![Vec::new()];
    }
    let mut plain = String::new();
    let mut characters = expression.chars();
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            character = characters.next().filter(|escaped| "|?{".contains(*escaped)).unwrap_or(' ');
        }
        // What a quantifier follows may be absent.
        if "?*{".contains(character) && !plain.ends_with('|') {
            plain.pop();
        }
        match character {
            '[' => drop(characters.find(|next| *next == ']')),
            '{' => drop(characters.find(|next| *next == '}')),
            _ => {}
        }
        plain.push(match character {
            '|' | '\n' => '|',
            _ if character.is_ascii_alphanumeric() || character == '_' => character.to_ascii_lowercase(),
            _ => ' ',
        });
    }
    plain.split('|').map(|alternative| alternative.split_whitespace().map(str::to_owned).collect()).collect()
}

/// Reads the `.gitignore` files from a file's folder up to its repository's root. The nearest last word holds.
fn is_ignored(file: &Path, lookup: &Lookup) -> bool {
    let Some(root) = file.ancestors().skip(1).find(|folder| lookup.kind(&folder.join(".git")).is_some())
    else {
        return false;
    };
    let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let mut verdicts = folders.filter_map(|folder| {
        let inside = file.strip_prefix(folder).ok()?.to_string_lossy();
        let fits = |pattern: &str| match pattern.trim_start_matches("**/").trim_end_matches('/') {
            name if !name.contains('/') => {
                let mut names = inside.rsplit('/').skip(usize::from(pattern.ends_with('/')));
                names.any(|part| lookup.fits(name, part))
            }
            path => [path.to_owned(), format!("{path}/*")]
                .iter()
                .any(|path| lookup.fits(path.trim_start_matches('/'), &inside)),
        };
        let text = lookup.text(&folder.join(".gitignore"))?;
        let line = text.lines().map(str::trim).rfind(|line| fits(line.trim_start_matches('!')))?;
        Some(!line.starts_with('!'))
    });
    verdicts.next().unwrap_or(false)
}
