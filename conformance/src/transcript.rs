//! Prints replies and trees in the form that an expectation holds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use mosaic_core::unstable::{EMBEDDED, layout};
use serde_json::{Map, Value, json};

use crate::mask::Mask;
use crate::outline;
use crate::place::Place;
use crate::select::Selector;
use crate::surfaces::Reply;
use crate::tree::{FILE_MODE, Node, Tree};

/// The transcript leaves out the store's records. The surfaces still have to agree on their bytes.
const RECORDS: [&str; 6] = [
    layout::LOCK,
    layout::STATE_IGNORE,
    layout::MANIFEST,
    layout::PRISTINE,
    layout::HISTORY,
    ".state/links.json",
];

/// Spells text so that it depends on neither the machine's root nor the built-in framework's wording.
pub struct Normalizer<'a> {
    pub place: &'a Place,
    pub masks: Vec<Mask>,
}

impl Normalizer<'_> {
    fn text(&self, text: &str) -> String {
        let mut text = self.place.abbreviate(text);
        for file in EMBEDDED {
            if let Ok(whole) = str::from_utf8(file.bytes)
                && whole.ends_with('\n')
                && text.contains(whole)
            {
                text = text.replace(whole, &format!("{{built-in {}}}\n", file.path));
            }
        }
        self.masks.iter().fold(without_digests(&text), |text, mask| mask.apply(&text))
    }

    fn path(&self, path: &Path) -> String {
        self.text(&self.place.spell(path))
    }
}

pub fn reply(normalizer: &Normalizer, reply: &Reply, selectors: &[Selector]) -> Result<String> {
    let mut shown = match reply {
        Err(error) => {
            let mut shown = json!({ "error": error["code"], "path": error["path"], "line": error["line"] });
            let fields = selectors.iter().map(|selector| selector.text.as_str());
            for field in fields.filter(|field| ["message", "hint"].contains(field)) {
                shown[field] = error[field].clone();
            }
            shown
        }
        Ok(reply) if selectors.is_empty() => without_wording(reply.clone()),
        Ok(reply) => {
            let mut selected = Map::new();
            for selector in selectors {
                selected.insert(selector.text.clone(), selector.require(reply)?);
            }
            selected.entry("notices").or_insert_with(|| without_wording(reply.clone())["notices"].take());
            Value::Object(selected)
        }
    };
    map_strings(&mut shown, &|text| normalizer.text(text));
    Ok(outline::value(&shown, ""))
}

/// Spells a reply as a table's row does: the selected values that are not blank, or `error` and its code.
pub fn cells(reply: &Reply, selectors: &[Selector]) -> Result<String> {
    let values = match reply {
        Ok(reply) => selectors.iter().map(|selector| selector.select(reply)).collect::<Result<_>>()?,
        Err(error) => vec![json!("error"), error["code"].clone()],
    };
    let cell = |value: &Value| outline::inline(value).unwrap_or_else(|| value.to_string());
    let shown = values.iter().filter(|value| value.is_boolean() || !outline::is_blank(value));
    Ok(shown.map(cell).collect::<Vec<_>>().join(" "))
}

/// Drops times, and the sentences that only restate a code, so that those can be reworded freely.
fn without_wording(mut reply: Value) -> Value {
    let lists =
        [("notices", "message"), ("steps", "explanation"), ("kept", "explanation"), ("transactions", "time")];
    for (list, key) in lists {
        let items = reply.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for item in items.filter_map(Value::as_object_mut) {
            item.remove(key);
        }
    }
    reply
}

fn map_strings(value: &mut Value, change: &impl Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| map_strings(item, change)),
        Value::Object(fields) => {
            *fields = std::mem::take(fields).into_iter().map(|(key, value)| (change(&key), value)).collect();
            fields.values_mut().for_each(|item| map_strings(item, change));
        }
        _ => {}
    }
}

/// Hides digests, which can depend on an absolute path or on the program. A label's digest cannot, so it stays.
fn without_digests(text: &str) -> String {
    const DIGITS: std::ops::RangeInclusive<usize> = 12..=64;
    let is_digit = |byte: &u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let mut masked = String::new();
    let mut at = 0;
    for run in text.as_bytes().chunk_by(|a, b| is_digit(a) == is_digit(b)) {
        let is_label = || ["<mosaic-", "</mosaic-", "`mosaic-"].iter().any(|start| masked.ends_with(start));
        let is_digest = is_digit(&run[0]) && DIGITS.contains(&run.len()) && !is_label();
        masked += if is_digest { "{digest}" } else { &text[at..at + run.len()] };
        at += run.len();
    }
    masked
}

fn without_times(text: &str) -> String {
    let parts =
        text.split("\"time\":").map(|part| part.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()));
    parts.collect::<Vec<_>>().join("\"time\":")
}

/// Lists the differences between two trees. What was there before and is not listed is as it was.
/// An addition is listed only if it is under one of `added_under`.
pub fn changes(normalizer: &Normalizer, before: &Tree, after: &Tree, added_under: &[PathBuf]) -> String {
    let is_selected = |path: &&PathBuf| added_under.iter().any(|folder| path.starts_with(folder));
    let paths: BTreeSet<_> = before.keys().chain(after.keys().filter(is_selected)).collect();
    let is_built_in = |path: &Path, tree: &Tree| tree.get(path).is_some_and(|node| is_built_in(path, node));
    let mut entries = Vec::new();
    let mut summary = BTreeSet::new();
    for path in paths.into_iter().filter(|path| before.get(*path) != after.get(*path) && !is_record(path)) {
        let name = normalizer.path(path);
        let has_children = |tree: &Tree| tree.keys().any(|inner| inner.parent() == Some(path));
        match (before.get(path), after.get(path)) {
            // A folder is not listed when its contents are.
            (None, Some(Node::Folder { .. })) if has_children(after) => {}
            (Some(Node::Folder { .. }), None) if has_children(before) => {}
            (None, _) if is_built_in(path, after) && has_all_built_in(path, after) => {
                summary.insert('+');
            }
            (_, None) if is_built_in(path, before) && has_none_built_in(path, after) => {
                summary.insert('-');
            }
            (_, None) => entries.push((name, '-', "\n".to_owned())),
            (old, Some(node)) => {
                entries.push((
                    name,
                    if old.is_some() { '~' } else { '+' },
                    describe(normalizer, path, node, before),
                ));
            }
        }
    }
    entries.sort();
    let summary = summary.iter().map(|sign| format!("{sign} the built-in framework\n"));
    summary.chain(entries.iter().map(|(name, sign, rest)| format!("{sign} {name}{rest}"))).collect()
}

fn is_record(path: &Path) -> bool {
    path.ancestors().any(|path| RECORDS.iter().any(|record| path.ends_with(record)))
}

/// Lists each built-in file's path in a home, bytes and mode. The seeded file is the user's, and is left out.
fn built_in() -> impl Iterator<Item = (&'static str, &'static [u8], u32)> {
    let installed = |path: &'static str| match path.split_once('/')? {
        (layout::DEFAULTS, name) => Some(name).filter(|name| *name != layout::TOOLS),
        (folder, _) => layout::DEPTH_FOLDERS.contains(&folder).then_some(path),
    };
    let mode = |executable| if executable { 0o755 } else { FILE_MODE };
    EMBEDDED.iter().filter_map(move |file| Some((installed(file.path)?, file.bytes, mode(file.executable))))
}

/// Returns the home in which this path would be one of the built-in files.
fn home_of(path: &Path) -> Option<&Path> {
    let depth =
        built_in().filter(|(name, ..)| path.ends_with(name)).map(|(name, ..)| name.split('/').count());
    path.ancestors().nth(depth.max()?)
}

fn is_built_in(path: &Path, node: &Node) -> bool {
    built_in()
        .any(|(name, bytes, mode)| path.ends_with(name) && *node == Node::File { bytes: bytes.into(), mode })
}

fn has_all_built_in(path: &Path, tree: &Tree) -> bool {
    home_of(path).is_some_and(|home| built_in().all(|(name, ..)| tree.contains_key(&home.join(name))))
}

fn has_none_built_in(path: &Path, tree: &Tree) -> bool {
    let remains = |path: &Path| tree.get(path).is_some_and(|node| is_built_in(path, node));
    home_of(path).is_some_and(|home| !built_in().any(|(name, ..)| remains(&home.join(name))))
}

/// Describes a node. A file with the bytes of an earlier file is shown as `= PATH`.
fn describe(normalizer: &Normalizer, path: &Path, node: &Node, before: &Tree) -> String {
    let (bytes, mode) = match node {
        Node::File { bytes, mode } => (bytes, *mode),
        Node::Folder { mode } => return format!("/ {mode:o}\n"),
        Node::Link { target } => return format!(" -> {}\n", normalizer.text(&target.to_string_lossy())),
        Node::Pipe => return " (a pipe)\n".to_owned(),
    };
    let mode = if mode == FILE_MODE { String::new() } else { format!(" {mode:o}") };
    let originals =
        before.iter().filter(|(original, node)| node.bytes() == Some(bytes) && !is_record(original));
    let original = originals
        .map(|(original, _)| original)
        .min_by_key(|original| original.file_name() != path.file_name());
    match (original, str::from_utf8(bytes)) {
        _ if bytes.is_empty() => format!("{mode} (empty)\n"),
        (Some(original), _) => format!("{mode} = {}\n", normalizer.path(original)),
        (None, Ok(text)) => format!("{mode}\n{}", outline::block(&normalizer.text(text), "  ")),
        (None, Err(_)) => {
            format!("{mode} (bytes)\n{}", outline::block(&format!("{}\n", bytes.escape_ascii()), "  "))
        }
    }
}

/// Prints a reply for comparing surfaces. An error's message may quote the operating system, so it is left out.
pub fn whole_reply(reply: &Reply) -> String {
    let shown = match reply {
        Ok(reply) => reply,
        Err(error) => &json!(["code", "path", "line", "hint"].map(|field| &error[field])),
    };
    without_digests(&without_times(&format!("{shown:#}\n")))
}

/// Prints every file in full, for comparing surfaces.
pub fn whole_tree(place: &Place, tree: &Tree) -> String {
    let entry = |(path, node): (&PathBuf, &Node)| {
        let content = match node {
            Node::File { bytes, mode } => match str::from_utf8(bytes) {
                Ok(text) => format!("{mode:o}\n{}", without_times(text)),
                Err(_) => format!("{mode:o}\n{}", bytes.escape_ascii()),
            },
            other => format!("{other:?}"),
        };
        without_digests(&format!("{} {content}\n", place.spell(path)))
    };
    let mut entries: Vec<_> = tree.iter().map(entry).collect();
    entries.sort();
    entries.concat()
}
