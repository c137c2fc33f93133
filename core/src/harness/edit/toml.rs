//! Mosaic's entries in a TOML file.
//!
//! An entry is one marked line with a dotted key, and never a `[table]`, which would capture whatever the
//! user appends to the file. Lines go in and out as text, so the rest of the file keeps every byte.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item, Key};

use crate::base::text;
use crate::{Code, Error, Result};

const MARK: &str = " # written by `mosaic link`";

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct TomlEntry {
    pub key: Vec<String>,
    /// The entry's value, which is always an object.
    pub value: Value,
    /// Whether the user's own entry under the same key is kept instead of this one.
    pub yields: bool,
}

/// A value as TOML writes it after `=`.
pub(crate) fn inline(value: &Value) -> Result<toml_edit::Value> {
    let encoded = value.serialize(toml_edit::ser::ValueSerializer::new());
    encoded.map_err(|cause| Error::new(Code::InvalidToml, format!("cannot write {value} as TOML: {cause}")))
}

pub(crate) fn parse_value(text: &str) -> Option<Value> {
    Value::deserialize(text.parse::<toml_edit::de::ValueDeserializer>().ok()?).ok()
}

/// An entry that Mosaic wrote. It is Mosaic's for as long as it has these fields, whatever others it gains.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Written {
    pub key: Vec<String>,
    value: Value,
}

impl Written {
    /// Whether the key is an absolute path, and so holds for one machine.
    pub(crate) fn names_a_path(&self) -> bool {
        self.key.last().is_some_and(|name| name.starts_with('/'))
    }

    fn find<'a>(&self, file: &'a Value) -> Option<&'a Value> {
        self.key.iter().try_fold(file, |table, name| table.get(name))
    }

    fn is_in(&self, file: &Value) -> bool {
        let mut fields = self.value.as_object().into_iter().flatten();
        self.find(file).is_some_and(|present| fields.all(|(name, value)| present[name] == *value))
    }
}

/// Makes these Mosaic's only entries, and returns them. If there is no record of `earlier` ones, they are
/// recognised by their mark.
pub(crate) fn set_entries(
    text: &str,
    wanted: &[TomlEntry],
    earlier: Option<&[Written]>,
    path: &Path,
) -> Result<(String, Vec<Written>)> {
    let mut text = untangled(text.to_owned());
    let file: Value = text::toml::parse(&text, path)?;
    let owned: Vec<_> =
        earlier.into_iter().flatten().filter(|entry| entry.is_in(&file)).map(|entry| &entry.key).collect();
    let mut written = Vec::new();
    for key in owned.iter().filter(|key| !wanted.iter().any(|entry| entry.key == ***key)) {
        text = remove(&text, key);
    }
    for TomlEntry { key, value, yields } in wanted {
        let entry = Written { key: key.clone(), value: value.clone() };
        // An entry that is marked and is just as wanted was written on another machine that shares the file.
        let is_ours =
            || owned.contains(&key) || ((earlier.is_none() || entry.is_in(&file)) && is_marked(&text, key));
        if *yields && entry.find(&file).is_some() && !is_ours() {
            continue;
        }
        if !entry.is_in(&file) {
            text = insert(&remove(&text, key), key, inline(value)?).ok_or_else(|| {
                let message = format!("cannot add `{}`, because `{}` is not a table", dotted(key), key[0]);
                Error::new(Code::InvalidToml, message).at(path).hint("correct the TOML there")
            })?;
        }
        written.push(entry);
    }
    Ok((text, written))
}

/// Removes Mosaic's lines from a text that parses only without them, and returns any other text as it is. A
/// dotted key defines its tables, so a `[table]` that the user adds later can clash with such a line.
pub(crate) fn untangled(text: String) -> String {
    let parses = |text: &str| Document::parse(text).is_ok();
    if !text.contains(MARK) || text::structure::check_toml(&text).is_err() || parses(&text) {
        return text;
    }
    let own: String = text.split_inclusive('\n').filter(|line| !line.trim_end().ends_with(MARK)).collect();
    if parses(&own) { own } else { text }
}

/// Every entry that bears Mosaic's mark, for when there is no record.
pub(crate) fn marked_entries(text: &str) -> Vec<Written> {
    fn collect(text: &str, item: &Item, key: &[String], found: &mut Vec<Written>) {
        match item
            .as_value()
            .and_then(toml_edit::Value::span)
            .filter(|span| text[span.end..].starts_with(MARK))
        {
            Some(span) => {
                found.extend(parse_value(&text[span]).map(|value| Written { key: key.to_vec(), value }))
            }
            None => {
                for (name, item) in item.as_table().into_iter().flatten() {
                    collect(text, item, &[key, &[name.to_owned()]].concat(), found);
                }
            }
        }
    }
    let mut found = Vec::new();
    if text::structure::check_toml(text).is_ok()
        && let Ok(document) = Document::parse(text)
    {
        collect(text, document.as_item(), &[], &mut found);
    }
    found
}

/// Whether a change of the text loses fields that someone added to one of Mosaic's entries.
pub(crate) fn loses_additions(written: &[Written], old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| toml_edit::de::from_str::<Value>(text).unwrap_or_default());
    let has_gained = |entry: &&Written| entry.is_in(&old) && entry.find(&old) != Some(&entry.value);
    written.iter().filter(has_gained).any(|entry| entry.find(&old) != entry.find(&new))
}

/// Whether the entry under a key bears Mosaic's mark.
pub(crate) fn is_marked(text: &str, key: &[String]) -> bool {
    marked_line(text, key).is_some()
}

fn dotted(key: &[String]) -> String {
    key.iter().map(|name| Key::new(name).to_string()).collect::<Vec<_>>().join(".")
}

fn lookup<'a>(document: &'a Document<&str>, key: &[String]) -> Option<&'a Item> {
    key.iter().try_fold(document.as_item(), |table, name| table.get(name))
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |end| offset + end + 1)
}

fn marked_line(text: &str, key: &[String]) -> Option<Range<usize>> {
    let span = lookup(&Document::parse(text).ok()?, key)?.as_value()?.span()?;
    let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    text[span.end..].starts_with(MARK).then(|| start..line_end(text, span.end))
}

fn remove(text: &str, key: &[String]) -> String {
    if let Some(line) = marked_line(text, key) {
        return [&text[..line.start], &text[line.end..]].concat();
    }
    // Another program has rewritten the entry in its own style.
    let rewritten = || {
        let mut document = text.parse::<DocumentMut>().ok()?;
        let (name, parents) = key.split_last()?;
        let mut parent = document.as_item_mut();
        for name in parents {
            parent = parent.as_table_like_mut()?.get_mut(name)?;
        }
        parent.as_table_like_mut()?.remove(name)?;
        Some(document.to_string())
    };
    rewritten().unwrap_or_else(|| text.to_owned())
}

fn insert(text: &str, key: &[String], value: toml_edit::Value) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let header = |depth| {
        let table = lookup(&document, &key[..depth])?.as_table()?;
        let span = table.span().filter(|_| !table.is_implicit() && !table.is_dotted())?;
        Some((depth, line_end(text, span.start)))
    };
    // Editors look for a `#:schema` comment on the first line.
    let top = if text.starts_with("#:") { line_end(text, 0) } else { 0 };
    let (depth, at) = (1..key.len()).rev().find_map(header).unwrap_or((0, top));
    let spliced = format!("{}{} = {value}{MARK}\n{}", &text[..at], dotted(&key[depth..]), &text[at..]);
    if Document::parse(spliced.as_str()).is_ok() {
        return Some(spliced);
    }
    // The parent is an inline table, which no other line may extend.
    let mut document = document.into_mut();
    let (name, parents) = key.split_last()?;
    let mut parent = document.as_item_mut();
    for name in parents {
        parent = parent
            .as_table_like_mut()?
            .entry(name)
            .or_insert(toml_edit::value(toml_edit::InlineTable::new()));
    }
    parent.as_table_like_mut()?.insert(name, Item::Value(value));
    Some(document.to_string())
}
