//! TOML that users write: a mistake gets its line, and an unknown key a suggestion.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::secret_settings::mask_words;
use super::{line_at, suggest};
use crate::base::record;
use crate::{Code, Error, Result};

/// `T` should deny unknown fields.
pub fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    super::structure::check_toml(text).map_err(|error| error.at(path))?;
    toml_edit::de::from_str(text).map_err(|cause| {
        let error = explain(cause.message().trim()).at(path);
        let Some(line) = cause.span().map(|span| line_at(text, span.start)) else { return error };
        match text.lines().nth(line as usize - 1).and_then(pasting_accident) {
            Some(hint) if error.code == Code::InvalidToml => error.line(line).hint(hint),
            _ => error.line(line),
        }
    })
}

/// For a file with an optional `format` key: a newer format is reported as that, not as its unknown keys.
pub fn parse_versioned<T: DeserializeOwned>(text: &str, path: &Path, known_format: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<u32>,
    }
    if let Some(format) = parse::<Header>(text, path)?.format {
        record::check_format(format, known_format, path)?;
    }
    parse(text, path)
}

/// Serde words it as "unknown field `x`, expected one of `a`, `b`", and offers no structured form.
pub(crate) fn explain(message: &str) -> Error {
    let Some((key, expected)) =
        message.strip_prefix("unknown field `").and_then(|rest| rest.split_once("`, "))
    else {
        return Error::new(Code::InvalidToml, in_plain_words(&mask_words(message)))
            .hint("correct the TOML there");
    };
    let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    Error::new(Code::UnknownKey, format!("unknown key `{key}`")).hint(suggest(key, &known))
}

/// Serde names what it expected by its Rust type.
fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.to_owned() };
    let expected = match expected {
        "u32" | "u64" | "usize" => "a whole number",
        "a sequence" => "a list",
        "a boolean" => "true or false",
        other if other == "a map" || other.starts_with("struct ") => "a table",
        other => other,
    };
    format!("{found}, expected {expected}")
}

/// What a copy from a web page or a chat leaves in a line, and the parser's words do not point to.
fn pasting_accident(line: &str) -> Option<&'static str> {
    if line.trim_start().starts_with("```") {
        Some("remove the Markdown fence around the TOML")
    } else if line.contains(|c: char| (c.is_whitespace() && !c.is_ascii()) || c == '\u{200b}') {
        Some("this line has a no-break or invisible space; type an ordinary one in its place")
    } else if line.contains(['“', '”', '‘', '’']) {
        Some("this line has curly quotes; TOML needs straight ones")
    } else {
        None
    }
}
