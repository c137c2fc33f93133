//! The contract's layers, read so that a broken one hides nothing about the others, and the checks on their text.

use super::{leftovers, read_text, relaxation};
use crate::base::text::{self, prose};
use crate::checks::{Finding, FindingCode, Findings, Hit, Text, gates};
use crate::contract::{Layer, LayerKind, Layers};
use crate::harness::Harness;
use crate::home::layout;
use crate::home::store::Home;
use crate::{checks, contract};

/// One layer may have a line for every so many tokens of the budget: 500 lines by default.
const BUDGET_TOKENS_PER_LINE: usize = 12;

/// Every readable layer, with the runtime notes of all harnesses.
pub(crate) struct HomeLayers {
    resident: Vec<Layer>,
    guide_overlays: Vec<(String, Text)>,
}

impl HomeLayers {
    pub(crate) fn read(home: &Home, findings: &mut Findings) -> Self {
        let store = home.store;
        let mut paths_in = |folder: &str, suffix| -> Vec<String> {
            let names = findings.read(text::names_in(store.fs, &store.path(folder), suffix));
            names.iter().map(|name| format!("{folder}/{name}")).collect()
        };
        let (policies, overlays) =
            (paths_in(layout::POLICY, ".md"), paths_in(layout::GUIDES, layout::OVERLAY_SUFFIX));
        let wanted = contract::in_order(&Harness::ALL, policies).into_iter();
        let mut read = |path: &str| {
            findings.read(read_text(store, &store.path(path))).filter(|file| !file.text.trim().is_empty())
        };
        Self {
            resident: wanted
                .filter_map(|(kind, path)| Some(Layer { kind, text: read(&path)?.text, path }))
                .collect(),
            guide_overlays: overlays
                .into_iter()
                .filter_map(|path| read(&path).map(|file| (path, file)))
                .collect(),
        }
    }

    pub(crate) fn of(&self, harness: Harness) -> Layers {
        let note = layout::runtime_note(harness.name());
        let resident =
            self.resident.iter().filter(|layer| layer.kind != LayerKind::Runtime || layer.path == note);
        let guide_overlays = self.guide_overlays.iter().map(|(path, _)| path.clone()).collect();
        Layers { harness, resident: resident.cloned().collect(), guide_overlays }
    }

    pub(crate) fn check(&self, home: &Home, budget: u32, findings: &mut Findings) {
        let constitution = self.resident.iter().find(|layer| layer.kind == LayerKind::Constitution);
        let gates = constitution.map(|layer| gates::defined(&layer.text)).unwrap_or_default();
        let check_text = |file: &Text, is_users: bool, findings: &mut Findings| {
            checks::hazards(file, findings);
            checks::template_fields(file, checks::Templates::Anyones, findings);
            if is_users {
                leftovers::check_rails(home.store, file, findings);
                findings.flag(file, FindingCode::ImportUnexpanded, imports(&file.text));
                findings.flag(file, FindingCode::GateRelaxed, relaxation::find(&file.text));
            }
            if is_users && !gates.is_empty() {
                gates::check_citations(file, &gates, findings);
            }
        };
        for (_, file) in &self.guide_overlays {
            check_text(file, true, findings);
        }
        let most_lines = budget as usize / BUDGET_TOKENS_PER_LINE;
        for layer in &self.resident {
            let file = Text { path: home.store.path(&layer.path), text: layer.text.clone() };
            check_text(&file, !layer.kind.is_framework(), findings);
            let lines = file.text.lines().count();
            if lines > most_lines && !layer.kind.is_framework() {
                let message =
                    format!("this layer has {lines} lines; it is delivered whole, with every request");
                let fix = format!(
                    "cut it to {most_lines} lines by moving detail to a guide of your own, or raise `budget.tokens`"
                );
                findings.push(
                    Finding::new(FindingCode::LayerLong, message, fix)
                        .at(&file.path)
                        .line(most_lines as u32 + 1),
                );
            }
        }
    }
}

/// Only what is plainly a path counts: `@name`, `@scope/package` and `@/alias` are ordinary prose.
fn imports(text: &str) -> impl Iterator<Item = Hit> {
    let is_path = |path: &str| {
        ["./", "../", "~/"].iter().any(|start| path.starts_with(start))
            || path.trim_end_matches(['.', ',', ')']).ends_with(".md")
    };
    prose::imports(text).filter(move |(_, path)| is_path(path)).map(|(place, _)| {
        let message = "Mosaic does not expand imports, so this will arrive as plain text";
        Hit::new(place, message, "put the file's text here or in an overlay, or say in words when to read it")
    })
}
