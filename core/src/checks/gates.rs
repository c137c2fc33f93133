//! A gate is defined in the constitution as `- **gate:ID** text`, and cited anywhere as `gate:ID`.

use std::ops::Range;

use super::{FindingCode, Findings, Hit, Text};
use crate::base::text;

const PREFIX: &str = "gate:";

#[derive(Debug)]
pub struct Gate<'a> {
    pub id: &'a str,
    /// The range of the gate's text in the constitution, after the id.
    pub law: Range<usize>,
}

impl<'a> Gate<'a> {
    /// Stands for a pack's gate, which has no text in the constitution.
    pub(crate) fn named(id: &'a str) -> Self {
        Self { id: id.trim_start_matches(PREFIX), law: 0..0 }
    }
}

/// Finds each `gate:ID` in a text, and returns its place and its id.
fn mentions(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let in_id = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    text.match_indices(PREFIX).filter(move |(start, _)| !text[..*start].ends_with(in_id)).filter_map(
        move |(start, _)| {
            let id = text[start + PREFIX.len()..].split(|c| !in_id(c)).next()?.trim_end_matches(['-', '_']);
            // `gate:ID` stands for any gate.
            id.contains(|c: char| c.is_ascii_lowercase())
                .then(|| (start..start + PREFIX.len() + id.len(), id))
        },
    )
}

pub fn defined(text: &str) -> Vec<Gate<'_>> {
    let is_definition = |(place, _): &(Range<usize>, &str)| {
        text[..place.start].ends_with("- **") && text[place.end..].starts_with("**")
    };
    let gates = mentions(text).filter(is_definition).map(|(place, id)| {
        let lines = text[place.end..].split_inclusive('\n').enumerate();
        let item = lines.take_while(|(index, line)| *index == 0 || line.starts_with(' '));
        Gate { id, law: place.end..place.end + item.map(|(_, line)| line.len()).sum::<usize>() }
    });
    gates.collect()
}

/// Returns a hit for a citation of `id`, unless the constitution defines that gate.
pub fn unknown(place: Range<usize>, id: &str, gates: &[Gate]) -> Option<Hit> {
    if gates.iter().any(|gate| gate.id == id) {
        return None;
    }
    let fix = match text::closest(id, gates.iter().map(|gate| gate.id)) {
        Some(meant) => format!("did you mean `{PREFIX}{meant}`?"),
        None => "cite a gate that the constitution defines".to_owned(),
    };
    Some(Hit::new(place, format!("the constitution has no `{PREFIX}{id}`"), fix))
}

/// Flags citations of gates that neither the constitution nor the text itself defines.
pub fn check_citations(file: &Text, gates: &[Gate], findings: &mut Findings) {
    let own: std::collections::BTreeSet<_> = defined(&file.text).iter().map(|gate| gate.id).collect();
    let cited = mentions(&file.text).filter(|(_, id)| !own.contains(id));
    findings.flag(file, FindingCode::UnknownGate, cited.filter_map(|(place, id)| unknown(place, id, gates)));
}
