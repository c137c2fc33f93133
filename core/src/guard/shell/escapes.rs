//! Backslash escapes, as `$'...'`, `printf` and `echo -e` read them.

use std::iter::Peekable;
use std::str::Chars;

pub(crate) fn decode_escapes(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if character != '\\' {
            decoded.push(character);
        } else if characters.peek().is_some_and(|next| next.is_digit(8)) {
            decoded.extend(numbered(&mut characters, 8, 3));
        } else {
            match characters.next() {
                Some('n') => decoded.push('\n'),
                Some('t') => decoded.push('\t'),
                Some('r') => decoded.push('\r'),
                Some('x') => decoded.extend(numbered(&mut characters, 16, 2)),
                Some('u') => decoded.extend(numbered(&mut characters, 16, 4)),
                Some('U') => decoded.extend(numbered(&mut characters, 16, 8)),
                Some(plain @ ('\\' | '\'' | '"')) => decoded.push(plain),
                other => decoded.extend(['\\'].into_iter().chain(other)),
            }
        }
    }
    decoded
}

fn numbered(characters: &mut Peekable<Chars>, radix: u32, most_digits: usize) -> Option<char> {
    let digits = std::iter::from_fn(|| characters.next_if(|next| next.is_digit(radix))?.to_digit(radix));
    char::from_u32(digits.take(most_digits).fold(0, |code, digit| code * radix + digit))
}
