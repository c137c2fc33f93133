//! Finding and replacing one field in a markdown file that the user also edits by hand.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde_json::{Map, Value};

/// Where a field lives. Labels and headings match in any letter case.
#[derive(Debug, Clone, Copy)]
pub enum Place {
    /// `- Label: value`, with or without the bullet and bold.
    Item(&'static str),
    /// All the text under a heading.
    Prose(&'static str),
    /// The first table under a heading, as a list of objects; each column has a key and a title.
    Table(&'static str, Columns),
}

type Columns = &'static [(&'static str, &'static str)];

impl Place {
    /// The value as it will read back, or what was wanted instead.
    pub fn accept(self, value: &Value) -> Result<Value, String> {
        let is_line = |text: &str| !text.contains(char::is_control);
        let is_text =
            |text: &str| !text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t'));
        match (self, value) {
            (_, Value::Null) => Ok(Value::Null),
            (_, Value::String(text)) if text.trim().is_empty() => Ok(Value::Null),
            (Self::Item(_), Value::String(text)) if is_line(text.trim()) => Ok(text.trim().into()),
            (Self::Item(_), _) => Err("one line of text".to_owned()),
            (Self::Prose(_), Value::String(text)) if is_text(text) => {
                Ok(text.trim().replace("\r\n", "\n").replace('\r', "\n").into())
            }
            (Self::Prose(_), _) => Err("text without control characters".to_owned()),
            (Self::Table(_, columns), _) => {
                let parsed = value.as_str().and_then(|json| serde_json::from_str(json).ok());
                accept_rows(parsed.as_ref().unwrap_or(value), columns, is_line).ok_or_else(|| {
                    let keys: Vec<_> = columns.iter().map(|(key, _)| format!("\"{key}\": \"…\"")).collect();
                    format!("a list like [{{{}}}]", keys.join(", "))
                })
            }
        }
    }

    pub fn read(self, text: &str) -> Value {
        let outline = Outline::of(text);
        let value = match self {
            Self::Item(label) => outline.item(label).map(|place| text[place].trim().to_owned()),
            Self::Prose(heading) => {
                outline.section(heading).map(|place| unescape_headings(text[place].trim()))
            }
            Self::Table(heading, columns) => {
                let rows = outline.table(heading).map(|place| read_rows(&text[place], columns));
                return rows.filter(|rows| !rows.is_empty()).map_or(Value::Null, Value::Array);
            }
        };
        value.filter(|value| !value.is_empty()).map_or(Value::Null, Value::String)
    }

    /// `value` comes from [`Place::accept`]. A field that the file lacks is added.
    pub fn write(self, text: &str, value: &Value) -> String {
        let outline = Outline::of(text);
        let given = value.as_str().unwrap_or_default();
        let splice =
            |place: Range<usize>, new: &str| format!("{}{new}{}", &text[..place.start], &text[place.end..]);
        let fill_section = |heading: &str, body: &str| {
            let body = if body.is_empty() { String::new() } else { format!("\n{body}\n") };
            match outline.section(heading) {
                Some(place) if place.end == text.len() => splice(place, &body),
                Some(place) => splice(place, &(body + "\n")),
                None => format!("{text}{}## {heading}\n{body}", gap_after(text)),
            }
        };
        match self {
            Self::Item(label) => match outline.item(label) {
                Some(place) => splice(place, format!(" {given}").trim_end()),
                None => {
                    let (before, after) = text.split_at(outline.end_of_preamble());
                    let before = before.trim_end_matches('\n');
                    let joins_list = before.lines().last().is_some_and(|line| line.starts_with("- "));
                    let gap = if before.is_empty() {
                        ""
                    } else if joins_list {
                        "\n"
                    } else {
                        "\n\n"
                    };
                    format!(
                        "{before}{gap}- {label}: {given}\n{}{after}",
                        if after.is_empty() { "" } else { "\n" }
                    )
                }
            },
            Self::Prose(heading) => fill_section(heading, &escape_headings(given)),
            Self::Table(heading, columns) => match outline.table(heading) {
                Some(place) => splice(place, &write_rows(value, columns)),
                None => {
                    let prose = outline.section(heading).map_or("", |place| text[place].trim());
                    fill_section(heading, format!("{prose}\n\n{}", write_rows(value, columns)).trim())
                }
            },
        }
    }
}

fn gap_after(text: &str) -> &'static str {
    if text.is_empty() || text.ends_with("\n\n") { "" } else { "\n" }
}

/// Drops the trailing spaces and doubled blank lines that blank template fields leave.
pub fn tidy(text: &str) -> String {
    let mut lines: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Whether a heading could still be added at the end of `after`, if it could at the end of `before`.
pub fn keeps_outline(before: &str, after: &str) -> bool {
    let is_closed = |text: &str| {
        Outline::of(&format!("{text}\n# end\n"))
            .headings
            .last()
            .is_some_and(|last| last.place.start > text.len())
    };
    is_closed(after) || !is_closed(before)
}

struct Heading<'a> {
    level: HeadingLevel,
    title: &'a str,
    place: Range<usize>,
}

/// The parts of a document that fields live in. Code blocks and comments hold none.
struct Outline<'a> {
    text: &'a str,
    headings: Vec<Heading<'a>>,
    tables: Vec<Range<usize>>,
    literal: Vec<Range<usize>>,
}

impl<'a> Outline<'a> {
    fn of(text: &'a str) -> Self {
        let mut outline = Self { text, headings: Vec::new(), tables: Vec::new(), literal: Vec::new() };
        for (event, place) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            let starts_line = text[..place.start].trim_end_matches(' ').ends_with('\n') || place.start == 0;
            match event {
                Event::Start(Tag::Heading { level, .. })
                    if starts_line && text[place.clone()].starts_with('#') =>
                {
                    let title =
                        text[place.clone()].trim_matches(|c: char| c.is_whitespace() || "#*:".contains(c));
                    outline.headings.push(Heading { level, title, place });
                }
                Event::Start(Tag::Table(_)) => outline.tables.push(place),
                Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => outline.literal.push(place),
                _ => {}
            }
        }
        outline
    }

    /// From the end of the heading to the next one of its rank or higher.
    fn section(&self, title: &str) -> Option<Range<usize>> {
        let index = self.headings.iter().position(|heading| heading.title.eq_ignore_ascii_case(title))?;
        let heading = &self.headings[index];
        let next = self.headings[index + 1..].iter().find(|next| next.level <= heading.level);
        Some(heading.place.end..next.map_or(self.text.len(), |next| next.place.start))
    }

    fn table(&self, title: &str) -> Option<Range<usize>> {
        let section = self.section(title)?;
        self.tables.iter().find(|table| section.contains(&table.start)).cloned()
    }

    /// Where the text under the title ends.
    fn end_of_preamble(&self) -> usize {
        let is_title = |index: usize, heading: &Heading| index == 0 && heading.level == HeadingLevel::H1;
        let first_section =
            self.headings.iter().enumerate().find(|(index, heading)| !is_title(*index, heading));
        first_section.map_or(self.text.len(), |(_, heading)| heading.place.start)
    }

    /// The rest of the first line that starts with the label, short of a comment at its end.
    fn item(&self, label: &str) -> Option<Range<usize>> {
        let mut end = 0;
        self.text.split_inclusive('\n').find_map(|line| {
            let start = end;
            end += line.len();
            let line = line.trim_end_matches('\n');
            let bare = line.trim_start_matches(['-', '*', '+', '_', ' ']);
            let rest = bare
                .get(..label.len())
                .filter(|found| found.eq_ignore_ascii_case(label))
                .map(|_| &bare[label.len()..])?;
            let is_bold = line[..line.len() - bare.len()].ends_with(['*', '_']);
            let separators: &[&str] = if is_bold { &[":**", "**:", ":__", "__:"] } else { &[":"] };
            let value = separators.iter().find_map(|separator| rest.strip_prefix(separator))?;
            let before_comment = value.rsplit_once(" <!--").filter(|_| value.trim_end().ends_with("-->"));
            let length = before_comment.map_or(value.len(), |(value, _)| value.len());
            let from = start + line.len() - value.len();
            (!self.literal.iter().any(|block| block.contains(&from.saturating_sub(1))))
                .then_some(from..from + length)
        })
    }
}

/// A heading inside a value would end the field's section, so it gets a backslash, as does a line that
/// would otherwise lose one when read back.
fn escape_headings(value: &str) -> String {
    map_heading_lines(value, |indent, rest| format!("{indent}\\{rest}"))
}

fn unescape_headings(value: &str) -> String {
    map_heading_lines(value, |indent, rest| format!("{indent}{}", rest.strip_prefix('\\').unwrap_or(rest)))
}

fn map_heading_lines(value: &str, change: impl Fn(&str, &str) -> String) -> String {
    let literal = Outline::of(value).literal;
    let mut end = 0;
    let lines = value.split_inclusive('\n').map(|line| {
        let (indent, rest) = line.split_at(line.len() - line.trim_start_matches(' ').len());
        let start = end + indent.len();
        end += line.len();
        let marks = rest.trim_start_matches('\\');
        let title = marks.strip_prefix("##").or(marks.strip_prefix('#'));
        let is_heading =
            title.is_some_and(|title| title.is_empty() || title.starts_with(char::is_whitespace));
        if is_heading && !literal.iter().any(|block| block.contains(&start)) {
            change(indent, rest)
        } else {
            line.to_owned()
        }
    });
    lines.collect()
}

fn accept_rows(value: &Value, columns: Columns, is_line: impl Fn(&str) -> bool) -> Option<Value> {
    let accept_row = |row: &Value| {
        let row = row
            .as_object()
            .filter(|row| row.keys().all(|key| columns.iter().any(|(known, _)| known == key)))?;
        let cell = |key: &str| row.get(key).map_or(Some(""), Value::as_str).filter(|cell| is_line(cell));
        let cells = columns.iter().map(|(key, _)| Some(((*key).to_owned(), cell(key)?.trim().into())));
        cells.collect::<Option<Map<_, _>>>().map(Value::Object)
    };
    let rows: Vec<_> = value.as_array()?.iter().map(accept_row).collect::<Option<_>>()?;
    Some(if rows.is_empty() { Value::Null } else { Value::Array(rows) })
}

fn read_rows(table: &str, columns: Columns) -> Vec<Value> {
    let (mut rows, mut cells) = (Vec::new(), Vec::new());
    for (event, place) in Parser::new_ext(table, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::TableRow) => cells.clear(),
            Event::Start(Tag::TableCell) => cells.push(table[place].trim().replace("\\|", "|")),
            Event::End(TagEnd::TableRow) => {
                let mut cells = cells.drain(..);
                rows.push(columns.iter().map(|(key, _)| (*key, cells.next().unwrap_or_default())).collect());
            }
            _ => {}
        }
    }
    rows
}

fn write_rows(rows: &Value, columns: Columns) -> String {
    let Some(rows) = rows.as_array() else { return String::new() };
    let line = |cell: &dyn Fn(&str, &str) -> String| {
        let cells: Vec<_> = columns.iter().map(|(key, title)| cell(key, title)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let body =
        rows.iter().map(|row| line(&|key, _| row[key].as_str().unwrap_or_default().replace('|', "\\|")));
    line(&|_, title| title.to_owned()) + &line(&|_, _| "---".to_owned()) + &body.collect::<String>()
}
