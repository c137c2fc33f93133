//! Decoding a user's text file, and writing it back the way it was saved.

use std::path::Path;

use super::line_at;
use crate::{Code, Error, Result};

const BOM: char = '\u{feff}';

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

/// A text file as it was saved. The default is an empty UTF-8 file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Document {
    encoding: Encoding,
    has_bom: bool,
    /// With its own line ends.
    raw: String,
}

impl Document {
    /// Accepts UTF-8, and UTF-16 that has a byte order mark. Anything else would be a guess, and is refused.
    pub fn decode(bytes: &[u8], path: &Path) -> Result<Self> {
        let refuse = |cause: &str, line| {
            Error::new(Code::InvalidEncoding, cause).at(path).line(line).hint("save the file as UTF-8")
        };
        let (encoding, decoded) = match bytes {
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err(refuse("this file is UTF-32", 1)),
            [0xFF, 0xFE, ..] => (Encoding::Utf16Le, from_utf16(bytes, u16::from_le_bytes)),
            [0xFE, 0xFF, ..] => (Encoding::Utf16Be, from_utf16(bytes, u16::from_be_bytes)),
            _ => (Encoding::Utf8, from_utf8(bytes)),
        };
        let mut raw = decoded.map_err(|line| match encoding {
            Encoding::Utf8 if bytes.contains(&0) => refuse(HAS_NUL, line),
            Encoding::Utf8 => {
                refuse("this line is not UTF-8; it may be Windows-1252 or another older encoding", line)
            }
            _ => refuse(MIXED, line),
        })?;
        if encoding == Encoding::Utf16Le && ends_in_utf8_line(bytes) {
            return Err(refuse(MIXED, line_at(&raw, raw.len())));
        }
        if let Some(offset) = raw.find('\0') {
            return Err(refuse(HAS_NUL, line_at(&raw, offset)));
        }
        let marks = raw.len() - raw.trim_start_matches(BOM).len();
        raw.drain(..marks);
        Ok(Self { encoding, has_bom: marks > 0, raw })
    }

    /// The clean text: `\n` line ends, and a final newline unless it is empty.
    pub fn text(&self) -> String {
        self.clone().into_text()
    }

    pub fn into_text(self) -> String {
        let mut text = self.raw;
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text
    }

    /// The file's bytes once its clean text is `text`. The encoding stays, the lines before and after the
    /// change keep their own ends, and the changed lines get the end that the first line has.
    pub fn rewrite(&self, text: &str) -> Vec<u8> {
        let (old, new) = (lines(&self.raw), lines(text));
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
        match self.encoding {
            Encoding::Utf8 => raw.into_bytes(),
            Encoding::Utf16Le => raw.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => raw.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

const HAS_NUL: &str = "this file has NUL bytes: it is binary, or UTF-16 without a byte order mark";

const MIXED: &str = "this file starts as UTF-16 but is cut off or mixes encodings";

/// What `echo text >> file` leaves in a file from PowerShell. As UTF-16 it would pass for Chinese.
fn ends_in_utf8_line(bytes: &[u8]) -> bool {
    let tail = bytes.rsplit(|&byte| byte == 0).next().and_then(|tail| str::from_utf8(tail).ok());
    tail.is_some_and(|tail| {
        tail.len() >= 4
            && tail.ends_with('\n')
            && !tail.contains(|c: char| c.is_control() && !c.is_ascii_whitespace())
    })
}

/// Each line with its end, which is empty only for a last line that has none.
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

/// Fails with the line of the first bad byte, as `from_utf16` does.
fn from_utf8(bytes: &[u8]) -> Result<String, u32> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|cause| line_at(bytes, cause.valid_up_to()))
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, u32> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        let Ok(character) = decoded else { return Err(line_at(&text, text.len())) };
        text.push(character);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(line_at(&text, text.len())) }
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
            (b"\xFF\xFEa\0\n\0added\n".to_vec(), 2, "mixes encodings"),
            (b"\xFF\xFE\0\0a\0\0\0".to_vec(), 1, "UTF-32"),
        ] {
            let error = decode(&bytes).unwrap_err();
            assert_eq!((error.code, error.line), (Code::InvalidEncoding, Some(line)));
            assert!(error.message.contains(cause), "{error}");
        }
    }
}
