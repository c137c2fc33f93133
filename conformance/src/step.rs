//! Parses one line of a fixture.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::mask::Mask;
use crate::select::Selector;
use crate::tree::{FILE_MODE, FOLDER_MODE, Node};

#[derive(Debug, Clone)]
pub struct Step {
    /// The transcript repeats the line as it was written.
    pub line: String,
    /// A quiet step has to succeed, and stays out of the transcript.
    pub quiet: bool,
    pub action: Action,
}

#[derive(Debug, Clone)]
pub enum Action {
    Call(Call),
    /// Makes one call for each row. A row holds the expected values and the text for `{row}`.
    Table(Call, Vec<(String, String)>),
    /// Reports what has changed since the last report. With paths, it lists additions only under those.
    Tree(Option<Vec<String>>),
    /// Shortens one kind of text in every later report.
    Mask(Mask),
    Put(String, Node),
    Append(String, Vec<u8>),
    Chmod(String, u32),
    Copy(String, String),
    Remove(String),
    Env(String, Option<String>),
    Cd(String),
    Home(String),
}

#[derive(Debug, Clone)]
pub struct Call {
    pub operation: String,
    pub request: Value,
    /// Without selectors, the whole reply is reported.
    pub selectors: Vec<Selector>,
}

/// Maps the name of each `@…` section to its text.
pub type Texts = BTreeMap<String, String>;

impl Step {
    pub fn parse(line: &str, texts: &Texts) -> Result<Self> {
        let mut words = Words(line);
        let first = words.word()?;
        let quiet = first == "quiet";
        let verb = if quiet { words.word()? } else { first };
        let action = match verb.as_str() {
            "tree" => Action::Tree(words.after_arrow()?),
            "mask" => Action::Mask(Mask::named(&words.word()?)?),
            "write" => {
                let path = words.word()?;
                let mode = words.mode().unwrap_or(FILE_MODE);
                Action::Put(path, Node::File { bytes: words.content(texts)?, mode })
            }
            "append" => Action::Append(words.word()?, words.content(texts)?),
            "mkdir" => Action::Put(words.word()?, Node::Folder { mode: words.mode().unwrap_or(FOLDER_MODE) }),
            "symlink" => Action::Put(words.word()?, Node::Link { target: words.word()?.into() }),
            "pipe" => Action::Put(words.word()?, Node::Pipe),
            "chmod" => Action::Chmod(words.word()?, words.mode().context("expected a mode, such as 644")?),
            "copy" => Action::Copy(words.word()?, words.word()?),
            "remove" => Action::Remove(words.word()?),
            "env" => Action::Env(words.word()?, Some(words.word()?)),
            "unset" => Action::Env(words.word()?, None),
            "cd" => Action::Cd(words.word()?),
            "home" => Action::Home(words.word()?),
            "table" => {
                let rows = rows(text_named(texts, &words.word()?)?)?;
                let operation = words.word()?;
                Action::Table(words.call(operation)?, rows)
            }
            _ => Action::Call(words.call(verb)?),
        };
        ensure!(words.is_empty(), "unexpected `{}`", words.0.trim());
        Ok(Self { line: line.to_owned(), quiet, action })
    }

    /// Makes the step that writes a section whose header is `PATH [MODE]`.
    pub fn file(header: &str, text: &str) -> Result<Self> {
        let step = Self::parse(&format!("write {header} @text"), &[("@text".into(), text.into())].into())?;
        Ok(Self { line: format!("-- {header} --"), ..step })
    }
}

fn text_named<'a>(texts: &'a Texts, name: &str) -> Result<&'a String> {
    texts.get(name).with_context(|| format!("there is no section `-- {name} --`"))
}

fn rows(table: &str) -> Result<Vec<(String, String)>> {
    let row = |line: &str| {
        let (expected, text) =
            line.split_once(" | ").with_context(|| format!("no ` | ` in the row `{line}`"))?;
        let text = serde_json::from_str(text).unwrap_or_else(|_| text.to_owned());
        Ok((expected.split_whitespace().collect::<Vec<_>>().join(" "), text))
    };
    table.lines().filter(|line| !is_blank_or_comment(line)).map(row).collect()
}

pub fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with('#')
}

/// Holds the part of a line that has not been read yet.
struct Words<'a>(&'a str);

impl Words<'_> {
    fn is_empty(&self) -> bool {
        self.0.trim().is_empty()
    }

    fn starts_with(&self, prefix: &str) -> bool {
        self.0.trim_start().starts_with(prefix)
    }

    fn json<T: serde::de::DeserializeOwned>(&mut self) -> Result<T> {
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter();
        let value = values.next().context("expected JSON")??;
        self.0 = &self.0[values.byte_offset()..];
        Ok(value)
    }

    /// Reads a JSON string, or else the text up to the next space.
    fn word(&mut self) -> Result<String> {
        if self.starts_with("\"") {
            return self.json();
        }
        ensure!(!self.is_empty(), "the line ends too early");
        let rest = self.0.trim_start();
        let (word, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        self.0 = rest;
        Ok(word.to_owned())
    }

    fn mode(&mut self) -> Option<u32> {
        let mode = u32::from_str_radix(self.0.split_whitespace().next()?, 8).ok()?;
        self.word().ok().map(|_| mode)
    }

    fn content(&mut self, texts: &Texts) -> Result<Vec<u8>> {
        let mut pieces: Vec<Vec<u8>> = Vec::new();
        while !self.is_empty() {
            let is_text = self.starts_with("\"");
            let word = self.word()?;
            let piece = match (word.strip_prefix('*'), word.strip_prefix("hex:")) {
                _ if is_text => word.into_bytes(),
                (Some(times), _) => pieces.pop().context("nothing to repeat")?.repeat(times.parse()?),
                (_, Some(digits)) => from_hex(digits)?,
                _ if word.starts_with('@') => text_named(texts, &word)?.clone().into_bytes(),
                _ => bail!("expected \"text\", @section, hex:… or *TIMES, and found `{word}`"),
            };
            pieces.push(piece);
        }
        Ok(pieces.concat())
    }

    fn call(&mut self, operation: String) -> Result<Call> {
        let request = if self.starts_with("{") { self.json()? } else { json!({}) };
        let words = self.after_arrow()?.unwrap_or_default();
        let selectors = words.iter().map(|word| Selector::parse(word)).collect::<Result<_>>()?;
        Ok(Call { operation, request, selectors })
    }

    /// Reads the words after `->`, if the line has one.
    fn after_arrow(&mut self) -> Result<Option<Vec<String>>> {
        if !self.starts_with("->") {
            return Ok(None);
        }
        self.word()?;
        let mut words = Vec::new();
        while !self.is_empty() {
            words.push(self.word()?);
        }
        Ok(Some(words))
    }
}

fn from_hex(digits: &str) -> Result<Vec<u8>> {
    let byte = |at| Ok(u8::from_str_radix(digits.get(at..at + 2).context("an odd number of digits")?, 16)?);
    (0..digits.len()).step_by(2).map(byte).collect()
}
