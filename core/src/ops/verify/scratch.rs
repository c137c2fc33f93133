//! A harness's settings files, and the few values that may leave them.
//!
//! The mirror works from an allow-list, so a way to name a provider or start a program that a harness
//! gains tomorrow stays behind without anyone having heard of it.

use std::path::Path;

use serde_json::{Map, Value};

use crate::base::fs::{self, Fs};
use crate::base::{limits, text};
use crate::harness::driver::config_dir::values_at;
use crate::harness::edit::json;
use crate::{Code, Error, Result};

/// Takes the values under one key out of `settings`, each nested under the keys that lead to it. `relocate` moves an
/// absolute path into the mirror.
pub(super) fn carry(
    settings: &Value,
    key: &str,
    only_exclusions: bool,
    relocate: &dyn Fn(&str) -> String,
) -> Vec<CarriedValue> {
    let carry_one = |(keys, original): (Vec<&str>, &Value)| {
        let value = plain_value(original, only_exclusions, relocate)?;
        let nest = |inner, key: &&str| Value::Object(Map::from_iter([(relocate(key), inner)]));
        Some(CarriedValue {
            key: keys.join("."),
            original: original.clone(),
            nested: keys.iter().rev().fold(value, nest),
        })
    };
    values_at(settings, key).into_iter().filter_map(carry_one).collect()
}

pub(super) struct CarriedValue {
    pub key: String,
    pub original: Value,
    /// The settings that hold this value and nothing else.
    pub nested: Value,
}

/// Only a scalar or a list of strings is carried, so that nothing rides along inside a table.
fn plain_value(value: &Value, only_exclusions: bool, relocate: &dyn Fn(&str) -> String) -> Option<Value> {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = (items.iter().filter_map(Value::as_str))
                .filter(|item| !only_exclusions || item.starts_with(['!', '-']))
                .map(|item| {
                    let path = item.trim_start_matches(['!', '-']);
                    format!("{}{}", &item[..item.len() - path.len()], relocate(path))
                })
                .collect();
            (!items.is_empty()).then(|| items.into())
        }
        Value::Null | Value::Object(_) => None,
        scalar => (!only_exclusions).then(|| scalar.clone()),
    }
}

fn merge(into: &mut Map<String, Value>, addition: Value) {
    let Value::Object(fields) = addition else { return };
    for (key, value) in fields {
        match into.get_mut(&key) {
            Some(Value::Object(table)) if value.is_object() => merge(table, value),
            _ => {
                into.insert(key, value);
            }
        }
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

/// Reads TOML or JSON with comments, as the name says. A missing or blank file gives `None`.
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
