//! Text of the user's that a model gets twice: from two layers, or from a layer and a harness's own global file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::checks::{Finding, FindingCode, Findings, Text};
use crate::harness::driver::survey::{InstructionScope, Survey};
use crate::home::store::Store;

/// Headings and short items repeat by chance.
const LEAST_LINE_BYTES: usize = 25;
const LEAST_LINES: usize = 3;

pub(super) fn check<'a>(
    store: &Store,
    layers: impl Iterator<Item = &'a Text>,
    surveys: &'a [Survey],
    findings: &mut Findings,
) {
    let mut first_seen: BTreeMap<&str, &Path> = BTreeMap::new();
    for layer in layers {
        if let Some(finding) = repeat(store, &first_seen, &layer.path, &layer.text) {
            findings.push(finding);
        }
        for (_, line) in telling_lines(&layer.text) {
            first_seen.entry(line).or_insert(&layer.path);
        }
    }
    let mut checked = BTreeSet::new();
    let globals =
        surveys.iter().flat_map(|survey| &survey.files).filter(|file| file.scope == InstructionScope::Global);
    for (file, text) in globals.filter_map(|file| Some((file, file.sent()?))) {
        if checked.insert(&file.real) {
            // The blank lines that `sent` drops count for the line's number.
            let text = &file.text[..file.text.len() - file.text.trim_start_matches('\n').len() + text.len()];
            if let Some(finding) = repeat(store, &first_seen, &file.path, text) {
                findings.push(Finding { fix: "remove them here, or run `mosaic import`".into(), ..finding });
            }
        }
    }
}

fn telling_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| line.len() >= LEAST_LINE_BYTES && line.contains(' '))
}

/// Reports the earlier file with which a text shares the most.
fn repeat(store: &Store, first_seen: &BTreeMap<&str, &Path>, path: &Path, text: &str) -> Option<Finding> {
    let mut shared: BTreeMap<&Path, Vec<u32>> = BTreeMap::new();
    for (number, line) in telling_lines(text) {
        if let Some(other) = first_seen.get(line) {
            shared.entry(other).or_default().push(number);
        }
    }
    let (other, lines) = shared
        .into_iter()
        .max_by_key(|(_, lines)| lines.len())
        .filter(|(_, lines)| lines.len() >= LEAST_LINES)?;
    let message = format!(
        "{} lines here are in {} too, so they arrive twice",
        lines.len(),
        store.context.display(other)
    );
    Some(Finding::new(FindingCode::TextTwice, message, "keep them in one of the two").at(path).line(lines[0]))
}
