//! Masking secrets in settings, where a value's name or place gives it away even if its shape does not.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::ast;
use toml_edit::{Item, TableLike, Value};

use super::{references, secrets};

pub(crate) const HIDDEN: &str = "********";

/// Every value in a table of one of these names is masked, since any of them may be a secret.
const PRIVATE_TABLES: [&str; 4] = ["env", "environment", "headers", "http_headers"];

/// Whether the name of a setting, a variable or an option says that its value is a secret.
pub(crate) fn names_a_secret(name: &str) -> bool {
    const ENDINGS: [&str; 9] = [
        "token",
        "secret",
        "password",
        "passwd",
        "passphrase",
        "apikey",
        "authorization",
        "credential",
        "credentials",
    ];
    let name = name.to_ascii_lowercase();
    let last_word = name.rsplit(['_', '-']).next().unwrap_or_default();
    ENDINGS.iter().any(|ending| name.ends_with(ending)) || ["key", "pat", "pass", "auth"].contains(&last_word)
}

/// Whether a variable's value should stay out of a file that is shared. A reference such as `${TOKEN}` may go there.
pub(crate) fn is_literal_secret(name: &str, value: &str) -> bool {
    let is_reference = value.contains("${") && !value.contains("$${");
    !secrets::find(value).is_empty() || (names_a_secret(name) && !value.is_empty() && !is_reference)
}

/// Does the same for an HTTP header.
pub(crate) fn is_secret_header(name: &str, value: &str) -> bool {
    let is_login = name.eq_ignore_ascii_case("cookie") || value.starts_with("Bearer ");
    is_literal_secret(name, value) || (is_login && references::literal(value).is_some())
}

/// Finds the secrets in a URL: a password, a parameter that is named as one, or a long random word in its path or query.
pub(crate) fn secrets_in_url(url: &str) -> Vec<Range<usize>> {
    let Some((scheme, address)) = url.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"))
    else {
        return Vec::new();
    };
    let mut start = scheme.len() + "://".len();
    let mut places = Vec::new();
    for (index, piece) in address.split(['/', '?', '&', '#']).enumerate() {
        let (name, value) = piece.split_once('=').unwrap_or(("", piece));
        let is_secret = names_a_secret(name) || has_random_word(value) || !secrets::find(value).is_empty();
        match piece.rfind('@') {
            Some(end) if index == 0 => places.push(start..start + end),
            _ if index > 0 && is_secret && !value.is_empty() => {
                places.push(start + piece.len() - value.len()..start + piece.len());
            }
            _ => {}
        }
        start += piece.len() + 1;
    }
    places
}

/// Whether a text has a long run of letters and digits, as keys do and names do not.
pub(crate) fn has_random_word(text: &str) -> bool {
    let is_random = |word: &str| {
        word.len() >= 24 && word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_alphabetic)
    };
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(is_random)
}

pub(crate) fn mask_url(url: &str) -> String {
    let mut masked = url.to_owned();
    for place in secrets_in_url(url).into_iter().rev() {
        masked.replace_range(place, HIDDEN);
    }
    masked
}

pub(crate) fn arguments_hold_secret<'a>(arguments: impl Iterator<Item = &'a str>) -> bool {
    let line = arguments.collect::<Vec<_>>().join(" ");
    mask_words(&line) != line && !line.contains("${")
}

/// Returns the part of a command's argument that is a secret, given the argument before it.
pub(crate) fn secret_in_argument(previous: Option<&str>, argument: &str) -> Option<Range<usize>> {
    let is_secret_option = |word: &str| word.starts_with("--") && !word.contains('=') && names_a_secret(word);
    if previous.is_some_and(is_secret_option) && !argument.starts_with('-') {
        return Some(0..argument.len());
    }
    let (name, _) = argument.split_once('=').filter(|(name, _)| names_a_secret(name))?;
    Some(name.len() + 1..argument.len())
}

/// Returns the secret part of what follows a header's scheme, or the option by which curl takes a login.
fn login_in_word(previous: &str, word: &str) -> Option<Range<usize>> {
    match previous {
        "Bearer" => Some(0..word.len()),
        "-u" | "--user" => word.find(':').map(|colon| colon + 1..word.len()),
        _ => None,
    }
}

/// Masks a line of text that may quote a command, such as an error message.
pub fn mask_words(text: &str) -> String {
    let mut previous = None;
    let mut masked = String::with_capacity(text.len());
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end_matches(|c: char| c.is_whitespace() || "\"'`,".contains(c));
        let before = previous.replace(word.trim_start_matches(['"', '\'']));
        match secret_in_argument(before, word).or_else(|| login_in_word(before?, word)) {
            Some(place) if !place.is_empty() => {
                masked.extend([&piece[..place.start], HIDDEN, &piece[place.end..]])
            }
            _ => masked.push_str(piece),
        }
    }
    secrets::mask(&masked)
}

/// Masks one argument of a command, which may itself be settings in JSON or TOML.
pub(crate) fn mask_argument(previous: Option<&str>, argument: &str) -> String {
    if let Some(place) = secret_in_argument(previous, argument) {
        return [&argument[..place.start], HIDDEN].concat();
    }
    if serde_json::from_str::<serde::de::IgnoredAny>(argument).is_ok() {
        return mask_file(argument, "argument.json".as_ref());
    }
    match toml_edit::Document::parse(argument) {
        Ok(_) => mask_file(argument, "argument.toml".as_ref()),
        Err(_) => mask_words(argument),
    }
}

/// Masks the secrets in a file's text, and keeps each line where it is. The file's name tells its format.
pub(crate) fn mask_file(text: &str, path: &Path) -> String {
    let mut places = Vec::new();
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("toml") if super::structure::check_toml(text).is_err() => places = after_separators(text),
        Some("json" | "jsonc") if super::structure::check_json(text).is_err() => {
            places = after_separators(text)
        }
        Some("toml") => match toml_edit::Document::parse(text) {
            Ok(document) => in_toml_table(document.as_table(), false, &mut places),
            Err(_) => places = after_separators(text),
        },
        Some("json" | "jsonc") => {
            match jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()) {
                Ok(parsed) => places.extend(parsed.value.iter().flat_map(|value| in_json(value, false))),
                Err(_) => places = after_separators(text),
            }
        }
        _ => {}
    }
    let mut masked = secrets::mask(text);
    for place in places {
        let stars: String =
            text[place.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' }).collect();
        masked.replace_range(place, &stars);
    }
    masked
}

/// In settings that do not parse, no value can be told from a secret.
fn after_separators(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let value_of = |line: &str| {
        let line_start = start;
        start += line.len();
        Some(line_start + line.find(['=', ':'])? + 1..start)
    };
    text.split_inclusive('\n').filter_map(value_of).collect()
}

fn is_private_key(name: &str) -> bool {
    PRIVATE_TABLES.contains(&name) || names_a_secret(name)
}

/// The quotes stay, so that the masked line still reads as what it is.
fn inside_quotes(span: Range<usize>) -> Range<usize> {
    span.start + 1..span.end - 1
}

fn in_toml_table(table: &dyn TableLike, is_private: bool, places: &mut Vec<Range<usize>>) {
    for (name, item) in table.iter() {
        let is_private = is_private || is_private_key(name);
        match item {
            Item::Value(value) => in_toml_value(value, is_private, places),
            Item::Table(table) => in_toml_table(table, is_private, places),
            Item::ArrayOfTables(tables) => {
                for table in tables {
                    in_toml_table(table, is_private, places);
                }
            }
            Item::None => {}
        }
    }
}

fn in_toml_value(value: &Value, is_private: bool, places: &mut Vec<Range<usize>>) {
    match value {
        Value::String(text)
            if is_private
                || mask_words(text.value()) != *text.value()
                || !secrets_in_url(text.value()).is_empty() =>
        {
            places.extend(value.span().map(inside_quotes));
        }
        Value::Array(items) => {
            let mut previous = None;
            for item in items {
                let is_secret = item
                    .as_str()
                    .is_some_and(|word| secret_in_argument(previous.replace(word), word).is_some());
                in_toml_value(item, is_private || is_secret, places);
            }
        }
        Value::InlineTable(table) => in_toml_table(table, is_private, places),
        _ => {}
    }
}

fn in_json(value: &ast::Value, is_private: bool) -> Vec<Range<usize>> {
    match value {
        ast::Value::StringLit(text) if is_private || !secrets_in_url(&text.value).is_empty() => {
            vec![inside_quotes(text.range.start..text.range.end)]
        }
        ast::Value::Object(object) => {
            let inside = |field: &ast::ObjectProp| {
                in_json(&field.value, is_private || is_private_key(field.name.as_str()))
            };
            object.properties.iter().flat_map(inside).collect()
        }
        ast::Value::Array(array) => {
            let mut previous = None;
            let mut places = Vec::new();
            for item in &array.elements {
                let word = item.as_string_lit().map(|text| &*text.value);
                let is_secret =
                    word.is_some_and(|word| secret_in_argument(previous.replace(word), word).is_some());
                places.extend(in_json(item, is_private || is_secret));
            }
            places
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_masked_by_name_and_by_place() {
        for (name, text) in [
            ("config.toml", "model = 'kept'\nexperimental_bearer_token = 'hush'\n"),
            ("mosaic.toml", "[mcp.a]\ncommand = 'kept'\nenv = { REGION = 'hush', B = \"é hush\" }\n"),
            ("mosaic.toml", "[mcp.a.env]\nA = \'\'\'\nhush\nhush\'\'\'\n[mcp.b]\ncommand = 'kept'\n"),
            ("mosaic.toml", "args = ['kept', '--api-key', 'hush', '--token=hush', 'run --password hush']\n"),
            ("mosaic.toml", "kept = [\nanything = 'hush'\n"),
            (
                "a.json",
                "{\"env\": {\"A\": \"hush\"}, // kept\n\"apiKey\": \"hush\", \"args\": [\"--token\", \"hush\"]}",
            ),
        ] {
            let masked = mask_file(text, name.as_ref());
            assert!(!masked.contains("hush") && masked.contains("kept"), "{masked}");
            assert_eq!(masked.lines().count(), text.lines().count());
        }
    }

    #[test]
    fn a_url_is_masked_only_where_it_holds_a_secret() {
        for (url, masked) in [
            (
                "https://me:hush@a.example/mcp?team=é&api_key=hush",
                "https://@@@@a.example/mcp?team=é&api_key=@@@",
            ),
            ("https://a.example/s/q7Lm2Zp9Kd4Vt8Rb1Nc6Hs3Wf5/mcp", "https://a.example/s/@@@/mcp"),
            (
                "http://127.0.0.1:8080/v1/2025-06-18/mcp?keys=3&token=",
                "http://127.0.0.1:8080/v1/2025-06-18/mcp?keys=3&token=",
            ),
        ] {
            assert_eq!(mask_url(url), masked.replace("@@@", HIDDEN));
        }
    }

    #[test]
    fn ordinary_settings_and_messages_stay() {
        let settings = "[budget]\ntokens = 6000\n[tui]\nkeymap = 'vim'\nargs = ['--max-tokens', '5']\n";
        assert_eq!(mask_file(settings, "a.toml".as_ref()), settings);
        assert_eq!(mask_words("unknown key `tokns` at line=3"), "unknown key `tokns` at line=3");
        assert_eq!(
            mask_words("string \"server --api-key hush\", expected"),
            "string \"server --api-key ********\", expected"
        );
    }
}
