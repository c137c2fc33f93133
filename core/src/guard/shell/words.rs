//! Words: quotes, variables and substitutions.

use std::mem;

use super::parser::{Parser, ends_word};
use super::{Modifier, Part, ShellScript, Word, decode_escapes, name_length};
use crate::guard::budget::Bounded;

fn starts_part(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'$' | b'`')
}

impl<'a> Parser<'a> {
    /// Reads one word, which is empty if none starts here.
    pub(crate) fn word(&mut self) -> Bounded<Word> {
        self.count_node()?;
        let mut word = Word::default();
        while let Some(byte) = self.peek() {
            if starts_part(byte) {
                self.part(&mut word, false)?;
            } else if self.eat("<(") || self.eat(">(") {
                word.0.push(Part::Process(self.substitution()?));
            } else if byte == b'(' {
                let Some(Part::Text { text, quoted: false }) = word.0.last() else { break };
                if text.ends_with('=') {
                    word.0.push(Part::Array(self.nested(Self::array)?));
                } else if text.ends_with(['?', '*', '+', '@', '!']) {
                    // This is an extended glob, such as `!(*.o)`.
                    self.position += 1;
                    let pattern = self.enclosed(Some(b'('), b')', false)?;
                    word.push_opaque(pattern);
                } else {
                    break;
                }
            } else if ends_word(byte) {
                break;
            } else {
                word.push_text(self.take_until(|byte| ends_word(byte) || starts_part(byte)), false);
            }
        }
        Ok(word)
    }

    fn array(&mut self) -> Bounded<Vec<Word>> {
        self.eat("(");
        let mut elements = Vec::new();
        self.skip_lines()?;
        while self.at_word() {
            elements.push(self.word()?);
            self.skip_lines()?;
        }
        self.eat(")");
        Ok(elements)
    }

    /// Reads the escape, quotation or expansion that starts here.
    fn part(&mut self, word: &mut Word, quoted: bool) -> Bounded<()> {
        self.count_node()?;
        match self.take(1) {
            "\\" if self.eat("\n") => {}
            "\\" => word.push_text(self.take_character(), true),
            "'" => {
                word.push_text(self.take_until(|byte| byte == b'\''), true);
                self.eat("'");
            }
            "\"" => self.quoted_text(word, Some(b'"'))?,
            "`" => {
                let text = self.backquoted(quoted);
                let script = self.embedded(&text, |parser| parser.script(false))?;
                word.0.push(Part::Substitution { script, quoted });
            }
            _ => self.dollar(word, quoted)?,
        }
        Ok(())
    }

    /// Reads text in double quotes or, with no `closer`, the body of a here-document.
    pub(crate) fn quoted_text(&mut self, word: &mut Word, closer: Option<u8>) -> Bounded<()> {
        let is_special = |byte| matches!(byte, b'\\' | b'$' | b'`') || Some(byte) == closer;
        loop {
            word.push_text(self.take_until(is_special), true);
            let escapes =
                self.rest().as_bytes().get(1).is_some_and(|&next| is_special(next) || next == b'\n');
            match self.peek() {
                Some(b'\\') if !escapes => word.push_text(self.take(1), true),
                Some(b'\\' | b'$' | b'`') => self.part(word, true)?,
                _ => {
                    self.take_character();
                    return Ok(());
                }
            }
        }
    }

    /// Takes text up to an unescaped `closer`, and drops the closer.
    fn take_escaped(&mut self, closer: u8) -> &'a str {
        let start = self.position;
        loop {
            self.take_until(|byte| byte == closer || byte == b'\\');
            let end = self.position;
            if self.take_character() != "\\" {
                return &self.source[start..end];
            }
            self.take_character();
        }
    }

    fn backquoted(&mut self, quoted: bool) -> String {
        let mut text = String::new();
        let mut characters = self.take_escaped(b'`').chars().peekable();
        while let Some(character) = characters.next() {
            let is_escaped = |next: &char| matches!(next, '`' | '\\' | '$') || (quoted && *next == '"');
            let escaped = if character == '\\' { characters.next_if(is_escaped) } else { None };
            text.push(escaped.unwrap_or(character));
        }
        text
    }

    /// Reads what follows a `$`.
    fn dollar(&mut self, word: &mut Word, quoted: bool) -> Bounded<()> {
        if self.at_arithmetic()? {
            let expression = self.arithmetic()?;
            word.push_opaque(expression);
        } else if self.eat("(") {
            word.0.push(Part::Substitution { script: self.substitution()?, quoted });
        } else if self.eat("{") {
            word.0.push(self.braced_variable(quoted)?);
        } else if !quoted && self.eat("'") {
            word.push_text(&decode_escapes(self.take_escaped(b'\'')), true);
        } else if quoted || !self.at("\"") {
            match self.variable_name() {
                "" => word.push_text("$", true),
                name => word.0.push(Part::Variable { name: name.into(), modifier: Modifier::None, quoted }),
            }
        }
        Ok(())
    }

    fn variable_name(&mut self) -> &'a str {
        let is_special = self.peek().is_some_and(|byte| byte.is_ascii_digit() || b"@*#?$!-".contains(&byte));
        self.take(if is_special { 1 } else { name_length(self.rest()) })
    }

    fn braced_variable(&mut self, quoted: bool) -> Bounded<Part> {
        let name = self.variable_name().to_owned();
        let modifier = if self.eat("}") {
            Modifier::None
        } else if self.eat("[@]}") || self.eat("[*]}") {
            Modifier::Elements
        } else if [":-", ":=", "-", "="].iter().any(|operator| self.eat(operator)) {
            Modifier::Default(self.enclosed(None, b'}', quoted)?)
        } else if self.eat(":+") || self.eat("+") {
            Modifier::Alternative(self.enclosed(None, b'}', quoted)?)
        } else if self.eat(":?") || self.eat("?") {
            // `${name:?message}` gives the variable's value, or ends the script.
            let mut otherwise = Word::default();
            otherwise.push_opaque(self.enclosed(None, b'}', quoted)?);
            Modifier::Default(otherwise)
        } else {
            Modifier::Opaque(self.enclosed(None, b'}', quoted)?)
        };
        Ok(Part::Variable { name, modifier, quoted })
    }

    /// Reads a word that may hold blanks and operators, up to and past the matching `closer`.
    fn enclosed(&mut self, opener: Option<u8>, closer: u8, quoted: bool) -> Bounded<Word> {
        self.nested(|parser| {
            let mut word = Word::default();
            let mut open = 0_usize;
            loop {
                let text =
                    parser.take_until(|byte| starts_part(byte) || byte == closer || Some(byte) == opener);
                word.push_text(text, quoted);
                match parser.peek() {
                    None => return Ok(word),
                    Some(byte) if starts_part(byte) => parser.part(&mut word, quoted)?,
                    Some(byte) if byte == closer && open == 0 => {
                        parser.position += 1;
                        return Ok(word);
                    }
                    Some(byte) => {
                        open = if byte == closer { open - 1 } else { open + 1 };
                        word.push_text(parser.take(1), quoted);
                    }
                }
            }
        })
    }

    /// Reads commands up to and past a `)`. Here-documents opened before it wait for their own line.
    fn substitution(&mut self) -> Bounded<ShellScript> {
        let waiting = mem::take(&mut self.pending);
        let was_inside = mem::replace(&mut self.in_substitution, true);
        let script = self.nested(|parser| parser.script(true));
        let unread = mem::replace(&mut self.pending, waiting);
        self.pending.extend(unread);
        self.in_substitution = was_inside;
        script
    }

    /// Tells `((1 + 2))` from `((a) | b)` as bash does: by whether the inner `(` closes with `))`.
    pub(crate) fn at_arithmetic(&self) -> Bounded<bool> {
        let Some(inside) = self.rest().strip_prefix("((") else { return Ok(false) };
        let mut open = 1_usize;
        let end = inside.bytes().position(|byte| {
            open = open + usize::from(byte == b'(') - usize::from(byte == b')');
            open == 0
        });
        self.budget.spend(end.unwrap_or(inside.len()))?;
        Ok(end.is_some_and(|end| inside[end..].starts_with("))")))
    }

    pub(crate) fn arithmetic(&mut self) -> Bounded<Word> {
        self.eat("(");
        self.enclosed(Some(b'('), b')', true)
    }
}
