//! Shell syntax: the tree, the parser that builds it, and the variables that words refer to.
//!
//! The parser is our own because the guard needs three things together that the published ones lack:
//! one pass with no backtracking, here-documents read correctly inside `"$(...)"` (where agents put
//! every commit message), and no rejected input, since a shell runs the lines before a syntax error.

mod braces;
mod compound;
mod escapes;
mod heredoc;
mod parser;
mod scope;
mod syntax;
mod words;

pub(crate) use braces::expand_braces;
pub(crate) use escapes::decode_escapes;
pub(crate) use parser::parse;
pub(crate) use scope::Scope;
pub(crate) use syntax::*;

/// Stands for text that cannot be known before the command runs. No real argument can hold it.
pub(crate) const UNKNOWN: char = '\0';

pub(crate) fn unknown() -> String {
    UNKNOWN.to_string()
}

pub(crate) fn is_known(text: &str) -> bool {
    !text.contains(UNKNOWN)
}

/// The length of the variable name that `text` starts with, or 0.
pub(crate) fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// Splits `NAME=value`.
pub(crate) fn split_assignment(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(name_length(text));
    Some((name, rest.strip_prefix('=')?)).filter(|_| !name.is_empty())
}

/// The shell text for a command that a person gave as arguments. One argument is shell text already.
/// Several were split by their shell, so they are quoted again, except for operators such as `&&`.
pub fn command_line(words: &[String]) -> String {
    let quote = |word: &String| {
        let is_plain = |character: char| character.is_alphanumeric() || "-_+=:,./@%^~*".contains(character);
        let is_operator = ["&&", "||", "|", ";", ">", ">>", "<"].contains(&word.as_str());
        if words.len() == 1 || is_operator || (!word.is_empty() && word.chars().all(is_plain)) {
            word.clone()
        } else if let Some((name, value)) = split_assignment(word) {
            format!("{name}='{}'", value.replace('\'', r"'\''"))
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}
