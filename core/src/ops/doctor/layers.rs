//! The contract's layers, read so that a broken one hides nothing about the others, and the checks on their text.

use super::{leftovers, read_text, relaxation};
use crate::base::limits;
use crate::base::text::prose;
use crate::checks;
use crate::checks::{Finding, FindingCode, Findings, Hit, Text, gates};
use crate::contract::Layers;
use crate::harness::Harness;
use crate::home::catalog::path_scope::PathScope;
use crate::home::inventory::Inventory;
use crate::home::item::{Item, ItemKind, LayerKind, Owner};
use crate::home::layout;
use crate::home::packs::{self, Reach};
use crate::home::store::Home;

/// One layer may have a line for every so many tokens of the budget: 500 lines by default.
const BUDGET_TOKENS_PER_LINE: usize = 12;

/// Every readable layer and guide overlay, with the runtime notes of all harnesses.
pub(crate) struct HomeLayers(Vec<(Item, Text)>);

impl HomeLayers {
    pub(crate) fn read(home: &Home, findings: &mut Findings) -> Self {
        let Inventory { items, problems } =
            Inventory::of(home, &Harness::ALL.map(Harness::name), Layers::uses)
                .with_packs(home, &packs::within(home.store, Reach::Here));
        for problem in problems {
            findings.push(Finding::from_error(FindingCode::Unreadable, problem));
        }
        let mut layers = Vec::new();
        let mut held = 0;
        for item in items {
            let Some(file) = findings.read(read_text(home.store, &home.store.path(&item.path))) else {
                continue;
            };
            held += file.text.len() as u64;
            if held > limits::HOME_TEXT_BYTES {
                let message = format!(
                    "with this file, the home's layers and overlays are over the limit of {}, so none of them is checked",
                    limits::describe(limits::HOME_TEXT_BYTES)
                );
                let fix = "move long text into a guide, which is read on demand";
                findings.push(Finding::new(FindingCode::Unreadable, message, fix).at(file.path));
                return Self(Vec::new());
            }
            layers.extend((!file.text.trim().is_empty()).then_some((item, file)));
        }
        Self(layers)
    }

    pub(crate) fn of(&self, harness: Harness) -> Layers {
        let note = layout::runtime_note(harness.name());
        let mut layers = Layers { harness, included: Vec::new(), guide_overlays: Vec::new() };
        for (item, file) in &self.0 {
            if item.kind != ItemKind::Layer(LayerKind::Runtime) || item.path == note {
                layers.add(item.clone(), file.text.clone());
            }
        }
        layers
    }

    /// Lists the user's layers that go with every request.
    pub(crate) fn resident_of_users(&self) -> impl Iterator<Item = &Text> {
        self.0
            .iter()
            .filter(|(item, file)| item.owner == Owner::User && is_resident(item, file))
            .map(|(_, file)| file)
    }

    pub(crate) fn check(&self, home: &Home, budget: u32, findings: &mut Findings) {
        let constitution =
            self.0.iter().find(|(item, _)| item.kind == ItemKind::Layer(LayerKind::Constitution));
        let mut gates = constitution.map(|(_, file)| gates::defined(&file.text)).unwrap_or_default();
        let of_packs = packs::gates(home.store);
        if !gates.is_empty() {
            gates.extend(of_packs.iter().map(|id| gates::Gate::named(id)));
        }
        let check_text = |file: &Text, is_users: bool, findings: &mut Findings| {
            checks::hazards(file, findings);
            checks::template_fields(file, checks::Templates::Anyones, findings);
            if is_users {
                leftovers::check_rails(home.store, file, findings);
                findings.flag(file, FindingCode::ImportUnexpanded, imports(&file.text));
                findings.flag(file, FindingCode::MixedEncoding, appended_as_utf8(&file.text));
                findings.flag(file, FindingCode::GateRelaxed, relaxation::find(&file.text));
            }
            if is_users && !gates.is_empty() {
                gates::check_citations(file, &gates, findings);
            }
        };
        let most_lines = budget as usize / BUDGET_TOKENS_PER_LINE;
        for (item, file) in &self.0 {
            let is_users = item.owner == Owner::User;
            if item.owner == Owner::Pack {
                checks::hazards(file, findings);
                findings.flag(file, FindingCode::GateRelaxed, relaxation::find(&file.text));
            } else {
                check_text(file, is_users, findings);
            }
            let lines = file.text.lines().count();
            if lines > most_lines && is_users && is_resident(item, file) {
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

fn is_resident(item: &Item, file: &Text) -> bool {
    item.kind.layer().is_some_and(|kind| kind != LayerKind::Instructions || !PathScope::is_in(&file.text))
}

/// Finds what `echo text >> file` leaves in a UTF-16 file from PowerShell: a last line that reads as Chinese, and
/// whose bytes are words in UTF-8.
fn appended_as_utf8(text: &str) -> Option<Hit> {
    let line = text.lines().next_back()?;
    let bytes: Vec<_> = line.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let meant = str::from_utf8(&bytes).ok()?.strip_suffix('\n')?;
    let is_text = !meant.contains(|c: char| c.is_control() && !c.is_ascii_whitespace());
    let has_a_word = meant.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word.len() >= 3);
    (is_text && has_a_word).then(|| {
        let end = text.trim_end_matches('\n').len();
        let message = "this line was added as UTF-8 to a UTF-16 file, so agents get it garbled";
        Hit::new(end - line.len()..end, message, "save the file as UTF-8, and type the line again")
    })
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
