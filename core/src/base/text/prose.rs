//! The parts of a markdown text that checks tell apart: code, sentences, words and imports.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

/// Ranges of a text that do not overlap, in order.
pub struct Places(Vec<Range<usize>>);

impl Places {
    fn of(text: &str, wanted: impl Fn(&Event) -> bool) -> Self {
        let events = Parser::new(text).into_offset_iter();
        Self(events.filter(|(event, _)| wanted(event)).map(|(_, place)| place).collect())
    }

    pub fn covers(&self, offset: usize) -> bool {
        self.0
            .get(self.0.partition_point(|place| place.end <= offset))
            .is_some_and(|place| place.contains(&offset))
    }
}

pub fn code_blocks(text: &str) -> Places {
    Places::of(text, |event| matches!(event, Event::Start(Tag::CodeBlock(_))))
}

/// Each `@path` outside code and comments, as Claude Code and Gemini CLI write an import. The place includes the `@`.
pub fn imports(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let inert = Places::of(text, |event| {
        matches!(
            event,
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) | Event::Code(_) | Event::InlineHtml(_)
        )
    });
    let starts = text.match_indices('@').map(|(start, _)| start);
    let opens_word = |start: &usize| text[..*start].chars().next_back().is_none_or(char::is_whitespace);
    starts.filter(opens_word).filter(move |start| !inert.covers(*start)).filter_map(|start| {
        let path = text[start + 1..].split(char::is_whitespace).next().filter(|path| !path.is_empty())?;
        Some((start..start + 1 + path.len(), path))
    })
}

#[derive(Debug)]
pub struct ProseWord {
    pub place: Range<usize>,
    pub lowercase: String,
}

/// Splits a part of the text into runs of letters and digits.
pub fn words(text: &str, within: Range<usize>) -> Vec<ProseWord> {
    let mut start = within.start;
    let word = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let place = start..start + word.len();
        start += piece.len();
        (!word.is_empty()).then(|| ProseWord { place, lowercase: word.to_lowercase() })
    };
    text[within].split_inclusive(|c: char| !c.is_alphanumeric()).filter_map(word).collect()
}

/// The running text of each paragraph, heading, list item and table cell.
pub fn passages(text: &str) -> Vec<Range<usize>> {
    let mut passages = Vec::<Range<usize>>::new();
    let mut is_open = false;
    let blocks = code_blocks(text);
    for (event, place) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match (event, passages.last_mut()) {
            (Event::Text(_) | Event::Code(_), Some(open)) if is_open => open.end = open.end.max(place.end),
            (Event::Text(_) | Event::Code(_), _) if !blocks.covers(place.start) => {
                passages.push(place);
                is_open = true;
            }
            (Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. }), _) => {}
            (Event::Start(_), _) => is_open = false,
            _ => {}
        }
    }
    passages
}

/// The sentences of one passage.
pub fn sentences(text: &str, passage: Range<usize>) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut start = passage.start;
    for (offset, _) in text[passage.clone()].match_indices(['.', '!', '?', ';']) {
        let end = passage.start + offset + 1;
        if end < passage.end && text[end..].starts_with(char::is_whitespace) {
            sentences.push(start..end);
            start = end;
        }
    }
    sentences.push(start..passage.end);
    sentences
}
