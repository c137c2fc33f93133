//! The YAML at the top of a Markdown file, as people really write it.

use std::path::Path;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

use crate::{Code, Error, Result};

const DEEPEST: usize = 32;
/// These hold prose, in which a leading bracket or quote is a character like any other.
const PROSE_KEYS: [&str; 3] = ["argument-hint", "description", "when_to_use"];

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct FrontMatter {
    pub fields: Map<String, Value>,
    /// Whether it is there, and is YAML that needed no allowances.
    pub is_strict: bool,
    /// Where the rest of the text starts.
    pub body_start: usize,
}

impl FrontMatter {
    /// Reads a clean text. One with no front matter has no fields.
    pub(crate) fn of(text: &str, path: &Path) -> Result<Self> {
        let blank = text.len() - text.trim_start_matches('\n').len();
        let mut lines = text[blank..].split_inclusive('\n');
        let is_rule = |line: &str| line.trim_end() == "---";
        let Some(opening) = lines.next().filter(|line| is_rule(line)) else { return Ok(Self::default()) };
        let start = blank + opening.len();
        let broken = |offset: usize, cause: &str| {
            Error::new(Code::InvalidValue, format!("the front matter is broken: {cause}"))
                .at(path)
                .line(super::line_at(text, offset))
                .hint("write each field as `name: value`, between two lines of `---`")
        };
        let end = start + lines.take_while(|line| !is_rule(line)).map(str::len).sum::<usize>();
        let closing =
            text[end..].split_inclusive('\n').next().ok_or_else(|| broken(blank, "it never ends"))?;
        let yaml = &text[start..end];
        let body_start = end + closing.len();
        if let Some(fields) = mapping(yaml) {
            let is_strict = blank == 0 && opening == "---\n" && closing == "---\n";
            return Ok(Self { fields, is_strict, body_start });
        }
        let mut fields = Map::new();
        for (offset, entry) in entries(yaml) {
            let first_line = entry.lines().next().unwrap_or_default();
            let fault = || broken(start + offset, &format!("cannot read `{first_line:.60}`"));
            fields.extend(mapping(entry).or_else(|| as_typed(entry)).ok_or_else(fault)?);
        }
        Ok(Self { fields, is_strict: false, body_start })
    }

    /// Gives a field as one line of text, unless it is missing or blank.
    pub(crate) fn line(&self, key: &str) -> Option<String> {
        let text = match self.fields.get(key)? {
            Value::Null | Value::Object(_) => return None,
            // `argument-hint: [file]` is a list to YAML alone.
            Value::Array(items) => format!("[{}]", items.iter().map(plain).collect::<Vec<_>>().join(", ")),
            value => plain(value),
        };
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        Some(lines.collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
    }

    /// Gives a field that is a list, or a text with `separators` outside its brackets. A blank field is `None`.
    pub(crate) fn list(&self, key: &str, separators: &[char]) -> Option<Vec<String>> {
        let items = match self.fields.get(key).filter(|_| self.line(key).is_some())? {
            Value::Array(items) => items.iter().map(plain).collect(),
            value => vec![plain(value)],
        };
        let mut depth = 0usize;
        let mut is_separator = |character: char| {
            match character {
                '(' | '{' | '[' => depth += 1,
                ')' | '}' | ']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && separators.contains(&character)
        };
        let mut words = Vec::new();
        for item in &items {
            words.extend(item.split(&mut is_separator).map(str::trim).map(str::to_owned));
        }
        words.retain(|word| !word.is_empty());
        Some(words)
    }

    pub(crate) fn is_on(&self, key: &str) -> bool {
        self.line(key).is_some_and(|word| ["true", "yes"].contains(&word.to_lowercase().as_str()))
    }
}

/// Writes front matter that every YAML parser reads alike, since each value is JSON.
pub(crate) fn written<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>, body: &str) -> String {
    let fields = fields.into_iter().filter(|(key, value)| is_key(key) && !value.is_null());
    // Some harnesses end the front matter at the first three hyphens, wherever they stand.
    let line =
        |(key, value): (&str, Value)| format!("{key}: {}\n", value.to_string().replace("---", r"--\u002d"));
    format!("---\n{}---\n{body}", fields.map(line).collect::<String>())
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Parses YAML that is one mapping. An alias is refused: it is nearly always a pattern such as `*.ts`.
fn mapping(yaml: &str) -> Option<Map<String, Value>> {
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(yaml) {
        let value = match event.ok()?.0 {
            Event::Alias(_) => return None,
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > DEEPEST => return None,
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::Scalar(text, ScalarStyle::Plain, ..) if ["", "~"].contains(&&*text) => Value::Null,
            Event::Scalar(text, ScalarStyle::Plain, ..) => text.parse().unwrap_or_else(|_| text.into()),
            Event::Scalar(text, ..) => text.into(),
            Event::SequenceEnd => open.pop()?.into(),
            Event::MappingEnd => {
                let mut items = open.pop()?.into_iter();
                let count = items.len() / 2;
                let pairs = std::iter::from_fn(|| Some((plain(&items.next()?), items.next()?)));
                // A repeated key is no YAML to a strict parser.
                Some(pairs.collect::<Map<_, _>>()).filter(|fields| fields.len() == count)?.into()
            }
            _ => continue,
        };
        open.last_mut()?.push(value);
    }
    match open.pop()?.pop() {
        Some(Value::Object(fields)) => Some(fields),
        None | Some(Value::Null) => Some(Map::new()),
        Some(_) => None,
    }
}

/// Splits YAML before each line that starts a field at the top, and gives each part's offset.
fn entries(yaml: &str) -> Vec<(usize, &str)> {
    let mut starts = vec![0];
    let mut offset = 0;
    for line in yaml.split_inclusive('\n') {
        let key = line.split_once(':').map(|(key, _)| key);
        starts.extend(key.is_some_and(is_key).then_some(offset));
        offset += line.len();
    }
    starts.push(yaml.len());
    starts.windows(2).map(|bounds| (bounds[0], &yaml[bounds[0]..bounds[1]])).collect()
}

fn is_key(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

/// Reads a field that is no YAML as its author meant it: a text with a colon, or patterns without quotes.
fn as_typed(entry: &str) -> Option<Map<String, Value>> {
    let (key, rest) = entry.split_once(':').filter(|(key, _)| is_key(key))?;
    let lines = rest.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let items: Option<Vec<_>> = lines.map(|line| line.strip_prefix("- ")).collect();
    let text = rest.trim();
    let bracketed = text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
    let unquoted = |item: &str| item.trim().trim_matches(['"', '\'']).to_owned();
    let value: Value = match (items, bracketed) {
        _ if PROSE_KEYS.contains(&key) => text.into(),
        (Some(items), _) => items.into_iter().map(unquoted).collect(),
        (_, Some(items)) => items.replace(['"', '\''], "").into(),
        _ if text.starts_with(['"', '\'', '[']) || text.contains('\n') => return None,
        _ => text.into(),
    };
    Some(Map::from_iter([(key.to_owned(), value)]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(yaml: &str) -> Result<FrontMatter> {
        FrontMatter::of(&format!("---\n{yaml}\n---\nBody\n"), Path::new("/a.md"))
    }

    #[test]
    fn what_people_type_is_read_as_they_mean_it() {
        for (yaml, line, is_strict) in [
            ("description: >\n  Two\n  lines", "Two lines", true),
            ("description: 1.5", "1.5", true),
            ("description: [file]", "[file]", true),
            ("description: Use when: it fails", "Use when: it fails", false),
            ("description: [from] [to]", "[from] [to]", false),
            ("description: \"Tidy\" means sorted", "\"Tidy\" means sorted", false),
            ("description: old\ndescription: new", "new", false),
        ] {
            let front = read(yaml).unwrap();
            assert_eq!((front.line("description").unwrap().as_str(), front.is_strict), (line, is_strict));
        }
        for yaml in [
            "paths: ['**/*.{ts,js}', 'a b/*']",
            "paths: **/*.{ts,js}, a b/*",
            "paths: [**/*.{ts,js}, a b/*]",
            "paths:\n  - **/*.{ts,js}\n  - \"a b/*\"",
            "paths:\n\t- '**/*.{ts,js}'\n\t- a b/*",
        ] {
            assert_eq!(
                read(yaml).unwrap().list("paths", &[',']).unwrap(),
                ["**/*.{ts,js}", "a b/*"],
                "{yaml}"
            );
        }
    }

    #[test]
    fn what_cannot_be_read_is_named_with_its_line() {
        for (yaml, line) in
            [("name: a\ntools: [Read", 3), ("just words", 2), (&format!("a: {}", "[".repeat(99)), 2)]
        {
            assert_eq!(read(yaml).unwrap_err().line, Some(line), "{yaml}");
        }
        assert!(
            FrontMatter::of("---\nname: a\n", Path::new("/a.md")).unwrap_err().message.contains("never ends")
        );
    }

    #[test]
    fn what_is_written_reads_back() {
        let description = json!("a: b\n--- # \"c\" \\");
        let text = written([("description", description.clone()), ("model", Value::Null)], "Body\n");
        let front = FrontMatter::of(&text, Path::new("/a.md")).unwrap();
        assert_eq!(Value::from(front.fields), json!({ "description": description }));
        assert_eq!((text.matches("---").count(), &text[front.body_start..]), (2, "Body\n"));
    }
}
