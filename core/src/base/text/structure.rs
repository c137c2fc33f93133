//! Bounds how much structure a JSON or TOML text has. A parser takes a hundred times the bytes of a text that is all
//! small tables, so a limit on bytes alone does not bound memory.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::base::limits::STRUCTURE_MARKS;
use crate::{Code, Error, Result};

/// This counts and does not parse, so that it also bounds a text that only some parsers accept.
pub fn check_json(text: &str) -> Result<()> {
    let mut in_string = false;
    let mut is_escaped = false;
    let marks = text.bytes().filter(|&byte| {
        let was_escaped = std::mem::take(&mut is_escaped);
        match byte {
            b'\n' => in_string = false,
            _ if was_escaped => return false,
            b'\\' => is_escaped = in_string,
            b'"' => in_string = !in_string,
            _ => {}
        }
        !in_string && b"{}[],:/\n".contains(&byte)
    });
    check(text, marks)
}

pub fn check_toml(text: &str) -> Result<()> {
    let marks = Source::new(text)
        .lex()
        .filter(|token| !matches!(token.kind(), TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof));
    let is_value = |kind: TokenKind| kind == TokenKind::Atom || kind.encoding().is_some();
    check(text, marks.filter(|token| !is_value(token.kind())))
}

/// An everyday text is too short to be over the limit, and is not looked at.
fn check(text: &str, mut marks: impl Iterator) -> Result<()> {
    if text.len() <= STRUCTURE_MARKS || marks.nth(STRUCTURE_MARKS).is_none() {
        return Ok(());
    }
    let message =
        format!("this text is over the limit of {STRUCTURE_MARKS} brackets, separators and line ends");
    Err(Error::new(Code::TooLarge, message).hint("make it smaller"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_count_outside_strings_alone() {
        let many = ",".repeat(STRUCTURE_MARKS);
        for check in [check_json, check_toml] {
            assert!(check(&format!("a = \"\\\"{many}{many}\"")).is_ok());
            assert!(check(&format!("\"\\\\\" {many}")).is_ok());
            assert_eq!(check(&format!("\"\\\\\" {many},")).unwrap_err().code, Code::TooLarge);
        }
    }
}
