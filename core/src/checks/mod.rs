//! What `doctor` and `lint` share: the finding, and the checks that need only a text.

mod code;
mod excerpt;
mod finding;
pub mod gates;
pub mod secrets;
mod unicode;

pub use code::{FindingCode, Severity};
pub use excerpt::Excerpt;
pub use finding::{Finding, Findings, Hit, Text};

use crate::{prose, template};

/// Flags what no text that an agent reads should hold: secrets and hidden characters.
pub fn hazards(text: &Text, findings: &mut Findings) {
    findings.flag(text, FindingCode::Secret, secrets::find(&text.text));
    findings.flag(text, FindingCode::HiddenUnicode, unicode::find(&text.text));
}

/// Flags `{{TOKEN}}` fields in a text that is no template. A fenced block may show one as an example.
pub fn template_fields(text: &Text, counts: impl Fn(&str) -> bool, findings: &mut Findings) {
    let blocks = prose::code_blocks(&text.text);
    // `${{NAME}}` is a CI system's syntax.
    let fields = template::fields(&text.text).filter(|(place, name)| {
        counts(name) && !blocks.covers(place.start) && !text.text[..place.start].ends_with('$')
    });
    let hits = fields.map(|(place, name)| {
        Hit::new(
            place,
            format!("the template field `{name}` was never filled in"),
            "write its value, or remove it",
        )
    });
    findings.flag(text, FindingCode::TemplateField, hits);
}
