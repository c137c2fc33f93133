//! TOML that users write: a mistake gets its line, and an unknown key a suggestion.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{line_at, suggest};
use crate::fs::Fs;
use crate::{Code, Error, Result, stored};

pub fn read<T: DeserializeOwned>(fs: &dyn Fs, path: &Path) -> Result<Option<T>> {
    super::read(fs, path)?.map(|text| parse(&text, path)).transpose()
}

/// `T` should deny unknown fields.
pub fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    toml_edit::de::from_str(text).map_err(|cause| {
        let error = explain(cause.message().trim()).at(path);
        match cause.span() {
            Some(span) => error.line(line_at(text, span.start)),
            None => error,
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
        stored::check_format(format, known_format, path)?;
    }
    parse(text, path)
}

/// Serde words it as "unknown field `x`, expected one of `a`, `b`", and offers no structured form.
fn explain(message: &str) -> Error {
    let Some((key, expected)) =
        message.strip_prefix("unknown field `").and_then(|rest| rest.split_once("`, "))
    else {
        return Error::new(Code::InvalidToml, message).hint("correct the TOML there");
    };
    let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    Error::new(Code::UnknownKey, format!("unknown key `{key}`")).hint(suggest(key, &known))
}
