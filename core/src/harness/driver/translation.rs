//! One of the user's own items, put into the home's format.

use serde_json::{Map, Value};

use super::own_command::Untranslatable;
use crate::base::text::front_matter::{self, FrontMatter};
use crate::home::catalog::Asset;

pub(crate) struct Translation {
    /// The whole file in Claude Code's format. For a skill it is `SKILL.md`.
    pub text: String,
    /// Why the original has to stay for its harness to behave as before.
    pub stays: Option<String>,
}

impl Translation {
    pub(crate) fn verbatim(asset: &Asset) -> Result<Self, Untranslatable> {
        Ok(Self { text: asset.text.clone(), stays: None })
    }

    /// Writes the front matter afresh. The original stays if it has any field beyond the `carried` ones.
    pub(crate) fn written<'a>(
        fields: impl IntoIterator<Item = (&'a str, Value)>,
        body: &str,
        (original, carried): (&Map<String, Value>, &[&str]),
    ) -> Self {
        let fields: Vec<_> = fields.into_iter().filter(|(_, value)| !value.is_null()).collect();
        let body = format!("{}\n", body.trim_matches('\n'));
        // A body that opens with a rule would read as front matter.
        let needs_none = fields.is_empty() && !body.starts_with("---");
        let lost = original.keys().find(|key| !carried.contains(&key.as_str()));
        Self {
            text: if needs_none { body } else { front_matter::written(fields, &body) },
            stays: lost.map(|key| format!("the copy cannot say exactly what its `{key}` says")),
        }
    }

    pub(crate) fn staying(self, reason: &str) -> Self {
        Self { stays: self.stays.or_else(|| Some(reason.to_owned())), ..self }
    }
}

/// Gives a field as one line, or null.
pub(crate) fn line_of(fields: &Map<String, Value>, key: &str) -> Value {
    FrontMatter { fields: fields.clone(), ..FrontMatter::default() }.line(key).into()
}
