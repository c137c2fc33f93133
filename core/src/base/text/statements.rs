//! Telling what one Markdown text says that others do not, without cutting a sentence, a table or a block of code.

use std::collections::BTreeSet;

use super::prose;

/// A shorter statement, such as `- force pushes`, means little without what it stands under.
const SELF_CONTAINED_CHARACTERS: usize = 24;
/// The depth of a paragraph lies below every heading's, and above every list item's.
const PARAGRAPH: usize = 10;

/// A heading, a list item, a line of prose with the lines that it wraps onto, a table or a block of code.
struct Statement<'a> {
    text: &'a str,
    follows_blank: bool,
    /// The index of the heading, lead-in or list item under which it stands.
    parent: Option<usize>,
    depth: usize,
    /// What it is compared by.
    key: String,
}

/// What some texts say between them.
#[derive(Default)]
pub(crate) struct KnownStatements(BTreeSet<String>);

impl KnownStatements {
    pub(crate) fn of(text: &str) -> Self {
        let mut known = Self::default();
        known.add(text);
        known
    }

    pub(crate) fn add(&mut self, text: &str) {
        self.0.extend(statements(text).into_iter().map(|statement| statement.key));
    }

    /// Returns what is new in a clean text, under its headings and lead-ins. A text that is all new stays as it is.
    pub(crate) fn new_in(&self, text: &str) -> String {
        retain(text, |statement| !self.0.contains(&statement.key), false)
    }

    /// Counts the statements of a text that are known, other than headings.
    pub(crate) fn count_in(&self, text: &str) -> usize {
        let is_known =
            |found: &&Statement| found.depth >= PARAGRAPH && has_words(found) && self.0.contains(&found.key);
        statements(text).iter().filter(is_known).count()
    }
}

/// Returns a text without the statements that `is_unwanted` picks.
pub(crate) fn without(text: &str, is_unwanted: impl Fn(&str) -> bool) -> String {
    retain(text, |statement| !is_unwanted(statement.text), true)
}

fn retain(text: &str, is_wanted: impl Fn(&Statement) -> bool, keeps_title: bool) -> String {
    let all = statements(text);
    if all.iter().all(|statement| is_wanted(statement) || !has_words(statement)) {
        return text.to_owned();
    }
    let mut kept = BTreeSet::new();
    for (index, statement) in all.iter().enumerate() {
        // Two copies of one text often differ in their title alone.
        let is_title = !keeps_title && index == 0 && statement.depth == 1;
        if is_wanted(statement) && has_words(statement) && !is_title {
            kept.extend(std::iter::successors(Some(index), |&inner| all[inner].parent));
        }
    }
    let mut result = String::new();
    let mut last = None;
    for index in kept {
        // Only the items of one list may close up over what was left out between them.
        let is_apart = |last: usize| {
            let closes_up = last + 1 == index || all[index].depth > PARAGRAPH;
            !closes_up || all[last + 1..=index].iter().any(|statement| statement.follows_blank)
        };
        result += if last.replace(index).is_some_and(is_apart) { "\n" } else { "" };
        result += all[index].text;
    }
    result
}

fn has_words(statement: &Statement) -> bool {
    statement.text.contains(char::is_alphanumeric)
}

fn statements(text: &str) -> Vec<Statement<'_>> {
    let mut all: Vec<Statement> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (text, follows_blank) in pieces(text) {
        let depth = depth_of(text);
        while open.pop_if(|outer| all[*outer].depth >= depth).is_some() {}
        let parent = open.last().copied();
        // An `@` marks an import in one harness and is dropped in its copy.
        let mut key = without_marker(text).replace('@', "").split_whitespace().collect::<Vec<_>>().join(" ");
        if depth > PARAGRAPH && key.chars().count() < SELF_CONTAINED_CHARACTERS {
            let context = parent.map(|outer| &all[outer]).filter(|outer| outer.depth > 1);
            key += context.map_or("", |outer| outer.text.trim_start_matches('#').trim());
        }
        if depth != PARAGRAPH || text.trim_end().trim_end_matches('*').ends_with(':') {
            open.push(all.len());
        }
        all.push(Statement { text, follows_blank, parent, depth, key });
    }
    all
}

/// Splits a text into its statements, and says whether a blank line comes before each.
fn pieces(text: &str) -> Vec<(&str, bool)> {
    let code = prose::code_blocks(text);
    let mut pieces: Vec<(std::ops::Range<usize>, bool)> = Vec::new();
    let mut start = 0;
    let mut previous = "";
    for line in text.split_inclusive('\n') {
        let is_code = code.covers(start + line.len() - line.trim_start().len().max(1));
        let goes_on =
            (is_code && start > 0 && code.covers(start - 1)) || (!is_code && continues(previous, line));
        match pieces.last_mut() {
            Some((open, _)) if goes_on => open.end = start + line.len(),
            _ if line.trim().is_empty() => {}
            _ => pieces.push((start..start + line.len(), previous.trim().is_empty())),
        }
        start += line.len();
        previous = line;
    }
    pieces.into_iter().map(|(place, follows_blank)| (&text[place], follows_blank)).collect()
}

/// Whether a line is the next row of a table, or the rest of a sentence.
fn continues(previous: &str, line: &str) -> bool {
    let [previous, line] = [previous, line].map(str::trim);
    if previous.starts_with('|') && line.starts_with('|') {
        return true;
    }
    let is_open =
        !previous.is_empty() && !previous.starts_with('#') && !previous.ends_with(['.', '!', '?', ':']);
    let starts_anew = line.is_empty() || line.starts_with(|c: char| c.is_uppercase() || "#|>".contains(c));
    is_open && !starts_anew && without_marker(line) == line
}

fn depth_of(statement: &str) -> usize {
    let level = statement.len() - statement.trim_start_matches('#').len();
    let indent = statement.len() - statement.trim_start().len();
    if (1..=6).contains(&level) && statement[level..].starts_with(' ') {
        level
    } else if indent > 0
        || without_marker(statement) != statement
        || statement.starts_with("```")
        || statement.starts_with('|')
    {
        PARAGRAPH + 1 + indent
    } else {
        PARAGRAPH
    }
}

/// Takes off the bullet or the number of a list item.
fn without_marker(line: &str) -> &str {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match unnumbered.len() < line.len() {
        true => unnumbered.strip_prefix(['.', ')']),
        false => line.strip_prefix(['-', '*', '+']),
    };
    rest.filter(|rest| rest.starts_with([' ', '\t'])).unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "# CLAUDE.md\n\n## Always\n\n- rebase\n- Write the test before the fix.\n\n\
                         Keep each commit small enough\nto review in one sitting.\n\n```sh\nmake\n\nmake test\n```\n";

    #[test]
    fn a_copy_that_is_only_laid_out_otherwise_adds_nothing() {
        let copy = FIRST.replace("CLAUDE", "AGENTS").replace("- ", "* ").replace("enough\nto", "enough to");
        assert_eq!(KnownStatements::of(FIRST).new_in(&copy), "");
        assert_eq!(KnownStatements::default().new_in(FIRST), FIRST);
    }

    #[test]
    fn what_differs_is_kept_whole_and_in_its_context() {
        let new_in = |from: &str, to: &str| KnownStatements::of(FIRST).new_in(&FIRST.replace(from, to));
        let head = "# CLAUDE.md\n\n## Always\n\n";
        assert_eq!(
            new_in("one sitting", "an hour"),
            format!("{head}Keep each commit small enough\nto review in an hour.\n")
        );
        assert_eq!(new_in("make test", "make check"), format!("{head}```sh\nmake\n\nmake check\n```\n"));
        assert_eq!(
            new_in("- rebase\n", "- rebase\n  - onto main\n"),
            format!("{head}- rebase\n  - onto main\n")
        );
        assert!(new_in("Always", "Never").contains("## Never\n\n- rebase\n"));
    }
}
