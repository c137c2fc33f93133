//! Writing another harness's command in Claude Code's format, so that nothing in it gains or loses a meaning.

use crate::home::catalog::template::{self, Segment};

/// Why something cannot be had in the home's format.
pub(crate) type Untranslatable = String;

/// Reads the placeholder at the start of a text, if there is one, with its length.
pub(crate) type PlaceholderReader =
    for<'a> fn(&'a str) -> Option<Result<(Segment<'a>, usize), Untranslatable>>;

pub(crate) fn translate(body: &str, placeholder_at: PlaceholderReader) -> Result<String, Untranslatable> {
    let mut meant = Vec::new();
    let mut text_start = 0;
    for (at, _) in body.match_indices(['$', '!', '{', '@']) {
        if let Some(found) = (at >= text_start).then(|| placeholder_at(&body[at..])).flatten() {
            let (segment, length) = found?;
            meant.extend([Segment::Text(&body[text_start..at]), segment]);
            text_start = at + length;
        }
    }
    meant.push(Segment::Text(&body[text_start..]));

    // Only the long form of an argument may have a letter or a digit after it.
    let spellings: [fn(u8) -> String; 2] =
        [|index| format!("${index}"), |index| format!("$ARGUMENTS[{index}]")];
    let mut bodies =
        spellings.into_iter().map(|argument| meant.iter().map(|segment| spell(segment, argument)).collect());
    let means_the_same = |body: &String| canonical(&template::segments(body)) == canonical(&meant);
    bodies
        .find(means_the_same)
        .ok_or_else(|| "some of its text would mean something else in the copy".to_owned())
}

/// Reads `$ARGUMENTS`, and `$1` for the first argument. A price is no argument.
pub(crate) fn counted_from_one(text: &str) -> Option<(Segment<'_>, usize)> {
    match text.as_bytes() {
        _ if text.starts_with("$ARGUMENTS") => Some((Segment::Arguments, "$ARGUMENTS".len())),
        [b'$', _, b'0'..=b'9', ..] | [b'$', _, b'.' | b',', b'0'..=b'9', ..] => None,
        [b'$', digit @ b'1'..=b'9', ..] => Some((Segment::Argument(digit - b'1'), 2)),
        _ => None,
    }
}

fn spell(segment: &Segment, argument: fn(u8) -> String) -> String {
    match *segment {
        Segment::Arguments => "$ARGUMENTS".to_owned(),
        Segment::Argument(index) => argument(index),
        Segment::Shell(command) => format!("!`{command}`"),
        Segment::Text(text) => {
            let escaped = |segment| match segment {
                Segment::Text(text) => text.to_owned(),
                placeholder => format!("\\{}", spell(&placeholder, |index| format!("${index}"))),
            };
            template::segments(text).into_iter().map(escaped).collect()
        }
    }
}

/// Gives the same for two lists of segments that differ only in where their text is divided.
fn canonical(segments: &[Segment]) -> String {
    let part = |segment: &Segment| match segment {
        Segment::Text(text) => (*text).to_owned(),
        placeholder => format!("\0{placeholder:?}\0"),
    };
    segments.iter().map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_renumbered_and_text_stays_text() {
        let translated = |body| translate(body, |text| counted_from_one(text).map(Ok));
        assert_eq!(
            translated("$1 to $2: $ARGUMENTS for $5.00, not $0").unwrap(),
            "$0 to $1: $ARGUMENTS for $5.00, not \\$0"
        );
        assert_eq!(translated("the $1st").unwrap(), "the $ARGUMENTS[0]st");
        assert!(translated("Shout !`date` here").is_err());
    }
}
