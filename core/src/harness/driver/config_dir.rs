//! A harness's config folder, and reading the settings in it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Result;
use crate::base::context::Context;
use crate::base::fs::Fs;
use crate::base::{limits, text};
use crate::harness::edit;

pub(crate) struct ConfigDir<'a> {
    pub fs: &'a dyn Fs,
    pub context: &'a Context,
    pub dir: PathBuf,
}

impl ConfigDir<'_> {
    /// Whether an environment variable is switched on.
    pub(crate) fn is_on(&self, variable: &str) -> bool {
        self.context.var(variable).is_some_and(means_on)
    }

    pub(crate) fn text(&self, path: &Path) -> Result<Option<String>> {
        Ok(text::read_document(self.fs, path, limits::SETTINGS_BYTES)?.map(text::Document::into_text))
    }

    /// A missing file reads as null.
    pub(crate) fn json(&self, path: &Path) -> Result<Value> {
        self.text(path)?.map_or(Ok(Value::Null), |text| edit::json::parse(&text, path))
    }

    /// A missing file reads as null.
    pub(crate) fn toml(&self, path: &Path) -> Result<Value> {
        self.text(path)?.map_or(Ok(Value::Null), |text| text::toml::parse(&edit::toml::untangled(text), path))
    }
}

/// Lists the values under a dotted key, each with the keys that lead to it. A part that ends in `*` stands for every
/// key that starts so.
pub(crate) fn values_at<'a>(settings: &'a Value, pattern: &str) -> Vec<(Vec<&'a str>, &'a Value)> {
    pattern.split('.').fold(vec![(Vec::new(), settings)], |found, part| {
        let fields = found.iter().flat_map(|(keys, value)| {
            let fields = value.as_object().into_iter().flatten();
            fields.map(|(key, value)| (key.as_str(), keys.as_slice(), value))
        });
        let wanted = fields.filter(|(key, ..)| matches_stars(part, key));
        wanted.map(|(key, keys, value)| ([keys, &[key]].concat(), value)).collect()
    })
}

/// Whether the text of a variable switches something on.
pub(crate) fn means_on(text: &str) -> bool {
    text == "1" || text.eq_ignore_ascii_case("true")
}

/// Lists the strings in a JSON array. Any other value has none.
pub(crate) fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Whether a text matches a pattern in which each `*` stands for any run of characters.
pub(crate) fn matches_stars(pattern: &str, text: &str) -> bool {
    let mut literals = pattern.split('*');
    let Some(mut rest) = text.strip_prefix(literals.next().unwrap_or_default()) else { return false };
    let Some(last) = literals.next_back() else { return rest.is_empty() };
    for literal in literals {
        let Some((_, after)) = rest.split_once(literal) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

#[cfg(test)]
mod tests {
    use super::matches_stars;

    #[test]
    fn a_star_stands_for_any_run() {
        for pattern in ["/a/b.md", "*", "**/b.md", "/a/*", "/*/*.md"] {
            assert!(matches_stars(pattern, "/a/b.md"), "{pattern}");
        }
        for pattern in ["", "/a", "*/c.md", "/a/b.md*.md", "b*"] {
            assert!(!matches_stars(pattern, "/a/b.md"), "{pattern}");
        }
    }
}
