//! A source line that is safe to show: it is short, its secrets are masked and its hidden characters are
//! spelled out.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{secrets, unicode};

/// The most characters that are kept of each of the three parts.
const KEPT: usize = 60;

/// A line of text, split into the part that a finding is about and the parts around it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
}

impl Excerpt {
    pub(super) fn of(line: &str, place: Range<usize>) -> Self {
        // Masking keeps every offset.
        let masked = secrets::mask(line);
        let before = &masked[..place.start];
        let before = match before.char_indices().nth_back(KEPT) {
            Some((cut, _)) => format!("…{}", unicode::reveal(&before[cut..])),
            None => unicode::reveal(before),
        };
        Self { before, marked: clipped(&masked[place.clone()]), after: clipped(&masked[place.end..]) }
    }
}

fn clipped(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        if shown.chars().count() >= KEPT {
            return shown + "…";
        }
        shown += &unicode::reveal(character.encode_utf8(&mut [0; 4]));
    }
    shown
}
