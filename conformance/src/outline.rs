//! Prints JSON and text as indented lines that are easy to read and to diff.

use mosaic_core::unstable::Digest;
use serde_json::Value;

/// Prints a value without its fields that are `null`, `false` or empty. Text of several lines becomes a block.
pub fn value(value: &Value, indent: &str) -> String {
    let entry = |label: String, value: &Value| match (inline(value), value) {
        (Some(line), _) => format!("{indent}{label} {line}\n"),
        (None, Value::String(text)) => format!("{indent}{label}\n{}", block(text, &format!("{indent}  "))),
        (None, _) => format!("{indent}{label}\n{}", self::value(value, &format!("{indent}  "))),
    };
    match value {
        Value::Object(_) => fields(value).map(|(key, value)| entry(format!("{key}:"), value)).collect(),
        Value::Array(items) => items.iter().map(|item| entry("-".to_owned(), item)).collect(),
        _ => entry("=".to_owned(), value),
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let mut fields: Vec<_> = object.as_object().into_iter().flatten().collect();
    fields.retain(|(_, value)| !is_blank(value));
    fields.sort_by_key(|(key, _)| *key);
    fields.into_iter()
}

pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => false,
    }
}

/// Prints a value on one line, or returns `None` if it needs more.
pub fn inline(value: &Value) -> Option<String> {
    const MAX_WIDTH: usize = 110;
    let is_plain = |text: &str| {
        !text.is_empty()
            && text.trim() == text
            && !text.contains(|c: char| c.is_control() || c == ',')
            && serde_json::from_str::<Value>(text).is_err()
    };
    let group = |parts: Option<Vec<String>>| Some(parts?.join(", ")).filter(|line| line.len() <= MAX_WIDTH);
    match value {
        Value::String(text) if text.contains('\n') => None,
        Value::String(text) if is_plain(text) => Some(shorten(text)),
        Value::Array(items) if items.iter().any(Value::is_object) => None,
        Value::Array(items) => Some(format!("[{}]", group(items.iter().map(inline).collect())?)),
        Value::Object(_) => {
            let parts = fields(value).map(|(key, value)| Some(format!("{key}: {}", inline(value)?)));
            Some(format!("{{{}}}", group(parts.collect())?))
        }
        _ => Some(shorten(&value.to_string())),
    }
}

/// Prints text exactly: a line with anything invisible in it is quoted, and a missing last newline is marked.
pub fn block(text: &str, indent: &str) -> String {
    let lines: Vec<_> = text.split_terminator('\n').collect();
    let mut shown = String::new();
    for run in lines.chunk_by(|a, b| a == b) {
        let line = shorten(run[0]);
        let has_invisible = line.ends_with(' ') || line.contains(|c: char| c.is_control() || c == '\u{feff}');
        shown += &match () {
            _ if line.is_empty() => format!("{indent}|\n"),
            _ if has_invisible => format!("{indent}{line:?}\n"),
            _ => format!("{indent}| {line}\n"),
        };
        if run.len() > 1 {
            shown += &format!("{indent}({} times)\n", run.len());
        }
    }
    if !text.is_empty() && !text.ends_with('\n') {
        shown += &format!("{indent}(no newline)\n");
    }
    shown
}

fn shorten(line: &str) -> String {
    const MAX_BYTES: usize = 2000;
    if line.len() <= MAX_BYTES {
        return line.to_owned();
    }
    format!("{line:.60}… ({} bytes, {:.8})", line.len(), Digest::of(line))
}
