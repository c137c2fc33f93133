//! The managed block in a Markdown file.
//!
//! Both markers carry a digest of what is between them, so no text in the block can end it.

use std::ops::Range;
use std::path::Path;

use crate::base::digest::Digest;
use crate::base::text;
use crate::{Code, Error, Result};

const BEGIN: &str = "<!-- mosaic:begin";
const END: &str = "<!-- mosaic:end";

pub(crate) struct Block<'a> {
    pub content: &'a str,
    /// The range of the whole block, including both markers.
    pub span: Range<usize>,
    tag: &'a str,
}

impl Block<'_> {
    pub(crate) fn was_edited(&self) -> bool {
        self.tag != tag(self.content)
    }
}

/// What follows a marker's name on its line.
fn tag(content: &str) -> String {
    format!(" {:.12} -->", Digest::of(content))
}

pub(crate) fn find<'a>(text: &'a str, path: &Path) -> Result<Option<Block<'a>>> {
    let damaged = |offset, cause: &str| {
        Error::new(Code::BlockDamaged, cause)
            .at(path)
            .line(text::line_at(text, offset))
            .hint("delete that marker and Mosaic's text beside it, keeping what is yours, then try again")
    };
    let mut found = None;
    let mut open = None::<(Range<usize>, &str)>;
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        match (&open, line.trim()) {
            (Some((begin, tag)), line) if line.strip_prefix(END) == Some(tag) => {
                found = Some(Block { content: &text[begin.end..start], span: begin.start..end, tag });
                open = None;
            }
            (Some(_), _) => {}
            (None, line) if line.starts_with(END) => {
                return Err(damaged(start, "Mosaic's block ends here, but has no begin marker"));
            }
            (None, line) if line.starts_with(BEGIN) && found.is_some() => {
                return Err(damaged(start, "a second Mosaic block begins here"));
            }
            (None, line) => open = line.strip_prefix(BEGIN).map(|tag| (start..end, tag)),
        }
        start = end;
    }
    match open {
        Some((begin, _)) => Err(damaged(begin.start, "Mosaic's block begins here, but has no end marker")),
        None => Ok(found),
    }
}

/// Replaces the block, or adds one at the top, where text appended to the file cannot land in it.
pub(crate) fn put(text: &str, content: &str, path: &Path) -> Result<String> {
    let tag = tag(content);
    let span = find(text, path)?.map_or(0..0, |block| block.span);
    Ok(format!("{}{BEGIN}{tag}\n{content}{END}{tag}\n{}", &text[..span.start], &text[span.end..]))
}

pub(crate) fn remove(text: &str, path: &Path) -> Result<String> {
    let span = find(text, path)?.map_or(0..0, |block| block.span);
    Ok([&text[..span.start], &text[span.end..]].concat())
}
