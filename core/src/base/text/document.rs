//! Decoding a user's text file, and writing it back the way it was saved.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::line_at;
use crate::{Code, Error, Result};

const BOM: char = '\u{feff}';

/// A text file as it was saved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    encoding: &'static Encoding,
    has_bom: bool,
    /// The text with the line ends that the file has.
    raw: String,
    is_malformed: bool,
}

impl Document {
    /// Reads UTF-8, or the encoding that a byte order mark names. Bytes that are not valid there become U+FFFD.
    pub fn decode_lossy(bytes: &[u8]) -> Self {
        let (text, encoding, is_malformed) = UTF_8.decode(bytes);
        let raw = text.trim_start_matches(BOM).to_owned();
        Self { encoding, has_bom: Encoding::for_bom(bytes).is_some(), raw, is_malformed }
    }

    /// Does the same, but refuses a file that is not wholly text, and names the line and the likely cause.
    pub fn decode(bytes: &[u8], path: &Path) -> Result<Self> {
        let document = Self::decode_lossy(bytes);
        let culprit = if document.is_malformed { "\u{fffd}" } else { "\0" };
        let Some(offset) = super::find(&document.raw, culprit) else { return Ok(document) };
        let cause = match bytes {
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => "this file is UTF-32",
            _ if document.raw.contains('\0') => {
                "this file has NUL bytes: it is binary, or UTF-16 without a byte order mark"
            }
            _ if document.encoding == UTF_8 => {
                "this line is not UTF-8; it may be Windows-1252 or another older encoding"
            }
            _ => "this file starts as UTF-16 but is cut off or mixes encodings",
        };
        let error = Error::new(Code::InvalidEncoding, cause).at(path).line(line_at(&document.raw, offset));
        Err(error.hint("save the file as UTF-8"))
    }

    /// Returns the text with the line ends that the file has.
    pub fn into_raw(self) -> String {
        self.raw
    }

    /// Returns the clean text, which has `\n` line ends, and a final newline unless it is empty.
    pub fn text(&self) -> String {
        self.clone().into_text()
    }

    pub fn into_text(self) -> String {
        let mut text = self.raw;
        if super::find(&text, "\r").is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text
    }

    /// Returns the file's bytes once its clean text is `text`. The encoding stays, the lines before and after the
    /// change keep their own ends, and the changed lines get the end that the first line has.
    pub fn rewrite(&self, text: &str) -> Vec<u8> {
        let old = lines(&self.raw);
        let new = lines(text);
        let newline = old.first().map(|(_, end)| *end).filter(|end| !end.is_empty()).unwrap_or("\n");
        let same = |(a, b): &(&(&str, &str), &(&str, &str))| a.0 == b.0;
        let head = old.iter().zip(&new).take_while(same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
        let changed = new[head..new.len() - tail].iter().map(|&(line, _)| (line, newline));
        let merged =
            old[..head].iter().copied().chain(changed).chain(old[old.len() - tail..].iter().copied());

        let mut raw = String::from_iter(self.has_bom.then_some(BOM));
        for (index, (line, end)) in merged.enumerate() {
            raw += line;
            raw += if end.is_empty() && index + 1 < new.len() { newline } else { end };
        }
        // The library has no encoder for UTF-16.
        if self.encoding == UTF_8 {
            return raw.into_bytes();
        }
        let unit_bytes = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        raw.encode_utf16().flat_map(unit_bytes).collect()
    }
}

/// Splits a text into each line and its end, which is empty only for a last line that has none.
fn lines(mut text: &str) -> Vec<(&str, &str)> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let (end, rest) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        lines.push((line, end));
        text = rest;
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> Result<Document> {
        Document::decode(bytes, Path::new("/USER.md"))
    }

    fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes_of).collect()
    }

    #[test]
    fn every_usual_way_of_saving_gives_the_same_text_and_is_kept() {
        for bytes in [
            "Zoë\n😀\n".into(),
            "Zoë\n😀".into(),
            "\u{feff}Zoë\r\n😀\r\n".into(),
            "Zoë\r😀\n".into(),
            utf16("\u{feff}Zoë\r\n😀\r\n", u16::to_le_bytes),
            utf16("\u{feff}Zoë\n😀", u16::to_be_bytes),
        ] {
            let document = decode(&bytes).unwrap();
            assert_eq!(document.text(), "Zoë\n😀\n");
            assert_eq!(document.rewrite("Zoë\n😀\n"), bytes);
        }
    }

    #[test]
    fn utf_16_whose_bytes_look_like_ascii_lines_is_read() {
        assert_eq!(decode(&utf16("\u{feff}ਪਾਲ", u16::to_le_bytes)).unwrap().text(), "ਪਾਲ\n");
    }

    #[test]
    fn an_edit_leaves_the_other_lines_alone() {
        let rewrite =
            |raw: &str, text| String::from_utf8(decode(raw.as_bytes()).unwrap().rewrite(text)).unwrap();
        assert_eq!(rewrite("a\r\nb\nc\nd", "a\nb\nx\ny\nd\n"), "a\r\nb\nx\r\ny\r\nd");
        assert_eq!(rewrite("a\r\nb", "a\nb\nc\n"), "a\r\nb\r\nc\r\n");
        assert_eq!(rewrite("", "a\n"), "a\n");
    }

    #[test]
    fn anything_ambiguous_names_its_line_and_cause() {
        for (bytes, line, cause) in [
            (b"ok\nZo\xEB\n".to_vec(), 2, "Windows-1252"),
            (utf16("ok\n", u16::to_le_bytes), 1, "without a byte order mark"),
            (b"\xFF\xFEa\0\n\0b".to_vec(), 2, "cut off"),
            (b"\xFF\xFE\0\0a\0\0\0".to_vec(), 1, "UTF-32"),
        ] {
            let error = decode(&bytes).unwrap_err();
            assert_eq!((error.code, error.line), (Code::InvalidEncoding, Some(line)));
            assert!(error.message.contains(cause), "{error}");
        }
    }
}
