//! What a check of a text returns, before it becomes a finding.

use std::ops::Range;

/// A place in a text that a check objects to.
#[derive(Debug)]
pub struct Hit {
    pub place: Range<usize>,
    pub message: String,
    pub fix: String,
}

impl Hit {
    pub fn new(place: Range<usize>, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { place, message: message.into(), fix: fix.into() }
    }
}
