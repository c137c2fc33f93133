//! The selectors after a step's `->` pick the parts of a reply that a fixture is about.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

/// A selector is a path into a reply, such as `findings[code=secret].{path,line}`.
#[derive(Debug, Clone)]
pub struct Selector {
    /// The transcript labels the selection with this text.
    pub text: String,
    parts: Vec<Part>,
}

#[derive(Debug, Clone)]
enum Part {
    /// Picks a field by its name, or a list's item by its position.
    Name(String),
    Filter(Filter),
    /// `{a,b}` keeps only these fields of an object.
    Fields(Vec<Selector>),
}

/// A filter is written `[FIELD=A|B]`, where the operator is `=`, `!=`, `~` (contains) or `!~`.
#[derive(Debug, Clone)]
struct Filter {
    /// Without a field, the filter tests the item itself.
    field: Option<Selector>,
    negated: bool,
    substring: bool,
    alternatives: Vec<String>,
}

impl Selector {
    pub fn parse(text: &str) -> Result<Self> {
        let mut rest = text;
        let selector = Self::parse_prefix(&mut rest).with_context(|| format!("in the selector `{text}`"))?;
        ensure!(rest.is_empty(), "unexpected `{rest}` in the selector `{text}`");
        Ok(selector)
    }

    /// Parses one selector from the start of `rest`, and leaves `rest` at what follows it.
    fn parse_prefix(rest: &mut &str) -> Result<Self> {
        let start = *rest;
        let mut parts = vec![Part::Name(take_name(rest)?)];
        loop {
            if take(rest, "[") {
                let (filter, after) = rest.split_once(']').context("a `[` is not closed")?;
                parts.push(Part::Filter(Filter::parse(filter)?));
                *rest = after;
            } else if take(rest, ".{") {
                let mut fields = vec![Self::parse_prefix(rest)?];
                while take(rest, ",") {
                    fields.push(Self::parse_prefix(rest)?);
                }
                ensure!(take(rest, "}"), "a `{{` is not closed");
                parts.push(Part::Fields(fields));
            } else if take(rest, ".") {
                parts.push(Part::Name(take_name(rest)?));
            } else {
                return Ok(Self { text: start[..start.len() - rest.len()].to_owned(), parts });
            }
        }
    }

    /// Returns the name of the field at which the selector starts.
    pub fn root(&self) -> &str {
        self.text.split(['.', '[']).next().unwrap_or_default()
    }

    /// Selects, but fails if the first field is missing: a misspelled name asserts nothing.
    pub fn require(&self, object: &Value) -> Result<Value> {
        ensure!(object.get(self.root()).is_some(), "there is no field `{}` in {object}", self.root());
        self.select(object)
    }

    pub fn select(&self, value: &Value) -> Result<Value> {
        follow(value, &self.parts)
    }
}

fn take(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take_name(rest: &mut &str) -> Result<String> {
    let (name, after) = rest.split_at(rest.find(['.', '[', ']', '{', '}', ',']).unwrap_or(rest.len()));
    ensure!(!name.is_empty(), "a field's name is missing");
    *rest = after;
    Ok(name.to_owned())
}

fn follow(value: &Value, parts: &[Part]) -> Result<Value> {
    let Some((part, rest)) = parts.split_first() else { return Ok(value.clone()) };
    match (part, value) {
        (_, Value::Null) => Ok(Value::Null),
        (Part::Filter(filter), _) => follow(&filter.apply(value)?, rest),
        (Part::Name(name), Value::Array(_)) if let Ok(index) = name.parse::<usize>() => {
            follow(&value[index], rest)
        }
        (_, Value::Array(items)) => items.iter().map(|item| follow(item, parts)).collect(),
        (_, Value::String(text)) => {
            let json =
                serde_json::from_str(text).with_context(|| format!("this text is not JSON: {value}"))?;
            follow(&json, parts)
        }
        (Part::Name(name), _) => follow(&value[name], rest),
        (Part::Fields(fields), _) => {
            let entries = fields.iter().map(|field| Ok((field.text.clone(), field.require(value)?)));
            follow(&Value::Object(entries.collect::<Result<Map<_, _>>>()?), rest)
        }
    }
}

impl Filter {
    fn parse(text: &str) -> Result<Self> {
        let at = text.find(['=', '~']).context("a filter needs one of `=`, `!=`, `~` and `!~`")?;
        let left = &text[..at];
        let field = left.trim_end_matches('!');
        Ok(Self {
            field: (!field.is_empty()).then(|| Selector::parse(field)).transpose()?,
            negated: left.ends_with('!'),
            substring: text[at..].starts_with('~'),
            alternatives: text[at + 1..].split('|').map(str::to_owned).collect(),
        })
    }

    /// Keeps the matching items of a list, keys of an object, or lines of a text.
    fn apply(&self, value: &Value) -> Result<Value> {
        Ok(match value {
            Value::Array(items) => {
                let mut kept = Vec::new();
                for item in items {
                    if self.accepts(&self.tested_text(item)?) {
                        kept.push(item.clone());
                    }
                }
                Value::Array(kept)
            }
            _ if self.field.is_some() => bail!("only a list can be filtered by a field: {value}"),
            Value::Object(fields) => {
                Value::Object(fields.clone().into_iter().filter(|(key, _)| self.accepts(key)).collect())
            }
            Value::String(text) => {
                let lines =
                    text.split_inclusive('\n').filter(|line| self.accepts(line.trim_end_matches('\n')));
                Value::String(lines.collect())
            }
            _ => bail!("only a list, an object or a text can be filtered: {value}"),
        })
    }

    fn tested_text(&self, item: &Value) -> Result<String> {
        let tested = match &self.field {
            Some(field) => field.require(item)?,
            None => item.clone(),
        };
        Ok(tested.as_str().map_or_else(|| tested.to_string(), str::to_owned))
    }

    fn accepts(&self, text: &str) -> bool {
        let matches = |wanted: &String| if self.substring { text.contains(wanted) } else { text == wanted };
        self.alternatives.iter().any(matches) != self.negated
    }
}
