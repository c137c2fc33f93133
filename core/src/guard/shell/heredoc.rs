//! Here-documents, whose bodies follow the line that opens them.

use std::mem;
use std::rc::Rc;

use super::parser::{Parser, PendingDocument, ends_word};
use super::{Redirect, Word};
use crate::guard::budget::Bounded;

impl Parser<'_> {
    /// Reads the delimiter after `<<` or `<<-`.
    pub(crate) fn here_document(&mut self, strips_tabs: bool) -> Bounded<Redirect> {
        self.count_node()?;
        let mut delimiter = String::new();
        let mut quoted = false;
        while let Some(byte) = self.peek().filter(|byte| !ends_word(*byte)) {
            let character = self.take_character();
            quoted |= matches!(byte, b'\'' | b'"' | b'\\');
            match byte {
                b'\'' | b'"' => {
                    delimiter.push_str(self.take_until(|next| next == byte));
                    self.take_character();
                }
                b'\\' => delimiter.push_str(self.take_character()),
                _ => delimiter.push_str(character),
            }
        }
        let body = Rc::default();
        self.pending.push(PendingDocument { delimiter, quoted, strips_tabs, body: Rc::clone(&body) });
        Ok(Redirect::HereDocument(body))
    }

    pub(crate) fn read_pending_documents(&mut self) -> Bounded<()> {
        for document in mem::take(&mut self.pending) {
            let text = self.document_text(&document);
            let mut body = Word::default();
            if document.quoted {
                body.push_text(&text, true);
            } else {
                self.embedded(&text, |parser| parser.quoted_text(&mut body, None))?;
            }
            document.body.get_or_init(|| body);
        }
        Ok(())
    }

    fn document_text(&mut self, document: &PendingDocument) -> String {
        let mut text = String::new();
        while self.peek().is_some() {
            while document.strips_tabs && self.eat("\t") {}
            let line = self.take_until(|byte| byte == b'\n');
            match line.strip_prefix(&document.delimiter) {
                Some("") => {
                    self.eat("\n");
                    break;
                }
                // Inside `$(...)`, bash accepts `EOF)` as the last line.
                Some(after) if self.in_substitution && after.starts_with(')') => {
                    self.position -= after.len();
                    break;
                }
                _ => text.extend([line, self.take_character()]),
            }
        }
        text
    }
}
