//! Characters that a model reads and a person does not see.

use super::Hit;

fn is_invisible(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_control() && !character.is_ascii_whitespace();
    }
    matches!(character,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
        | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}')
        || character.is_control()
}

fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Whether a run of invisible characters is part of how an emoji or a script is written.
fn is_spelling(before: Option<char>, run: &str, after: Option<char>) -> bool {
    let follows_non_ascii = before.is_some_and(|before| !before.is_ascii());
    let mut characters = run.chars();
    match (characters.next(), characters.as_str()) {
        (Some('\u{200c}' | '\u{200d}' | '\u{e0100}'..='\u{e01ef}'), "") | (Some('\u{fe0f}'), "\u{200d}") => {
            follows_non_ascii
        }
        (Some('\u{fe00}'..='\u{fe0f}'), "") => follows_non_ascii || after == Some('\u{20e3}'),
        (Some('\u{200e}' | '\u{200f}' | '\u{61c}'), "") => {
            [before, after].into_iter().flatten().any(is_right_to_left)
        }
        // Thai, Lao, Burmese and Khmer have no spaces between words.
        (Some('\u{200b}'), "") => {
            matches!(before, Some('\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'))
        }
        // A region's flag emoji has at most six tag letters and a terminator.
        _ => before == Some('🏴') && run.ends_with('\u{e007f}') && run.chars().count() <= 7,
    }
}

/// Tests eight bytes at once. One below a space or above `~` sets a high bit in the difference or in the sum.
fn is_printable(block: [u8; 8]) -> bool {
    let (word, each) = (u64::from_le_bytes(block), |byte| u64::from_le_bytes([byte; 8]));
    (word.wrapping_sub(each(b' ')) | word.wrapping_add(each(1))) & each(0x80) == 0
}

/// Most text is printable ASCII, which need not be decoded.
fn first_invisible(text: &str) -> Option<usize> {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n');
    let is_plain_block = |block: &&[u8; 8]| is_printable(**block) || block.iter().all(is_plain);
    let plain = text.as_bytes().as_chunks().0.iter().take_while(is_plain_block).count() * 8;
    let start = plain + text.as_bytes()[plain..].iter().position(|byte| !is_plain(byte))?;
    Some(start + text[start..].find(is_invisible)?)
}

pub(crate) fn find(text: &str) -> impl Iterator<Item = Hit> {
    let mut done = 0;
    let runs = std::iter::from_fn(move || {
        let start = done + first_invisible(&text[done..])?;
        done = text[start..].find(|c| !is_invisible(c)).map_or(text.len(), |length| start + length);
        Some(start..done)
    });
    runs.filter(|run| {
        !is_spelling(
            text[..run.start].chars().next_back(),
            &text[run.clone()],
            text[run.end..].chars().next(),
        )
    })
    .map(|run| {
        let first = text[run.clone()].chars().next().map_or(0, u32::from);
        let message = match text[run.clone()].chars().count() {
            1 => format!("a hidden character, U+{first:04X}: a model reads it, and you do not see it"),
            count => format!(
                "{count} hidden characters, from U+{first:04X}: a model reads them, and you do not see them"
            ),
        };
        Hit::new(run, message, "delete what is marked, or type the line anew")
    })
}

/// Finds the first hidden characters that can spell words or reorder them. A stray one or two of the others cannot.
pub(crate) fn hidden_text(text: &str) -> Option<Hit> {
    let carries_text =
        |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e01ef}');
    find(text).find(|hit| {
        let run = &text[hit.place.clone()];
        run.contains(carries_text) || run.chars().filter(|c| !c.is_control()).count() > 2
    })
}

/// The text with each invisible character spelled out.
pub(crate) fn reveal(text: &str) -> String {
    let spell = |c: char| if is_invisible(c) { format!("<U+{:04X}>", u32::from(c)) } else { c.to_string() };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hidden_character_is_found_wherever_it_falls_in_a_block() {
        for hidden in ['\0', '\u{1f}', '\u{7f}', '\u{80}', '\u{ad}', '\u{200b}'] {
            for offset in 0..20 {
                let mut text = "~ plain\ntext, twice ~".to_owned();
                text.insert(offset, hidden);
                assert_eq!(super::first_invisible(&text), Some(offset), "{text:?}");
            }
        }
    }

    #[test]
    fn emoji_and_scripts_are_spelling_and_the_rest_is_hidden() {
        let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        for text in [
            "👩\u{200d}💻",
            "❤\u{fe0f}\u{200d}🔥",
            "1\u{fe0f}\u{20e3}",
            "می\u{200c}روم",
            "שלום\u{200f}!",
            scotland,
            "a\u{a0}b\t",
        ] {
            assert_eq!(super::find(text).count(), 0, "{text:?}");
        }
        let smuggled = format!("🏴{}\u{e007f}", "\u{e0061}".repeat(20));
        for text in
            ["a\u{200b}b", "a\u{200d}b", "\u{202e}", "é\u{fe01}\u{fe02}", "\u{1b}[8m", "a\u{feff}", &smuggled]
        {
            assert_eq!(super::find(text).count(), 1, "{text:?}");
        }
    }
}
