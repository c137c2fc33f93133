//! Reading and changing one key of `mosaic.toml`, keeping every comment and every other key as written.

use std::path::Path;

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::home::settings::Settings;
use crate::ops::operation;
use crate::{Code, Error, Result};

/// The keys that can be set, where `NAME` is the user's to choose.
pub(crate) const KEYS: [&str; 7] = [
    "budget.tokens",
    "mcp.NAME.command",
    "mcp.NAME.args",
    "mcp.NAME.env.NAME",
    "mcp.NAME.url",
    "mcp.NAME.headers.NAME",
    "mcp.NAME.harnesses",
];

pub(crate) fn is_key(key: &str) -> bool {
    let parts: Vec<_> = key.split('.').collect();
    matches!(
        parts[..],
        ["budget"]
            | ["budget", "tokens"]
            | ["mcp"]
            | ["mcp", _]
            | ["mcp", _, "command" | "args" | "env" | "url" | "headers" | "harnesses"]
            | ["mcp", _, "env" | "headers", _]
    )
}

pub(crate) fn keys_of(settings: &Settings) -> impl Iterator<Item = String> {
    let servers = settings.mcp.iter().flat_map(|(name, server)| {
        let keys: &[&str] =
            if server.url.is_some() { &["url", "headers"] } else { &["command", "args", "env"] };
        let keys = keys.iter().copied().chain(server.harnesses.is_some().then_some("harnesses"));
        keys.map(move |key| format!("mcp.{name}.{key}"))
    });
    [KEYS[0].to_owned()].into_iter().chain(servers)
}

pub(crate) fn get(settings: &Settings, key: &str) -> Result<Value> {
    let all = operation::encode(settings)?;
    Ok(key.split('.').fold(&all, |value, part| &value[part]).clone())
}

/// The text with one key changed; `null` or an empty string removes it. The caller checks the result.
pub(crate) fn set(text: &str, path: &Path, key: &str, value: &Value) -> Result<String> {
    let mut document: DocumentMut = text.parse().or_else(|cause: toml_edit::TomlError| {
        Settings::parse(text, path)?;
        Err(Error::new(Code::InvalidToml, cause.message()).at(path))
    })?;
    let invalid = |fault: &str| Error::new(Code::InvalidValue, format!("{key} {fault}"));
    let parts: Vec<_> = key.split('.').collect();
    let takes_text = matches!(parts[..], ["mcp", _, "command" | "url"] | ["mcp", _, "env" | "headers", _]);
    // A command line has only strings, so a number or a list arrives from it as JSON or TOML text.
    let json = value.as_str().filter(|_| !takes_text).and_then(|text| serde_json::from_str(text).ok());
    let new = match json.as_ref().unwrap_or(value) {
        Value::Null => None,
        Value::String(text) if text.is_empty() => None,
        Value::String(text) if !takes_text => {
            Some(text.trim().parse().unwrap_or_else(|_| text.as_str().into()))
        }
        value => Some(serde::Serialize::serialize(value, toml_edit::ser::ValueSerializer::new()).map_err(
            |cause| invalid(&format!("cannot take that value: {cause}")).hint("leave out any null"),
        )?),
    };

    let (name, parents) = parts.split_last().ok_or_else(|| invalid("is not a key"))?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for parent in parents {
        if new.is_none() && !table.contains_key(parent) {
            return Ok(text.to_owned());
        }
        let mut implied = Table::new();
        implied.set_implicit(true);
        table = table.entry(parent).or_insert(Item::Table(implied)).as_table_like_mut().ok_or_else(|| {
            invalid(&format!("cannot be set, because `{parent}` is not a table"))
                .at(path)
                .hint("correct it by hand")
        })?;
    }
    match (new, table.get_mut(name)) {
        (None, _) => {
            table.remove(name);
        }
        (Some(mut new), Some(Item::Value(old))) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (Some(new), _) => {
            table.insert(name, Item::Value(new));
        }
    }
    Ok(with_lost_comments(text, document.to_string()))
}

/// Puts back the comments that were removed along with a key or a list, at the line where the change begins.
fn with_lost_comments(old: &str, mut new: String) -> String {
    fn spans(text: &str, kind: TokenKind) -> impl Iterator<Item = std::ops::Range<usize>> {
        let tokens = Source::new(text).lex().filter(move |token| token.kind() == kind);
        tokens.map(|token| token.span().start()..token.span().end())
    }

    let mut kept = spans(&new, TokenKind::Comment).map(|span| &new[span]).peekable();
    let comments = spans(old, TokenKind::Comment).map(|span| &old[span]);
    let lost: String = comments
        .filter(|comment| kept.next_if_eq(comment).is_none())
        .map(|comment| format!("{comment}\n"))
        .collect();
    drop(kept);
    let same = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    let line_start =
        spans(&new, TokenKind::Newline).map(|span| span.end).take_while(|end| *end <= same).last();
    new.insert_str(line_start.unwrap_or(0), &lost);
    new
}
