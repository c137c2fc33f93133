//! Finding and replacing one field in a markdown file that the user also edits by hand.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};
use serde_json::Value;

use super::table::{self, Columns, Table};

/// Where a field lives. Labels and headings match in any letter case.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Place {
    /// `- Label: value`, with or without the bullet and bold.
    Item(&'static str),
    /// The item `Name`, or the sentence `You are **NAME**` with which the earlier installer opened a persona.
    PersonaName,
    /// The text from a heading to the next of any rank, apart from comments.
    Prose(&'static str),
    /// The first table under a heading, as a list of objects; each column has a key and a title.
    Table(&'static str, Columns),
}

impl Place {
    /// Returns the value as it will read back. The error describes what kind of value the field takes.
    pub(crate) fn accept(self, value: &Value) -> Result<Value, String> {
        let is_line = |text: &str| !text.contains(char::is_control);
        let is_text =
            |text: &str| !text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t'));
        match (self, value) {
            (_, Value::Null) => Ok(Value::Null),
            (_, Value::String(text)) if text.trim().is_empty() => Ok(Value::Null),
            (Self::Item(_) | Self::PersonaName, Value::String(text)) if is_line(text.trim()) => {
                Ok(text.trim().into())
            }
            (Self::Item(_) | Self::PersonaName, _) => Err("one line of text".to_owned()),
            (Self::Prose(_), Value::String(text)) if is_text(text) => {
                Ok(text.trim().replace("\r\n", "\n").replace('\r', "\n").into())
            }
            (Self::Prose(_), _) => Err("text without control characters".to_owned()),
            (Self::Table(_, columns), _) => {
                let parsed = value.as_str().and_then(|json| serde_json::from_str(json).ok());
                table::accept(parsed.as_ref().unwrap_or(value), columns).ok_or_else(|| {
                    let keys: Vec<_> = columns.iter().map(|(key, _)| format!("\"{key}\": \"…\"")).collect();
                    format!("a list like [{{{}}}]", keys.join(", "))
                })
            }
        }
    }

    pub(crate) fn read(self, text: &str) -> Value {
        let outline = Outline::of(text);
        let value = match self {
            Self::Item(label) => outline
                .item(label)
                .map(|place| text[place].trim().lines().map(str::trim).collect::<Vec<_>>().join(" ")),
            Self::PersonaName => match NAME_ITEM.read(text) {
                Value::Null => outline.introduced_name().map(|place| text[place].to_owned()),
                name => return name,
            },
            Self::Prose(heading) => {
                outline.section(heading).map(|place| unescape_markup(&outline.prose_and_comments(place).0))
            }
            Self::Table(heading, columns) => {
                let rows = outline.table(heading).map(|place| Table::parse(&text[place], columns).read());
                return rows.filter(|rows| !rows.is_empty()).map_or(Value::Null, Value::Array);
            }
        };
        value.filter(|value| !value.is_empty()).map_or(Value::Null, Value::String)
    }

    /// Writes a value from [`Place::accept`] into the text. A field that the file lacks is added.
    pub(crate) fn write(self, text: &str, value: &Value) -> String {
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
            Self::PersonaName => match outline.introduced_name() {
                None => NAME_ITEM.write(text, value),
                Some(place) => {
                    let name = if given.is_empty() { "the agent".to_owned() } else { format!("**{given}**") };
                    let text = splice(place.start - BOLD.len()..place.end + BOLD.len(), &name);
                    if outline.item("Name").is_some() { NAME_ITEM.write(&text, value) } else { text }
                }
            },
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
            Self::Prose(heading) => {
                let comments = outline.section(heading).map(|place| outline.prose_and_comments(place).1);
                fill_section(
                    heading,
                    format!("{}\n\n{}", comments.unwrap_or_default(), escape_markup(given)).trim(),
                )
            }
            Self::Table(heading, columns) => match outline.table(heading) {
                Some(place) => splice(place.clone(), &Table::parse(&text[place], columns).write(value)),
                None => {
                    let prose = outline.section(heading).map_or("", |place| text[place].trim());
                    let table = Table::parse("", columns).write(value);
                    fill_section(heading, format!("{prose}\n\n{table}").trim())
                }
            },
        }
    }
}

const NAME_ITEM: Place = Place::Item("Name");
const BOLD: &str = "**";

/// The offsets of a section that ends its file.
pub(crate) struct LastSection {
    pub start: usize,
    /// Where its first paragraph or list ends, not counting comments.
    pub first_block_end: usize,
}

impl Place {
    pub(crate) fn as_last_section(self, text: &str) -> Option<LastSection> {
        let Self::Prose(heading) = self else { return None };
        let start = Outline::of(text).section(heading).filter(|place| place.end == text.len())?.start;
        let mut events = Parser::new(&text[start..]).into_offset_iter();
        let first_block =
            events.find(|(event, _)| matches!(event, Event::Start(tag) if *tag != Tag::HtmlBlock));
        Some(LastSection {
            start,
            first_block_end: first_block.map_or(text.len(), |(_, place)| start + place.end),
        })
    }
}

fn gap_after(text: &str) -> &'static str {
    if text.is_empty() || text.ends_with("\n\n") { "" } else { "\n" }
}

/// Drops the trailing spaces and doubled blank lines that blank template fields leave.
pub(crate) fn tidy(text: &str) -> String {
    let mut lines: Vec<_> = text.trim_end().lines().map(str::trim_end).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Whether a heading could still be added at the end of `after`, if it could at the end of `before`.
pub(crate) fn keeps_outline(before: &str, after: &str) -> bool {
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

/// The parts of a document that fields live in. Front matter, code blocks and comments hold none.
struct Outline<'a> {
    text: &'a str,
    headings: Vec<Heading<'a>>,
    tables: Vec<Range<usize>>,
    /// Front matter and code blocks.
    code: Vec<Range<usize>>,
    html: Vec<Range<usize>>,
}

impl<'a> Outline<'a> {
    fn of(text: &'a str) -> Self {
        let front_matter = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
        let start = front_matter.map_or(0, |(_, body)| text.len() - body.len());
        let code = std::iter::once(0..start).collect();
        let mut outline = Self { text, headings: Vec::new(), tables: Vec::new(), code, html: Vec::new() };
        for (event, place) in Parser::new_ext(&text[start..], Options::ENABLE_TABLES).into_offset_iter() {
            let place = start + place.start..start + place.end;
            let starts_line = text[..place.start].trim_end_matches(' ').ends_with('\n') || place.start == 0;
            match event {
                Event::Start(Tag::Heading { level, .. }) if starts_line => {
                    let line = text[place.clone()].lines().next().unwrap_or_default();
                    let title = line.trim_matches(|c: char| c.is_whitespace() || "#*:".contains(c));
                    outline.headings.push(Heading { level, title, place });
                }
                Event::Start(Tag::Table(_)) => outline.tables.push(place),
                Event::Start(Tag::CodeBlock(_)) => outline.code.push(place),
                Event::Start(Tag::HtmlBlock) => outline.html.push(place),
                _ => {}
            }
        }
        outline
    }

    /// A section's text without the comments that stand on lines of their own, and those comments.
    fn prose_and_comments(&self, section: Range<usize>) -> (String, String) {
        let mut prose = Vec::new();
        let mut comments = Vec::new();
        let mut done = section.start;
        for block in self.html.iter().filter(|block| section.contains(&block.start)) {
            let html = self.text[block.clone()].trim_end();
            if self.text[..block.start].ends_with('\n') && html.starts_with("<!--") && html.ends_with("-->") {
                prose.push(self.text[done..block.start].trim());
                comments.push(html);
                done = block.end;
            }
        }
        prose.push(self.text[done..section.end].trim());
        prose.retain(|part| !part.is_empty());
        (prose.join("\n\n"), comments.join("\n"))
    }

    /// The range from the end of a heading to the next heading, so that a user's subsection is in no field.
    fn section(&self, title: &str) -> Option<Range<usize>> {
        let index = self.headings.iter().position(|heading| heading.title.eq_ignore_ascii_case(title))?;
        let end = self.headings.get(index + 1).map_or(self.text.len(), |next| next.place.start);
        Some(self.headings[index].place.end..end)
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

    /// Finds the value after a label: the rest of the first line that starts with it, and the lines that it
    /// wraps onto. The value ends before a trailing comment or another field.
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
            let Some(value) = separators.iter().find_map(|separator| rest.strip_prefix(separator)) else {
                // The label and the value may be bold together.
                let inside = rest.strip_prefix(':').filter(|_| is_bold)?;
                let from = start + line.len() - inside.len();
                let length = inside.find(BOLD).or_else(|| inside.find("__"))?;
                return self.can_hold_item(from).then_some(from..from + length);
            };
            let from = start + line.len() - value.len();
            let wrapped = self.text[end..].split_inclusive('\n').take_while(|next| continues(line, next));
            let value = self.text[from..end + wrapped.map(str::len).sum::<usize>()].trim_end_matches('\n');
            let before_comment = value.rsplit_once(" <!--").filter(|_| value.trim_end().ends_with("-->"));
            let value = before_comment.map_or(value, |(value, _)| value);
            let is_labelled = |rest: &str| rest.starts_with("**") && rest.contains(':');
            let next_field =
                value.match_indices(" | ").find(|(at, bar)| is_labelled(&value[at + bar.len()..]));
            let length = next_field.map_or(value.len(), |(at, _)| at);
            self.can_hold_item(from).then_some(from..from + length)
        })
    }

    /// Finds the name in the first line that starts with `You are **NAME**`.
    fn introduced_name(&self) -> Option<Range<usize>> {
        const OPENING: &str = "You are **";
        self.text.match_indices(OPENING).find_map(|(at, _)| {
            let from = at + OPENING.len();
            let starts_line =
                self.text[..at].chars().rev().find(|c| !"-* ".contains(*c)).is_none_or(|c| c == '\n');
            let length = self.text[from..].lines().next().filter(|_| starts_line)?.find(BOLD)?;
            (length > 0 && self.can_hold_item(from)).then_some(from..from + length)
        })
    }

    fn can_hold_item(&self, value_start: usize) -> bool {
        let is_literal = self.code.iter().chain(&self.html).any(|block| block.contains(&(value_start - 1)));
        !is_literal && self.is_about_its_subject(value_start)
    }

    /// Whether an item here describes the file's own subject. Under a heading such as "Team" or "Code", a
    /// name or a style belongs to something else.
    fn is_about_its_subject(&self, offset: usize) -> bool {
        const OWN: &str = "about, agent, am, and, are, basic, basics, communication, contact, details, general, i, \
                           identity, info, information, me, my, persona, personal, preferences, profile, style, the, \
                           user, who, you";
        let is_own = |word: &str| OWN.split(", ").any(|own| own.eq_ignore_ascii_case(word));
        let heading = self.headings.iter().rfind(|heading| heading.place.start < offset);
        offset <= self.end_of_preamble()
            || heading.is_none_or(|heading| heading.title.split_whitespace().all(is_own))
    }
}

/// Whether `next` continues the item on `line`, rather than starting a sentence, list, comment or block.
fn continues(line: &str, next: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    !line.contains("<!--") && indent(next) > indent(line) && next.trim_start().starts_with(char::is_lowercase)
}

/// Puts a backslash before a heading, which would end the field's section, and before a comment, which would
/// not be read back. A line that unescaping would take a backslash from gets one too.
fn escape_markup(value: &str) -> String {
    map_markup_lines(value, |indent, rest| format!("{indent}\\{rest}"))
}

fn unescape_markup(value: &str) -> String {
    map_markup_lines(value, |indent, rest| format!("{indent}{}", rest.strip_prefix('\\').unwrap_or(rest)))
}

fn map_markup_lines(value: &str, change: impl Fn(&str, &str) -> String) -> String {
    // In the file a value follows a blank line, so its start must not be parsed as front matter.
    let value = format!("\n{value}");
    let code = Outline::of(&value).code;
    let mut end = 1;
    let mut follows_text = false;
    let lines = value[1..].split_inclusive('\n').map(|line| {
        let (indent, rest) = line.split_at(line.len() - line.trim_start_matches(' ').len());
        let start = end + indent.len();
        end += line.len();
        let marks = rest.trim_start_matches('\\').trim_end();
        let title = marks.strip_prefix('#').map(|rest| rest.trim_start_matches('#'));
        let is_heading =
            title.is_some_and(|title| title.is_empty() || title.starts_with(char::is_whitespace));
        let is_rule = |mark| !marks.is_empty() && marks.trim_matches(mark).is_empty();
        let is_underline =
            std::mem::replace(&mut follows_text, !rest.trim().is_empty()) && (is_rule('-') || is_rule('='));
        let is_markup = is_heading || is_underline || (indent.is_empty() && marks.starts_with("<!--"));
        if is_markup && !code.iter().any(|block| block.contains(&start)) {
            change(indent, rest)
        } else {
            line.to_owned()
        }
    });
    lines.collect()
}
