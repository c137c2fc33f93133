//! Shows text from a policy file so that it cannot pass for Mosaic's own, hide anything, or flood the agent.

use crate::checks::reveal;

/// How much of a rule's `reason` or `instead`, or of a problem, is shown.
const MAX_SHOWN_CHARACTERS: usize = 500;
/// How much of an id or an example a message repeats.
const MAX_CITED_CHARACTERS: usize = 100;

fn cut(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

pub(crate) fn bounded(text: &str) -> String {
    cut(text.trim(), MAX_SHOWN_CHARACTERS)
}

/// A stranger's text as one bounded line, with hidden characters spelled out.
pub(crate) fn one_line(text: &str) -> String {
    bounded(&reveal(&bounded(text)).split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Puts a line in quotes that nothing in it can close.
pub(crate) fn quote(line: &str) -> String {
    format!("\"{}\"", line.replace('\\', "\\\\").replace('"', "\\\""))
}

/// An id or an example, for a message about it.
pub(crate) fn cite(text: &str) -> String {
    format!("{:?}", cut(text, MAX_CITED_CHARACTERS))
}

/// An id or a gate, with only the characters that one may have.
pub(crate) fn name(text: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_…".contains(character);
    cut(text, MAX_CITED_CHARACTERS).replace(|character| !is_plain(character), "?")
}
