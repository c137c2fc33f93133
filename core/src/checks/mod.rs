//! What `doctor` and `lint` share: the finding, and the checks that need only a text.

mod code;
mod excerpt;
mod finding;
pub mod gates;
mod hit;
pub mod secrets;
mod unicode;

pub use code::{FindingCode, Severity};
pub use excerpt::Excerpt;
pub use finding::{Finding, Findings, Text};
pub use hit::Hit;
pub(crate) use unicode::{hidden_text, reveal};

use crate::base::text::{prose, template};
use crate::home::fields::FIELDS;
use crate::sources::remarks::{Remark, RemarkKind};
use crate::sources::source::Source;

/// Flags what no text that an agent reads should hold: secrets and hidden characters.
pub fn hazards(text: &Text, findings: &mut Findings) {
    findings.flag(text, FindingCode::Secret, secrets::find(&text.text));
    findings.flag(text, FindingCode::HiddenUnicode, unicode::find(&text.text));
}

fn is_mosaics_field(name: &str) -> bool {
    FIELDS.iter().any(|field| field.token == name) || template::PROJECT_FIELDS.contains(&name)
}

/// Whose templates a text may have come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Templates {
    /// The earlier installer and forks have fields of their own.
    Anyones,
    Mosaics,
}

/// Flags `{{TOKEN}}` fields in a text that is not a template. A field in a fenced block is taken as an
/// example, and so is one in backticks unless it is one of Mosaic's own.
pub fn template_fields(text: &Text, templates: Templates, findings: &mut Findings) {
    let blocks = prose::code_blocks(&text.text);
    // `${{NAME}}` is a CI system's syntax.
    let fields = template::fields(&text.text).filter(|(place, name)| {
        let is_quoted = text.text[..place.start].ends_with('`') && text.text[place.end..].starts_with('`');
        let counts = is_mosaics_field(name) || (templates == Templates::Anyones && !is_quoted);
        counts && !blocks.covers(place.start) && !text.text[..place.start].ends_with('$')
    });
    let hits = fields.map(|(place, name)| {
        Hit::new(
            place,
            format!("the template field `{name}` was never filled in"),
            match is_mosaics_field(name) {
                true => "write its value, or remove it",
                false => "write its value, or put it in backticks if you mean it",
            },
        )
    });
    findings.flag(text, FindingCode::TemplateField, hits);
}

/// Flags what a source's author most likely did not mean.
pub(crate) fn source_remarks(source: &Source, findings: &mut Findings) {
    for Remark { kind, path, message, fix } in source.remarks() {
        let code = match kind {
            RemarkKind::Unused => FindingCode::SourceUnused,
            RemarkKind::Incomplete => FindingCode::SourceIncomplete,
        };
        findings.push(Finding::new(code, message, fix).at(path));
    }
}
