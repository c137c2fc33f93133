//! A harness's settings files, and the few values that may leave them.
//!
//! The mirror works from an allow-list, so a way to name a provider or start a program that a harness
//! gains tomorrow stays behind without anyone having heard of it.

use std::path::Path;

use serde_json::{Map, Value};

use crate::base::fs::{self, Fs};
use crate::base::{limits, text};
use crate::harness::edit::json;
use crate::{Code, Error, Result};

/// A setting to carry into the mirror.
#[derive(Clone, Copy)]
pub(super) struct Carry {
    /// Dotted. A part that ends in `*` stands for every key that starts so.
    pub key: &'static str,
    pub effect: Effect,
}

pub(super) const fn carry(key: &'static str, effect: Effect) -> Carry {
    Carry { key, effect }
}

/// How a setting bears on delivery.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// It hides nothing itself, but a launch has to work around it.
    Context,
    /// It switches something off when it has this value.
    HidesWhen(bool),
    /// Any value may hide something.
    Hides,
    /// A list in which entries that start with `!` or `-` hide something. The others load code, and stay behind.
    Excludes,
}

/// What was carried out of one file.
#[derive(Default)]
pub(super) struct Carried {
    pub values: Map<String, Value>,
    /// The keys that may hide the contract or the guard.
    pub hiding: Vec<String>,
}

impl Carried {
    /// `relocate` moves an absolute path into the mirror.
    pub(crate) fn from(settings: &Value, allowed: &[Carry], relocate: &dyn Fn(&str) -> String) -> Self {
        let mut carried = Self::default();
        for Carry { key, effect } in allowed {
            for (keys, value) in matching(settings, key) {
                let Some(value) = plain_value(value, *effect, relocate) else { continue };
                let hides = match effect {
                    Effect::Context => false,
                    Effect::HidesWhen(state) => value == *state,
                    Effect::Hides | Effect::Excludes => true,
                };
                carried.hiding.extend(hides.then(|| keys.join(".")));
                let nest = |inner, key: &&str| Value::Object(Map::from_iter([(relocate(key), inner)]));
                merge(&mut carried.values, keys.iter().rev().fold(value, nest));
            }
        }
        carried
    }
}

fn matching<'a>(settings: &'a Value, pattern: &str) -> Vec<(Vec<&'a str>, &'a Value)> {
    pattern.split('.').fold(vec![(Vec::new(), settings)], |found, part| {
        let fits = |key: &str| part.strip_suffix('*').map_or(key == part, |start| key.starts_with(start));
        let fields = found.iter().flat_map(|(keys, value)| {
            let fields = value.as_object().into_iter().flatten();
            fields.map(|(key, value)| (key.as_str(), keys.as_slice(), value))
        });
        fields
            .filter(|(key, ..)| fits(key))
            .map(|(key, keys, value)| ([keys, &[key]].concat(), value))
            .collect()
    })
}

/// Only a scalar or a list of strings is carried, so that nothing rides along inside a table.
fn plain_value(value: &Value, effect: Effect, relocate: &dyn Fn(&str) -> String) -> Option<Value> {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = (items.iter().filter_map(Value::as_str))
                .filter(|item| effect != Effect::Excludes || item.starts_with(['!', '-']))
                .map(|item| {
                    let path = item.trim_start_matches(['!', '-']);
                    format!("{}{}", &item[..item.len() - path.len()], relocate(path))
                })
                .collect();
            (!items.is_empty()).then(|| items.into())
        }
        Value::Null | Value::Object(_) => None,
        scalar => (effect != Effect::Excludes).then(|| scalar.clone()),
    }
}

fn merge(into: &mut Map<String, Value>, addition: Value) {
    let Value::Object(fields) = addition else { return };
    for (key, value) in fields {
        match into.get_mut(&key) {
            Some(Value::Object(table)) if value.is_object() => merge(table, value),
            _ => drop(into.insert(key, value)),
        }
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

/// Reads TOML or JSON with comments, as the name says. `None` where there is no file or it is blank.
pub(super) fn read(fs: &dyn Fs, path: &Path) -> Result<Option<Value>> {
    let text = text::read_document(fs, path, limits::CONTRACT_BYTES)?.map(text::Document::into_text);
    let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
    if is_toml(path) { text::toml::parse(&text, path) } else { json::parse(&text, path) }.map(Some)
}

/// Merges `addition` into a settings file in a scratch folder. Comments and layout are not kept.
pub(super) fn add(fs: &dyn Fs, path: &Path, addition: Value) -> Result<()> {
    let mut settings = Map::new();
    merge(&mut settings, read(fs, path)?.unwrap_or_default());
    merge(&mut settings, addition);
    let text = if is_toml(path) {
        toml_edit::ser::to_string_pretty(&settings)
            .map_err(|cause| Error::new(Code::Internal, cause.to_string()).at(path))?
    } else {
        format!("{:#}\n", Value::Object(settings))
    };
    write(fs, path, text.as_bytes(), fs::PRIVATE_FILE)
}

/// Writes a file in a scratch folder, where nothing needs to be atomic or durable.
pub(super) fn write(fs: &dyn Fs, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    fs::create_dirs(fs, path.parent().unwrap_or(path), fs::PRIVATE_DIR)?;
    fs::remove_all(fs, path)?;
    fs.create_file(path, bytes, mode)
}
