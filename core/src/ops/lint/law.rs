//! Checks that each gate is stated only in the constitution, and that other files point to it and cite its
//! gates.

use std::collections::BTreeMap;

use super::tree::{SourceFile, Tree};
use crate::base::text::prose::{self, ProseWord};
use crate::checks::gates::{self, Gate};
use crate::checks::{Finding, FindingCode, Findings, Hit};
use crate::home::layout;

/// This many words in a row from a gate are a copy of it, as is a whole sentence of at least [`SHORTEST_SENTENCE`].
const COPIED_WORDS: usize = 8;
const SHORTEST_SENTENCE: usize = 6;

pub(crate) struct Law<'a> {
    pub gates: Vec<Gate<'a>>,
    /// Each phrase that counts as a copy, and its gate.
    phrases: BTreeMap<String, &'a str>,
}

fn phrase(words: &[ProseWord]) -> String {
    words.iter().map(|word| word.lowercase.as_str()).collect::<Vec<_>>().join(" ")
}

impl<'a> Law<'a> {
    pub(crate) fn of(tree: &'a Tree) -> Self {
        let text = tree.installing(layout::CONSTITUTION).map_or("", |file| &file.content.text);
        let gates = gates::defined(text);
        let mut phrases = BTreeMap::new();
        for gate in &gates {
            for sentence in prose::sentences(text, gate.law.clone()) {
                let words = prose::words(text, sentence);
                let copies = words.windows(words.len().clamp(SHORTEST_SENTENCE, COPIED_WORDS));
                phrases.extend(copies.map(|words| (phrase(words), gate.id)));
            }
        }
        Self { gates, phrases }
    }

    pub(crate) fn check(&self, file: &SourceFile, findings: &mut Findings) {
        let Some(target) = file.target.as_deref().filter(|_| file.is_prose()) else { return };
        let text = &file.content.text;
        // An example becomes the user's policy, which may restate a gate to tighten it.
        if target != layout::CONSTITUTION && !target.starts_with("examples/") {
            findings.flag(&file.content, FindingCode::LawRestated, self.restatements(text));
        }
        let is_adapter = target.starts_with("adapters/") && !target.ends_with("/README.md");
        if (is_adapter || target == layout::DISPATCHER) && !text.contains(layout::CONSTITUTION) {
            let message = "an agent that gets only this file is never sent to the constitution";
            let fix =
                format!("open it with an order to read `{}` before the first action", layout::CONSTITUTION);
            findings
                .push(Finding::new(FindingCode::AdapterPointer, message, fix).at(&file.content.path).line(1));
        }
    }

    fn restatements(&self, text: &str) -> Vec<Hit> {
        let own = gates::defined(text);
        let mut hits: Vec<_> = (own.iter())
            .map(|gate| {
                let place = gate.law.start - gate.id.len() - "gate:".len()..gate.law.start;
                Hit::new(
                    place,
                    "this defines a gate outside the constitution",
                    "move it there, and cite it here",
                )
            })
            .collect();
        for sentence in prose::passages(text).into_iter().flat_map(|passage| prose::sentences(text, passage))
        {
            let words = prose::words(text, sentence);
            let mut runs = (SHORTEST_SENTENCE..=COPIED_WORDS).rev().flat_map(|length| words.windows(length));
            if let Some((run, id)) = runs.find_map(|run| Some((run, self.phrases.get(&phrase(run))?)))
                && !own.iter().any(|gate| gate.law.contains(&run[0].place.start))
            {
                hits.push(Hit::new(
                    run[0].place.start..run[run.len() - 1].place.end,
                    format!("this repeats the words of `gate:{id}`, and the two copies will drift apart"),
                    format!("cite `gate:{id}`, and say only what it does not"),
                ));
            }
        }
        hits
    }
}
