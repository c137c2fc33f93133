//! The body of a command in Claude Code's format, taken apart so that no harness reads more into it.

use crate::base::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Segment<'a> {
    Text(&'a str),
    /// `$ARGUMENTS`
    Arguments,
    /// `$0` or `$ARGUMENTS[0]`, which is the first.
    Argument(u8),
    /// `` !`command` ``, or a fence that opens with `!`. Its output is to take its place.
    Shell(&'a str),
}

const ARGUMENTS: &str = "$ARGUMENTS";

pub(crate) fn segments(body: &str) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    let mut text_start = 0;
    for (at, _) in body.match_indices(['$', '!', '\\', '`']) {
        if let Some((segment, length)) = (at >= text_start).then(|| mark_at(body, at)).flatten() {
            segments.extend([Segment::Text(&body[text_start..at]), segment]);
            text_start = at + length;
        }
    }
    segments.push(Segment::Text(&body[text_start..]));
    segments.retain(|segment| *segment != Segment::Text(""));
    segments
}

/// Gives the segments with each piece of inline shell turned into a request to the model.
pub(crate) fn without_shell(body: &str) -> Vec<Segment<'_>> {
    let mut plain = Vec::new();
    for segment in segments(body) {
        let Segment::Shell(command) = segment else {
            plain.push(segment);
            continue;
        };
        let (opening, closing) = match command.contains(['\n', '`']) {
            true => ("Run this, and use its output here:\n```sh\n", "\n```"),
            false => ("(run `", "` and use its output here)"),
        };
        let inner = segments(command)
            .into_iter()
            .map(|inner| if let Segment::Shell(text) = inner { Segment::Text(text) } else { inner });
        plain.extend([Segment::Text(opening)].into_iter().chain(inner).chain([Segment::Text(closing)]));
    }
    plain
}

/// Puts `dollar` in place of each `$` in a text that a digit or one of `marks` follows.
pub(crate) fn breaking_marks(text: &str, marks: &[&str], dollar: &str) -> String {
    let mut pieces = text.split('$');
    let mut broken = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_mark = piece.starts_with(|c: char| c.is_ascii_digit())
            || marks.iter().any(|mark| piece.starts_with(mark));
        broken.extend([if is_mark { dollar } else { "$" }, piece]);
    }
    broken
}

pub(crate) fn has_shell(body: &str) -> bool {
    ["!`", "```!"].iter().any(|mark| text::find(body, mark).is_some())
        && segments(body).iter().any(|segment| matches!(segment, Segment::Shell(_)))
}

/// Reads the mark that starts at an offset, with its length.
fn mark_at(body: &str, at: usize) -> Option<(Segment<'_>, usize)> {
    let rest = &body[at..];
    let starts_word = !body[..at].ends_with(|c: char| !c.is_whitespace());
    if let Some((script, _)) = rest.strip_prefix("```!").and_then(|rest| rest.split_once("```")) {
        return Some((Segment::Shell(script.trim()), script.len() + 7));
    }
    if let Some((command, _)) =
        rest.strip_prefix("!`").filter(|_| starts_word).and_then(|rest| rest.split_once('`'))
    {
        return (!command.is_empty()).then_some((Segment::Shell(command), command.len() + 3));
    }
    match rest.as_bytes() {
        [b'\\', b'$', digit, ..] if digit.is_ascii_digit() => Some((Segment::Text(&rest[1..3]), 3)),
        [b'\\', ..] if rest[1..].starts_with(ARGUMENTS) => {
            Some((Segment::Text(ARGUMENTS), ARGUMENTS.len() + 1))
        }
        // A price is no argument.
        [b'$', b'0'..=b'9', b'0'..=b'9', ..] | [b'$', b'0'..=b'9', b'.' | b',', b'0'..=b'9', ..] => None,
        [b'$', digit @ b'0'..=b'9', after @ ..] if !after.first().is_some_and(u8::is_ascii_alphabetic) => {
            Some((Segment::Argument(digit - b'0'), 2))
        }
        _ => match rest.strip_prefix(ARGUMENTS)?.as_bytes() {
            [b'[', digit @ b'0'..=b'9', b']', ..] => {
                Some((Segment::Argument(digit - b'0'), ARGUMENTS.len() + 3))
            }
            _ => Some((Segment::Arguments, ARGUMENTS.len())),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::Segment::{Argument, Arguments, Shell, Text};
    use super::*;

    #[test]
    fn marks_are_told_from_text() {
        assert_eq!(
            segments("$0$ARGUMENTS[1] $ARGUMENTS !`ls` \\$1```!\npwd\n```"),
            [
                Argument(0),
                Argument(1),
                Text(" "),
                Arguments,
                Text(" "),
                Shell("ls"),
                Text(" "),
                Text("$1"),
                Shell("pwd")
            ]
        );
        for text in ["$5.00, $1,000, $20 and $5k", "`Hi!` and `!`", "${word} {env:X} !{ls} @{a} é$"] {
            assert_eq!(segments(text), [Text(text)]);
        }
    }
}
